"""A breadth-first search from 64 sources at once, one to each bit of a word."""

import numpy as np

from fastpqa._kernels.jit import helper, kernel

WIDTH = 64


@kernel
def count_distances(
    indptr: np.ndarray, indices: np.ndarray, xlogx: np.ndarray, sources: np.ndarray
) -> tuple[np.ndarray, float]:
    """Count the nodes at each distance from each of the `sources`.

    Return the counts summed over the sources, with unreachable nodes in place of distance 0, and
    the sum of c ln c over every source's own counts c.
    """
    n = len(indptr) - 1
    seen, arriving = np.empty(n, np.uint64), np.zeros(n, np.uint64)
    frontier, waves = np.empty(n + 1, np.uint32), np.empty(n, np.uint64)
    touched, totals = np.empty(n + 1, np.uint32), np.zeros(n + 1, np.int64)
    counts, unreached = np.empty(WIDTH, np.uint64), np.empty(WIDTH, np.int64)
    diameter, spread = 0, 0.0
    for batch in range(0, len(sources), WIDTH):
        size = n_sources = min(WIDTH, len(sources) - batch)
        seen[:] = 0
        for bit in range(n_sources):
            frontier[bit], unreached[bit] = sources[batch + bit], n - 1
            seen[frontier[bit]] = waves[bit] = np.uint64(1) << np.uint64(bit)
        distance = 0
        while size:
            diameter = max(diameter, distance)
            distance += 1
            n_touched = _spread(indptr, indices, frontier[:size], waves, arriving, touched)
            size = _advance(touched[:n_touched], arriving, seen, frontier, waves)
            _count_bits(waves[:size], counts)
            for bit in range(n_sources):
                count = np.int64(counts[bit])
                totals[distance] += count
                unreached[bit] -= count
                spread += xlogx[count]
        for bit in range(n_sources):
            totals[0] += unreached[bit]
            spread += xlogx[unreached[bit]]
    return totals[: diameter + 1].copy(), spread


@helper
def _spread(
    indptr: np.ndarray,
    indices: np.ndarray,
    frontier: np.ndarray,
    waves: np.ndarray,
    arriving: np.ndarray,
    touched: np.ndarray,
) -> np.uint64:
    n_touched = np.uint64(0)
    for position, node in enumerate(frontier):
        wave = waves[position]
        for edge in range(indptr[node], indptr[node + np.uint32(1)]):
            other = indices[edge]
            touched[n_touched] = other
            n_touched += np.uint64(arriving[other] == 0)
            arriving[other] |= wave
    return n_touched


@helper
def _advance(
    touched: np.ndarray,
    arriving: np.ndarray,
    seen: np.ndarray,
    frontier: np.ndarray,
    waves: np.ndarray,
) -> int:
    """Make the next frontier of the nodes that some source reaches for the first time."""
    size = 0
    for node in touched:
        fresh = arriving[node] & ~seen[node]
        seen[node] |= fresh
        arriving[node] = 0
        frontier[size], waves[size] = node, fresh
        size += fresh != 0
    return size


@helper
def _count_bits(words: np.ndarray, counts: np.ndarray) -> None:
    for bit in range(WIDTH):
        count = np.uint64(0)
        for position in range(len(words)):
            count += (words[position] >> np.uint64(bit)) & np.uint64(1)
        counts[bit] = count
