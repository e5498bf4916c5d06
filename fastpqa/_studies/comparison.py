"""`compare`: many label columns against many orderings."""

import statistics
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fastpqa._assess.figures import FIGURES
from fastpqa._assess.ordering import Ordering
from fastpqa._assess.rows import PVALUES, Row, as_row, as_table
from fastpqa._data.columns import Values, named_columns
from fastpqa._data.items import Items, encode_items
from fastpqa._data.labels import warn_of_look_alikes
from fastpqa._data.sample import Layout, Sample
from fastpqa._null.draws import KnownNulls
from fastpqa._null.options import MethodName, NullName, Options, check_options, check_sampler
from fastpqa._statistics.agreement import agreement
from fastpqa._studies.orderings import as_orderings
from fastpqa._support.executors import Executor, run_tasks
from fastpqa._support.messages import examples
from fastpqa._support.progress import progress_bar
from fastpqa._support.seeding import RngLike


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
    strata: Values | Mapping[Hashable, Values | None] | None = None,
    units: Values | None = None,
    replicates: Values | None = None,
    baseline: Hashable | None = None,
    ascending: bool = False,
    n_resamples: int = 1000,
    null: NullName = "renumber",
    method: MethodName = "auto",
    rng: RngLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """Score every label column in every ordering, and rank the pairs.

    Each row has the figures that `pqa` gives with the same seed, and Benjamini-Hochberg q-values
    over the table; a p-value at its floor gets more draws if it would spoil its q-value. Rows go
    by `agreement` if every ordering is a partition, and else by contiguity. A pair that cannot be
    scored comes last, with its `reason`.

    Parameters
    ----------
    labels
        A DataFrame, a dict of columns, or a single column.
    orders
        A dict from names to orderings, or a DataFrame of sort keys. An ordering is a tree; a
        sparse square matrix or other graph; a matrix with a row for each item, to cluster; a
        column to sort by; or None for the order given. `{"order": x}`, `{"sort_by": x}`,
        `{"tree": x}`, `{"graph": x}` or `{"cluster": x}` says which.
    linkage, metric
        How matrices are clustered. Several linkage methods give an ordering each.
    strata
        A column for all the labels, or a dict that gives some of them their own. Its values may
        name other columns of labels, as in `{"batch": "cell_type"}`.
    replicates, baseline
        The donor of each item, for intervals, and the name of the ordering from which each of the
        others gets a paired difference.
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
    if hasattr(labels, "obs"):
        raise TypeError('labels must be columns, such as adata.obs[["cell_type", "batch"]].')
    columns = named_columns(labels, "labels")
    check_sampler(
        method,
        is_restricted=units is not None or (strata is not None and not isinstance(strata, Mapping)),
    )
    n_items = statistics.mode(map(len, columns.values()))
    orderings = as_orderings(orders, n_items, linkage, metric)
    _check_baseline(baseline, orderings, replicates)
    others = {name: (x, units, replicates) for name, x in _strata_of(columns, strata).items()}
    for role, given in {"strata": strata, "units": units, "replicates": replicates}.items():
        if isinstance(given, str) and (role, given) != ("replicates", "items"):
            raise TypeError(f"{role} must be the column itself, and not its name {given!r}.")
    joined = list(_join(columns, others, orderings, n_items, options))
    _hang_trees(joined, list(orderings.values()), options, executor)

    def score(chosen: np.ndarray, options: Options, names: Sequence[str] = PVALUES) -> list[Row]:
        cells = [(joined[i], j) for i, j in zip(*np.divmod(chosen, len(orderings)), strict=True)]
        # On this machine, all rows share one task, and with it their nulls.
        batches = [cells] if executor is None else [[cell] for cell in cells]
        tasks = (
            ([_Column(x.items, x.layouts[j : j + 1], x.reason) for x, j in batch], options, names)
            for batch in batches
        )
        return [row for rows in run_tasks(_score, tasks, executor) for row in rows]

    index = pd.MultiIndex.from_product([list(columns), list(orderings)], names=["labels", "order"])
    rows = score(np.arange(len(index)), options, (*FIGURES, "_jackknife"))
    table = as_table(rows, options, score).set_axis(index).reset_index()
    extras: dict[str, Any] = {"agreement": [row.get("agreement", np.nan) for row in rows]}
    if replicates is not None:
        extras |= _intervals(rows, list(orderings), baseline)
    table = table.assign(**extras, reason=table.pop("reason"))
    is_scored = table["reason"] == ""
    rank_by = "agreement" if table["agreement"][is_scored].notna().all() else "contiguity"
    table = table.sort_values(rank_by, ascending=ascending, kind="stable", ignore_index=True)
    table.attrs["seed"] = options.seed
    return table


def _check_baseline(
    baseline: Hashable | None, orderings: Mapping[Hashable, Ordering], replicates: Values | None
) -> None:
    if baseline is not None and baseline not in orderings:
        raise ValueError(f"baseline must be one of {examples(orderings, 20)}, not {baseline!r}.")
    if baseline is not None and replicates is None:
        raise ValueError("A difference from the baseline needs replicates, such as the donors.")


def _strata_of(columns: Mapping[Hashable, Values], strata: Any) -> dict[Hashable, Values | None]:
    if not isinstance(strata, Mapping):
        return dict.fromkeys(columns, strata)
    named = [*strata, *(x for x in strata.values() if isinstance(x, str))]
    if unknown := [name for name in named if name not in columns]:
        raise ValueError(
            f"strata names {examples(unknown)}, but the labels are {examples(columns, 20)}."
        )
    return {name: columns[x] if isinstance(x := strata.get(name), str) else x for name in columns}


def _join(
    columns: Mapping[Hashable, Values],
    others: Mapping[Hashable, tuple],
    orderings: Mapping[Hashable, Ordering],
    usual_length: int,
    options: Options,
) -> Iterator[_Column]:
    """Columns that list the same items share their layouts. Neighbours are found within strata."""
    joined: dict[tuple[int, ...], list[Layout]] = {}
    is_near = any(ordering.kind == "near" for ordering in orderings.values())
    for name, labels in columns.items():
        items, strata = None, others[name][0]
        try:
            items = encode_items(labels, *others[name])
            key = id(items.roll.names), items.roll.size, id(strata) * is_near
            if key not in joined:
                joined[key] = [
                    _join_one(title, ordering._replace(within=strata), items, options)
                    for title, ordering in orderings.items()
                ]
        except (TypeError, ValueError) as error:
            if items and items.roll.size == usual_length:
                raise  # The ordering is at fault, not this column.
            yield _Column(None, [], str(error))
        else:
            warn_of_look_alikes(items.labels.values)
            yield _Column(items, joined[key])


def _join_one(name: Hashable, ordering: Ordering, items: Items, options: Options) -> Layout:
    try:
        return ordering.join(items.roll, options.seed, options.workers)
    except ValueError as error:
        raise ValueError(f"In the ordering {name!r}: {error}") from None


def _hang_trees(
    columns: list[_Column], orderings: list[Ordering], options: Options, executor: Executor | None
) -> None:
    """Build each tree once, and finish the layouts that wait for it."""
    shared = {id(column.layouts): column.layouts for column in columns if column.items}
    waiting = [i for i, ordering in enumerate(orderings) if ordering.kind == "cluster" and shared]
    tasks = ((orderings[i], options.seed, options.workers) for i in waiting)
    for i, tree in zip(waiting, run_tasks(Ordering.grow, tasks, executor), strict=True):
        for layouts in shared.values():
            layouts[i] = orderings[i].finish(layouts[i], tree, options.seed)


def _score(cells: list[_Column], options: Options, names: Sequence[str]) -> list[Row]:
    """A row for each column in its one layout."""
    rows: list[Row] = []
    known = KnownNulls()
    with progress_bar("Comparing", len(cells)) as report:
        for items, layouts, reason in cells:
            try:
                sample = items and Sample.of(items, layouts[0])
            except ValueError as error:
                sample, reason = None, str(error)
            rows.append(as_row(sample, options, known, names) if sample else {"reason": reason})
            if sample and "contiguity" in rows[-1]:
                rows[-1]["agreement"] = agreement(sample)
            report(len(rows))
    return rows


def _intervals(
    rows: list[Row], orderings: list[Hashable], baseline: Hashable | None
) -> dict[str, np.ndarray]:
    names = ["contiguity_low", "contiguity_high", "difference"]
    names += ["difference_low", "difference_high", "difference_pvalue"]
    values = np.full((len(rows), 6), np.nan)
    place = orderings.index(baseline) if baseline is not None else 0
    for i, row in enumerate(rows):
        own, other = row.get("_jackknife"), rows[i - i % len(orderings) + place].get("_jackknife")
        if own:
            values[i, :3] = *own.interval, 0 if own is other else np.nan
        if own and other and own is not other:
            difference = own - other
            values[i, 2:] = difference.value, *difference.interval, difference.pvalue
    return dict(zip(names[: 2 if baseline is None else 6], values.T, strict=False))
