"""The layout that a graph gives."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fastpqa._data.edges import Edges
from fastpqa._data.graph import GraphLike, check_edge_count, check_incomplete, to_graph
from fastpqa._data.names import Roll, match_nodes
from fastpqa._data.sample import Layout


def order_by_graph(graph: GraphLike, roll: Roll, *, is_from_file: bool = False) -> Layout:
    edges = _as_it_is(graph) if sparse.issparse(graph) else None
    built = vars(graph) if sparse.issparse(graph) else {}  # `neighbors` leaves notes on its matrix.
    names = built.get("names")
    if edges is None:
        simple = to_graph(graph, with_weights=False)
        names = simple.nodes.index if names is None else names
        edges = Edges.of_rows(simple.indptr, simple.indices)
        assert edges is not None
    check_incomplete(edges.size, edges.total)
    nodes = Roll("the graph", edges.size, pd.RangeIndex(edges.size) if names is None else names)
    layout = Layout("graph", match_nodes(nodes, roll, is_from_file), edges)
    return layout._replace(coordinates=built.get("coordinates"), nearest=built.get("nearest"))


def _as_it_is(matrix: Any) -> Edges | None:
    """The edges in one pass, if the matrix needs no cleaning."""
    if matrix.format not in ("csr", "csc") or matrix.shape != matrix.shape[:1] * 2:
        return None
    check_edge_count(matrix.nnz // 2)
    if matrix.dtype.kind not in "biuf" or not np.min(matrix.data, initial=1) > 0:
        return None
    return Edges.of_rows(matrix.indptr, matrix.indices[: matrix.nnz])
