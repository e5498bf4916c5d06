"""The three null models: shuffle freely, within strata, or among units."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from fastpqa._data.columns import Numbered
from fastpqa._data.pairs import Pairs, count_neighbours, count_pairs
from fastpqa._data.sample import Sample
from fastpqa._kernels.arrange import find_slots, shuffle_groups
from fastpqa._kernels.restricted import SparseRows, UnitLayout, draw_by_units, sample_product
from fastpqa._null.options import Options, check_sampler
from fastpqa._null.samplers import Sampler, choose_sampler, copy_sampler
from fastpqa._support.messages import counted, examples


class NullModel(ABC):
    def __init__(self, labels: Numbered) -> None:
        self.labels = labels

    @abstractmethod
    def sampler(self, options: Options) -> Sampler: ...

    @abstractmethod
    def shuffled(self, seed: int, index: int) -> np.ndarray:
        """One random arrangement of the codes, written out."""

    def expected_pairs(self, left: np.ndarray, right: np.ndarray) -> np.ndarray | None:
        """How often these classes are adjacent on average, where a formula is known."""
        return None

    def variance_of_pairs(self, left: np.ndarray, right: np.ndarray) -> np.ndarray | None:
        return None

    def expected_joins(self) -> float | None:
        classes = np.arange(self.labels.sizes.size)
        expected = self.expected_pairs(classes, classes)
        return None if expected is None else float(expected.sum())


def choose_model(sample: Sample, options: Options) -> NullModel:
    labels, strata, units = sample.labels, sample.strata, sample.units
    check_sampler(options.method, labels.sizes.size, is_restricted=bool(strata or units))
    if strata is None and units is None:
        return Free(labels)
    if units is not None:
        return AmongUnits(labels, units, strata)
    assert strata is not None
    return WithinStrata(labels, strata)


class Free(NullModel):
    def sampler(self, options: Options) -> Sampler:
        return choose_sampler(self.labels.sizes, options)

    def shuffled(self, seed: int, index: int) -> np.ndarray:
        codes = self.labels.codes.copy()
        shuffle_groups(codes, np.array([codes.size]), seed, index)
        return codes

    def expected_joins(self) -> float:
        sizes = self.labels.sizes
        return int(sizes @ (sizes - 1)) / self.labels.codes.size

    def expected_pairs(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        a, b = self.labels.sizes[left], self.labels.sizes[right]
        return a * np.where(left == right, a - 1, 2 * b) / self.labels.codes.size

    def variance_of_pairs(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        n, mean = self.labels.codes.size, self.expected_pairs(left, right)
        a, b = self.labels.sizes[left], self.labels.sizes[right]
        within = mean * (n - a) * (n - a + 1) / (n * (n - 1))
        between = mean * ((a + b - 2 + 2 * (a - 1) * (b - 1)) / (n - 1) + 1 - mean)
        return np.where(left == right, within, between)


class _Groups:
    """Codes laid out stratum by stratum. Position i reads `items[slots[i]]`."""

    def __init__(self, codes: np.ndarray, strata: np.ndarray, sizes: np.ndarray) -> None:
        self.ends = np.cumsum(sizes)
        starts, self.slots = self.ends - sizes, np.empty(codes.size, np.uint32)
        find_slots(strata, starts.copy(), self.slots)
        self.items = np.empty_like(codes)
        self.items[self.slots] = codes
        self.can_change = not np.array_equal(
            np.minimum.reduceat(self.items, starts), np.maximum.reduceat(self.items, starts)
        )

    def shuffled(self, seed: int, index: int) -> np.ndarray:
        items = self.items.copy()
        shuffle_groups(items, self.ends, seed, index)
        return items[self.slots]


class WithinStrata(NullModel):
    def __init__(self, labels: Numbered, strata: Numbered) -> None:
        super().__init__(labels)
        self.strata = strata
        self.groups = _Groups(labels.codes, strata.codes, strata.sizes)
        if not self.groups.can_change:
            raise ValueError(
                "The labels are constant within every stratum, so shuffling changes nothing. If "
                "a label belongs to a whole sample, pass the samples as units instead of strata."
            )

    @cached_property
    def members(self) -> Pairs:
        """How many items each class has in each stratum."""
        labels, strata = self.labels, self.strata
        return count_pairs(labels.codes, strata.codes, labels.sizes.size, strata.sizes.size)

    def sampler(self, options: Options) -> Sampler:
        are_blocks = np.all(self.strata.codes[:-1] <= self.strata.codes[1:])
        slots = None if are_blocks else self.groups.slots
        # The largest class of each stratum goes first, where it needs no shuffling.
        classes, strata, counts = self.members
        order = np.argsort(strata << 32 | counts.max() - counts, kind="stable")
        items = classes[order].astype(self.labels.codes.dtype).repeat(counts[order])
        largest = counts[order[np.diff(strata[order], prepend=-1) > 0]]
        return copy_sampler(self.labels.sizes, items, self.groups.ends, largest, slots)

    def shuffled(self, seed: int, index: int) -> np.ndarray:
        return self.groups.shuffled(seed, index)

    def expected_pairs(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        k, sizes, members = self.labels.sizes.size, self.strata.sizes, self.members
        # Positions in strata s and t hold one given item each with chance 1 / (n_s n_t), or
        # 1 / (n_s (n_s - 1)) if s is t.
        s, t, counts = count_neighbours(self.strata.codes, sizes.size)
        weights = counts / (sizes[s] * (sizes[t] - (s == t)))
        if np.array_equal(left, right):  # Then the two directions give the same.
            both_ways = _sparse_rows(s, t, 2 * weights, sizes.size)
        else:
            both_ways = _sparse_rows(np.r_[s, t], np.r_[t, s], np.r_[weights, weights], sizes.size)
        expected = sample_product(_sparse_rows(*members, k), both_ways, left, right)
        # Within a class, that counted each pair twice, and each item beside itself.
        own_weights = np.bincount(s, weights * (s == t), sizes.size)
        beside_itself = np.bincount(members.left, members.counts * own_weights[members.right])
        return np.where(left == right, np.maximum(expected / 2 - beside_itself[left], 0), expected)


def _sparse_rows(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, n: int) -> SparseRows:
    sizes = np.bincount(rows, minlength=n)
    starts, slots = np.r_[0, np.cumsum(sizes)], np.empty(rows.size, np.uint32)
    find_slots(rows.astype(np.uint32), starts.copy(), slots)
    matrix = SparseRows(starts, np.empty(rows.size, np.uint32), np.empty(rows.size))
    matrix.columns[slots], matrix.values[slots] = columns, values
    return matrix


class AmongUnits(NullModel):
    def __init__(self, labels: Numbered, units: Numbered, strata: Numbered | None) -> None:
        super().__init__(labels)
        self.units = units
        mend = "If labels vary within a sample, pass the samples as strata instead of units."
        codes = self._one_for_each_unit(labels, "label", mend)
        groups = np.zeros(codes.size, np.uint8)
        if strata is not None:
            mend = "Labels are permuted among the units of one stratum."
            groups = self._one_for_each_unit(strata, "stratum", mend)
        self.groups = _Groups(codes, groups, np.bincount(groups))
        if not self.groups.can_change:
            raise ValueError(
                "All the units of each stratum have the same label, so permuting them changes "
                "nothing. Use units without strata."
            )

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

    def sampler(self, options: Options) -> Sampler:
        groups, (codes, sizes, _) = self.groups, self.units
        layout = UnitLayout(sizes, *count_neighbours(codes, sizes.size), int(codes[-1]))
        arguments = self.labels.sizes.size, layout, groups.items, groups.ends, groups.slots
        cost = 50 + 3 * layout.sizes.size + 1.5 * layout.counts.size
        return Sampler(
            "shuffle", draw_by_units, arguments, groups.items.size, groups.items.dtype, cost
        )

    def shuffled(self, seed: int, index: int) -> np.ndarray:
        return self.groups.shuffled(seed, index)[self.units.codes]
