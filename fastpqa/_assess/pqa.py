"""`pqa`: put the labels in order, measure them, and set them against their null."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from fastpqa._assess.result import PQAResult, assess
from fastpqa._data.columns import Values
from fastpqa._data.items import Items, encode_items
from fastpqa._data.labels import warn_of_look_alikes
from fastpqa._data.sample import Sample
from fastpqa._null.options import MethodName, NullName, Options, check_options
from fastpqa._statistics.evaluate import KnownNulls, null_model
from fastpqa._support.seeding import RngLike
from fastpqa.order._ordering import Ordering, only_ordering
from fastpqa.order._tree import hang_from


def pqa(
    labels: Values,
    *,
    order: Values | None = None,
    sort_by: Values | None = None,
    tree: Any = None,
    strata: Values | None = None,
    units: Values | None = None,
    n_resamples: int = 1000,
    null: NullName = "renumber",
    method: MethodName = "auto",
    rng: RngLike = None,
    workers: int | None = None,
) -> PQAResult:
    """Assess how grouped class labels are in a given order.

    Where both sides carry names, as pandas objects do, items are matched by name.

    Parameters
    ----------
    labels
        The class of each item: a list, array, or pandas, polars or Arrow column. Missing labels
        are dropped after ordering. With no `order`, `sort_by` or `tree`, they are in order.
    order
        Every item once, as 0-based positions or by name.
    sort_by
        A value for each item, such as pseudotime or a cluster id. Ties, and the order of text or
        unordered categories, are settled at random many times, and the results averaged.
    tree
        A SciPy linkage matrix, a seaborn ClusterGrid, a fitted AgglomerativeClustering or the
        result of `read_tree`. Its leaves are taken as drawn.
    strata
        A group for each item, such as its batch. Labels are shuffled only within groups.
    units
        The sample of each item, where labels belong to whole samples and are permuted among them.
    n_resamples
        The number of random arrangements.
    null
        "renumber" numbers each shuffle afresh, as the labels were. "paper" keeps their numbers,
        which reproduces published figures but makes random labels look grouped.
    method
        The sampler. "shuffle" and "table" draw from the same distribution; "auto" takes the faster.
    rng
        A seed or NumPy Generator. `rng=result.seed` repeats any run.
    workers
        The number of threads, by default one for each core. It never changes a result.

    Examples
    --------
    >>> result = pqa(list("CCAABBBA"), rng=0)
    >>> round(result.serial_correlation, 4), round(result.contiguity, 4)
    (0.6651, 0.6923)
    """
    options = check_options(n_resamples, null, method, rng, workers)
    items = encode_items(labels, strata, units)
    ordering = only_ordering(order=order, sort_by=sort_by, tree=tree)
    return assess_columns({None: items}, ordering, options)[0]


def assess_columns(
    columns: Mapping[Any, Items], ordering: Ordering, options: Options
) -> list[PQAResult]:
    """A result for each named column of the same items. All are checked before a tree is built."""
    if not columns:
        return []
    layout = ordering.join(next(iter(columns.values())).roll)
    if ordering.kind == "cluster":
        for name, items in columns.items():
            with _blaming(name):
                null_model(Sample(items, layout, options.seed), options)
        layout = hang_from(ordering.grow(options.seed, options.workers), layout.rows)
    results, known = [], KnownNulls()
    for name, items in columns.items():
        with _blaming(name):
            results.append(assess(Sample(items, layout, options.seed), options, known))
        warn_of_look_alikes(results[-1].classes)
    return results


@contextmanager
def _blaming(column: str | None) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if column is None:
            raise
        raise ValueError(f"In the column {column!r}: {error}") from None
