"""The columns of one assessment, in the caller's order."""

from typing import NamedTuple

from fastpqa._data.columns import Column, Values, encode
from fastpqa._data.names import Roll, match, names_of


class Items(NamedTuple):
    """An item without a label has no stratum or unit either."""

    roll: Roll
    labels: Column
    strata: Column | None = None
    units: Column | None = None


def encode_items(labels: Values, strata: Values | None, units: Values | None) -> Items:
    column = encode(labels, "labels")
    roll = Roll("the labels", column.ids.size, names_of(labels))

    def beside(data: Values | None, role: str) -> Column | None:
        if data is None:
            return None
        other = encode(data, role)
        ids = other.ids[match(roll, Roll(role, other.ids.size, names_of(data)))]
        return Column(ids * (column.ids > 0), other.values)

    return Items(roll, column, beside(strata, "strata"), beside(units, "units"))
