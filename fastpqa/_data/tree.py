"""A tree as it is drawn."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from fastpqa._data.names import NamedArray, Names, Roll, match_built, match_names
from fastpqa._kernels.arrange import scatter, shuffle_groups
from fastpqa._kernels.trees import count_leaves, find_heirs, find_splits, is_linkage, place_nodes
from fastpqa._support.lazy import cached_property


class Leaves(NamedArray):
    in_row_order: bool = True


def match_leaves(tree: "Tree | Leaves", n_leaves: int, roll: Roll) -> np.ndarray | slice:
    """The row in `roll` of each leaf, by its number."""
    find = match_built if tree.in_row_order else match_names
    return find(Roll("the tree", n_leaves, tree.names), roll)


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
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
    lengths: np.ndarray | None = None  # of the branch over each inner node, if heights do not tell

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
        children = np.empty(2 * len(matrix), np.uint32)
        if not is_linkage(np.ascontiguousarray(matrix, float), children):
            raise ValueError(
                "tree is not a valid linkage matrix: each row must merge two 0-based leaves or "
                "earlier rows, and use each once. To cluster data, pass tree=fastpqa.linkage(X)."
            )
        if names is not None:
            import pandas as pd

            names = names if isinstance(names, pd.Index) else pd.Index(names)
        ends = np.arange(2, children.size + 1, 2)
        return cls(children, ends, matrix[:, 2].astype(float), names, linkage)

    def __repr__(self) -> str:
        return f"<Tree with {self.n_leaves:,} leaves>"

    @property
    def n_leaves(self) -> int:
        return self.children.size + 1 - self.ends.size

    @cached_property
    def leaf_counts(self) -> np.ndarray:
        """For each node, the number of leaves under it."""
        return count_leaves(self.children, self.ends)

    @property
    def places(self) -> np.ndarray:
        """For each node, the place in the drawing of its first leaf."""
        return self._drawing[0]

    @property
    def depths(self) -> np.ndarray:
        """For each two consecutive leaves, the depth of the lowest node over both."""
        return self._drawing[1]

    @cached_property
    def leaves(self) -> np.ndarray:
        """The leaves from left to right. As an `order`, they are matched as the tree's are."""
        numbers = np.arange(self.n_leaves)
        leaves = scatter(numbers, self.places, np.empty_like(numbers))
        if self.names is None:
            return leaves
        named = leaves.view(Leaves)
        named.names, named.in_row_order = self.names, self.in_row_order
        return named

    def drawn(self, seed: int) -> "Tree":
        """The tree without inner branches of length 0, and with its polytomies in random order.

        Neither is a split, so the order of their children may well be that of a file.
        """
        n, is_kept = self.n_leaves, np.ones(self.children.size + 1, bool)
        if self.heights.any():  # Or else the tree has no lengths to speak of.
            if self.lengths is not None:
                is_kept[n:-1] = self.lengths[:-1] != 0
            elif not np.all(self.heights[:-1] < self.heights[1:]):
                is_kept = find_splits(self.children, self.ends, self.heights)
        if is_kept.all() and np.diff(self.ends, prepend=0).max() <= 2:
            return self
        renamed = (np.cumsum(is_kept) - 1).astype(np.uint32)
        kept = np.flatnonzero(is_kept[:-1])
        parents = renamed[find_heirs(self.children, self.ends, is_kept)[kept]].astype(np.int64) - n
        children = renamed[kept[np.argsort(parents << 32 | self.places[kept])]]
        degrees = np.bincount(parents)
        shuffle_groups(children, np.cumsum(degrees), seed, 0, np.where(degrees == 2, 2, 1))
        lengths = None if self.lengths is None else self.lengths[is_kept[n:]]
        heights = self.heights[is_kept[n:]]
        return replace(
            self, children=children, ends=np.cumsum(degrees), heights=heights, lengths=lengths
        )

    @cached_property
    def _drawing(self) -> tuple[np.ndarray, np.ndarray]:
        return place_nodes(self.children, self.ends, self.leaf_counts)
