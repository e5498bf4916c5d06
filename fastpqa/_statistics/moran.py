"""Moran's I, beside the null of shuffles within strata."""

import math
from threading import Lock
from typing import NamedTuple

import numpy as np

from fastpqa._data.columns import Column, number_column
from fastpqa._data.neighbours import Neighbours
from fastpqa._data.pairs import Grouping
from fastpqa._data.sample import check_filled
from fastpqa._kernels.contacts import Contacts, sum_products
from fastpqa._null import moments
from fastpqa._null.models import Weights
from fastpqa._null.options import Options
from fastpqa._null.rotation import Rotation
from fastpqa._statistics.estimate import Chance
from fastpqa._support.lazy import cached_property


class Moran(NamedTuple):
    autocorrelation: float = math.nan
    expected: float = math.nan
    zscore: float = math.nan
    pvalue: float = math.nan
    n_items: int = 0
    reason: str = ""


class Design:
    """Neighbours and strata, with what all the columns that have every value can share."""

    def __init__(self, neighbours: Neighbours, strata: Column | None) -> None:
        self.neighbours, self.strata = neighbours, strata
        self._rotations: dict[Options, tuple[Rotation, Contacts]] = {}
        self._lock = Lock()

    def moran(self, values: np.ndarray, options: Options) -> Moran:
        has_value = np.isfinite(values)
        if has_value.all():
            return self._moran(values, options)
        places = np.flatnonzero(has_value)
        rest = Design(self.neighbours.among(places), self.strata and self.strata.take(places))
        return rest._moran(values[places], options)

    @cached_property
    def _weights(self) -> Weights:
        strata = self.strata and number_column(self.strata)
        check_filled("strata", self.neighbours.size - strata.codes.size if strata else 0)
        grouping = (
            Grouping.of(strata.codes, strata.sizes)
            if strata
            else Grouping.whole(self.neighbours.size)
        )
        return Weights(self.neighbours, strata, grouping)

    def _moran(self, values: np.ndarray, options: Options) -> Moran:
        n, total = values.size, self.neighbours.total
        if n < 3 or not total:
            return Moran(n_items=n, reason="Too few neighbours have values.")
        grouped = self._weights.grouping.sort(values)
        (_, ends) = self._weights.grouping
        sizes = self._weights.sizes
        low, high = (x.reduceat(grouped, ends - sizes) for x in (np.minimum, np.maximum))
        if np.array_equal(low, high):
            where = " within every stratum" if np.ptp(values) else ""
            return Moran(n_items=n, reason=f"The values are constant{where}.")
        z = values / abs(values).max()
        z -= z.mean()
        z /= z.std()
        grouped, observed = self._weights.grouping.sort(z), self.neighbours.products(z)
        chance, spread = None, self._weights.spread
        if spread is None:
            expected = self._expected(grouped)
        else:
            terms = moments.mean_and_variance(sizes, spread, moments.of_products(grouped, ends))
            expected, variance = (float(term.sum()) for term in terms)
            chance = Chance.of_moments(observed, expected, variance, options.n_resamples)
        if chance is None or math.isnan(chance.pvalue):
            drawn = self._draw(z, options)
            exact = Chance(observed, expected, (chance or drawn).sd, drawn.pvalue)
            chance = exact if self._weights.are_exact else drawn
        return Moran(observed / total, expected / total, chance.zscore, chance.pvalue, n)

    def _expected(self, grouped: np.ndarray) -> float:
        sizes, (s, t, weights) = self._weights.sizes, self._weights.links
        sums, squares = (
            np.add.reduceat(x, self._weights.grouping.ends - sizes) for x in (grouped, grouped**2)
        )
        products = sums[s] * sums[t] - squares[s] * (s == t)
        return float(np.sum(weights * products / np.maximum(sizes[s] * (sizes[t] - (s == t)), 1)))

    def _draw(self, z: np.ndarray, options: Options) -> Chance:
        with self._lock:
            if options not in self._rotations:
                rotation = Rotation(self._weights.grouping, options)
                self._rotations = {options: (rotation, rotation.locate(self.neighbours.contacts))}
            rotation, contacts = self._rotations[options]

        def measure(buffer: np.ndarray, out: np.ndarray) -> None:
            sum_products(buffer, contacts, out.ravel())

        cost = 0.1 * (len(contacts.pairs) + contacts.members.size)
        values, _, _, own = rotation.draw(z.astype(np.float32), measure, 1, cost)
        assert own is not None
        # Sparse counts give many equal draws, which single precision must not tell apart.
        rounding = 1e-6 * (np.square(z).max() + math.sqrt(self.neighbours.total))
        return Chance.of_draws(float(own[0]), values[:, 0], float(rounding))
