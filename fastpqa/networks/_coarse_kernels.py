"""Kernels on graphs in CSR form: contraction, renumbering, and Louvain's local moves."""

import numpy as np

from fastpqa._kernels.jit import kernel


@kernel
def contract(
    indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray, labels: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The graph between the k groups. A group's loop weighs twice its inner edges."""
    first = np.full(k, -1, np.int32)
    following = np.empty(len(labels), np.int32)
    for node in range(len(labels) - 1, -1, -1):
        following[node] = first[labels[node]]
        first[labels[node]] = node
    starts = np.zeros(k + 1, np.int32)
    targets = np.empty(min(len(indices), k * k) + 1, np.int32)
    totals = np.empty(len(targets), np.int32)
    links = np.zeros(k, np.int32)
    end = 0
    for group in range(k):
        node = first[group]
        while node >= 0:
            for edge in range(indptr[node], indptr[node + 1]):
                other = labels[indices[edge]]
                targets[end] = other
                end += links[other] == 0
                links[other] += weights[edge]
            node = following[node]
        for edge in range(starts[group], end):
            totals[edge] = links[targets[edge]]
            links[targets[edge]] = 0
        starts[group + 1] = end
    return starts, targets[:end], totals[:end]


@kernel
def count_links(indptr: np.ndarray, indices: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """The edge ends between each pair of groups, as a dense table."""
    links = np.zeros((k, k), np.uint32)
    for node, group in enumerate(labels):
        for edge in range(indptr[node], indptr[node + 1]):
            links[group, labels[indices[edge]]] += 1
    return links


@kernel
def renumber(
    indptr: np.ndarray, indices: np.ndarray, places: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """The `indices` of the graph in which node i is `places[i]`, and whose `indptr` is `starts`."""
    targets = np.empty_like(indices)
    for node, place in enumerate(places):
        for offset in range(indptr[node + 1] - indptr[node]):
            targets[starts[place] + offset] = places[indices[indptr[node] + offset]]
    return targets


@kernel
def keep_inner_edges(
    indptr: np.ndarray, indices: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    starts = np.zeros(len(indptr), np.int32)
    targets = np.empty(len(indices), np.int32)
    end = 0
    for node in range(len(labels)):
        for edge in range(indptr[node], indptr[node + 1]):
            targets[end] = indices[edge]
            end += labels[indices[edge]] == labels[node]
        starts[node + 1] = end
    return starts, targets[:end]


@kernel
def gather(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    degrees: np.ndarray,
    repulsion: np.ndarray,
    order: np.ndarray,
    labels: np.ndarray,
) -> int:
    """Move each node to the neighbouring group that most raises modularity; count the moves.

    Joining a group of volume v earns the node's links to it, less `repulsion[node] * v`.
    """
    n = len(labels)
    volumes = np.zeros(n, np.float64)
    for node in range(n):
        volumes[labels[node]] += degrees[node]
    links = np.zeros(n, np.int32)
    seen = np.empty(n + 1, np.int32)
    n_moves = 0
    for node in order:
        n_seen = 0
        for edge in range(indptr[node], indptr[node + 1]):
            if indices[edge] != node:
                group = labels[indices[edge]]
                seen[n_seen] = group
                n_seen += links[group] == 0
                links[group] += weights[edge]
        best = labels[node]
        volumes[best] -= degrees[node]
        best_gain = links[best] - repulsion[node] * volumes[best]
        for position in range(n_seen):
            group = seen[position]
            gain = links[group] - repulsion[node] * volumes[group]
            links[group] = 0
            if gain > best_gain:
                best, best_gain = group, gain
        volumes[best] += degrees[node]
        n_moves += best != labels[node]
        labels[node] = best
    return n_moves


@kernel
def follow_merges(pairs: np.ndarray, n: int) -> np.ndarray:
    """The group that each of n groups ends in after the (kept, absorbed) merges in `pairs`."""
    root = np.empty(n, np.int32)
    for group in range(n):
        root[group] = group
    for step in range(len(pairs) - 1, -1, -1):
        root[pairs[step, 1]] = root[pairs[step, 0]]
    return root
