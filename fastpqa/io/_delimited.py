"""The columns of CSV, TSV and their relatives."""

import numpy as np
import pandas as pd

from fastpqa._support.messages import Unclear
from fastpqa.io._cells import (
    as_labels,
    is_fraction,
    is_number,
    is_number_or_gap,
    plain_decimal_mark,
    tidy,
)
from fastpqa.io._kernels import ROW_END
from fastpqa.io._layout import Layout, find_layout, guess_layout, starts_with_header
from fastpqa.io._request import Request, find_column, plain
from fastpqa.io._rows import parse_numbers

_EXACT_DIGITS = 15
_WHOLE = b"-0123456789%c" % ROW_END


def read_columns(text: str, request: Request) -> pd.DataFrame:
    """The requested columns as labels, but for sort keys that are plainly numbers."""
    if request.no_header:
        layout = guess_layout(text, False, request.sep, keeps_marked="1" in request.columns)
        layout = layout._replace(header=[str(i + 1) for i in range(len(layout.header))])
    else:
        layout = find_layout(text, request.columns, request.sep)
    fields = {name: _find_field(name, layout, request) for name in request.columns}
    columns = {}
    for name, field in fields.items():
        columns[name] = _read_numbers(layout, field, request) if name in request.keys else None
        if columns[name] is None:
            columns[name] = as_labels(layout.read(field), request.missing)
            _refuse_second_header(layout, field, columns[name])
    table = pd.DataFrame(columns)
    if (names := _names_field(layout, request, list(fields.values()))) is not None:
        table.index = read_names(layout, names)
    table.attrs["skipped"] = layout.rows.skipped()
    return table


def read_names(layout: Layout, field: int) -> pd.Index:
    cut = layout.rows.cut(layout.body, [field])
    names = cut.decode().split(chr(ROW_END))[:-1]
    names = names if cut.isascii() else list(map(tidy, names))
    return pd.Index(names, dtype=object, name=layout.header[field] or None)


def _find_field(name: str, layout: Layout, request: Request) -> int:
    by_number = {"no_header": "If there is no header, and columns go by number"}
    try:
        field = find_column(name, layout.header)
    except ValueError as error:
        if name.isdecimal() and not request.no_header:
            raise Unclear(str(error), **by_number) from None
        if list(map(plain, layout.column(0))).count(plain(name)) == 1:
            raise ValueError(f"{error} A row starts with {name!r}. Transpose the table.") from None
        raise
    is_value = name.isdecimal() and name in layout.column(field) and not request.no_header
    if is_value and not starts_with_header([layout.header, *layout.sample]):
        raise Unclear(f"{name!r} is a value too, so the first row may be an item.", **by_number)
    return field


def _refuse_second_header(layout: Layout, field: int, labels: pd.Series) -> None:
    """Exact repeats are gone. Below any other, the columns may mean something else."""
    titles, own = set(map(plain, layout.header)), plain(layout.header[field])
    for code, label in enumerate(labels.cat.categories[:10_000]):
        if len(label) > 1 and plain(label) in titles and not is_number(label):
            rows = layout.body[labels.cat.codes.to_numpy() == code]
            is_alone = rows.size == 1 and plain(label) == own
            cells = set(map(plain, layout.rows.cells(rows[0])))
            if is_alone or (len(cells) > 1 and cells <= titles):
                raise ValueError(
                    f"{layout.rows.shown(rows[0])} looks like a second header that differs from "
                    "the first. Give the joined files the same header and order of columns."
                )


def _read_numbers(layout: Layout, field: int, request: Request) -> pd.Series | None:
    """The column by pandas' quick parser, if that is sure to give the numbers their true order."""
    cut = layout.rows.cut(layout.body, [field])
    mark = plain_decimal_mark(layout.column(field))
    if mark is None and cut.translate(None, _WHOLE):
        return None
    dtype = float if mark else np.int64
    try:
        table = parse_numbers(cut, [field], request.missing, dtype=dtype, decimal=mark or ".")
    except (ValueError, OverflowError):
        return None
    numbers = table[field]
    if mark is None:
        return numbers
    # It drops digits after the 17th, counting leading zeros, and may be off in the last few bits.
    ordered = np.sort(numbers.to_numpy())
    ordered = ordered[ordered.searchsorted(-np.inf, "right") : ordered.searchsorted(np.inf)]
    steps = np.diff(ordered)
    is_near = steps < 1e-15 + 1e-14 * abs(ordered[1:])
    if not is_near.any():
        return numbers
    ends = np.flatnonzero(np.frombuffer(cut, np.uint8) == ROW_END)
    is_long = np.diff(ends, prepend=-1).max() > _EXACT_DIGITS + 1
    if is_long and steps[is_near].any():
        return None
    tied = np.unique(ordered[1:][(steps == 0) & (is_long | (ordered[1:] == 0))])
    if not tied.size:
        return numbers
    spellings = layout._replace(body=layout.body[numbers.isin(tied)]).read(field)
    return numbers if spellings.nunique() == tied.size else None


def _names_field(layout: Layout, request: Request, taken: list[int]) -> int | None:
    """The first field or, if it cannot hold names, the first with a different word in each row."""
    if request.names_column:
        return find_column(request.names_column, layout.header)
    if not request.with_names:
        return None
    first, *others = layout.fields_in_use()
    cells = layout.column(first)
    are_measured = all(map(is_number_or_gap, cells)) and any(map(is_fraction, cells))
    if first not in taken and 2 * len(set(cells)) > len(cells) and not are_measured:
        return first
    for field in others:
        words = {cell for cell in layout.column(field) if not is_number_or_gap(cell)}
        if field not in taken and len(words) == len(layout.sample):
            return field
    return None if first in taken else first
