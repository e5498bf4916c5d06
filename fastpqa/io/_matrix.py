"""Tables of numbers with a row for each item."""

import pandas as pd

from fastpqa._support.messages import examples
from fastpqa.io._cells import (
    counts_rows,
    decimal_mark,
    is_fraction,
    is_number,
    is_number_or_gap,
    titles_names,
)
from fastpqa.io._delimited import read_names
from fastpqa.io._layout import Layout, Sample, guess_layout, starts_with_header
from fastpqa.io._request import MISSING, plain
from fastpqa.io._rows import parse_numbers


def find_layout(text: str, sep: str | None = None) -> Layout:
    def has_header(sample: Sample) -> bool:
        return sample[0] == list(map(str, range(len(sample[0])))) or starts_with_header(sample)

    return guess_layout(text, has_header, sep, "#%", of_numbers=True)


def read_matrix(layout: Layout, names_title: str | None = None) -> pd.DataFrame:
    """The numbers, indexed by the column of names if there is one."""
    fields = layout.fields_in_use()
    columns = [layout.column(field) for field in fields]
    if len(fields) > 2 and counts_rows(columns[0]) and are_words(columns[1]):
        del fields[0], columns[0]  # Row numbers before the names
    place = find_names([layout.header[field] for field in fields], columns, names_title)
    names = None if place is None else read_names(layout, fields.pop(place))
    table = read_numbers(layout, fields)
    if names is not None:
        table.index = names
    table.attrs["skipped"] = layout.rows.skipped()
    return table


def read_numbers(layout: Layout, fields: list[int]) -> pd.DataFrame:
    sample = [cell for field in fields[:200] for cell in layout.column(field) if is_number(cell)]
    mark = decimal_mark(sample, "the matrix")
    cut = layout.rows.cut(layout.body, fields)
    try:
        table = parse_numbers(cut, fields, MISSING, dtype=float, decimal=mark)
    except ValueError:
        raise _not_numbers(layout, fields, mark) from None
    # Leading zeros cost pandas' parser digits, which matters if all the numbers are small.
    if 0 < max((abs(float(cell.replace(",", "."))) for cell in sample), default=0) < 1e-3:
        table = parse_numbers(cut.replace(b",", b"."), fields, MISSING, dtype=object).astype(float)
    table.columns = pd.Index([layout.header[field] or field + 1 for field in fields])
    return table


def find_names(titles: list[str], columns: Sample, names_title: str | None) -> int | None:
    """Which column holds the names, from the first cells of each."""
    if len(columns) == 1:
        return None
    if names_title and plain(names_title) in (spelled := list(map(plain, titles))):
        return spelled.index(plain(names_title))
    if (any(titles) and not titles[0]) or are_words(columns[0]):
        return 0
    for place in [*range(len(columns))[:200], len(columns) - 1]:
        if are_words(columns[place]) and len(set(columns[place])) == len(columns[place]):
            return place
    are_ids = all(map(str.isdigit, columns[0])) and len(set(columns[0])) == len(columns[0])
    others = (cell for cells in columns[1:] for cell in cells)
    return 0 if are_ids and (titles_names(titles[0]) or any(map(is_fraction, others))) else None


def are_words(cells: list[str]) -> bool:
    return 2 * sum(map(is_number_or_gap, cells)) < len(cells)


def _not_numbers(layout: Layout, fields: list[int], mark: str) -> ValueError:
    other_mark = ",."[mark == ","]
    for field in fields:
        name, cells = layout.header[field] or field + 1, layout.read(field).cat.categories
        if words := [cell for cell in cells if not is_number_or_gap(cell)]:
            return ValueError(
                f"Column {name!r} should hold numbers, but has {examples(words)}. Keep only the "
                "numbers and one column of names."
            )
        if others := [cell for cell in cells if other_mark in cell]:
            return ValueError(f"Column {name!r} has {examples(others)}. Use one decimal mark.")
    return ValueError("The matrix should hold plain numbers, and NA or nothing for a gap.")
