"""Kernels that count the links between groups, renumber nodes, and follow merges."""

import numpy as np

from fastpqa._kernels.jit import kernel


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
def follow_merges(pairs: np.ndarray, n: int) -> np.ndarray:
    """The group that each of n groups ends in after the (kept, absorbed) merges in `pairs`."""
    root = np.empty(n, np.int32)
    for group in range(n):
        root[group] = group
    for step in range(len(pairs) - 1, -1, -1):
        root[pairs[step, 1]] = root[pairs[step, 0]]
    return root
