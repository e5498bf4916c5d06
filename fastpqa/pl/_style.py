"""What the plots share: their canvas and their look."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeAlias

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Colormap
from matplotlib.figure import Figure, FigureBase
from matplotlib.image import AxesImage

from fastpqa._assess.result import PQAResult
from fastpqa.pl._text import fit_names, literal, text_height, wrap

BLUE, ORANGE, GREY, FAINT = "#3f90da", "#e76300", "#94a4a2", "#94a4a244"

# Draws to suit the width of its Axes, and returns the inches of height that it needs in all. So
# one function serves a figure of its own, a panel of the summary, and the report on a phone.
Draw: TypeAlias = Callable[[Axes], float]
# In inches, until the plot has said what it needs.
UNLIMITED = 20.0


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


def show(draw: Draw, ax: Axes | None, width: float, figure: Figure | None = None) -> Axes:
    """Draw on `ax` or, without one, on a whole figure of this width and the height it needs."""
    if ax is not None:
        draw(ax)
        return ax
    figure = canvas(figure, width, UNLIMITED)
    ax = filling(figure)
    figure.set_figheight(draw(ax))
    return ax


def filling(figure: FigureBase) -> Axes:
    """Axes that start as large as the layout can make them, so that their `room` is true."""
    ax = figure.add_subplot()
    ax.set(position=(0.02, 0.02, 0.96, 0.96), in_layout=True)
    return ax


def room(ax: Axes) -> tuple[float, float]:
    """The width and height of the Axes in inches, before a layout fits them to their text."""
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi


def row_names(values: Collection[object], ax: Axes, share: float = 0.48) -> list[str]:
    """Names for rows, in this share of the width, and wrapped if the rows are high enough."""
    width, height = room(ax)
    if height < len(values) * text_height(["\n\n"]):
        return fit_names(values, 1.4 * share * width, 1)
    return fit_names(values, share * width)


def frame(ax: Axes, *spines: str) -> None:
    """Leave no frame but these spines."""
    for side, spine in ax.spines.items():
        spine.set(visible=side in spines, edgecolor=GREY)
    ax.grid(False)
    ax.tick_params(color=GREY, labelsize="small", top=False, right=False)
    ax.tick_params(left="left" in spines, bottom="bottom" in spines)


def entitle(ax: Axes, title: str, xlabel: str = "", ylabel: str = "") -> float:
    """Returns the inches of height that the title, the ticks and the label under them take."""
    xlabel = wrap(xlabel, 0.8 * room(ax)[0])
    ax.set_title(title, loc="left", fontsize="medium", fontweight="bold", **literal([title]))
    ax.set_xlabel(xlabel, fontsize="small", **literal([xlabel]))
    ax.set_ylabel(ylabel, fontsize="small", **literal([ylabel]))
    return 0.7 + text_height([xlabel])


def write(ax: Axes, text: str, x: float, y: float, **properties: Any) -> None:
    """Small text as typed, which takes no room from the layout unless it is told to."""
    defaults: dict[str, Any] = {"fontsize": "small", "va": "center_baseline", "in_layout": False}
    ax.annotate(text, (x, y), annotation_clip=False, **defaults | literal([text]) | properties)


def draw_cells(
    ax: Axes, values: np.ndarray, notes: np.ndarray | None, colormap: Colormap | str, **scale: Any
) -> AxesImage:
    """A heat map whose NaN cells are grey, with a note in each cell."""
    colors = mpl.colormaps.get_cmap(colormap).with_extremes(bad=FAINT)
    image = ax.imshow(values, colors, aspect="auto", interpolation="nearest", **scale)
    if notes is not None:
        is_dark = np.asarray(colors(image.norm(values)))[..., :3] @ (0.3, 0.6, 0.1) < 0.5
        for row, column in zip(*np.nonzero(notes != ""), strict=True):
            color = "white" if is_dark[row, column] else "black"
            note = ax.text(column, row, notes[row, column], ha="center", va="center")
            note.set(color=color, fontsize="x-small", linespacing=1, in_layout=False)
    return image


def add_scale(ax: Axes, image: AxesImage, **placing: Any) -> Colorbar:
    bar = ax.figure.colorbar(image, ax=ax, aspect=30, pad=0.03, **placing)
    bar.outline.set_visible(False)
    bar.ax.tick_params(labelsize="small", color=GREY)
    return bar


def tick_names(ax: Axes, places: Sequence[float] | np.ndarray, names: Sequence[str]) -> None:
    ax.set_yticks(places, names, linespacing=1, **literal(names))
