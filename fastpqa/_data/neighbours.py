"""Which items are beside which."""

from typing import NamedTuple

import numpy as np


class Neighbours:
    """A chain: each item is beside the next. Subclasses allow other orders too."""

    has_ties = False

    def redraw(self, values: np.ndarray, seed: int, index: int) -> np.ndarray:
        """`values`, given in order, in a random other order. `seed` and `index` fix which."""
        return values

    def among(self, places: np.ndarray) -> "Neighbours":
        """The neighbours of the items at these rising places, once the others are gone."""
        return CHAIN


CHAIN = Neighbours()


class Layout(NamedTuple):
    rows: np.ndarray | slice  # The input row of each item, in order. Unordered rows are absent.
    neighbours: Neighbours = CHAIN
