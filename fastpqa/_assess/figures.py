"""The numbers of a result. Each is declared here, and tables, files and `.uns` follow."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from fastpqa._data.names import Names
from fastpqa._data.neighbours import CHAIN
from fastpqa._data.sample import Sample
from fastpqa._null.options import Options
from fastpqa._statistics import noise
from fastpqa._statistics.estimate import noise_of_contiguity
from fastpqa._statistics.evaluate import Evaluation
from fastpqa._statistics.redraws import measure_redraws
from fastpqa.order._tree import Tree

_Value = TypeVar("_Value")
_N_REDRAWS = 200


class figure(cached_property[_Value]):
    """A number that `to_dict()` gives, and that is a column of tables of results."""


class setting(cached_property[_Value]):
    """What `to_dict()` says of how the result was made."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Figures:
    _sample: Sample
    _options: Options
    _evaluation: Evaluation

    @figure
    def score(self) -> float:
        return self._evaluation.correlation.score

    @figure
    def zscore(self) -> float:
        return self._evaluation.correlation.zscore

    @figure
    def pvalue(self) -> float:
        return self._evaluation.correlation.chance.pvalue

    @figure
    def log10_pvalue_normal(self) -> float:
        """The paper's p-value: log10 of the upper normal tail of Z."""
        from scipy.special import log_ndtr

        return float(log_ndtr(-self.zscore) / math.log(10))

    @figure
    def noise(self) -> float:
        """The share of a sorted vector that must be shuffled to give the observed correlation."""
        rho = self._evaluation.correlation
        share = math.nan if self.restriction else noise.at_the_ends(rho)
        if math.isinf(share):
            height = noise.height_of(rho.observed, rho.perfect, rho.expected)
            share = noise.read_share(self._heights, height)
        return float(share)

    @figure
    def contiguity(self) -> float:
        return self._evaluation.joins.score

    @figure
    def contiguity_zscore(self) -> float:
        return self._evaluation.joins.zscore

    @figure
    def contiguity_pvalue(self) -> float:
        return self._evaluation.joins.chance.pvalue

    @figure
    def contiguity_noise(self) -> float:
        return float(noise_of_contiguity(self.contiguity))

    @figure
    def serial_correlation(self) -> float:
        return self._evaluation.correlation.observed

    @figure
    def perfect_correlation(self) -> float:
        return self._evaluation.correlation.perfect

    @figure
    def null_mean(self) -> float:
        return self._evaluation.correlation.chance.mean

    @figure
    def null_sd(self) -> float:
        return self._evaluation.correlation.chance.sd

    @figure
    def n_items(self) -> int:
        return self._sample.labels.codes.size

    @figure
    def n_classes(self) -> int:
        return self._sample.labels.sizes.size

    @figure
    def n_missing(self) -> int:
        return self._sample.placed.ids.size - self.n_items

    @figure
    def n_unordered(self) -> int:
        return self._sample.items.roll.size - self._sample.placed.ids.size

    @setting
    def n_resamples(self) -> int:
        return self._options.n_resamples

    @setting
    def null(self) -> str:
        return self._options.null

    @setting
    def method(self) -> str:
        return self._evaluation.method

    @setting
    def linkage(self) -> str | None:
        """The linkage method, if fastpqa built the tree."""
        return self.tree.linkage if self.tree else None

    @setting
    def seed(self) -> int:
        return self._options.seed

    @cached_property
    def score_interval(self) -> tuple[float, float] | None:
        """The central 95% of scores over random flips of the tree or tie-breaks, else None."""
        if self._sample.neighbours is CHAIN:
            return None
        if math.isnan(self.score):
            return math.nan, math.nan
        rhos, _, perfect = measure_redraws(self._sample, self._options, range(_N_REDRAWS)).T
        scores = self._evaluation.correlation._replace(observed=rhos, perfect=perfect).score
        low, high = np.quantile(scores, [0.025, 0.975]).tolist()
        return low, high

    @property
    def null_distribution(self) -> np.ndarray:
        """The serial correlation of each random arrangement."""
        return _read_only(self._evaluation.rhos)

    @property
    def classes(self) -> np.ndarray:
        """The classes in order of first appearance."""
        return _read_only(self._sample.labels.values)

    @property
    def codes(self) -> np.ndarray:
        """The labelled items in order, as indices into `classes`. With ties, one tie-break."""
        return _read_only(self._sample.labels.codes)

    @property
    def rows(self) -> np.ndarray:
        """The input row of each item in `codes`."""
        return _read_only(self._sample.rows)

    @property
    def names(self) -> "Names | None":
        """The name of each item in `codes`, if the labels had names."""
        names = self._sample.items.roll.names
        return None if names is None else names[self.rows]

    @property
    def tree(self) -> Tree | None:
        neighbours = self._sample.neighbours
        return neighbours if isinstance(neighbours, Tree) else None

    @property
    def labelled_leaves(self) -> np.ndarray | None:
        """Which leaves of the tree, from left to right, have a label and so a place in `codes`."""
        return self._sample.placed.ids > 0 if self.tree else None

    @property
    def layout(self) -> str:
        """What made items neighbours: "order", "ties" or "tree"."""
        return "tree" if self.tree else "ties" if self._sample.neighbours.has_ties else "order"

    @property
    def restriction(self) -> str | None:
        """What limited the shuffles: "units", "strata" or None."""
        return "units" if self._sample.units else "strata" if self._sample.strata else None

    @cached_property
    def _heights(self) -> np.ndarray:
        return noise.mean_heights(self._sample.labels.sizes, self._options, self._evaluation.cost)


FIGURES, SETTINGS = (
    tuple(name for name, member in vars(Figures).items() if isinstance(member, kind))
    for kind in (figure, setting)
)


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view
