"""Further columns for the items of a result."""

from typing import NamedTuple

import numpy as np

from fastpqa._assess.result import PQAResult
from fastpqa._data.columns import Column, Values, encode, number_column
from fastpqa._data.labels import are_measurements
from fastpqa._data.names import Roll, locate, match, names_of


class Track(NamedTuple):
    codes: np.ndarray  # For each of the result's `codes`, an index into `classes`, or -1.
    classes: np.ndarray


def rows_in(data: object, size: int, result: PQAResult, role: str) -> np.ndarray:
    """The row of `data` for each of the result's `codes`, by name if both have names."""
    given = Roll("the labels", result.n_items + result.n_missing + result.n_unordered)
    names, own = names_of(data), result.names
    if names is None or own is None or (size == given.size and names[result.rows].equals(own)):
        match(given, Roll(role, size))  # It refuses another length.
        return result.rows
    return locate(own, names, given.place, role)


def track_of(data: Values, result: PQAResult, role: str) -> Track:
    column = encode(data, role)
    track = as_track(column.take(rows_in(data, column.ids.size, result, role)))
    if are_measurements(track.classes, track.codes.size):
        raise ValueError(
            f"A track shows classes, but {role} has measurements. Bin them with pandas.cut."
        )
    return track


def as_track(column: Column) -> Track:
    present, _, classes = number_column(column)
    codes = np.full(column.ids.size, -1)
    codes[column.ids > 0] = present
    return Track(codes, classes)
