"""Tell what kind of ordering each entry of `compare`'s dict is."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fastpqa._assess.ordering import Kind, Ordering
from fastpqa._data.columns import as_vector
from fastpqa._data.graph import Graph
from fastpqa._data.tree import Tree
from fastpqa._support.messages import examples

_KINDS = ("order", "sort_by", "tree", "graph", "cluster")


def as_orderings(
    orders: Any, n_items: int, linkage: str | Sequence[str], metric: str
) -> dict[Hashable, Ordering]:
    """A matrix to cluster gives an ordering for each method in `linkage`."""
    if not isinstance(orders, Mapping | pd.DataFrame) or not len(orders.keys()):
        raise TypeError('orders must be a dict from names to orderings, such as {"pca": X}.')
    methods, orderings = [linkage] if isinstance(linkage, str) else list(linkage) or [""], {}
    for name in orders:
        given = orders[name]
        if not isinstance(given, Ordering):
            given = Ordering(*_classify(name, given, n_items), metric=metric)
        for method in methods if given.kind == "cluster" else methods[:1]:
            title = f"{name} ({method})" if given.kind == "cluster" and len(methods) > 1 else name
            orderings[title] = given._replace(linkage=method)
    return orderings


def _classify(name: Hashable, spec: Any, n_items: int) -> tuple[Kind, Any]:
    if isinstance(spec, Mapping):
        if len(spec) != 1 or next(iter(spec)) not in _KINDS:
            raise ValueError(f"An ordering given as a dict needs one key of {examples(_KINDS, 5)}.")
        return next(iter(spec.items()))
    if spec is None:
        return "order", None
    if isinstance(spec, pd.Series | pd.Categorical):
        return "sort_by", spec
    is_graph = isinstance(spec, Graph) or hasattr(spec, "is_directed")
    if is_graph or (sparse.issparse(spec) and spec.shape[0] == spec.shape[1]):
        return "graph", spec
    shape = spec.shape if hasattr(spec, "shape") else np.shape(spec)
    if len(shape) == 2 and tuple(shape) != (n_items - 1, 4):
        return "tree" if _is_linkage(spec, shape) else "cluster", spec
    if len(shape) != 1:
        return "tree", spec
    vector = pd.Index(as_vector(spec, "An ordering")).infer_objects()
    is_permutation = vector.dtype.kind in "iu" and (vector.min(), vector.max()) in (
        (0, n_items - 1),
        (1, n_items),
    )
    if is_permutation and vector.is_unique:
        positions = vector.to_numpy() - vector.min()
        if not np.array_equal(
            positions[positions], np.arange(n_items)
        ):  # Else both readings agree.
            raise ValueError(
                f"The ordering {name!r} could list the items in order, or give the rank of each. "
                'Pass it as {"order": x} or as {"sort_by": x}.'
            )
        return "sort_by", spec
    lists_items = vector.is_unique and vector.inferred_type == "string"
    return "order" if lists_items else "sort_by", spec


def _is_linkage(matrix: Any, shape: tuple[int, int]) -> bool:
    with suppress(ValueError):
        return (
            shape[1] == 4 and Tree.from_linkage(matrix).leaf_counts[-1] == np.asarray(matrix)[-1, 3]
        )
    return False
