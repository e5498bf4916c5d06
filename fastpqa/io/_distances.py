"""Distances between items: a square table, PHYLIP's triangles, or a list of pairs."""

import re

import numpy as np
import pandas as pd

from fastpqa.io._cells import is_number, tidy
from fastpqa.io._delimited import read_names
from fastpqa.io._layout import Layout
from fastpqa.io._matrix import are_words, read_numbers

_PHYLIP = re.compile(r"\s*(\d+)[ \t]*\n\s*([^\s,;]++)([-+.\deE \t]*)\n")
_ROUNDING = 1e-5  # of the largest distance


def as_distances(data: pd.DataFrame | np.ndarray) -> pd.DataFrame | None:
    """The matrix with its columns in the order of its rows, or None if it is not of distances."""
    if data.ndim != 2 or min(data.shape) < 3:
        return None
    table = pd.DataFrame(data, copy=False)
    if any(dtype.kind not in "iuf" for dtype in table.dtypes):
        return None
    if len(table) != table.shape[1]:
        if _is_cut_square(table):
            raise ValueError(
                f"It looks like distances, but has {len(table):,} rows and {table.shape[1]:,} "
                "columns. Is it cut short? If they are coordinates, give the columns other titles."
            )
        return None
    rows, columns = table.index.astype(str), table.columns.astype(str)
    if rows.is_unique and set(rows) == set(columns):
        table = table.iloc[:, columns.get_indexer(rows)]
    values = table.to_numpy(float)
    rounding = _ROUNDING * np.fmax.reduce(values, axis=None)
    if not np.all(abs(values.diagonal()) <= rounding):
        return None
    values = np.where(np.isnan(values), values.T, values)  # Only one triangle may be filled.
    if np.any(values < -rounding) or np.any(values > values.T + rounding):
        return None
    return pd.DataFrame(values, table.index, table.columns)


def _is_cut_square(table: pd.DataFrame) -> bool:
    """Whether all the names of one axis are on the other, with zeros where they meet."""
    if table.columns.inferred_type != "string" or not table.columns.is_unique:
        return False
    places = table.columns.get_indexer(table.index)
    rows = np.flatnonzero(places >= 0)
    return rows.size == min(table.shape) and not table.to_numpy()[rows, places[rows]].any()


def read_phylip(text: str) -> pd.DataFrame | None:
    """A count, then each name with its distances, on any number of lines. None for other text."""
    start = _PHYLIP.match(text)
    if not start or not 2 < int(start[1]) < len(text):
        return None
    size, words = int(start[1]), np.array(text.split()[1:], object)
    rows, is_lower = np.arange(size), len(start[3].split()) < 2
    # Each row's first column and length: lower without and with the diagonal, square and upper
    lower = [(0 * rows, rows), (0 * rows, rows + 1)]
    others = [(0 * rows, np.full(size, size)), (rows + 1, size - 1 - rows)]
    for first, count in lower if is_lower else others:
        ends = np.cumsum(count + 1)
        if ends[-1] != words.size:
            continue
        values = np.where(np.eye(size, dtype=bool), 0, np.nan)
        parts = np.split(words, ends[:-1])
        for row, offset, part in zip(rows, first, parts, strict=True):
            try:
                values[row, offset : offset + part.size - 1] = part[1:].astype(float)
            except ValueError as error:
                raise ValueError(f"The row of {part[0]!r} must hold numbers: {error}.") from None
        names = pd.Index([tidy(part[0]) for part in parts], dtype=object)
        return pd.DataFrame(values, names, names)
    if is_number(start[2]):
        return None
    raise ValueError(
        f"It starts like PHYLIP's distances of {size:,} items, but has {words.size:,} names and "
        "numbers, which make no square or triangle. Is it cut short, or do names have spaces?"
    )


def read_pairs(layout: Layout) -> pd.DataFrame | None:
    """Rows of two names and their distance, as a square. None for another table."""
    fields = layout.fields_in_use()
    if len(fields) < 3 or not all(are_words(layout.column(x)) for x in fields[:2]):
        return None
    first, second = (read_names(layout, field) for field in fields[:2])
    if first.is_unique or not second.isin(first).any():
        return None
    codes, names = pd.factorize(first.append(second))
    square = None
    if len(fields) == 3 and names.size * (names.size + 1) // 2 <= first.size:
        values = np.full((names.size, names.size), np.nan)
        column = read_numbers(layout, fields[2:]).iloc[:, 0]
        values[tuple(codes.reshape(2, -1))] = column
        square = as_distances(pd.DataFrame(values, names, names))
    if square is None:
        raise ValueError(
            "It lists pairs of items. To be read as distances, it needs three columns and every "
            "pair, with 0 from each item to itself. Or save a square table."
        )
    return square
