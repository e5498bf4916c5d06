"""An order given by a sort key, whose ties are broken at random."""

from typing import Any

import numpy as np

from fastpqa._data.columns import Values, as_vector, encode, number_column
from fastpqa._data.hierarchy import Ties
from fastpqa._data.labels import are_measurements
from fastpqa._data.names import Roll, match, names_of
from fastpqa._data.neighbours import Chain
from fastpqa._data.pairs import Grouping, count_codes, sort_stably
from fastpqa._data.sample import Layout
from fastpqa._kernels.arrange import shuffle_groups
from fastpqa._support.messages import examples
from fastpqa._support.seeding import derive_seed

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean"}
_TIMES = {"datetime", "datetime64", "date", "time", "timedelta", "timedelta64", "period"}
_ORDERED = {*_NUMBERS, *_TIMES, "interval"}


def order_by_key(sort_by: Values, roll: Roll, seed: int) -> Layout:
    vector = as_vector(sort_by, "sort_by")
    vector = vector[match(roll, Roll("sort_by", len(vector), names_of(sort_by)))]
    keys, has_key, is_ordered, are_groups = _sortable(vector)
    if not has_key.any():
        raise ValueError("sort_by has no finite value, so no item can be put in order.")
    seed, rows = derive_seed(seed, "ties"), np.flatnonzero(has_key)
    keys = keys if rows.size == keys.size else keys[rows]
    if not is_ordered:
        ranks = np.arange(int(keys.max()) + 1, dtype=keys.dtype)
        shuffle_groups(ranks, np.array([ranks.size]), seed, 1, None)
        keys = ranks[keys]
    order, is_tied = _sort(keys)
    rows = order if rows.size == has_key.size else rows[order]
    if is_ordered and not is_tied.any():
        return Layout("sort key", rows, Chain(rows.size))
    ties = Ties.of(is_tied, is_ordered)
    shuffle_groups(rows, np.cumsum(ties.group_sizes), seed, 0, None)
    return Layout("sort key", rows, ties, is_partition=are_groups)


def _sortable(vector: Any) -> tuple[np.ndarray, np.ndarray, bool, bool]:
    """Keys that NumPy can sort, which items have one, whether their order means anything, and
    whether they could name groups, as text, categories and whole numbers do."""
    if isinstance(vector, np.ndarray) and vector.dtype.kind in "iufbmM":
        return vector, np.isfinite(vector), True, _are_whole(vector)
    import pandas as pd

    if getattr(getattr(vector.dtype, "pyarrow_dtype", None), "ordered", False):
        vector = vector.__arrow_array__().to_pandas().array
    if isinstance(vector, pd.Categorical) and vector.ordered:
        return vector.codes, vector.codes >= 0, True, True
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
        return keys, has_key, False, True
    values = pd.Index(column.values).infer_objects()
    ranks = np.zeros(values.size + 1, column.ids.dtype)
    ranks[1 + values.argsort()] = np.arange(1, values.size + 1)
    if kind in _NUMBERS:
        ranks[1:][np.isinf(values.to_numpy(float))] = 0
    keys = ranks[column.ids]
    return keys, keys > 0, True, kind in _NUMBERS and _are_whole(values.to_numpy(float))


def _are_whole(numbers: np.ndarray) -> bool:
    if numbers.dtype.kind != "f":
        return numbers.dtype.kind in "iub"
    return np.array_equal(numbers, np.trunc(numbers), equal_nan=True)


def _sort(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `sort_stably`, by counting where the keys are few whole numbers."""
    if keys.dtype.kind in "iub" and int(keys.max()) - int(keys.min()) < 2**16:
        ids, values = encode(keys, "sort_by")
        by_key = Grouping.of(ids, count_codes(ids, values.size + 1))
        in_order = by_key.sort(ids)
        return by_key.sort(np.arange(keys.size)), in_order[1:] == in_order[:-1]
    return sort_stably(keys)
