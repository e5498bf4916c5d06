"""P-values for counts whose null is known by its mean and variance.

The normal tail is far too thin for rare classes. A count is at least 0, so its tail is taken from
the binomial or negative binomial with its moments. But a large count may owe all its variance to a
few items, as the joins of a class that holds nearly everything do. So a shifted Poisson is tried
too, leaning whichever way makes its tail heavier, and the larger p-value stands.
"""

import numpy as np
from scipy import special

from fastpqa._support.threads import map_steps

# Of the mean: a count with less variance than this may be a large one that few items sway.
_TIGHT = 0.9
# A hub has this many times the mean degree.
_HUB = 8
_LEAST = 1e-300  # Below this, a p-value would lose its digits, or round to 0.


def two_sided(
    counts: np.ndarray, mean: np.ndarray, variance: np.ndarray, workers: int | None
) -> np.ndarray:
    """NaN where the count cannot vary."""
    parts = map_steps(
        lambda x: _two_sided(counts[x], mean[x], variance[x]), counts.size, 200, workers, "Testing"
    )
    return np.concatenate(parts)


def by_one_hub(
    excess: np.ndarray, own: np.ndarray, other: np.ndarray, degrees: np.ndarray
) -> np.ndarray:
    """A least p-value: the chance that a class holds a hub which alone makes up the `excess`.

    The moments hardly show so rare an event. `own` and `other` are the two classes' shares.
    """
    top, least = int(degrees.max()), np.zeros(excess.size)
    if top > _HUB * degrees.mean():
        at, n_hubs = (excess >= 1) & (excess <= top), np.count_nonzero(degrees > top / 2)
        gain = other[at] * np.maximum(1 - 2 * own[at], 0)  # for each edge, over a hub's mean
        reaches = special.betainc(excess[at], top - excess[at] + 1, gain)
        least[at] = (1 - (1 - own[at]) ** n_hubs) * reaches
    return np.minimum(1, 2 * least)


def _two_sided(counts: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    pvalues, can_vary = np.full(counts.size, np.nan), variance > 1e-12 * mean
    x, mean, variance = counts[can_vary], mean[can_vary], variance[can_vary]
    is_high = x > mean
    # Both tails hold the count itself, so the lower one is what lies below the next.
    least = x + ~is_high
    gap = np.where(abs(variance - mean) > 1e-6 * mean, variance - mean, 1e-6 * mean)
    size, is_narrow = mean**2 / abs(gap), gap < 0
    shape = np.where(is_narrow, np.maximum(size - least + 1, 1e-9), size)
    chance = abs(gap) / np.where(is_narrow, mean, mean + gap)
    a, b = np.where(is_high, least, shape), np.where(is_high, shape, least)
    fitted = special.betainc(a, b, np.where(is_high, chance, 1 - chance))
    is_tight, shifted = variance < _TIGHT * mean, np.zeros(x.size)
    shifted[is_tight] = special.gammainc((abs(x - mean) + variance)[is_tight], variance[is_tight])
    pvalues[can_vary] = np.clip(2 * np.maximum(fitted, shifted), _LEAST, 1)
    return pvalues
