"""The nearest few points in many dimensions, where a k-d tree would visit nearly all of them.

The points of a leaf of the ball tree share a list of candidates: the points of the nearest leaves.
If those are not all, each point then tries its neighbours' neighbours.
"""

from functools import partial

import numpy as np

from fastpqa._kernels.intrinsics import lowest_bit
from fastpqa._kernels.jit import inline, kernel
from fastpqa._support.threads import map_steps
from fastpqa.order._ward.balls import build_balls
from fastpqa.order._ward.lanes import LANES, load, near_lanes, new_rows
from fastpqa.order._ward.sums import squared_distance

# Up to this many points, all are candidates. Past it, the time holds until there are this few.
EXACT_UP_TO, _FEWEST_CANDIDATES, _CANDIDATES_A_NEIGHBOUR = 50_000, 16_384, 200
_SMALL_LEAF, _MOST_LEAVES = 128, 4000
_RESOLVED = 1e-4  # Of the whole extent. A smaller leaf needs double precision.
_TRIED = 16  # of each neighbour's own


def nearest_points(points: np.ndarray, k: int, workers: int | None) -> np.ndarray:
    """For each point, the k nearest of its candidates, among which it is itself."""
    from scipy.spatial.distance import cdist

    n, order = len(points), np.arange(len(points))
    balls = build_balls(points, order, max(_SMALL_LEAF, n // _MOST_LEAVES), peel=False)
    is_leaf = balls.child == 0
    spans, centres = np.column_stack([balls.start, balls.stop])[is_leaf], balls.centre[is_leaf]
    extent, finest = np.ptp(points), abs(points[order[spans[:, 0]]] - centres).max(axis=1).min()
    rough = (points[order] / extent).astype(np.float32 if finest > _RESOLVED * extent else float)
    n_candidates = max(EXACT_UP_TO**2 // n, _FEWEST_CANDIDATES, _CANDIDATES_A_NEIGHBOUR * k)
    found = np.empty((n, k), np.int32)

    def search(part: slice) -> None:
        for (start, stop), centre in zip(spans[part], centres[part], strict=True):
            near = spans[np.argsort(cdist([centre], centres, "sqeuclidean")[0], kind="stable")]
            enough = 1 + np.searchsorted(np.cumsum(near[:, 1] - near[:, 0]), n_candidates)
            _search(rough, start, stop, near[:enough], found)

    cost = 0.01 * points.size / len(spans) * min(n, n_candidates)
    map_steps(search, len(spans), cost, workers, "Finding neighbours")
    if n_candidates < n:
        before = found.copy()
        map_steps(partial(_refine, rough, before, found), n, 20 * k * _TRIED, workers, "Refining")
    out = np.empty_like(found)
    out[order] = order.astype(np.int32)[found]
    return out


@kernel
def _search(
    points: np.ndarray, start: int, stop: int, spans: np.ndarray, found: np.ndarray
) -> None:
    block, distances = new_rows(points.shape[1] + 1, points), np.empty((LANES, found.shape[1]))
    limits, columns = block[:1], block[1:]
    for first in range(start, stop, LANES):
        for lane in range(LANES):
            for j in range(points.shape[1]):
                columns[j, lane] = points[min(first + lane, stop - 1), j]
            limits[0, lane] = np.inf if first + lane < stop else -1
            for j in range(found.shape[1]):
                distances[lane, j] = np.inf
        for span in range(len(spans)):
            last = spans[span, 1] - 1
            for i in range(spans[span, 0], last + 1, 4):
                four = (i, min(i + 1, last), min(i + 2, last), min(i + 3, last))
                bound = load(limits, 0)
                near = near_lanes(columns, points, four, (bound, bound, bound, bound), -1)
                if not near[0] | near[1] | near[2] | near[3]:
                    continue
                for j in range(min(4, last + 1 - i)):
                    hits = near[j]
                    while hits:
                        lane, hits = lowest_bit(hits), hits & (hits - 1)
                        farthest = _offer(points, first + lane, i + j, distances, lane, found)
                        # The lanes round otherwise. Nothing beats a copy.
                        limits[0, lane] = 1.001 * farthest if farthest else -1


@kernel
def _refine(points: np.ndarray, before: np.ndarray, found: np.ndarray, part: slice) -> None:
    distances, tried_by = np.empty((1, found.shape[1])), np.full(len(points), -1, np.int32)
    for query in range(part.start, part.stop):
        for j, other in enumerate(before[query]):
            distances[0, j], tried_by[other] = squared_distance(points, query, points, other), query
        for neighbour in before[query]:
            for other in before[neighbour, :_TRIED]:
                if tried_by[other] != query:
                    tried_by[other] = query
                    _offer(points, query, other, distances, 0, found)


@inline
def _offer(
    points: np.ndarray, query: int, other: int, distances: np.ndarray, lane: int, found: np.ndarray
) -> float:
    """Insert `other` among the query's nearest, if it is one. Returns the farthest distance."""
    distance, place = squared_distance(points, query, points, other), found.shape[1] - 1
    if distance < distances[lane, place]:
        while place and distance < distances[lane, place - 1]:
            distances[lane, place] = distances[lane, place - 1]
            found[query, place] = found[query, place - 1]
            place -= 1
        distances[lane, place], found[query, place] = distance, other
    return distances[lane, -1]
