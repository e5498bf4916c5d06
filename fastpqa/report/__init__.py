"""One self-contained HTML page for a result."""

from fastpqa._support.extras import require

require("jinja2", extra="plot")

from fastpqa.report._page import write

__all__ = ["write"]
