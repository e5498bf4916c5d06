"""Trees and ties: a pair weighs the chance that it is consecutive in a random drawing."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from fastpqa._data.columns import Numbered, narrowest
from fastpqa._data.neighbours import Ballots, Neighbours, Spread
from fastpqa._data.pairs import Grouping, Pairs, count_codes, count_either_way
from fastpqa._kernels import hierarchy
from fastpqa._kernels.arrange import scatter
from fastpqa._kernels.contacts import Contacts
from fastpqa._kernels.hierarchy import FREE, ORDERED, Nodes
from fastpqa._kernels.redraws import redraw
from fastpqa._kernels.trees import count_leaves
from fastpqa._support.lazy import cached_property

# The weights between codes are exact up to this many steps, or this many an item.
_MOST_STEPS, _MOST_STEPS_AN_ITEM, _MOST_CODES = 5e7, 48, 4096
# Where drawings stand in for an exact mean, they have about this many items in all.
_ITEMS_DRAWN = 4_000_000


class Hierarchy(Neighbours):
    """Given by the depth of the lowest node over each two consecutive items.

    Equal depths with none shallower between them are one node. Depths start at `FREE`, or at
    `ORDERED` if the children of the root keep their order.
    """

    def __init__(self, depths: np.ndarray) -> None:
        self.depths, self.size = depths, depths.size + 1

    @cached_property
    def nodes(self) -> Nodes:
        return hierarchy.build_nodes(self.depths)

    @cached_property
    def leaf_counts(self) -> np.ndarray:
        return count_leaves(self.nodes.children, self.nodes.ends)

    def drawings(self, most: int = 64) -> Iterator[np.ndarray]:
        """The items from left to right in enough drawings to average over, whatever the seed."""
        items = np.arange(self.size, dtype=np.uint32)
        for index in range(min(most, max(2, _ITEMS_DRAWN // self.size))):
            yield scatter(items, redraw(self.nodes, self.leaf_counts, 0, index), items.copy())

    def joins(self, codes: np.ndarray) -> float:
        return settled(hierarchy.mean_joins(self.nodes, codes, None, int(codes.max()) + 1))

    def products(self, values: np.ndarray) -> float:
        return hierarchy.mean_joins(self.nodes, np.zeros(self.size, np.uint8), values, 1)

    def has_exact_pairs(self, n_codes: int) -> bool:
        n_steps = n_codes * min(self.size, self.nodes.ends.size * n_codes)
        most = max(_MOST_STEPS, _MOST_STEPS_AN_ITEM * self.size)
        return n_codes <= _MOST_CODES and n_steps <= most

    def few_pairs(self, codes: np.ndarray, n_codes: int) -> Pairs:
        are_few = n_codes**2 <= _MOST_STEPS_AN_ITEM * max(self.size, _MOST_CODES)
        return self.pairs(codes, n_codes) if are_few else self._drawn_pairs(codes, n_codes)

    def pairs(self, codes: np.ndarray, n_codes: int) -> Pairs:
        if not self.has_exact_pairs(n_codes):
            return self._drawn_pairs(codes, n_codes)
        table = np.zeros((n_codes, n_codes))
        hierarchy.mean_pairs(self.nodes, codes, table)
        found = Pairs.either_way(table)
        return found.take(found.counts > 1e-14)

    @cached_property
    def squares(self) -> tuple[float, float]:
        return hierarchy.squared_weights(self.nodes, self.size)

    @property
    def spread(self) -> Spread:
        # An item has two neighbours, less its chances to be at either end.
        of_pairs, of_ends = self.squares
        return Spread.of(self.size, self.total, of_pairs, of_ends - 4 / self.size)

    @cached_property
    def contacts(self) -> Contacts:
        # The pairs of weight 1 / 16 and up carry 99% of the variance. Small trees can afford all.
        rarest = int(np.clip((1e5 / self.size) ** 2, 32, 2**16 - 1))
        widest, wanted = max(24, int(rarest**0.5)), (5 * self.size, 2 * self.size)
        group_ends = np.empty(self.nodes.ends.size, np.int64)
        while True:
            pairs, rarities = np.empty((wanted[0] + 1, 2), np.uint32), np.empty(wanted[0] + 1, "u2")
            members, shares = np.empty(wanted[1] + 1, np.uint32), np.empty(wanted[1] + 1)
            n_pairs, n_members, n_groups = hierarchy.heavy_pairs(
                self.nodes, rarest, widest, pairs, rarities, members, shares, group_ends
            )
            if n_pairs <= wanted[0] and n_members <= wanted[1]:
                break
            wanted = n_pairs, n_members
        sizes = count_codes(rarities[:n_pairs], rarest + 1)
        runs = np.flatnonzero(sizes)
        by_weight = Grouping.of(rarities[:n_pairs], sizes)
        pairs = by_weight.sort(pairs[:n_pairs].view(np.uint64).ravel()).view(np.uint32)
        groups = members[:n_members].copy(), shares[:n_members].copy(), group_ends[:n_groups].copy()
        return Contacts(pairs.reshape(-1, 2), by_weight.ends[runs], 2 / runs, *groups)

    def among(self, places: np.ndarray) -> Self:
        spanned = self.depths[: places[-1] if places.size else 0]
        return type(self)(
            np.minimum.reduceat(spanned, places[:-1]) if places.size > 1 else spanned[:0]
        )

    def split(self, strata: Numbered, grouping: Grouping) -> Iterator[Self]:
        depths = self._separated(strata, grouping)
        for size, end in zip(strata.sizes, grouping.ends, strict=True):
            yield type(self)(depths[end - size : end - 1])

    def within(
        self, codes: np.ndarray, strata: Numbered, grouping: Grouping
    ) -> tuple[float, np.ndarray]:
        forest = Hierarchy(self._separated(strata, grouping))
        return forest.joins(grouping.sort(codes)), strata.sizes - 1

    def _drawn_pairs(self, codes: np.ndarray, n_codes: int) -> Pairs:
        drawn = np.array([codes[order] for order in self.drawings()])
        found = count_either_way(drawn[:, :-1].ravel(), drawn[:, 1:].ravel(), n_codes)
        return found._replace(counts=found.counts / len(drawn))

    def _separated(self, strata: Numbered, grouping: Grouping) -> np.ndarray:
        return hierarchy.separate(self.depths, strata.codes, grouping.slots, strata.sizes.size)


class Ties(Hierarchy):
    """Groups of items with equal keys: a hierarchy of two levels."""

    @classmethod
    def of(cls, is_tied: np.ndarray, are_ordered: bool) -> "Ties":
        """From whether each item has the key of the next."""
        between = ORDERED if are_ordered else FREE
        return cls(is_tied * np.uint32(FREE + 1 - between) + np.uint32(between))

    @cached_property
    def group_sizes(self) -> np.ndarray:
        return np.diff(np.flatnonzero(self.depths <= FREE), prepend=-1, append=self.size - 1)

    @property
    def are_ordered(self) -> bool:
        return bool(self.depths.min(initial=FREE) == ORDERED)

    @property
    def groups(self) -> np.ndarray:
        """The group of each item."""
        n_groups = self.group_sizes.size
        return np.arange(n_groups, dtype=narrowest(n_groups)).repeat(self.group_sizes)

    def ballots(self, codes: np.ndarray) -> Ballots:
        sizes, ends = self.group_sizes, np.cumsum(self.group_sizes)
        spans = np.repeat([ends - sizes, ends], sizes, axis=1)
        is_alone = np.repeat(sizes == 1, sizes)
        if self.are_ordered and is_alone.any():  # A key with few ties is judged as an order.
            in_order = super().ballots(codes).spans
            spans = np.where(is_alone | (is_alone.mean() > 0.5), in_order, spans)
        return Ballots(codes, spans, True)


def settled(total: float) -> float:
    """A sum without its last digits, which depend on the drawing."""
    return float(f"{total:.12g}")
