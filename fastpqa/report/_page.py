"""Gather the words, plots and tables of the page, and write it."""

import os
import platform
from base64 import b64encode
from collections.abc import Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from fastpqa._assess import summary
from fastpqa._assess.result import PQAResult
from fastpqa._support.output import check_outputs, printable, replacing
from fastpqa.pl._chance import draw_noise_curve, draw_null, why_no_curve
from fastpqa.pl._classes import draw_classes, draw_strata, rank_strata
from fastpqa.pl._export import render
from fastpqa.pl._overview import full_title, layout_of
from fastpqa.pl._pairs import draw_mixing
from fastpqa.pl._style import Draw, check_result, show
from fastpqa.pl._text import typeset
from fastpqa.report._reading import reading
from fastpqa.report._tables import tables

# In inches of 96 pixels, so that text is about as large on a phone as on a laptop.
_FULL, _BESIDE_TEXT, _PHONE = 9.0, 6.2, 3.7


class Picture(NamedTuple):
    """One plot as the address of an image, and drawn again for a phone if it is wider than one."""

    image: str
    narrow: str | None = None


def write(
    result: PQAResult,
    path: str | os.PathLike[str],
    *,
    title: object = None,
    options: Mapping[str, object] | None = None,
    command: str | None = None,
) -> None:
    """Write a page with a plain reading of `result`, its plots and tables, and its settings.

    The page needs no other file, no network and no script. It is written whole or not at all.

    Parameters
    ----------
    title
        The name of the data.
    options, command
        What else it takes to repeat the run, such as file names, and the line that ran it.
    """
    check_result(result)
    path = Path(path)
    check_outputs([path], [])
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fastpqa.report", "."),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    on_correlation = [] if result.layout == "graph" else summary.notes_on_correlation(result)
    page = environment.get_template("page.html").render(
        result=result,
        title=full_title(result, title),
        headline=summary.headline(result)[0],
        reading=reading(result),
        notes=[note for note in result.notes if note not in on_correlation],
        on_correlation=on_correlation,
        figures=[list(map(typeset, row)) for row in summary.rows(result)],
        pictures=_pictures(result),
        tables=tables(result),
        settings=_settings(result),
        options={name: _describe(value) for name, value in (options or {}).items()},
        command=command,
    )
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="backslashreplace")


def _pictures(result: PQAResult) -> dict[str, Picture]:
    plots: dict[str, tuple[Draw, float]] = {
        "null": (partial(draw_null, result), _PHONE),
        "classes": (partial(draw_classes, result), _BESIDE_TEXT),
        "mixing": (partial(draw_mixing, result), _BESIDE_TEXT),
    }
    if layout := layout_of(result):
        plots["layout"] = layout, _FULL
    if "strata" in result.roles:
        plots["strata"] = partial(draw_strata, rank_strata(result)), _BESIDE_TEXT
    if not why_no_curve(result):
        plots["noise"] = partial(draw_noise_curve, result), _PHONE
    return {
        name: Picture(_image(draw, width), _image(draw, _PHONE) if width > _PHONE else None)
        for name, (draw, width) in plots.items()
    }


def _image(draw: Draw, width: float) -> str:
    svg = render(partial(show, draw, None, width), "svg")
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"


def _settings(result: PQAResult) -> dict[str, object]:
    libraries = ", ".join(f"{x} {version(x)}" for x in ("numpy", "numba", "scipy", "pandas"))
    return {
        "Scored": summary.subject(result),
        "Settings": summary.settings(result),
        "Method": result.method,
        "Running on": f"Python {platform.python_version()}, {libraries}",
    }


def _describe(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(repr, value)) or "not given"
    return "not given" if value is None or value is False else str(value)
