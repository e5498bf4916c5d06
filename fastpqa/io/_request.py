"""What to read from a table, and how to find a column by the name a user typed."""

from collections.abc import Sequence
from typing import NamedTuple

from fastpqa._support.messages import Unclear, examples

# What pandas, NumPy, R and Excel write where there is no value.
MISSING = (
    *("", "NA", "NaN", "nan", "<NA>", "NaT"),
    *("#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"),
)


class Request(NamedTuple):
    columns: Sequence[str] = ()  # If empty, the file must be just a list of labels.
    with_names: bool = False  # Whether to index the rows by item name.
    names_column: str | None = None  # By default, the row names or else the first column.
    sheet: str | None = None
    missing: Sequence[str] = MISSING
    no_header: bool = False
    keys: Sequence[str] = ()  # Those of the columns that are only sorted by.
    sep: str | None = None


def plain(name: str) -> str:
    return " ".join(name.lstrip("#").split()).casefold()


def find_column(name: str, available: Sequence[str], noun: str = "column") -> int:
    """The position of `name`. Letter case and spaces count only where they tell two apart."""
    for spell in (str.strip, plain):
        found = [i for i, other in enumerate(available) if spell(other) == spell(name)]
        if len(found) == 1:
            return found[0]
        if found:
            raise ValueError(f"{len(found)} {noun}s are named {name!r}. Rename all but one.")
    listing = f"The {noun}s are: {examples(available, 60)}." if available else "It has none."
    raise ValueError(f"There is no {noun} {name!r}. {listing}")


def no_column_chosen(available: Sequence[str], **mends: str) -> Unclear:
    listing = f"The columns are: {examples(available, 60)}."
    return Unclear(listing, labels="To say which holds the classes", **mends)
