"""Measure a sample, and set it against its null."""

import math

import numpy as np

from fastpqa._data.edges import Edges
from fastpqa._data.hierarchy import Hierarchy, Ties, settled
from fastpqa._data.labels import check_labels
from fastpqa._data.neighbours import Chain
from fastpqa._data.sample import Sample
from fastpqa._kernels.ranks import ROUNDING
from fastpqa._kernels.tally import measure
from fastpqa._null import draws
from fastpqa._null.draws import KnownNulls
from fastpqa._null.expectation import expected_free_joins
from fastpqa._null.models import AmongUnits, Shuffles, choose_model
from fastpqa._null.options import Options, check_sampler
from fastpqa._null.rotation import Draws
from fastpqa._statistics import redraws
from fastpqa._statistics.estimate import UNDEFINED, UNTESTED, Chance, Estimate
from fastpqa._statistics.intervals import check_replicates
from fastpqa._support.lazy import cached_property
from fastpqa._support.threads import count_workers, map_threads

# Ties are tested by their table. That costs a step for each item where groups are small, so they
# are then tested as a tree is: in a very long input, and in a long one that is nearly in strict
# order, by the share of an order's squared weights that it keeps.
_LONG, _VERY_LONG, _NEARLY_STRICT = 1000, 30_000, 0.9


def null_model(sample: Sample, options: Options) -> Shuffles | AmongUnits:
    """Refuses a sample that cannot be scored."""
    check_labels(sample.labels)
    neighbours = sample.neighbours
    if not neighbours.total:
        raise ValueError(
            "No edge joins two labelled items, so there is nothing to measure. Check that the "
            "graph has edges between different items, and that both ends have labels."
        )
    is_restricted = bool(sample.strata or sample.units)
    n_rows = neighbours.group_sizes.size if _by_tables(sample) else None  # type: ignore[attr-defined]
    check_sampler(
        options.method, sample.labels.sizes.size, is_restricted, neighbours.is_line, n_rows
    )
    check_replicates(sample)
    model = choose_model(sample, neighbours)
    model.check()
    return model


def _by_tables(sample: Sample) -> bool:
    ties = sample.neighbours
    if not isinstance(ties, Ties):
        return False
    n_cells = ties.group_sizes.size * (sample.units or sample.labels).sizes.size
    if ties.size <= _LONG or n_cells <= ties.size / 2:
        return True
    return sample.items.roll.size <= _VERY_LONG and ties.squares[0] < _NEARLY_STRICT * ties.total


class Evaluation:
    """Both statistics of a sample. What a test does not need is computed on first use."""

    def __init__(self, sample: Sample, options: Options, known: KnownNulls) -> None:
        self.sample, self.options, self.model = sample, options, null_model(sample, options)
        self.neighbours, self._by_tables = sample.neighbours, _by_tables(sample)
        self.rho_draws: Draws | None = None
        self.rho_chance, self._drawn = UNTESTED, (math.nan,) * 3
        self.took_draws, self.has_exact_zscore = True, False
        if sample.size > _VERY_LONG and isinstance(self.model, Shuffles):
            self._prepare(self.model)
        if self.neighbours.is_line:
            self._test_correlation(known)
        if isinstance(self.model, AmongUnits):
            self.joins, self.joins_chance = self._joins_among_units()
        else:
            self.joins, self.joins_chance = self._joins_among_items(self.model)

    @cached_property
    def correlation(self) -> Estimate:
        sample, ties, (rho, _, perfect) = self.sample, self.neighbours, self._drawn
        if not ties.is_line:
            return UNDEFINED
        is_free, expected = not (sample.strata or sample.units), self.rho_chance.mean
        if isinstance(ties, Ties):
            rho, perfect = (float(values.mean()) for values in self.redrawn)
            # A table numbers its classes by another rule, which shifts the mean of small ones.
            if self._by_tables and not (is_free and redraws.only_numbers_matter(sample.labels)):
                expected = redraws.mean_by_chance(ties, self.model, self.options)
        return Estimate(rho, perfect, expected, is_free)

    @cached_property
    def redrawn(self) -> tuple[np.ndarray, np.ndarray]:
        """Rho and the perfect correlation of random drawings of a tree, or of tie-breaks."""
        neighbours, labels = self.neighbours, self.sample.labels
        assert isinstance(neighbours, Hierarchy)
        for_mean = isinstance(neighbours, Ties)
        return redraws.measure_redraws(neighbours, labels, self.options, for_mean=for_mean)

    @cached_property
    def within(self) -> Estimate | None:
        """The joins of each stratum laid out alone, summed."""
        sample = self.sample
        if sample.strata is None or isinstance(self.model, AmongUnits):
            return None
        sizes, (_, strata, counts) = sample.strata.sizes, sample.members
        weights = self.model.weights
        if isinstance(self.neighbours, Edges) and not weights.across:
            return self.joins
        joins, totals = self.neighbours.within(
            sample.labels.codes, sample.strata, sample.by_stratum
        )
        same = np.bincount(strata, counts * (counts - 1.0))
        expected = expected_free_joins(totals, np.maximum(sizes, 2), same).sum()
        most = self.neighbours.most_joins(totals, np.bincount(strata)).sum()
        return Estimate(float(joins), float(most), float(expected))

    @cached_property
    def joins_draws(self) -> Draws:
        """The column of the joins, and with units that of the pairs of one class after it."""
        model, neighbours, first = self.model, self.neighbours, self.rho_draws
        if first and (self._by_tables or isinstance(neighbours, Chain)):
            drawn = first
        elif isinstance(model, AmongUnits):
            drawn = draws.among_units(model, model.links, model.units.sizes, self.options)
        else:
            return draws.over_contacts(model, neighbours, self.options)
        observed = None if drawn.observed is None else drawn.observed[1:]
        return drawn._replace(values=drawn.values[:, 1:], observed=observed)

    def contiguity_draws(self) -> np.ndarray:
        values = self.joins_draws.values
        if isinstance(self.model, AmongUnits):
            return self.joins._replace(observed=self._of_units(*values.T)).score
        # The draws of a tree leave out its lightest pairs, and with them a constant or nearly so.
        is_partial = isinstance(self.neighbours, Hierarchy) and not self._by_tables
        shift = self.joins.expected - values[:, 0].mean() if is_partial else 0
        return self.joins._replace(observed=values[:, 0] + shift).score

    @property
    def method(self) -> str:
        """The sampler, or "bound" for a graph whose p-value took no draws."""
        drawn = self.rho_draws or (self.joins_draws if self.took_draws else None)
        return drawn.method if drawn else "bound"

    @cached_property
    def _observed_joins(self) -> float:
        codes = self.sample.labels.codes
        if isinstance(self.neighbours, Edges) and codes.itemsize == 1:
            left, right, counts = self.sample.touching  # As quick, and `mixing()` needs them.
            return float(counts[left == right].sum())
        return self.neighbours.joins(codes)

    def _prepare(self, model: Shuffles) -> None:
        """Make the passes over a long sample side by side, since each has only one thread."""
        neighbours, passes = self.neighbours, [(self, "_observed_joins"), (model.weights, "spread")]
        if isinstance(neighbours, Chain) or count_workers(self.options.workers) == 1:
            return
        if isinstance(neighbours, Hierarchy):
            neighbours.nodes  # noqa: B018  Every pass needs them.
            passes += [(self, "within"), (model.weights, "links")]
            passes += [(neighbours, "contacts")] * bool(self.sample.strata and not self._by_tables)
        map_threads(
            lambda x: getattr(*x),
            passes[::-1],
            workers=self.options.workers,
            description="Measuring",
        )

    def _test_correlation(self, known: KnownNulls) -> None:
        if isinstance(self.neighbours, Ties) and self._by_tables:
            self.rho_draws = draws.of_tables(self.model, self.neighbours, self.options)
            assert self.rho_draws.observed is not None
            rho = float(self.rho_draws.observed[0])
        else:
            self._drawn = measure(self.sample.labels.codes, self.sample.labels.sizes)
            self.rho_draws, rho = draws.along_chain(self.model, self.options, known), self._drawn[0]
        self.rho_chance = Chance.of_draws(
            rho, self.rho_draws.values[:, 0], ROUNDING * (1 + 9 * self._by_tables)
        )

    def _joins_among_items(self, model: Shuffles) -> tuple[Estimate, Chance]:
        neighbours, expected = self.neighbours, model.expected_joins()
        if isinstance(neighbours, Chain):
            joins = Estimate(self._drawn[1], model.most_joins(), expected)
            return joins, Chance.of_draws(joins.observed, self.joins_draws.values[:, 0])
        observed = self._observed_joins
        joins = Estimate(observed, settled(model.most_joins()), settled(expected))
        chance, variance = None, model.variance_of_joins()
        if variance is not None:
            self.has_exact_zscore = True
            chance = Chance.of_moments(observed, joins.expected, variance, self.options.n_resamples)
            if not math.isnan(chance.pvalue):
                self.took_draws = False
                return joins, chance
        values, _, _, own = self.joins_draws
        assert own is not None
        drawn = Chance.of_draws(float(own[0]), values[:, 0], 100 * ROUNDING * (1 + observed))
        if not model.weights.are_exact:
            return joins, drawn
        return joins, Chance(observed, joins.expected, (chance or drawn).sd, drawn.pvalue)

    def _joins_among_units(self) -> tuple[Estimate, Chance]:
        """Permuting units changes the sizes of the classes, so each draw is scored on its own."""
        model, sizes = self.model, self.sample.labels.sizes
        assert isinstance(model, AmongUnits)
        values, _, _, own = self.joins_draws
        if own is None:
            left, right, weights = model.links
            own = np.array(
                [weights @ (model.codes[left] == model.codes[right]), sizes @ (sizes - 1)]
            )
        observed = float(self._of_units(*own[:, np.newaxis])[0])
        chance = Chance.of_draws(observed, self._of_units(*values.T), 100 * ROUNDING)
        estimate, neighbours = Estimate(observed, 1.0, chance.mean), self.neighbours
        if isinstance(neighbours, Edges):
            # A large class holds most of the hubs by luck, so the test goes by degrees, not items.
            degrees = np.bincount(model.units.codes, neighbours.degrees).astype(np.int64)
            totals = np.bincount(model.codes, degrees)
            n = neighbours.size
            ends = 2 * neighbours.total
            _, joins, pairs = draws.among_units(model, model.links, degrees, self.options).values.T
            pairs = (np.append(totals @ (totals - 1), pairs) + ends) * (n / ends) ** 2 - n
            scaled = self._of_units(np.append(own[0], joins), pairs)
            chance = Chance.of_draws(float(scaled[0]), scaled[1:], 100 * ROUNDING)
        return estimate, chance

    def _of_units(self, joins: np.ndarray, ordered_pairs: np.ndarray) -> np.ndarray:
        neighbours, k = self.neighbours, self.sample.labels.sizes.size
        expected = expected_free_joins(neighbours.total, neighbours.size, ordered_pairs)
        return Estimate(joins, neighbours.most_joins(neighbours.total, k), expected).score
