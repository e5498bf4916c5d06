"""Users' trees in their many forms, and the layout that a tree gives."""

from typing import Any

import numpy as np

from fastpqa._data.hierarchy import Hierarchy
from fastpqa._data.names import NamedArray
from fastpqa._data.sample import Layout
from fastpqa._data.tree import Tree
from fastpqa._kernels.hierarchy import FREE
from fastpqa._support.seeding import derive_seed


class LinkageMatrix(NamedArray):
    """SciPy's linkage matrix, which knows its items' names and its method."""

    method: str | None = None

    @property
    def leaves(self) -> np.ndarray:
        return as_tree(self).leaves


def as_tree(tree: Any) -> Tree:
    if isinstance(tree, Tree):
        return tree
    if hasattr(tree, "dendrogram_row"):
        return _from_cluster_grid(tree)
    if hasattr(tree, "fit_predict"):
        return _from_agglomerative_clustering(tree)
    if isinstance(tree, str) or hasattr(tree, "__fspath__"):
        raise TypeError("tree must be a tree, not text or a path. Use fastpqa.read_tree(path).")
    if isinstance(tree, LinkageMatrix):
        return Tree.from_linkage(tree, tree.names, tree.method)
    return Tree.from_linkage(tree)


def _from_cluster_grid(grid: Any) -> Tree:
    """Its row tree or, if only the columns were clustered, theirs."""
    if grid.dendrogram_row is not None:
        return Tree.from_linkage(grid.dendrogram_row.linkage, grid.dendrogram_row.data.index)
    if grid.dendrogram_col is not None:
        return Tree.from_linkage(grid.dendrogram_col.linkage, grid.dendrogram_col.data.index)
    raise ValueError("This ClusterGrid clustered neither its rows nor its columns.")


def _from_agglomerative_clustering(model: Any) -> Tree:
    if not hasattr(model, "children_"):
        raise ValueError(
            f"This {type(model).__name__} has no tree. Is it fitted, and hierarchical?"
        )
    n_merges = len(model.children_)
    if n_merges != model.n_leaves_ - 1:
        raise ValueError("This model stopped before the root. Fit it with compute_full_tree=True.")
    heights = getattr(model, "distances_", np.arange(1, n_merges + 1))
    return Tree.from_linkage(np.column_stack([model.children_, heights, np.zeros(n_merges)]))


def hang_from(tree: Tree, rows: np.ndarray | slice, seed: int) -> Layout:
    """The layout in which leaf i is the item in `rows[i]`."""
    tree = tree.drawn(derive_seed(seed, "polytomies"))
    rows = np.asarray(tree.leaves) if isinstance(rows, slice) else rows[tree.leaves]
    return Layout("tree", rows, Hierarchy(tree.depths + np.uint32(FREE)), tree=tree)
