"""What `pqa` returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fastpqa._assess import summary
from fastpqa._assess.figures import FIGURES, SETTINGS, Figures
from fastpqa._data.columns import number_column
from fastpqa._data.items import Items
from fastpqa._data.names import as_index
from fastpqa._data.neighbours import Layout
from fastpqa._data.sample import Sample
from fastpqa._null.models import NullModel, choose_model
from fastpqa._null.options import Options
from fastpqa._statistics.evaluate import KnownNulls, evaluate
from fastpqa._statistics.noise import NoiseCurve, curve_of
from fastpqa._support.progress import progress_bar
from fastpqa._support.seeding import derive_seed

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PQAResult(Figures):
    """How grouped the labels are, how unlikely that is by chance, and what share is noise.

    docs/statistics.md defines each figure. One that is undefined is NaN, and `notes` says why.
    """

    colors: Mapping[Any, str] = field(default_factory=dict)  # of the classes, for plots

    @property
    def notes(self) -> list[str]:
        """What to know when reading the figures, as sentences."""
        return summary.notes(self)

    def noise_curve(self) -> NoiseCurve:
        """Z by share of noise, its 95% band, and the `.interval` for `noise`."""
        if math.isnan(self.noise):
            raise ValueError(summary.why_no_noise(self))
        sizes, rho = self._sample.labels.sizes, self._evaluation.correlation
        return curve_of(rho, self.noise, sizes, self._options, self._heights)

    def by_class(self) -> "pd.DataFrame":
        """For each class: its size, runs, expected runs, longest run, contiguity and Z."""
        return self._class_table.copy()

    def mixing(self) -> "pd.DataFrame":
        """For each pair of classes that touch: how often, against chance. Most mixed first."""
        return self._mixing_table.copy()

    def by_stratum(self) -> "pd.DataFrame":
        """The figures for each stratum alone, or the reason why it cannot be scored."""
        return self._stratum_table.copy()

    def shuffled(self) -> np.ndarray:
        """`codes` in one random arrangement from this result's null, for plots."""
        return self._model().shuffled(derive_seed(self.seed, "picture"), 0)

    def to_dict(self) -> dict[str, Any]:
        """The figures, settings and notes as plain values, with None for those undefined."""
        values = {name: getattr(self, name) for name in (*FIGURES, *SETTINGS)}
        interval = self.score_interval
        return {
            **{name: None if value != value else value for name, value in values.items()},
            "score_interval": list(interval) if interval and not math.isnan(interval[0]) else None,
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return summary.as_text(self)

    def _repr_html_(self) -> str:
        return summary.as_html(self)

    def _model(self) -> NullModel:
        return choose_model(self._sample, self._options)

    @cached_property
    def _class_table(self) -> "pd.DataFrame":
        from fastpqa._statistics.breakdown import class_table

        return class_table(self._model(), self._options)

    @cached_property
    def _mixing_table(self) -> "pd.DataFrame":
        from fastpqa._statistics.breakdown import mixing_table

        return mixing_table(self._model(), self._options)

    @cached_property
    def _stratum_table(self) -> "pd.DataFrame":
        import pandas as pd

        items, (rows, neighbours) = self._sample.items, self._sample.layout
        if items.strata is None:
            raise ValueError("by_stratum() needs a result that was computed with strata=.")
        strata, rows = items.strata.take(rows), np.arange(items.roll.size)[rows]
        codes, sizes, values = number_column(strata)
        members = np.flatnonzero(strata.ids)[np.argsort(codes, kind="stable")]
        items, found, known = items._replace(strata=None), [], KnownNulls()
        with progress_bar("Strata", sizes.size) as report:
            for inside in np.split(members, np.cumsum(sizes)[:-1]):
                layout = Layout(rows[inside], neighbours.among(inside))
                found.append(assess_as_row(items, layout, self._options, known))
                report(len(found))
        table = pd.DataFrame(found, as_index(values, "stratum"), columns=[*FIGURES, "reason"])
        table = table.assign(n_items=sizes).drop(columns=["n_missing", "n_unordered"])
        return table.astype({"n_classes": "Int64"})


def assess(sample: Sample, options: Options, known: KnownNulls) -> PQAResult:
    return PQAResult(_sample=sample, _options=options, _evaluation=evaluate(sample, options, known))


def assess_as_row(
    items: Items, layout: Layout, options: Options, known: KnownNulls
) -> dict[str, Any]:
    """The figures, or the reason why there are none."""
    try:
        result = assess(Sample(items, layout, options.seed), options, known)
    except ValueError as error:
        return {"reason": str(error)}
    return {name: getattr(result, name) for name in FIGURES} | {"reason": ""}
