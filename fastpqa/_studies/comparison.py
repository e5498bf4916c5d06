"""`compare`: many label columns against many orderings."""

import statistics
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd

from fastpqa._assess.figures import FIGURES
from fastpqa._assess.result import assess_as_row
from fastpqa._data.columns import Values, as_vector
from fastpqa._data.items import Items, encode_items
from fastpqa._data.labels import warn_of_look_alikes
from fastpqa._data.neighbours import Layout
from fastpqa._null.options import MethodName, NullName, Options, check_options, check_sampler
from fastpqa._statistics.evaluate import KnownNulls
from fastpqa._support.executors import Executor, run_tasks
from fastpqa._support.messages import examples
from fastpqa._support.progress import progress_bar
from fastpqa._support.seeding import RngLike
from fastpqa.order._ordering import Kind, Ordering
from fastpqa.order._tree import Tree, hang_from

_KINDS = get_args(Kind)


class _Column(NamedTuple):
    """A column of labels with its layout in each ordering, or the reason why it has none."""

    items: Items | None
    layouts: list[Layout]
    reason: str = ""


def compare(
    labels: Any,
    orders: Any,
    *,
    linkage: str | Sequence[str] = "ward",
    metric: str = "euclidean",
    strata: Values | None = None,
    units: Values | None = None,
    ascending: bool = False,
    n_resamples: int = 1000,
    null: NullName = "renumber",
    method: MethodName = "auto",
    rng: RngLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """Score every label column in every ordering, and rank the pairs by contiguity.

    Each row has the figures that `pqa` gives with the same seed, and Benjamini-Hochberg q-values
    over the table. A pair that cannot be scored comes last, with its `reason`.

    Parameters
    ----------
    labels
        A DataFrame, a dict of columns, or a single column.
    orders
        A dict from names to orderings, or a DataFrame of sort keys. An ordering is a tree; a
        matrix with a row for each item, to cluster; a pandas column to sort by; None for the
        order given; or a plain vector, which is an `order` if it lists each item once and else a
        sort key. `{"order": x}`, `{"sort_by": x}`, `{"tree": x}` or `{"cluster": x}` says which.
    linkage, metric
        How matrices are clustered. Several linkage methods give an ordering each.
    ascending
        Rank the best mixed first, as suits batch labels.
    executor
        A Dask client or `concurrent.futures` executor. It changes no result.

    Examples
    --------
    >>> labels = {"type": list("AAABBBCCC"), "batch": list("xyzxyzxyz")}
    >>> compare(labels, {"as given": None}, rng=0)["labels"].tolist()
    ['type', 'batch']
    """
    options = check_options(n_resamples, null, method, rng, workers)
    if executor is not None and workers is None:
        options = options._replace(workers=1)
    columns = _as_columns(labels)
    check_sampler(method, is_restricted=strata is not None or units is not None)
    n_items = statistics.mode(map(len, columns.values()))
    if not isinstance(orders, Mapping | pd.DataFrame) or not len(orders.keys()):
        raise TypeError('orders must be a dict from names to orderings, such as {"pca": X}.')
    methods = [linkage] if isinstance(linkage, str) else list(linkage) or [""]
    orderings = {}
    for name in orders:
        kind, value = _classify(orders[name], n_items)
        for each in methods if kind == "cluster" else methods[:1]:
            title = f"{name} ({each})" if kind == "cluster" and len(methods) > 1 else name
            orderings[title] = Ordering(kind, value, each, metric)
    joined = list(_join(columns.values(), strata, units, orderings, n_items))
    _hang_trees(joined, list(orderings.values()), options, executor)
    # On this machine, all columns share one task, and with it their nulls.
    batches = [joined] if executor is None else [[column] for column in joined]
    outcomes = run_tasks(_score, ((batch, len(orderings), options) for batch in batches), executor)
    index = pd.MultiIndex.from_product([list(columns), list(orderings)], names=["labels", "order"])
    rows = [row for outcome in outcomes for row in outcome]
    table = pd.DataFrame(rows, index, columns=[*FIGURES, "reason"]).reset_index()
    table = table.astype({name: "Int64" for name in FIGURES if name.startswith("n_")})
    for name in ("pvalue", "contiguity_pvalue"):
        after = table.columns.get_loc(name) + 1
        table.insert(after, name.replace("pvalue", "qvalue"), _benjamini_hochberg(table[name]))
    table = table.sort_values("contiguity", ascending=ascending, kind="stable", ignore_index=True)
    table.attrs["seed"] = options.seed
    return table


def _as_columns(labels: Any) -> dict[Any, Any]:
    if not isinstance(labels, Mapping) and not hasattr(labels, "columns"):
        labels = {getattr(labels, "name", None) or "labels": labels}
    names = list(
        labels if isinstance(labels, Mapping) else getattr(labels, "column_names", labels.columns)
    )
    if not names or len(set(names)) < len(names):
        raise ValueError(f"labels needs columns with distinct names, not [{examples(names, 20)}].")
    columns = {name: labels[name] for name in names}
    return {
        name: x if isinstance(x, Sized) else as_vector(x, "labels") for name, x in columns.items()
    }


def _classify(spec: Any, n_items: int) -> tuple[Kind, Any]:
    if isinstance(spec, Mapping):
        if len(spec) != 1 or next(iter(spec)) not in _KINDS:
            raise ValueError(f"An ordering given as a dict needs one key of {examples(_KINDS, 4)}.")
        return next(iter(spec.items()))
    if spec is None:
        return "order", None
    if isinstance(spec, pd.Series | pd.Categorical):
        return "sort_by", spec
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
    lists_items = vector.is_unique and (is_permutation or vector.inferred_type == "string")
    return "order" if lists_items else "sort_by", spec


def _is_linkage(matrix: Any, shape: tuple[int, int]) -> bool:
    with suppress(ValueError):
        return (
            shape[1] == 4 and Tree.from_linkage(matrix).leaf_counts[-1] == np.asarray(matrix)[-1, 3]
        )
    return False


def _join(
    columns: Iterable[Values],
    strata: Values | None,
    units: Values | None,
    orderings: dict[Hashable, Ordering],
    usual_length: int,
) -> Iterator[_Column]:
    """Columns that list the same items share their layouts."""
    roll, layouts = None, []
    for labels in columns:
        items = None
        try:
            items = encode_items(labels, strata, units)
            if roll is None or roll.names is not items.roll.names or roll.size != items.roll.size:
                layouts = [_join_one(name, x, items) for name, x in orderings.items()]
                roll = items.roll
        except (TypeError, ValueError) as error:
            if items and items.roll.size == usual_length:
                raise  # The ordering is at fault, not this column.
            yield _Column(None, [], str(error))
        else:
            warn_of_look_alikes(items.labels.values)
            yield _Column(items, layouts)


def _join_one(name: Hashable, ordering: Ordering, items: Items) -> Layout:
    try:
        return ordering.join(items.roll)
    except ValueError as error:
        raise ValueError(f"In the ordering {name!r}: {error}") from None


def _hang_trees(
    columns: list[_Column], orderings: list[Ordering], options: Options, executor: Executor | None
) -> None:
    """Build each tree once, and finish the layouts that wait for it."""
    waiting = [i for i, ordering in enumerate(orderings) if ordering.kind == "cluster"]
    tasks = ((orderings[i], options.seed, options.workers) for i in waiting)
    shared = {id(column.layouts): column.layouts for column in columns if column.items}
    for i, tree in zip(waiting, run_tasks(Ordering.grow, tasks, executor), strict=True):
        for layouts in shared.values():
            layouts[i] = hang_from(tree, layouts[i].rows)


def _score(columns: list[_Column], n_orderings: int, options: Options) -> list[dict[str, Any]]:
    rows, known = [], KnownNulls()
    with progress_bar("Comparing", len(columns) * n_orderings) as report:
        for items, layouts, reason in columns:
            for i in range(n_orderings):
                rows.append(
                    assess_as_row(items, layouts[i], options, known)
                    if items
                    else {"reason": reason}
                )
                report(len(rows))
    return rows


def _benjamini_hochberg(pvalues: pd.Series) -> pd.Series:
    from scipy.stats import false_discovery_control

    known = pvalues.dropna().astype(float)
    return pd.Series(false_discovery_control(known), known.index, float).reindex(pvalues.index)
