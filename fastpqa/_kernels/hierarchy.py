"""Means over all the drawings of a hierarchy, in one pass from the leaves up.

Each node has a distribution: that of the item at one of its ends, which is the mean of its
children's. The distributions of the nodes that wait for a parent lie one after another on a stack,
as sparse entries. Nothing recurses.
"""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.jit import ZERO, helper, inline, kernel

# The kinds of node, which are also the depths at which they are found. The children of the first
# do not touch, those of the second keep their order, and all others are in random order.
APART, ORDERED, FREE = range(3)
# A chance this small is lost in rounding, so an item is carried up some 60 levels at most.
_NEGLIGIBLE = 2.0**-60


class Nodes(NamedTuple):
    """Leaves are 0 to n - 1 from left to right. Inner nodes follow, each after its subtree."""

    children: np.ndarray  # uint32
    ends: np.ndarray  # int64: inner node i has `children[ends[i - 1] : ends[i]]`
    kinds: np.ndarray  # uint8


class Stack(NamedTuple):
    keys: np.ndarray
    values: np.ndarray
    starts: np.ndarray  # of each waiting node's entries, and then their end


@kernel
def build_nodes(depths: np.ndarray) -> Nodes:
    """The nodes, from the depth of the lowest node over each two consecutive leaves."""
    n = depths.size + 1
    children, ends, kinds = np.empty(2 * n, np.uint32), np.empty(n, np.int64), np.empty(n, np.uint8)
    waiting, firsts = np.empty(n, np.uint32), np.empty(n, np.int64)
    open_depths = np.empty(n, np.int64)
    n_waiting = n_open = n_nodes = n_children = 0
    for leaf in range(n):
        waiting[n_waiting] = leaf
        n_waiting += 1
        depth = np.int64(depths[leaf]) if leaf < n - 1 else -1
        while n_open and open_depths[n_open - 1] > depth:
            n_open -= 1
            for i in range(firsts[n_open], n_waiting):
                children[n_children] = waiting[i]
                n_children += 1
            ends[n_nodes], kinds[n_nodes] = n_children, min(open_depths[n_open], FREE)
            n_waiting = firsts[n_open] + 1
            waiting[n_waiting - 1] = n + n_nodes
            n_nodes += 1
        if not n_open or open_depths[n_open - 1] < depth:
            open_depths[n_open], firsts[n_open] = depth, n_waiting - 1
            n_open += 1
    return Nodes(children[:n_children], ends[:n_nodes], kinds[:n_nodes])


@kernel
def separate(
    depths: np.ndarray, groups: np.ndarray, slots: np.ndarray, n_groups: int
) -> np.ndarray:
    """The `depths` of each group's own hierarchy, one after another. Leaf i moves to `slots[i]`."""
    out, last = np.zeros(groups.size, depths.dtype), np.zeros(n_groups, np.int64)
    # The gaps so far that are shallower than all after them.
    lows, n_lows = np.empty(groups.size, np.int64), ZERO
    for leaf in range(groups.size):
        previous = last[groups[leaf]]
        if previous:
            low, span = ZERO, n_lows
            while span > 1:
                half = span >> 1
                low += half * (lows[low + half - 1] < previous - 1)
                span -= half
            out[slots[leaf]] = depths[lows[low]]
        last[groups[leaf]] = leaf + 1
        if leaf < depths.size:
            while n_lows and depths[lows[n_lows - 1]] >= depths[leaf]:
                n_lows -= 1
            lows[n_lows] = leaf
            n_lows += 1
    return out[1:]


@kernel
def new_stack(n_leaves: int) -> Stack:
    keys, starts = np.empty(n_leaves + 1, np.uint32), np.empty(n_leaves + 1, np.uint32)
    starts[0] = 0
    return Stack(keys, np.empty(n_leaves + 1), starts)


@inline
def _gather_children(
    nodes: Nodes,
    node: int,
    stack: Stack,
    height: int,
    n_pushed: int,
    keys: np.ndarray | None,
    values: np.ndarray | None,
) -> tuple[int, int, int]:
    """Push the leaves that `node` needs. Its children are then from `first` up to `height`."""
    end, n_leaves = nodes.ends[node], stack.keys.size - 1
    last = np.int64(nodes.children[end - 1])
    for leaf in range(n_pushed, last + 1 if last < n_leaves else 0):
        top, item = stack.starts[np.uint64(height)], np.uint64(leaf)
        stack.keys[top] = item if keys is None else keys[item]
        stack.values[top] = 1.0 if values is None else values[item]
        height, n_pushed = height + 1, leaf + 1
        stack.starts[np.uint64(height)] = top + 1
    return height - (end - (nodes.ends[node - 1] if node else 0)), height, n_pushed


@inline
def _add_up(stack: Stack, start: int, stop: int, sums: np.ndarray) -> float:
    """Add these entries to `sums`, and return the sum of products of those that share a key."""
    products = 0.0
    for i in range(start, stop):
        key, value = stack.keys[np.uint64(i)], stack.values[np.uint64(i)]
        products += sums[key] * value
        sums[key] += value
    return products


@inline
def _replace_by_mean(stack: Stack, first: int, height: int, sums: np.ndarray) -> int:
    """Put the mean of the children, which are added up in `sums`, in their place."""
    top, share = np.uint64(stack.starts[first]), 1 / (height - first)
    for i in range(stack.starts[first], stack.starts[height]):
        key = stack.keys[i]
        stack.keys[top], stack.values[top] = key, sums[key] * share
        top += np.uint64(abs(sums[key]) > _NEGLIGIBLE)
        sums[key] = 0
    stack.starts[first + 1] = top
    return first + 1


@helper
def _border(stack: Stack, child: int, sums: np.ndarray) -> float:
    """The sum of products between a child and the next."""
    start, stop = np.int64(stack.starts[child]), np.int64(stack.starts[child + 2])
    products = _add_up(stack, start, stop, sums)
    for i in range(start, stop):
        sums[stack.keys[i]] = 0
    return products


@kernel
def mean_joins(nodes: Nodes, codes: np.ndarray, values: np.ndarray | None, n_codes: int) -> float:
    """The mean count of neighbours with one code, each pair weighing the product of its values."""
    stack, sums = new_stack(codes.size), np.zeros(n_codes)
    height, n_pushed, joins = ZERO, ZERO, 0.0
    for node in range(nodes.ends.size):
        first, height, n_pushed = _gather_children(
            nodes, node, stack, height, n_pushed, codes, values
        )
        if nodes.kinds[node] == FREE:
            products = _add_up(stack, stack.starts[first], stack.starts[height], sums)
            joins += 2 * products / (height - first)
        elif nodes.kinds[node] == ORDERED:
            for child in range(first, height - 1):
                joins += _border(stack, child, sums)
        height = _replace_by_mean(stack, first, height, sums)
    return joins


@helper
def _add_outer(stack: Stack, left: int, right: int, weight: float, out: np.ndarray) -> None:
    for i in range(stack.starts[left], stack.starts[left + 1]):
        row, factor = out[stack.keys[i]], weight * stack.values[i]
        for j in range(stack.starts[right], stack.starts[right + 1]):
            row[stack.keys[j]] += factor * stack.values[j]


@kernel
def mean_pairs(nodes: Nodes, codes: np.ndarray, out: np.ndarray) -> None:
    """Add to `out[a, b]` or `out[b, a]` the mean count of neighbours with the codes a and b."""
    stack, sums = new_stack(codes.size), np.zeros(len(out))
    height = n_pushed = ZERO
    for node in range(nodes.ends.size):
        first, height, n_pushed = _gather_children(
            nodes, node, stack, height, n_pushed, codes, None
        )
        degree = height - first
        is_polytomy = nodes.kinds[node] == FREE and degree > 2
        for child in range(first, height - (not is_polytomy)):
            other, weight = (child, -1 / degree) if is_polytomy else (child + 1, 1.0)
            _add_outer(stack, child, other, weight, out)
        _add_up(stack, stack.starts[first], stack.starts[height], sums)
        height = _replace_by_mean(stack, first, height, sums)
        if is_polytomy:
            _add_outer(stack, first, first, float(degree), out)


@kernel
def squared_weights(nodes: Nodes, n_leaves: int) -> tuple[float, float]:
    """The sum of squared weights over pairs, and of the squared chances to be an end over items."""
    squares, start = np.empty(nodes.ends.size), 0  # of each inner node's distribution over items
    total = at_ends = 0.0
    for node in range(nodes.ends.size):
        degree = nodes.ends[node] - start
        so_far = products = borders = first = previous = 0.0
        for i in range(start, nodes.ends[node]):
            inner = nodes.children[i] - n_leaves
            square = squares[inner] if inner >= 0 else 1.0
            products, borders = products + so_far * square, borders + previous * square
            so_far, first, previous = so_far + square, square if i == start else first, square
        squares[node], start = so_far / (degree * degree), nodes.ends[node]
        is_free = nodes.kinds[node] == FREE
        total += 4 * products / (degree * degree) if is_free else borders
        at_ends = 4 * squares[node] if is_free else first + previous
    return total, at_ends


@kernel
def heavy_pairs(
    nodes: Nodes,
    rarest: int,
    widest: int,
    pairs: np.ndarray,
    rarities: np.ndarray,
    members: np.ndarray,
    shares: np.ndarray,
    group_ends: np.ndarray,
) -> tuple[int, int, int]:
    """List the pairs whose weight is 2 / `rarest` or more, which is always 2 / a whole number.

    A node with over `widest` children becomes a group of `Contacts`. Returns how many pairs,
    members and groups there are; those for which there is no room overwrite the last.
    """
    stack = new_stack(nodes.children.size + 1 - nodes.ends.size)
    leaves, odds, starts = stack  # Leaf i is at an end of its node in one drawing of `odds[i]`.
    height = n_pushed = ZERO
    n_pairs = n_members = n_groups = 0
    for node in range(nodes.ends.size):
        first, height, n_pushed = _gather_children(nodes, node, stack, height, n_pushed, None, None)
        degree, is_free = height - first, nodes.kinds[node] == FREE
        if is_free and degree > widest:
            for i in range(starts[first], starts[height]):
                at = min(n_members, members.size - 1)
                members[at], shares[at] = leaves[i], np.sqrt(2 / degree) / odds[i]
                n_members += 1
            group_ends[n_groups] = n_members
            n_groups += 1
        else:
            for child in range(first, height - 1):
                stop = starts[height if is_free else child + 2]
                for i in range(starts[child], starts[child + 1]):
                    factor = odds[i] * (degree if is_free else 2)
                    for j in range(starts[child + 1], stop):
                        slot, rarity = np.uint64(min(n_pairs, rarities.size - 1)), factor * odds[j]
                        pairs[slot, 0], pairs[slot, 1] = leaves[i], leaves[j]
                        rarities[slot] = int(rarity)
                        n_pairs += rarity <= rarest
        top = np.uint64(starts[first])
        for i in range(starts[first], starts[height]):
            leaves[top], odds[top] = leaves[i], odds[i] * degree
            top += np.uint64(2 * odds[top] <= rarest)
        height = first + 1
        starts[height] = top
    return n_pairs, n_members, n_groups
