"""CSV, TSV and their relatives."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from fastpqa._support.messages import counted, examples
from fastpqa.io._cells import (
    as_labels,
    decimal_mark,
    has_decimal_point,
    is_fraction,
    is_number,
    is_number_or_gap,
    tidy,
)
from fastpqa.io._layout import (
    BLANK_ROW,
    NO_DELIMITER,
    Layout,
    find_headless_layout,
    find_layout,
    find_matrix_layout,
)
from fastpqa.io._request import MISSING, Request, find_column

_IDS_TITLE = re.compile(r".*(id|name|cell|sample|barcode|index|item|gene|row)s?", re.IGNORECASE)
_PIECE = 1 << 18  # characters


def read_columns(text: str, request: Request) -> pd.DataFrame:
    """The requested columns as labels, but for sort keys that are plainly numbers."""
    layout = find_headless_layout(text) if request.no_header else find_layout(text, request.columns)
    fields = {name: find_column(name, layout.header) for name in request.columns}
    types: dict[int, Any] = {
        field: float if any(map(has_decimal_point, layout.column(field))) else object
        for name, field in fields.items()
        if name in request.keys
    }
    # Not "category": pandas 3.1 would read the labels 01 and 1 as one number.
    types |= {field: object for name, field in fields.items() if name not in request.keys}
    names = _names_field(layout, request, list(types))
    if names is not None:
        types[names] = object
    cells = _parse_as(layout, types, request.missing)
    table = {
        name: cells[field]
        if cells[field].dtype == float
        else as_labels(cells[field], request.missing)
        for name, field in fields.items()
    }
    return pd.DataFrame(table).set_axis(cells.index if names is None else _as_names(cells[names]))


def read_matrix(text: str) -> pd.DataFrame:
    """A table of numbers, indexed by its first column if that holds names."""
    layout = find_matrix_layout(text)
    fields = _fields_in_use(layout)
    if (
        len(fields) > 2
        and layout.counts_rows(0)
        and not any(map(is_number_or_gap, layout.column(1)))
    ):
        del fields[0]  # Row numbers before the names
    names = fields.pop(0) if _holds_names(layout, fields) else None
    sample = [cell for field in fields[:200] for cell in layout.column(field) if is_number(cell)]
    mark = decimal_mark(sample, "the matrix")
    types = dict.fromkeys(fields, float) | ({} if names is None else {names: object})
    table = _parse_as(layout, types, MISSING, mark)
    if names is not None:
        table.index = _as_names(table.pop(names)).rename(layout.header[names] or None)
    table.columns = pd.Index([layout.header[field] or field for field in fields])
    if table.dtypes.iloc[0].kind != "f":
        raise _not_numbers(table, mark)
    return table


def parse(layout: Layout, fields: list[int], **options: Any) -> pd.DataFrame:
    """These fields of the body, in columns named by their positions."""
    width, delimiter = len(layout.header), layout.delimiter.replace(NO_DELIMITER, "\x1f")
    # pandas would cut long rows short in silence, so they spill into a column of their own.
    head = delimiter.join(map(str, range(width + 1))) + "\n"
    table = pd.read_csv(
        _Stream(_pieces(head, layout)),
        sep=delimiter,
        header=0,
        names=range(width + 1),
        usecols=[*fields, width],
        index_col=False,
        skipinitialspace=True,
        **options,
    )
    spill = table.pop(width)
    if (long_rows := np.flatnonzero(spill != "")).size:
        raise ValueError(
            f"There are more than {counted(width, 'field')} in {counted(long_rows.size, 'row')}, "
            f"first in row {long_rows[0] + 1:,} below the header, which goes on with "
            f"{examples(spill[long_rows[:1]])}. Put quotes around values that hold the delimiter."
        )
    return table


class _Stream(io.TextIOBase):
    """Hands pandas the text piece by piece. A StringIO would take four bytes a character."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces = filter(None, pieces)

    def read(self, size: int | None = -1) -> str:
        return next(self._pieces, "")


def _pieces(head: str, layout: Layout) -> Iterator[str]:
    yield head
    text, start = layout.text, layout.start
    while start < len(text):
        stop = text.find("\n", start + _PIECE) + 1 or len(text)
        piece, start = "\n{}\n".format(text[start:stop].removesuffix("\n")), stop
        if layout.skips_blank_rows:
            piece = re.sub(rf"\n{BLANK_ROW}(?=\n)", "", piece)
        if layout.header_line:
            piece = piece.replace("\ufeff", "").replace(f"\n{layout.header_line}", "\n")
        yield piece[1:]


def _parse_as(
    layout: Layout, types: dict[int, Any], missing: Sequence[str], mark: str = "."
) -> pd.DataFrame:
    """Fields of these types. If one of floats holds anything else, they all come as text."""
    _check_ending(layout)
    fields, types = sorted(types), types | {len(layout.header): object}
    gaps = {field: list(missing) for field in fields if types[field] is float}
    if gaps:
        with suppress(ValueError):
            return parse(
                layout, fields, dtype=types, decimal=mark, keep_default_na=False, na_values=gaps
            )
    return parse(layout, fields, dtype=types | dict.fromkeys(gaps, object), na_filter=False)


def _check_ending(layout: Layout) -> None:
    last = layout.text[layout.text.rfind("\n") + 1 :].strip(" ")
    shortest = min(map(len, layout.sample[:-1]), default=0)
    if (
        last.strip('\t,;"')
        and last.count(layout.delimiter) + 1 < shortest
        and last.count('"') % 2 == 0
    ):
        raise ValueError(f"The last row, {last[:60]!r}, lacks fields. Was the file cut short?")


def _not_numbers(table: pd.DataFrame, mark: str) -> ValueError:
    other_mark = ",."[mark == ","]
    for name, column in table.items():
        cells = column.unique()
        if wrong := [cell for cell in cells if other_mark in cell or not is_number_or_gap(cell)]:
            return ValueError(
                f"Column {name!r} should hold numbers with one kind of decimal mark, but has "
                f"{examples(wrong)}. Only the first column may hold names."
            )
    return ValueError("The matrix should hold plain numbers, and NA or nothing for a gap.")


def _as_names(cells: pd.Series) -> pd.Index:
    return pd.Index(np.fromiter(map(tidy, cells.to_numpy()), object, len(cells)), dtype=object)


def _fields_in_use(layout: Layout) -> list[int]:
    fields = [i for i, title in enumerate(layout.header) if title or any(layout.column(i))]
    if not fields:
        raise ValueError("The file has no values.")
    return fields


def _names_field(layout: Layout, request: Request, taken: list[int]) -> int | None:
    """The first field or, if it cannot hold names, the first with a different word in each row."""
    if request.names_column:
        return find_column(request.names_column, layout.header)
    if not request.with_names:
        return None
    first, *others = _fields_in_use(layout)
    cells = layout.column(first)
    if first not in taken and 2 * len(set(cells)) > len(cells) and not _are_measured(cells):
        return first
    for field in others:
        words = {cell for cell in layout.column(field) if not is_number_or_gap(cell)}
        if field not in taken and len(words) == len(layout.sample):
            return field
    return None if first in taken else first


def _are_measured(cells: list[str]) -> bool:
    return all(map(is_number_or_gap, cells)) and any(map(is_fraction, cells))


def _holds_names(layout: Layout, fields: list[int]) -> bool:
    cells, title = layout.column(fields[0]), layout.header[fields[0]]
    if len(fields) == 1:
        return False
    if (any(layout.header) and not title) or 2 * sum(map(is_number_or_gap, cells)) < len(cells):
        return True
    are_ids = all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)
    others = (cell for field in fields[1:] for cell in layout.column(field))
    return are_ids and (bool(_IDS_TITLE.fullmatch(title)) or any(map(is_fraction, others)))
