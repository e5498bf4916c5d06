"""From a list of merges to SciPy's linkage matrix.

A merge is a row (kept item, absorbed item, cost), where the cost is the rise in the sum of
squares. The kept item goes on to stand for both.
"""

import numpy as np

from fastpqa._kernels.jit import kernel
from fastpqa.order._ward.merging import absorb


def join_copies(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Merges at no cost that make a balanced tree of each run of items, and keep its first."""
    rank = np.arange(counts.sum()) - np.repeat(starts, counts)
    reach = rank & -rank
    absorbed = np.flatnonzero(rank)
    absorbed = absorbed[np.argsort(reach[absorbed], kind="stable")]
    return np.column_stack([absorbed - reach[absorbed], absorbed, np.zeros(len(absorbed))])


def sort_merges(merges: np.ndarray) -> np.ndarray:
    """The merges by rising cost, each still after those that it builds on."""
    _remove_inversions(merges)
    return merges[np.argsort(merges[:, 2], kind="stable")]


@kernel
def _remove_inversions(merges: np.ndarray) -> None:
    highest = np.zeros(len(merges) + 1)
    for i in range(len(merges)):
        kept, absorbed = int(merges[i, 0]), int(merges[i, 1])
        merges[i, 2] = highest[kept] = max(merges[i, 2], highest[kept], highest[absorbed])


@kernel
def apply_merges(centroids: np.ndarray, sizes: np.ndarray, merges: np.ndarray) -> None:
    for i in range(len(merges)):
        absorb(centroids, sizes, int(merges[i, 0]), int(merges[i, 1]))


def to_linkage(merges: np.ndarray) -> np.ndarray:
    """SciPy's linkage matrix for all the merges of a tree, with the lower-numbered child first."""
    merges = sort_merges(merges)
    n_items = len(merges) + 1
    matrix = np.empty((len(merges), 4))
    matrix[:, 2] = np.sqrt(2 * merges[:, 2])
    _number_nodes(merges, np.arange(n_items), np.ones(n_items), matrix)
    return matrix


@kernel
def _number_nodes(
    merges: np.ndarray, node: np.ndarray, size: np.ndarray, matrix: np.ndarray
) -> None:
    for i in range(len(merges)):
        kept, absorbed = int(merges[i, 0]), int(merges[i, 1])
        matrix[i, 0] = min(node[kept], node[absorbed])
        matrix[i, 1] = max(node[kept], node[absorbed])
        matrix[i, 3] = size[kept] = size[kept] + size[absorbed]
        node[kept] = len(node) + i
