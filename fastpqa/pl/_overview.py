"""One figure for a whole result."""

import textwrap
from typing import Any

from matplotlib.figure import Figure

from fastpqa._assess import summary as words
from fastpqa._assess.result import PQAResult
from fastpqa.pl import _style
from fastpqa.pl._chance import noise_curve, null_distribution, why_no_curve
from fastpqa.pl._classes import by_class
from fastpqa.pl._strips import strip, strip_height

_WIDTH, _PANEL_HEIGHT, _LINE_HEIGHT = 11, 3.0, 0.15
_MOST_BARS = 12


def summary(result: PQAResult, *, title: object = None, figure: Figure | None = None) -> Figure:
    """The figures of a result, its strips, null, noise curve and classes. Returns the Figure.

    `title` names the labels. `figure` is an empty Figure to size and fill in place of a new one.
    """
    _style.check_result(result)
    heading = words.title(result)
    heading = heading if title is None else f"{_style.shorten(title, 50)}: {heading}"
    notes = [*textwrap.wrap(" ".join(result.notes), 175), words.settings(result)]
    heights = [strip_height(result, _WIDTH) + 0.3, _PANEL_HEIGHT]
    figure = _style.canvas(figure, _WIDTH, sum(heights) + 0.5 + _LINE_HEIGHT * len(notes))
    left: dict[str, Any] = {"x": 0.008, "ha": "left"}
    figure.suptitle(heading, fontweight="bold", **left, **_style.literal([heading]))
    figure.supxlabel("\n".join(notes), fontsize="small", alpha=0.65, **left)

    top, bottom = figure.subfigures(2, height_ratios=heights, squeeze=False).flat
    top.suptitle(_figures_in_a_line(result), fontsize="medium", **left)
    strip(result, ax=top.add_subplot())
    plots = [null_distribution] if why_no_curve(result) else [null_distribution, noise_curve]
    *panels, last = bottom.subplots(1, len(plots) + 1)
    for plot, ax in zip(plots, panels, strict=True):
        plot(result, ax=ax)
    by_class(result, max_classes=_MOST_BARS, ax=last)
    return figure


def _figures_in_a_line(result: PQAResult) -> str:
    _, *columns = zip(*words.rows(result)[1:], strict=True)
    return "      ".join(
        "{} {}  (Z {}, {}, noise {})".format(name, *column).replace("<=", "≤")
        for name, column in zip(("Score", "Contiguity"), columns, strict=True)
    )
