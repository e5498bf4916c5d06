"""`pqa`: put the labels in order, measure them, and set them against their null."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from fastpqa._assess.ordering import Ordering, only_ordering
from fastpqa._assess.result import PQAResult, assess
from fastpqa._data.columns import Values
from fastpqa._data.items import Items, encode_items
from fastpqa._data.labels import warn_of_look_alikes
from fastpqa._data.sample import Sample
from fastpqa._null.draws import KnownNulls
from fastpqa._null.options import MethodName, NullName, Options, check_options
from fastpqa._statistics.evaluate import null_model
from fastpqa._support.seeding import RngLike


def pqa(
    labels: Values,
    *,
    order: Values | None = None,
    sort_by: Values | None = None,
    tree: Any = None,
    graph: Any = None,
    strata: Values | None = None,
    units: Values | None = None,
    replicates: Values | None = None,
    n_resamples: int = 1000,
    null: NullName = "renumber",
    method: MethodName = "auto",
    rng: RngLike = None,
    workers: int | None = None,
) -> PQAResult:
    """Assess how grouped class labels are in an order, on a tree or on a graph.

    Where both sides carry names, as pandas objects do, items are matched by name.

    Parameters
    ----------
    labels
        The class of each item: a list, array, or pandas, polars or Arrow column. Missing labels
        are dropped after ordering. With no layout, they are taken as in order.
    order
        Every item once, as 0-based positions or by name.
    sort_by
        A value for each item, such as pseudotime or a cluster id. Figures are means over all
        ways to break ties, and to order text or unordered categories.
    tree
        A SciPy linkage matrix, a seaborn ClusterGrid, a fitted AgglomerativeClustering or the
        result of `read_tree`. Contiguity is the mean over all its drawings.
    graph
        An adjacency matrix such as `neighbors` gives, a NetworkX or igraph graph, or a file.
        Weights and directions are left out.
    strata
        A group for each item, such as its batch. Labels are shuffled only within groups.
    units
        The sample of each item, where labels belong to whole samples and are permuted among them.
    replicates
        The donor or sample of each item, for `contiguity_interval`, or "items" if they are
        independent.
    n_resamples
        The number of random arrangements.
    null
        "renumber" numbers each shuffle afresh, as the labels were. "paper" keeps their numbers,
        which reproduces published figures but makes random labels look grouped.
    method
        The sampler. "auto" takes the fastest, and "shuffle" makes every draw independent.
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
    items = encode_items(labels, strata, units, replicates)
    ordering = only_ordering(order=order, sort_by=sort_by, tree=tree, graph=graph)
    return assess_columns({None: items}, ordering, options)[0]


def assess_columns(
    columns: Mapping[Any, Items], ordering: Ordering, options: Options
) -> list[PQAResult]:
    """A result for each named column of the same items. All are checked before a tree is built."""
    if not columns:
        return []
    layout = ordering.join(next(iter(columns.values())).roll, options.seed, options.workers)
    if ordering.kind == "cluster":
        for name, items in columns.items():
            with _blaming(name):
                null_model(Sample.of(items, layout), options)
        layout = ordering.finish(layout, ordering.grow(options.seed, options.workers), options.seed)
    results, known = [], KnownNulls()
    for name, items in columns.items():
        with _blaming(name):
            results.append(assess(Sample.of(items, layout), options, known))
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
