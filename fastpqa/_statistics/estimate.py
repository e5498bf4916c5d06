"""One statistic beside its null."""

import math
from typing import NamedTuple

import numpy as np

from fastpqa._data.neighbours import Number
from fastpqa._kernels.ranks import ROUNDING, against_draws


class Chance(NamedTuple):
    """How a value stands to its null. In a simulation, each field may be an array."""

    value: Number
    mean: Number
    sd: Number
    pvalue: Number

    @classmethod
    def of_draws(cls, value: Number, draws: np.ndarray, rounding: float = ROUNDING) -> "Chance":
        if isinstance(value, float):
            mean, sd, n_reached = against_draws(value, draws, rounding)
        else:
            mean, sd, _ = against_draws(0.0, draws, rounding)
            n_reached = draws.size - np.searchsorted(np.sort(draws), value - rounding)
        return cls(value, mean, sd, pvalue_of(n_reached, draws.size))

    @classmethod
    def of_moments(cls, value: float, mean: float, variance: float, n_draws: int) -> "Chance":
        """With the p-value where no draws are needed to tell it, and else NaN.

        By Cantelli's inequality, at most 1 / (1 + Z²) of the null lies Z or more above its mean.
        """
        chance = cls(value, mean, math.sqrt(variance), math.nan)
        if math.isnan(chance.zscore):
            return chance._replace(pvalue=1.0)
        is_beyond = chance.zscore >= math.sqrt(n_draws)
        return chance._replace(pvalue=pvalue_of(0, n_draws)) if is_beyond else chance

    @property
    def zscore(self) -> Number:
        return ratio(self.value - self.mean, self.sd)


class Estimate(NamedTuple):
    observed: Number
    perfect: Number  # for labels that are as grouped as they can be
    expected: Number  # by chance, from a formula where one is known
    is_from_zero: bool = False  # The paper's scale runs from 0 to `perfect`, not from `expected`.

    @property
    def score(self) -> Number:
        """About 0 by chance, and 1 for perfect grouping."""
        span = self.perfect - (0 if self.is_from_zero else self.expected)
        return ratio(self.observed - self.expected, span, 1e3 * ROUNDING * abs(self.perfect))


UNDEFINED = Estimate(math.nan, math.nan, math.nan)
UNTESTED = Chance(math.nan, math.nan, math.nan, math.nan)


def pvalue_of(n_reached: Number, n_draws: int) -> Number:
    return (1 + n_reached) / (1 + n_draws)


def ratio(above: Number, under: Number, least: Number = ROUNDING) -> Number:
    """NaN where `under` is no more than an error of rounding."""
    if isinstance(under, float):
        return above / (under if under > least else math.nan)
    return above / np.where(under > least, under, np.nan)


def noise_of_contiguity(contiguity: Number) -> Number:
    return 1 - np.sqrt(np.maximum(contiguity, 0))
