"""What the groups of most edges say about the other edges: a check that noise cannot pass."""

import math
from collections.abc import Iterator

import numpy as np

from fastpqa._data.graph import Graph
from fastpqa._support.seeding import derive_seed
from fastpqa.networks._net import Net, shuffled_runs

_FOLD_BITS = 3
_ENOUGH_EDGES = 1000
_HINT, _SURE = 1, 3.5  # In standard errors. Between them, more edges are held out.
_SHARPNESS = 1.5


def has_groups(graph: Graph, seed: int) -> bool:
    """Whether edges that the search did not see fall inside its groups more than by chance."""
    for _, surplus in _hold_out(graph, graph.adjacency.data, seed):
        if not _HINT < (z := _z_score(surplus)) <= _SURE:
            break
    return z > _SURE


def weigh_edges(graph: Graph, weights: np.ndarray, seed: int) -> np.ndarray | None:
    """For each edge, how much more often than by chance one of its weight lies inside a group.
    None if heavy edges do so no more than light ones."""
    # Only the order of the weights counts, and the heaviest stand out.
    _, ranks, counts = np.unique(weights, return_inverse=True, return_counts=True)
    heavier = 1 - (counts.cumsum() - counts / 2) / len(weights)
    scores = ((-np.log(heavier)) ** _SHARPNESS)[ranks]
    for edges, surplus in _hold_out(graph, scores - math.log(2) ** _SHARPNESS, seed):
        x, y = scores[edges] - scores[edges].mean(), surplus - surplus.mean()
        if (xy := (x * y).sum()) < 1e-9:
            break
        slope, z = xy / np.square(x).sum(), _z_score(x * y)
        if 4 * graph.n_edges > graph.n_nodes**2:
            z = math.inf if _is_strong(graph, slope * xy / np.square(y).sum()) else 0
        if z > _SURE:
            worth = surplus.mean() + slope * (scores - scores[edges].mean())
            return np.maximum(worth, 1e-3 * slope)  # No edge is lost, so no node is cut off.
        if z < _HINT:
            break
    return None


def _is_strong(graph: Graph, explained: float) -> bool:
    """The test for a dense matrix, where even correlations of noise predict each other a little.
    The weights must explain 4% of the variance, or enough to pay for any likely labels."""
    nats = -graph.n_edges / 2 * math.log(max(1 - explained, 1e-9))
    return nats > 4.5 and (explained > 0.04 or nats > 3 * graph.n_nodes)


def _z_score(terms: np.ndarray) -> float:
    return float(terms.sum() / math.sqrt(np.square(terms).sum() or 1))


def _hold_out(
    graph: Graph, weights: np.ndarray, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Ever more positions in `graph.indices`, and for each whether the edge lies inside a group
    that was found without it, less the chance of that."""
    rng = np.random.default_rng(derive_seed(seed, "held out"))
    sources, targets = np.repeat(np.arange(graph.n_nodes), graph.degrees), graph.indices
    keys = rng.integers(2**32, size=graph.n_nodes, dtype=np.uint32) | 1
    folds = keys[sources] * keys[targets] >> (32 - _FOLD_BITS)  # The same from both ends.
    order, edges, surplus = shuffled_runs(graph.n_nodes, rng), [], []
    for fold in range(2**_FOLD_BITS):
        net = Net.of(graph, weights * (folds != fold))
        total = net.volumes.sum() or 1.0
        labels = net.merge(1 / total, order)
        net.settle(labels, 1 / total, 10, order)
        shares = np.bincount(labels, net.volumes) / total
        edges.append(np.flatnonzero((folds == fold) & (sources < targets)))
        a, b = labels[sources[edges[-1]]], labels[targets[edges[-1]]]
        surplus.append((a == b) - (shares[a] + shares[b]) / 2)
        if sum(map(len, edges)) >= min(_ENOUGH_EDGES, graph.n_edges):
            yield np.concatenate(edges), np.concatenate(surplus)
