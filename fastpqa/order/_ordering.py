"""From what a user says of the order to a layout."""

import warnings
from typing import Any, Literal, NamedTuple, TypeAlias

from fastpqa._data.names import Roll, match_built, names_of
from fastpqa._data.neighbours import Layout
from fastpqa.order._keys import order_by_key
from fastpqa.order._positions import order_by_positions
from fastpqa.order._tree import Tree, as_tree, order_by_tree
from fastpqa.order.linkage import check_method, expected_seconds, linkage

Kind: TypeAlias = Literal["order", "sort_by", "tree", "cluster"]
_LONG_RUN_SECONDS = 60


class Ordering(NamedTuple):
    """One way to lay items out. By default, they are in order as they come."""

    kind: Kind = "order"
    value: Any = None
    linkage: str = "ward"  # With `metric`, how the data of the kind "cluster" becomes a tree.
    metric: str = "euclidean"

    def join(self, roll: Roll) -> Layout:
        """The layout or, for data to cluster, just the rows that its tree will take."""
        if self.value is None:
            return Layout(slice(None))
        if self.kind == "order":
            return order_by_positions(self.value, roll)
        if self.kind == "sort_by":
            return order_by_key(self.value, roll)
        if self.kind == "tree":
            return order_by_tree(as_tree(self.value), roll)
        check_method(self.linkage, self.metric)
        shape = getattr(self.value, "shape", None) or (len(self.value), 0)
        size = shape[0] if len(shape) == 2 else roll.size  # Condensed distances have no rows.
        return Layout(match_built(Roll("the matrix", size, names_of(self.value)), roll))

    def grow(self, seed: int, workers: int | None) -> Tree:
        """The tree of data to cluster. This is the slow step, so it comes after every check."""
        shape: Any = getattr(self.value, "shape", ())
        if self.linkage == "ward" and len(shape) == 2:
            _announce(shape[0], expected_seconds(shape[0], shape[1], workers))
        return as_tree(
            linkage(self.value, self.linkage, metric=self.metric, rng=seed, workers=workers)
        )


def only_ordering(**given: Any) -> Ordering:
    """The one of these arguments that is not None."""
    found = [Ordering(kind, x) for kind, x in given.items() if x is not None]  # type: ignore[arg-type]
    if len(found) > 1:
        *others, last = given
        raise ValueError(f"Give only one of {', '.join(others)} and {last}.")
    return found[0] if found else Ordering()


def _announce(n_items: int, seconds: float) -> None:
    if seconds > _LONG_RUN_SECONDS:
        warnings.warn(
            f"Exact Ward on {n_items:,} items may take about {seconds / 60:,.0f} min. The linkage "
            "ward-approx is far faster, at a small cost in contiguity.",
            stacklevel=5,
        )
