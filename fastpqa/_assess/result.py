"""What `pqa` returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from fastpqa._assess import summary
from fastpqa._assess.figures import FIGURES, SETTINGS, Figures
from fastpqa._assess.methods import methods
from fastpqa._data.sample import Sample
from fastpqa._null.draws import KnownNulls
from fastpqa._null.options import Options
from fastpqa._statistics.evaluate import Evaluation
from fastpqa._statistics.noise import NoiseCurve, curve_of
from fastpqa._support.lazy import cached_property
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

    def methods(self) -> str:
        """A few sentences on this run, for the methods section of a paper."""
        return methods(self)

    def noise_curve(self) -> NoiseCurve:
        """Z by share of noise, its 95% band, and the `.interval` for `noise`."""
        if math.isnan(self.noise):
            raise ValueError(summary.why_no_noise(self))
        labels, rho = self._sample.labels, self._evaluation.correlation
        null_sd = self.n_items**-0.5 if self.has_ties else self.null_sd
        return curve_of(rho, null_sd, self.noise, labels, self._options, self._heights)

    def by_class(self) -> "pd.DataFrame":
        """For each class: its size, runs or joins, contiguity, Z, p-value and q-value."""
        return self._table("class_table")

    def mixing(self, by_stratum: bool = False) -> "pd.DataFrame":
        """For each pair of classes that touch: how often, against chance. Most mixed first.

        With `by_stratum`, there is a row for each stratum and pair, from that stratum alone.
        """
        self._need_strata("mixing(by_stratum=True)", by_stratum)
        return self._table("mixing_table_by_stratum" if by_stratum else "mixing_table")

    def by_stratum(self) -> "pd.DataFrame":
        """The figures for each stratum alone, or the reason why it cannot be scored."""
        self._need_strata("by_stratum()", True)
        return self._stratum_table.copy()

    def by_item(self) -> "pd.DataFrame":
        """For each input row: how far its neighbours share its label, and what they suggest."""
        from fastpqa._statistics.breakdown import item_table

        return item_table(self._sample)

    def shuffled(self) -> np.ndarray:
        """`codes` in one random arrangement from this result's null, for plots."""
        return self._evaluation.model.shuffled(derive_seed(self.seed, "picture"), 0)

    def to_dict(self) -> dict[str, Any]:
        """The figures, settings and notes as plain values, with None for those undefined."""
        values = {name: getattr(self, name) for name in (*FIGURES, *SETTINGS)}
        intervals = {
            name: getattr(self, name) for name in ("score_interval", "contiguity_interval")
        }
        return {
            **{name: None if value != value else value for name, value in values.items()},
            **{
                name: list(x) if x and not math.isnan(x[0]) else None
                for name, x in intervals.items()
            },
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return summary.as_text(self)

    def _repr_html_(self) -> str:
        return summary.as_html(self)

    def _need_strata(self, call: str, is_needed: bool) -> None:
        if is_needed and self._sample.strata is None:
            raise ValueError(f"{call} needs a result that was computed with strata=.")

    def _table(self, name: str) -> "pd.DataFrame":
        from fastpqa._statistics import breakdown

        if name not in self._tables:
            self._tables[name] = getattr(breakdown, name)(self._evaluation.model, self._options)
        return self._tables[name].copy()

    @cached_property
    def _tables(self) -> "dict[str, pd.DataFrame]":
        return {}

    @cached_property
    def _stratum_table(self) -> "pd.DataFrame":
        from fastpqa._assess.rows import stratum_table

        return stratum_table(self._sample, self._options)


def assess(sample: Sample, options: Options, known: KnownNulls) -> PQAResult:
    return PQAResult(_evaluation=Evaluation(sample, options, known))
