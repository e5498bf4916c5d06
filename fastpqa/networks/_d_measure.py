"""The structural dissimilarity D between graphs (Schieber et al. 2017)."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import entr, xlogy

from fastpqa._data.graph import Graph, GraphLike
from fastpqa._support.threads import map_threads
from fastpqa.io.graphs import as_graph
from fastpqa.networks._path_kernels import WIDTH, count_distances

_EDGES_PER_TASK = 500_000


class _Profile(NamedTuple):
    """All that D needs of one graph. Distributions are aligned at their first entry."""

    distances: np.ndarray
    dispersion: float
    centralities: list[np.ndarray]


def dissimilarity(
    a: GraphLike, b: GraphLike, *, complement: bool = True, workers: int | None = None
) -> float:
    """How much two graphs differ in structure, from 0 to 1. They need not share nodes or size.

    Without `complement`, this is the authors' variant that leaves out the complement graphs.
    """
    return float(dissimilarity_matrix([a, b], complement=complement, workers=workers)[0, 1])


def dissimilarity_matrix(
    graphs: Iterable[GraphLike] | Mapping[Hashable, GraphLike],
    *,
    complement: bool = True,
    workers: int | None = None,
) -> np.ndarray | pd.DataFrame:
    """`dissimilarity` between every pair: a square array, or for a dict a DataFrame of its keys."""
    if isinstance(graphs, str | Graph) or hasattr(graphs, "is_multigraph"):
        raise TypeError("graphs must be a list or dict of graphs, not one graph.")
    named = graphs if isinstance(graphs, Mapping) else dict(enumerate(graphs))
    if not named:
        raise ValueError("There are no graphs to compare.")
    simple = [as_graph(graph) for graph in named.values()]
    for name, graph in zip(named, simple, strict=True):
        if graph.n_nodes < 2:
            raise ValueError(f"D needs 2 or more nodes, but graph {name!r} has {graph.n_nodes}.")
    distances, dispersions, centralities = zip(*_profiles(simple, complement, workers), strict=True)
    roots = np.sqrt(dispersions)
    matrix = 0.45 * (_jensen_shannon(distances, workers) + abs(roots[:, None] - roots))
    terms = [_jensen_shannon(side, workers) for side in zip(*centralities, strict=True)]
    matrix += 0.1 * np.mean(terms, axis=0)
    return pd.DataFrame(matrix, list(named), list(named)) if named is graphs else matrix


def _profiles(graphs: Sequence[Graph], complement: bool, workers: int | None) -> list[_Profile]:
    counts = np.arange(float(max(graph.n_nodes for graph in graphs)))
    xlogx = xlogy(counts, counts)

    def search(task: tuple[int, np.ndarray]) -> tuple[np.ndarray, float]:
        return count_distances(*graphs[task[0]].unsigned, xlogx, task[1])

    tasks = []
    for index, graph in enumerate(graphs):
        step = WIDTH * (1 + _EDGES_PER_TASK // (graph.n_edges + graph.n_nodes))
        # Searches from nearby sources share most of their steps.
        order = reverse_cuthill_mckee(graph.adjacency, symmetric_mode=True).copy()
        tasks += [(index, order[first : first + step]) for first in range(0, len(order), step)]
    parts: list[list[tuple[np.ndarray, float]]] = [[] for _ in graphs]
    searched = map_threads(search, tasks, workers=workers, description="Shortest paths")
    for (index, _), part in zip(tasks, searched, strict=True):
        parts[index].append(part)
    return [_profile(*pair, complement) for pair in zip(graphs, parts, strict=True)]


def _profile(graph: Graph, parts: list[tuple[np.ndarray, float]], complement: bool) -> _Profile:
    counts, spreads = zip(*parts, strict=True)
    n_pairs = graph.n_nodes * (graph.n_nodes - 1)
    distances = _stack(counts).sum(axis=0) / n_pairs
    mean_entropy = math.log(graph.n_nodes - 1) - math.fsum(spreads) / n_pairs
    divergence = entr(distances).sum() - mean_entropy
    # The square root would blow rounding error up where all nodes are alike.
    dispersion = divergence / math.log(max(2, len(distances))) if divergence > 1e-13 else 0.0
    sides = [False, True] if complement else [False]
    return _Profile(distances, dispersion, [_centralities(graph, side) for side in sides])


def _centralities(graph: Graph, of_complement: bool) -> np.ndarray:
    """What the nodes' alpha centralities leave of 1, and then those, in falling order."""
    n, adjacency = graph.n_nodes, graph.adjacency

    def neighbour_sums(values: np.ndarray) -> np.ndarray:
        return values.sum() - values - adjacency @ values if of_complement else adjacency @ values

    # All eigenvalues of this operator but a few lie near 1, so a few steps solve it.
    operator = LinearOperator((n, n), lambda x: x - neighbour_sums(x) / n, dtype=float)
    solution = cg(operator, neighbour_sums(np.ones(n)) / (n - 1), rtol=1e-13)[0]
    shares = np.sort(solution.clip(0))[::-1] / n**2
    return np.append(max(0, 1 - shares.sum()), shares)


def _jensen_shannon(distributions: Sequence[np.ndarray], workers: int | None) -> np.ndarray:
    """The Jensen-Shannon distance, in bits, between every pair. Short ones are padded with 0."""
    lengths = np.array([len(distribution) for distribution in distributions])
    order = np.argsort(lengths, kind="stable")
    stacked = _stack([distributions[index] for index in order])
    entropies = entr(stacked)

    def against_longer(row: int) -> np.ndarray:
        width = lengths[order[row]]
        pooled = entr((stacked[row, :width] + stacked[row + 1 :, :width]) / 2)
        shared = pooled - (entropies[row, :width] + entropies[row + 1 :, :width]) / 2
        return shared.sum(axis=1) / math.log(2) + stacked[row + 1 :, width:].sum(axis=1) / 2

    rows = map_threads(against_longer, range(len(order)), workers=workers, description="Comparing")
    upper = np.zeros((len(order), len(order)))
    upper[np.triu_indices(len(order), 1)] = np.sqrt(np.concatenate(rows).clip(0))
    place = np.argsort(order)
    return (upper + upper.T)[np.ix_(place, place)]


def _stack(rows: Sequence[np.ndarray]) -> np.ndarray:
    stacked = np.zeros((len(rows), max(map(len, rows))))
    for target, row in zip(stacked, rows, strict=True):
        target[: len(row)] = row
    return stacked
