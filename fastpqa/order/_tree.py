"""An order given by the leaves of a tree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastpqa._data.names import (
    Names,
    Roll,
    match_built,
    match_names,
)
from fastpqa._data.neighbours import Layout, Neighbours
from fastpqa._kernels.arrange import count_leaves, flip_pairs, place_nodes, scatter, shuffle_groups


class LinkageMatrix(np.ndarray):
    """SciPy's linkage matrix, which knows its items' names and its method."""

    names: "Names | None" = None
    method: str | None = None

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, LinkageMatrix) and source.shape == self.shape:  # Not a part of it.
            vars(self).update(vars(source))

    def __reduce__(self) -> tuple:
        return np.ndarray.view, (np.asarray(self), LinkageMatrix), vars(self)

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array.view(np.ndarray)


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Neighbours):
    """A rooted tree as it is drawn. `fastpqa.read_tree` returns one.

    Leaves are the nodes 0 to n - 1. Inner node n + i has the `children[ends[i - 1]:ends[i]]`,
    from left to right, and comes after them all. The last node is the root.
    """

    children: np.ndarray  # uint32
    ends: np.ndarray  # int64
    heights: np.ndarray  # of the inner nodes, for drawing
    names: "Names | None" = None  # of the leaves
    linkage: str | None = None  # the method, if fastpqa built the tree
    in_row_order: bool = True  # Whether leaf i is row i of the data, so that names are optional.

    @classmethod
    def from_linkage(
        cls, matrix: ArrayLike, names: "Names | None" = None, linkage: str | None = None
    ) -> "Tree":
        """From a SciPy linkage matrix, with the names of its leaves if they are known."""
        matrix = np.asarray(matrix)
        if matrix.ndim != 2 or matrix.shape[1] != 4 or matrix.dtype.kind not in "iuf":
            raise ValueError(
                f"A linkage matrix has 4 columns of numbers, but tree has shape {matrix.shape}. "
                "To cluster a data matrix, pass tree=fastpqa.linkage(X)."
            )
        children, n_leaves = matrix[:, :2].ravel(), len(matrix) + 1
        parents = np.arange(children.size) // 2 + n_leaves
        is_node = (children >= 0) & (children < parents) & (children == np.trunc(children))
        if not is_node.all() or not np.bincount(children.astype(int), minlength=1).max() == 1:
            raise ValueError(
                "tree is not a valid linkage matrix: each row must merge two 0-based leaves or "
                "earlier rows, and use each once. To cluster data, pass tree=fastpqa.linkage(X)."
            )
        if names is not None:
            import pandas as pd

            names = names if isinstance(names, pd.Index) else pd.Index(names)
        ends = np.arange(2, children.size + 1, 2)
        return cls(children.astype(np.uint32), ends, matrix[:, 2].astype(float), names, linkage)

    def __repr__(self) -> str:
        return f"<Tree with {self.n_leaves:,} leaves>"

    @property
    def n_leaves(self) -> int:
        return self.children.size + 1 - self.ends.size

    @cached_property
    def leaf_counts(self) -> np.ndarray:
        """For each node, the number of leaves under it."""
        counts = np.ones(self.children.size + 1, np.uint32)
        count_leaves(self.children, self.ends, counts)
        return counts

    @cached_property
    def places(self) -> np.ndarray:
        """For each node, the place in the drawing of its first leaf."""
        return place_nodes(self.children, self.ends, self.leaf_counts)

    @cached_property
    def leaves(self) -> np.ndarray:
        """The leaves from left to right."""
        leaves = np.empty(self.n_leaves, np.intp)
        leaves[self.places[: self.n_leaves]] = np.arange(self.n_leaves)
        return leaves

    def redraw(self, values: np.ndarray, seed: int, index: int) -> np.ndarray:
        tree, out = self._local, np.empty_like(values)
        if tree._is_binary:
            places = np.empty_like(tree.leaf_counts)
            flip_pairs(tree.children, tree.leaf_counts, seed, index, places)
        else:
            children = tree.children.copy()
            shuffle_groups(children, tree.ends, seed, index)
            places = place_nodes(children, tree.ends, tree.leaf_counts)
        scatter(values, places, out)
        return out

    @cached_property
    def _is_binary(self) -> bool:
        return bool(np.all(np.diff(self.ends, prepend=0) == 2))

    @cached_property
    def _local(self) -> "Tree":
        """The same drawing with its nodes numbered from left to right, which suits the cache."""
        n = self.n_leaves
        counts = self.leaf_counts[n:].astype(np.int64)
        inner = np.argsort((self.places[n:] + counts) << 32 | counts, kind="stable")
        renamed = self.places.copy()
        renamed[n + inner] = np.arange(n, n + inner.size)
        degrees = np.diff(self.ends, prepend=0)[inner]
        ends = np.cumsum(degrees)
        entries = np.repeat(self.ends[inner] - ends, degrees) + np.arange(self.children.size)
        return Tree(renamed[self.children[entries]], ends, self.heights[inner])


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
        return Tree.from_linkage(grid.dendrogram_row.linkage, grid.data.index)
    if grid.dendrogram_col is not None:
        return Tree.from_linkage(grid.dendrogram_col.linkage, grid.data.columns)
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


def order_by_tree(tree: Tree, roll: Roll) -> Layout:
    leaves = Roll("the tree", tree.n_leaves, tree.names)
    return hang_from(tree, (match_built if tree.in_row_order else match_names)(leaves, roll))


def hang_from(tree: Tree, rows: np.ndarray | slice) -> Layout:
    """The layout in which leaf i is the item in `rows[i]`."""
    return Layout(tree.leaves if isinstance(rows, slice) else rows[tree.leaves], tree)
