"""Plots of results. Each draws on `ax`, or on a new Figure, and returns the Axes."""

from fastpqa._support.extras import require

require("matplotlib", extra="plot")

from fastpqa.pl._chance import noise_curve, null_distribution
from fastpqa.pl._classes import by_class, by_stratum
from fastpqa.pl._comparison import integration, ranking
from fastpqa.pl._overview import summary
from fastpqa.pl._pairs import mixing
from fastpqa.pl._scatter import scatter
from fastpqa.pl._simulation import grid, grid_summary
from fastpqa.pl._strips import strip

__all__ = [
    "by_class",
    "by_stratum",
    "grid",
    "grid_summary",
    "integration",
    "mixing",
    "noise_curve",
    "null_distribution",
    "ranking",
    "scatter",
    "strip",
    "summary",
]
