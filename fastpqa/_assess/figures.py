"""The numbers of a result. Each is declared here, and tables, files and `.uns` follow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from fastpqa._data.hierarchy import Hierarchy, Ties
from fastpqa._data.names import Names
from fastpqa._data.pairs import count_pairs
from fastpqa._data.sample import LayoutKind, Sample
from fastpqa._data.tree import Tree
from fastpqa._null.models import AmongUnits
from fastpqa._null.options import Options
from fastpqa._statistics import noise
from fastpqa._statistics.estimate import noise_of_contiguity
from fastpqa._statistics.evaluate import Evaluation
from fastpqa._statistics.intervals import Jackknife, jackknife
from fastpqa._support.lazy import cached_property
from fastpqa._support.version import __version__

_Value = TypeVar("_Value")


class figure(cached_property[_Value]):
    """A number that `to_dict()` gives, and that is a column of tables of results."""


class setting(cached_property[_Value]):
    """What `to_dict()` says of how the result was made."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Figures:
    _evaluation: Evaluation
    remarks: Sequence[str] = ()  # on how the input was read, which start the notes

    @figure
    def score(self) -> float:
        return self._evaluation.correlation.score

    @figure
    def zscore(self) -> float:
        return self._evaluation.rho_chance.zscore

    @figure
    def pvalue(self) -> float:
        return self._evaluation.rho_chance.pvalue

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
        return self._evaluation.joins_chance.zscore

    @figure
    def contiguity_pvalue(self) -> float:
        return self._evaluation.joins_chance.pvalue

    @figure
    def contiguity_noise(self) -> float:
        if self.restriction == "units":
            return math.nan
        within = self.contiguity_within
        return float(noise_of_contiguity(self.contiguity if within is None else within))

    @figure
    def contiguity_within(self) -> float | None:
        """With strata, the contiguity of them all once each is laid out alone."""
        return self._evaluation.within.score if self._evaluation.within else None

    @figure
    def serial_correlation(self) -> float:
        return self._evaluation.correlation.observed

    @figure
    def perfect_correlation(self) -> float:
        return self._evaluation.correlation.perfect

    @figure
    def null_mean(self) -> float:
        return self._evaluation.rho_chance.mean

    @figure
    def null_sd(self) -> float:
        return self._evaluation.rho_chance.sd

    @figure
    def n_items(self) -> int:
        return self._sample.labels.codes.size

    @figure
    def n_classes(self) -> int:
        return self._sample.labels.sizes.size

    @figure
    def n_missing(self) -> int:
        return self._sample.layout.neighbours.size - self.n_items

    @figure
    def n_unordered(self) -> int:
        return self._sample.items.roll.size - self._sample.layout.neighbours.size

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

    @setting
    def column(self) -> str | None:
        """The name of the labels."""
        return self.titles.get("labels")

    @setting
    def layout(self) -> LayoutKind:
        return self._sample.layout.kind

    @setting
    def source(self) -> str | None:
        """The name of the column, file or embedding that gave the layout."""
        return self._sample.layout.source

    @setting
    def n_neighbors(self) -> int | None:
        """How many each item chose, if fastpqa built the graph."""
        nearest = self._sample.layout.nearest
        return nearest.n_neighbors if nearest else None

    @setting
    def n_edges(self) -> int | None:
        return self._sample.neighbours.total if self.layout == "graph" else None

    @setting
    def n_isolated(self) -> int | None:
        """The items of a graph that have no edge to a labelled item."""
        if self.layout != "graph":
            return None
        return self.n_items - int(np.count_nonzero(self._sample.neighbours.drawn.degrees))

    @setting
    def version(self) -> str:
        return __version__

    @cached_property
    def score_interval(self) -> tuple[float, float] | None:
        """The central 95% of scores over random flips of the tree or tie-breaks, else None."""
        if not isinstance(self._sample.neighbours, Hierarchy):
            return None
        rhos, perfect = self._evaluation.redrawn
        scores = self._evaluation.correlation._replace(observed=rhos, perfect=perfect).score
        low, high = np.quantile(scores, [0.025, 0.975]).tolist()
        return low, high

    @property
    def contiguity_interval(self) -> tuple[float, float] | None:
        """The 95% interval over the replicates, if they were given."""
        return self._jackknife.interval if self._jackknife else None

    @property
    def n_replicates(self) -> int | None:
        """How many replicates, or groups of them, the interval leaves out in turn."""
        return self._jackknife.n_groups if self._jackknife else None

    @cached_property
    def least_pvalue(self) -> float:
        """The smallest p-value that these shuffles, or these units, allow."""
        model = self._evaluation.model
        return max(
            1 / (self.n_resamples + 1), model.least_pvalue() if isinstance(model, AmongUnits) else 0
        )

    @property
    def tested_correlation(self) -> float:
        """What `zscore` and `pvalue` test: rho or, with ties, the correlation of their table."""
        return self._evaluation.rho_chance.value

    @property
    def null_distribution(self) -> np.ndarray:
        """The `tested_correlation` of each random arrangement. On a graph, it is empty."""
        draws = self._evaluation.rho_draws
        return _read_only(draws.values[:, 0] if draws else np.empty(0))

    @property
    def contiguity_null_distribution(self) -> np.ndarray:
        """The contiguity of each random arrangement."""
        return self._evaluation.contiguity_draws()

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
    def strata(self) -> np.ndarray | None:
        """The stratum of each item in `codes`."""
        strata = self._sample.strata
        return strata and strata.values[strata.codes]

    @property
    def coordinates(self) -> np.ndarray | None:
        """Where to draw each item in `codes`, if a graph came with coordinates."""
        points = self._sample.layout.coordinates
        return None if points is None else _read_only(points[self._sample.places])

    @property
    def tree(self) -> Tree | None:
        """The tree as it is drawn, with its polytomies in an order from the seed."""
        return self._sample.layout.tree

    @property
    def labelled_leaves(self) -> np.ndarray | None:
        """Which leaves of the tree, from left to right, have a label and so a place in `codes`."""
        return self._sample.items.labels.ids[self._sample.layout.rows] > 0 if self.tree else None

    @property
    def has_ties(self) -> bool:
        return isinstance(self._sample.neighbours, Ties)

    @property
    def roles(self) -> tuple[str, ...]:
        """Which of "strata", "units" and "replicates" were given."""
        return tuple(x for x in ("strata", "units", "replicates") if getattr(self._sample, x))

    @property
    def titles(self) -> dict[str, str]:
        """The names of the labels and of the columns in `roles`, where they have one."""
        return dict(self._sample.items.titles)

    @property
    def restriction(self) -> str | None:
        """What limited the shuffles: "units", "strata" or None."""
        return "units" if self._sample.units else "strata" if self._sample.strata else None

    @property
    def _sample(self) -> Sample:
        return self._evaluation.sample

    @property
    def _options(self) -> Options:
        return self._evaluation.options

    @cached_property
    def _labels_are_of_replicates(self) -> bool:
        labels, owners = self._sample.labels, self._sample.replicates
        if owners is None or owners.sizes.size == self.n_items:
            return False
        shape = owners.sizes.size, labels.sizes.size
        return (
            shape[0] >= shape[1]
            and count_pairs(owners.codes, labels.codes, shape).counts.size == shape[0]
        )

    @cached_property
    def _jackknife(self) -> Jackknife | None:
        return self._sample.replicates and jackknife(self._sample, self.contiguity)

    @cached_property
    def _heights(self) -> np.ndarray:
        assert self._evaluation.rho_draws is not None
        return noise.mean_heights(
            self._sample.labels.sizes, self._options, self._evaluation.rho_draws.cost
        )


FIGURES, SETTINGS = (
    tuple(name for name, member in vars(Figures).items() if isinstance(member, kind))
    for kind in (figure, setting)
)


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view
