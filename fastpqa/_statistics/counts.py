"""Set the counts of pairs of classes that touch, in one drawing, against chance."""

from threading import Lock

import numpy as np

from fastpqa._data.columns import narrowest
from fastpqa._data.pairs import Pairs, count_either_way, fits_a_table
from fastpqa._null.expectation import expected_free_joins
from fastpqa._null.models import AmongUnits, NullModel, Shuffles
from fastpqa._null.options import Options
from fastpqa._statistics.estimate import pvalue_of, ratio
from fastpqa._statistics.tails import by_one_hub, two_sided
from fastpqa._support.seeding import derive_seed
from fastpqa._support.threads import map_steps

# Shuffles behind a variance that has no formula.
_N_SHUFFLES = 200
# That variance leans toward its mean by the weight of this many contacts.
_PRIOR_CONTACTS = 20
# Below this mean, it is not worth the shuffles.
_RARE = 0.5
# Its error of 10% thickens the tail much as this factor does.
_UNCERTAIN = 1.05


def against_chance(model: NullModel, pairs: Pairs, options: Options) -> tuple[np.ndarray, ...]:
    """The expected count of each pair, and the Z and two-sided p-value of its count."""
    if not pairs.counts.size:
        return (np.empty(0),) * 3
    sample = model.sample
    drawn, seed = sample.neighbours.drawn, derive_seed(options.seed, "pairs")
    if sample.units:
        return _among_units(AmongUnits(sample, sample.units, drawn), pairs, options, seed)
    model = (
        model
        if isinstance(model, Shuffles) and drawn is sample.neighbours
        else Shuffles(sample, drawn)
    )
    mean, variance = model.moments_of_pairs(pairs.left, pairs.right)
    for_tail = variance
    if variance is None:
        squares = _squared_errors(model, pairs, mean, seed, options.workers)
        # A pair too rare to turn up in the shuffles varies as a Poisson count does.
        lean = np.where(mean < _RARE, 1, _PRIOR_CONTACTS / (_N_SHUFFLES * mean + _PRIOR_CONTACTS))
        variance = (1 - lean) * squares / _N_SHUFFLES + lean * mean
        for_tail = variance * _UNCERTAIN
    assert for_tail is not None
    zscore = ratio(pairs.counts - mean, np.sqrt(variance), 1e-9)
    pvalue = two_sided(pairs.counts, mean, for_tail, options.workers)
    if not drawn.is_line:
        a, b = (sample.labels.sizes[side] / sample.size for side in pairs[:2])
        least = by_one_hub(pairs.counts - mean, np.minimum(a, b), np.maximum(a, b), drawn.degrees)
        pvalue = np.maximum(pvalue, least)
    return mean, zscore, pvalue


def _squared_errors(
    model: Shuffles, pairs: Pairs, mean: np.ndarray, seed: int, workers: int | None
) -> np.ndarray:
    """The sum over shuffles of each count's squared distance from its mean, unless it is rare."""
    squares, common, drawn = np.zeros(mean.size), mean >= _RARE, model.sample.neighbours.drawn
    # The classes that have no common pair become one, so that a dense table holds the counts.
    classes, places = np.unique([pairs.left[common], pairs.right[common]], return_inverse=True)
    merged = np.full(model.sample.labels.sizes.size, classes.size, narrowest(classes.size))
    merged[classes] = np.arange(classes.size)
    merged_model = NullModel(model.sample, merged[model.codes], model.grouping)
    wanted, whole = Pairs(places[0], places[1], pairs.counts[common]), mean[common].astype(np.int64)
    sums, lock = np.zeros((2, whole.size), np.int64), Lock()

    def count(codes: np.ndarray) -> np.ndarray:
        if not fits_a_table(classes.size + 1, drawn.total):
            return _count(*drawn.ends_of(codes), classes.size + 1, wanted)
        table, (a, b, _) = drawn.table(codes, classes.size + 1), wanted
        return table[a, b] + table[b, a] * (a != b)

    def add_up(part: slice) -> None:
        for index in range(part.start, part.stop):
            excess = count(merged_model.shuffled(seed, index)) - whole
            with lock:  # Integer sums, so the order of the threads does not matter.
                sums[:] += excess, excess**2

    map_steps(
        add_up, _N_SHUFFLES * bool(whole.size), 4 * (drawn.size + drawn.total), workers, "Shuffling"
    )
    fraction = mean[common] - whole
    squares[common] = sums[1] - 2 * fraction * sums[0] + _N_SHUFFLES * fraction**2
    return np.maximum(squares, 0)


def _count(
    one: np.ndarray, other: np.ndarray, k: int, pairs: Pairs, weights: np.ndarray | None = None
) -> np.ndarray:
    if np.array_equal(pairs.left, pairs.right):
        same = one == other
        return np.bincount(one[same], None if weights is None else weights[same], k)[pairs.left]
    return count_either_way(one, other, k, weights).at(pairs.left, pairs.right)


def _among_units(
    model: AmongUnits, pairs: Pairs, options: Options, seed: int
) -> tuple[np.ndarray, ...]:
    """Permuting units changes the sizes of the classes, so each draw is put on its own scale."""
    sample, (left, right, weights) = model.sample, model.links
    drawn, k, sizes = sample.neighbours.drawn, sample.labels.sizes.size, model.units.sizes
    if not drawn.is_line:  # As for the test of contiguity, an item counts by its degree.
        sizes = np.bincount(model.units.codes, drawn.degrees) * drawn.size / max(1, 2 * drawn.total)
    ceilings = drawn.most_joins_by_class(model.units.codes, sizes) + drawn.is_line

    def scale(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What free shuffles would give, and the step from there that counts as 1."""
        a, b = (np.bincount(codes, sizes, k)[side] for side in pairs[:2])
        if pairs.left is not pairs.right:
            return (expected_free_joins(drawn.total, drawn.size, 2 * a * b),) * 2
        free = expected_free_joins(drawn.total, drawn.size, a * (a - 1))
        return free, np.bincount(codes, ceilings, k) - drawn.is_line - free

    def scaled(codes: np.ndarray) -> np.ndarray:
        (free, step), counts = scale(codes), _count(codes[left], codes[right], k, pairs, weights)
        return np.nan_to_num(ratio(counts - free, step))

    n_draws = min(
        options.n_resamples, max(_N_SHUFFLES, 30_000_000 // (weights.size + pairs.counts.size))
    )
    observed, sums = scaled(model.codes), np.zeros((4, pairs.counts.size))
    for index in range(n_draws):
        excess = scaled(model.permuted(seed, index)) - observed
        sums += [excess, excess**2, excess > -1e-12, excess < 1e-12]
    shift, mean_square = sums[:2] / n_draws
    free, step = scale(model.codes)
    zscore = ratio(-shift, np.sqrt(np.maximum(mean_square - shift**2, 0)), 1e-9)
    pvalue = np.minimum(1, 2 * pvalue_of(sums[2:].min(axis=0), n_draws))
    return np.maximum(free + step * (observed + shift), 0), zscore, pvalue
