"""The colour bar under its dendrogram, beside its sorted self and a shuffle."""

from collections.abc import Hashable, Mapping
from functools import partial

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from fastpqa._assess.result import PQAResult
from fastpqa._data.columns import Values, named_columns
from fastpqa._data.names import are_row_numbers
from fastpqa._support.seeding import derive_seed
from fastpqa.pl import _style
from fastpqa.pl._chance import name_of_shuffle
from fastpqa.pl._colors import class_colors
from fastpqa.pl._dendrogram import branches
from fastpqa.pl._items import Track, track_of
from fastpqa.pl._legends import add_class_legend
from fastpqa.pl._text import em, fit_names, text_width

_MOST_LEAVES = 500
# Longer strips are drawn as a grid of specks, since stripes would blur to one muddy colour.
_MOST_STRIPES, _SHARP_STRIPES = 4000, 1000
_SPECK_COLUMNS, _MOST_SPECK_ROWS = 700, 24
# With more classes, even sorted blocks look like noise. Each strip then shades a class by where
# its own median item is, which flatters the shuffle as much as the labels.
_MOST_BLOCKS = 500
# In inches, as is the y axis.
_STRIP, _GAP, _TREE, _LONGEST_TIP = 0.3, 0.07, 1.1, 2.0
_TIP_SIZE = 0.83  # Of small text.


def strip(
    result: PQAResult,
    *,
    tracks: Mapping[Hashable, Values] | pd.DataFrame | Values | None = None,
    tip_names: bool = True,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The classes in order, under their tree if there is one, above a sorted and a shuffled copy.

    The shuffle comes from the result's own null and seed, so it respects strata and units.
    Leaves without a label are blank in every strip.

    Parameters
    ----------
    tracks
        Further labels of the same items, to draw under the first: a column, dict or data frame.
    tip_names
        Name the items, if they have names and there is room for all.
    """
    _style.check_result(result)
    if result.layout == "graph":
        raise ValueError("A graph has no order to draw as a strip. Use fastpqa.pl.scatter.")
    columns = {} if tracks is None else named_columns(tracks, "tracks")
    found = {name: track_of(x, result, f"the track {name!r}") for name, x in columns.items()}
    return _style.show(
        partial(draw_strip, result, tracks=found, tip_names=tip_names, legend=legend), ax, 9
    )


def draw_strip(
    result: PQAResult,
    ax: Axes,
    *,
    tracks: Mapping[Hashable, Track] | None = None,
    tip_names: bool = True,
    legend: bool = True,
) -> float:
    _style.frame(ax)
    first = (result.column or "labels") if tracks else "observed"
    titles = fit_names([first, *(tracks or {})], 1, 1.9)
    labelled = [Track(result.codes, result.classes), *(tracks or {}).values()]
    n_taken = np.cumsum([0, *(track.classes.size for track in labelled)])
    colors = [
        class_colors(track.classes, {} if taken else result.colors, taken)
        for track, taken in zip(labelled, n_taken, strict=False)
    ]
    strips = [(track.codes, each) for track, each in zip(labelled, colors, strict=True)]
    strips += [(_sort_blocks(result.codes), colors[0]), (result.shuffled(), colors[0])]

    is_labelled = result.labelled_leaves
    is_labelled = np.ones(result.n_items, bool) if is_labelled is None else is_labelled
    tops = -np.arange(len(strips)) * (_STRIP + _GAP)
    ceiling = _draw_tree(result, ax)
    if tip_names:
        spare = _style.room(ax)[1] - (ceiling - tops[-1] + _STRIP)
        tops[-2:] -= _name_tips(result, is_labelled, ax, tops[-2], spare)
    _draw_strips(strips, tops, is_labelled, ax, derive_seed(result.seed, "picture"))
    ax.set(xlim=(0, is_labelled.size), ylim=(tops[-1] - _STRIP, ceiling), xticks=[])
    shuffled = name_of_shuffle(result).replace(" ", "\n", 1)
    _style.tick_names(ax, tops - _STRIP / 2, [*titles, "sorted", shuffled])

    drop = 0.0
    for title, track, each in zip(titles, labelled, colors, strict=True) if legend else ():
        is_shaded = track.classes.size > _MOST_BLOCKS
        drop += add_class_legend(
            ax,
            track.classes,
            each,
            title=title.replace("\n", " ") if tracks else "",
            drop=drop,
            n_blank=is_labelled.size - int(np.sum(track.codes >= 0)),
            if_repeated="shaded by their median place" if is_shaded else "colours repeat",
        )
    return ceiling - tops[-1] + _STRIP + drop + 0.15


def _draw_tree(result: PQAResult, ax: Axes) -> float:
    if not result.tree:
        return 0
    lines = branches(result.tree, _MOST_LEAVES) * (1, _TREE) + (0, _GAP / 3)
    width = np.clip(60 / result.tree.n_leaves, 0.45, 1)
    ink = mpl.rcParams["text.color"]
    ax.add_collection(LineCollection(list(lines), colors=ink, linewidths=width, alpha=0.8))
    return _TREE + _GAP


def _name_tips(
    result: PQAResult, is_labelled: np.ndarray, ax: Axes, top: float, spare: float
) -> float:
    """Write the names downward from `top`, if they fit. Returns the inches that they take."""
    tree, places = result.tree, np.flatnonzero(is_labelled)
    if is_labelled.size * _TIP_SIZE * em() > 0.8 * _style.room(ax)[0]:
        return 0
    if tree and tree.names is not None and not are_row_numbers(tree.names):
        names, places = tree.names[tree.leaves], np.arange(tree.n_leaves)
    elif result.names is not None and not np.array_equal(result.names, result.rows):
        names = result.names
    else:
        return 0
    texts = fit_names(names, _LONGEST_TIP, 1)
    height = _TIP_SIZE * max(map(text_width, texts)) + 2 * _GAP
    if height > spare:
        return 0
    for place, text in zip(places + 0.5, texts, strict=True):
        _style.write(ax, text, place, top, rotation=90, ha="center", va="top", fontsize="x-small")
    return height


def _draw_strips(
    strips: list[tuple[np.ndarray, np.ndarray]],
    tops: np.ndarray,
    is_labelled: np.ndarray,
    ax: Axes,
    seed: int,
) -> None:
    length = is_labelled.size
    leaves = _sample_places(length, seed)
    places = np.cumsum(is_labelled)[leaves] - 1
    smoothing = "antialiased" if _SHARP_STRIPES < length <= _MOST_STRIPES else "nearest"
    for top, (codes, colors) in zip(tops, strips, strict=True):
        if len(colors) > _MOST_BLOCKS:
            present = codes[codes >= 0]
            colors = mpl.colormaps["viridis"](_median_places(present) / present.size)[:, :3]
        shown = codes[places]
        colors = np.vstack([colors, np.ones(3)])  # For the code -1.
        pixels = np.dstack([colors[shown], is_labelled[leaves] & (shown >= 0)])
        extent = 0, length, top - _STRIP, top
        ax.imshow(pixels, aspect="auto", interpolation=smoothing, extent=extent)


def _sort_blocks(codes: np.ndarray) -> np.ndarray:
    """Each class in one block, and the blocks under where most of their items are."""
    order = np.argsort(_median_places(codes))
    return np.repeat(order.astype(codes.dtype), np.bincount(codes)[order])


def _median_places(codes: np.ndarray) -> np.ndarray:
    sizes = np.bincount(codes)
    return np.argsort(codes, kind="stable")[np.cumsum(sizes) - (sizes + 1) // 2]


def _sample_places(length: int, seed: int) -> np.ndarray:
    """The item that each pixel shows."""
    if length <= _MOST_STRIPES:
        return np.arange(length)[np.newaxis]
    n_rows = min(length // _SPECK_COLUMNS, _MOST_SPECK_ROWS)
    edges = np.arange(_SPECK_COLUMNS * n_rows + 1) * length // (_SPECK_COLUMNS * n_rows)
    # At random within each stretch: even steps would make ABABAB look like one block of A.
    places = np.random.default_rng(seed).integers(edges[:-1], edges[1:])
    return places.reshape(_SPECK_COLUMNS, n_rows).T
