"""The colour bar under its dendrogram, beside its sorted self and a shuffle."""

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Patch

from fastpqa._assess.result import PQAResult
from fastpqa._support.seeding import derive_seed
from fastpqa.pl._colors import PALETTE, class_colors, order_by_name
from fastpqa.pl._dendrogram import branches
from fastpqa.pl._style import GREY, axes, check_result, letters_wide, literal, shorten

_MOST_LEAVES = 500
# Longer strips are drawn as a grid of specks, since stripes would blur to one muddy colour.
_MOST_STRIPES, _SHARP_STRIPES = 4000, 1000
_SPECK_COLUMNS, _MOST_SPECK_ROWS = 700, 24
# With more classes, even sorted blocks look like noise. Each strip then shades a class by where
# its own median item is, which flatters the shuffle as much as the labels.
_MOST_BLOCKS = 500
# In heights of one strip.
_GAP, _TREE_HEIGHT = 0.22, 3.4
# Of its figure's width, before the layout widens it.
_AXES_SHARE = 0.775
_SHUFFLED = {
    None: "shuffled",
    "strata": "shuffled\nwithin strata",
    "units": "shuffled\namong units",
}


def strip(result: PQAResult, *, legend: bool = True, ax: Axes | None = None) -> Axes:
    """The classes in order, under their tree if there is one, above a sorted and a shuffled copy.

    The shuffle comes from the result's own null and seed, so it respects strata and units.
    Leaves without a label are blank in all three strips.
    """
    check_result(result)
    ax = axes(ax, 9, strip_height(result, 9))
    codes, colors, is_labelled = result.codes, class_colors(result), result.labelled_leaves
    seed = derive_seed(result.seed, "picture")
    rows = {
        "observed": codes,
        "sorted": _sort_blocks(codes),
        _SHUFFLED[result.restriction]: result.shuffled(),
    }
    length = codes.size if is_labelled is None else is_labelled.size
    places = _sample_places(length, seed)
    is_shown = np.ones(places.shape, bool)
    if is_labelled is not None:
        is_shown, places = is_labelled[places], np.cumsum(is_labelled)[places] - 1
    smoothing = "antialiased" if _SHARP_STRIPES < length <= _MOST_STRIPES else "nearest"
    tops = -np.arange(len(rows)) * (1 + _GAP)
    for top, row in zip(tops, rows.values(), strict=True):
        if result.n_classes > _MOST_BLOCKS:
            colors = mpl.colormaps["viridis"](_median_places(row) / row.size)[:, :3]
        pixels = np.dstack([colors[row[places]], is_shown])
        ax.imshow(pixels, aspect="auto", interpolation=smoothing, extent=(0, length, top - 1, top))
    ceiling = 0.0
    if result.tree:
        lines = branches(result.tree, _MOST_LEAVES) * (1, _TREE_HEIGHT) + (0, _GAP / 3)
        width = np.clip(60 / length, 0.45, 1)
        ink = mpl.rcParams["text.color"]
        ax.add_collection(LineCollection(list(lines), colors=ink, linewidths=width, alpha=0.8))
        ceiling = _TREE_HEIGHT + _GAP
    ax.set(xlim=(0, length), ylim=(tops[-1] - 1, ceiling), xticks=[])
    ax.set_yticks(tops - 0.5, list(rows))
    if legend:
        _add_legend(ax, result, colors)
    return ax


def strip_height(result: PQAResult, width: float) -> float:
    """The inches that a strip of this width needs, with its tree and legend."""
    names = _legend_names(result)
    n_rows = -(-len(names) // _count_columns(names, _AXES_SHARE * width)) if names else 1
    return (2.6 if result.tree else 1.4) + 0.18 * n_rows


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


def _add_legend(ax: Axes, result: PQAResult, colors: np.ndarray) -> None:
    names = _legend_names(result)
    if not names:
        do_repeat = len(np.unique(colors, axis=0)) < result.n_classes
        why = "colours repeat" if do_repeat else "too many to name"
        if result.n_classes > _MOST_BLOCKS:
            why = "shaded by their median place"
        ax.set_xlabel(f"{result.n_classes:,} classes: {why}", fontsize="small", loc="left")
        return
    handles = [Patch(color=colors[code]) for code in order_by_name(result.classes)]
    handles += [Patch(fill=False, edgecolor=GREY)] * (len(names) - len(handles))
    legend = ax.legend(
        handles,
        ["class"] * len(names),  # Some releases of matplotlib drop names that start with "_".
        ncols=_count_columns(names, ax.bbox.width / ax.figure.dpi),
        loc="upper left",
        bbox_to_anchor=(0, 0),
        fontsize="small",
        frameon=False,
        borderpad=0.5,
        borderaxespad=0,
        handlelength=0.8,
        handletextpad=0.5,
        columnspacing=1.4,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **literal([name]))


def _legend_names(result: PQAResult) -> list[str]:
    if result.n_classes > len(PALETTE):
        return []
    names = [shorten(result.classes[code]) for code in order_by_name(result.classes)]
    return [*names, "no label"] if result.tree and result.n_missing else names


def _count_columns(names: list[str], width: float) -> int:
    """Enough for the fewest rows that fit in this many inches."""
    em = FontProperties(size="small").get_size_in_points() / 72
    ems = [2.7 + 0.56 * letters_wide(name) for name in names]
    fitting = [
        count
        for count in range(1, len(names) + 1)
        if sum(map(max, np.array_split(ems, count))) * em <= width
    ]
    n_rows = -(-len(names) // max(fitting, default=1))
    return -(-len(names) // n_rows)
