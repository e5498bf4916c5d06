"""One statistic beside its null."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastpqa._kernels.ranks import ROUNDING, against_draws

# A number or, in a simulation, an array with one for each vector.
Number: TypeAlias = Any


class Chance(NamedTuple):
    """How an observed value stands to its null."""

    mean: Number
    sd: Number
    pvalue: Number

    @classmethod
    def of_draws(cls, observed: Number, draws: np.ndarray) -> "Chance":
        if isinstance(observed, float):
            mean, sd, n_reached = against_draws(observed, draws)
            return cls.of_counts(mean, sd, n_reached, draws.size)
        mean, sd, _ = against_draws(0.0, draws)
        n_below = np.searchsorted(np.sort(draws), observed - ROUNDING)
        return cls.of_counts(mean, sd, draws.size - n_below, draws.size)

    @classmethod
    def of_counts(cls, mean: Number, sd: Number, n_reached: Number, n_draws: int) -> "Chance":
        return cls(mean, sd, (1 + n_reached) / (1 + n_draws))


class Estimate(NamedTuple):
    observed: Number
    perfect: Number  # for labels that are as grouped as they can be
    expected: Number  # by chance, from a formula where one is known
    chance: Chance
    is_from_zero: bool = False  # The paper's scale runs from 0 to `perfect`, not from `expected`.

    @property
    def score(self) -> Number:
        """About 0 by chance, and 1 for perfect grouping."""
        span = self.perfect - (0 if self.is_from_zero else self.expected)
        return ratio(self.observed - self.expected, span)

    @property
    def zscore(self) -> Number:
        return ratio(self.observed - self.chance.mean, self.chance.sd)


def ratio(above: Number, under: Number) -> Number:
    """NaN where `under` is no more than rounding."""
    if isinstance(under, float):
        return above / (under if under > ROUNDING else math.nan)
    return above / np.where(under > ROUNDING, under, np.nan)


def noise_of_contiguity(contiguity: Number) -> Number:
    return 1 - np.sqrt(np.maximum(contiguity, 0))
