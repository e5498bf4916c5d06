"""Ward's merges, by many nearest-neighbour chains at once.

Two clusters that are each other's nearest are in Ward's tree whatever else merges first.
"""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.jit import helper, inline, kernel
from fastpqa.order._ward.balls import Balls
from fastpqa.order._ward.nearest import FORGOTTEN, Clusters, Index, comes_first, search
from fastpqa.order._ward.sums import squared_distance

# Tips are searched in multiples of this, which fills the lanes of any processor.
GROUP = 32
# New chains are paid for by merges, so data that merges one pair at a time wastes few searches.
_TIPS_PER_MERGE = 4
# Chains start in runs of slots, which search alike. The runs lie far apart, because crowded
# chains merge away each other's answers.
_RUN = 64
_LARGE_PRIME = 2**31 - 1

N_TIPS, N_MERGES, STEP, CURSOR = range(4)


class Chains(NamedTuple):
    """A chain runs from cluster to nearest cluster, up to a tip whose nearest is unknown."""

    tips: np.ndarray
    seen: np.ndarray  # Per slot: the last step that came by.
    counts: np.ndarray  # N_TIPS, N_MERGES, STEP, and the CURSOR at which new chains start.
    merges: np.ndarray


@kernel
def cover_all(clusters: Clusters, balls: Balls, index: Index) -> None:
    """Fill in the leaves, radii and smallest sizes of a new index."""
    for node in range(len(balls.child)):
        if not balls.child[node]:
            for slot in range(balls.start[node], balls.stop[node]):
                index.leaf[slot] = node
                _cover(balls, index, slot)
            _update_smallest(clusters, balls, index, node)


@kernel
def advance(
    clusters: Clusters, balls: Balls, index: Index, chains: Chains, goal: int, budget: int
) -> None:
    """Follow the chains from their tips, once searched, and merge the pairs that they end in.

    This searches the new tips and goes on, until there are `goal` merges or `budget` searches
    would not do. The tips that it leaves are still to be searched.
    """
    counts = chains.counts
    while True:
        counts[STEP] += 1
        before = counts[N_MERGES]
        _follow(clusters, balls, index, chains)
        wanted = max(counts[N_TIPS], _TIPS_PER_MERGE * (counts[N_MERGES] - before), 1)
        width = min(-(-wanted // GROUP) * GROUP, len(chains.tips))
        _start_chains(clusters, chains, width)
        _sort(chains.tips[: counts[N_TIPS]])
        budget -= width
        if budget < 0 or counts[N_MERGES] >= goal:
            return
        search(clusters, balls, index, chains.tips[: counts[N_TIPS]])


@helper
def _follow(clusters: Clusters, balls: Balls, index: Index, chains: Chains) -> None:
    tips, seen, counts, _ = chains
    step, n_tips = counts[STEP], counts[N_TIPS]
    counts[N_TIPS] = 0
    for slot in tips[:n_tips]:
        while seen[slot] != step:
            seen[slot] = step
            other = clusters.nearest[slot]
            if not _knows_nearest(clusters, slot):
                tips[counts[N_TIPS]] = slot
                counts[N_TIPS] += 1
            elif not _knows_nearest(clusters, other):
                slot = other
            elif clusters.nearest[other] == slot:
                if clusters.size[other] > clusters.size[slot]:
                    slot, other = other, slot
                merge = chains.merges[counts[N_MERGES]]
                merge[0], merge[1] = clusters.item[slot], clusters.item[other]
                merge[2] = clusters.cost[slot]
                counts[N_MERGES] += 1
                _merge(clusters, balls, index, slot, other)
                seen[slot], seen[other] = 0, step
                # Among small clusters, the balls rule out little for a large one. So it waits.
                if n_tips > GROUP:
                    break
            else:
                # A tie or rounding can let a new cluster beat an old answer, and close a loop.
                if comes_first(clusters, clusters.cost[slot], slot, other, other):
                    clusters.nearest_size[other], seen[other] = FORGOTTEN, 0
                slot = other


@helper
def _start_chains(clusters: Clusters, chains: Chains, width: int) -> None:
    """Add tips from the slots after the cursor, until there are `width` or they prove scarce."""
    tips, seen, counts, _ = chains
    n_runs = 1 + len(seen) // _RUN
    for _ in range(8 * width):
        if counts[N_TIPS] == width:
            return
        run, offset = divmod(counts[CURSOR], _RUN)
        slot = run % n_runs * _LARGE_PRIME % n_runs * _RUN + offset
        counts[CURSOR] += 1
        is_free = slot < len(seen) and clusters.size[slot] > 0 and seen[slot] != counts[STEP]
        if is_free and not _knows_nearest(clusters, slot):
            seen[slot] = counts[STEP]
            tips[counts[N_TIPS]] = slot
            counts[N_TIPS] += 1


@helper
def _sort(slots: np.ndarray) -> None:
    """Shell's sort, which compiles in a fraction of the time of Numba's own."""
    gap = len(slots)
    while gap > 1:
        gap = gap // 4 | 1
        for i in range(gap, len(slots)):
            slot, place = slots[i], i
            while place >= gap and slots[place - gap] > slot:
                slots[place] = slots[place - gap]
                place -= gap
            slots[place] = slot


@inline
def _knows_nearest(clusters: Clusters, slot: int) -> bool:
    return clusters.size[clusters.nearest[slot]] == clusters.nearest_size[slot]


@helper
def _merge(clusters: Clusters, balls: Balls, index: Index, kept: int, absorbed: int) -> None:
    absorb(clusters.centroid, clusters.size, kept, absorbed)
    clusters.nearest_size[kept] = FORGOTTEN
    for k in range(index.rough.shape[1]):
        index.rough[kept, k] = clusters.centroid[kept, k]
    _cover(balls, index, kept)
    _update_smallest(clusters, balls, index, index.leaf[kept])
    _update_smallest(clusters, balls, index, index.leaf[absorbed])


@helper
def absorb(centroids: np.ndarray, sizes: np.ndarray, kept: int, absorbed: int) -> None:
    sizes[kept] += sizes[absorbed]
    share = sizes[absorbed] / sizes[kept]
    sizes[absorbed] = 0
    for k in range(centroids.shape[1]):
        centroids[kept, k] += share * (centroids[absorbed, k] - centroids[kept, k])


@helper
def _cover(balls: Balls, index: Index, slot: int) -> None:
    """Widen every ball above `slot` to hold it."""
    node = index.leaf[slot]
    while node >= 0:
        distance = squared_distance(index.rough, slot, index.centre, node)
        if distance > index.radius[node] ** 2:
            index.radius[node] = np.sqrt(distance)
        node = balls.parent[node]


@helper
def _update_smallest(clusters: Clusters, balls: Balls, index: Index, leaf: int) -> None:
    least = np.inf
    for slot in range(balls.start[leaf], balls.stop[leaf]):
        least = min(least, clusters.size[slot] if clusters.size[slot] else np.inf)
    node = leaf
    while index.smallest[node] != least:
        index.smallest[node] = least
        if node:
            node = balls.parent[node]
            least = min(index.smallest[balls.child[node]], index.smallest[balls.child[node] + 1])
