"""Which classes are scattered, and which pairs of classes are mixed."""

from threading import Lock

import numpy as np
import pandas as pd

from fastpqa._data.names import as_index
from fastpqa._data.pairs import Pairs, count_neighbours
from fastpqa._null.models import NullModel
from fastpqa._null.options import Options
from fastpqa._statistics.estimate import ratio
from fastpqa._support.seeding import derive_seed
from fastpqa._support.threads import map_threads, split_work

# Shuffles behind a mean or SD that has no formula.
_N_SHUFFLES = 200


def class_table(model: NullModel, options: Options) -> pd.DataFrame:
    codes, sizes, values = model.labels
    starts = np.flatnonzero(np.append(True, codes[1:] != codes[:-1]))
    runs = np.bincount(codes[starts])
    longest = np.zeros_like(sizes)
    np.maximum.at(longest, codes[starts], np.diff(starts, append=codes.size))
    classes = np.arange(sizes.size)
    expected, zscore = _against_chance(model, Pairs(classes, classes, sizes - runs), options)
    columns = {
        "size": sizes,
        "runs": runs,
        "expected_runs": sizes - expected,
        "longest_run": longest,
        "contiguity": ratio(sizes - runs - expected, sizes - 1 - expected),
        "zscore": zscore,
    }
    return pd.DataFrame(columns, as_index(values, "class"))


def mixing_table(model: NullModel, options: Options) -> pd.DataFrame:
    codes, sizes, values = model.labels
    pairs = count_neighbours(codes, sizes.size)
    pairs = Pairs(*(column[pairs.left != pairs.right] for column in pairs))
    expected, zscore = _against_chance(model, pairs, options)
    ratios = ratio(pairs.counts, expected)
    # Below chance, Z mostly reflects the sizes of the classes, so the ratio ranks those pairs.
    order = np.lexsort((-ratios, -np.fmax(zscore, 0)))
    classes = as_index(values)
    columns = {
        "class_a": classes[pairs.left[order]],
        "class_b": classes[pairs.right[order]],
        "observed": pairs.counts[order],
        "expected": expected[order],
        "ratio": ratios[order],
        "zscore": zscore[order],
    }
    return pd.DataFrame(columns)


def _against_chance(model: NullModel, pairs: Pairs, options: Options) -> tuple[np.ndarray, ...]:
    """The expected count of each pair, and the Z of its observed count."""
    expected = model.expected_pairs(pairs.left, pairs.right)
    variance = model.variance_of_pairs(pairs.left, pairs.right)
    if expected is None or variance is None:
        mean, variance = _simulate(model, pairs, options)
        expected = mean if expected is None else expected
    return expected, ratio(pairs.counts - expected, np.sqrt(np.maximum(variance, 0)))


def _simulate(model: NullModel, pairs: Pairs, options: Options) -> tuple[np.ndarray, np.ndarray]:
    k, seed = model.labels.sizes.size, derive_seed(options.seed, "pairs")
    keys = pairs.left * k + pairs.right
    are_joins = np.array_equal(pairs.left, pairs.right)

    def count(codes: np.ndarray) -> np.ndarray:
        if are_joins:
            return np.bincount(codes[1:][codes[1:] == codes[:-1]], minlength=k)
        left, right, counts = count_neighbours(codes, k)
        found = left * k + right
        places = np.minimum(np.searchsorted(found, keys), found.size - 1)
        return np.where(found[places] == keys, counts[places], 0)

    def add_up(part: slice) -> None:
        for index in range(part.start, part.stop):
            excess = count(model.shuffled(seed, index)) - first
            with lock:  # Integer sums, so the order of the threads does not matter.
                sums[0] += excess
                sums[1] += excess**2

    first, sums, lock = count(model.shuffled(seed, 0)), np.zeros((2, keys.size), int), Lock()
    parts = split_work(_N_SHUFFLES, 8 * model.labels.codes.size, options.workers)
    map_threads(add_up, parts, workers=options.workers, description="Shuffling")
    mean, mean_square = sums / _N_SHUFFLES
    return first + mean, mean_square - mean**2
