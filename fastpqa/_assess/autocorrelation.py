"""`autocorrelation`: do neighbours have similar numbers?"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fastpqa._assess.ordering import Ordering, only_ordering
from fastpqa._assess.rows import map_rows, with_qvalues
from fastpqa._data.columns import Values, as_vector, named_columns
from fastpqa._data.graph import GraphLike
from fastpqa._data.items import encode_beside
from fastpqa._data.names import Roll, as_index, match, names_of
from fastpqa._null.options import Options, check_options
from fastpqa._statistics.moran import Design, Moran
from fastpqa._support.messages import examples
from fastpqa._support.seeding import RngLike


def autocorrelation(
    values: Any,
    *,
    order: Values | None = None,
    sort_by: Values | None = None,
    tree: Any = None,
    graph: GraphLike = None,
    strata: Values | None = None,
    n_resamples: int = 1000,
    rng: RngLike = None,
    workers: int | None = None,
) -> pd.DataFrame:
    """Moran's I of each column of numbers, on the neighbours that `pqa` would use.

    There is a row for each column, with its `autocorrelation`, what is `expected` by chance, its
    Z, one-sided p-value and q-value, and `n_items`. Missing values are dropped column by column.
    A column that cannot be scored has a `reason`. The other arguments are those of `pqa`.

    Parameters
    ----------
    values
        A column, a DataFrame, a dict of columns, or a dense or sparse matrix with a row for each
        item. An ordered categorical counts as the ranks of its categories.

    Examples
    --------
    >>> autocorrelation({"depth": [1, 2, 3, 4, 5, 6]}, rng=0)["autocorrelation"].round(2).tolist()
    [0.6]
    """
    options = check_options(n_resamples, "renumber", "auto", rng, workers)
    ordering = only_ordering(order=order, sort_by=sort_by, tree=tree, graph=graph)
    columns = columns_of(values)
    first = next(iter(columns.values()))
    roll = Roll("the values", len(first), names_of(first))
    return correlate(columns, list(columns), roll, ordering, strata, options)


def correlate(
    columns: Mapping[Hashable, Values],
    titles: Sequence[Hashable],
    roll: Roll,
    ordering: Ordering,
    strata: Values | None,
    options: Options,
) -> pd.DataFrame:
    if not titles:
        raise ValueError("There are no columns of values.")
    layout = ordering.join(roll, options.seed, options.workers)
    if ordering.kind == "cluster":
        layout = ordering.finish(layout, ordering.grow(options.seed, options.workers), options.seed)
    groups = None if strata is None else encode_beside(roll, strata, "strata").take(layout.rows)
    whole = Design(layout.neighbours, groups)

    def score(place: int, options: Options) -> Moran:
        title = titles[place]
        column = columns[title]
        try:
            numbers = _as_numbers(column)
        except ValueError as error:
            return Moran(reason=str(error))
        rows = match(roll, Roll(f"the column {title!r}", numbers.size, names_of(column)))
        return whole.moran(numbers[rows][layout.rows], options)

    def score_all(chosen: np.ndarray, options: Options) -> list[Moran]:
        return map_rows(score, chosen, np.ones(chosen.size), options, "Columns")

    index = as_index(np.fromiter(titles, object, len(titles)), "column")
    table = pd.DataFrame(score_all(np.arange(len(titles)), options), index)
    table = with_qvalues(table, ["pvalue"], options, score_all)
    table.attrs["seed"] = options.seed
    return table


def columns_of(values: Any) -> Mapping[Hashable, Any]:
    shape: Any = getattr(values, "shape", ())
    if len(shape) == 2 and shape[1] and not hasattr(values, "columns"):
        return MatrixColumns(values, range(shape[1]))
    return named_columns(values, "values")


class MatrixColumns(Mapping[Hashable, np.ndarray]):
    """Makes a sparse matrix dense one column at a time."""

    def __init__(self, matrix: Any, titles: Sequence[Hashable]) -> None:
        self.matrix = matrix.tocsc() if hasattr(matrix, "tocsc") else np.asanyarray(matrix)
        self.places = {title: place for place, title in enumerate(titles)}

    def __getitem__(self, title: Hashable) -> np.ndarray:
        matrix, place = self.matrix, self.places[title]
        if isinstance(matrix, np.ndarray):
            return np.ravel(matrix[:, place])
        entries = slice(matrix.indptr[place], matrix.indptr[place + 1])
        return np.bincount(matrix.indices[entries], matrix.data[entries], matrix.shape[0])

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)


def _as_numbers(column: Values) -> np.ndarray:
    """Floats, with NaN where there is no value."""
    vector = as_vector(column, "A column")
    if isinstance(vector, np.ndarray) and vector.dtype.kind in "biuf":
        return vector.astype(float, copy=False)
    series = pd.Series(vector, copy=False).infer_objects()
    if isinstance(vector, pd.Categorical) and vector.ordered:
        series = pd.Series(vector.remove_unused_categories().codes).mask(series.isna())
    elif series.dtype.kind in "mM":
        series = (series - series.min()).dt.total_seconds()
    kind = pd.api.types.infer_dtype(series)
    if kind not in ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"):
        raise ValueError(
            f"The values ({examples(series.dropna().unique())}) are neither numbers nor ordered "
            "categories. Classes are for pqa or `fastpqa score`, unless you give them an order."
        )
    return series.to_numpy(float, na_value=np.nan)
