"""Find the delimiter and the header of a table, and check every row against them."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from fastpqa._support.messages import Unclear, counted
from fastpqa.io._cells import is_fraction, is_number, is_number_or_gap, titles_names
from fastpqa.io._request import plain
from fastpqa.io._rows import NO_DELIMITER, Kind, Rows, as_bytes

Sample = list[list[str]]  # The cells of the first rows
# By preference. Decimal commas make a semicolon file look comma-separated too.
_DELIMITERS = "\t;,| "
_DELIMITER_NAMES = {"tab": "\t", r"\t": "\t", "space": " ", "none": NO_DELIMITER}
_SAMPLE_ROWS, _FEWEST_SAMPLE_ROWS, _SAMPLE_BYTES = 200, 20, 1 << 20
_HEAD = rb"(?:[#%%].*\n){0,10000}+(?:\n*+.++\n){0,%d}"
# Under the headers of the Single Cell Portal, Orange and R's tibbles
_TYPES = re.compile(
    r"((type|group|numeric|categorical|string|text|discrete|continuous|time|<[a-z]{3,4}>|)\t){2,}"
    r"|([cdst]\t){3,}"
)
_ROLES = re.compile(r"(?=.*(class|meta|ignore|weight))((class|meta|ignore|weight|[cmiw]|)\t){2,}")
# cBioPortal has four lines about the columns, of which the first may pass for the header.
_PORTAL_HEADERS = re.compile(rb"(#.*\n){2}#(STRING|NUMBER|BOOLEAN)\b.*\n(#.*\n)*.*\n")


class Layout(NamedTuple):
    rows: Rows
    header: list[str]  # One name for each field of the body, "" where there is none.
    body: np.ndarray  # The rows that are items.
    sample: Sample

    def column(self, field: int) -> list[str]:
        return [row[field] for row in self.sample]

    def read(self, field: int) -> pd.Series:
        return self.rows.column(self.body, field)

    def fields_in_use(self) -> list[int]:
        return [i for i, title in enumerate(self.header) if title or any(self.column(i))] or [0]


def find_layout(
    text: str, wanted: Sequence[str], sep: str | None = None, marks: str = "#"
) -> Layout:
    """The layout whose header has the `wanted` names or, if none has, the likeliest one."""
    data, names = as_bytes(text), set(map(plain, wanted))
    heads, found = _heads(data, sep, marks), []
    for head in heads:
        lines = {row: head.cells(row) for row in range(head.widths.size)}
        for row, cells in lines.items():
            hits = len(names.intersection(map(plain, cells)))
            # "id,cell type" has no column "type", though spaces would split one off.
            is_half = head is not heads[0] and heads[0].delimiter in head.line(row)
            if hits and not is_half and _could_be_header(head, lines, row):
                is_exact = not set(wanted).isdisjoint(cells)
                rank = hits, not _is_title(cells), head.kinds[row] == Kind.ITEM, is_exact
                found.append((rank, head, row))
    if not found:
        return guess_layout(text, True, sep, marks)
    _, head, row = max(found, key=lambda entry: entry[0])
    return _layout(data, head, row, True, plain(head.cells(row)[0]) in names)


def guess_layout(
    text: str,
    header: bool | Callable[[Sample], bool],
    sep: str | None = None,
    marks: str = "#",
    *,
    keeps_marked: bool = False,
    of_numbers: bool = False,
) -> Layout:
    """The layout where no name points to the header. `header` says if there is one, or tells."""
    data = as_bytes(text)
    heads = _heads(data, sep, marks, keeps_marked)
    even = [head for head in heads if _splits(head) and not _only_ends_lines(head)] or heads[:1]
    head = next((head for head in even if of_numbers and _has_numbers(head)), even[0])
    lines = {row: head.cells(row) for row in head.items.tolist()}
    fitting = [row for row, cells in lines.items() if len(cells) == head.width]
    first = start = next((x for x in fitting if not _is_title(lines[x])), min(fitting, default=0))
    while start - 1 in lines and not _is_title(lines[start - 1]):
        start -= 1  # Whatever touches the table must fit it, or be above its header.
    if header is False or not fitting:
        return _layout(data, head, start, False, keeps_marked)
    tells = starts_with_header if header is True else header
    below = fitting[fitting.index(first) :]
    sample = [lines[row] for row in below]
    above = max(first - 1, 0)
    is_commented = above not in lines and head.widths[above] == head.width and head.delimiter != " "
    if sample[2:] and "" in sample[0][1:] and all(sample[1][1:]) and tells(sample[1:]):
        return _layout(data, head, below[1], True)  # Above it are titles of several columns each.
    if tells(sample):
        return _layout(data, head, first, True)
    if (start < first or is_commented) and tells([head.cells(above), *sample]):
        return _layout(data, head, above, True)
    if header is True:
        start = above if is_commented and head.kinds[above] == Kind.MARKED else first
    return _layout(data, head, start, header is True)


def starts_with_header(sample: Sample) -> bool:
    """Whether the first row is plainly unlike the rest."""
    first, *rest = sample
    if not rest or len(first) < len(rest[0]):  # R gives its row names no title.
        return bool(rest) and len(first) == len(rest[0]) - 1 and not any(map(is_fraction, first))
    used = [column for column in zip(*sample, strict=False) if any(column)] or [("",)]
    (corner, *names), titles = used[0], [column[0] for column in used]
    over_numbers = [x[0] for x in used[:200] if 2 * sum(map(is_number, x[1:])) > len(rest)]
    n_words = sum(not is_number_or_gap(title) for title in over_numbers)
    counting = list(map(str, range(len(titles))))  # pandas' titles
    return (
        n_words > sum(map(is_number, over_numbers))
        or (not corner and not any(map(is_fraction, names)))
        or (titles_names(corner) and corner not in names)
        or (titles == counting and not all(map(str.isdecimal, names)))
        or (len(titles) > 2 and not is_number(corner) and titles[1:] == counting[:-1])
        or (len(names) > 2 and titles[1 : len(names) + 1] == names and not is_number(corner))
    )


def is_one_column(text: str, sep: str | None = None) -> bool:
    """Whether the lines are single values, even if some of them have a comma."""
    is_spaced = re.search(r'^"[^"\n]*" +\S', text[:10_000], re.MULTILINE)  # R's write.table
    head = _heads(as_bytes(text[: 4 * _SAMPLE_BYTES]), sep, "#")[0]
    return not is_spaced and head.delimiter == NO_DELIMITER


def _heads(data: bytes, sep: str | None, marks: str, keeps_marked: bool = False) -> list[Rows]:
    """The first rows under each delimiter, best first. Labels have spaces, so those come last."""
    limits = (_SAMPLE_ROWS, _SAMPLE_BYTES), (_FEWEST_SAMPLE_ROWS, len(data))
    heads = (re.compile(_HEAD % rows).match(data, 0, size) for rows, size in limits)
    data = data[: max(head.end() for head in heads if head)] or b"\n"
    if sep is not None:
        delimiter = _DELIMITER_NAMES.get(sep, sep)
        if len(delimiter.encode()) != 1 or delimiter == '"':
            raise ValueError(f"A delimiter is one ASCII character, tab, space or none: {sep!r}.")
        return [Rows(data, delimiter, marks, keeps_marked)]
    found = [Rows(data, x, marks, keeps_marked) for x in _DELIMITERS if x.encode() in data]
    even = sorted((x for x in found if _splits(x) and x.delimiter != " "), key=_is_ragged)
    return [
        *even,
        Rows(data, NO_DELIMITER, marks, keeps_marked),
        *(x for x in found if x not in even),
    ]


def _splits(head: Rows) -> bool:
    return head.width > 1 and head.evenness > 0.5


def _only_ends_lines(head: Rows) -> bool:
    return all(_is_title(head.cells(row)) for row in head.items)


def _is_ragged(head: Rows) -> bool:
    return head.evenness < 0.9


def _has_numbers(head: Rows) -> bool:
    return any(is_number(cell) for row in head.items[-3:] for cell in head.cells(row))


def _is_title(cells: list[str]) -> bool:
    return sum(map(bool, cells)) < 2 and (len(cells) == 1 or not cells[-1])


def _could_be_header(head: Rows, lines: dict[int, list[str]], row: int) -> bool:
    """False for a title that has a wanted name, and for an item whose value is one."""
    cells, items = lines[row], head.items.tolist()
    above, below = [lines[x] for x in items if x < row], [lines[x] for x in items if x > row]
    if len(cells) == 1 and head.delimiter != NO_DELIMITER:
        # "CD4 T" under "type" is one label, unless "CD4" can be one of R's row names.
        return not above and {len(x) for x in below} == {2} and len(dict(below)) == len(below)
    if not above and head.delimiter != " " and head.kinds[row] == Kind.ITEM:
        return True
    if len(cells) < head.width - 1 or (head.delimiter == " " and len(cells) > head.width + 1):
        return False
    if len(cells) == 1:
        return not above or cells not in below + above
    full = [lines[x] for x in range(row) if len(lines[x]) == head.width and not _is_title(lines[x])]
    others = (other for other in above + below if other != cells)
    # An item has a number where a title stands, a value of another row, or one value twice.
    return not full or not (
        any(title and is_number(cell) for title, cell in zip(full[-1], cells, strict=False))
        or any(a == b != "" for other in others for a, b in zip(cells, other, strict=False))
        or len({*cells, ""}) <= sum(map(bool, cells)) <= len(set(full[0]))
    )


def _layout(
    data: bytes, head: Rows, first: int, has_header: bool, keeps_marked: bool = False
) -> Layout:
    """The table that starts at row `first`."""
    rows = Rows(data, head.delimiter, head.marks, keeps_marked)
    rows.kinds[:first][rows.kinds[:first] == Kind.ITEM] = Kind.TITLE_LINE
    if has_header:
        _mark_headers(rows, first)
    body, header = rows.items, rows.cells(first) if has_header else []
    if not body.size:
        raise ValueError("The file has no rows below its header and comments.")
    if header[:1] == ["#"] and len(header) == rows.width + 1:  # numpy.savetxt
        del header[0]
    width = _check_rows(rows, body, header)
    n_sampled = np.searchsorted(rows.starts[body[:_SAMPLE_ROWS]], _SAMPLE_BYTES)
    sample = [rows.cells(row) for row in body[: max(n_sampled, _FEWEST_SAMPLE_ROWS)]]
    if has_header and len(header) < width and _has_row_names(rows, body, header, sample):
        header.insert(0, "")
    return Layout(rows, (header + [""] * width)[:width], body, sample)


def _mark_headers(rows: Rows, header: int) -> None:
    """The header, the rows of types below it, and their repeats in files joined end to end."""
    rows.kinds[header] = Kind.HEADER
    below = rows.items[:2].tolist()
    texts = ["\t".join([*rows.cells(row), ""]).lower() for row in below] + ["", ""]
    n_types = 2 if _ROLES.fullmatch(texts[1]) else int(bool(_TYPES.fullmatch(texts[0])))
    for row in [header, *below[:n_types]]:
        found = rows.repeats(row)
        # In a lone column, a run of them is a class that has the column's name.
        if row != header or rows.width > 1 or 1 not in np.diff(found, prepend=row):
            rows.kinds[found] = Kind.REPEATED_HEADER if row == header else Kind.TYPE_ROW
    rows.kinds[below[:n_types]] = Kind.TYPE_ROW
    if portal := _PORTAL_HEADERS.match(rows.data):
        rows.kinds[header + 1 : np.searchsorted(rows.starts, portal.end())] = Kind.TYPE_ROW


def _check_rows(rows: Rows, body: np.ndarray, header: list[str]) -> int:
    """The number of fields that every row has."""
    for row in body[rows.is_broken[body]]:
        text = rows.line(row)
        lines = list(filter(None, text.split("\n")))
        n_whole = sum(line.count(rows.delimiter) == rows.width - 1 for line in lines)
        if text.count('"') % 2 or 2 * n_whole > len(lines):
            raise ValueError(
                f"{rows.shown(row)} opens a quote that runs on into other rows or to the end. "
                "Remove the quote or close it. Or was the file cut short?"
            )
    widths, n_titled = rows.widths[body], len("\0".join(header).rstrip("\0").split("\0"))
    width = len(header) if np.any(widths == len(header)) else max(rows.width, n_titled)
    if (misfits := body[widths != width]).size:
        raise _misfit(rows, misfits, width)
    return width


def _has_row_names(rows: Rows, body: np.ndarray, header: list[str], sample: Sample) -> bool:
    """Rows are longer than their header if R put names before them, or a delimiter ends them."""
    spare = range(len(header), len(sample[0]))
    could_be = len(spare) == 1 and len({row[0] for row in sample}) == len(sample)
    n_cells = body.size * len(spare)  # An empty one is cut to one byte, its end mark.
    is_filled = any(row[-1] for row in sample) or len(rows.cut(body, spare)) > n_cells
    if is_filled and not could_be:
        raise _misfit(rows, body, len(header))
    if could_be and not is_filled and rows.delimiter in "\t " and not titles_names(header[0]):
        raise ValueError(
            "Each row has one field more than the header, and ends in an empty one. If the rows "
            "start with names, give those a title. If not, end the header with a delimiter too."
        )
    return is_filled


def _misfit(rows: Rows, misfits: np.ndarray, width: int) -> Unclear:
    found = rows.widths[misfits[0]]
    mend = (
        "Put quotes around values that hold the delimiter."
        if found > width
        else "Was the file cut short? If not, fill the line, or start it with # to skip it."
    )
    return Unclear(
        f"{rows.shown(misfits[0])} has {counted(found, 'field')} where the table has {width:,} "
        f"({counted(misfits.size, 'such line')}). {mend}",
        sep=f"If the delimiter is not {rows.delimiter!r}",
    )
