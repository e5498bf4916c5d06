"""The labelled items, laid out."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from fastpqa._data.columns import Column, Numbered, number_column
from fastpqa._data.items import Items
from fastpqa._data.neighbours import Neighbours
from fastpqa._data.pairs import Grouping, Pairs, count_pairs
from fastpqa._data.tree import Tree
from fastpqa._support.lazy import cached_property
from fastpqa._support.messages import counted

LayoutKind: TypeAlias = Literal["row order", "order", "sort key", "tree", "graph"]


class Nearest(NamedTuple):
    """How `neighbors` built a graph."""

    n_neighbors: int
    is_within_groups: bool


class Layout(NamedTuple):
    """How some of the input's rows are laid out, whatever their labels."""

    kind: LayoutKind
    rows: np.ndarray | slice  # The input row of each item of `neighbours`.
    neighbours: Neighbours
    source: str | None = None  # The name of the column, file or embedding.
    tree: Tree | None = None  # As drawn.
    is_partition: bool = False  # Whether the sort key names groups.
    coordinates: np.ndarray | None = None  # Where to draw each item of a graph.
    nearest: Nearest | None = None


@dataclass(frozen=True, eq=False)
class Sample:
    items: Items
    layout: Layout
    neighbours: Neighbours
    places: np.ndarray | slice  # of the sample's items, among those of the layout
    labels: Numbered
    strata: Numbered | None = None
    units: Numbered | None = None
    replicates: Numbered | None = None

    @classmethod
    def of(cls, items: Items, layout: Layout) -> "Sample":
        placed, neighbours = items.labels.take(layout.rows), layout.neighbours
        labels, others = number_column(placed), {}
        for role in "strata", "units", "replicates":
            if column := getattr(items, role):
                others[role] = number_column(column.take(layout.rows))
                check_filled(role, labels.codes.size - others[role].codes.size)
        if labels.codes.size == neighbours.size:
            return cls(items, layout, neighbours, slice(None), labels, **others)
        places = np.flatnonzero(placed.ids)
        return cls(items, layout, neighbours.among(places), places, labels, **others)

    def part(self, places: np.ndarray, neighbours: Neighbours, *roles: str) -> "Sample":
        """The items at these places, with their labels and the columns that have these roles."""
        columns = {
            role: number_column(Column(column.codes[places] + 1, column.values))
            for role in ("labels", *roles)
            if (column := getattr(self, role))
        }
        outer = places if isinstance(self.places, slice) else self.places[places]
        return Sample(self.items, self.layout, neighbours, outer, **columns)

    @property
    def size(self) -> int:
        return self.labels.codes.size

    @cached_property
    def rows(self) -> np.ndarray:
        """The input row of each item."""
        return np.arange(self.items.roll.size)[self.layout.rows][self.places]

    @cached_property
    def by_stratum(self) -> Grouping:
        strata = self.strata
        return Grouping.of(strata.codes, strata.sizes) if strata else Grouping.whole(self.size)

    @cached_property
    def touching(self) -> Pairs:
        """How often each two classes touch, in one drawing."""
        return self.neighbours.drawn.pairs(self.labels.codes, self.labels.sizes.size)

    @cached_property
    def members(self) -> Pairs:
        """How many items each class has in each stratum. With no strata, there is one."""
        codes, sizes, _ = self.labels
        if self.strata is None:
            return Pairs(np.arange(sizes.size), np.zeros_like(sizes), sizes)
        return count_pairs(codes, self.strata.codes, (sizes.size, self.strata.sizes.size))


def check_filled(role: str, n_lacking: int) -> None:
    if n_lacking:
        raise ValueError(
            f"{role} has no value for {counted(n_lacking, 'labelled item')}. "
            "Fill those in, or leave the items out."
        )
