"""Ward's merges for weighted points, exactly, in O(n d) memory."""

import time
from collections.abc import Callable

import numpy as np

from fastpqa._support.threads import map_threads, split_work
from fastpqa.order._ward.balls import Balls, build_balls
from fastpqa.order._ward.merging import GROUP, N_MERGES, N_TIPS, Chains, advance, cover_all
from fastpqa.order._ward.nearest import (
    BLUR,
    FLOOR,
    FORGOTTEN,
    MAX_LEAF_SIZE,
    Clusters,
    Index,
    search,
)

# Searches that take fewer nanoseconds than this are not worth a return to Python and its threads.
_BRIEF = 5e5

# More chains at once would feed more threads, but merge away more of each other's answers.
_MAX_TIPS = 8192
_SLOTS_PER_TIP = 64


def exact_merges(
    points: np.ndarray,
    sizes: np.ndarray,
    workers: int | None,
    report: Callable[[int], None] = lambda done: None,
) -> np.ndarray:
    """Rows of (kept point, absorbed point, cost), each after the merges that it builds on."""
    n = len(points)
    unknown = np.full(n, FORGOTTEN)
    clusters = Clusters(points, sizes, np.arange(n), np.zeros(n, np.int64), unknown, np.zeros(n))
    merges = np.empty((n - 1, 3))
    counts = np.zeros(4, np.int64)
    # How much the balls rule out is unknown, so searches are timed. That decides only which
    # thread runs them, never which are run.
    pace = float(points.size)
    while (n_slots := n - counts[N_MERGES]) > 1:
        # Absorbed clusters leave holes and merged ones widen the balls, so start afresh halfway.
        goal = n - 1 if n_slots < 256 else n - n_slots // 2
        clusters, balls = _repack(clusters)
        index = _build_index(clusters, balls)
        width = min(_MAX_TIPS, GROUP * (2 + n_slots // _SLOTS_PER_TIP // GROUP))
        counts = np.array([0, counts[N_MERGES], 0, 0], np.int64)
        chains = Chains(np.empty(width, np.int64), np.zeros(n_slots, np.int64), counts, merges)
        while counts[N_MERGES] < goal:
            tips = chains.tips[: counts[N_TIPS]]
            pace = _search_on_threads(clusters, balls, index, tips, pace, workers)
            advance(clusters, balls, index, chains, goal, int(GROUP * _BRIEF / pace))
            report(counts[N_MERGES])
    return merges


def _search_on_threads(
    clusters: Clusters,
    balls: Balls,
    index: Index,
    queries: np.ndarray,
    pace: float,
    workers: int | None,
) -> float:
    """Search, expecting `pace` nanoseconds for each group of queries, and return the true pace."""

    def find(groups: slice) -> int:
        started = time.perf_counter_ns()
        search(clusters, balls, index, queries[groups.start * GROUP : groups.stop * GROUP])
        return time.perf_counter_ns() - started + 1

    n_groups = -(-len(queries) // GROUP)
    tasks = split_work(n_groups, pace, workers)
    times = map_threads(find, tasks, workers=workers, description="Searching")
    return sum(times) / n_groups if n_groups else pace


def _repack(clusters: Clusters) -> tuple[Clusters, Balls]:
    """A copy of the live clusters, in the order of a new ball tree."""
    order = np.flatnonzero(clusters.size)
    leaf_size = min(MAX_LEAF_SIZE, 24 + 4 * clusters.centroid.shape[1])
    balls = build_balls(clusters.centroid, order, leaf_size, peel=True)
    new_slot = np.zeros(len(clusters.size), np.int64)
    new_slot[order] = np.arange(len(order))
    packed = Clusters(*(field.take(order, axis=0) for field in clusters))
    packed.nearest_size[clusters.size[packed.nearest] == 0] = FORGOTTEN
    return packed._replace(nearest=new_slot[packed.nearest]), balls


def _build_index(clusters: Clusters, balls: Balls) -> Index:
    dtype = np.float64 if _float32_is_too_coarse(clusters.centroid, balls) else np.float32
    n_nodes = len(balls.child)
    index = Index(
        rough=clusters.centroid.astype(dtype),
        leaf=np.empty(len(clusters.size), np.int64),
        centre=balls.centre.astype(dtype),
        radius=np.zeros(n_nodes),
        smallest=np.full(n_nodes, np.inf),
    )
    cover_all(clusters, balls, index)
    return index


def _float32_is_too_coarse(centroids: np.ndarray, balls: Balls) -> bool:
    """Whether it would blur so many points together that searches slow down. Both are exact."""
    nodes = np.flatnonzero(balls.child)
    first, last = centroids[balls.start[nodes]], centroids[balls.stop[nodes] - 1]
    blurred = np.linalg.norm(first - last, axis=1) < BLUR * np.linalg.norm(first, axis=1) + FLOOR
    counts = (balls.stop - balls.start)[nodes[blurred]]
    return bool((counts**2).sum() > 256 * len(centroids))
