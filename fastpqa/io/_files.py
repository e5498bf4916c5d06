"""Read a file in whichever format its suffix names."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import walk_tb

import numpy as np
import pandas as pd

from fastpqa._data.tree import Tree
from fastpqa._support.messages import Unclear
from fastpqa.io import (
    _annotated,
    _delimited,
    _distances,
    _excel,
    _lists,
    _matrix,
    _newick,
    _nexus,
    _parquet,
    _treeview,
)
from fastpqa.io._formats import refuse_known
from fastpqa.io._request import Request, no_column_chosen
from fastpqa.io._text import STANDARD_INPUT, read_text, suffix_of

_TYPED = (*_annotated.SUFFIXES, *_parquet.SUFFIXES, ".npy")
_BINARY = (*_TYPED, *_excel.SUFFIXES)


def read_table(path: Path, request: Request) -> pd.DataFrame:
    """The requested columns or, if there are none, the file's only one.

    Here and in a matrix, `attrs["skipped"]` may count the lines that are not items.
    """
    suffix = suffix_of(path)
    with reading(path):
        if suffix in _annotated.SUFFIXES:
            if not request.columns:
                raise no_column_chosen(_annotated.column_names(path))
            return _annotated.read_columns(path, request)
        if suffix in _parquet.SUFFIXES:
            return _parquet.read_columns(path, request)
        if suffix == ".npy":
            labels = _read_array(path)
            if request.columns or labels.ndim != 1:
                raise ValueError("A .npy file of labels must hold one vector, and has no columns.")
            return pd.DataFrame({"labels": labels})
        text = as_text(path, request)
        return (_delimited.read_columns if request.columns else _lists.read_labels)(text, request)


def holds_text(path: Path) -> bool:
    """Whether `read_table` gives labels as typed, rather than columns that have types."""
    return suffix_of(path) not in _TYPED


def read_matrix(path: Path, names_title: str | None = None) -> pd.DataFrame | np.ndarray:
    """Numbers with one row an item, and the names of the items if the file has them."""
    with reading(path, takes_sep=False):
        if suffix_of(path) in _parquet.SUFFIXES:
            return _parquet.read_matrix(path, names_title)
        if suffix_of(path) == ".npy":
            return _read_array(path)
        text = as_text(path, Request())
        if (square := _distances.read_phylip(text)) is not None:
            return square
        layout = _matrix.find_layout(text)
        square = _distances.read_pairs(layout)
        return _matrix.read_matrix(layout, names_title) if square is None else square


def read_order(path: Path, names: pd.Index) -> tuple[np.ndarray | pd.Index, list[str]]:
    """0-based positions, or names, for the items with these `names`, and what was skipped."""
    with reading(path, takes_sep=False):
        if suffix_of(path) == ".npy":
            return _lists.as_order(_read_array(path).ravel().astype(str).tolist(), names), []
        entries, skipped = _lists.read_entries(as_text(path, Request()))
        return _lists.as_order(entries, names), skipped


def read_tree(path: str | os.PathLike[str]) -> Tree:
    """Read a tree to pass to `pqa` as `tree=`.

    The file may be Newick, NEXUS, a SciPy linkage matrix as .npy or text, or Cluster 3.0 output:
    the .cdt or .gtr for the tree of the rows, the .atr for that of the columns.
    """
    path = Path(path)
    with reading(path, takes_sep=False):
        if suffix_of(path) in _treeview.SUFFIXES:
            return _treeview.read_treeview(path)
        if suffix_of(path) == ".npy":
            return Tree.from_linkage(_read_array(path))
        text = as_text(path, Request())
        if _nexus.is_nexus(text):
            return _nexus.read_nexus(text)
        return _newick.read_newick(text) if _newick.is_newick(text) else _read_linkage(text)


def _read_linkage(text: str) -> Tree:
    cause = "This is not Newick, which starts with '(', nor NEXUS, nor SciPy's linkage matrix."
    try:
        layout = _matrix.find_layout(text)
        fields = layout.fields_in_use()
        has_row_numbers = len(fields) == 5 or (any(layout.header) and not layout.header[fields[0]])
        matrix = _matrix.read_numbers(layout, fields[has_row_numbers:]).to_numpy()
    except ValueError as error:
        raise ValueError(f"{cause} As a matrix: {getattr(error, 'cause', error)}") from None
    if matrix.shape[1] > 1 and np.all(matrix[0, :2] < 0):
        raise ValueError(
            "These are the merges of R's hclust. Save the tree as Newick: "
            "ape::write.tree(ape::as.phylo(tree), 'tree.nwk')."
        )
    if matrix.shape[1] != 4:
        raise ValueError(f"{cause} That has 4 columns of numbers, and this has {matrix.shape[1]}.")
    return Tree.from_linkage(matrix)


@contextmanager
def reading(path: Path, takes_sep: bool = True) -> Iterator[None]:
    """Name the file in any error. Each format's library has exceptions of its own."""
    name, suffix = "Standard input" if path == STANDARD_INPUT else str(path), suffix_of(path)
    if path != STANDARD_INPUT and not path.exists():
        raise FileNotFoundError(f"There is no file {name!r}. Check its name and folder.")
    try:
        _check_kind(path, suffix)
        yield
    except (ImportError, MemoryError, PermissionError):
        raise
    except Unclear as error:
        mends = {x: mend for x, mend in error.mends.items() if takes_sep or x != "sep"}
        raise Unclear(f"{name}: {error.cause}", **mends) from None
    except Exception as error:
        *_, (frame, _) = walk_tb(error.__traceback__)
        is_ours = type(error) is ValueError and "fastpqa" in frame.f_globals.get("__name__", "")
        cause = f"It cannot be read ({error}). If it was cut short, fetch it again."
        raise ValueError(f"{name}: {error if is_ours else cause}") from error


def _check_kind(path: Path, suffix: str) -> None:
    refuse_known(suffix=suffix)
    if path.is_dir() and suffix != ".zarr":
        raise ValueError(
            "This is a folder. If it is Zarr, end its name with .zarr. If it holds parts of "
            "Parquet, join them: pandas.read_parquet(folder).to_parquet('table.parquet')."
        )
    if suffix in _BINARY and path.is_file():
        if path.suffix.lower() == ".gz":
            raise ValueError("Only text is read while gzipped. Unpack the file first.")
        with path.open("rb") as file:
            start = file.read(1000)
        if re.fullmatch(rb"[^\0-\x08]{20,}", start):
            refuse_known(data=start)
            raise ValueError(f"This is text, though its name ends in {suffix}. Name it .txt.")


def as_text(path: Path, request: Request) -> str:
    if (suffix := suffix_of(path)) in _TYPED:
        raise ValueError(f"A {suffix} file cannot be read for this. Save the data as text.")
    return _excel.sheet_as_text(path, request) if suffix in _excel.SUFFIXES else read_text(path)


def _read_array(path: Path) -> np.ndarray:
    with path.open("rb") as file:
        try:
            return np.lib.format.read_array(file, allow_pickle=False)
        except ValueError as error:
            raise ValueError(
                "It is cut short, or holds pickled objects. Save text as "
                f"numpy.asarray(values, str). ({error})"
            ) from error
