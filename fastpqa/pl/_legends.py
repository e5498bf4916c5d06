"""Keys to the colours of a plot, stacked under its Axes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.patches import Patch
from matplotlib.transforms import ScaledTranslation

from fastpqa.pl._colors import PALETTE, order_by_name
from fastpqa.pl._style import GREY, room
from fastpqa.pl._text import em, fit_names, literal, text_width

_KEY_EMS = 2.5  # A patch and the gaps around it.


def add_class_legend(
    ax: Axes,
    classes: np.ndarray,
    colors: np.ndarray,
    *,
    title: str = "",
    drop: float = 0,
    n_blank: int = 0,
    if_repeated: str = "colours repeat",
) -> float:
    """Name each colour, and the blanks if there are any."""
    if classes.size > len(PALETTE):
        do_repeat = len(np.unique(colors, axis=0)) < len(colors)
        why = if_repeated if do_repeat else "too many to name"
        handles, names = [Patch(visible=False)], [f"{classes.size:,} classes: {why}"]
    else:
        codes = order_by_name(classes)
        handles = [Patch(color=color) for color in colors[codes]]
        names = fit_names(classes[codes], 0.8 * room(ax)[0] - _KEY_EMS * em())
    if n_blank:
        handles.append(Patch(fill=False, edgecolor=GREY))
        names.append(f"no label ({n_blank:,})")
    return add_legend(ax, handles, names, title=title, drop=drop)


def add_legend(
    ax: Axes, handles: Sequence[Artist], names: Sequence[str], *, title: str = "", drop: float = 0
) -> float:
    """A legend that starts `drop` inches under the Axes. Returns the inches that it takes."""
    legend = Legend(
        ax,
        handles,
        ["name"] * len(names),  # Some releases of matplotlib drop names that start with "_".
        ncols=_count_columns(names, 0.9 * room(ax)[0]),
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -drop, ax.figure.dpi_scale_trans),
        title=title,
        title_fontproperties={"size": "small", "weight": "bold"},
        alignment="left",
        fontsize="small",
        frameon=False,
        borderpad=0.4,
        borderaxespad=0,
        labelspacing=0.4,
        handlelength=0.8,
        handletextpad=0.5,
        columnspacing=1.2,
    )
    for text, name in zip([legend.get_title(), *legend.get_texts()], [title, *names], strict=True):
        text.set(text=name, **literal([name]))
    if ax.legend_ is None:
        ax.legend_ = legend
    else:
        ax.add_artist(legend).set_clip_on(False)
    return legend.get_window_extent().height / ax.figure.dpi


def _count_columns(names: Sequence[str], width: float) -> int:
    """Enough for the fewest rows that fit in this many inches."""
    widths = [_KEY_EMS * em() + text_width(name) for name in names]
    counts = range(1, len(names) + 1)
    fitting = [count for count in counts if sum(map(max, np.array_split(widths, count))) <= width]
    n_rows = -(-len(names) // max(fitting, default=1))
    return -(-len(names) // n_rows)
