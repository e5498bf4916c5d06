"""Find the columns and the layout that arguments name in an AnnData object."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fastpqa._assess.ordering import Ordering, only_ordering, picture_key
from fastpqa._support.messages import check_count
from fastpqa.io._request import find_column

if TYPE_CHECKING:
    from anndata import AnnData


def check_store(adata: "AnnData", key: str) -> None:
    if not hasattr(adata, "uns"):
        raise TypeError(f"adata must be an AnnData object, not {type(adata).__name__}.")
    if adata.is_view and adata.isbacked:
        raise ValueError("A view of a backed file cannot store results. Call .to_memory() on it.")
    if not isinstance(key, str) or not isinstance(adata.uns.get(key, {}), Mapping):
        raise ValueError(f"key_added must be a new name in uns, or that of a dict, not {key!r}.")


def column(adata: "AnnData", name: str | None) -> pd.Series | None:
    if name is None:
        return None
    if not isinstance(name, str):
        raise TypeError(f"Give columns of obs by name, not as {type(name).__name__}.")
    return adata.obs.iloc[:, find_column(name, list(map(str, adata.obs.columns)), "obs column")]


def ordering_of(
    adata: "AnnData",
    sort_by: str | None,
    tree: Any,
    graph: Any,
    near: str | None,
    n_neighbors: int | None,
    strata: str | None,
) -> Ordering:
    """With none of these, the ordering has no value."""
    ordering = only_ordering(sort_by=column(adata, sort_by), tree=tree, graph=graph, near=near)
    if near is not None:
        points, within = embedding(adata, near), column(adata, strata)
        ordering = Ordering("near", points, near, within=within)
        return ordering if n_neighbors is None else ordering._replace(n_neighbors=n_neighbors)
    if n_neighbors is not None:
        raise ValueError('n_neighbors needs the coordinates to search, as in near="X_pca".')
    if graph is None:
        return ordering
    source = graph if isinstance(graph, str) else None
    if (source and not set(source) & set("./\\")) or source in list(adata.obsp):
        keys = list(adata.obsp)
        if not keys:
            raise ValueError("There is no graph in obsp. Run scanpy.pp.neighbors, or give near=.")
        graph = adata.obsp[keys[find_column(str(source), keys, "obsp graph")]]
    basis = picture_key(list(adata.obsm), source)
    points = None if basis is None else np.array(np.asarray(adata.obsm[basis])[:, :2], float)
    return Ordering("graph", graph, source, coordinates=points)


def embedding(adata: "AnnData", use_rep: str, n_pcs: int | None = None) -> Any:
    keys = [*adata.obsm, "X"]
    key = keys[find_column(use_rep, keys, "embedding")]
    data = adata.X[:] if key == "X" else adata.obsm[key]
    if n_pcs is not None:
        wanted = slice(check_count("n_pcs", n_pcs, 1, data.shape[1]))
        data = data.iloc[:, wanted] if isinstance(data, pd.DataFrame) else data[:, wanted]
    # With names, so that an error about NaN can say which cells have it.
    return pd.DataFrame(data, adata.obs_names, copy=False) if isinstance(data, np.ndarray) else data
