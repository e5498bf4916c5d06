"""The rows of one design. A row depends only on its own settings and the seed."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastpqa._data.columns import narrowest
from fastpqa._data.neighbours import Number
from fastpqa._kernels.piles import urn_length
from fastpqa._kernels.planting import mixing_ends, plant_by_piles
from fastpqa._null.expectation import expected_free_joins
from fastpqa._null.options import MAX_TABLE_CLASSES, Options
from fastpqa._null.samplers import NOTES, SHORT, Sampler, choose_sampler, grain_of
from fastpqa._statistics import noise
from fastpqa._statistics.estimate import Chance, Estimate, noise_of_contiguity
from fastpqa._statistics.noise import PLANTED
from fastpqa._studies.simulation.grid import Design, Level
from fastpqa._support.seeding import derive_seed

# One cell of a table takes as long as writing out this many items.
_CELL_COST = 22.0


class Tested(NamedTuple):
    estimate: Estimate
    chance: Chance


# The columns of format 1. They are the simulation's own, so that a new figure of `pqa` cannot
# stop an old run from resuming.
COLUMNS: dict[str, Callable[[Tested, Tested], Number]] = {
    "score": lambda rho, joins: rho.estimate.score,
    "zscore": lambda rho, joins: rho.chance.zscore,
    "pvalue": lambda rho, joins: rho.chance.pvalue,
    "contiguity": lambda rho, joins: joins.estimate.score,
    "contiguity_zscore": lambda rho, joins: joins.chance.zscore,
    "contiguity_pvalue": lambda rho, joins: joins.chance.pvalue,
    "contiguity_noise": lambda rho, joins: noise_of_contiguity(joins.estimate.score),
    "serial_correlation": lambda rho, joins: rho.estimate.observed,
    "perfect_correlation": lambda rho, joins: rho.estimate.perfect,
    "null_mean": lambda rho, joins: rho.chance.mean,
    "null_sd": lambda rho, joins: rho.chance.sd,
    "estimated_noise": lambda rho, joins: noise.at_the_ends(rho.estimate),
}
ROW = np.dtype([(name, float) for name in COLUMNS])


def as_rows(
    rho: Chance, joins: Chance, perfect: Number, most_joins: Number, expected_joins: Number
) -> np.ndarray:
    """Rows whose `estimated_noise` is infinite where it takes the curve to tell."""
    first = Tested(Estimate(rho.value, perfect, rho.mean, is_from_zero=True), rho)
    second = Tested(Estimate(joins.value, most_joins, expected_joins), joins)
    rows = np.empty(len(perfect), ROW)
    for name, value_of in COLUMNS.items():
        rows[name] = value_of(first, second)
    return rows


def seed_of_design(design: Design, seed: int) -> int:
    return derive_seed(seed, f"{design.n_items} {design.n_classes} {design.imbalance}")


def seed_of_level(level: Level) -> int:
    return derive_seed(0, f"{level.mixing} {level.noise}")


def has_one_null(design: Design, options: Options) -> bool:
    """The paper's null depends on which class has which code, unless all have one size."""
    return options.renumber or (design.imbalance == 1 and design.n_items % design.n_classes == 0)


class Study:
    """A design with its null and noise curve, each drawn when first needed."""

    def __init__(self, design: Design, options: Options) -> None:
        self.design, self.sizes = design, design.sizes()
        self.options = options._replace(seed=seed_of_design(design, options.seed))
        self._draws = np.empty((0, 2))
        self._heights = np.empty(0)

    def rows(self, level: Level, first: int, count: int) -> np.ndarray:
        """The repeats from `first` on."""
        sizes, options = self.sizes, self.options
        is_shared = has_one_null(self.design, options)
        code_of = np.empty((0 if is_shared else count, sizes.size), np.int32)
        planter, observed = self.planter(level, code_of, first), np.empty((count, 1, 3))
        out = observed if planter.method == PLANTED else observed[:, 0]
        planter.fill(out, True, options.seed ^ seed_of_level(level), first, options.workers)
        if is_shared:
            if not self._draws.size:
                self._draws = self._draw_null(sizes)
            return self.read_noise(self._judge(observed[:, 0], self._draws))
        numbered, rows = np.empty(code_of.shape, np.int64), np.empty(count, ROW)
        np.put_along_axis(numbered, code_of, sizes, axis=1)
        kinds, kind_of = np.unique(numbered, axis=0, return_inverse=True)
        for kind, row_sizes in enumerate(kinds):
            chosen = kind_of == kind
            rows[chosen] = self._judge(observed[chosen, 0], self._draw_null(row_sizes))
        return self.read_noise(rows)

    def planter(self, level: Level, code_of: np.ndarray, first: int) -> Sampler:
        """The cheapest sampler of vectors with this noise. See `plant_noise` for `code_of`."""
        sizes, (n, k, *_) = self.sizes, self.design
        ends = mixing_ends(sizes, level.mixing == "neighbours")
        by_items = noise.planting_sampler(sizes, ends, np.array([level.noise]), code_of, first)
        if n < SHORT:
            return by_items
        if level.noise == 1 and ends.size == 1 and not code_of.size:
            return choose_sampler(sizes, self.options._replace(null="renumber"))
        width, grain = k / ends.size, grain_of(k)
        written = 0.55 * n * (0.2 + 0.8 * level.noise)
        cost = k * (300 + 40 * width) + min(written, 0.55 * _CELL_COST * k * width**2)
        if k > MAX_TABLE_CLASSES or cost > by_items.cost:
            return by_items
        arguments = sizes, ends, level.noise, code_of, first, grain, _CELL_COST, NOTES
        return Sampler(
            PLANTED, plant_by_piles, arguments, urn_length(k, grain), narrowest(k - 1), cost
        )

    def read_noise(self, rows: np.ndarray) -> np.ndarray:
        """Finish the `estimated_noise` of these rows in place."""
        if (between := np.isinf(rows["estimated_noise"])).any():
            names = "serial_correlation", "perfect_correlation", "null_mean"
            height = noise.height_of(*(rows[name][between] for name in names))
            rows["estimated_noise"][between] = noise.read_share(self._curve(), height)
        return rows

    def _curve(self) -> np.ndarray:
        if not self._heights.size:
            cost = choose_sampler(self.sizes, self.options).cost
            self._heights = noise.mean_heights(self.sizes, self.options, cost)
        return self._heights

    def _draw_null(self, sizes: np.ndarray) -> np.ndarray:
        options, draws = self.options, np.empty((self.options.n_resamples, 2))
        choose_sampler(sizes, options).fill(
            draws, options.renumber, options.seed, 0, options.workers
        )
        return draws

    def _judge(self, observed: np.ndarray, draws: np.ndarray) -> np.ndarray:
        (rho, joins, perfect), (n, k, *_) = observed.T, self.design
        tests = Chance.of_draws(rho, draws[:, 0]), Chance.of_draws(joins, draws[:, 1])
        return as_rows(
            *tests, perfect, n - k, expected_free_joins(n - 1, n, self.sizes @ (self.sizes - 1))
        )
