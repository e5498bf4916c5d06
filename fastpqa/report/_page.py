"""Gather the words, figures and tables of the page, and write it."""

import os
import platform
from base64 import b64encode
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup

from fastpqa import pl
from fastpqa._assess import summary
from fastpqa._assess.result import PQAResult
from fastpqa._support.output import check_outputs, printable, replacing
from fastpqa._support.version import __version__
from fastpqa.pl._chance import why_no_curve
from fastpqa.pl._classes import MAX_CLASSES, bars_size, draw_classes, draw_mixing, mixing_size
from fastpqa.pl._export import render
from fastpqa.pl._strips import strip_height
from fastpqa.pl._style import canvas, check_result
from fastpqa.report._reading import reading, standouts, verdict

_MOST_ROWS = 200
# Of the figures, in inches.
_FULL_WIDTH, _HALF_WIDTH = 9.0, 4.4
# Each column's heading and number format. Those with no format hold text.
_COLUMNS = {
    "class": ("Class", ""),
    "size": ("Items", ",.0f"),
    "runs": ("Runs", ",.0f"),
    "expected_runs": ("Runs by chance", ",.1f"),
    "longest_run": ("Longest run", ",.0f"),
    "class_a": ("Class", ""),
    "class_b": ("Neighbour", ""),
    "observed": ("Times adjacent", ",.0f"),
    "expected": ("By chance", ",.2f"),
    "ratio": ("Ratio", ",.2f"),
    "stratum": ("Stratum", ""),
    "n_items": ("Items", ",.0f"),
    "n_classes": ("Classes", ",.0f"),
    "score": ("Score", "z.3f"),
    "contiguity": ("Contiguity", "z.3f"),
    "zscore": ("Z", "z,.1f"),
    "contiguity_zscore": ("Contiguity Z", "z,.1f"),
    "reason": ("Why not scored", ""),
}
_OF_STRATA = ["stratum", "n_items", "n_classes", "score", "zscore"]
_OF_STRATA += ["contiguity", "contiguity_zscore", "reason"]


class Table(NamedTuple):
    headings: list[str]
    are_numbers: list[bool]
    rows: list[list[str]]
    n_rows: int  # before the cut


def write(
    result: PQAResult,
    path: str | os.PathLike[str],
    *,
    title: object = None,
    options: Mapping[str, Any] | None = None,
    command: str | None = None,
) -> None:
    """Write a page with a plain reading of `result`, its figures and tables, and its settings.

    The page needs no other file, no network and no script. It is written whole or not at all.

    Parameters
    ----------
    title
        The name of the labels.
    options, command
        What else it takes to repeat the run, such as file names, and the line that ran it.
    """
    check_result(result)
    path = Path(path)
    check_outputs([path], [])
    classes, mixing = result.by_class(), result.mixing()
    tables = {
        "classes": _table(classes.sort_values("contiguity", kind="stable").reset_index()),
        "mixing": _table(mixing),
    }
    if result.restriction == "strata":
        strata = result.by_stratum().reset_index()[_OF_STRATA]
        tables["strata"] = _table(strata if any(strata["reason"]) else strata.iloc[:, :-1])
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fastpqa.report", "."),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html").render(
        result=result,
        title=summary.title(result) if title is None else f"{title}: {summary.title(result)}",
        verdict=verdict(result),
        reading=reading(result),
        standouts=standouts(result, classes, mixing),
        figures=summary.rows(result)[1:],
        images=_images(result, classes, mixing),
        why_no_curve=why_no_curve(result),
        tables=tables,
        settings=_settings(result),
        options={name: _describe(value) for name, value in (options or {}).items()},
        command=command,
    )
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="backslashreplace")


def _images(result: PQAResult, classes: pd.DataFrame, mixing: pd.DataFrame) -> dict[str, str]:
    def image(width: float, height: float, plot: Callable[..., Any], *arguments: Any) -> str:
        def draw(figure: Any) -> None:
            plot(result, *arguments, ax=canvas(figure, width, height).add_subplot())

        return f"data:image/svg+xml;base64,{b64encode(render(draw, 'svg')).decode()}"

    n_shown = min(result.n_classes, MAX_CLASSES)
    images = {
        "strip": image(_FULL_WIDTH, strip_height(result, _FULL_WIDTH), pl.strip),
        "narrow_strip": image(_HALF_WIDTH, strip_height(result, _HALF_WIDTH), pl.strip),
        "null": image(_HALF_WIDTH, 3, pl.null_distribution),
        "classes": image(*bars_size(n_shown), draw_classes, classes, MAX_CLASSES),
        "mixing": image(*mixing_size(n_shown), draw_mixing, mixing, MAX_CLASSES),
    }
    if not why_no_curve(result):
        images["noise"] = image(_HALF_WIDTH, 3, pl.noise_curve)
    return images


def _table(frame: pd.DataFrame) -> Table:
    headings, formats = zip(*(_COLUMNS[name] for name in frame), strict=True)
    rows = [
        [
            str(value) if not spec else "n/a" if pd.isna(value) else format(value, spec)
            for value, spec in zip(row, formats, strict=True)
        ]
        for row in frame.head(_MOST_ROWS).itertuples(index=False)
    ]
    return Table(list(headings), [bool(spec) for spec in formats], rows, len(frame))


def _settings(result: PQAResult) -> dict[str, Any]:
    order = "fixed" if not result.has_ties else "a sort key, with ties broken at random"
    if result.tree:
        order = f"a tree built by {result.linkage} linkage" if result.linkage else "a given tree"
    libraries = ", ".join(f"{x} {version(x)}" for x in ("numpy", "numba", "scipy", "pandas"))
    return {
        "Seed (rng)": result.seed,
        "Shuffles (n_resamples)": result.n_resamples,
        "Null": result.null,
        "Method": result.method,
        "Order": order,
        "Shuffles limited by": result.restriction or "nothing",
        "Version": f"fastpqa {__version__}",
        "Running on": f"Python {platform.python_version()}, {libraries}",
    }


def _describe(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(repr, value)) or "not given"
    return "not given" if value is None or value is False else str(value)
