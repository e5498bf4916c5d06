"""Ways to cut groups into pieces, as proposals for the block-model search."""

import numpy as np
from scipy.special import entr

from fastpqa._data.graph import Graph
from fastpqa.networks._coarse_kernels import contract, gather, keep_inner_edges

_SWEEPS = 4
_WALKS = 10
_RUNS = 2048
_LARGEST_GUESS = 128


def compact(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 without gaps."""
    used = np.bincount(labels) > 0
    return (np.cumsum(used, dtype=np.int32) - np.int32(1))[labels]


def split_at_random(labels: np.ndarray, n_pieces: int, rng: np.random.Generator) -> np.ndarray:
    """Deal each group's nodes evenly into `n_pieces` pieces."""
    order = np.argsort(labels + rng.random(len(labels)))
    pieces = labels * np.int32(n_pieces)
    pieces[order] += np.arange(len(labels), dtype=np.int32) % n_pieces
    return compact(pieces)


def split_off_fragments(graph: Graph, labels: np.ndarray) -> np.ndarray:
    """Part each group from the small components in it, which cannot leave node by node."""
    is_fragment = 10 * np.bincount(graph.components)[graph.components] < np.bincount(labels)[labels]
    return compact(2 * labels + is_fragment)


def split_by_walks(
    graph: Graph, labels: np.ndarray, n_cuts: int, rng: np.random.Generator
) -> np.ndarray:
    """Cut each group `n_cuts` times, along random signals smoothed by walks of two steps.

    Nodes that share neighbours end up together, whether or not they link to each other.
    """
    adjacency = graph.adjacency
    # The added mean keeps the signal from settling on dangling chains.
    damping = 1 / (graph.degrees + graph.degrees.mean())
    pieces = labels
    for _ in range(n_cuts):
        signal = rng.normal(size=graph.n_nodes)
        volumes = np.bincount(pieces, graph.degrees)
        for _ in range(_WALKS):
            signal = damping * (adjacency @ (damping * (adjacency @ signal)))
            signal -= (np.bincount(pieces, signal * graph.degrees) / volumes)[pieces]
            spread = np.sqrt(np.bincount(pieces, signal**2 * graph.degrees) / volumes)
            signal = np.clip(signal / (spread[pieces] + 1e-12), -2, 2)
        pieces = compact(2 * pieces + (signal > 0))
    return pieces


def split_by_modularity(
    graph: Graph, labels: np.ndarray, limit: int, rng: np.random.Generator
) -> np.ndarray:
    """Run Louvain's method inside each group, and cut off the `limit` largest pieces."""
    indptr, indices = keep_inner_edges(graph.indptr, graph.indices, labels)
    weights, degrees = graph.unit_weights, np.diff(indptr).astype(np.float64)
    repulsion = degrees / np.maximum(np.bincount(labels, degrees), 1)[labels]
    pieces = np.arange(graph.n_nodes, dtype=np.int32)
    while True:
        n = len(degrees)
        level, order = np.arange(n, dtype=np.int32), _shuffled_runs(n, rng)
        for _ in range(_SWEEPS):
            if gather(indptr, indices, weights, degrees, repulsion, order, level) < n / 100:
                break
        level = compact(level)
        k = int(level.max()) + 1
        if k == n:
            break
        pieces = level[pieces]
        indptr, indices, weights = contract(indptr, indices, weights, level, k)
        degrees, repulsion = np.bincount(level, degrees), np.bincount(level, repulsion)
    cut_off = degrees > 0
    cut_off[np.argsort(-degrees, kind="stable")[limit:]] = False
    return compact(np.where(cut_off[pieces], pieces, n + labels))


def _shuffled_runs(n: int, rng: np.random.Generator) -> np.ndarray:
    """An order of n nodes that is random enough, and still reads memory in runs."""
    length = n // _RUNS + 1
    order = (length * rng.permutation(-(-n // length))[:, None] + np.arange(length)).ravel()
    return order[order < n]


def guess_k(graph: Graph, rng: np.random.Generator) -> int:
    """Roughly how many sizeable groups modularity sees."""
    pieces = split_by_modularity(graph, np.zeros(graph.n_nodes, np.int32), _LARGEST_GUESS, rng)
    return round(np.exp(entr(np.bincount(pieces) / graph.n_nodes).sum()))
