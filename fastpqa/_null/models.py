"""The null models: shuffle the items' labels, freely or within strata, or permute the units'."""

import math
from collections import Counter

import numpy as np

from fastpqa._data.columns import Numbered
from fastpqa._data.edges import Edges
from fastpqa._data.neighbours import Neighbours, Spread
from fastpqa._data.pairs import Grouping, Pairs, count_pairs
from fastpqa._data.sample import Sample
from fastpqa._kernels.arrange import shuffle_groups
from fastpqa._null import expectation, moments
from fastpqa._support.lazy import cached_property
from fastpqa._support.messages import counted, examples


class NullModel:
    """Permutes `codes`, one for each item or unit, within the groups of `grouping`."""

    def __init__(self, sample: Sample, codes: np.ndarray, grouping: Grouping) -> None:
        self.sample, self.codes, self.grouping = sample, codes, grouping

    def permuted(self, seed: int, index: int) -> np.ndarray:
        codes = self.grouping.sort(self.codes)
        shuffle_groups(codes, self.grouping.ends, seed, index, None)
        return self.grouping.unsort(codes)

    def shuffled(self, seed: int, index: int) -> np.ndarray:
        """The code of each item in one random arrangement."""
        return self.permuted(seed, index)


def choose_model(sample: Sample, neighbours: Neighbours) -> "Shuffles | AmongUnits":
    return (
        AmongUnits(sample, sample.units, neighbours)
        if sample.units
        else Shuffles(sample, neighbours)
    )


class Weights:
    """Some neighbours as shuffles within strata see them."""

    def __init__(self, neighbours: Neighbours, strata: Numbered | None, grouping: Grouping) -> None:
        self.neighbours, self.strata, self.grouping = neighbours, strata, grouping
        self.sizes = strata.sizes if strata else np.array([neighbours.size])

    @cached_property
    def links(self) -> Pairs:
        """The weight between each two strata."""
        if self.strata is None:
            return Pairs(np.zeros(1, int), np.zeros(1, int), np.array([self.neighbours.total]))
        return self.neighbours.pairs(self.strata.codes, self.sizes.size)

    @property
    def are_exact(self) -> bool:
        """If not, their error is nothing to a score, but may be many SDs of a tight null."""
        return self.strata is None or self.neighbours.has_exact_pairs(self.sizes.size)

    @cached_property
    def across(self) -> float:
        """The weight between different strata."""
        return float(self.links.counts[self.links.left != self.links.right].sum())

    @cached_property
    def spread(self) -> Spread | None:
        """That of each stratum, if the strata are independent, so that moments are known."""
        if self.sizes.size == 1:
            return Spread(*np.reshape(self.neighbours.spread, (3, 1)))
        if self.strata and isinstance(self.neighbours, Edges) and not self.across:
            return self.neighbours.spread_by(self.grouping)
        return None


class Shuffles(NullModel):
    def __init__(self, sample: Sample, neighbours: Neighbours) -> None:
        super().__init__(sample, sample.labels.codes, sample.by_stratum)
        self.weights = Weights(neighbours, sample.strata, self.grouping)

    def check(self) -> None:
        if self.sample.members.counts.size == self.weights.sizes.size:
            raise ValueError(
                "The labels are constant within every stratum, so shuffling changes nothing. If "
                "a label belongs to a whole sample, pass the samples as units instead of strata."
            )

    def expected_joins(self) -> float:
        sample, weights, sizes = self.sample, self.weights, self.sample.labels.sizes
        if sample.strata:
            return expectation.expected_joins(sample.members, weights.sizes, weights.links)
        total = weights.neighbours.total
        return expectation.expected_free_joins(total, sample.size, int(sizes @ (sizes - 1)))

    def most_joins(self) -> float:
        sample, neighbours = self.sample, self.weights.neighbours
        n_runs: float = sample.labels.sizes.size
        if sample.strata and neighbours.is_line:
            n_runs = expectation.fewest_runs(sample.members, self.weights.across)
        return float(neighbours.most_joins(neighbours.total, n_runs))

    def variance_of_joins(self) -> float | None:
        if self.weights.spread is None:
            return None
        sizes, (_, strata, counts) = self.weights.sizes, self.sample.members
        values = moments.of_joins(sizes, strata, counts)
        return float(moments.mean_and_variance(sizes, self.weights.spread, values)[1].sum())

    def moments_of_pairs(
        self, left: np.ndarray, right: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The mean weight between these classes, and its variance if that is known."""
        members, (sizes, spread) = self.sample.members, (self.weights.sizes, self.weights.spread)
        if spread is None:
            return expectation.expected_pairs(members, sizes, self.weights.links, left, right), None
        # A term for each pair in each stratum of the class that is in fewer.
        n_strata = np.bincount(members.left)
        is_left = n_strata[left] <= n_strata[right]
        rare, other = np.where(is_left, left, right), np.where(is_left, right, left)
        pair = np.repeat(np.arange(left.size), n_strata[rare])
        cell = (np.cumsum(n_strata)[rare] - np.cumsum(n_strata[rare]))[pair] + np.arange(pair.size)
        strata, a = members.right[cell], members.counts[cell]
        b = a if np.array_equal(left, right) else members.at(other[pair], strata)
        values = moments.of_two_classes(sizes[strata], a, b, (left == right)[pair])
        terms = moments.mean_and_variance(
            sizes[strata], Spread(*(x[strata] for x in spread)), values
        )
        return np.bincount(pair, terms[0], left.size), np.bincount(pair, terms[1], left.size)


class AmongUnits(NullModel):
    def __init__(self, sample: Sample, units: Numbered, neighbours: Neighbours) -> None:
        self.units, self.neighbours = units, neighbours
        mend = "If labels vary within a sample, pass the samples as strata instead of units."
        codes = self._one_for_each_unit(sample.labels, "label", mend)
        strata = np.zeros(codes.size, np.uint8)
        if sample.strata:
            mend = "Labels are permuted among the units of one stratum."
            strata = self._one_for_each_unit(sample.strata, "stratum", mend)
        super().__init__(sample, codes, Grouping.of(strata, np.bincount(strata)))
        shape = sample.labels.sizes.size, self.grouping.ends.size
        self.members = count_pairs(codes, strata, shape)

    def check(self) -> None:
        if self.members.counts.size == self.grouping.ends.size:
            raise ValueError(
                "All the units of each stratum have the same label, so permuting them changes "
                "nothing. Use units without strata."
            )

    def shuffled(self, seed: int, index: int) -> np.ndarray:
        return self.permuted(seed, index)[self.units.codes]

    @cached_property
    def links(self) -> Pairs:
        """The weight between each two units."""
        return self.neighbours.few_pairs(self.units.codes, self.units.sizes.size)

    def least_pvalue(self) -> float:
        """The chance of drawing the observed split again, with or without its classes swapped."""
        classes, strata, counts = self.members
        cells = np.split(strata << 32 | counts, np.flatnonzero(np.diff(classes)) + 1)
        n_alike = Counter(cell.tobytes() for cell in cells).values()
        same = sum(math.lgamma(count + 1) for count in (*n_alike, *counts.tolist()))
        return math.exp(same - sum(math.lgamma(size + 1) for size in self.grouping.sizes.tolist()))

    def _one_for_each_unit(self, column: Numbered, noun: str, mend: str) -> np.ndarray:
        codes = np.empty(self.units.sizes.size, column.codes.dtype)
        codes[self.units.codes] = column.codes
        mixed = np.unique(self.units.codes[codes[self.units.codes] != column.codes])
        if mixed.size:
            raise ValueError(
                f"Each unit must have a single {noun}, but there are more in "
                f"{counted(mixed.size, 'unit')}: {examples(self.units.values[mixed])}. {mend}"
            )
        return codes
