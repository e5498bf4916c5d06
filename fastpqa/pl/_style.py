"""What the plots share: their canvas, their look, and text that stays text."""

from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import east_asian_width

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

from fastpqa._assess.result import PQAResult
from fastpqa._support.output import printable

BLUE, ORANGE, GREY, FAINT = "#3f90da", "#e76300", "#94a4a2", "#94a4a244"

# For scripts that matplotlib's own font lacks: the usual fonts of Linux, macOS and Windows.
_FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai", "WenQuanYi Zen Hei"),
    *("Droid Sans Fallback", "Arial Unicode MS", "Hiragino Sans"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
)


def check_result(result: object) -> None:
    if not isinstance(result, PQAResult):
        raise TypeError(
            f"This needs what fastpqa.pqa or fastpqa.tl.pqa returns, not {type(result).__name__}."
        )


def canvas(figure: Figure | None, width: float, height: float) -> Figure:
    """`figure`, or a new pyplot figure, with this size in inches and a layout that fits text."""
    if figure is None:
        import matplotlib.pyplot as plt

        figure = plt.figure()
    figure.set_size_inches(width, height)
    figure.set_layout_engine("constrained", w_pad=0.08, h_pad=0.06)
    return figure


def axes(ax: Axes | None, width: float, height: float, spines: Sequence[str] = ()) -> Axes:
    """`ax`, or the Axes of a new figure of this size, with no frame but these spines."""
    if ax is None:
        ax = canvas(None, width, height).add_subplot()
    for side, spine in ax.spines.items():
        spine.set(visible=side in spines, edgecolor=GREY)
    ax.grid(False)
    ax.tick_params(color=GREY, labelsize="small", top=False, right=False)
    ax.tick_params(left="left" in spines, bottom="bottom" in spines)
    return ax


def entitle(ax: Axes, title: str, xlabel: str = "", ylabel: str = "") -> None:
    ax.set_title(title, loc="left", fontsize="medium", fontweight="bold")
    ax.set_xlabel(xlabel, fontsize="small")
    ax.set_ylabel(ylabel, fontsize="small")


def shorten(value: object, longest: int = 30) -> str:
    """Users' text on one line. The middle goes, since long names often differ at the end."""
    text = printable(value).encode(errors="backslashreplace").decode()
    if letters_wide(text) > longest:
        longest = longest * len(text) // letters_wide(text)
    if len(text) <= longest:
        return text
    return f"{text[: longest // 2]}…{text[longest // 2 + 1 - longest :]}"


def letters_wide(text: str) -> int:
    """About how many small letters would take the same room."""
    are_double = (letter in "MW" or east_asian_width(letter) in "WF" for letter in text)
    return len(text) + sum(are_double) + sum(map(str.isupper, text)) // 4


def literal(texts: Iterable[str]) -> dict[str, Any]:
    """The Text properties that show these texts as typed, with no mathtext or TeX."""
    properties: dict[str, Any] = {"parse_math": False, "usetex": False}
    font = get_font(findfont(FontProperties()))
    if not all(font.get_char_index(ord(letter)) for letter in set("".join(texts))):
        installed = set(fontManager.get_font_names())
        fallbacks = [name for name in _FALLBACK_FONTS if name in installed]
        properties["fontfamily"] = [*mpl.rcParams["font.family"], *fallbacks]
    return properties


def name_ticks(axis: Axis, names: Sequence[str], **properties: Any) -> None:
    axis.set_ticks(range(len(names)), names, **literal(names), **properties)


def draw_bars(ax: Axes, names: Sequence[str], values: np.ndarray, colors: Any) -> None:
    """Named bars of contiguity from the top down, on a scale from chance to one block."""
    ax.barh(range(len(names)), np.nan_to_num(values), min(0.72, 0.2 * len(names)), color=colors)
    name_ticks(ax.yaxis, names)
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.set_xlim(np.nanmin(np.append(values, 0)) - 0.02, 1.02)
    # The values stand in a column of their own, where no bar or marker can cover them.
    for row in np.flatnonzero(np.isfinite(values)):
        ax.annotate(
            f"{values[row]:z.2f}",
            (1, row),
            (2.9, 0),
            ax.get_yaxis_transform(),
            "offset fontsize",
            ha="right",
            va="center_baseline",
            fontsize="small",
        )


def remark(ax: Axes, row: int, text: str) -> None:
    """Words in place of a bar."""
    words = ax.text(
        0.015, row, text, va="center_baseline", fontsize="small", alpha=0.65, **literal([text])
    )
    words.set_in_layout(False)


def draw_cells(ax: Axes, values: np.ndarray, notes: np.ndarray | None, **scale: Any) -> Any:
    """A heat map whose NaN cells are grey, with a note in each cell. Returns its colour bar."""
    colormap = mpl.colormaps["Blues"].with_extremes(bad=FAINT)
    extend = scale.pop("extend", "neither")
    image = ax.imshow(values, colormap, aspect="auto", interpolation="nearest", **scale)
    bar = ax.figure.colorbar(image, ax=ax, extend=extend, aspect=30, pad=0.03)
    bar.outline.set_visible(False)
    bar.ax.tick_params(labelsize="small", color=GREY)
    if notes is not None:
        is_dark = np.ma.filled(image.norm(values), 0) > 0.6
        for row, column in zip(*np.nonzero(notes != ""), strict=True):
            color = "white" if is_dark[row, column] else "black"
            note = ax.text(column, row, notes[row, column], ha="center", va="center")
            note.set(color=color, fontsize="x-small", in_layout=False)
    return bar
