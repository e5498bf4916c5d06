"""A neighbour graph from coordinates."""

from typing import TYPE_CHECKING, Any

import numpy as np

from fastpqa._data.columns import Values
from fastpqa._data.graph import check_edge_count
from fastpqa._data.items import encode_beside
from fastpqa._data.names import Roll, names_of
from fastpqa._data.pairs import Grouping, count_codes
from fastpqa._data.sample import Nearest
from fastpqa._support.messages import check_count
from fastpqa._support.threads import map_threads
from fastpqa.order._ward.neighbours import nearest_points
from fastpqa.order._ward.rows import sort_rows
from fastpqa.order._ward.table import as_table, check_finite

if TYPE_CHECKING:
    from scipy import sparse

_MOST_NEIGHBOURS = 10_000
# Past this, a k-d tree visits nearly every point.
_FEW_DIMENSIONS, _FEW_ITEMS = 12, 5000
# Of a point's size: enough to part equal distances, and too little to reorder others.
_JITTER = 2.0**-40
_QUERIES_AT_ONCE = 20_000


def neighbors(
    X: Any, n_neighbors: int = 6, *, within: Values | None = None, workers: int | None = None
) -> "sparse.csr_array":
    """The graph that joins each item to its nearest others, as a symmetric sparse matrix of ones.

    Equal distances are settled by the coordinates alone, and identical rows at random, so the
    order of the rows never shows. If `X` is a pandas data frame, `pqa` matches its items by name.
    For over 50,000 items in over 12 dimensions, the search is approximate.

    Parameters
    ----------
    X
        An array or data frame with a row of coordinates for each item.
    n_neighbors
        How many each item chooses. It has more where others chose it.
    within
        A group for each item, such as its tissue section. No edge joins two groups.
    workers
        The number of threads, all cores by default. The result does not depend on it.

    Examples
    --------
    >>> neighbors([[0], [1], [5]], 1).toarray().astype(int).tolist()
    [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    """
    from scipy import sparse

    table, k = as_table(X), check_count("n_neighbors", n_neighbors, 1, _MOST_NEIGHBOURS)
    points, n = table.values, len(np.atleast_1d(table.values))
    if points.ndim != 2 or not points.shape[1] or n < 2:
        raise ValueError(
            f"X must have a row of coordinates for each of two or more items, but has shape "
            f"{points.shape}. For one value an item, pass X.reshape(-1, 1)."
        )
    check_edge_count(n * min(k, n - 1))
    check_finite(table)
    rng = np.random.default_rng(0)
    order = sort_rows(points, rng)[0].astype(np.int32)
    groups = [order]
    if within is not None:
        ids, values = encode_beside(Roll("X", n, names_of(X)), within, "within")
        groups = Grouping.of(ids[order], count_codes(ids, values.size + 1)).split(order)[1:]
    nearest = np.repeat(np.arange(n, dtype=np.int32), min(k, n - 1) + 1).reshape(n, -1)
    for rows in (rows for rows in groups if rows.size > 1):
        found = _search(_jittered(points[rows].astype(float)), min(k, rows.size - 1), workers)
        nearest[rows, : found.shape[1]] = rows[found]
    is_other = nearest != np.arange(n)[:, np.newaxis]
    starts = np.append(0, np.cumsum(is_other.sum(axis=1))).astype(np.int32)
    arcs = sparse.csr_array((np.ones(starts[-1], bool), nearest[is_other], starts), (n, n))
    arcs.sort_indices()
    graph = (arcs + arcs.T).astype(np.float32)
    graph.names, graph.coordinates = names_of(X), np.array(points[:, :2], np.float64)
    graph.nearest = Nearest(k, within is not None)
    return graph


def _jittered(points: np.ndarray) -> np.ndarray:
    """Each moves by its own size, so that a huge fill value does not shake the others."""
    points -= np.clip(0, points.min(axis=0), points.max(axis=0))
    sizes = abs(points).max(axis=1, keepdims=True)
    sizes[sizes == 0] = sizes.min(where=sizes > 0, initial=1)
    return points + (np.random.default_rng(0).random(points.shape) - 0.5) * (_JITTER * sizes)


def _search(points: np.ndarray, k: int, workers: int | None) -> np.ndarray:
    """For each point, its k nearest others, and maybe itself."""
    if points.shape[1] > _FEW_DIMENSIONS and len(points) > _FEW_ITEMS:
        return nearest_points(points, k + 1, workers)
    from scipy.spatial import KDTree

    tree = KDTree(points, balanced_tree=False)
    # Queries in the tree's own order find what they need in the cache.
    parts = np.array_split(
        tree.indices, 1 + len(points) * points.shape[1] // (2 * _QUERIES_AT_ONCE)
    )
    found = np.empty((len(points), k + 1), np.int32)

    def query(rows: np.ndarray) -> None:
        found[rows] = tree.query(points[rows], k + 1)[1]

    map_threads(query, parts, workers=workers, description="Finding neighbours")
    return found
