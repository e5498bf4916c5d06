"""What a user would write without fastpqa. None of these renumbers, or counts joins."""

import numba
import numpy as np
from scipy import sparse, stats

from fastpqa._data.columns import narrowest


def make_labels(n_items, n_classes, spread=1, seed=0):
    """Shuffled labels whose largest class is `spread` times the smallest."""
    shares = np.cumsum(np.geomspace(spread, 1, n_classes))
    spare = np.round(shares / shares[-1] * (n_items - n_classes)).astype(int)
    labels = np.repeat(np.arange(n_classes, dtype=np.int32), 1 + np.diff(spare, prepend=0))
    np.random.default_rng(seed).shuffle(labels)
    return labels


def as_codes(labels):
    return labels.astype(narrowest(labels.max()))


@numba.njit
def _statistic(codes, edges):
    """The sum of adjacent products or, on a graph, the count of edges within a class."""
    total = 0
    if edges is None:
        for i in range(codes.size - 1):
            total += np.int64(codes[i]) * np.int64(codes[i + 1])
    else:
        for i in range(len(edges)):
            total += codes[edges[i, 0]] == codes[edges[i, 1]]
    return total


# Each thread shuffles one copy over and over. A fresh copy for each shuffle, inside the prange
# loop, runs at half this speed.
@numba.njit
def _reshuffle(items, ends, slots, edges, out):
    codes = items if slots is None else np.empty_like(items)
    for draw in range(out.size):
        start = 0
        for end in ends:
            np.random.shuffle(items[start:end])  # noqa: NPY002
            start = end
        if slots is not None:
            for i in range(slots.size):
                codes[i] = items[slots[i]]
        out[draw] = _statistic(codes, edges)


@numba.njit(parallel=True)
def _loop(items, ends, slots, edges, count, workers):
    out = np.empty(count)
    for t in numba.prange(workers):
        part = out[t * count // workers : (t + 1) * count // workers]
        _reshuffle(items.copy(), ends, slots, edges, part)
    return out


def plain_loop(codes, strata=None, graph=None):
    """The statistic of each shuffle, as a function of their number and of the threads."""
    ends, slots, edges = np.array([codes.size]), None, None
    if strata is not None:
        order = np.argsort(strata, kind="stable")
        codes = codes[order]
        ends = np.cumsum(np.bincount(strata))
        slots = np.argsort(order).astype("u4")
    if graph is not None:
        edges = np.ascontiguousarray(np.transpose(sparse.triu(graph).coords), np.uint32)
        edges, slots = edges if slots is None else slots[edges], None

    def run(n_resamples, workers):
        numba.set_num_threads(workers)
        return _loop(codes, ends, slots, edges, n_resamples, workers)

    return run


def plain_numba(codes, n_resamples, workers):
    return plain_loop(codes)(n_resamples, workers)


@numba.njit
def _choose(places, n_chosen):
    """Put a random choice of places first. `randint` would be several times slower."""
    n = places.size
    if 3 * n_chosen < n:  # Past a third, one pass in order is faster than random swaps.
        for i in range(n_chosen):
            j = i + int(np.random.random() * (n - i))  # noqa: NPY002
            places[i], places[j] = places[j], places[i]
    else:
        taken = 0
        for i in range(n):
            places[taken] = i
            taken += np.random.random() * (n - i) < n_chosen - taken  # noqa: NPY002


@numba.njit
def _plant(in_order, n_moved, out):
    codes, places = np.empty_like(in_order), np.arange(in_order.size, dtype=np.uint32)
    for repeat in range(out.size):
        for i in range(codes.size):
            codes[i] = in_order[i]
        _choose(places, n_moved)
        moved = codes[places[:n_moved]]
        np.random.shuffle(moved)  # noqa: NPY002
        for i in range(n_moved):
            codes[places[i]] = moved[i]
        out[repeat] = _statistic(codes, None)


@numba.njit(parallel=True)
def _plant_all(in_order, n_moved, count, workers):
    out = np.empty(count)
    for t in numba.prange(workers):
        _plant(in_order, n_moved, out[t * count // workers : (t + 1) * count // workers])
    return out


def planted_vectors(in_order, noise, n_repeats, workers):
    """The statistic of sorted codes with this share shuffled. Noise 1 is a plain shuffle."""
    if noise == 1:
        return plain_numba(in_order, n_repeats, workers)
    numba.set_num_threads(workers)
    return _plant_all(in_order, round(noise * in_order.size), n_repeats, workers)


def numpy_loop(codes, n_resamples, workers=1):
    rng, values = np.random.default_rng(0), codes.astype(float)
    out = np.empty(n_resamples)
    for draw in range(n_resamples):
        rng.shuffle(values)
        out[draw] = values[1:] @ values[:-1]
    return out


def scipy_permutation_test(codes, n_resamples, workers=1):
    def products(x, axis):
        return np.vecdot(x[..., 1:], x[..., :-1])

    settings = {"permutation_type": "pairings", "vectorized": True, "alternative": "greater"}
    data, batch = (codes.astype(float),), max(1, 10_000_000 // codes.size)
    return stats.permutation_test(data, products, n_resamples=n_resamples, batch=batch, **settings)
