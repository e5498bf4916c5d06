"""Any array, data frame or sparse matrix as a checked table of floats."""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fastpqa._data.names import are_row_numbers
from fastpqa._support.memory import check_memory
from fastpqa._support.messages import examples

_N_EXAMPLES = 5
_NUMBERS_PER_BLOCK = 65_536


class Table(NamedTuple):
    values: np.ndarray  # May be the caller's own array, so it is never written to.
    items: Any = None  # A data frame's index.

    def name(self, chosen: np.ndarray) -> str:
        """How many items the mask `chosen` holds, with some of their names or positions."""
        rows = np.flatnonzero(chosen)
        count = f"{len(rows):,} of {len(chosen):,} items"
        if self.items is None or are_row_numbers(self.items):
            return f"{count} (counting from 0: {examples(rows, _N_EXAMPLES)})"
        return f"{count} ({examples(self.items[rows], _N_EXAMPLES)})"


def as_table(X: Any) -> Table:
    """`X` as float32 or float64, in whatever shape it has."""
    pandas = sys.modules.get("pandas")  # A library that is not imported has made no objects.
    if pandas and isinstance(X, pandas.DataFrame):
        return Table(_frame_to_floats(X), X.index)
    if is_sparse(X):
        check_memory(
            int(np.prod(X.shape, dtype=float)) * 32,
            f"Clustering a sparse matrix of shape {X.shape}",
            "Cluster its first 50 or so principal components instead.",
        )
        X = X.toarray()
    values = _to_floats(X)
    return Table(np.where(X.mask, np.nan, values) if np.ma.is_masked(X) else values)


def is_sparse(X: Any) -> bool:
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(X)


def check_finite(table: Table) -> None:
    values = table.values
    if not all(np.isfinite(values[block]).all() for block in blocks(values)):
        which = table.name(~np.isfinite(values).all(axis=1))
        raise ValueError(
            f"The coordinates have NaN or infinite values in {which}. Drop those items or fill in "
            "their values."
        )


def blocks(values: np.ndarray) -> Iterator[slice]:
    """Ranges of rows that fit the processor's cache."""
    length = 1 + _NUMBERS_PER_BLOCK * len(values) // max(values.size, 1)
    return (slice(start, start + length) for start in range(0, len(values), length))


def _frame_to_floats(frame: Any) -> np.ndarray:
    frame = frame.infer_objects()
    _refuse_columns([name for name, kind in frame.dtypes.items() if kind.kind not in "biuf"])
    dtype = np.float32 if (frame.dtypes == np.float32).all() else np.float64
    return frame.to_numpy(dtype, na_value=np.nan)


def _to_floats(X: Any) -> np.ndarray:
    try:
        values = np.asarray(X)
    except ValueError:
        raise ValueError("The rows of X differ in length. Give every item every value.") from None
    if values.dtype in (np.float32, np.float64):
        return values
    if values.dtype.kind == "O" and values.ndim == 2:
        names = getattr(X, "columns", range(values.shape[1]))
        _refuse_columns([n for n, c in zip(names, values.T, strict=True) if not _is_numeric(c)])
    elif values.dtype.kind not in "biuf":
        found = type(X).__name__ if values.ndim == 0 else f"values of type {values.dtype}"
        raise TypeError(f"X must be a table of real numbers, not {found}.")
    return values.astype(np.float64)


def _is_numeric(column: np.ndarray) -> bool:
    try:
        column.astype(np.float64)
    except (TypeError, ValueError):
        return False
    return not any(isinstance(value, str | bytes) for value in column)


def _refuse_columns(names: list[Any]) -> None:
    if names:
        raise TypeError(
            f"X has columns that are not numeric: {examples(names, _N_EXAMPLES)}. "
            "Drop them, or move item names to the index."
        )
