"""PQA on an AnnData object, in the style of `scanpy.tl`."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fastpqa._assess.ordering import Ordering, only_ordering
from fastpqa._assess.pqa import assess_columns
from fastpqa._assess.result import PQAResult
from fastpqa._data.items import encode_items
from fastpqa._null.options import MethodName, NullName, check_options
from fastpqa._support.messages import check_count
from fastpqa._support.seeding import RngLike
from fastpqa._support.version import __version__
from fastpqa.io._annotated import class_colors
from fastpqa.io._request import find_column

if TYPE_CHECKING:
    from anndata import AnnData

# Of the entries in `.uns`. See docs/anndata.md.
FORMAT_VERSION = 1


def pqa(
    adata: "AnnData",
    groupby: str | Sequence[str],
    *,
    use_rep: str = "X_pca",
    n_pcs: int | None = None,
    linkage: str = "ward",
    metric: str = "euclidean",
    sort_by: str | None = None,
    tree: Any = None,
    strata: str | None = None,
    units: str | None = None,
    key_added: str = "pqa",
    n_resamples: int = 1000,
    null: NullName = "renumber",
    method: MethodName = "auto",
    rng: RngLike = None,
    workers: int | None = None,
) -> PQAResult | dict[str, PQAResult]:
    """Assess columns of `adata.obs`, and store the figures in `adata.uns[key_added][column]`.

    Returns the `PQAResult` or, for a list of columns, a dict of them. They share one tree.

    Parameters
    ----------
    groupby
        The column of labels, or a list of such columns.
    use_rep, n_pcs
        The key in `obsm` of the embedding to cluster, or "X", and how many of its columns to use.
    linkage, metric
        As in `fastpqa.linkage`. Use "ward-approx" for millions of cells.
    sort_by, tree
        In place of clustering: a column to order by, such as pseudotime, or a ready tree.
    strata, units
        Columns of `obs`. They and the other arguments are as in `fastpqa.pqa`.
    """
    options = check_options(n_resamples, null, method, rng, workers)
    _check_store(adata, key_added)
    strata_column, units_column, key = (
        None if name is None else _column(adata, name) for name in (strata, units, sort_by)
    )
    names = [groupby] if isinstance(groupby, str) else list(groupby)
    columns = {name: _column(adata, name) for name in names}
    items = {name: encode_items(x, strata_column, units_column) for name, x in columns.items()}
    params: dict[str, Any] = {
        "sort_by": sort_by,
        "strata": strata,
        "units": units,
        "method": method,
    }
    ordering = only_ordering(sort_by=key, tree=tree)
    if ordering.value is None:
        params |= {"use_rep": use_rep, "n_pcs": n_pcs, "linkage": linkage, "metric": metric}
        ordering = Ordering("cluster", _embedding(adata, use_rep, n_pcs), use_rep, linkage, metric)
    results = {}
    for name, result in zip(items, assess_columns(items, ordering, options), strict=True):
        colors = class_colors(columns[name], adata.uns.get(f"{columns[name].name}_colors", ()))
        results[name] = dataclasses.replace(result, colors=colors)
    # A slash would start a nested group in the file.
    entries = {name.replace("/", "|"): _entry(x, name, params) for name, x in results.items()}
    adata.uns[key_added] = {**adata.uns.get(key_added, {}), **entries}
    return results[groupby] if isinstance(groupby, str) else results


def _check_store(adata: "AnnData", key: str) -> None:
    if not hasattr(adata, "uns"):
        raise TypeError(f"adata must be an AnnData object, not {type(adata).__name__}.")
    if adata.is_view and adata.isbacked:
        raise ValueError("A view of a backed file cannot store results. Call .to_memory() on it.")
    if not isinstance(key, str) or not isinstance(adata.uns.get(key, {}), Mapping):
        raise ValueError(f"key_added must be a new name in uns, or that of a dict, not {key!r}.")


def _column(adata: "AnnData", name: str) -> pd.Series:
    if not isinstance(name, str):
        raise TypeError(f"Give columns of obs by name, not as {type(name).__name__}.")
    return adata.obs.iloc[:, find_column(name, list(map(str, adata.obs.columns)), "obs column")]


def _embedding(adata: "AnnData", use_rep: str, n_pcs: int | None) -> Any:
    keys = [*adata.obsm, "X"]
    key = keys[find_column(use_rep, keys, "embedding")]
    data = adata.X[:] if key == "X" else adata.obsm[key]
    if n_pcs is not None:
        wanted = slice(check_count("n_pcs", n_pcs, 1, data.shape[1]))
        data = data.iloc[:, wanted] if isinstance(data, pd.DataFrame) else data[:, wanted]
    # With names, so that an error about NaN can say which cells have it.
    return pd.DataFrame(data, adata.obs_names, copy=False) if isinstance(data, np.ndarray) else data


def _entry(result: PQAResult, groupby: str, params: dict[str, Any]) -> dict[str, Any]:
    """Plain values only, and no None, which older releases of anndata cannot write."""
    entry = {name: getattr(result, name) for name in result.to_dict()}
    params = params | {"groupby": groupby} | {x: entry[x] for x in ("n_resamples", "null", "seed")}
    entry |= {
        "notes": "\n".join(result.notes),
        "score_interval": np.array(result.score_interval or (np.nan, np.nan)),
        "null_distribution": result.null_distribution.copy(),
        "params": {name: value for name, value in params.items() if value is not None},
        "version": __version__,
        "format_version": FORMAT_VERSION,
    }
    return {name: value for name, value in entry.items() if value is not None}
