"""The table that a command scores, and the orderings that its options name."""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fastpqa._data.names import Roll, are_saved_names, find, locate
from fastpqa._support.messages import Unclear, examples
from fastpqa.cli._printing import tell
from fastpqa.io import _annotated, _files, _treeview
from fastpqa.io._cells import as_sort_key
from fastpqa.io._distances import as_distances
from fastpqa.io._request import MISSING, Request
from fastpqa.io._text import STANDARD_INPUT, suffix_of
from fastpqa.order._ordering import Ordering
from fastpqa.order._tree import Tree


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
            wanted + only_keys,
            joins,
            names_column,
            sheet,
            gaps or MISSING,
            no_header,
            only_keys,
            sep,
        )
        self.path, self.table, self._prunes = path, _files.read_table(path, request), prune
        self.colors: dict[str, dict[Any, str]] = self.table.attrs.pop("colors", {})
        self.notes: list[str] = []
        self._note_skipped(path, self.table.attrs.pop("skipped", []))
        if missing and not _files.holds_text(path):
            for name, column in self.table.items():
                exact = column.convert_dtypes() if column.dtype.kind in "iu" else column
                self.table[name] = exact.mask(column.astype(str).isin(gaps).to_numpy())

    def column(self, name: str | None) -> pd.Series | None:
        return None if name is None else self.table[name]

    def sort_key(self, name: str) -> pd.Series:
        column = self.table[name]
        is_text = _files.holds_text(self.path) and column.dtype == "category"
        return as_sort_key(column, name) if is_text else column

    def order(self, path: Path) -> Ordering:
        names = self.table.index
        order, skipped = _files.read_order(path, names)
        self._note_skipped(path, skipped)
        if not isinstance(order, pd.Index):
            return Ordering("order", order)
        self._need_names(path)
        ranks = np.full(len(names), np.nan)  # Rows that the file does not list are left out.
        ranks[locate(order, names, str(path), str(self.path))] = np.arange(len(order))
        return Ordering("sort_by", ranks)

    def tree(self, path: Path) -> Tree:
        tree = _files.read_tree(path)
        if tree.names is None:
            return tree
        self._need_names(path)
        is_known = find(tree.names, self.table.index, str(self.path)) >= 0
        if is_known.all() or is_known.sum() < 2:
            return tree
        if not self._prunes:
            try:
                locate(tree.names, self.table.index, str(path), str(self.path))
            except ValueError as error:
                raise Unclear(str(error), prune="To leave those leaves out") from None
        lost = np.asarray(tree.names)[~is_known]
        self.notes.append(
            f"Left out {lost.size:,} of the {tree.n_leaves:,} leaves of {path}, which "
            f"{self.path} does not list: {examples(lost)}."
        )
        return _pruned(tree, is_known)

    def matrix(self, name: str) -> Matrix:
        """The data to cluster: an embedding of this file, or another file."""
        known = self.table.index
        if suffix_of(self.path) in _annotated.SUFFIXES and not _is_file_name(name):
            with _files.reading(self.path):
                data = _annotated.read_embedding(self.path, name)
            is_bare = isinstance(data, np.ndarray)
            return Matrix(pd.DataFrame(data, known, copy=False) if is_bare else data)
        data = _files.read_matrix(Path(name), known.name)
        self._note_skipped(Path(name), getattr(data, "attrs", {}).pop("skipped", []))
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
        has_names = not isinstance(known, pd.RangeIndex)
        if isinstance(data, pd.DataFrame) and are_saved_names(
            Roll(name, len(data), data.index), Roll(str(self.path), len(known), known)
        ):
            if not has_names:
                tell(
                    f"Warning: {name} has item names ({examples(data.index)}) and {self.path} has "
                    "none, so their rows are matched by position. If a column has them, give it "
                    "as --names."
                )
            return data
        if has_names:
            self.notes.append(f"{name} has no item names, so its rows were matched by position.")
        if not isinstance(data, pd.DataFrame) or len(data) != len(known):
            return np.asarray(data)
        return data.set_axis(known)

    def _note_skipped(self, path: Path, skipped: list[str]) -> None:
        place = "standard input" if path == STANDARD_INPUT else path
        self.notes += [f"Skipped {lines} in {place}." for lines in skipped]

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


def _pruned(tree: Tree, keeps_leaf: np.ndarray) -> Tree:
    """The same drawing with only these leaves, and the inner nodes above them."""
    before = np.append(0, np.cumsum(keeps_leaf[tree.leaves]))
    kept = before[tree.places + tree.leaf_counts] > before[tree.places]
    keeps_child, keeps_inner = kept[tree.children], kept[tree.n_leaves :]
    return dataclasses.replace(
        tree,
        children=(np.cumsum(kept) - 1)[tree.children[keeps_child]].astype(np.uint32),
        ends=np.cumsum(keeps_child)[tree.ends[keeps_inner] - 1],
        heights=tree.heights[keeps_inner],
        names=np.asarray(tree.names)[keeps_leaf],
    )
