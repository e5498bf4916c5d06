"""Build a tree whose leaf order says nothing of the order of the input rows."""

import math
from typing import Any

import numpy as np

from fastpqa._data.names import names_of
from fastpqa._support.memory import check_memory
from fastpqa._support.seeding import RngLike, derive_seed, resolve_seed
from fastpqa._support.threads import check_workers, count_workers
from fastpqa.order._tree import LinkageMatrix
from fastpqa.order._ward.distances import count_items, sort_distances
from fastpqa.order._ward.rows import sort_rows
from fastpqa.order._ward.table import Table, as_table, check_finite, is_sparse
from fastpqa.order._ward.tree import ward_tree

METHODS = ("ward", "ward-approx", "single", "complete", "average", "weighted", "centroid", "median")
_EUCLIDEAN_METHODS = ("ward", "ward-approx", "centroid", "median")


def linkage(
    X: Any,
    method: str = "ward",
    *,
    metric: str = "euclidean",
    rng: RngLike = None,
    workers: int | None = None,
) -> np.ndarray:
    """Cluster the rows of `X`, and return SciPy's linkage matrix, of shape (n - 1, 4).

    Each merge is oriented from the data, so any order of the rows gives the same leaf order,
    up to identical rows. If `X` is a pandas data frame, `pqa` matches its items by name.

    Parameters
    ----------
    X
        An array, data frame or sparse matrix of shape (n, d). With ``metric="precomputed"``,
        a square or condensed distance matrix.
    method
        ``"ward"`` is exact and needs O(n d) memory. ``"ward-approx"`` is for millions of items.
        ``"single"``, ``"complete"``, ``"average"``, ``"weighted"``, ``"centroid"`` and
        ``"median"`` go to SciPy, and need O(n^2) memory.
    metric
        Any metric of `scipy.spatial.distance.pdist`, or ``"precomputed"``.
    rng
        A seed or generator, which decides only the order of identical rows.
    workers
        The number of threads, all cores by default. The result does not depend on it.

    Examples
    --------
    >>> linkage([[5.0], [0.0], [1.0]], "single").tolist()
    [[1.0, 2.0, 1.0, 2.0], [0.0, 3.0, 4.0, 3.0]]
    """
    check_method(method, metric)
    check_workers(workers)
    generator = np.random.default_rng(derive_seed(resolve_seed(rng), "identical rows"))
    if metric == "precomputed":
        _refuse_neighbour_graph(X)
        order, matrix = _link_distances(as_table(_align_columns(X)), method, generator)
    else:
        order, matrix = _link_points(as_table(X), method, metric, generator, workers)
    # The tree was built on sorted items with the lower-numbered child first, which orients it.
    children = matrix[:, :2]
    is_leaf = children < len(order)
    children[is_leaf] = order[children[is_leaf].astype(np.int64)]
    result = matrix.view(LinkageMatrix)
    result.names, result.method = names_of(X) if hasattr(X, "columns") else None, method
    return result


def expected_seconds(n_items: int, n_dimensions: int, workers: int | None = None) -> float:
    """Roughly how long exact Ward takes, on a recent server. Clear clusters make it faster."""
    # Fitted to noise. An item leads to four searches, among half of the items on average, of
    # which most are ruled out unseen only in few dimensions.
    n_compared = min(n_items / 2, 400 * 2.2 ** min(n_dimensions, 50))
    one_thread = 4e-9 * n_items * (400 + 0.013 * n_compared * (n_dimensions + 6))
    return one_thread / count_workers(workers) ** 0.8


def check_method(method: str, metric: str) -> None:
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}.")
    if method == "ward-approx" and metric == "precomputed":
        raise ValueError("'ward-approx' needs coordinates. With distances, use method='ward'.")
    if method in _EUCLIDEAN_METHODS and metric not in ("euclidean", "precomputed"):
        raise ValueError(
            f"{method!r} is defined for Euclidean distances only. "
            f"With metric={metric!r}, use method='average' or 'complete'."
        )


def _link_points(
    table: Table, method: str, metric: str, rng: np.random.Generator, workers: int | None
) -> tuple[np.ndarray, np.ndarray]:
    values = table.values
    if values.ndim != 2 or not values.shape[1]:
        raise ValueError(
            f"X must have a row per item and one or more columns, but has shape {values.shape}. "
            "For one value per item, pass X.reshape(-1, 1); for distances, metric='precomputed'."
        )
    _check_count(len(values))
    is_ward = method.startswith("ward")
    if not is_ward:
        _check_pairs_fit(len(values), method)
    check_finite(table)
    order, starts = sort_rows(values, rng)
    if is_ward:
        return order, ward_tree(table, order, starts, method == "ward-approx", workers)
    return order, _link_with_scipy(_measure(table, order, metric), method)


def _link_distances(
    table: Table, method: str, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    n_items = count_items(table.values)
    _check_count(n_items)
    _check_pairs_fit(n_items, method)
    order, condensed = sort_distances(table, rng)
    return order, _link_with_scipy(condensed, method)


def _link_with_scipy(condensed: np.ndarray, method: str) -> np.ndarray:
    from scipy.cluster import hierarchy

    return hierarchy.linkage(condensed, method)


def _measure(table: Table, order: np.ndarray, metric: str) -> np.ndarray:
    """The condensed distances between the rows, taken in `order`."""
    from scipy.spatial.distance import pdist

    values = table.values[order].astype(np.float64, copy=False)
    with np.errstate(all="ignore"):
        condensed = pdist(values, metric)
    if math.isfinite(condensed.max()):
        return condensed
    # The items to blame have more such distances than the items that they are paired with.
    counts = np.zeros(len(order), np.int64)
    rows = np.split(condensed, np.cumsum(np.arange(len(order) - 1, 1, -1)))
    for place, row in enumerate(rows):
        partners = order[place + 1 :][~np.isfinite(row)]
        counts[partners] += 1
        counts[order[place]] += len(partners)
    raise ValueError(
        f"The {metric} distance is NaN or infinite for {table.name(counts == counts.max())}, as "
        "happens with rows that are all 0, constant or huge. Drop them or use another metric."
    )


def _refuse_neighbour_graph(X: Any) -> None:
    if is_sparse(X):
        raise ValueError(
            "A tree needs the distance between every two items, but X is sparse, and its absent "
            "entries would count as distance 0. To score a graph of neighbours, pass it to pqa as "
            "graph=. If those distances really are 0, pass X.toarray()."
        )


def _align_columns(X: Any) -> Any:
    """A data frame of distances with its columns in the order of its rows, if they are named so."""
    if hasattr(X, "reindex") and X.ndim == 2 and X.index.is_unique and X.columns.is_unique:
        return X.reindex(columns=X.index) if set(X.index) == set(X.columns) else X
    return X


def _check_count(n_items: int) -> None:
    if n_items < 2:
        raise ValueError(f"A tree needs 2 or more items, but X has {n_items}.")


def _check_pairs_fit(n_items: int, method: str) -> None:
    bytes_per_pair = 9 if method == "single" else 17  # SciPy works on a copy, except for single.
    check_memory(
        math.comb(n_items, 2) * bytes_per_pair,
        f"{method!r} linkage on the distances between {n_items:,} items",
        "Use method='ward' or 'ward-approx' on coordinates, which store no distances.",
    )
