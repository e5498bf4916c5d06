"""The items of a graph at their coordinates, beside a shuffle."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from fastpqa._assess.result import PQAResult
from fastpqa._data.columns import Values, encode
from fastpqa._support.seeding import derive_seed
from fastpqa.pl import _style
from fastpqa.pl._chance import name_of_shuffle
from fastpqa.pl._colors import class_colors
from fastpqa.pl._items import Track, as_track, rows_in, track_of
from fastpqa.pl._legends import add_class_legend
from fastpqa.pl._text import fit_names, text_height, wrap

# More dots than this are smaller than a pixel.
_MOST_DOTS = 100_000
# In inches, as are both axes.
_LEAST_TILE, _GAP = 1.6, 0.15
_FLATTEST, _TALLEST = 0.25, 1.25


def scatter(
    result: PQAResult,
    *,
    coordinates: ArrayLike | None = None,
    sections: Values | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The items at their coordinates, coloured by class, beside a shuffle from the result's null.

    Parameters
    ----------
    coordinates
        A row for each item, of which two columns are drawn. By default, those of the graph.
    sections
        A group for each item. The largest groups are drawn side by side, each in its own frame.
        By default these are the strata, if they lie over each other and no edge joins them.
    """
    _style.check_result(result)
    points = result.coordinates
    if coordinates is not None:
        points = np.asarray(coordinates, float)
        if points.ndim != 2 or not points.shape[1]:
            raise ValueError(
                f"coordinates needs a row for each item, but has shape {points.shape}."
            )
        points = points[rows_in(coordinates, len(points), result, "coordinates"), :2]
    if points is None or not can_place(points):
        raise ValueError(
            "This result has no coordinates to draw. Give coordinates=, or build the graph with "
            "fastpqa.neighbors."
        )
    groups = None if sections is None else track_of(sections, result, "sections")
    if groups and not can_place(points[groups.codes >= 0]):
        raise ValueError("sections has no value for any item with coordinates.")
    return _style.show(partial(draw_scatter, result, points, sections=groups, legend=legend), ax, 8)


def can_place(points: np.ndarray) -> bool:
    return bool(_are_placed(points).any())


def draw_scatter(
    result: PQAResult,
    points: np.ndarray,
    ax: Axes,
    *,
    sections: Track | None = None,
    legend: bool = True,
) -> float:
    _style.frame(ax)
    width, rng = _style.room(ax)[0], np.random.default_rng(derive_seed(result.seed, "dots"))
    # In random order, so that no class lies on top of the others.
    items = rng.permutation(np.flatnonzero(_are_placed(points)))
    if points.shape[1] == 1:
        points = np.column_stack([points, rng.random(len(points)) * np.ptp(points[items]) / 4])
    sections = sections or _stacked_strata(result, points)
    parts, names, remarks = [items], ["observed"], []
    if sections:
        sizes = np.bincount(sections.codes[items] + 1)[1:]
        n_shown = min(int(np.count_nonzero(sizes)), max(int(width / _LEAST_TILE), 2))
        largest = np.sort(np.argsort(-sizes, kind="stable")[:n_shown])
        parts = [items[sections.codes[items] == code] for code in largest]
        names = fit_names(sections.classes[largest], width / n_shown - _GAP)
        if n_shown < sections.classes.size:
            remarks.append(f"The largest {n_shown} of {sections.classes.size:,} sections.")
    parts = [part[: _MOST_DOTS // len(parts)] for part in parts]
    if (n_dots := sum(map(len, parts))) < result.n_items:
        remarks.append(f"{n_dots:,} of {result.n_items:,} items are drawn.")

    colors = class_colors(result.classes, result.colors)
    copies = (names, result.codes), ([name_of_shuffle(result)] * len(parts), result.shuffled())
    n_columns = len(parts) if len(parts) > 1 else 2
    tiles = [
        (title, points[part], colors[codes[part]])
        for titles, codes in copies
        for title, part in zip(titles, parts, strict=True)
    ]
    height = _draw_tiles(tiles, n_columns, width, ax)
    if remarks:
        words = wrap(" ".join(remarks), width)
        _style.write(ax, words, 0, -height, va="top", alpha=0.65)
        height += text_height([words]) + _GAP / 2
    # From the bottom, or a layout would take slack under the tiles for the legend's own room.
    ax.set(xlim=(0, width), ylim=(-height, 0), xticks=[], yticks=[], aspect="equal", anchor="S")
    return height + 0.15 + (add_class_legend(ax, result.classes, colors) if legend else 0)


def _stacked_strata(result: PQAResult, points: np.ndarray) -> Track | None:
    """The strata, if they are like tissue sections that each have coordinates of their own."""
    strata, within = result.strata, result.contiguity_within
    # The two contiguities differ only by what edges between strata add.
    if strata is None or not (within is None or np.isclose(within, result.contiguity)):
        return None
    track, is_placed = as_track(encode(strata, "strata")), _are_placed(points)
    low, high = np.full((2, 2, track.classes.size), np.nan)
    for axis, values in enumerate(points[is_placed].T):
        np.fmin.at(low[axis], track.codes[is_placed], values)
        np.fmax.at(high[axis], track.codes[is_placed], values)
    whole = np.prod(np.nanmax(high, axis=1) - np.nanmin(low, axis=1))
    return track if np.nansum(np.prod(high - low, axis=0)) > 1.1 * whole else None


def _are_placed(points: np.ndarray) -> np.ndarray:
    return np.isfinite(points).all(axis=1)


def _draw_tiles(
    tiles: list[tuple[str, np.ndarray, np.ndarray]], n_columns: int, width: float, ax: Axes
) -> float:
    """Draw titled clouds of coloured points, all to one scale. Returns their height."""
    tile_width = (width + _GAP) / n_columns - _GAP
    spans = np.max([np.ptp(points, axis=0) for _, points, _ in tiles], axis=0)
    spans = np.maximum(spans, spans.max() * 1e-9 or 1)
    tile_height = tile_width * np.clip(spans[1] / spans[0], _FLATTEST, _TALLEST)
    scale = 0.94 * min(tile_width / spans[0], tile_height / spans[1])
    heading = text_height(title for title, *_ in tiles) + 0.05
    step = heading + tile_height + _GAP / 2
    for index, (title, points, colors) in enumerate(tiles):
        row, column = divmod(index, n_columns)
        x, top = column * (tile_width + _GAP) + tile_width / 2, -row * step - heading
        _style.write(ax, title, x, top + 0.03, ha="center", va="bottom")
        corner = x - tile_width / 2, top - tile_height
        edge = Rectangle(
            corner, tile_width, tile_height, fill=False, color=_style.FAINT, clip_on=False
        )
        ax.add_patch(edge)
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        dots = (points - middle) * scale + (x, top - tile_height / 2)
        area = np.clip(0.8 * 72**2 * tile_width * tile_height / len(dots), 0.2, 12)
        ax.scatter(
            dots[:, 0], dots[:, 1], area, colors, linewidths=0, rasterized=True, in_layout=False
        )
    return step * len(tiles) / n_columns
