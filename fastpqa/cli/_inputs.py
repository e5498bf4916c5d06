"""The table that a command scores, and the matrices that go with its rows."""

import re
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from fastpqa._data.columns import encode
from fastpqa._data.labels import check_not_counts
from fastpqa._data.names import Roll, are_saved_names
from fastpqa._support.messages import examples
from fastpqa.cli._printing import tell
from fastpqa.io import _annotated, _files
from fastpqa.io._cells import as_sort_key
from fastpqa.io._distances import as_distances
from fastpqa.io._request import MISSING, Request
from fastpqa.io._text import STANDARD_INPUT, suffix_of


class Matrix(NamedTuple):
    data: pd.DataFrame | np.ndarray
    holds_distances: bool = False


class Source:
    """The columns of one file, read in one pass. `notes` says what was left out of any file."""

    def __init__(
        self,
        path: Path,
        columns: Iterable[str | None],
        *,
        keys: Iterable[str | None],
        joins: bool,
        names_column: str | None,
        sheet: str | None,
        missing: Sequence[str],
        no_header: bool = False,
        sep: str | None = None,
        prune: bool = False,
    ) -> None:
        wanted = list(dict.fromkeys(name for name in columns if name is not None))
        only_keys = [name for name in keys if name is not None and name not in wanted]
        # A column of whole numbers with gaps is often stored as floats.
        numbers = [x.removesuffix(".0") for x in missing if re.fullmatch(r"-?\d+(\.0)?", x)]
        gaps = [*missing, *numbers, *(f"{number}.0" for number in numbers)]
        request = Request(
            columns=wanted + only_keys,
            with_names=joins,
            names_column=names_column,
            sheet=sheet,
            missing=gaps or MISSING,
            no_header=no_header,
            keys=only_keys,
            sep=sep,
        )
        self.path, self.prunes = path, prune
        self.table = _files.read_table(path, request)
        self.colors: dict[str, dict[Hashable, str]] = self.table.attrs.pop("colors", {})
        self.notes: list[str] = []
        self.note_skipped(path, self.table.attrs.pop("skipped", []))
        if missing and not _files.holds_text(path):
            for name, column in self.table.items():
                exact = column.convert_dtypes() if column.dtype.kind in "iu" else column
                self.table[name] = exact.mask(column.astype(str).isin(gaps).to_numpy())

    @property
    def has_names(self) -> bool:
        return not isinstance(self.table.index, pd.RangeIndex)

    def column(self, name: str | None) -> pd.Series | None:
        return None if name is None else self.table[name]

    def labels(self, name: str | None, are_classes: bool) -> pd.Series:
        """A column of classes or, with no name, the file's only one."""
        if name is None:
            return self.table.iloc[:, 0].rename(None)
        column = self.table[name]
        if _files.holds_text(self.path) or column.dtype.kind in "iuf":
            if not are_classes:
                check_not_counts(encode(column, "labels"), "give --categorical")
            return column.astype("category")
        return column

    def replicates(self, name: str | None) -> pd.Series | str | None:
        return name if name == "items" else self.column(name)

    def sort_key(self, name: str, *, may_rank: bool = True) -> pd.Series:
        column = self.table[name]
        is_text = _files.holds_text(self.path) and column.dtype == "category"
        return as_sort_key(column, name, may_rank).rename(name) if is_text else column

    def numbers(self, name: str) -> pd.Series:
        return self.sort_key(name, may_rank=False)

    def has_entry(self, name: str) -> bool:
        """Whether this names a matrix inside this file, rather than another file."""
        return suffix_of(self.path) in _annotated.SUFFIXES and not (
            Path(name).is_file() or "/" in name
        )

    def matrix(self, name: str) -> Matrix:
        """An embedding of this file, or another file."""
        known = self.table.index
        if self.has_entry(name):
            with _files.reading(self.path):
                data = _annotated.read_embedding(self.path, name)
            is_bare = isinstance(data, np.ndarray)
            return Matrix(pd.DataFrame(data, known, copy=False) if is_bare else data)
        data = _files.read_matrix(Path(name), known.name)
        self.note_skipped(Path(name), getattr(data, "attrs", {}).pop("skipped", []))
        with _files.reading(Path(name)):
            square = as_distances(data)
        if square is None:
            return Matrix(self._matched(name, data))
        titles = square.columns
        is_titled = titles.inferred_type == "string" and titles.isin(known).any()
        if isinstance(square.index, pd.RangeIndex) and is_titled:
            square.index = titles
        matched = self._matched(name, square)
        if isinstance(matched, pd.DataFrame):
            matched.columns = matched.index
        return Matrix(matched, holds_distances=True)

    def _matched(self, name: str, data: pd.DataFrame | np.ndarray) -> pd.DataFrame | np.ndarray:
        """The matrix with its own names or, where it has none, with those of the table's rows."""
        known = self.table.index
        if isinstance(data, pd.DataFrame) and are_saved_names(
            Roll(name, len(data), data.index), Roll(str(self.path), len(known), known)
        ):
            if not self.has_names:
                tell(
                    f"Warning: {name} has item names ({examples(data.index)}) and {self.path} has "
                    "none, so their rows are matched by position. If a column has them, give it "
                    "as --names."
                )
            return data
        if self.has_names:
            self.notes.append(f"{name} has no item names, so its rows were matched by position.")
        if not isinstance(data, pd.DataFrame) or len(data) != len(known):
            return np.asarray(data)
        return data.set_axis(known)

    def note_skipped(self, path: Path, skipped: list[str]) -> None:
        place = "standard input" if path == STANDARD_INPUT else path
        self.notes += [f"Skipped {lines} in {place}." for lines in skipped]

    def require_names(self, other: Path) -> None:
        if not self.has_names:
            raise ValueError(
                f"{other} lists items by name, but {self.path} has no column of names. "
                "Say which column has them with --names."
            )
