"""Count codes and pairs of codes, and sort items by their codes."""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.arrange import add_ones, find_slots, gather, scatter, tabulate


class Pairs(NamedTuple):
    """The pairs of codes that occur, in sorted order, and how often. Codes are int64."""

    left: np.ndarray
    right: np.ndarray
    counts: np.ndarray

    @classmethod
    def of_table(cls, table: np.ndarray) -> "Pairs":
        left, right = np.divmod(np.flatnonzero(table), table.shape[1])
        return cls(left, right, table[left, right])

    @classmethod
    def either_way(cls, table: np.ndarray) -> "Pairs":
        """From a square table, with the lower code on the left."""
        return cls.of_table(np.triu(table) + np.tril(table, -1).T)

    def take(self, chosen: np.ndarray) -> "Pairs":
        return Pairs(self.left[chosen], self.right[chosen], self.counts[chosen])

    def at(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The counts of these pairs, with 0 for those that do not occur."""
        keys, wanted = np.append(self.left << 32 | self.right, 2**62), left << 32 | right
        places = np.searchsorted(keys, wanted)
        return np.append(self.counts, 0)[places] * (keys[places] == wanted)


def count_codes(codes: np.ndarray, n_codes: int) -> np.ndarray:
    """As `np.bincount`, which would first widen `codes`."""
    return add_ones(codes, np.zeros(n_codes, np.int64))


def count_pairs(
    left: np.ndarray, right: np.ndarray, shape: tuple[int, int], weights: np.ndarray | None = None
) -> Pairs:
    """How often each `left` code goes with each `right` code. `shape` says how many there are."""
    is_dense = shape[0] * shape[1] <= max(2 * left.size, 1000)
    if is_dense and weights is None:
        return Pairs.of_table(tabulate(left, right, np.zeros(shape, np.int64)))
    keys: np.ndarray = left.astype(np.uint32 if shape[0] * shape[1] < 2**32 else np.int64)
    keys *= shape[1]
    keys += right.astype(keys.dtype, copy=False)
    if is_dense:
        return Pairs.of_table(np.bincount(keys, weights, shape[0] * shape[1]).reshape(shape))
    if weights is None:
        keys, counts = np.unique(keys, return_counts=True)
    else:
        keys, places = np.unique(keys, return_inverse=True)
        counts = np.bincount(places, weights)
    return Pairs(*np.divmod(keys.astype(np.int64), shape[1]), counts)


def fits_a_table(n_codes: int, n_pairs: int) -> bool:
    """Whether to count pairs in a square table, rather than by sorting them."""
    return n_codes**2 <= 2 * n_pairs


def count_either_way(
    one: np.ndarray, other: np.ndarray, n_codes: int, weights: np.ndarray | None = None
) -> Pairs:
    """`count_pairs` of pairs that have no direction. The lower code is on the left."""
    shape = n_codes, n_codes
    return count_pairs(np.minimum(one, other), np.maximum(one, other), shape, weights)


def sort_stably(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order, which is the same on every processor, and whether each key equals the next."""
    # NumPy's unstable sorts are vectorised. Two of them take a fraction of one merge sort.
    order = np.argsort(keys)
    in_order = keys[order]
    is_tied = in_order[1:] == in_order[:-1]
    if is_tied.any():
        order = np.sort(np.cumsum(np.append(False, ~is_tied)) << 32 | order) & (2**32 - 1)
    return order, is_tied


class Grouping(NamedTuple):
    """A stable sort by group."""

    slots: np.ndarray | None  # Where each item goes, unless there is just one group.
    ends: np.ndarray

    @classmethod
    def of(cls, codes: np.ndarray, sizes: np.ndarray) -> "Grouping":
        ends, slots = np.cumsum(sizes), np.empty(codes.size, np.uint32)
        find_slots(codes, ends - sizes, slots)
        return cls(slots, ends)

    @classmethod
    def whole(cls, size: int) -> "Grouping":
        return cls(None, np.array([size]))

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.ends, prepend=0)

    def sort(self, values: np.ndarray) -> np.ndarray:
        if self.slots is None:
            return values.copy()
        return scatter(values, self.slots, np.empty_like(values))

    def unsort(self, values: np.ndarray) -> np.ndarray:
        return values if self.slots is None else gather(values, self.slots, np.empty_like(values))

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(self.sort(values), self.ends[:-1])
