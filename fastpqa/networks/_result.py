"""What `communities` and `select` return."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fastpqa._data.tree import Tree
from fastpqa._support.extras import require
from fastpqa._support.lazy import cached_property
from fastpqa._support.messages import check_choice, counted
from fastpqa.networks._trees import nest

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TITLES = {
    "mdl": "Description length",
    "bic": "BIC",
    "aic": "AIC",
    "log_likelihood": "Log-likelihood",
    "modularity": "Modularity",
}


@dataclass(frozen=True, eq=False, repr=False)
class Communities:
    """A partition of a graph's nodes, and how it was chosen."""

    labels: np.ndarray
    """Each node's group, in node order. Groups are numbered from 0, largest first."""
    k: int
    nodes: pd.Index
    """The nodes' names."""
    table: pd.DataFrame
    """Every score of each level, or of the best partition found for each K tried."""
    method: str
    criterion: str
    degree_corrected: bool
    weighted: bool
    """Whether the weights were used."""
    seed: int
    """Pass it as `rng` to repeat the run."""
    notes: tuple[str, ...]
    """What was dropped from the graph, and anything else that bears on the result."""
    objective: float | None
    """The value of CMM's and RCMM's relaxation, on the scale of modularity."""
    _levels: list[np.ndarray]  # From coarse to fine.
    _linkage: np.ndarray | None

    def __repr__(self) -> str:
        scores = self.scores
        headline = (
            f"{counted(self.k, 'group')} among {len(self.labels):,} nodes "
            f"({self.method}, {self.criterion}, seed {self.seed}).\n"
            f"Description length {scores['mdl']:,.1f}, BIC {scores['bic']:,.1f}, "
            f"modularity {scores['modularity']:.3f}."
        )
        ks = ", ".join(f"{labels.max() + 1:,}" for labels in self._levels)
        levels = [f"Levels: {ks} groups."] if len(self._levels) > 1 else []
        return "\n".join([headline, *levels, *self.notes])

    @property
    def scores(self) -> pd.Series:
        """This partition's row of `table`."""
        return self.table.loc[self.k]

    @cached_property
    def levels(self) -> pd.DataFrame:
        """Each node's group in nested partitions, from coarse to fine. Columns are named by K."""
        ks = pd.Index([labels.max() + 1 for labels in self._levels], name="k")
        return pd.DataFrame(np.transpose(self._levels), self.nodes, ks)

    @cached_property
    def tree(self) -> Tree | np.ndarray:
        """The levels as a tree for `fastpqa.pqa`, or Newman's and Danon's merges as a SciPy
        linkage matrix."""
        if self._linkage is not None:
            return self._linkage
        return nest(self._levels, self.nodes, self.seed)

    def to_series(self) -> pd.Series:
        """The labels as categories, indexed by node name."""
        return pd.Series(pd.Categorical(self.labels), self.nodes, name="community")

    def plot(self, column: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw a column of `table`, by default the criterion, against K, and mark the chosen K."""
        column = column or (self.criterion if self.criterion in _TITLES else "modularity")
        check_choice("column", column, _TITLES)
        if ax is None:
            ax = require("matplotlib.pyplot", extra="plot").subplots(layout="constrained")[1]
        ax.plot(self.table.index, self.table[column], marker=".")
        ax.plot(self.k, self.scores[column], "o", label=f"K = {self.k}")
        ax.set(xlabel="Number of groups, K", ylabel=_TITLES[column])
        ax.locator_params(axis="x", integer=True)
        ax.legend(frameon=False)
        return ax
