"""The table that a command scores, and the orderings that its options name."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fastpqa._assess.ordering import Ordering
from fastpqa._data.names import Roll, are_saved_names, locate
from fastpqa._support.messages import examples
from fastpqa.cli._printing import tell
from fastpqa.io import _annotated, _files, _treeview
from fastpqa.io._cells import as_sort_key
from fastpqa.io._request import MISSING, Request
from fastpqa.io._text import suffix_of
from fastpqa.order._tree import Tree


class Source:
    """The columns of one file, read in one pass."""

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
    ) -> None:
        wanted = list(dict.fromkeys(name for name in columns if name is not None))
        only_keys = [name for name in keys if name is not None and name not in wanted]
        request = Request(
            wanted + only_keys, joins, names_column, sheet, missing or MISSING, no_header, only_keys
        )
        self.path, self.table = path, _files.read_table(path, request)
        self.colors: dict[str, dict[Any, str]] = self.table.attrs.pop("colors", {})
        if missing and not _files.holds_text(path):
            for name, column in self.table.items():
                self.table[name] = column.mask(column.astype(str).isin(missing))

    def column(self, name: str | None) -> pd.Series | None:
        return None if name is None else self.table[name]

    def sort_key(self, name: str) -> pd.Series:
        column = self.table[name]
        is_text = _files.holds_text(self.path) and column.dtype != float
        return as_sort_key(column, name) if is_text else column

    def order(self, path: Path) -> Ordering:
        names = self.table.index
        order = _files.read_order(path, names)
        if not isinstance(order, pd.Index):
            return Ordering("order", order)
        self._need_names(path)
        ranks = np.full(len(names), np.nan)  # Rows that the file does not list are left out.
        ranks[locate(order, names, str(path), str(self.path))] = np.arange(len(order))
        return Ordering("sort_by", ranks)

    def tree(self, path: Path) -> Tree:
        tree = _files.read_tree(path)
        if tree.names is not None:
            self._need_names(path)
        return tree

    def matrix(self, name: str) -> pd.DataFrame | np.ndarray:
        """The data to cluster: an embedding of this file, or another file."""
        known = self.table.index
        if suffix_of(self.path) in _annotated.SUFFIXES and not _is_file_name(name):
            with _files.reading(self.path):
                data = _annotated.read_embedding(self.path, name)
            return pd.DataFrame(data, known, copy=False) if isinstance(data, np.ndarray) else data
        data = _files.read_matrix(Path(name))
        if not isinstance(data, pd.DataFrame):
            return data
        if not are_saved_names(
            Roll(name, len(data), data.index), Roll(str(self.path), len(known), known)
        ):
            return data.to_numpy() if len(data) != len(known) else data.set_axis(known)
        if isinstance(known, pd.RangeIndex):
            tell(
                f"Warning: {name} has item names ({examples(data.index)}) and {self.path} has "
                "none, so their rows are matched by position. If a column has them, give it as "
                "--names."
            )
        return data

    def _need_names(self, other: Path) -> None:
        if isinstance(self.table.index, pd.RangeIndex):
            raise ValueError(
                f"{other} lists items by name, but {self.path} has no column of names. "
                "Say which column has them with --names."
            )


def input_paths(file: Path, *others: str | Path | None) -> list[Path]:
    """Every file that these options may cause to be read."""
    paths = [file, *(Path(other) for other in others if other is not None)]
    trees = [path for path in paths if suffix_of(path) in _treeview.SUFFIXES]
    return paths + [path.with_suffix(suffix) for path in trees for suffix in _treeview.SUFFIXES]


def _is_file_name(name: str) -> bool:
    return Path(name).is_file() or "/" in name
