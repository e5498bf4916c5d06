"""Random drawings of a hierarchy."""

import numpy as np

from fastpqa._kernels.hierarchy import FREE, Nodes
from fastpqa._kernels.intrinsics import lowest_bit
from fastpqa._kernels.jit import ZERO, helper, kernel
from fastpqa._kernels.random import below, next_word, open_stream
from fastpqa._kernels.shuffle import Shuffler, new_shuffler, shuffle
from fastpqa._kernels.tally import (
    FIRST,
    LAST,
    SEEN,
    add_pairs,
    append_classes,
    new_tally,
    report,
    restart,
)


@kernel
def redraw(nodes: Nodes, counts: np.ndarray, seed: int, index: int) -> np.ndarray:
    """The place of each leaf in a random drawing. `counts` has the leaves under each node."""
    shuffler, places = new_shuffler(), np.empty(counts.size, np.uint32)
    n_leaves = counts.size - nodes.ends.size
    open_stream(shuffler.stream, seed, index)
    _place(shuffler, nodes, counts, np.empty(n_leaves, np.uint32), places)
    return places[:n_leaves]


@helper
def _place(
    shuffler: Shuffler, nodes: Nodes, counts: np.ndarray, order: np.ndarray, places: np.ndarray
) -> None:
    children, ends, kinds = nodes
    coins, places[-1] = np.uint64(0), 0
    for done in range(ends.size):
        node = ends.size - 1 - done
        start, place = ends[node - 1] if node else 0, places[order.size + node]
        coins = coins >> np.uint64(1) if done % 64 else next_word(shuffler.stream)
        degree, is_free = ends[node] - start, kinds[node] == FREE
        if is_free and degree == 2:
            flip = coins & np.uint64(1)
            first = children[np.uint64(start) + flip]
            places[first] = place
            places[children[np.uint64(start + 1) - flip]] = place + counts[first]
            continue
        for i in range(degree):
            order[i] = children[np.uint64(start + i)]
        if is_free:
            shuffle(shuffler, order, (degree,), None)
        for i in range(degree):
            places[order[i]] = place
            place += counts[order[i]]


@kernel
def measure_redraws(
    nodes: Nodes,
    counts: np.ndarray,
    codes: np.ndarray,
    sizes: np.ndarray,
    urn: np.ndarray,
    renumber: bool,
    seed: int,
    first_draw: int,
    out: np.ndarray,
) -> None:
    """Fill `out` (draws, 3) with rho, joins and the perfect correlation of random drawings."""
    tally = new_tally(sizes.size, codes)
    for draw in range(len(out)):
        places = redraw(nodes, counts, seed, first_draw + draw)
        for i in range(codes.size):
            urn[places[i]] = codes[i]
        restart(tally, renumber)
        append_classes(tally, urn)
        report(tally, sizes, out[draw])


@kernel
def mark_classes(nodes: Nodes, codes: np.ndarray, bit_of: np.ndarray) -> np.ndarray:
    """For each inner node, a word with the bit of every class under it."""
    marks, start = np.empty(nodes.ends.size, np.uint64), 0
    for node in range(marks.size):
        mark = np.uint64(0)
        for child in nodes.children[start : nodes.ends[node]]:
            mark |= bit_of[codes[child]] if child < codes.size else marks[child - codes.size]
        marks[node], start = mark, nodes.ends[node]
    return marks


@kernel
def measure_numberings(
    nodes: Nodes,
    marks: np.ndarray,
    bit_of: np.ndarray,
    codes: np.ndarray,
    sizes: np.ndarray,
    pairs: tuple[np.ndarray, np.ndarray, np.ndarray],
    order: np.ndarray,
    renumber: bool,
    seed: int,
    first_draw: int,
    out: np.ndarray,
) -> None:
    """As `measure_redraws`, with only the classes' numbers from a random drawing.

    The `pairs` of classes that touch stay as given. The walk through the drawing skips every
    subtree without a new class. `order` has room for the children, which it shuffles as it goes.
    """
    tally = new_tally(sizes.size, codes)
    stream = np.empty(2, np.uint64)
    n_unseen = np.empty(64, np.int64)
    # For each node on the path: which it is, and its next child.
    path, taken = np.empty(nodes.ends.size, np.int64), np.empty(nodes.ends.size, np.int64)
    swapped, n_swaps = np.empty(order.size, np.uint32), 0
    for i in range(order.size):
        order[i] = nodes.children[i]
    for draw in range(len(out)):
        open_stream(stream, seed, first_draw + draw)
        restart(tally, renumber)
        wanted, child, depth = np.uint64(0), codes.size + marks.size - 1, -1
        for bit in range(64):
            n_unseen[bit] = 0
        for bit in bit_of:
            wanted |= bit
            n_unseen[lowest_bit(bit)] += 1
        while wanted:
            node = child - codes.size
            if node >= 0 and marks[node] & wanted:
                depth += 1
                path[depth], taken[depth] = node, nodes.ends[node - 1] if node else 0
            elif node < 0 and tally.code_of[codes[child]] < 0:
                tally.code_of[codes[child]] = tally.totals[SEEN]
                tally.totals[SEEN] += 1
                bit = bit_of[codes[child]]
                n_unseen[lowest_bit(bit)] -= 1
                wanted ^= bit * np.uint64(n_unseen[lowest_bit(bit)] == 0)
            while depth and not (
                marks[path[depth]] & wanted and taken[depth] < nodes.ends[path[depth]]
            ):
                depth -= 1
            if wanted:
                node, here = path[depth], taken[depth]
                is_free = nodes.kinds[node] == FREE
                there = here + below(stream, nodes.ends[node] - here) if is_free else here
                child, order[there] = ZERO + order[there], order[here]
                swapped[n_swaps] = there
                taken[depth], n_swaps = here + 1, n_swaps + 1
        for i in range(n_swaps):
            order[swapped[i]] = nodes.children[swapped[i]]
        n_swaps = 0
        for i in range(pairs[0].size):
            add_pairs(
                tally.totals, tally.code_of[pairs[0][i]], tally.code_of[pairs[1][i]], pairs[2][i]
            )
        tally.totals[FIRST], tally.totals[LAST] = tally.code_of[codes[0]], tally.code_of[codes[-1]]
        report(tally, sizes, out[draw])
