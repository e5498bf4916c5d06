"""Power and false-positive rates of a simulation."""

import pandas as pd

from fastpqa._studies.simulation.grid import CELL_COLUMNS
from fastpqa._support.messages import examples

_MEDIANS = (
    "score",
    "zscore",
    "estimated_noise",
    "contiguity",
    "contiguity_zscore",
    "contiguity_noise",
)


def power(table: pd.DataFrame, alpha: float = 0.05) -> pd.DataFrame:
    """One row for each cell of a table from `simulate`.

    `power` and `contiguity_power` are the shares of repeats with p <= `alpha`. The false-positive
    rates are those shares for the random vectors of the same class sizes (noise 1, mixed
    anywhere), and NaN if the grid has none. The other figures are medians.
    """
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must be between 0 and 1, not {alpha}.")
    needed = (*CELL_COLUMNS, "pvalue", "contiguity_pvalue", *_MEDIANS)
    if lacking := [name for name in needed if name not in table]:
        raise ValueError(f"This is not a table from simulate: it lacks {examples(lacking)}.")
    cells = table.assign(
        power=table["pvalue"] <= alpha, contiguity_power=table["contiguity_pvalue"] <= alpha
    ).groupby(list(CELL_COLUMNS), sort=False, observed=True)
    rates = cells[["power", "contiguity_power"]].mean()
    summary = pd.concat(
        [cells.size().rename("n_repeats"), rates, cells[list(_MEDIANS)].median()], axis=1
    )
    summary = summary.reset_index()
    design = list(CELL_COLUMNS[:3])
    random = summary.loc[
        (summary["noise"] == 1) & (summary["mixing"] == "anywhere"), [*design, *rates]
    ]
    random.columns = [*design, "false_positive_rate", "contiguity_false_positive_rate"]
    return summary.merge(random, on=design, how="left")
