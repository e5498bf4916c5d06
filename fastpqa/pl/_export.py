"""Draw plots for files: with no display, and whatever the user's matplotlib settings are."""

import re
import warnings
from collections.abc import Callable
from io import BytesIO

import matplotlib.style
from matplotlib.figure import Figure

_SETTINGS = {
    "savefig.dpi": 150,
    "svg.fonttype": "none",  # Text stays text, and the viewer finds fonts for any script.
    "svg.hashsalt": "fastpqa",  # With no dates either, a seed repeats the file byte for byte.
}
_FONT_WARNING = "Glyph .* missing from|Matplotlib currently does not support"
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def render(draw: Callable[[Figure], object], file_format: str) -> bytes:
    """The file of the Figure that `draw` fills."""
    file = BytesIO()
    with (
        matplotlib.style.context(["default", _SETTINGS]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.filterwarnings("always", _FONT_WARNING)
        figure = Figure()
        draw(figure)
        figure.savefig(file, format=file_format, metadata=_UNDATED.get(file_format))
    others = [each for each in caught if not re.match(_FONT_WARNING, str(each.message))]
    for each in others:
        warnings.warn(each.message, stacklevel=2)
    if len(others) < len(caught) and file_format != "svg":  # Once, not for each character.
        warnings.warn(
            "matplotlib has no font for some characters in the plot, and drew boxes. "
            "An .svg file keeps them as text.",
            stacklevel=2,
        )
    return file.getvalue()
