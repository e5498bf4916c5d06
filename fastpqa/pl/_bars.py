"""Named bars on a scale from chance to full grouping."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from fastpqa._assess.summary import LEVEL
from fastpqa.pl import _style
from fastpqa.pl._text import shorten, text_height

_SCALE = "0 = chance, 1 = fully grouped"


def draw_bars(
    ax: Axes,
    names: Sequence[str],
    values: np.ndarray,
    qvalues: np.ndarray,
    *,
    title: str,
    colors: np.ndarray | str = _style.BLUE,
    remarks: Mapping[int, str] | None = None,
    details: Sequence[str] | None = None,
) -> float:
    """Bars from the top down, hollow unless their q-value is significant.

    `remarks` are words in place of a bar, by its row. `details` follow the values.
    """
    _style.frame(ax, "bottom")
    rows, is_hollow = np.arange(len(names)), (qvalues > LEVEL) & np.isfinite(values)
    edges = np.broadcast_to(to_rgba_array(colors), (rows.size, 4))
    faces = np.where(is_hollow[:, np.newaxis], 0, edges)
    row_height = text_height(names) + 0.06
    thickness = min(0.14 / row_height, 0.25 * rows.size)
    ax.barh(rows, np.nan_to_num(values), thickness, color=faces, edgecolor=edges, linewidth=0.8)
    _style.tick_names(ax, rows, names)
    ax.axvline(0, color=_style.GREY, linewidth=0.8)
    ax.set(xlim=(np.nanmin(np.append(values, 0)) - 0.02, 1.02), ylim=(rows.size - 0.4, -0.6))
    # The values stand in a column of their own, where no bar or marker can cover them.
    column = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset fontsize"}
    for row, value in enumerate(values):
        if np.isnan(value):
            _style.write(ax, (remarks or {}).get(row, "undefined"), 0.015, row, alpha=0.65)
            continue
        _style.write(
            ax, f"{value:z.2f}", 1, row, xytext=(3, 0), ha="right", in_layout=True, **column
        )
        if details:
            _style.write(ax, details[row], 1, row, xytext=(3.7, 0), in_layout=True, **column)
    xlabel = _SCALE + f"\nhollow: q > {LEVEL}" * bool(is_hollow.any())
    return rows.size * row_height + _style.entitle(ax, title, xlabel)


def why_unscored(table: pd.DataFrame) -> dict[int, str]:
    """The first clause of each `reason`, by its row."""
    causes = (re.split(r", so |[.:] | \(", reason)[0] for reason in table["reason"].fillna(""))
    return {row: f"Not scored: {shorten(cause, 70)}" for row, cause in enumerate(causes) if cause}
