"""A tree of nested balls over points, split where they fall into two groups."""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.jit import helper, kernel
from fastpqa.order._ward.sums import project, squared_distance

# No side of a split is smaller than 1 / _LOPSIDED of it, which bounds the nodes and the depth.
_LOPSIDED = 16
MAX_DEPTH = 400
_MAX_SAMPLE = 512
_NUMBERS_PER_CALL = 50_000_000


class Balls(NamedTuple):
    """Node 0 is the root. A node's children are `child` and `child + 1`; a leaf has child 0."""

    start: np.ndarray
    stop: np.ndarray
    child: np.ndarray
    parent: np.ndarray
    centre: np.ndarray


def build_balls(points: np.ndarray, order: np.ndarray, leaf_size: int, *, peel: bool) -> Balls:
    """A tree over points[order], whose nodes are ranges of `order`, which it rearranges.

    With `peel`, outliers are split from the points that they surround, whose balls stay small.
    """
    most = 1 + 2 * _LOPSIDED * len(order) // leaf_size
    start, stop, child, parent = np.zeros((4, most), np.int64)
    balls = Balls(start, stop, child, parent, np.empty((most, points.shape[1])))
    stop[0], parent[0] = len(order), -1
    done, n_nodes = 0, 1
    while done < n_nodes:
        done, n_nodes = _grow(balls, points, order, leaf_size, peel, done, n_nodes)
    return Balls(*(field[:n_nodes] for field in balls))


@kernel
def _grow(
    balls: Balls,
    points: np.ndarray,
    order: np.ndarray,
    leaf_size: int,
    peel: bool,
    done: int,
    n_nodes: int,
) -> tuple[int, int]:
    """Split nodes from `done` on, for a moment, rearranging `order`. Returns the new counts."""
    poles = np.empty((4, points.shape[1]))
    heights = np.empty(_MAX_SAMPLE)
    sides = np.empty(len(order), np.int64)
    work = 0
    while done < n_nodes and work < _NUMBERS_PER_CALL:
        start, stop = balls.start[done], balls.stop[done]
        rows = order[start:stop]
        sample = rows[:: 1 + len(rows) // min(_MAX_SAMPLE, 24 + len(rows) // 8)]
        _average(points, sample, balls.centre, done)
        if len(rows) > leaf_size:
            core = _find_core(points, sample, balls.centre, done) if peel else 0.0
            if core:
                for i in range(len(rows)):
                    sides[i] = squared_distance(points, rows[i], balls.centre, done) > core
            else:
                _find_poles(points, sample, balls.centre, done, poles)
                cut = _find_gap(points, sample, poles, heights)
                for i in range(len(rows)):
                    sides[i] = project(points, rows[i], poles) > cut
            middle = start + _split(rows, sides)
            balls.child[done] = n_nodes
            balls.start[n_nodes], balls.stop[n_nodes] = start, middle
            balls.start[n_nodes + 1], balls.stop[n_nodes + 1] = middle, stop
            balls.parent[n_nodes] = balls.parent[n_nodes + 1] = done
            n_nodes += 2
        work += len(rows) * (points.shape[1] + 8)
        done += 1
    return done, n_nodes


@helper
def _find_core(points: np.ndarray, sample: np.ndarray, centres: np.ndarray, node: int) -> float:
    """The mean squared distance from the centre, or 0 if no point lies far beyond it."""
    mean = most = 0.0
    for row in sample:
        distance = squared_distance(points, row, centres, node)
        mean, most = mean + distance / len(sample), max(most, distance)
    return mean if most > (1.5 + 30 / points.shape[1]) * mean else 0.0


@helper
def _average(points: np.ndarray, rows: np.ndarray, means: np.ndarray, at: int) -> None:
    share = 1 / len(rows)
    for k in range(points.shape[1]):
        means[at, k] = 0
    for row in rows:
        for k in range(points.shape[1]):
            means[at, k] += share * points[row, k]


@helper
def _find_poles(
    points: np.ndarray, sample: np.ndarray, centres: np.ndarray, node: int, poles: np.ndarray
) -> None:
    """Put the axis between two groups in poles[0], by 2-means, and its middle in poles[1]."""
    for k in range(points.shape[1]):
        poles[1, k] = centres[node, k]
        poles[0, k] = points[sample[0], k] - points[sample[-1], k]
    for _ in range(3):
        for k in range(points.shape[1]):
            poles[2, k] = poles[3, k] = 0
        above = 0
        for row in sample:
            side = int(project(points, row, poles) > 0)
            above += side
            for k in range(points.shape[1]):
                poles[2 + side, k] += points[row, k]
        if above == 0 or above == len(sample):
            return
        for k in range(points.shape[1]):
            low, high = poles[2, k] / (len(sample) - above), poles[3, k] / above
            poles[0, k], poles[1, k] = high - low, (high + low) / 2


@helper
def _find_gap(
    points: np.ndarray, sample: np.ndarray, poles: np.ndarray, heights: np.ndarray
) -> float:
    """A height along the axis that is in a wide gap, and near the middle of the sample."""
    count = len(sample)
    for i in range(count):
        height = project(points, sample[i], poles)
        place = i
        while place and heights[place - 1] > height:
            heights[place] = heights[place - 1]
            place -= 1
        heights[place] = height
    best = cut = 0.0
    for i in range(1 + count // 8, count - count // 8):
        merit = (heights[i] - heights[i - 1]) * (i * (count - i)) ** 2
        if merit > best:
            best, cut = merit, (heights[i] + heights[i - 1]) / 2
    return cut


@helper
def _split(rows: np.ndarray, sides: np.ndarray) -> int:
    """Move the rows of side 0 to the front, and say where to cut. Overwrites `sides`."""
    below = above = 0
    for i in range(len(rows)):
        row, side = rows[i], sides[i]
        rows[below] = sides[above] = row
        below += 1 - side
        above += side
    for i in range(above):
        rows[below + i] = sides[i]
    least = 1 + len(rows) // _LOPSIDED
    return min(max(below, least), len(rows) - least)
