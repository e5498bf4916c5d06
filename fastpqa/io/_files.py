"""Read a file in whichever format its suffix names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd

from fastpqa._support.messages import Unclear
from fastpqa.io import _annotated, _delimited, _excel, _lists, _newick, _parquet, _treeview
from fastpqa.io._request import Request, no_column_chosen
from fastpqa.io._text import STANDARD_INPUT, read_text, suffix_of
from fastpqa.order._tree import Tree

_PARQUET = (".parquet", ".pq")
_TYPED = (*_annotated.SUFFIXES, *_PARQUET, ".npy")


def read_table(path: Path, request: Request) -> pd.DataFrame:
    """The requested columns or, if there are none, the file's only one."""
    suffix = suffix_of(path)
    with reading(path):
        if suffix in _annotated.SUFFIXES:
            if not request.columns:
                raise no_column_chosen(_annotated.column_names(path))
            return _annotated.read_columns(path, request)
        if suffix in _PARQUET:
            return _parquet.read_columns(path, request)
        if suffix == ".npy":
            labels = _read_array(path)
            if request.columns or labels.ndim != 1:
                raise ValueError("A .npy file of labels must hold one vector, and has no columns.")
            return pd.DataFrame({"labels": labels})
        text = _as_text(path, request)
        if request.columns:
            return _delimited.read_columns(text, request)
        return pd.DataFrame({"labels": _lists.read_labels(text, request)})


def holds_text(path: Path) -> bool:
    """Whether `read_table` gives labels as typed, rather than columns that have types."""
    return suffix_of(path) not in _TYPED


def read_matrix(path: Path) -> pd.DataFrame | np.ndarray:
    """Numbers with one row an item, and the names of the items if the file has them."""
    with reading(path):
        if suffix_of(path) in _PARQUET:
            return _parquet.read_matrix(path)
        if suffix_of(path) == ".npy":
            return _read_array(path)
        return _delimited.read_matrix(_as_text(path, Request()))


def read_order(path: Path, names: pd.Index) -> np.ndarray | pd.Index:
    """0-based positions, or names, for the items with these `names`."""
    with reading(path):
        if suffix_of(path) == ".npy":
            return _lists.as_order(_read_array(path).ravel().astype(str).tolist(), names)
        return _lists.as_order(_lists.read_entries(_as_text(path, Request())), names)


def read_tree(path: str | os.PathLike[str]) -> Tree:
    """Read a tree to pass to `pqa` as `tree=`.

    The file may be Newick, a SciPy linkage matrix as .npy or text, or Cluster 3.0 output: the
    .cdt or .gtr for the tree of the rows, the .atr for that of the columns.
    """
    path = Path(path)
    with reading(path):
        if suffix_of(path) in _treeview.SUFFIXES:
            return _treeview.read_treeview(path)
        if suffix_of(path) == ".npy":
            return Tree.from_linkage(_read_array(path))
        text = _as_text(path, Request())
        if _newick.is_newick(text):
            return _newick.read_newick(text)
        if "(" in text:
            raise ValueError("A Newick tree must start with '('. Convert NEXUS to Newick first.")
        matrix = _delimited.read_matrix(text)
        if matrix.shape[1] == 3 and matrix.index.inferred_type == "string":
            with suppress(ValueError):  # Whole numbers in the first column passed for names.
                matrix = matrix.reset_index().astype(float)
        return Tree.from_linkage(matrix)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in any error. Each format's library has exceptions of its own for damage."""
    name = "Standard input" if path == STANDARD_INPUT else str(path)
    if path != STANDARD_INPUT and not path.exists():
        raise FileNotFoundError(f"There is no file {name!r}. Check its name and folder.")
    if path.suffix.lower() == ".gz" and suffix_of(path) in (*_TYPED, *_excel.SUFFIXES):
        raise ValueError(f"{name}: Only text is read while gzipped. Unpack the file first.")
    try:
        yield
    except (ImportError, MemoryError):
        raise
    except Unclear as error:
        raise Unclear(f"{name}: {error.cause}", **error.mends) from None
    except Exception as error:
        is_ours = type(error) is ValueError
        cause = error if is_ours else f"It cannot be read. Is it damaged or cut short? ({error})"
        raise ValueError(f"{name}: {cause}") from error


def _as_text(path: Path, request: Request) -> str:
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
