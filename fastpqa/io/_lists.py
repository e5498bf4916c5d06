"""Files with one value a line: labels, or an order."""

import re

import numpy as np
import pandas as pd

from fastpqa._support.messages import Unclear, counted, examples
from fastpqa.io._cells import as_labels, counts_rows, is_number, is_number_or_gap, is_title, tidy
from fastpqa.io._layout import Layout, guess_layout, is_one_column, starts_with_header
from fastpqa.io._request import Request, no_column_chosen, plain
from fastpqa.io._rows import NO_DELIMITER, Kind, Rows, as_bytes

# In a shorter list, or one with more such classes, a class of one item on top is no surprise.
_LONG_LIST, _FEW_SINGLES = 20, 0.1


def read_labels(text: str, request: Request) -> pd.DataFrame:
    """A table of the one column. An empty line is a missing label."""
    if not request.no_header and not is_one_column(text, request.sep):
        header = guess_layout(text, True, request.sep).header
        raise no_column_chosen(header, no_header="If those are not column names")
    rows, lines = _read_lines(text)
    if not request.no_header and _starts_with_header(lines):
        lines = lines[1:].reset_index(drop=True).cat.remove_unused_categories()
    table = pd.DataFrame({"labels": as_labels(lines, request.missing)})
    table.attrs["skipped"] = rows.skipped()
    return table


def _read_lines(text: str) -> tuple[Rows, pd.Series]:
    rows = Rows(as_bytes(text), NO_DELIMITER, keeps_marked=True, quote="\0")
    if not (items := rows.items).size:
        raise ValueError("The file lists no items.")
    body = items[0] + np.flatnonzero(rows.kinds[items[0] : items[-1] + 1] <= Kind.BLANK)
    return rows, rows.column(body, 0).map(_unquoted, na_action="ignore").astype("category")


def _unquoted(line: str) -> str:
    """Not left to `Rows`, which would join the lines that follow a stray quote."""
    line = tidy(line)
    is_quoted = len(line) > 1 and line[0] == line[-1] == '"'
    return tidy(line[1:-1].replace('""', '"')) if is_quoted else line


def _starts_with_header(lines: pd.Series) -> bool:
    counts, first = lines.value_counts(sort=False).to_dict(), lines.iloc[0]
    mends = {
        "labels": "If it is a header or a title, to name the header",
        "no_header": "If it is a label",
    }
    if counts.pop(first) > 1 or not counts:  # Files joined end to end repeat their header.
        if counts and is_title(first) and np.diff(np.flatnonzero(lines == first)).min() > 1:
            raise Unclear(f"The first line, {first!r}, may be a header that is repeated.", **mends)
        return False
    are_numbers = all(map(is_number_or_gap, counts))
    if is_number_or_gap(first):
        return first == "0" and not any(map(is_number, counts))  # pandas' name for a lone column
    if are_numbers or is_title(first):
        return True
    if len(lines) > _LONG_LIST and list(counts.values()).count(1) < _FEW_SINGLES * len(lines):
        raise Unclear(f"The first line, {first!r}, occurs only once.", **mends)
    return False


def read_entries(text: str) -> tuple[list[str], list[str]]:
    """What an order file lists, perhaps under a header, and what was skipped."""
    if re.fullmatch(r"[ \n]*+\d[-+\d.eE\s,;]*+", text):  # R's write() puts five on a line.
        return text.replace(",", " ").replace(";", " ").split(), []
    if "\n" not in text.strip():
        raise ValueError("The file has just one line. Give each item a line of its own.")
    if is_one_column(text):
        rows, cells = _read_lines(text)
    else:
        layout = guess_layout(text, starts_with_header)
        rows, cells = layout.rows, layout.read(_field_of_order(layout))
    return list(filter(None, map(tidy, cells))), rows.skipped()


def _field_of_order(layout: Layout) -> int:
    """The first field that says more than the number of its row."""
    field = int(len(layout.header) > 1 and counts_rows(layout.column(0)))
    for other, title in enumerate(layout.header):
        cells = layout.column(other)
        if other == 0 or (other == field and not layout.header[0]):
            continue
        is_rank = other == field or plain(title) in ("order", "rank", "position")
        if is_rank and all(map(str.isdecimal, cells)) and cells != sorted(cells, key=int):
            raise Unclear(
                f"The order could be that of the rows, or that in column {title!r}. List the "
                "items alone.",
                sort_by="Or, with their ranks beside the labels",
            )
    return field


def as_order(entries: list[str], names: pd.Index) -> np.ndarray | pd.Index:
    """0-based positions, or item names."""
    n_items, has_names = len(names), not isinstance(names, pd.RangeIndex)
    known = names.astype(str) if has_names and names.dtype.kind != "O" else names

    def is_known(entry: str) -> bool:
        return has_names and bool((known == entry).any())

    if entries:
        first, is_spare = entries[0], len(entries) == n_items + 1
        is_header = is_spare or is_title(first) or first == "x"  # R's title
        # "0" is how pandas names a lone column.
        if (is_spare and first == "0") or (is_header and not (is_number(first) or is_known(first))):
            entries = entries[1:]
    if not entries:
        raise ValueError("The file lists no items.")
    order = pd.Index(entries, dtype=object)
    try:
        numbers = np.array(entries, float)
    except ValueError:
        return order
    positions = numbers - (numbers.min() == 1 and numbers.max() == n_items)
    if not is_known(entries[0]) or (rows := known.get_indexer_for(order)).min() < 0:
        return positions
    is_whole = np.array_equal(np.sort(positions), np.arange(n_items))
    if is_whole and not np.array_equal(rows, positions):
        raise Unclear(
            f"The {counted(len(entries), 'number')} ({examples(entries)}) could be positions or "
            "item names, and those give different orders. Sort the table by name.",
            sort_by="Or, with the order in one of its columns",
        )
    return order
