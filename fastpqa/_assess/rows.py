"""Tables with one row for each assessment."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fastpqa._assess.figures import FIGURES, Figures
from fastpqa._data.names import as_index
from fastpqa._data.sample import Sample
from fastpqa._null.draws import KnownNulls
from fastpqa._null.options import Options
from fastpqa._statistics.breakdown import split_by_stratum
from fastpqa._statistics.discoveries import past_the_floor, qvalues
from fastpqa._statistics.evaluate import Evaluation
from fastpqa._support.seeding import derive_seed
from fastpqa._support.threads import count_workers, map_threads

Row = dict[str, Any]
_Outcome = TypeVar("_Outcome")
PVALUES = ["pvalue", "contiguity_pvalue"]


def as_row(
    sample: Sample, options: Options, known: KnownNulls, names: Sequence[str] = FIGURES
) -> Row:
    """These attributes of a result, or the reason why there is none."""
    try:
        result = Figures(_evaluation=Evaluation(sample, options, known))
    except ValueError as error:
        return {"reason": str(error)}
    return {name: getattr(result, name) for name in names} | {"reason": ""}


def as_table(
    rows: list[Row], options: Options, retest: Callable[[np.ndarray, Options], list[Row]]
) -> pd.DataFrame:
    """The figures with their q-values. `retest` gives the `PVALUES` of some rows again."""
    table = pd.DataFrame(rows, columns=[*FIGURES, "reason"])
    table = table.astype({name: "Int64" if name.startswith("n_") else float for name in FIGURES})
    return with_qvalues(table, PVALUES, options, retest)


def with_qvalues(
    table: pd.DataFrame,
    names: list[str],
    options: Options,
    retest: Callable[[np.ndarray, Options], Sequence[Any]],
) -> pd.DataFrame:
    """Put a q-value after each of these p-values, which `retest` gives again for some rows."""

    def with_more_draws(chosen: np.ndarray, n_draws: int) -> np.ndarray:
        seed = derive_seed(options.seed, f"{n_draws} draws")
        rows = retest(chosen, options._replace(n_resamples=n_draws, seed=seed))
        return pd.DataFrame(rows)[names].to_numpy(float)

    table[names] = past_the_floor(table[names].to_numpy(), options.n_resamples, with_more_draws)
    for name in names:
        after = table.columns.get_loc(name) + 1
        table.insert(after, name.replace("pvalue", "qvalue"), qvalues(table[name].to_numpy()))
    return table


def map_rows(
    score: Callable[[int, Options], _Outcome],
    chosen: np.ndarray,
    sizes: np.ndarray,
    options: Options,
    description: str,
) -> list[_Outcome]:
    """Threads take whole rows of these `sizes` if enough go round, and else share each one."""
    is_many = sizes.max() * count_workers(options.workers) <= sizes.sum() / 2
    inner, workers = (options._replace(workers=1), options.workers) if is_many else (options, 1)
    return map_threads(
        lambda row: score(row, inner), chosen.tolist(), workers=workers, description=description
    )


def stratum_table(sample: Sample, options: Options) -> pd.DataFrame:
    assert sample.strata is not None
    _, sizes, values = sample.strata
    parts = [part for _, part in split_by_stratum(sample)]

    def score(chosen: np.ndarray, options: Options, names: Sequence[str] = PVALUES) -> list[Row]:
        known = KnownNulls()

        def score_one(index: int, options: Options) -> Row:
            return as_row(parts[index], options, known, names)

        return map_rows(score_one, chosen, sizes[chosen], options, "Strata")

    table = as_table(score(np.arange(sizes.size), options, FIGURES), options, score)
    table = table.assign(n_items=sizes).drop(
        columns=["n_missing", "n_unordered", "contiguity_within"]
    )
    return table.set_axis(as_index(values, "stratum"))
