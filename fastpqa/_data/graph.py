"""Any kind of graph -> one simple, undirected graph that remembers what was dropped."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

MAX_EDGES = 2**30 - 1  # Both directions of every edge are counted in 32 bits.
# A `Graph`, an adjacency matrix, a NetworkX or igraph graph or, where files are read, a path.
GraphLike: TypeAlias = Any


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A simple undirected graph. Every function of `fastpqa.networks` takes one as it is."""

    indptr: np.ndarray
    """Node i's neighbours are `indices[indptr[i]:indptr[i + 1]]`."""
    indices: np.ndarray
    nodes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The nodes' attributes, indexed by their names."""
    notes: tuple[str, ...] = ()
    """How the input was changed to make it simple."""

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
    def unit_weights(self) -> np.ndarray:
        return np.ones_like(self.indices)

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        entries = (np.ones(len(self.indices)), self.indices, self.indptr)
        return sparse.csr_array(entries, shape=(self.n_nodes, self.n_nodes))

    @cached_property
    def components(self) -> np.ndarray:
        """Each node's component. On a symmetric matrix, the strong search saves a transpose."""
        return connected_components(self.adjacency, connection="strong")[1]

    def without_isolated_nodes(self) -> "Graph":
        linked = self.degrees > 0
        if linked.all():
            return self
        position = np.cumsum(linked, dtype=np.int32) - np.int32(1)
        return Graph(np.unique(self.indptr), position[self.indices], self.nodes[linked])


def to_graph(graph: GraphLike) -> Graph:
    """Reduce a matrix, or a NetworkX or igraph graph, to a simple undirected graph."""
    if isinstance(graph, Graph):
        return graph
    if hasattr(graph, "is_multigraph"):
        return _from_networkx(graph)
    if hasattr(graph, "get_edgelist"):
        return _from_igraph(graph)
    if isinstance(graph, pd.DataFrame):
        return _from_frame(graph)
    return _from_matrix(graph)


def from_edges(
    ends: np.ndarray, nodes: pd.DataFrame, *, weighted: bool, directed: bool = False
) -> Graph:
    """The simple graph on `nodes` whose edges are the rows of `ends`, as node positions."""
    loops = ends[:, 0] == ends[:, 1]
    arcs = _pattern(ends[~loops, 0], ends[~loops, 1], len(nodes))
    both = arcs + arcs.T
    n_repeats = np.count_nonzero(~loops) - (arcs.nnz if directed else both.nnz // 2)
    return _simple(both, nodes, directed, weighted, np.count_nonzero(loops), n_repeats)


def _from_networkx(graph: Any) -> Graph:
    position = {name: index for index, name in enumerate(graph)}
    names = pd.Index(list(graph), tupleize_cols=False)
    nodes = pd.DataFrame([values for _, values in graph.nodes(data=True)], index=names)
    edges = list(iter(graph.edges(data="weight", default=1)))
    ends = np.array([position[end] for edge in edges for end in edge[:2]], dtype=np.int32)
    weighted = any(edge[2] != 1 for edge in edges)
    return from_edges(ends.reshape(-1, 2), nodes, weighted=weighted, directed=graph.is_directed())


def _from_igraph(graph: Any) -> Graph:
    attributes = {key: graph.vs[key] for key in graph.vs.attributes()}
    nodes = pd.DataFrame(attributes, index=attributes.get("name", range(graph.vcount())))
    ends = np.array(graph.get_edgelist(), dtype=np.int32).reshape(-1, 2)
    return from_edges(ends, nodes, weighted=graph.is_weighted(), directed=graph.is_directed())


def _from_frame(frame: pd.DataFrame) -> Graph:
    if frame.index.is_unique and set(frame.index) == set(frame.columns):
        frame = frame[frame.index]
    named_rows = not isinstance(frame.index, pd.RangeIndex)
    return _from_matrix(frame.to_numpy(), frame.index if named_rows else frame.columns)


def _from_matrix(matrix: Any, names: pd.Index | None = None) -> Graph:
    values = matrix if sparse.issparse(matrix) else np.asarray(matrix)
    if values.ndim == 0:
        raise TypeError(
            "The graph must be an adjacency matrix, a NetworkX or igraph graph, or a file name, "
            f"not {type(matrix).__name__}. From AnnData, pass adata.obsp['connectivities']."
        )
    if values.ndim != 2 or values.shape[0] != values.shape[1] or values.dtype.kind not in "biuf":
        raise ValueError(
            f"An adjacency matrix is square and holds numbers, but this has shape {values.shape} "
            f"and type {values.dtype}. If it lists edges, pass networkx.Graph(edges)."
        )
    n = values.shape[0]
    entries = sparse.coo_array(values.astype(np.float32) if values.dtype == "f2" else values)
    if np.isnan(entries.data).any():
        raise ValueError("The adjacency matrix holds NaN. Write 0 where there is no edge.")
    present, loops = entries.data != 0, entries.row == entries.col
    edges = present & ~loops
    arcs = _pattern(entries.row[edges], entries.col[edges], n)
    both = arcs + arcs.T
    weighted = bool((edges & (entries.data != 1)).any())
    if weighted and n > 3 and both.nnz == n * (n - 1):
        raise ValueError(
            "Every pair of nodes has a weight, and weights are not used, so no structure is left. "
            "Keep only the strong links, as in abs(matrix) > 0.5."
        )
    nodes = pd.DataFrame(index=pd.RangeIndex(n) if names is None else names)
    n_loops, n_repeats = np.count_nonzero(present & loops), np.count_nonzero(edges) - arcs.nnz
    return _simple(both, nodes, both.nnz > arcs.nnz, weighted, n_loops, n_repeats)


def _pattern(rows: np.ndarray, columns: np.ndarray, n: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=(n, n))


def _simple(
    both: sparse.csr_array,
    nodes: pd.DataFrame,
    directed: bool,
    weighted: bool,
    n_loops: int | np.integer,
    n_repeats: int | np.integer,
) -> Graph:
    if both.nnz > 2 * MAX_EDGES:
        raise ValueError(f"The graph has {both.nnz // 2:,} edges; the limit is {MAX_EDGES:,}.")
    both.sort_indices()
    changes = {
        "Directions were ignored.": directed,
        "Weights were ignored.": weighted,
        f"Loops dropped: {n_loops:,}.": n_loops,
        f"Repeated edges dropped: {n_repeats:,}.": n_repeats,
    }
    notes = tuple(note for note, applies in changes.items() if applies)
    return Graph(both.indptr.astype(np.int32), both.indices.astype(np.int32), nodes, notes)
