"""From what a user says of the layout to a `Layout`."""

import os
import warnings
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from fastpqa._data.columns import Values
from fastpqa._data.items import title_of
from fastpqa._data.names import Roll, match_built, names_of
from fastpqa._data.neighbours import Chain
from fastpqa._data.sample import Layout
from fastpqa._data.tree import Leaves, Tree, match_leaves
from fastpqa.order._keys import order_by_key
from fastpqa.order._positions import order_by_positions
from fastpqa.order._tree import as_tree, hang_from
from fastpqa.order.linkage import check_method, expected_seconds, linkage

Kind: TypeAlias = Literal["order", "rows", "sort_by", "tree", "cluster", "graph", "near"]
_LONG_RUN_SECONDS = 60


class Ordering(NamedTuple):
    """One way to lay items out. By default, they are in order as they come."""

    kind: Kind = "order"
    value: Any = None
    source: str | None = None  # The name of the column, file or embedding, for the summary.
    linkage: str = "ward"  # With `metric`, how the data of the kind "cluster" becomes a tree.
    metric: str = "euclidean"
    n_neighbors: int = 6  # With `within`, how that of the kind "near" becomes a graph.
    within: Values | None = None
    coordinates: np.ndarray | None = None  # Where to draw each input row, for a graph.

    def join(self, roll: Roll, seed: int, workers: int | None) -> Layout:
        """The layout or, for data to cluster, just the rows that `finish` will need."""
        source = self.source or (title_of(self.value) if self.kind == "sort_by" else None)
        layout = self._join(roll, seed, workers)._replace(source=source)
        if self.coordinates is None:
            return layout
        return layout._replace(coordinates=self.coordinates[layout.rows])

    def grow(self, seed: int, workers: int | None) -> Tree:
        """The tree of data to cluster. This is the slow step, so it comes after every check."""
        shape: Any = getattr(self.value, "shape", ())
        if self.linkage == "ward" and self.metric != "precomputed" and len(shape) == 2:
            _announce(shape[0], expected_seconds(shape[0], shape[1], workers))
        return as_tree(
            linkage(self.value, self.linkage, metric=self.metric, rng=seed, workers=workers)
        )

    def finish(self, joined: Layout, tree: Tree, seed: int) -> Layout:
        return hang_from(tree, joined.rows, seed)._replace(source=joined.source)

    def _join(self, roll: Roll, seed: int, workers: int | None) -> Layout:
        value = self.value
        if value is None:
            return Layout("row order", slice(None), Chain(roll.size))
        if self.kind == "order" and isinstance(value, Leaves) and value.names is not None:
            row_of = np.arange(roll.size)[match_leaves(value, value.size, roll)]
            leaves = order_by_positions(value, Roll("the tree", value.size))
            return Layout("order", row_of[leaves], Chain(value.size))
        if self.kind == "order":
            return Layout("order", order_by_positions(value, roll), Chain(roll.size))
        if self.kind == "rows":  # Some of them, which a file has listed by name.
            return Layout("order", value, Chain(value.size))
        if self.kind == "sort_by":
            return order_by_key(value, roll, seed)
        if self.kind == "tree":
            tree = as_tree(value)
            return hang_from(tree, match_leaves(tree, tree.n_leaves, roll), seed)
        if self.kind == "cluster":
            check_method(self.linkage, self.metric)
            shape: Any = getattr(value, "shape", None) or (len(value), 0)
            size = shape[0] if len(shape) == 2 else roll.size  # Condensed distances have no rows.
            rows = match_built(Roll("the matrix", size, names_of(value)), roll)
            return Layout("tree", rows, Chain(size))
        # Graphs need SciPy and pandas.
        from fastpqa.order._graph import order_by_graph

        if self.kind == "near":
            from fastpqa.order._near import neighbors

            value = neighbors(value, self.n_neighbors, within=self.within, workers=workers)
        elif isinstance(value, str | os.PathLike):
            from fastpqa.io.graphs import read_graph

            return order_by_graph(read_graph(value, attributes=()), roll, is_from_file=True)
        return order_by_graph(value, roll)


def only_ordering(**given: Any) -> Ordering:
    """The one of these arguments that is not None."""
    found = [Ordering(kind, x) for kind, x in given.items() if x is not None]  # type: ignore[arg-type]
    if len(found) > 1:
        *others, last = given
        raise ValueError(f"Give only one of {', '.join(others)} and {last}.")
    return found[0] if found else Ordering()


def picture_key(embeddings: list[str], graph: str | None) -> str | None:
    """The key of `obsm` at whose coordinates a graph of `obsp` is best drawn."""
    keys = ["X_umap", "X_tsne", "spatial", "X_spatial"]
    preferred = keys[2:] + keys[:2] if "spatial" in (graph or "") else keys
    return next((key for key in preferred if key in embeddings), None)


def _announce(n_items: int, seconds: float) -> None:
    if seconds > _LONG_RUN_SECONDS:
        warnings.warn(
            f"Exact Ward on {n_items:,} items may take about {seconds / 60:,.0f} min. The linkage "
            "ward-approx is far faster, at a small cost in contiguity.",
            stacklevel=5,
        )
