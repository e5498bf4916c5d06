"""Any kind of graph -> one simple, undirected graph that remembers what was dropped."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from fastpqa._support.lazy import cached_property

# Of all pairs. A table of distances or correlations may have a few zeros.
_NEARLY_ALL = 0.95
MAX_EDGES = 2**30 - 1  # Both directions of every edge are counted in 32 bits.
# A `Graph`, an adjacency matrix, a NetworkX or igraph graph or, where files are read, a path.
GraphLike: TypeAlias = Any


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A simple undirected graph. Every function that takes a graph takes one as it is."""

    indptr: np.ndarray
    """Node i's neighbours are `indices[indptr[i]:indptr[i + 1]]`."""
    indices: np.ndarray
    nodes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The nodes' attributes, indexed by their names."""
    notes: tuple[str, ...] = ()
    """How the input was changed to make it simple."""
    weights: np.ndarray | None = None
    """Beside `indices`, unless all are alike. Repeats add up, and the larger direction holds."""

    def __repr__(self) -> str:
        return f"Graph({self.n_nodes:,} nodes, {self.n_edges:,} edges)"

    @property
    def n_nodes(self) -> int:
        return len(self.indptr) - 1

    @property
    def n_edges(self) -> int:
        return len(self.indices) // 2

    @property
    def unsigned(self) -> tuple[np.ndarray, np.ndarray]:
        """`indptr` and `indices` for kernels, which then skip the check for negative indices."""
        return self.indptr.view(np.uint32), self.indices.view(np.uint32)

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.diff(self.indptr).astype(np.int64)

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        entries = (np.ones(len(self.indices)), self.indices, self.indptr)
        return sparse.csr_array(entries, shape=(self.n_nodes, self.n_nodes))

    @cached_property
    def components(self) -> np.ndarray:
        """Each node's component. On a symmetric matrix, the strong search saves a transpose."""
        from scipy.sparse.csgraph import connected_components

        return connected_components(self.adjacency, connection="strong")[1]

    def without_isolated_nodes(self) -> "Graph":
        linked = self.degrees > 0
        if linked.all():
            return self
        indices = (np.cumsum(linked, dtype=np.int32) - np.int32(1))[self.indices]
        return Graph(
            self.indptr[np.append(True, linked)], indices, self.nodes[linked], weights=self.weights
        )


def to_graph(graph: GraphLike, *, with_weights: bool = True) -> Graph:
    """Reduce a matrix, or a NetworkX or igraph graph, to a simple undirected graph."""
    if isinstance(graph, Graph):
        return graph
    if hasattr(graph, "is_multigraph"):
        return _from_networkx(graph)
    if hasattr(graph, "get_edgelist"):
        return _from_igraph(graph)
    if isinstance(graph, pd.DataFrame):
        return _from_frame(graph)
    return _from_matrix(graph, with_weights=with_weights)


def from_edges(
    ends: np.ndarray,
    nodes: pd.DataFrame,
    weights: np.ndarray | None = None,
    *,
    directed: bool | None = False,
) -> Graph:
    """The simple graph on `nodes` whose edges are the rows of `ends`, as node positions.

    With `directed=None`, as for a matrix, it is directed if some edge has no reverse.
    """
    is_edge = ends[:, 0] != ends[:, 1]
    n_loops, shape = len(ends) - np.count_nonzero(is_edge), (len(nodes), len(nodes))
    if weights is not None:
        if np.isnan(weights).any():
            raise ValueError("The graph's weights hold NaN. Write 0 where there is no edge.")
        is_edge &= weights != 0
        weights = weights[is_edge].astype(float)
        weights = weights if np.any(weights != weights[:1]) else None
    pairs = tuple(ends[is_edge].T)
    arcs = sparse.csr_array((np.ones(len(pairs[0]), bool), pairs), shape=shape)
    both = arcs + arcs.T
    check_edge_count(both.nnz // 2)
    both.sort_indices()
    n_repeats = len(pairs[0]) - (both.nnz // 2 if directed is False else arcs.nnz)
    changes = {
        "Directions were ignored.": both.nnz > arcs.nnz if directed is None else directed,
        f"Loops dropped: {n_loops:,}.": n_loops,
        f"Repeated edges dropped: {n_repeats:,}.": n_repeats,
    }
    notes = tuple(note for note, applies in changes.items() if applies)
    if weights is not None:
        given, (rows, columns) = sparse.csr_array((weights, pairs), shape=shape), both.nonzero()
        forward, back = given[rows, columns], given[columns, rows]
        weights = np.where((forward == 0) | (back == 0), forward + back, np.maximum(forward, back))
    return Graph(both.indptr.astype(np.int32), both.indices.astype(np.int32), nodes, notes, weights)


def check_edge_count(n_edges: int) -> None:
    if n_edges > MAX_EDGES:
        raise ValueError(
            f"The graph has about {n_edges:,} edges, and the limit is {MAX_EDGES:,}. Keep fewer "
            "neighbours of each item."
        )


def check_incomplete(n_nodes: int, n_edges: int) -> None:
    """Refuse a matrix of similarities or distances, for work that leaves weights out."""
    if n_nodes > 3 and 2 * n_edges > _NEARLY_ALL * n_nodes * (n_nodes - 1):
        raise ValueError(
            "Every pair of nodes has a weight, or nearly so, and weights are not used, so no "
            "structure is left. Keep only the strong links, as in abs(matrix) > 0.5. If these are "
            "distances, build a tree of them."
        )


def _from_networkx(graph: Any) -> Graph:
    position = {name: index for index, name in enumerate(graph)}
    names = pd.Index(list(graph), tupleize_cols=False)
    nodes = pd.DataFrame([values for _, values in graph.nodes(data=True)], index=names)
    edges = list(iter(graph.edges(data="weight", default=1)))
    ends = np.array([position[end] for edge in edges for end in edge[:2]], dtype=np.int32)
    weights = _as_weights([edge[2] for edge in edges])
    return from_edges(ends.reshape(-1, 2), nodes, weights, directed=graph.is_directed())


def _from_igraph(graph: Any) -> Graph:
    attributes = {key: graph.vs[key] for key in graph.vs.attributes()}
    nodes = pd.DataFrame(attributes, index=attributes.get("name", range(graph.vcount())))
    ends = np.array(graph.get_edgelist(), dtype=np.int32).reshape(-1, 2)
    weights = _as_weights(graph.es["weight"]) if graph.is_weighted() else None
    return from_edges(ends, nodes, weights, directed=graph.is_directed())


def _as_weights(values: list[Any]) -> np.ndarray | None:
    """None for an attribute that is only named weight, and holds words."""
    try:
        return np.array([1 if value is None else value for value in values], float)
    except (TypeError, ValueError):
        return None


def _from_frame(frame: pd.DataFrame) -> Graph:
    if frame.index.is_unique and set(frame.index) == set(frame.columns):
        frame = frame[frame.index]
    named_rows = not isinstance(frame.index, pd.RangeIndex)
    return _from_matrix(frame.to_numpy(), frame.index if named_rows else frame.columns)


def _from_matrix(matrix: Any, names: pd.Index | None = None, with_weights: bool = True) -> Graph:
    values = matrix if sparse.issparse(matrix) else np.asarray(matrix)
    if values.ndim == 0:
        raise TypeError(
            "The graph must be an adjacency matrix, a NetworkX or igraph graph, or a file name, "
            f"not {type(matrix).__name__}. From AnnData, pass adata.obsp['connectivities']."
        )
    if values.ndim != 2 or values.shape[0] != values.shape[1] or values.dtype.kind not in "biuf":
        raise ValueError(
            f"An adjacency matrix is square and holds numbers, but this has shape {values.shape} "
            f"and type {values.dtype}. If it lists edges, pass networkx.Graph(edges). If it holds "
            "coordinates, pass fastpqa.neighbors(X)."
        )
    check_edge_count(int(matrix.nnz if sparse.issparse(matrix) else np.count_nonzero(values)) // 2)
    entries = sparse.coo_array(values.astype(np.float32) if values.dtype == "f2" else values)
    nodes = pd.DataFrame(index=pd.RangeIndex(values.shape[0]) if names is None else names)
    weights = entries.data if with_weights else np.sign(abs(1.0 * entries.data))
    return from_edges(np.transpose(entries.coords), nodes, weights, directed=None)
