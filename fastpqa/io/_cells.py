"""Cells of text as labels, sort keys or numbers."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fastpqa._support.messages import Unclear, examples
from fastpqa.io._request import MISSING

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
    r"\d+:\d\d(:\d\d)?": "times such as {}. Save them as numbers.",
    r"(?!\d+$)[-+\u2212$€£]?\s*\d[\d.,' \u00a0\u202f]*[%$€£]?": (
        "formatted numbers such as {}. Save them plain."
    ),
}


def tidy(cell: str) -> str:
    cell = cell.strip()
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell)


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


def has_decimal_point(cell: str) -> bool:
    """Whether this is a number with a point that cannot be marking thousands."""
    return "." in cell and is_number(cell) and not _THOUSANDS.fullmatch(cell)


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
    """Labels as typed, but for the spaces around them."""
    codes, spellings = pd.factorize(cells)
    gaps = set(missing)
    tidied = (None if (label := tidy(cell)) in gaps else label for cell in spellings.tolist())
    merged, labels = pd.factorize(np.fromiter(tidied, object, len(spellings)))
    categories = pd.Index(labels, dtype=object)
    return pd.Series(pd.Categorical.from_codes(merged[codes], categories), cells.index)


def as_sort_key(labels: pd.Series, name: str) -> pd.Series:
    """Numbers or dates if that is what `as_labels` found, else the labels, which have no order."""
    cells, place = labels.cat.categories, f"column {name!r}"
    spelled = np.array([cell.replace(",", ".") for cell in cells.tolist()], object)
    values = pd.Index(pd.to_numeric(spelled, errors="coerce"), dtype=float)
    if _are_all_read(cells, values, name, "numbers"):
        decimal_mark(cells.tolist(), place)
    else:
        sample = cells[:200]
        dates = cells.where([bool(_ISO_DATE.match(cell)) for cell in cells.tolist()])
        values = pd.to_datetime(dates, format="ISO8601", utc=True, errors="coerce").tz_convert(None)
        if not _are_all_read(cells, values, name, "dates"):
            for pattern, mend in _UNSORTABLE.items():
                if 2 * sum(bool(re.fullmatch(pattern, cell)) for cell in sample) > len(sample):
                    raise ValueError(f"Column {name!r} holds {mend.format(examples(cells))}")
            return labels
    return pd.Series(
        values.take(labels.cat.codes, allow_fill=True, fill_value=np.nan), labels.index
    )


def _are_all_read(cells: pd.Index, values: pd.Index, name: str, kind: str) -> bool:
    """Whether the cells are of this kind. It is an error if most are and a few are not."""
    others = [cell for cell in cells[values.isna()].tolist() if cell.lower() != "nan"]
    if not others:
        return True
    if 2 * len(others) > len(cells) or len(cells) < 3 or all(map(_SUBCLUSTER.fullmatch, others)):
        return False
    raise Unclear(
        f"Column {name!r} holds {kind}, but also {examples(others)}.",
        missing="If those mean no value",
    )
