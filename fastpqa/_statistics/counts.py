"""Set the counts of pairs of classes that touch, in one drawing, against chance."""

from threading import Lock

import numpy as np

from fastpqa._data.pairs import Pairs, count_either_way
from fastpqa._data.sample import Sample
from fastpqa._null.expectation import expected_free_joins
from fastpqa._null.models import AmongUnits, Shuffles
from fastpqa._null.options import Options
from fastpqa._statistics.estimate import pvalue_of, ratio
from fastpqa._statistics.tails import two_sided
from fastpqa._support.seeding import derive_seed
from fastpqa._support.threads import map_steps

# Shuffles behind a variance that has no formula.
_N_SHUFFLES = 200
# That variance leans toward its mean by the weight of this many contacts.
_PRIOR_CONTACTS = 20
# Its error of 10% thickens the tail much as this factor does.
_UNCERTAIN = 1.05


def against_chance(sample: Sample, pairs: Pairs, options: Options) -> tuple[np.ndarray, ...]:
    """The expected count of each pair, and the Z and two-sided p-value of its count."""
    if not pairs.counts.size:
        return (np.empty(0),) * 3
    drawn, seed = sample.neighbours.drawn, derive_seed(options.seed, "pairs")
    if sample.units:
        return _among_units(AmongUnits(sample, sample.units, drawn), pairs, options, seed)
    model, k = Shuffles(sample, drawn), sample.labels.sizes.size
    mean, variance = model.moments_of_pairs(pairs.left, pairs.right)
    for_tail = variance
    if variance is None:
        sums, lock = np.zeros((2, mean.size), np.int64), Lock()

        def add_up(part: slice) -> None:
            for index in range(part.start, part.stop):
                excess = _count(*drawn.ends_of(model.shuffled(seed, index)), k, pairs) - whole
                with lock:  # Integer sums, so the order of the threads does not matter.
                    sums[0] += excess
                    sums[1] += excess**2

        whole = mean.astype(np.int64)
        map_steps(add_up, _N_SHUFFLES, 4 * (drawn.size + drawn.total), options.workers, "Shuffling")
        squares = sums[1] - 2 * (mean - whole) * sums[0] + _N_SHUFFLES * (mean - whole) ** 2
        # A pair too rare to turn up in the shuffles varies as a Poisson count does.
        lean = _PRIOR_CONTACTS / (_N_SHUFFLES * mean + _PRIOR_CONTACTS)
        variance = (1 - lean) * np.maximum(squares, 0) / _N_SHUFFLES + lean * mean
        for_tail = variance * _UNCERTAIN
    assert for_tail is not None
    zscore = ratio(pairs.counts - mean, np.sqrt(variance), 1e-9)
    return mean, zscore, two_sided(pairs.counts, mean, for_tail)


def _count(
    one: np.ndarray, other: np.ndarray, k: int, pairs: Pairs, weights: np.ndarray | None = None
) -> np.ndarray:
    if pairs.left is pairs.right and k * k > one.size / 8:
        same = one == other
        return np.bincount(one[same], None if weights is None else weights[same], k)
    return count_either_way(one, other, k, weights).at(pairs.left, pairs.right)


def _among_units(
    model: AmongUnits, pairs: Pairs, options: Options, seed: int
) -> tuple[np.ndarray, ...]:
    """Permuting units changes the sizes of the classes, so each draw is put on its own scale."""
    sample, (left, right, weights) = model.sample, model.links
    drawn, k, sizes = sample.neighbours.drawn, sample.labels.sizes.size, model.units.sizes
    if not drawn.is_line:  # As for the test of contiguity, an item counts by its degree.
        sizes = np.bincount(model.units.codes, drawn.degrees) * drawn.size / (2 * drawn.total)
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
