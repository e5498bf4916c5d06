"""The cells of a table's column as text, fast enough for millions of rows."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

_ROWS_AT_ONCE = 20_000  # The cells of so many fit the processor's cache.


class Speller:
    """`floats` spells a column of them, and `one` any other value, but each text only once."""

    def __init__(
        self, one: Callable[[Any], str], floats: Callable[[np.ndarray], list[str]], missing: str
    ) -> None:
        self.one, self.text, self.floats, self.missing = one, cache(one), floats, missing

    def cells(self, column: "pd.Series") -> list[str]:
        is_present = column.notna().to_numpy()
        if not is_present.all():
            cells = np.full(len(column), self.missing, object)
            cells[is_present] = self.cells(column[is_present])
            return cells.tolist()
        if column.dtype.kind in "fiu" and len(column):
            return self._numbers(column.to_numpy())
        return [self.text(x) if type(x) is str else self.one(x) for x in native(column)]

    def _numbers(self, values: np.ndarray) -> list[str]:
        """Long tables repeat few numbers. They go by their bits, since -0.0 equals 0.0."""
        import pandas as pd

        codes, bits = pd.factorize(values.view(f"i{values.itemsize}"))
        distinct = bits.view(values.dtype)
        cells = self.floats(distinct) if values.dtype.kind == "f" else map(str, distinct.tolist())
        return np.fromiter(cells, object, distinct.size)[codes].tolist()

    def rows(self, table: "pd.DataFrame", line: str) -> Iterator[str]:
        """`line % cells` for each row, many lines at a time."""
        for start in range(0, len(table), _ROWS_AT_ONCE):
            part = table.iloc[start : start + _ROWS_AT_ONCE]
            columns = [self.cells(column) for _, column in part.items()]
            yield "".join(map(line.__mod__, zip(*columns, strict=True)))


def native(column: "pd.Series") -> list[Any]:
    """Python's own values, with dates as text and None for what is missing."""
    is_time = getattr(column.dtype, "categories", column).dtype.kind in "mM"
    values = (column.astype(str) if is_time else column).tolist()
    if column.dtype == object and set(map(type, values)) != {str}:
        values = [x.item() if isinstance(x, np.generic) else x for x in values]
    for row in np.flatnonzero(column.isna()).tolist():
        values[row] = None
    return values


def in_brief(values: np.ndarray) -> list[str]:
    return ("%.4g " * len(values) % tuple(values.tolist())).split()


def in_full(values: np.ndarray) -> list[str]:
    """The shortest text that reads back as each value, as `repr` writes it."""
    import msgspec

    if values.dtype != np.float64:
        return values.astype(str).tolist()
    # Four times as fast as `repr`, and the same but for exponents.
    cells = msgspec.json.encode(values.tolist()).decode()[1:-1].split(",")
    rows = np.flatnonzero((abs(values) >= 1e16) | (abs(values) < 1e-4) & (values != 0))
    for row, value in zip(rows.tolist(), values[rows].tolist(), strict=True):
        cells[row] = repr(value)
    return cells
