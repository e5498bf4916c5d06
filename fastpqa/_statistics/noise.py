"""The share of noise: how much of a sorted vector must be shuffled to bring rho down so far.

A *height* is rho on a scale where the null mean is 0 and the perfect correlation is 1.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fastpqa._data.columns import Numbered, narrowest
from fastpqa._data.neighbours import Number
from fastpqa._data.pairs import Grouping
from fastpqa._kernels.planting import plant_noise
from fastpqa._kernels.ranks import ROUNDING
from fastpqa._null.options import Options
from fastpqa._null.samplers import Sampler
from fastpqa._statistics.estimate import Estimate, ratio
from fastpqa._support.seeding import derive_seed

if TYPE_CHECKING:
    import pandas as pd

# Closer together near 0, where the curve of small classes bends most.
SHARES = np.r_[0, 0.01, 0.025, 0.05, 0.075, np.linspace(0.1, 0.4, 7), np.linspace(0.5, 1, 6)]
# A class of n items moves the curve off (1 - share)**2 by about 1 / n, times its weight in rho.
_LARGE_CLASS = 333
# Sorting must close this much of the gap between the null mean and 1 for there to be a curve.
_LEAST_RISE = 0.05
_SPARE_NANOSECONDS = 4e6
_BAND_NANOSECONDS = 2e8
PLANTED = "planted"


@dataclass(frozen=True, eq=False)
class NoiseCurve:
    """Z against the share of a sorted vector that is shuffled."""

    noise: np.ndarray
    zscore: np.ndarray  # the mean at each share of noise
    lower: np.ndarray  # with `upper`, the central 95% of single vectors
    upper: np.ndarray
    observed: float  # Z, but with ties that of a single tie-break, as the curve's are
    interval: tuple[float, float]  # the shares whose band holds it

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame({x: getattr(self, x) for x in ("noise", "zscore", "lower", "upper")})


def at_the_ends(rho: Estimate) -> Number:
    """The noise at or beyond the curve's ends, infinity between them, or NaN if it is flat."""
    observed, perfect, mean = rho.observed, rho.perfect, rho.expected
    share = np.where(observed <= mean, 1.0, np.where(observed < perfect, np.inf, 0.0))
    return np.where(perfect - mean > _LEAST_RISE * (1 - mean) + ROUNDING, share, np.nan)


def height_of(rho: Number, perfect: Number, null_mean: Number) -> Number:
    return ratio(rho - null_mean, perfect - null_mean)


def mean_heights(sizes: np.ndarray, options: Options, null_cost: float) -> np.ndarray:
    """The height at each of the SHARES, in no more time than the null took and a little over."""
    if _weights(sizes) @ (1 / sizes) <= 1 / _LARGE_CLASS:
        return (1 - SHARES) ** 2
    budget = 0.5 * null_cost * options.n_resamples + _SPARE_NANOSECONDS
    # More vectors than this would pin the curve down far more finely than the data pin the noise.
    most = int(min(200, 2 + min(40_000 * variance_of_rho(sizes), 80_000 / sizes.sum())))
    rhos = _simulate(_scale_down(sizes, 0), options, "noise", budget, (min(8, most), most))[0].mean(
        axis=0
    )
    return np.minimum.accumulate((rhos - rhos[-1]) / max(rhos[0] - rhos[-1], ROUNDING)).clip(0, 1)


def curve_of(
    rho: Estimate,
    null_sd: float,
    share: float,
    labels: Numbered,
    options: Options,
    heights: np.ndarray,
) -> NoiseCurve:
    """The curve on which `rho` has this `share` of noise."""
    band = _band_of_heights(labels, options, heights)
    height = height_of(rho.observed, rho.perfect, rho.expected)
    low, high = (float(read_share(edge, height)) for edge in band)
    mean, lower, upper = ratio(np.array([heights, *band]) * (rho.perfect - rho.expected), null_sd)
    return NoiseCurve(
        SHARES.copy(),
        mean,
        lower,
        upper,
        ratio(rho.observed - rho.expected, null_sd),
        (min(low, share), max(high, share)),
    )


def _band_of_heights(labels: Numbered, options: Options, heights: np.ndarray) -> np.ndarray:
    """The lower and upper edge of the central 95% of vectors about the mean `heights`.

    Noise brings a large class forward, so the order of first appearance may not be that in which
    the classes were sorted. The band also covers vectors sorted by the classes' middle items.
    """
    codes, sizes, _ = labels
    middles = Grouping.of(codes, sizes).sort(np.arange(codes.size))[
        np.cumsum(sizes) - (sizes + 1) // 2
    ]
    orders = {x.tobytes(): x for x in (sizes, sizes[np.argsort(middles)])}
    edges, means = [], []
    for order in orders.values():
        model = _scale_down(order, 50_000)
        rhos, _, perfect = _simulate(
            model, options, "band", _BAND_NANOSECONDS / len(orders), (40, 1000)
        )
        drawn = np.nan_to_num(height_of(rhos, perfect, rhos[:, -1].mean()))
        means.append(drawn.mean(axis=0))
        # The rule (draws + 1) p gives the stated coverage with few draws too.
        spread = np.quantile(drawn - means[-1], [0.025, 0.975], axis=0, method="weibull")
        scale = np.sqrt(variance_of_rho(order) / variance_of_rho(model))
        edges += [*(heights + scale * (means[-1] - means[0] + spread))]
    lower, upper = np.min(edges, axis=0), np.max(edges, axis=0)
    return np.array([np.minimum.accumulate(lower), np.maximum.accumulate(upper[::-1])[::-1]])


def read_share(heights: np.ndarray, height: np.ndarray | float) -> np.ndarray:
    """The share at which a falling curve has this height."""

    def straighten(values: np.ndarray | float) -> np.ndarray:
        return -np.sign(values) * np.sqrt(np.abs(values))

    share = np.interp(straighten(height), straighten(heights), SHARES)
    return np.where(height >= heights[0] - ROUNDING, 0.0, share)


def planting_sampler(
    sizes: np.ndarray, ends: np.ndarray, shares: np.ndarray, code_of: np.ndarray, first_kept: int
) -> Sampler:
    """See `plant_noise`."""
    n, k = int(ends[-1]), sizes.size
    arguments = sizes, ends, shares, code_of, first_kept
    to_move = min(25, 3 + n / 40_000)  # Each move misses the cache, in a long vector.
    cost = n * shares[-1] * to_move + shares.size * (0.5 * n + 2 * k + 50)
    return Sampler(PLANTED, plant_noise, arguments, n, narrowest(k - 1), cost)


def _simulate(
    sizes: np.ndarray, options: Options, purpose: str, budget: float, limits: tuple[int, int]
) -> np.ndarray:
    sampler = planting_sampler(
        sizes, np.array([sizes.sum()]), SHARES, np.empty((0, 0), np.int32), 0
    )
    out = np.empty((int(np.clip(budget / sampler.cost, *limits)), SHARES.size, 3))
    sampler.fill(out, options.renumber, derive_seed(options.seed, purpose), 0, options.workers)
    return np.moveaxis(out, 2, 0)


def _weights(sizes: np.ndarray) -> np.ndarray:
    """Each class's share of the variance of the codes, when larger classes appear earlier."""
    codes = np.empty(sizes.size)
    codes[np.argsort(-sizes, kind="stable")] = np.arange(sizes.size)
    squares = sizes * (codes - np.average(codes, weights=sizes)) ** 2
    return squares / squares.sum()


def variance_of_rho(sizes: np.ndarray) -> float:
    """Proportional to the variance of rho among noisy vectors."""
    return float(_weights(sizes) ** 2 @ (1 / sizes))


def _scale_down(sizes: np.ndarray, least_length: int) -> np.ndarray:
    """Sizes with much the same curve: large classes shrink, but still dwarf the small ones."""
    is_large = sizes > _LARGE_CLASS
    length = max(least_length, 20 * sizes[~is_large].sum())
    factor = min(1, length / max(1, sizes[is_large].sum()))
    return np.where(is_large, np.maximum(sizes * factor, _LARGE_CLASS), sizes).astype(np.int64)
