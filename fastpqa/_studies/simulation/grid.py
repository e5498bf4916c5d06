"""The grid of a simulation, and the order of its rows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from fastpqa._data.columns import MAX_ITEMS
from fastpqa._data.labels import MAX_CLASSES
from fastpqa._null.distribution import as_sizes
from fastpqa._support.lazy import cached_property
from fastpqa._support.messages import check_choice, check_count

_Setting = TypeVar("_Setting")
Axis: TypeAlias = _Setting | Iterable[_Setting]

MIXINGS = ("anywhere", "neighbours")
CELL_COLUMNS = ("n_items", "n_classes", "imbalance", "mixing", "noise")
MAX_ROWS = 50_000_000
_MAX_COMBINATIONS = 5_000_000


class Design(NamedTuple):
    """Class sizes. The cells of one design share a null."""

    n_items: int
    n_classes: int
    imbalance: float
    given_sizes: tuple[int, ...] | None = None

    def sizes(self) -> np.ndarray:
        """From the largest down, in geometric steps, and at least 1."""
        n, k = self.n_items, self.n_classes
        if self.given_sizes:
            return np.array(self.given_sizes, np.int64)
        if self.imbalance == 1:
            sizes = np.full(k, n // k, np.int64)
            sizes[: n % k] += 1
            return sizes
        weights = np.geomspace(self.imbalance, 1, k)
        # The classes that would get less than one item get one, and the others share the rest.
        n_shared = np.count_nonzero(weights * (n - np.arange(k)[::-1]) >= np.cumsum(weights))
        shares = np.cumsum(weights[:n_shared]) / weights[:n_shared].sum()
        ends = np.floor(shares * (n - k + n_shared) + 0.5).astype(np.int64)
        return np.r_[np.sort(np.diff(ends, prepend=0))[::-1], np.ones(k - n_shared, np.int64)]


class Level(NamedTuple):
    mixing: str
    noise: float


@dataclass(frozen=True)
class Grid:
    """Rows run through the designs, then the levels of each, then the repeats of each."""

    n_items: list[int]
    n_classes: list[int]
    imbalance: list[float]
    sizes: list[int] | None
    mixing: list[str]
    noise: list[float]
    n_repeats: int

    @cached_property
    def designs(self) -> list[Design]:
        """Those that can be scored."""
        sizes = None if self.sizes is None else tuple(self.sizes)
        return [
            Design(n, k, imbalance, sizes)
            for n in self.n_items
            for k in self.n_classes
            if k < n
            for imbalance in self.imbalance
            if k > 2 or Design(n, k, imbalance, sizes).sizes().min() > 1
        ]

    @cached_property
    def levels(self) -> list[Level]:
        return [Level(mixing, noise) for mixing in self.mixing for noise in self.noise]

    @property
    def rows_per_design(self) -> int:
        return len(self.levels) * self.n_repeats

    @property
    def n_rows(self) -> int:
        return len(self.designs) * self.rows_per_design

    def keys(self, start: int, stop: int) -> dict[str, Any]:
        """The columns that say what each of these rows is."""
        cell, repeat = np.divmod(np.arange(start, stop), self.n_repeats)
        design, level = np.divmod(cell, len(self.levels))
        columns = [values[design] for values in self._design_columns]
        mixing = np.array([MIXINGS.index(x.mixing) for x in self.levels], np.int8)[level]
        columns.append(pd.Categorical.from_codes(mixing, MIXINGS))
        columns.append(np.array([x.noise for x in self.levels])[level])
        return {**dict(zip(CELL_COLUMNS, columns, strict=True)), "repeat": repeat}

    def table(self, start: int, rows: np.ndarray) -> pd.DataFrame:
        """The keys beside the figures of some rows."""
        figures = {name: rows[name] for name in rows.dtype.names or ()}
        return pd.DataFrame(self.keys(start, start + len(rows)) | figures)

    @cached_property
    def _design_columns(self) -> list[np.ndarray]:
        return [np.array([design[i] for design in self.designs]) for i in range(3)]


def make_grid(
    n_items: Axis[float] | None,
    n_classes: Axis[float] | None,
    noise: Axis[float],
    imbalance: Axis[float],
    sizes: Iterable[int] | None,
    mixing: Axis[str],
    n_repeats: int,
) -> Grid:
    if sizes is not None:
        if n_items is not None or n_classes is not None or _axis("imbalance", imbalance) != [1]:
            raise ValueError("Give either sizes, or n_items, n_classes and imbalance.")
        sizes = as_sizes(sizes).tolist()
        n_items, n_classes, imbalance = sum(sizes), len(sizes), max(sizes) / min(sizes)
    elif n_items is None or n_classes is None:
        raise ValueError("Give n_items and n_classes, or the sizes of the classes.")
    mixings = _axis("mixing", mixing)
    for name in mixings:
        check_choice("mixing", name, MIXINGS)
    grid = Grid(
        [_count("n_items", n, 1, MAX_ITEMS) for n in _axis("n_items", n_items)],
        [_count("n_classes", k, 2, MAX_CLASSES) for k in _axis("n_classes", n_classes)],
        [_number("imbalance", x, 1, MAX_ITEMS) for x in _axis("imbalance", imbalance)],
        sizes,
        mixings,
        [_number("noise", x, 0, 1) for x in _axis("noise", noise)],
        check_count("n_repeats", n_repeats, 1, MAX_ROWS),
    )
    axes: tuple[list, ...] = grid.n_items, grid.n_classes, grid.imbalance, grid.mixing, grid.noise
    if (count := math.prod(map(len, axes))) > _MAX_COMBINATIONS:
        raise ValueError(f"The grid has {count:,} cells. The limit is {_MAX_COMBINATIONS:,}.")
    if not grid.designs:
        raise ValueError(
            "No cell of this grid can be scored. It needs fewer classes than items, and two "
            "classes need two items each."
        )
    if grid.n_rows > MAX_ROWS:
        raise ValueError(f"The table would have {grid.n_rows:,} rows. The limit is {MAX_ROWS:,}.")
    return grid


def _axis(name: str, values: Any) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    if not hasattr(values, "__len__"):
        values = list(values)
    if not 1 <= len(values) <= _MAX_COMBINATIONS:
        raise ValueError(f"{name} needs 1 to {_MAX_COMBINATIONS:,} values, not {len(values):,}.")
    return list(dict.fromkeys(values))


def _count(name: str, value: float, least: int, most: int) -> int:
    is_whole = isinstance(value, float) and value.is_integer()  # As in 1e6.
    return check_count(name, int(value) if is_whole else value, least, most)


def _number(name: str, value: object, least: float, most: float) -> float:
    if not isinstance(value, int | float | np.number) or not least <= value <= most:
        raise ValueError(f"{name} must be a number from {least} to {most:,}, not {value!r}.")
    return float(value)
