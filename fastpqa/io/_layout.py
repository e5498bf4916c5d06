"""Find the delimiter and the header of a table as people save it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from statistics import fmean
from typing import NamedTuple, TypeVar

from fastpqa.io._cells import is_fraction, is_number, is_number_or_gap
from fastpqa.io._request import plain

NO_DELIMITER = "\0"
_NAMES_TITLE = re.compile(r"(?i)(cell|sample|item|gene)?[ ._]?(id|name|barcode|index)?s?")
# By preference. Decimal commas make a semicolon file look comma-separated too.
_DELIMITERS = "\t;,| "
_SAMPLE_ROWS, _FEWEST_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 20, 1 << 20
# A lone "" is how pandas writes a missing value in a table of one column.
BLANK_ROW = r'(?!""\n)(?:[ \t,;]|"")*+'
_Shape = TypeVar("_Shape", int, tuple[int, int])


class Row(NamedTuple):
    cells: list[str]
    start: int  # Where the row lies in the text.
    end: int


class Reading(NamedTuple):
    delimiter: str
    rows: list[Row]  # The first few that are not blank.


class Layout(NamedTuple):
    delimiter: str
    header: list[str]  # One name for each field of the body, "" where there is none.
    text: str
    sample: list[list[str]]  # The first rows of the body.
    start: int = 0  # Where the body starts in the text, which is too large to copy.
    skips_blank_rows: bool = False
    header_line: str | None = None  # Files that were joined end to end repeat it.

    def column(self, field: int) -> list[str]:
        """The sample's cells in one field."""
        return [row[field].strip() for row in self.sample if field < len(row)]

    def counts_rows(self, field: int) -> bool:
        """Whether this field just numbers the rows, as R and pandas do by default."""
        cells = self.column(field)
        return any(cells == [str(i + first) for i in range(len(cells))] for first in (0, 1, 2))


def find_layout(text: str, wanted: Sequence[str] = ()) -> Layout:
    """The layout of a table whose header should have the `wanted` columns."""
    readings, names = _readings(text), set(map(plain, wanted))
    best = _best(readings)
    for reading in readings if names else ():
        rows = reading.rows
        hits = [len(names.intersection(map(plain, row.cells))) for row in rows]
        found = [
            i
            for i, row in enumerate(rows)
            if hits[i]
            # "id,cell type" has no column "type", though spaces would split one off.
            and (reading is best or best.delimiter not in "".join(row.cells))
            and _fits_as_header(rows, i)
            and not _is_data(rows, i)
        ]
        if found:
            header = max(found, key=lambda i: (hits[i], not _is_title(rows[i])))
            return _layout(text, reading, header + 1)
    # No luck, so guess, for a message that lists the real columns.
    least = min(2, max(map(_filled, best.rows)) - 1)
    header = next(i for i, row in enumerate(best.rows) if _filled(row) >= least)
    return _layout(text, best, header + 1)


def find_headless_layout(text: str) -> Layout:
    """The layout of a table without a header. Its columns are named 1, 2 and so on."""
    layout = _layout(text, _best(_readings(text)), 0, has_header=False)
    return layout._replace(header=[str(i + 1) for i in range(len(layout.header))])


def find_matrix_layout(text: str) -> Layout:
    """The layout of a table of numbers, which may lack a header or have row names."""
    for reading in _readings(text):
        rows = reading.rows
        shapes = [(len(row.cells), sum(map(is_number, _values(row)))) for row in rows]
        width, n_numbers = usual = _commonest(shapes)
        if not n_numbers:
            continue
        first = body = shapes.index(usual)
        # Rows with a gap or a slip in them are data too, and must not pass for the header.
        while first and len(rows[first - 1].cells) == width and not _has_titles(rows[first - 1]):
            first -= 1
        first = first or next(i for i, row in enumerate(rows) if i == body or not _is_title(row))
        if _has_numbers_as_titles(rows[first:]):
            return _layout(text, reading, first + 1)
        has_header = first > 0 and len(rows[first - 1].cells) >= width - 1
        return _layout(text, reading, first, has_header)
    return find_layout(text)


def is_one_column(text: str) -> bool:
    """Whether the lines are single values, even if some of them have a comma."""
    is_spaced = re.search(r'^"[^"\n]*" +\S', text[:10_000], re.MULTILINE)  # R's write.table
    return not is_spaced and _best(_readings(text)).delimiter == NO_DELIMITER


def _readings(text: str) -> list[Reading]:
    """One for each delimiter that splits the first rows evenly, best first, then one for none."""
    ranked = []
    for delimiter in _DELIMITERS:
        rows = _first_rows(text, delimiter)
        width = _usual_width(rows)
        fits = [len(row.cells) == width for row in rows]
        evenness = max(fmean(fits), fmean(fits[len(fits) // 2 :]))  # Titles come first.
        if width > 1 and evenness > 0.5:
            ranked.append(((delimiter == " ", evenness < 0.9), Reading(delimiter, rows)))
    ranked.sort(key=lambda entry: entry[0])
    return [*(x for _, x in ranked), Reading(NO_DELIMITER, _first_rows(text, NO_DELIMITER))]


def _best(readings: list[Reading]) -> Reading:
    """Labels have spaces in them, so it takes a known header or numbers to split there."""
    return next(reading for reading in readings if reading.delimiter != " ")


def _first_rows(text: str, delimiter: str) -> list[Row]:
    start = end = 0

    def next_line(match: re.Match[str]) -> str:
        nonlocal end
        end = match.end()
        return match[0].strip() if delimiter == " " else match[0]

    rows, is_blank = [], re.compile(BLANK_ROW + r"\n?").fullmatch
    lines = map(next_line, re.finditer(r".*\n|.+", text))
    with suppress(csv.Error):  # A field too long to be one: this is not the delimiter.
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            if cells and not is_blank(text, start, end):
                rows.append(Row(cells, start, end))
            start = end
            if len(rows) >= (_SAMPLE_ROWS if end < _SAMPLE_CHARACTERS else _FEWEST_SAMPLE_ROWS):
                break
    return rows or [Row([""], 0, 0)]


def _commonest(shapes: Iterable[_Shape]) -> _Shape:
    counts = Counter(shapes)
    return max(counts, key=lambda shape: (counts[shape], shape))


def _usual_width(rows: list[Row]) -> int:
    return _commonest(len(row.cells) for row in rows)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _is_title(row: Row) -> bool:
    return _filled(row) < 2 and (len(row.cells) == 1 or not row.cells[-1].strip())


def _fits_as_header(rows: list[Row], i: int) -> bool:
    below, length = rows[i + 1 :], len(rows[i].cells)
    if not below or length >= (width := _usual_width(below)):
        return True
    # "CD4 T" under "type" is one label, unless "CD4" can be one of R's row names.
    names = {row.cells[0] for row in below if len(row.cells) == width}
    return length == width - 1 and (length > 1 or len(names) == len(below))


def _is_data(rows: list[Row], i: int) -> bool:
    """Whether this row lies below the header, and just has a value that names a wanted column."""
    cells = rows[i].cells
    if i == 0 or (len(cells) > 1 and all(map(_is_title, rows[:i]))):
        return False
    others = (
        row.cells for row in rows[1:i] + rows[i + 1 :] if len(cells) == 1 or row.cells != cells
    )
    return any(
        above.strip() and is_number(cell)
        for above, cell in zip(rows[i - 1].cells, cells, strict=False)
    ) or any(a == b and a.strip() for row in others for a, b in zip(cells, row, strict=False))


def _values(row: Row) -> list[str]:
    """Some cells of a row of a matrix, without the one that may be its name."""
    return row.cells[1:200] or row.cells


def _has_titles(row: Row) -> bool:
    values = _values(row)
    return sum(not is_number_or_gap(cell) for cell in values) > sum(map(is_number, values))


def _has_numbers_as_titles(rows: list[Row]) -> bool:
    """Whether the first row is a header, of times or of the numbers that pandas gives columns."""
    cells, name = rows[0].cells, rows[-1].cells[0].strip()
    counting = [str(i) for i in range(len(cells))]
    if not cells[0].strip():
        return bool(name) and not is_fraction(name)
    if is_number(cells[0]):
        return cells == counting
    is_counting = len(cells) > 2 and cells[1:] == counting[:-1]
    return is_counting or bool(_NAMES_TITLE.fullmatch(cells[0]))


def _layout(text: str, reading: Reading, first: int, has_header: bool = True) -> Layout:
    """The body starts at row `first`, and the header is the row before."""
    below = reading.rows[first:]
    if below and {cell.strip() for cell in below[0].cells} - {"group", "numeric"} == {"TYPE"}:
        below = below[1:]  # The Single Cell Portal's second header.
    if not below:
        raise ValueError("The file has a header but no rows.")
    width, header, line = _usual_width(below), [], None
    if has_header:
        titles = reading.rows[first - 1]
        header = [cell.strip() for cell in titles.cells]
        if width > 1:
            below = [row for row in below if row.cells != titles.cells] or below
            line = text[titles.start : titles.end]
        if len(header) == width + 1 and header[0] == "#":  # numpy.savetxt
            del header[0]
        if len(header) == width - 1 and any(row.cells[-1].strip() for row in below):
            header.insert(0, "")  # R gives its row names no header field.
    header += [""] * (width - len(header))
    sample = [row.cells for row in below]
    return Layout(reading.delimiter, header, text, sample, below[0].start, True, line)
