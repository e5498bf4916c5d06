"""AnnData and MuData on disk. Only the elements asked for are read, and never X."""

import warnings
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from fastpqa._support.extras import require
from fastpqa.io._request import Request, find_column
from fastpqa.io._text import suffix_of

SUFFIXES = (".h5ad", ".h5mu", ".zarr")


class _Entry(NamedTuple):
    owner: Any  # The file, or one of MuData's modalities
    name: str
    key: str  # Where it is stored, which since anndata 0.14 may differ from its name
    places: Any = None  # For each cell, its row in the modality counted from 1, or 0


def read_columns(path: Path, request: Request) -> pd.DataFrame:
    """Columns of `obs`. `attrs["colors"]` has the colour of each class, by column."""
    with _open(path) as root:
        entries = _entries(root, "obs")
        found = {name: _find(name, entries, "column") for name in request.columns}
        names = _Entry(root, "", _index_key(root["obs"]))
        if request.names_column and request.names_column != names.key:
            names = _find(request.names_column, entries, "column")
        index = pd.Index(_read_column(names)) if request.with_names else None
        table = pd.DataFrame({name: _read_column(entry) for name, entry in found.items()}, index)
        table.attrs["colors"] = {
            name: class_colors(table[name], _read(entry.owner["uns"][key]))
            for name, entry in found.items()
            if (key := _keys(entry.owner, "uns").get(f"{entry.name}_colors"))
        }
    return table


def column_names(path: Path) -> list[str]:
    with _open(path) as root:
        return list(_entries(root, "obs"))


def embedding_names(path: Path) -> list[str]:
    with _open(path) as root:
        return list(_keys(root, "obsm"))


def read_embedding(path: Path, name: str) -> Any:
    """An entry of `obsm`. That of a modality may lack cells, so it comes with their names."""
    with _open(path) as root:
        entry = _find(name, _entries(root, "obsm"), "embedding")
        data = _read_member(entry.owner["obsm"], entry.key)
        if entry.places is None or not isinstance(data, np.ndarray):
            return data
        names = _read_column(_Entry(entry.owner, "", _index_key(entry.owner["obs"])))
        return pd.DataFrame(data, pd.Index(names), copy=False)


def read_pairwise(path: Path, name: str) -> np.ndarray | sparse.sparray:
    """A matrix of `obsp`, such as a graph of neighbours, with a row for each row of `obs`."""
    with _open(path) as root:
        if not (entries := _entries(root, "obsp")):
            raise ValueError("There is no graph in obsp. Run scanpy.pp.neighbors first.")
        entry = _find(name, entries, "obsp graph")
        matrix = _read_member(entry.owner["obsp"], entry.key)
        if entry.places is None:
            return matrix
        places = _read(entry.places).ravel()  # Row 0 is for cells that the modality lacks.
        return sparse.block_diag([sparse.csr_array((1, 1)), matrix], "csr")[places][:, places]


def class_colors(labels: pd.Series, colors: Any) -> dict[Hashable, str]:
    """Scanpy keeps one colour for each category, in their order: a name, or RGB from 0 to 1."""
    if not isinstance(labels.dtype, pd.CategoricalDtype):
        return {}

    def as_text(color: Any) -> str:
        if np.ndim(color) != 1 or np.asarray(color).dtype.kind not in "iuf":
            return str(color)
        scale = 255 if max(color[:3]) <= 1 else 1
        return "#" + "".join(f"{round(scale * float(part)):02x}" for part in color[:3])

    colors = colors if isinstance(colors, list | tuple) else np.atleast_1d(colors)
    return dict(zip(labels.cat.categories, map(as_text, colors), strict=False))


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    anndata = require("anndata", extra="anndata")
    # By default anndata builds a csr_matrix, which SciPy 2 deprecates.
    with warnings.catch_warnings(), anndata.settings.override(use_sparse_array_on_read=True):
        warnings.simplefilter("ignore", anndata.OldFormatWarning)
        if suffix_of(path) == ".zarr":
            yield require("zarr", extra="anndata").open_group(path, mode="r")
        else:
            with require("h5py", extra="anndata").File(path, "r") as root:
                yield root


def _entries(root: Any, group: str) -> dict[str, _Entry]:
    """The group's members by name, then those of MuData's modalities, named as in rna:leiden."""
    if "obs" not in root:
        raise ValueError("The file is not AnnData: it has no obs.")
    entries = {name: _Entry(root, name, key) for name, key in _keys(root, group).items()}
    maps = _keys(root, "obsmap")
    for modality, place in _keys(root, "mod").items() if maps else ():
        owner, places = root["mod"][place], root["obsmap"][maps[modality]]
        for name, key in _keys(owner, group).items():
            entries.setdefault(f"{modality}:{name}", _Entry(owner, name, key, places))
    return entries


def _find(name: str, entries: dict[str, _Entry], noun: str) -> _Entry:
    return list(entries.values())[find_column(name, list(entries), noun)]


def _keys(owner: Any, group: str) -> dict[str, str]:
    """Where each member of the group is stored, by its name."""
    if group not in owner:
        return {}
    element = owner[group]
    is_obs = group == "obs"
    if hasattr(element, "dtype"):  # Before anndata 0.7, obs and obsm were arrays with fields.
        keys = {name: name for name in element.dtype.names}
    elif _text(element.attrs.get("encoding-version", "")) == ("0.3.0" if is_obs else "0.2.0"):
        kind, listing, stem = ("df", "columns", "column") if is_obs else ("dict", "keys", "item")
        names = (
            _read(element[listing]) if listing in element else element.attrs[f"{kind}:{listing}"]
        )
        keys = {name: f"{stem}_{i}" for i, name in enumerate(names)}
    else:
        listed = np.ravel(element.attrs["column-order"]) if is_obs else element
        keys = {name: name for name in map(_text, listed)}
    return {x: key for x, key in keys.items() if not is_obs or key != _index_key(element)}


def _index_key(obs: Any) -> str:
    if hasattr(obs, "dtype"):
        return obs.dtype.names[0]
    if "_index" in obs.attrs:
        return _text(obs.attrs["_index"])
    return f"column_{obs.attrs['df:index']}"


def _text(attribute: Any) -> str:
    """R writes text of a fixed length, which h5py gives as bytes, and may put it in an array."""
    value = np.ravel(attribute)[0]
    return value.decode() if isinstance(value, bytes) else str(value)


def _read_column(entry: _Entry) -> Any:
    owner, _, key, places = entry
    obs = owner["obs"]
    categories, is_ordered = None, False
    if hasattr(obs, "dtype"):
        values, categories = _read_member(obs, key), owner.get(f"uns/{key}_categories")
        if categories is not None and values.max(initial=0) >= categories.size:
            categories = None  # They were those of a column of var.
    elif not hasattr(column := obs[key], "dtype") and "codes" in column:
        values, categories = _read(column["codes"]), column["categories"]
        is_ordered = column.attrs.get("ordered")
    else:
        values = _read(column)
        if "categories" in column.attrs:  # anndata 0.7
            categories = obs[column.attrs["categories"]]
            is_ordered = categories.attrs.get("ordered")
    if categories is not None:
        codes = np.where(values < 0, np.int8(-1), values)  # R's NA is the lowest integer.
        names = np.atleast_1d(_read(categories))
        values = pd.Categorical.from_codes(codes, names, bool(np.any(is_ordered)))
    if places is None:
        return values
    return pd.array(values).take(_read(places).ravel().astype(np.int64) - 1, allow_fill=True)


def _read_member(element: Any, key: str) -> Any:
    if not hasattr(element, "dtype"):
        return _read(element[key])
    values = element[...][key]
    if values.dtype.kind in "SO" and isinstance(values.flat[0], bytes):
        return np.char.decode(values.astype(bytes)).astype(object)
    return values


def _read(element: Any) -> Any:
    if hasattr(element, "store"):
        _check_chunks(Path(element.store.root, element.path))
    return require("anndata.io", extra="anndata").read_elem(element)


def _check_chunks(folder: Path) -> None:
    """Blosc trusts the length in a chunk's header, and reads past the end of a shorter one."""
    for about in [*folder.rglob(".zarray"), *folder.rglob("zarr.json")]:
        if '"blosc"' not in (text := about.read_text()) or "sharding_indexed" in text:
            continue
        for chunk in about.parent.rglob("[0-9c]*"):
            header = np.fromfile(chunk, "<u4", 4) if chunk.is_file() else None
            if header is not None and (header.size < 4 or header[3] > chunk.stat().st_size):
                raise ValueError(f"The chunk {chunk} is cut short. Fetch it again.")
