"""Ways to cut groups into pieces, as proposals for the block-model search."""

import numpy as np
from scipy.special import entr

from fastpqa._data.graph import Graph
from fastpqa.networks._net import Net, compact, shuffled_runs, singletons
from fastpqa.networks._net_kernels import gather

_SWEEPS = 4
_WALKS = 10
_LARGEST_GUESS = 128


def split_at_random(labels: np.ndarray, n_pieces: int, rng: np.random.Generator) -> np.ndarray:
    """Deal each group's nodes evenly into `n_pieces` pieces."""
    order = np.argsort(labels + rng.random(len(labels)))
    pieces = labels * np.uint32(n_pieces)
    pieces[order] += np.arange(len(labels), dtype=np.uint32) % n_pieces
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
    net: Net, labels: np.ndarray, limit: int, rng: np.random.Generator
) -> np.ndarray:
    """Run Louvain's method inside each group, and cut off the `limit` largest pieces."""
    pieces, net = singletons(net.n_nodes), net.within(labels).recounted()
    repulsion = net.volumes / np.maximum(np.bincount(labels, net.volumes), 1)[labels]
    while True:
        n = net.n_nodes
        level = singletons(n)
        k = gather(*net, repulsion, shuffled_runs(n, rng), level, np.zeros((n, 2)), _SWEEPS, True)
        if k == n:
            break
        pieces, net, repulsion = level[pieces], net.between(level, k), np.bincount(level, repulsion)
    cut_off = net.volumes > 0
    cut_off[np.argsort(-net.volumes, kind="stable")[limit:]] = False
    return compact(np.where(cut_off[pieces], pieces, n + labels))


def guess_k(net: Net, rng: np.random.Generator) -> int:
    """Roughly how many sizeable groups modularity sees."""
    pieces = split_by_modularity(net, np.zeros(net.n_nodes, np.uint32), _LARGEST_GUESS, rng)
    return round(np.exp(entr(np.bincount(pieces) / net.n_nodes).sum()))
