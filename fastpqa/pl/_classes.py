"""Which classes are scattered, and which pairs are mixed."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from fastpqa._assess.result import PQAResult
from fastpqa._data.names import as_index
from fastpqa._support.messages import check_count
from fastpqa.pl import _style
from fastpqa.pl._colors import class_colors

MAX_CLASSES = 24
_MOST_COUNTED, _HIGHEST_RATIO, _LETTERS_ACROSS = 12, 4, 30


def by_class(result: PQAResult, *, max_classes: int = MAX_CLASSES, ax: Axes | None = None) -> Axes:
    """The contiguity of each class. Of more than `max_classes`, those at both ends are shown."""
    _check(result, max_classes)
    return draw_classes(result, result.by_class(), max_classes, ax)


def mixing(result: PQAResult, *, max_classes: int = MAX_CLASSES, ax: Axes | None = None) -> Axes:
    """How often each two classes are neighbours, over what chance gives.

    Of more than `max_classes`, those in the pairs with the highest Z are shown.
    """
    _check(result, max_classes)
    return draw_mixing(result, result.mixing(), max_classes, ax)


def draw_classes(result: PQAResult, table: pd.DataFrame, most: int, ax: Axes | None) -> Axes:
    contiguity = table["contiguity"].to_numpy()
    codes = np.argsort(-contiguity, kind="stable")
    if codes.size > most and (n_defined := np.isfinite(contiguity).sum()):
        codes = codes[:n_defined]
    n_hidden = len(table) - min(most, codes.size)
    gap = most // 2 if codes.size > most else codes.size
    codes = np.delete(codes, slice(gap, gap + max(0, codes.size - most)))
    names = [_style.shorten(name) for name in result.classes[codes]]
    values, colors = contiguity[codes], class_colors(result)[codes]
    remarks = dict.fromkeys(np.flatnonzero(np.isnan(values)).tolist(), "undefined")
    if n_hidden:
        names.insert(gap, "⋮")
        values, colors = np.insert(values, gap, np.nan), np.insert(colors, gap, 0, axis=0)
        remarks = {row + (row >= gap): text for row, text in remarks.items()}
        remarks[gap] = f"{n_hidden:,} more"
    ax = _style.axes(ax, *bars_size(len(names)), ["bottom"])
    _style.draw_bars(ax, names, values, colors)
    for row, text in remarks.items():
        _style.remark(ax, row, text)
    _style.entitle(ax, "Contiguity by class", "0 = chance, 1 = one block")
    return ax


def draw_mixing(result: PQAResult, table: pd.DataFrame, most: int, ax: Axes | None) -> Axes:
    classes = as_index(result.classes)
    pairs = np.column_stack([classes.get_indexer(table[x]) for x in ("class_a", "class_b")])
    codes = np.sort(pd.unique(pairs.ravel())[:most])
    is_shown = np.isin(pairs, codes).all(axis=1)
    rows, columns = np.searchsorted(codes, pairs[is_shown]).T
    ratios, counts = np.zeros((codes.size, codes.size)), np.full((codes.size,) * 2, "", object)
    ratios[rows, columns] = ratios[columns, rows] = table["ratio"][is_shown]
    counts[rows, columns] = counts[columns, rows] = table["observed"][is_shown].map(_briefly)
    np.fill_diagonal(ratios, np.nan)

    ax = _style.axes(ax, *mixing_size(codes.size))
    highest = np.nanmax(np.append(ratios, 1))
    # The square root spreads out the ratios below 1, where those of grouped labels lie.
    norm = PowerNorm(0.5, 0, min(highest, _HIGHEST_RATIO))
    is_counted = codes.size <= _MOST_COUNTED
    extend = "max" if highest > _HIGHEST_RATIO else "neither"
    bar = _style.draw_cells(ax, ratios, counts if is_counted else None, norm=norm, extend=extend)
    ticks = [x for x in (0, 0.1, 0.25, 0.5, 1, 2, _HIGHEST_RATIO) if x <= highest]
    bar.set_ticks(ticks, labels=[f"{x:g}" for x in ticks])
    bar.set_label("ratio to chance", fontsize="small")
    names = [_style.shorten(name, 24) for name in result.classes[codes]]
    _style.name_ticks(ax.yaxis, names)
    do_fit = max(map(_style.letters_wide, names)) * len(names) <= _LETTERS_ACROSS
    _style.name_ticks(ax.xaxis, names, rotation=0 if do_fit else 90)
    part = f": {codes.size} of {classes.size:,} classes" if codes.size < classes.size else ""
    _style.entitle(ax, f"Mixing{part}", "numbers: times adjacent" if is_counted else "")
    return ax


def bars_size(n_bars: int) -> tuple[float, float]:
    return 5.6, 1.2 + 0.2 * n_bars


def mixing_size(n_classes: int) -> tuple[float, float]:
    side = max(4.4, 1.9 + 0.15 * n_classes)
    return side + 1.2, side


def _briefly(count: int) -> str:
    return str(count) if count < 10_000 else f"{count / 1000:.0f}k"


def _check(result: PQAResult, max_classes: int) -> None:
    _style.check_result(result)
    check_count("max_classes", max_classes, 2, 1000)
