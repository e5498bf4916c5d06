"""Which pairs of classes touch more often than by chance, and which less."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, TwoSlopeNorm
from scipy.cluster import hierarchy

from fastpqa._assess.summary import LEVEL
from fastpqa._data.names import as_index
from fastpqa._support.messages import check_count
from fastpqa.pl import _style
from fastpqa.pl._classes import MAX_CLASSES
from fastpqa.pl._sources import Source, check_source, classes_of, table_of
from fastpqa.pl._text import em, text_height, text_width, wrap

_STAR, _DASH = "\N{ASTERISK OPERATOR}", "\N{EN DASH}"
_STARS = LEVEL, 0.01, 0.001
# Grouped classes avoid each other as a matter of course, so that end is the quieter.
_COLORS = LinearSegmentedColormap.from_list(
    "ratio", ["#4682bd", "#a3c6e3", "#f6f6f4", "#ee8a5e", "#7f0a22"]
)
# In doublings from chance. A short scale would make much of a ratio of 0.95.
_LEAST_REACH, _MOST_DEPLETED = 2, 5
_ENOUGH_CONTACTS = 5
# In ems: the widest cell, the least for a ratio and for one star, and the dot before a name.
_WIDEST, _FOR_RATIO, _FOR_STAR, _DOT = 4.5, 2.1, 0.7, 1.4


def mixing(result: Source, *, max_classes: int = MAX_CLASSES, ax: Axes | None = None) -> Axes:
    """How often each two classes are neighbours, over what chance gives, with stars for q-values.

    It takes a result, or its entry in `.uns`. Of more than `max_classes`, those in the pairs with
    the most overlap are shown.
    """
    check_source(result)
    most = check_count("max_classes", max_classes, 2, 1000)
    classes = classes_of(result)[0]
    if not as_index(classes).is_unique:
        raise ValueError("Two classes of this entry have one name as text. Draw the result itself.")
    width = np.clip(3 + 0.2 * min(most, classes.size), 4.4, 16)
    return _style.show(partial(draw_mixing, result, most=most), ax, width)


def draw_mixing(source: Source, ax: Axes, *, most: int = MAX_CLASSES) -> float:
    _style.frame(ax)
    (classes, colors), table = classes_of(source), table_of(source, "mixing")
    codes, (ratios, qvalues, counts) = _matrices(table, classes, most)
    (width, height), k = _style.room(ax), codes.size
    names = _style.row_names(classes[codes], ax)
    # Each name stands on the diagonal, where it names both a row and a column.
    spare = width - np.array([text_width(name) + _DOT * em() for name in names])
    cell = np.clip(np.min(spare[1:] / np.arange(1, k)), width / (4 * k), _WIDEST * em())
    notes, key = _notes(ratios, qvalues, min(cell, 0.8 * height / k) / em())
    row_height = max(text_height(names) + 0.02, text_height(notes.flat), 0.66 * cell)

    levels = np.log2(np.fmax(ratios, 2.0 ** -(_MOST_DEPLETED + 1)))
    # One contact between two rare classes has a huge ratio, which must not set the scale.
    firm = np.append(levels[(counts >= _ENOUGH_CONTACTS) | (qvalues <= LEVEL)], 0)
    low = np.clip(np.floor(firm.min()), -_MOST_DEPLETED, -_LEAST_REACH)
    high = max(np.ceil(firm.max()), _LEAST_REACH)
    scale = {"norm": TwoSlopeNorm(0, low, high), "alpha": np.tri(k, k, -1)}
    image = _style.draw_cells(ax, levels, notes, _COLORS, **scale)
    ax.scatter(np.arange(k) - 0.5 + 0.6 * em() / cell, range(k), 30, colors[codes], linewidths=0)
    for place, name in enumerate(names):
        _style.write(ax, name, place - 0.5 + _DOT * em() / cell, place, va="center", linespacing=1)
    ax.set(xlim=(-0.5, width / cell - 0.5), ylim=(k - 0.3, -0.5), xticks=[], yticks=[])

    placing = {"location": "bottom", "shrink": 0.8, "anchor": (0, 1)}
    bar = _style.add_scale(ax, image, extend="both", **placing)
    ticks = np.arange(low, high + 1)
    ticks = ticks[ticks % -(-ticks.size // max(int(2 * width), 2)) == 0]
    bar.set_ticks(ticks, labels=[f"{2**x:g}" if x >= 0 else f"1/{2**-x:g}" for x in ticks])
    label = wrap(
        f"how often neighbours, as a ratio to chance\n{', '.join(key)}".strip(), 0.95 * width
    )
    bar.set_label(label, fontsize="small", loc="left", multialignment="left")
    part = f": {k} of {classes.size:,} classes" if k < classes.size else ""
    return k * row_height + text_height([label]) + _style.entitle(ax, f"Mixing{part}")


def _matrices(table: pd.DataFrame, classes: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The classes to show, with those that mix side by side, and their figures pair by pair."""
    index = as_index(classes)
    pairs = np.column_stack([index.get_indexer(table[name]) for name in ("class_a", "class_b")])
    codes = np.sort(pd.unique(np.append(pairs, np.arange(classes.size)))[:most])
    is_shown = np.isin(pairs, codes).all(axis=1)
    rows, columns = np.searchsorted(codes, pairs[is_shown]).T
    figures = np.full((3, codes.size, codes.size), np.nan)
    values = table.loc[is_shown, ["ratio", "qvalue", "observed"]].to_numpy(float).T
    figures[:, rows, columns] = figures[:, columns, rows] = values
    distances = 1 / (1 + np.nan_to_num(figures[0][np.triu_indices(codes.size, 1)]))
    order = hierarchy.leaves_list(hierarchy.linkage(distances, "average", optimal_ordering=True))
    return codes[order], figures[:, order][:, :, order]


def _notes(ratios: np.ndarray, qvalues: np.ndarray, ems: float) -> tuple[np.ndarray, list[str]]:
    """As much as fits in a cell of this width, and the key to it."""
    cuts = _STARS if ems >= _FOR_RATIO else _STARS[: int(ems >= _FOR_STAR)]
    notes = np.full(ratios.shape, "", object)
    for pair in zip(*np.tril_indices(len(ratios) * bool(cuts), -1), strict=True):
        ratio, stars = ratios[pair], _STAR * sum(qvalues[pair] <= cut for cut in cuts)
        notes[pair] = f"{_briefly(ratio)}\n{stars}".strip() if ems >= _FOR_RATIO else stars
        if np.isnan(ratio):  # The table does not list the pair.
            notes[pair] = _DASH
    key = [f"{_STAR * count} q ≤ {cut}" for count, cut in enumerate(cuts, 1)]
    return notes, key + ["dash: never, and not tested"] * bool(np.any(notes == _DASH))


def _briefly(ratio: float) -> str:
    if 0 < ratio < 0.005:
        return "<.01"
    return f"{ratio:.{2 if 0 < ratio < 0.995 else 1 if 0 < ratio < 9.95 else 0}f}"
