"""Plots of a table from `compare`."""

from collections.abc import Hashable, Sequence
from functools import partial

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from fastpqa._support.messages import check_count, examples
from fastpqa.pl import _style
from fastpqa.pl._bars import draw_bars, why_unscored
from fastpqa.pl._colors import PALETTE
from fastpqa.pl._legends import add_legend
from fastpqa.pl._text import fit_names, shorten, text_height

MAX_ROWS, RANKING_WIDTH = 30, 8
_COLUMNS = ("labels", "order", "contiguity", "contiguity_qvalue", "score", "reason")
_INTERVAL = ["contiguity_low", "contiguity_high"]
_MARKERS = "osD^vPX"


def ranking(table: pd.DataFrame, *, max_rows: int = MAX_ROWS, ax: Axes | None = None) -> Axes:
    """The first rows of a table from `compare`, with the figure that ranked them as a bar."""
    _check_table(table)
    most = check_count("max_rows", max_rows, 1, 1000)
    return _style.show(partial(draw_ranking, table, most=most), ax, RANKING_WIDTH)


def integration(
    table: pd.DataFrame,
    *,
    conservation: Hashable | None = None,
    mixing: Hashable | None = None,
    ax: Axes | None = None,
) -> Axes:
    """For each embedding in a table from `compare`, what it keeps grouped against what it mixes.

    Parameters
    ----------
    conservation, mixing
        The labels that should stay grouped, such as cell types, and those that should mix, such
        as batches. Of two columns of labels, one name is enough. None is needed if just one was
        scored within strata, which is then taken for the batches.
    """
    _check_table(table)
    names = _choose_labels(table, conservation, mixing)
    return _style.show(partial(_draw_integration, table, *names), ax, 5)


def draw_ranking(table: pd.DataFrame, ax: Axes, *, most: int = MAX_ROWS) -> float:
    shown = table.head(most)
    bar, dot = ("agreement", "contiguity") if _is_by_agreement(table) else ("contiguity", "score")
    parts = [_fit_column(shown[name], 0.22 * _style.room(ax)[0]) for name in ("labels", "order")]
    title = f"Ranking by {bar}" if len(shown) == len(table) else f"First {most} of {len(table):,}"
    height = draw_bars(
        ax,
        [f"{labels}  ·  {order}" for labels, order in zip(*parts, strict=True)],
        shown[bar].to_numpy(float),
        shown["contiguity_qvalue"].to_numpy(float),
        title=title,
        remarks=why_unscored(shown),
    )
    keys: dict[str, Artist] = {bar: Patch(color=_style.BLUE)}
    rows, dots = np.arange(len(shown)), shown[dot].to_numpy(float)
    ends = shown.reindex(columns=_INTERVAL).to_numpy(float)
    if np.isfinite(ends).any():
        ink = mpl.rcParams["text.color"]
        lines = ax.hlines(rows, ends[:, 0], ends[:, 1], ink, linewidth=1.2)
        keys["95% interval of contiguity"] = lines
    if np.isfinite(dots).any():
        name = "score of serial correlation" if dot == "score" else dot
        (keys[name],) = ax.plot(dots, rows, "o", color=_style.ORANGE, markeredgecolor="white")
    reach = np.r_[dots, ends.ravel(), ax.get_xlim()]
    ax.set_xlim(np.nanmin(reach) - 0.02, np.nanmax(reach) + 0.02)
    return height + _add_key(ax, list(keys.values()), list(keys))


def _draw_integration(table: pd.DataFrame, kept: Hashable, mixed: Hashable, ax: Axes) -> float:
    _style.frame(ax, "left", "bottom")
    orders = pd.unique(table["order"][table["labels"].isin([kept, mixed])])
    ys, xs = (
        table[table["labels"] == name]
        .set_index("order")
        .reindex(index=orders, columns=["contiguity", *_INTERVAL])
        .to_numpy(float)
        for name in (kept, mixed)
    )
    handles, names = [], fit_names(orders, _style.room(ax)[0] / 2)
    for index, (x, y) in enumerate(zip(1 - xs, ys, strict=True)):
        color, marker = PALETTE[index % len(PALETTE)], _MARKERS[index % len(_MARKERS)]
        ax.plot([*x[1:], np.nan, x[0], x[0]], [y[0], y[0], np.nan, *y[1:]], color=color, lw=1.2)
        handles += ax.plot(x[0], y[0], marker, color=color, ms=7, mec="white", mew=0.5, zorder=3)
        names[index] += " (not scored)" * bool(np.isnan(x[0] + y[0]))
    ax.axvline(1, color=_style.GREY, linestyle=":", linewidth=1)
    ax.margins(0.08)
    key = "dotted: as mixed as by chance"
    if np.isfinite(xs[:, 1]).any():
        key += ", bars: 95% intervals"
    height = _style.entitle(
        ax,
        "Conservation against mixing",
        f"mixing: 1 \N{MINUS SIGN} contiguity of {shorten(mixed)}\n{key}",
        f"conservation: contiguity of {shorten(kept)}",
    )
    return 3.2 + height + _add_key(ax, handles, names)


def _add_key(ax: Axes, handles: Sequence[Artist], names: Sequence[str]) -> float:
    return add_legend(ax, handles, names, drop=0.32 + text_height([ax.get_xlabel()]))


def _check_table(table: pd.DataFrame) -> None:
    if not isinstance(table, pd.DataFrame) or table.empty or not set(_COLUMNS) <= set(table):
        raise ValueError("This needs one or more rows of a table from fastpqa.compare.")


def _is_by_agreement(table: pd.DataFrame) -> bool:
    """Read from the rows, so that it holds for a table from a file too."""
    scored = table[table["contiguity"].notna()]
    values = scored.reindex(columns=["agreement"])["agreement"]
    is_sorted = values.is_monotonic_decreasing or values.is_monotonic_increasing
    return len(values) > 0 and values.notna().all() and is_sorted


def _fit_column(column: pd.Series, width: float) -> list[str]:
    codes, values = pd.factorize(column, use_na_sentinel=False)
    names = fit_names(values, width, 1)
    return [names[code] for code in codes]


def _choose_labels(
    table: pd.DataFrame, conservation: Hashable | None, mixing: Hashable | None
) -> tuple[Hashable, Hashable]:
    names = table["labels"].unique().tolist()
    if len(names) == 2 and conservation is None and mixing is None and "contiguity_within" in table:
        in_strata = table["labels"][table["contiguity_within"].notna()].unique().tolist()
        mixing = in_strata[0] if len(in_strata) == 1 else None
    if len(names) == 2 and (conservation is None) != (mixing is None):
        other = names[names[0] in (conservation, mixing)]
        conservation, mixing = (other, mixing) if conservation is None else (conservation, other)
    if conservation not in names or mixing not in names or conservation == mixing:
        raise ValueError(
            "Say which labels should stay grouped with conservation=, and which others should mix "
            f"with mixing=. The table has {examples(names, 20)}."
        )
    return conservation, mixing
