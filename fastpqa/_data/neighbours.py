"""Which items are beside which. Every layout gives each pair of items a weight."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastpqa._data.columns import Numbered
from fastpqa._data.pairs import Grouping, Pairs, count_either_way, fits_a_table
from fastpqa._kernels.arrange import tabulate
from fastpqa._kernels.contacts import Contacts

# In an order, an item's own class is judged by this many items on each side.
_REACH = 10
# A number, or an array with one for each stratum, pair or vector.
Number: TypeAlias = Any


class Spread(NamedTuple):
    """What the moments of a shuffle need to know of a value for each pair of items.

    Those values are their mean, plus an effect of each item, plus the rest. Fields may be arrays.
    """

    total: np.ndarray
    of_items: np.ndarray  # the sum of squares of the items' totals, about their mean
    of_rest: np.ndarray  # the sum of squares of the rest

    @classmethod
    def of(cls, size: Number, total: Number, squares: Number, of_items: Number) -> "Spread":
        n, total = np.asarray(size, float), np.asarray(total, float)
        rest = squares - 2 * total**2 / np.maximum(n * (n - 1), 1) - of_items / np.maximum(n - 2, 1)
        is_real = np.array([of_items, rest]) > 1e-12 * squares  # and no error of rounding
        return cls(total, of_items * is_real[0], rest * is_real[1])


class Ballots(NamedTuple):
    """Item i's neighbours have the classes `voters[spans[0, i] : spans[1, i]]`."""

    voters: np.ndarray
    spans: np.ndarray
    hold_self: bool


class Neighbours(ABC):
    """Items are numbered from 0 to `size` - 1 and, if they lie on a line, from left to right."""

    size: int
    is_line = True

    @property
    def total(self) -> int:
        """The sum of the weights."""
        return self.size - 1

    @property
    def drawn(self) -> "Drawn":
        """One definite set of pairs, for pictures and tables."""
        return Chain(self.size)

    def most_joins(self, total: Number, n_classes: Number) -> Number:
        """On a line, each class but the first takes one pair to start."""
        return total - (n_classes - 1) * self.is_line

    @abstractmethod
    def joins(self, codes: np.ndarray) -> float:
        """The weight of the pairs that have one code."""

    @abstractmethod
    def products(self, values: np.ndarray) -> float:
        """The weighted sum over pairs of the product of their values."""

    @abstractmethod
    def pairs(self, codes: np.ndarray, n_codes: int) -> Pairs:
        """The weight between each two codes."""

    def has_exact_pairs(self, n_codes: int) -> bool:
        return True

    def few_pairs(self, codes: np.ndarray, n_codes: int) -> Pairs:
        """`pairs` for a walk in every draw, so not many more than the `total`."""
        return self.pairs(codes, n_codes)

    @property
    @abstractmethod
    def spread(self) -> Spread: ...

    @property
    @abstractmethod
    def contacts(self) -> Contacts:
        """Pairs for a test to count. Any that are left out weigh little."""

    @abstractmethod
    def among(self, places: np.ndarray) -> "Neighbours":
        """The neighbours of the items at these rising places, once the others are gone."""

    @abstractmethod
    def split(self, strata: Numbered, grouping: Grouping) -> Iterator["Neighbours"]:
        """`among` the items of each stratum in turn."""

    @abstractmethod
    def within(
        self, codes: np.ndarray, strata: Numbered, grouping: Grouping
    ) -> tuple[float, np.ndarray]:
        """The `joins` of all that `split` gives, and the `total` of each."""

    def ballots(self, codes: np.ndarray) -> Ballots:
        places = np.arange(self.size)
        return Ballots(codes, np.clip([places - _REACH, places + _REACH + 1], 0, self.size), True)


class Drawn(Neighbours):
    """Neighbours whose weights are all 0 or 1."""

    @property
    def drawn(self) -> "Drawn":
        return self

    @property
    @abstractmethod
    def edges(self) -> np.ndarray:
        """The pairs, as uint32 of shape (`total`, 2)."""

    @property
    @abstractmethod
    def degrees(self) -> np.ndarray: ...

    @abstractmethod
    def ends_of(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values at the two ends of each pair."""

    def most_joins_by_class(self, codes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return sizes - 1 if self.is_line else np.bincount(codes, self.degrees) / 2

    def joins(self, codes: np.ndarray) -> float:
        return float(np.count_nonzero(np.equal(*self.ends_of(codes))))

    def products(self, values: np.ndarray) -> float:
        return float(np.einsum("i,i", *self.ends_of(values)))

    def table(self, codes: np.ndarray, n_codes: int) -> np.ndarray:
        """The count of pairs by the codes at their two ends."""
        return tabulate(*self.ends_of(codes), np.zeros((n_codes, n_codes), np.int64))

    def pairs(self, codes: np.ndarray, n_codes: int) -> Pairs:
        if fits_a_table(n_codes, self.total):
            return Pairs.either_way(self.table(codes, n_codes))
        return count_either_way(*self.ends_of(codes), n_codes)

    @property
    def spread(self) -> Spread:
        squares = int(np.einsum("i,i", self.degrees, self.degrees, dtype=np.int64))
        of_items = (squares * self.size - 4 * self.total**2) / self.size
        return Spread.of(self.size, self.total, self.total, of_items)

    @property
    def contacts(self) -> Contacts:
        no_groups = np.empty(0, np.uint32), np.empty(0), np.empty(0, np.int64)
        return Contacts(self.edges, np.array([self.total]), np.ones(1), *no_groups)


class Chain(Drawn):
    """A strict order: each item is beside the next."""

    def __init__(self, size: int) -> None:
        self.size = size

    @property
    def edges(self) -> np.ndarray:
        return np.column_stack(self.ends_of(np.arange(self.size, dtype=np.uint32)))

    @property
    def degrees(self) -> np.ndarray:
        return np.r_[1, np.full(self.size - 2, 2), 1]

    def ends_of(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values[:-1], values[1:]

    def among(self, places: np.ndarray) -> "Chain":
        return Chain(places.size)

    def split(self, strata: Numbered, grouping: Grouping) -> Iterator["Chain"]:
        return map(Chain, strata.sizes.tolist())

    def within(
        self, codes: np.ndarray, strata: Numbered, grouping: Grouping
    ) -> tuple[float, np.ndarray]:
        codes, borders = grouping.sort(codes), grouping.ends[:-1]
        return self.joins(codes) - np.sum(codes[borders - 1] == codes[borders]), strata.sizes - 1
