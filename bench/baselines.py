"""What a user would write without fastpqa. None of these renumbers, or counts joins."""

import numba
import numpy as np
from scipy import stats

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
def _products(codes):
    total = 0
    for i in range(codes.size - 1):
        total += np.int64(codes[i]) * np.int64(codes[i + 1])
    return total


# Each thread shuffles one copy over and over. A fresh copy for each shuffle, inside the prange
# loop, runs at half this speed.
@numba.njit
def _reshuffle(codes, out):
    for draw in range(out.size):
        np.random.shuffle(codes)  # noqa: NPY002
        out[draw] = _products(codes)


@numba.njit
def _reshuffle_within(items, ends, slots, out):
    codes = np.empty_like(items)
    for draw in range(out.size):
        start = 0
        for end in ends:
            np.random.shuffle(items[start:end])  # noqa: NPY002
            start = end
        for i in range(slots.size):
            codes[i] = items[slots[i]]
        out[draw] = _products(codes)


@numba.njit(parallel=True)
def _free(codes, count, workers):
    out = np.empty(count)
    for t in numba.prange(workers):
        _reshuffle(codes.copy(), out[t * count // workers : (t + 1) * count // workers])
    return out


@numba.njit(parallel=True)
def _within(items, ends, slots, count, workers):
    out = np.empty(count)
    for t in numba.prange(workers):
        part = out[t * count // workers : (t + 1) * count // workers]
        _reshuffle_within(items.copy(), ends, slots, part)
    return out


def plain_numba(codes, n_resamples, workers):
    """The sum of adjacent products of each shuffle of the narrowest codes."""
    numba.set_num_threads(workers)
    return _free(codes, n_resamples, workers)


def group_by_stratum(codes, strata):
    order = np.argsort(strata, kind="stable")
    return codes[order], np.cumsum(np.bincount(strata)), np.argsort(order).astype(np.uint32)


def plain_numba_within_strata(groups, n_resamples, workers):
    numba.set_num_threads(workers)
    return _within(*groups, n_resamples, workers)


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
