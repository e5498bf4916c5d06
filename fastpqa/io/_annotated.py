"""AnnData on disk, as .h5ad or .zarr. Only the elements asked for are read, and never X."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fastpqa._support.extras import require
from fastpqa.io._request import Request, find_column
from fastpqa.io._text import suffix_of

SUFFIXES = (".h5ad", ".zarr")


def read_columns(path: Path, request: Request) -> pd.DataFrame:
    """Columns of `obs`. `attrs["colors"]` has the colour of each class, by column."""
    with _open(path) as root:
        index_key, *keys = _obs_keys(root["obs"])
        fields = {name: keys[find_column(name, keys)] for name in request.columns}
        if request.names_column:
            index_key = keys[find_column(request.names_column, keys)]
        index = pd.Index(_read_column(root, index_key)) if request.with_names else None
        table = pd.DataFrame({name: _read_column(root, key) for name, key in fields.items()}, index)
        table.attrs["colors"] = {
            name: class_colors(table[name], _read(root["uns"][f"{key}_colors"]))
            for name, key in fields.items()
            if f"{key}_colors" in root.get("uns", ())
        }
    return table


def column_names(path: Path) -> list[str]:
    with _open(path) as root:
        return _obs_keys(root["obs"])[1:]


def read_embedding(path: Path, name: str) -> Any:
    return _read_entry(path, "obsm", name, "embedding")


def read_pairwise(path: Path, name: str) -> Any:
    """A matrix of `obsp`, such as the neighbour graph that scanpy.pp.neighbors makes."""
    return _read_entry(path, "obsp", name, "obsp graph")


def _read_entry(path: Path, group: str, name: str, noun: str) -> Any:
    with _open(path) as root:
        keys = _keys(root[group]) if group in root else []
        if group == "obsp" and not keys:
            raise ValueError("There is no graph in obsp. Run scanpy.pp.neighbors first.")
        return _read_member(root[group] if keys else {}, keys[find_column(name, keys, noun)])


def class_colors(labels: pd.Series, colors: Any) -> dict[Any, str]:
    """Scanpy keeps one colour for each category, in their order."""
    if not isinstance(labels.dtype, pd.CategoricalDtype):
        return {}
    return dict(zip(labels.cat.categories, map(str, np.ravel(colors)), strict=False))


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    anndata = require("anndata", extra="anndata")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", anndata.OldFormatWarning)
        if suffix_of(path) == ".zarr":
            yield _checked(require("zarr", extra="anndata").open_group(path, mode="r"))
        else:
            with require("h5py", extra="anndata").File(path, "r") as root:
                yield _checked(root)


def _checked(root: Any) -> Any:
    if "obs" not in root:
        raise ValueError("The file is not AnnData: it has no obs.")
    return root


def _is_record_array(element: Any) -> bool:
    """Before anndata 0.7, obs and obsm were arrays with named fields."""
    return hasattr(element, "dtype")


def _keys(element: Any) -> list[str]:
    return list(element.dtype.names if _is_record_array(element) else element)


def _obs_keys(obs: Any) -> list[str]:
    """The key of the index, then those of the columns."""
    if _is_record_array(obs):
        return _keys(obs)
    return [obs.attrs["_index"], *obs.attrs["column-order"]]


def _read_column(root: Any, key: str) -> Any:
    obs = root["obs"]
    values = _read_member(obs, key)
    if _is_record_array(obs):
        if f"{key}_categories" not in root.get("uns", ()):
            return values
        categories = root["uns"][f"{key}_categories"]
    elif "categories" in obs[key].attrs:  # anndata 0.7
        categories = obs[obs[key].attrs["categories"]]
    else:
        return values
    names, is_ordered = np.atleast_1d(_read(categories)), bool(categories.attrs.get("ordered"))
    if values.max(initial=0) >= names.size:  # Those were the categories of a column of var.
        return values
    return pd.Categorical.from_codes(values, names, is_ordered)


def _read_member(element: Any, key: str) -> Any:
    if not _is_record_array(element):
        return _read(element[key])
    values = element[...][key]
    if values.dtype.kind in "SO" and isinstance(values.flat[0], bytes):
        return np.char.decode(values.astype(bytes)).astype(object)
    return values


def _read(element: Any) -> Any:
    return require("anndata.io", extra="anndata").read_elem(element)
