"""Kernels of convexified modularity maximisation: the low-rank solver and k-medoids."""

from functools import partial

import numpy as np

from fastpqa._kernels.jit import helper, kernel
from fastpqa._kernels.random import below, open_stream, uniform
from fastpqa.networks._merge_kernels import argmax

_MOST_MEDOID_ROUNDS = 50

# Sums may be reordered, so that they vectorise.
_summing_kernel = partial(kernel, fastmath={"reassoc", "contract", "nsz"})


@_summing_kernel
def mix_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    links: np.ndarray,
    degrees: np.ndarray,
    ends: float,
    rows: np.ndarray,
    total: np.ndarray,
) -> float:
    """Give each node in turn its best non-negative unit row, and return the gain in objective.

    `total` is the sum of the rows weighted by degree, and is kept so.
    """
    rank, zero = rows.shape[1], np.float32(0)
    pull = np.empty(rank, np.float32)
    gain = 0.0
    for node in range(len(rows)):
        degree = degrees[node]
        repulsion = degree / np.float32(ends)
        for axis in range(rank):
            total[axis] -= degree * rows[node, axis]
            pull[axis] = -repulsion * total[axis]
        for edge in range(indptr[node], indptr[node + 1]):
            other, link = indices[edge], links[edge]
            for axis in range(rank):
                pull[axis] += link * rows[other, axis]
        before = squares = zero
        for axis in range(rank):
            before += pull[axis] * rows[node, axis]
            rows[node, axis] = pull[axis] if pull[axis] > zero else zero
            squares += rows[node, axis] * rows[node, axis]
        if squares < np.float32(1e-20):
            rows[node, argmax(pull)] = squares = np.float32(1)
        scale, after = np.float32(1) / np.sqrt(squares), zero
        for axis in range(rank):
            rows[node, axis] *= scale
            after += pull[axis] * rows[node, axis]
            total[axis] += degree * rows[node, axis]
        gain += float(after - before)
    return 2 * gain / ends


@_summing_kernel
def manhattan(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The l1 distance from each of `points` to each of `others`."""
    distances = np.empty((len(points), len(others)), points.dtype)
    for i in range(len(points)):
        for j in range(len(others)):
            total = points.dtype.type(0)
            for axis in range(points.shape[1]):
                total += abs(points[i, axis] - others[j, axis])
            distances[i, j] = total
    return distances


@kernel
def find_medoids(
    distances: np.ndarray, costs: np.ndarray, counts: np.ndarray, k: int, seed: int, restart: int
) -> tuple[float, np.ndarray]:
    """One run of k-medoids: the sum of distances to the medoids, and the medoids.

    Point j stands for `counts[j]` nodes, and adds `costs[j, i]` to the cost of i as its medoid.
    """
    n = len(distances)
    stream = np.empty(2, np.uint64)
    open_stream(stream, seed, restart)
    medoids, nearest = np.empty(k, np.int64), np.empty(n)
    labels, previous = np.empty(n, np.int64), np.full(n, -1)
    _seed_medoids(distances, counts, medoids, nearest, stream)
    merits = np.zeros((k, n))
    for _ in range(_MOST_MEDOID_ROUNDS):
        _assign(distances, medoids, labels, nearest)
        if not _shift_costs(costs, labels, previous, merits):
            break
        for group in range(k):
            medoids[group] = argmax(merits[group])
    _assign(distances, medoids, labels, nearest)
    total = 0.0
    for point in range(n):
        total += counts[point] * nearest[point]
    return total, medoids


@helper
def _seed_medoids(
    distances: np.ndarray,
    counts: np.ndarray,
    medoids: np.ndarray,
    nearest: np.ndarray,
    stream: np.ndarray,
) -> None:
    """Draw far-apart points, as k-means++ does. Uniform draws rarely hit each of many groups."""
    n = len(distances)
    point = below(stream, n)
    for group in range(len(medoids)):
        medoids[group] = point
        total = 0.0
        for other in range(n):
            distance = distances[point, other]
            nearest[other] = min(nearest[other], distance) if group else distance
            total += counts[other] * nearest[other] ** 2
        left = total * uniform(stream)
        for point in range(n):
            left -= counts[point] * nearest[point] ** 2
            if left < 0:
                break


@helper
def _assign(
    distances: np.ndarray, medoids: np.ndarray, labels: np.ndarray, nearest: np.ndarray
) -> None:
    for group in range(len(medoids)):
        row = distances[medoids[group]]
        for point in range(len(labels)):
            closer = (group == 0) | (row[point] < nearest[point])
            labels[point] = group if closer else labels[point]
            nearest[point] = row[point] if closer else nearest[point]


@helper
def _shift_costs(
    costs: np.ndarray, labels: np.ndarray, previous: np.ndarray, merits: np.ndarray
) -> bool:
    """Charge each point that moved to its new group, and say whether any did."""
    moved = False
    for point in range(len(labels)):
        old, new = previous[point], labels[point]
        if old != new:
            moved, previous[point] = True, new
            for candidate in range(len(labels)):
                merits[new, candidate] -= costs[point, candidate]
            for candidate in range(len(labels) if old >= 0 else 0):
                merits[old, candidate] += costs[point, candidate]
    return moved
