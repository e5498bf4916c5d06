"""Check and draw a tree whose nodes come in any order that has children first. See `Tree`."""

import numpy as np

from fastpqa._kernels.jit import kernel


@kernel
def is_linkage(matrix: np.ndarray, children: np.ndarray) -> bool:
    """Whether each row merges two earlier nodes that no other does. Writes those `children`."""
    is_used = np.zeros(children.size, np.bool_)
    for i in range(children.size):
        child = matrix[i >> 1, i & 1]
        if not (0 <= child <= len(matrix) + (i >> 1)) or child != int(child) or is_used[int(child)]:
            return False
        children[i], is_used[int(child)] = child, True
    return children.size > 0


@kernel
def count_leaves(children: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each node, the number of leaves under it."""
    counts = np.empty(children.size + 1, np.uint32)
    n_leaves, start = counts.size - ends.size, 0
    for leaf in range(n_leaves):
        counts[leaf] = 1
    for node in range(ends.size):
        total = 0
        for i in range(start, ends[node]):
            total += counts[children[i]]
        counts[n_leaves + node], start = total, ends[node]
    return counts


@kernel
def find_splits(children: np.ndarray, ends: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """False for each inner node that is as high as its parent."""
    is_split = np.ones(children.size + 1, np.bool_)
    n_leaves, start = is_split.size - ends.size, 0
    for node in range(ends.size):
        for i in range(start, ends[node]):
            inner = children[i] - n_leaves
            if (heights[max(inner, 0)] == heights[node]) & (inner >= 0):
                is_split[children[i]] = False
        start = ends[node]
    return is_split


@kernel
def place_nodes(
    children: np.ndarray, ends: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each node, how many leaves are drawn before its first.

    And for each two consecutive leaves, the depth of the lowest node over both.
    """
    n_leaves = counts.size - ends.size
    # A node's place and depth lie side by side, since each visit to them misses the cache.
    nodes, gaps = np.empty((counts.size, 2), np.uint32), np.empty(n_leaves + 1, np.uint32)
    nodes[-1, 0] = nodes[-1, 1] = 0
    for node in range(ends.size - 1, -1, -1):
        place, depth = np.int64(nodes[n_leaves + node, 0]), nodes[n_leaves + node, 1]
        for i in range(ends[node - 1] if node else 0, ends[node]):
            child = children[np.uint64(i)]
            nodes[child, 0], nodes[child, 1] = place, depth + 1
            place += counts[child]
            gaps[np.uint64(place * (i + 1 < ends[node]))] = depth
    return nodes[:, 0], gaps[1:-1]


@kernel
def find_heirs(children: np.ndarray, ends: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
    """For each node but the root, the lowest inner node above it that is kept."""
    heirs, n_leaves = np.empty(is_kept.size, np.int64), is_kept.size - ends.size
    for node in range(is_kept.size - 1, n_leaves - 1, -1):
        for i in range(ends[node - n_leaves - 1] if node > n_leaves else 0, ends[node - n_leaves]):
            heirs[children[i]] = node if is_kept[node] else heirs[node]
    return heirs[:-1]
