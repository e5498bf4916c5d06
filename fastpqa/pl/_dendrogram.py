"""The lines of a dendrogram, for a tree of any size and shape."""

import numpy as np

from fastpqa._data.tree import Tree


def branches(tree: Tree, most_leaves: int) -> np.ndarray:
    """For each branch, three (x, y) points: up from a node, then across to its parent.

    Leaf i stands at x = i + 0.5, and y runs from 0 to 1. A larger tree is thinned to the one
    that joins `most_leaves` evenly spaced leaves, which has fewer than twice as many branches.
    """
    n_leaves, n_kept = tree.n_leaves, min(tree.n_leaves, most_leaves)
    starts = tree.places.astype(np.int64)
    # The kept leaves under each node are those from `first` up to `last`.
    first, last = (
        (edge * n_kept + n_leaves // 2) // n_leaves for edge in (starts, starts + tree.leaf_counts)
    )
    spans = first * (n_kept + 1) + last
    parents = n_leaves + np.repeat(np.arange(tree.ends.size), np.diff(tree.ends, prepend=0))
    is_branch = (first < last)[tree.children] & (spans[tree.children] != spans[parents])
    children, parents = tree.children[is_branch], parents[is_branch]

    heights = np.nan_to_num(tree.heights[parents - n_leaves], posinf=0, neginf=0)
    heights = heights - min(0, heights.min())
    heights = heights / (heights.max() or 1)
    # A branch passes over nodes that lost their other children, down to a fork or a leaf.
    forks: dict[int, tuple[float, float]] = {}
    lines = []
    for parent, height in dict(zip(parents.tolist(), heights.tolist(), strict=True)).items():
        feet = [
            forks.get(spans[child], ((first[child] + 0.5) * n_leaves / n_kept, 0))
            for child in children[parents == parent]
        ]
        fork = forks[int(spans[parent])] = (feet[0][0] + feet[-1][0]) / 2, height
        lines += [[foot, (foot[0], height), fork] for foot in feet]
    return np.array(lines)
