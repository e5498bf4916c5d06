"""Cells of text as labels, sort keys or numbers."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Context, Decimal

import numpy as np
import pandas as pd

from fastpqa._support.messages import Unclear, examples
from fastpqa.io._request import MISSING

_NAMES_TITLE = re.compile(
    r"(?i:(.*[ ._-]|cell|sample|item|gene|row)?(id|name|barcode|index)s?"
    r"|(cell|sample|item|gene|row)s?)|.*[a-z](ID|Id)"
)
_LABELS_TITLE = re.compile(
    r"v1|(cell|sample|item|gene)?[ ._]?"
    r"(label|class|type|cluster|group|category|annotation|order|position)(e?s)?"
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_SUBCLUSTER = re.compile(r"\d+(_\d+)+|\d+[a-z]")
_ISO_DATE = re.compile(r"\d{4}[-/]\d\d\b")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
# Text whose order would be lost in silence, and what to do about it.
_UNSORTABLE = {
    r"\d{1,2}([./-])\d{1,2}\1\d{2,4}\b.*": (
        "dates such as {}, which could have the day or the month first. Save them as 2024-01-31."
    ),
    rf"(?i)(\d{{1,2}}[ -]{_MONTH}([ -]\d{{2,4}})?|{_MONTH}[ -](\d{{1,2}},? )?\d{{2,4}})\b.*": (
        "dates such as {}. Save them as 2024-01-31."
    ),
    r"\d{4}([-/](\d\d[-/])?[Xx?]{2}.*|[- ]?[WQ]\d\d?)": (
        "partial dates such as {}. Save them as years, as decimal years or as 2024-01-31."
    ),
    r"\d+:\d\d(:\d\d)?": "times such as {}. Save them as numbers.",
    r"(?!\d+$)[-+\u2212$€£]?\s*\d[\d.,' \u00a0\u202f]*[%$€£]?": (
        "formatted numbers such as {}. Save them plain."
    ),
}


def tidy(cell: str) -> str:
    cell = cell.strip()
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell)


def titles_names(cell: str) -> bool:
    return bool(_NAMES_TITLE.fullmatch(cell.lstrip("# ")))


def is_title(cell: str) -> bool:
    return titles_names(cell) or bool(_LABELS_TITLE.fullmatch(cell.casefold()))


def counts_rows(cells: list[str]) -> bool:
    """Whether these just number the rows, as R and pandas do by default."""
    return any(cells == [str(i + first) for i in range(len(cells))] for first in (0, 1, 2))


def is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return False
    return cell.isascii() and "_" not in cell


def is_number_or_gap(cell: str) -> bool:
    return cell.strip() in MISSING or is_number(cell)


def is_fraction(cell: str) -> bool:
    return is_number(cell) and float(cell.replace(",", ".")) % 1 > 0


def plain_decimal_mark(cells: list[str]) -> str | None:
    """The first point or comma in these numbers that cannot be marking thousands."""
    plain = (cell for cell in cells if is_number(cell) and not _THOUSANDS.fullmatch(cell))
    return next((mark for cell in plain for mark in ".," if mark in cell), None)


def decimal_mark(numbers: Sequence[str], place: str) -> str:
    """The mark that these numbers use, unless it could be marking thousands."""
    mark = "," if any("," in cell for cell in numbers) else "."
    is_mixed = mark == "," and any("." in cell for cell in numbers)
    # A point is the usual mark, so only hundreds beside it raise doubt.
    fewest_digits = 1 if mark == "," else 3
    if is_mixed or (
        all(_THOUSANDS.fullmatch(cell) for cell in numbers if mark in cell)
        and any(mark in cell for cell in numbers)
        and any(fewest_digits <= len(cell) <= 3 and cell.isdigit() for cell in numbers)
    ):
        raise ValueError(
            f"In {place}, the {mark!r} of {examples([x for x in numbers if mark in x])} could mark "
            "decimals or thousands. Save the numbers with one decimal mark and no thousands "
            "separator."
        )
    return mark


def as_labels(cells: pd.Series, missing: Sequence[str]) -> pd.Series:
    """Categories of cells as labels: as typed, but for the spaces around them."""
    codes, spellings, gaps = cells.cat.codes.to_numpy(), cells.cat.categories, set(missing)
    tidied = (None if (label := tidy(cell)) in gaps else label for cell in spellings.tolist())
    merged, labels = pd.factorize(np.fromiter(tidied, object, len(spellings)))
    categories = pd.Index(labels, dtype=object)
    return pd.Series(
        pd.Categorical.from_codes(merged.astype(codes.dtype)[codes], categories), cells.index
    )


def as_sort_key(labels: pd.Series, name: str, may_rank: bool = True) -> pd.Series:
    """Numbers or dates if that is what `as_labels` found, else the labels, which have no order."""
    cells, place = labels.cat.categories, f"column {name!r}"
    are_numbers = np.fromiter(map(is_number, cells.tolist()), bool, len(cells))
    if _are_all_read(cells, are_numbers, name, "numbers"):
        decimal_mark(cells.tolist(), place)
        values = _in_order([cell.replace(",", ".") for cell in cells.tolist()], may_rank)
    else:
        dates = cells.where([bool(_ISO_DATE.match(cell)) for cell in cells.tolist()])
        values = pd.to_datetime(dates, format="ISO8601", utc=True, errors="coerce").tz_convert(None)
        for pattern, mend in _UNSORTABLE.items():
            found = [cell for cell in cells[values.isna()][:200] if re.fullmatch(pattern, cell)]
            if 2 * len(found) > min(values.isna().sum(), 200):
                raise ValueError(f"Column {name!r} holds {mend.format(examples(found))}")
        if not _are_all_read(cells, values.notna(), name, "dates"):
            return labels
    return pd.Series(
        values.take(labels.cat.codes, allow_fill=True, fill_value=np.nan), labels.index
    )


def _in_order(numbers: list[str], may_rank: bool) -> pd.Index:
    """The numbers or, where floats could not tell them apart, their ranks."""
    values = pd.Index(np.array(numbers, object).astype(float))
    if values.is_unique or not may_rank:
        return values
    context = Context(traps=[])
    ranks = pd.factorize(np.array([Decimal(x, context) for x in numbers]), sort=True)[0]
    return pd.Index(np.where(np.isfinite(values), ranks, np.nan))


def _are_all_read(cells: pd.Index, are_read: np.ndarray, name: str, kind: str) -> bool:
    """Whether the cells are of this kind. It is an error if most are and a few are not."""
    others = cells[~are_read].tolist()
    if not others:
        return True
    if 2 * len(others) > len(cells) or len(cells) < 3 or all(map(_SUBCLUSTER.fullmatch, others)):
        return False
    raise Unclear(
        f"Column {name!r} holds {kind}, but also {examples(others)}.",
        missing="If those mean no value",
    )
