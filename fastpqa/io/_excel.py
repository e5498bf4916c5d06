"""Workbooks. A sheet becomes text, so that it is read exactly as its CSV export would be."""

import csv
import io
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from fastpqa._support.extras import require
from fastpqa._support.messages import Unclear, examples
from fastpqa.io._request import Request, find_column, plain

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_HEADER_ROWS = 200
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def sheet_as_text(path: Path, request: Request) -> str:
    calamine = require("python_calamine", extra="excel")
    workbook = calamine.CalamineWorkbook.from_path(path)
    titles = [x.name for x in workbook.sheets_metadata if x.typ == calamine.SheetTypeEnum.WorkSheet]
    if request.sheet is not None:
        titles = [titles[find_column(request.sheet, titles, "sheet")]]
    wanted = set(map(plain, request.columns))
    sheets = {x: rows for x in titles if (rows := _read_rows(workbook, x, path, wanted))}
    if not sheets:
        raise ValueError("The workbook is empty.")
    longest = max(sheets.values(), key=len)
    if wanted:
        chosen = [title for title, rows in sheets.items() if _has_columns(rows, wanted)]
    else:  # A much shorter sheet is taken for notes.
        chosen = [title for title, rows in sheets.items() if 2 * len(rows) > len(longest)]
    if len(chosen) > 1:
        raise Unclear(
            f"The sheets {examples(chosen, 20)} all fit. Save a matrix or an order as a file "
            "of its own.",
            sheet="To choose the sheet of labels",
        )
    rows = sheets[chosen[0]] if chosen else longest
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(map(_as_typed, row) for row in rows)
    return text.getvalue()


def _read_rows(workbook: Any, title: str, path: Path, wanted: set[str]) -> list[list[Any]]:
    is_ods = path.suffix.lower() == ".ods"
    sheet = workbook.get_sheet_by_name(title, load_merged_cells=not is_ods)
    merges = _merges_of_ods(path, title) if is_ods else sheet.merged_cell_ranges
    rows = sheet.to_python(skip_empty_area=False)
    # A label that is merged down several rows belongs to them all, and a column's name to the last.
    for (top, left), (bottom, _) in merges:
        covered = [row for row in rows[top : bottom + 1] if left < len(row)]
        value = covered[0][left] if covered else ""
        for row in covered:
            row[left] = value if row is covered[-1] or plain(str(value)) not in wanted else ""
    return list(dropwhile(lambda row: all(cell == "" for cell in row), rows))


def _merges_of_ods(path: Path, title: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """calamine reads those of other formats only."""
    with ZipFile(path) as archive:
        content = archive.read("content.xml")
    tables = fromstring(content).iter(f"{_ODS}table") if b"rows-spanned" in content else ()
    sheets = (table for table in tables if table.get(f"{_ODS}name") == title)
    top = 0
    for row in (row for sheet in sheets for row in sheet.iter(f"{_ODS}table-row")):
        left = 0
        for cell in row:
            if (height := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                yield (top, left), (top + height - 1, left)
            left += int(cell.get(f"{_ODS}number-columns-repeated", 1))
        top += int(row.get(f"{_ODS}number-rows-repeated", 1))


def _has_columns(rows: list[list[Any]], wanted: set[str]) -> bool:
    found = ({plain(str(_as_typed(cell))) for cell in row} for row in rows[:_HEADER_ROWS])
    return any(wanted <= cells for cells in found)


def _as_typed(cell: Any) -> Any:
    """A workbook stores the label 3 as 3.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
