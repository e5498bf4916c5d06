"""`tl.pqa`."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from fastpqa._assess.ordering import Ordering
from fastpqa._assess.pqa import assess_columns
from fastpqa._assess.result import PQAResult
from fastpqa._data.items import encode_items
from fastpqa._null.options import MethodName, NullName, check_options
from fastpqa._support.seeding import RngLike
from fastpqa.io._annotated import class_colors
from fastpqa.tl._entries import as_key, entry_of_result
from fastpqa.tl._inputs import check_store, column, embedding, ordering_of

if TYPE_CHECKING:
    from anndata import AnnData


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
    graph: Any = None,
    near: str | None = None,
    n_neighbors: int | None = None,
    strata: str | None = None,
    units: str | None = None,
    replicates: str | None = None,
    key_added: str = "pqa",
    by_item: bool = False,
    n_resamples: int = 1000,
    null: NullName = "renumber",
    method: MethodName = "auto",
    rng: RngLike = None,
    workers: int | None = None,
) -> PQAResult | dict[str, PQAResult]:
    """Assess columns of `adata.obs`, and store the figures in `adata.uns[key_added][column]`.

    Returns the `PQAResult` or, for a list of columns, a dict of them. They share one layout.

    Parameters
    ----------
    groupby
        The column of labels, or a list of such columns.
    use_rep, n_pcs
        The key in `obsm` of the embedding to cluster, or "X", and how many of its columns to use.
    linkage, metric
        As in `fastpqa.linkage`. Use "ward-approx" for millions of cells.
    sort_by, tree, graph
        In place of clustering: a column to order by, a ready tree, or a key of `obsp` or any graph.
    near, n_neighbors
        Or a key of `obsm`, such as "spatial", in which each cell is joined to its nearest others,
        6 by default. With `strata`, they are found within each stratum.
    strata, units, replicates
        Columns of `obs`. They and the other arguments are as in `fastpqa.pqa`.
    by_item
        Write `agreement`, `suggested` and `margin` to `obs`, as `{key_added}_{column}_agreement`
        and so on.
    """
    options = check_options(n_resamples, null, method, rng, workers)
    check_store(adata, key_added)
    are_items = replicates == "items" and "items" not in adata.obs
    others = (
        column(adata, strata),
        column(adata, units),
        replicates if are_items else column(adata, replicates),
    )
    names = [groupby] if isinstance(groupby, str) else groupby
    columns: dict[str, Any] = {name: column(adata, name) for name in names}
    items = {name: encode_items(x, *others) for name, x in columns.items()}
    params: dict[str, Any] = {
        "sort_by": sort_by,
        "strata": strata,
        "units": units,
        "replicates": replicates,
        "method": method,
    }
    ordering = ordering_of(adata, sort_by, tree, graph, near, n_neighbors, strata)
    if ordering.value is None:
        params |= {"use_rep": use_rep, "n_pcs": n_pcs, "linkage": linkage, "metric": metric}
        ordering = Ordering("cluster", embedding(adata, use_rep, n_pcs), use_rep, linkage, metric)
    elif ordering.kind in ("graph", "near"):
        if use_rep != "X_pca" or n_pcs is not None:
            raise ValueError(
                f"use_rep and n_pcs choose what to cluster, so they do not go with {ordering.kind}."
            )
        params |= {ordering.kind: ordering.source, "n_neighbors": near and ordering.n_neighbors}

    results, entries = {}, {}
    for name, result in zip(items, assess_columns(items, ordering, options), strict=True):
        colors = class_colors(columns[name], adata.uns.get(f"{columns[name].name}_colors", ()))
        results[name] = dataclasses.replace(result, colors=colors)
        entries[as_key(name)] = entry_of_result(results[name], params | {"groupby": name})
    adata.uns[key_added] = {**adata.uns.get(key_added, {}), **entries}
    for name, result in results.items() if by_item else ():
        for figure, values in result.by_item().drop(columns="label").items():
            adata.obs[as_key(f"{key_added}_{name}_{figure}")] = values.values
    return results[groupby] if isinstance(groupby, str) else results
