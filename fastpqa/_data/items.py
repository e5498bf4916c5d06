"""The columns of one assessment, in the caller's order."""

from typing import NamedTuple

import numpy as np

from fastpqa._data.columns import Column, Values, encode, narrowest, number_column
from fastpqa._data.labels import check_not_counts
from fastpqa._data.names import Roll, match, names_of


class Items(NamedTuple):
    """An item without a label has no stratum, unit or replicate either."""

    roll: Roll
    titles: dict[str, str]  # The name of each column that has one, by its role.
    labels: Column
    strata: Column | None = None
    units: Column | None = None
    replicates: Column | None = None  # Its values number them from 0, as they first come.


def encode_items(
    labels: Values,
    strata: Values | None = None,
    units: Values | None = None,
    replicates: Values | None = None,
) -> Items:
    column = encode(labels, "labels")
    roll = Roll("the labels", column.ids.size, names_of(labels))
    given = {"labels": labels, "strata": strata, "units": units, "replicates": replicates}
    titles = {role: title for role, data in given.items() if (title := title_of(data))}
    if (
        "labels" in titles
        and column.values.dtype.kind in "iuf"
        and "categor" not in str(getattr(labels, "dtype", "")).lower()
    ):
        check_not_counts(column, 'make them categorical, as with .astype("category")')
    if replicates is not None and units is not None:
        raise ValueError(
            "There is no interval with units, because leaving a sample out changes their null as "
            "much as the grouping. Give units for the test, or replicates for the interval."
        )
    if isinstance(replicates, str) and replicates == "items":
        replicates, titles["replicates"] = np.arange(roll.size), "items"

    def beside(data: Values | None, role: str) -> Column | None:
        if data is None:
            return None
        ids, values = encode_beside(roll, data, role)
        return Column(ids * (column.ids > 0), values)

    owners = beside(replicates, "replicates")
    others = beside(strata, "strata"), beside(units, "units"), owners and _numbered(owners)
    return Items(roll, titles, column, *others)


def encode_beside(roll: Roll, data: Values, role: str) -> Column:
    """A column with a value for each item of `roll`."""
    column = encode(data, role)
    return column.take(match(roll, Roll(role, column.ids.size, names_of(data))))


def title_of(data: object) -> str | None:
    """The name of a pandas or polars column."""
    title = getattr(data, "name", None)
    return None if title is None else str(title) or None


def _numbered(column: Column) -> Column:
    firsts = number_column(Column(column.ids, np.arange(column.values.size))).values
    numbers = np.zeros(column.values.size, narrowest(firsts.size))
    numbers[firsts] = np.arange(firsts.size)
    return Column(column.ids, numbers)
