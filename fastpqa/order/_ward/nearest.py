"""The cluster that each cluster can join at the least cost by Ward's criterion.

A group of queries, one to a lane, walks a ball tree together. Rough distances rule out what
cannot win, with room for their rounding; whatever is left is measured in float64. So the answer
does not depend on the tree, the grouping or the rounding.
"""

from typing import Any, NamedTuple

import numpy as np

from fastpqa._kernels.intrinsics import lowest_bit
from fastpqa._kernels.jit import helper, inline, kernel
from fastpqa._kernels.random import HALF, STEP, scramble
from fastpqa.order._ward.balls import MAX_DEPTH, Balls
from fastpqa.order._ward.lanes import LANES, load, near_lanes, new_rows, sqrt
from fastpqa.order._ward.sums import squared_distance

MAX_LEAF_SIZE = 128
FORGOTTEN = -1.0
_GLANCE = 12  # Slots of its own leaf that a query sees first.

# Float32 moves a distance r by e = 2^-23 |query|, and (r + e)^2 < 1.001 r^2 + (32 e)^2. So it
# rules out nothing within BLUR |query|, nor within FLOOR, where its squares underflow.
BLUR = 2.0**-18
FLOOR = 1e-15

# Rows of a group's limits: a cluster of size m can win only within a rough squared distance of
# limits[_BASE] + limits[_PER_SIZE] / m.
_BASE, _PER_SIZE, _ROUNDING = range(3)


class Clusters(NamedTuple):
    """One entry per slot. A cluster that has been absorbed has size 0."""

    centroid: np.ndarray
    size: np.ndarray
    item: np.ndarray  # A member, which names the cluster.
    nearest: np.ndarray
    nearest_size: np.ndarray  # `nearest` holds for as long as it has this size.
    cost: np.ndarray


class Index(NamedTuple):
    """What a search needs besides the balls, whose nodes are ranges of slots."""

    rough: np.ndarray  # Per slot: the centroid, usually in float32.
    leaf: np.ndarray
    centre: np.ndarray  # Per node, in the type of `rough`.
    radius: np.ndarray
    smallest: np.ndarray  # The least size in the node, or infinity once it is empty.


@inline
def comes_first(clusters: Clusters, cost: float, a: int, b: int, other: int) -> bool:
    """Whether joining a and b goes before the join that `other` has found.

    Ties go by a hash of the pair. Lowest-first would let a grid merge only one pair at a time.
    """
    if cost != clusters.cost[other]:
        return cost < clusters.cost[other]
    item = clusters.item
    return _hash(item[a], item[b]) < _hash(item[other], item[clusters.nearest[other]])


@inline
def _hash(a: int, b: int) -> np.uint64:
    return scramble(np.uint64(min(a, b)) << HALF | np.uint64(max(a, b)), STEP)


@kernel
def search(clusters: Clusters, balls: Balls, index: Index, queries: np.ndarray) -> None:
    """Find the nearest cluster to each of `queries`, which are best in ascending order."""
    block = new_rows(index.rough.shape[1] + 3, index.rough)
    live = np.empty(MAX_LEAF_SIZE + 4, np.int64)
    stack = np.empty((MAX_DEPTH, 2), np.int64)
    is_rounded = index.rough.itemsize == 4
    for first in range(0, len(queries), LANES):
        group = queries[first : first + LANES]
        _load_group(clusters, index.rough, group, block[3:], block[:3], is_rounded)
        _walk(clusters, balls, index, group, block[3:], block[:3], live, stack)


@helper
def _load_group(
    clusters: Clusters,
    rough: np.ndarray,
    group: np.ndarray,
    columns: np.ndarray,
    limits: np.ndarray,
    is_rounded: bool,
) -> None:
    for lane in range(LANES):
        query = group[min(lane, len(group) - 1)]
        norm = 0.0
        for k in range(rough.shape[1]):
            columns[k, lane] = rough[query, k]
            norm += rough[query, k] ** 2
        limits[_ROUNDING, lane] = BLUR**2 * norm + FLOOR**2 if is_rounded else 1e-300
        limits[_BASE, lane] = limits[_PER_SIZE, lane] = clusters.cost[query] = np.inf


@helper
def _walk(
    clusters: Clusters,
    balls: Balls,
    index: Index,
    group: np.ndarray,
    columns: np.ndarray,
    limits: np.ndarray,
    live: np.ndarray,
    stack: np.ndarray,
) -> None:
    # A glance at each query's own leaf goes before the root, to bring its limits down early.
    depth = 1
    stack[0, 0], stack[0, 1] = 0, (1 << len(group)) - 1
    for lane in range(len(group)):
        leaf = index.leaf[group[lane]]
        if stack[depth - 1, 0] != leaf:
            stack[depth, 0], stack[depth, 1] = leaf, 0
            depth += 1
        stack[depth - 1, 1] |= 1 << lane
    most = _GLANCE
    while depth:
        depth -= 1
        if not depth:
            most = MAX_LEAF_SIZE
        node, lanes = stack[depth, 0], stack[depth, 1]
        child = balls.child[node]
        if child:
            pair = child, child + 1, child, child + 1
            left, right = _reach(index, child, limits), _reach(index, child + 1, limits)
            near = near_lanes(columns, index.centre, pair, (left, right, left, right), lanes)
            farther = int(group[lowest_bit(lanes)] < balls.stop[child])
            for turn in range(2):
                side = farther ^ turn
                stack[depth, 0], stack[depth, 1] = child + side, near[side]
                depth += near[side] != 0 and index.smallest[child + side] < np.inf
        else:
            count = 0
            for slot in range(balls.start[node], balls.stop[node]):
                live[count] = slot
                count += clusters.size[slot] > 0
            _scan(clusters, index.rough, live, min(count, most), group, lanes, columns, limits)


@inline
def _scan(
    clusters: Clusters,
    rough: np.ndarray,
    live: np.ndarray,
    count: int,
    group: np.ndarray,
    lanes: int,
    columns: np.ndarray,
    limits: np.ndarray,
) -> None:
    size = clusters.size
    live[count] = live[count + 1] = live[count + 2] = live[0]
    for i in range(0, count, 4):
        a, b, c, d = live[i], live[i + 1], live[i + 2], live[i + 3]
        bounds = (
            _limit(limits, size[a]),
            _limit(limits, size[b]),
            _limit(limits, size[c]),
            _limit(limits, size[d]),
        )
        near = near_lanes(columns, rough, (a, b, c, d), bounds, lanes)
        if not near[0] | near[1] | near[2] | near[3]:
            continue
        for j in range(4):
            slot, hits = live[i + j], near[j]
            while hits:
                lane = lowest_bit(hits)
                hits &= hits - 1
                query = group[lane]
                if query != slot and _offer(clusters, query, slot):
                    cost = clusters.cost[query] * _slack(rough)
                    limits[_PER_SIZE, lane] = cost
                    limits[_BASE, lane] = cost / size[query] + limits[_ROUNDING, lane]


@inline
def _offer(clusters: Clusters, query: int, slot: int) -> bool:
    """Make `slot` the nearest to `query` if it beats the one so far."""
    size = clusters.size
    weight = size[query] * size[slot] / (size[query] + size[slot])
    cost = weight * squared_distance(clusters.centroid, query, clusters.centroid, slot)
    if not comes_first(clusters, cost, query, slot, query):
        return False
    clusters.cost[query], clusters.nearest[query] = cost, slot
    clusters.nearest_size[query] = size[slot]
    return True


@inline
def _slack(rough: np.ndarray) -> float:
    """A factor that covers the rounding of a float32 sum over the dimensions."""
    return 1.0012 + 1.2e-7 * rough.shape[1]


@inline
def _limit(limits: np.ndarray, size: float) -> Any:
    return load(limits, _PER_SIZE) * (1 / size) + load(limits, _BASE)


@inline
def _reach(index: Index, node: int, limits: np.ndarray) -> Any:
    """The squared distance from its centre beyond which nothing in a ball can win."""
    reach = sqrt(_limit(limits, index.smallest[node])) + index.radius[node]
    return reach * reach * _slack(index.rough)
