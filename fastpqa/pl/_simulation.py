"""The grids from `simulate`."""

from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fastpqa._studies.simulation.grid import CELL_COLUMNS
from fastpqa._studies.simulation.summary import power
from fastpqa._support.messages import check_choice, examples
from fastpqa.pl import _style
from fastpqa.pl._text import shorten

_SETTINGS = {
    "noise": "planted noise",
    "n_items": "items",
    "n_classes": "classes",
    "imbalance": "imbalance",
    "mixing": "mixing",
}
# Each figure's column for serial correlation, and for contiguity.
_FIGURES = {
    "Power": ("power", "contiguity_power"),
    "Median Z": ("zscore", "contiguity_zscore"),
    "Median estimated noise": ("estimated_noise", "contiguity_noise"),
    "Median score": ("score", "contiguity"),
    "False-positive rate": ("false_positive_rate", "contiguity_false_positive_rate"),
}
_STATISTICS = ("serial correlation", _style.ORANGE, "o"), ("contiguity", _style.BLUE, "s")
_VALUES = {
    column: (name, *statistic)
    for name, columns in _FIGURES.items()
    for column, statistic in zip(columns, _STATISTICS, strict=True)
}
_SHARES = ("Power", "Median estimated noise")
_LEAST_SPANS = {"Median Z": (-1, 3), "False-positive rate": (0, 0.1)}
_MOST_SLICES, _MOST_TICKS, _MOST_MARKERS = 8, 8, 30
_HEIGHT = 2.75  # In inches.


def grid(
    table: pd.DataFrame,
    value: str = "contiguity_power",
    *,
    x: str | None = None,
    y: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """One figure over a simulated grid: a line if one setting varies, and a heat map if two do.

    Parameters
    ----------
    table
        From `simulate`, or from `power`, which can set another level than 0.05.
    value
        A column of `power`'s table, such as "power", "zscore" or "false_positive_rate".
    x, y
        The settings on the axes. By default, those that vary.
    """
    cells = _as_cells(table, 0.05)
    check_choice("value", value, _VALUES)
    given = [name for name in (x, y) if name is not None]
    for name in given:
        check_choice("x and y", name, CELL_COLUMNS)
    free = [name for name in _varying(cells) if name not in given]
    x = x or (free.pop(0) if free else "noise" if y != "noise" else "n_items")
    y = y or (free.pop(0) if free else None)
    if x == y:
        raise ValueError(f"x and y are both {x!r}. Choose two settings.")
    if free:
        raise ValueError(
            f"A grid shows two settings, but {examples(free)} also changes. Keep the rows with "
            "one value of that, or use grid_summary."
        )
    if y:
        draw = partial(_draw_map, cells.pivot(index=y, columns=x, values=value), cells[value])
    else:
        draw = partial(_draw_line, cells.set_index(x)[value].sort_index())
    return _style.show(draw, ax, 4.8)


def grid_summary(
    table: pd.DataFrame, *, alpha: float = 0.05, figure: Figure | None = None
) -> Figure:
    """The power and Z of both statistics over any grid from `simulate`. Returns the Figure.

    If more than two settings vary, each combination of the others gets a row, up to 8.
    `alpha` is the level of the tests. A table from `power` keeps its own.
    """
    cells = _as_cells(table, alpha)
    varying = _varying(cells)
    shown, others = varying[:2], varying[2:]
    are_random = ((cells["noise"] == 1) & (cells["mixing"] == "anywhere")).all()
    names = ["False-positive rate" if are_random else "Power", "Median Z", "Median estimated noise"]
    columns = [*_FIGURES[names[0]], *_FIGURES[names[1]]]
    fixed = {name: cells[name].iloc[0] for name in CELL_COLUMNS if name not in varying}
    title = _describe(fixed | ({} if "power" in table else {"level": alpha}))
    if len(shown) < 2:
        figure = _style.canvas(figure, 11, 3.6)
        for ax, name in zip(figure.subplots(1, 3), names, strict=True):
            for column in _FIGURES[name]:
                grid(cells, column, ax=ax)
    elif not others:
        figure = _style.canvas(figure, 9.5, 7)
        for ax, column in zip(figure.subplots(2, 2).flat, columns, strict=True):
            grid(cells, column, ax=ax)
    else:
        slices = cells.groupby(others, observed=True)
        n_rows = min(slices.ngroups, _MOST_SLICES)
        figure = _style.canvas(figure, 16, 0.4 + 3.1 * n_rows)
        rows = figure.subfigures(n_rows, squeeze=False).flat
        for row, (values, part) in zip(rows, islice(slices, n_rows), strict=True):
            row.suptitle(_describe(dict(zip(others, values, strict=True))), x=0.005, ha="left")
            for ax, column in zip(row.subplots(1, 4), columns, strict=True):
                pivoted = part.pivot(index=shown[1], columns=shown[0], values=column)
                _draw_map(pivoted, cells[column], ax)
        if n_rows < slices.ngroups:
            title += f" (the first {n_rows} of {slices.ngroups:,} slices of the grid)"
    figure.suptitle(
        f"Simulation: {title}" if title else "Simulation", fontweight="bold", x=0.005, ha="left"
    )
    return figure


def _as_cells(table: pd.DataFrame, alpha: float) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise ValueError("This needs one or more rows of a table from fastpqa.simulate.")
    cells = table if {*CELL_COLUMNS, *_VALUES} <= set(table) else power(table, alpha)
    return cells.astype({"mixing": str})


def _varying(cells: pd.DataFrame) -> list[str]:
    """The settings that vary, from the one with the most values down."""
    counts = cells[list(_SETTINGS)].nunique()
    return counts[counts > 1].sort_values(ascending=False, kind="stable").index.tolist()


def _draw_line(values: pd.Series, ax: Axes) -> float:
    _style.frame(ax, "left", "bottom")
    name, statistic, color, marker = _VALUES[values.name]
    places = values.index
    marker = marker if values.size <= _MOST_MARKERS else ""
    ax.plot(places, values.to_numpy(float), color=color, marker=marker, ms=4, label=statistic)
    if places.name not in ("noise", "mixing") and places.max() >= 30 * places.min():
        ax.set_xscale("log")
    elif places.dtype.kind == "i":
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    if name in _SHARES:
        ax.set_ylim(-0.03, 1.03)
    elif name in _LEAST_SPANS:  # Or else chance alone would fill the axis.
        ax.update_datalim([(0, y) for y in _LEAST_SPANS[name]], updatex=False)
        ax.autoscale_view()
    ax.legend(fontsize="small", frameon=False)
    return _HEIGHT + _style.entitle(ax, name, _SETTINGS[places.name])


def _draw_map(table: pd.DataFrame, whole: pd.Series, ax: Axes) -> float:
    """`whole` is the figure over every slice of the grid, so that they share a scale."""
    _style.frame(ax)
    name, statistic, *_ = _VALUES[whole.name]
    values, notes = table.to_numpy(float), None
    if max(values.shape) <= _MOST_TICKS:
        notes = table.map(lambda value: _briefly(value, name)).to_numpy()
    reach = np.append(whole, [0, name in _SHARES])
    scale = {"vmin": np.nanmin(reach), "vmax": np.nanmax(reach)}
    _style.add_scale(ax, _style.draw_cells(ax, values, notes, "Blues", origin="lower", **scale))
    _mark_values(ax.xaxis, table.columns)
    _mark_values(ax.yaxis, table.index)
    settings = (_SETTINGS[axis.name] for axis in table.axes[::-1])
    return _HEIGHT + _style.entitle(ax, f"{name}, {statistic}", *settings)


def _mark_values(axis: Axis, values: pd.Index) -> None:
    step = -(-values.size // _MOST_TICKS)
    axis.set_ticks(range(0, values.size, step), [_format(value) for value in values[::step]])


def _briefly(value: float, name: str) -> str:
    digits = 2 if name != "Median Z" else 1 if abs(value) < 100 else 0
    return "" if np.isnan(value) else f"{value:z.{digits}f}"


def _describe(settings: dict[str, str | float]) -> str:
    return ", ".join(f"{_SETTINGS.get(name, name)} = {_format(x)}" for name, x in settings.items())


def _format(value: str | float) -> str:
    if isinstance(value, str):
        return shorten(value)
    return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
