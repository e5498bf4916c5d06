"""An order given by a sort key, whose ties are broken at random."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastpqa._data.columns import Values, as_vector, encode, number_column
from fastpqa._data.labels import are_measurements
from fastpqa._data.names import Roll, match, names_of
from fastpqa._data.neighbours import CHAIN, Layout, Neighbours
from fastpqa._kernels.arrange import gather_groups, shuffle_groups
from fastpqa._support.messages import examples
from fastpqa._support.seeding import derive_seed

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean"}
_TIMES = {"datetime", "datetime64", "date", "time", "timedelta", "timedelta64", "period"}
_ORDERED = {*_NUMBERS, *_TIMES, "interval"}


@dataclass(frozen=True)
class Ties(Neighbours):
    """Groups of items with equal keys. They lie one after another among the `tied` items."""

    tied: np.ndarray | slice
    ends: np.ndarray
    groups_move: bool  # Unordered categories have no order among themselves either.
    has_ties = True

    def redraw(self, values: np.ndarray, seed: int, index: int) -> np.ndarray:
        out = values.copy()
        tied = out[self.tied]
        shuffle_groups(tied, self.ends, seed, index)
        if self.groups_move:
            order = np.arange(self.ends.size, dtype=np.uint32)
            shuffle_groups(order, np.array([order.size]), derive_seed(seed, "groups"), index)
            gather_groups(tied.copy(), self.ends, order, out)
        else:
            out[self.tied] = tied
        return out

    def among(self, rows: np.ndarray) -> Neighbours:
        if isinstance(self.tied, slice):
            return _find_ties(np.searchsorted(self.ends, rows, "right"), self.groups_move)
        ranks = np.minimum(np.searchsorted(self.tied, rows), self.tied.size - 1)
        groups = np.searchsorted(self.ends, ranks, "right")
        return _find_ties(np.where(self.tied[ranks] == rows, groups, -1 - rows), False)


def order_by_key(sort_by: Values, roll: Roll) -> Layout:
    vector = as_vector(sort_by, "sort_by")
    vector = vector[match(roll, Roll("sort_by", len(vector), names_of(sort_by)))]
    keys, has_key, is_ordered = _sortable(vector)
    if not has_key.any():
        raise ValueError("sort_by has no finite value, so no item can be put in order.")
    rows = np.flatnonzero(has_key)
    positions = rows[_stable_argsort(keys[rows])]
    return Layout(positions, _find_ties(keys[positions], not is_ordered))


def _sortable(vector: Any) -> tuple[np.ndarray, np.ndarray, bool]:
    """Keys that NumPy can sort, which items have one, and whether their order means anything."""
    if isinstance(vector, np.ndarray) and vector.dtype.kind in "iufbmM":
        return vector, np.isfinite(vector), True
    import pandas as pd

    if isinstance(vector, pd.Categorical) and vector.ordered:
        return vector.codes, vector.codes >= 0, True
    column = encode(vector, "sort_by")
    kind = pd.api.types.infer_dtype(column.values)
    has_key = column.ids > 0
    if isinstance(vector, pd.Categorical) or kind not in _ORDERED:
        # Numbered by appearance, so that renaming the categories changes nothing.
        keys = np.zeros_like(column.ids)
        codes, sizes, values = number_column(column)
        if sizes.size > 0.9 * codes.size or are_measurements(values, codes.size):
            raise ValueError(
                f"sort_by holds text or unordered categories, {sizes.size:,} among {codes.size:,} "
                f"items, such as {examples(values)}. Those have no order, so it would be random. "
                "Convert them to numbers or dates. If they are item names, pass them as order."
            )
        keys[has_key] = codes
        return keys, has_key, False
    values = pd.Index(column.values).infer_objects()
    ranks = np.zeros(values.size + 1, column.ids.dtype)
    ranks[1 + values.argsort()] = np.arange(1, values.size + 1)
    if kind in _NUMBERS:
        ranks[1:][np.isinf(values.to_numpy(float))] = 0
    keys = ranks[column.ids]
    return keys, keys > 0, True


def _stable_argsort(keys: np.ndarray) -> np.ndarray:
    """Stable, so that a seed means the same on every processor."""
    if keys.itemsize <= 2:
        return np.argsort(keys, kind="stable")  # A radix sort.
    # NumPy's unstable sorts are vectorised. Two of them take a fraction of one merge sort.
    order = np.argsort(keys)
    in_order = keys[order]
    ranks = np.cumsum(np.append(False, in_order[1:] != in_order[:-1]))
    if ranks[-1] == keys.size - 1:
        return order
    return np.sort(ranks << 32 | order) & (2**32 - 1)


def _find_ties(sorted_keys: np.ndarray, groups_move: bool) -> Neighbours:
    ends = np.flatnonzero(np.append(sorted_keys[1:] != sorted_keys[:-1], True)) + 1
    sizes = np.diff(ends, prepend=0)
    if groups_move or ends.size < sorted_keys.size / 8:
        return Ties(slice(None), ends, groups_move)
    is_tie = sizes > 1
    if not is_tie.any():
        return CHAIN
    return Ties(np.flatnonzero(np.repeat(is_tie, sizes)), np.cumsum(sizes[is_tie]), False)
