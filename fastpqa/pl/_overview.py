"""One plot for a whole result."""

from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fastpqa._assess import summary as words
from fastpqa._assess.result import PQAResult
from fastpqa.pl import _style
from fastpqa.pl._chance import draw_noise_curve, draw_null, why_no_curve
from fastpqa.pl._classes import draw_classes, draw_strata, rank_strata
from fastpqa.pl._pairs import draw_mixing
from fastpqa.pl._scatter import can_place, draw_scatter
from fastpqa.pl._strips import draw_strip
from fastpqa.pl._style import Draw
from fastpqa.pl._text import literal, shorten, text_height, typeset, wrap

_WIDTH, _MOST_STRATA = 11, 10


def summary(result: PQAResult, *, title: object = None, figure: Figure | None = None) -> Figure:
    """The numbers of a result, over its layout, null, classes and pairs. Returns the Figure.

    `title` names the data. `figure` is an empty Figure to size and fill in place of a new one.
    """
    _style.check_result(result)
    rows = [row for row in _panels(result) if row]
    heading = wrap(full_title(result, title), 0.62 * _WIDTH)
    lead = typeset("\n".join([" ".join(words.headline(result)), _numbers_in_a_line(result)]))
    lead = wrap(lead, 0.88 * _WIDTH)
    notes = wrap(f"{' '.join(result.notes)}\n{words.settings(result)}".strip(), _WIDTH)

    figure = _style.canvas(figure, _WIDTH, _style.UNLIMITED * len(rows))
    grid = figure.add_gridspec(len(rows))
    bands, heights = [figure.add_subfigure(grid[i]) for i in range(len(rows))], []
    for band, row in zip(bands, rows, strict=True):
        draws, widths = zip(*row, strict=True)
        # A subfigure each, so that one panel's long names take no room from the others.
        cells = band.subfigures(1, len(row), squeeze=False, width_ratios=widths).flat
        heights.append(max(draw(_style.filling(x)) for draw, x in zip(draws, cells, strict=True)))
    heights[0] += 1.2 * text_height([lead]) + 0.15
    grid.set_height_ratios(heights)
    figure.set_figheight(sum(heights) + 1.5 * text_height([heading]) + text_height([notes]) + 0.45)

    left: dict[str, Any] = {"x": 0.008, "ha": "left"}
    figure.suptitle(heading, fontweight="bold", **left, **literal([heading]))
    bands[0].suptitle(lead, fontsize="medium", **left)
    figure.supxlabel(notes, fontsize="small", alpha=0.65, **left, **literal([notes]))
    return figure


def full_title(result: PQAResult, title: object) -> str:
    """The result's own title, after the user's unless that only repeats the column."""
    is_new = title is not None and title != result.column
    return f"{shorten(title, 80)}: " * is_new + words.title(result)


def layout_of(result: PQAResult) -> Draw | None:
    """What shows the items themselves. A graph with no coordinates has nothing."""
    if result.layout != "graph":
        return partial(draw_strip, result)
    points = result.coordinates
    if points is None or not can_place(points):
        return None
    return partial(draw_scatter, result, points)


def _panels(result: PQAResult) -> list[list[tuple[Draw, float]]]:
    """Rows of panels, each with its share of the width."""
    tests: list[tuple[Draw, float]] = [(partial(draw_null, result), 3)]
    if "strata" in result.roles:
        tests.append((partial(draw_strata, rank_strata(result), most=_MOST_STRATA), 4))
    elif not why_no_curve(result):
        tests.append((partial(draw_noise_curve, result), 3))
    tables: list[tuple[Draw, float]] = [
        (partial(draw_classes, result), 4),
        (partial(draw_mixing, result), 5),
    ]
    if result.n_classes == 2:  # They would only repeat the headline, with a weaker test.
        tables = []
    layout = layout_of(result)
    top = [[(layout, 8.0)]] if layout else []
    if len(tests) > 1:
        return [*top, tests, tables]
    if layout and result.layout == "graph":
        return [[*top[0], (partial(_draw_square_null, result), 3)], tables]
    return [*top, tests + tables]


def _draw_square_null(result: PQAResult, ax: Axes) -> float:
    ax.set(box_aspect=1, anchor="N")  # Else it is as tall as the scatter beside it.
    return draw_null(result, ax)


def _numbers_in_a_line(result: PQAResult) -> str:
    (_, *names), *columns = zip(*words.rows(result), strict=True)
    measures = []
    for measure, *cells in columns:
        named = (
            x if x.startswith("p ") else f"{name} {x}" for name, x in zip(names, cells, strict=True)
        )
        measures.append(f"By {measure}: {', '.join(named)}.")
    return "    ".join(measures)
