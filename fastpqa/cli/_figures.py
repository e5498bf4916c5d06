"""What `--plot` and `--report` write. matplotlib is loaded only if one of them is given."""

import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from fastpqa._assess.result import PQAResult
from fastpqa._support.extras import require
from fastpqa._support.output import replacing

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from fastpqa.networks import Communities


def check(plot: Path | None, report: Path | None = None) -> None:
    """Refuse now what would fail after the work is done."""
    if plot is not None:
        _check_suffix("--plot", plot, [".png", ".pdf", ".svg"])
        require("matplotlib", extra="plot")
    if report is not None:
        _check_suffix("--report", report, [".html", ".htm"])
        require("matplotlib", extra="plot")
        require("jinja2", extra="plot")


def plot_result(path: Path, result: PQAResult, title: str | None) -> None:
    from fastpqa.pl import summary

    _write(path, lambda figure: summary(result, title=title, figure=figure))


def plot_ranking(path: Path, table: "pd.DataFrame") -> None:
    from fastpqa.pl._comparison import RANKING_WIDTH, draw_ranking
    from fastpqa.pl._style import show

    _write(path, lambda figure: show(partial(draw_ranking, table), None, RANKING_WIDTH, figure))


def plot_grid(path: Path, table: "pd.DataFrame", alpha: float) -> None:
    from fastpqa.pl import grid_summary

    _write(path, lambda figure: grid_summary(table, alpha=alpha, figure=figure))


def plot_selection(path: Path, found: "Communities") -> None:
    from fastpqa.pl._style import canvas

    _write(path, lambda figure: found.plot(ax=canvas(figure, 6, 4).add_subplot()))


def write_report(path: Path, result: PQAResult, title: str | None) -> None:
    """The page, with the options of the running command and the line that repeats it."""
    from fastpqa import report

    context = click.get_current_context()
    values = context.params | {"rng": result.seed}
    options, words = {}, ["fastpqa", str(context.command.name)]
    for parameter in context.command.params:
        name = str(parameter.name)
        value = values[name]
        flag = parameter.opts[:1] if isinstance(parameter, click.Option) else []
        if value is False and parameter.secondary_opts:  # Such as --no-edge-header
            flag, value = parameter.secondary_opts[:1], True
        options[flag[0] if flag else parameter.human_readable_name] = value
        if name == "rng" or context.get_parameter_source(name) is not ParameterSource.DEFAULT:
            for each in value if isinstance(value, tuple) else [value]:
                words += flag if each is True else [*flag, str(each)]
    report.write(result, path, title=title, options=options, command=shlex.join(words))


def _check_suffix(option: str, path: Path, suffixes: list[str]) -> None:
    if path.suffix.lower() not in suffixes:
        choices = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
        raise ValueError(f"{option} needs a file name that ends in {choices}, not {path}.")


def _write(path: Path, draw: Callable[["Figure"], object]) -> None:
    from fastpqa.pl._export import render

    with replacing(path) as scratch:
        scratch.write_bytes(render(draw, path.suffix[1:].lower()))
