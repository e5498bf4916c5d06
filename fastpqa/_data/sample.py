"""The labelled items, laid out."""

from functools import cached_property

import numpy as np

from fastpqa._data.columns import Column, Numbered, number_column
from fastpqa._data.items import Items
from fastpqa._data.neighbours import Layout
from fastpqa._support.messages import counted
from fastpqa._support.seeding import derive_seed


class Sample:
    """Labels, strata and units in one definite order. With ties, that is one tie-break."""

    def __init__(self, items: Items, layout: Layout, seed: int, tie_break: int = 0) -> None:
        self.items, self.layout, self.neighbours = items, layout, layout.neighbours
        self._seed, self._tie_break = derive_seed(seed, "order"), tie_break
        self.placed = items.labels.take(layout.rows)  # with those that have no label
        self.labels = number_column(Column(self._settled(self.placed.ids), self.placed.values))
        self.strata = items.strata and self._beside(items.strata, "strata")
        self.units = items.units and self._beside(items.units, "units")

    @cached_property
    def rows(self) -> np.ndarray:
        """The input row of each item."""
        rows = self._settled(np.arange(self.items.roll.size)[self.layout.rows])
        return rows[self.items.labels.ids[rows] > 0]

    def redrawn_labels(self, index: int) -> Numbered:
        """The labels in random order number `index`, of those that the layout allows."""
        ids = self.neighbours.redraw(self.placed.ids, self._seed, index)
        return number_column(Column(ids, self.placed.values))

    def _settled(self, values: np.ndarray) -> np.ndarray:
        if not self.neighbours.has_ties:
            return values
        return self.neighbours.redraw(values, self._seed, self._tie_break)

    def _beside(self, column: Column, role: str) -> Numbered:
        numbered = number_column(Column(self._settled(column.ids[self.layout.rows]), column.values))
        if n_lacking := self.labels.codes.size - numbered.codes.size:
            raise ValueError(
                f"{role} has no value for {counted(n_lacking, 'labelled item')}. "
                "Fill those in, or leave the items out."
            )
        return numbered
