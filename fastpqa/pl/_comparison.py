"""The ranking from `compare`."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from fastpqa._support.messages import check_count
from fastpqa.pl import _style

MAX_ROWS = 30
_COLUMNS = ("labels", "order", "contiguity", "contiguity_qvalue", "score", "reason")
_LEVEL = 0.05
_PALE_BLUE = "#b9d6f1"


def ranking(table: pd.DataFrame, *, max_rows: int = MAX_ROWS, ax: Axes | None = None) -> Axes:
    """The first rows of a table from `compare`: contiguity as a bar, and the score as a dot."""
    if not isinstance(table, pd.DataFrame) or table.empty or not set(_COLUMNS) <= set(table):
        raise ValueError("ranking needs one or more rows of a table from fastpqa.compare.")
    shown = table.head(check_count("max_rows", max_rows, 1, 1000))
    ax = _style.axes(ax, *ranking_size(len(shown)), ["bottom"])
    contiguity, scores = (shown[name].to_numpy(float) for name in ("contiguity", "score"))
    is_significant = shown["contiguity_qvalue"].to_numpy(float) <= _LEVEL
    names = [
        f"{_style.shorten(labels)}  ·  {_style.shorten(order)}"
        for labels, order in zip(shown["labels"], shown["order"], strict=True)
    ]
    _style.draw_bars(ax, names, contiguity, np.where(is_significant, _style.BLUE, _PALE_BLUE))
    (dots,) = ax.plot(scores, range(len(shown)), "o", color=_style.ORANGE, markeredgecolor="white")
    reach = np.append(scores, ax.get_xlim())
    ax.set_xlim(np.nanmin(reach) - 0.02, np.nanmax(reach) + 0.02)
    reasons = shown["reason"].fillna("").tolist()
    for row in np.flatnonzero(np.isnan(contiguity)).tolist():
        cause = re.split(r", so |[.:] | \(", reasons[row])[0]  # Its first clause.
        _style.remark(ax, row, f"Not scored: {_style.shorten(cause, 70)}" if cause else "undefined")

    keys = {"contiguity": Patch(color=_style.BLUE), "score": dots}
    if np.any(~is_significant & np.isfinite(contiguity)):
        keys[f"q > {_LEVEL}"] = Patch(color=_PALE_BLUE)
    ax.legend(
        keys.values(),
        keys,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        borderaxespad=0,
        ncols=3,
        fontsize="small",
        frameon=False,
        handlelength=0.8,
        columnspacing=1.2,
    )
    title = "Ranking" if len(shown) == len(table) else f"First {len(shown)} of {len(table):,}"
    _style.entitle(ax, title, "0 = chance, 1 = fully grouped")
    return ax


def ranking_size(n_rows: int) -> tuple[float, float]:
    return 9, 1.1 + 0.25 * n_rows
