"""Partition Quantitative Assessment: how grouped are class labels in an order or on a graph?"""

from typing import TYPE_CHECKING

from fastpqa._assess.pqa import pqa
from fastpqa._assess.result import PQAResult
from fastpqa._data.tree import Tree
from fastpqa._null.distribution import null_distribution
from fastpqa._statistics.noise import NoiseCurve
from fastpqa._support.extras import on_first_use
from fastpqa._support.version import __version__ as __version__
from fastpqa.order.linkage import linkage

if TYPE_CHECKING:
    from fastpqa._assess.autocorrelation import autocorrelation
    from fastpqa._studies.comparison import compare
    from fastpqa._studies.simulation.run import simulate
    from fastpqa._studies.simulation.summary import power
    from fastpqa.io._files import read_tree
    from fastpqa.order._near import neighbors

__all__ = [
    "NoiseCurve",
    "PQAResult",
    "Tree",
    "autocorrelation",
    "compare",
    "linkage",
    "neighbors",
    "null_distribution",
    "power",
    "pqa",
    "read_tree",
    "simulate",
]

# These need more than NumPy and Numba.
_MODULES = ("hybrid", "io", "networks", "order", "pl", "report", "tl")
__getattr__ = on_first_use(
    __name__,
    _MODULES,
    autocorrelation="_assess.autocorrelation",
    neighbors="order._near",
    compare="_studies.comparison",
    power="_studies.simulation.summary",
    read_tree="io._files",
    simulate="_studies.simulation.run",
)


def __dir__() -> list[str]:
    return [*__all__, *_MODULES, "__version__"]
