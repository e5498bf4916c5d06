"""`tl.autocorrelation`."""

from collections import ChainMap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fastpqa._assess.autocorrelation import MatrixColumns, correlate
from fastpqa._data.names import Roll, locate
from fastpqa._null.options import check_options
from fastpqa._support.seeding import RngLike
from fastpqa.io._request import find_column
from fastpqa.tl._entries import entry_of_table
from fastpqa.tl._inputs import check_store, column, ordering_of

if TYPE_CHECKING:
    from anndata import AnnData


def autocorrelation(
    adata: "AnnData",
    keys: str | Sequence[str] | None = None,
    *,
    graph: Any = None,
    near: str | None = None,
    n_neighbors: int | None = None,
    sort_by: str | None = None,
    tree: Any = None,
    layer: str | None = None,
    strata: str | None = None,
    key_added: str = "autocorrelation",
    n_resamples: int = 1000,
    rng: RngLike = None,
    workers: int | None = None,
) -> pd.DataFrame:
    """Moran's I of columns of `obs` or of genes. The table is also stored in `uns[key_added]`.

    The layout is given as in `tl.pqa`, and is `obsp["connectivities"]` by default.

    Parameters
    ----------
    keys
        Names of columns of `obs`, or else of genes. By default, every gene.
    layer
        The layer to take genes from, in place of `X`.
    """
    options = check_options(n_resamples, "renumber", "auto", rng, workers)
    check_store(adata, key_added)
    if all(x is None for x in (graph, near, sort_by, tree)):
        graph = "connectivities"
    ordering = ordering_of(adata, sort_by, tree, graph, near, n_neighbors, strata)
    names = list(
        dict.fromkeys(
            [keys] if isinstance(keys, str) else adata.var_names if keys is None else keys
        )
    )
    of_obs: dict[Any, Any] = {x: adata.obs[x] for x in names if keys is not None and x in adata.obs}
    columns: Any = of_obs
    if genes := [name for name in names if name not in of_obs]:
        places = np.sort(locate(genes, adata.var_names, "keys", "obs or var_names"))
        layers = list(adata.layers)
        matrix = (
            adata.X if layer is None else adata.layers[layers[find_column(layer, layers, "layer")]]
        )
        if matrix is None:
            raise ValueError("adata has no X. Give the layer that holds the genes.")
        columns = ChainMap(of_obs, MatrixColumns(matrix[:, places], adata.var_names[places]))  # type: ignore[arg-type]
    roll = Roll("obs", adata.n_obs, adata.obs_names)
    table = correlate(columns, names, roll, ordering, column(adata, strata), options)
    params = {
        ordering.kind: ordering.source or sort_by,
        "layer": layer,
        "strata": strata,
        "n_resamples": n_resamples,
    }
    adata.uns[key_added] = entry_of_table(table, params)
    return table
