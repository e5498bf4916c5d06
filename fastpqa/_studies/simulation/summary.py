"""Power and false-positive rates of a simulation."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from fastpqa._studies.simulation.grid import CELL_COLUMNS, Grid
from fastpqa._studies.simulation.study import ROW
from fastpqa._support.messages import examples

_MOST_HELD = 65_536
_TESTS = {"power": "pvalue", "contiguity_power": "contiguity_pvalue"}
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
    needed = (*CELL_COLUMNS, *_TESTS.values(), *_MEDIANS)
    if lacking := [name for name in needed if name not in table]:
        raise ValueError(f"This is not a table from simulate: it lacks {examples(lacking)}.")
    return _with_false_positives(_summarise(table, alpha))


def power_of_blocks(grid: Grid, blocks: Iterable[np.ndarray], alpha: float) -> pd.DataFrame:
    """`power` of a whole run, in memory that does not grow with its repeats."""
    found, done, held = [], 0, np.empty(0, ROW)
    cell = _LongCell(alpha)
    for rows in blocks:
        held = np.concatenate([held, rows])
        n_whole = len(held) // grid.n_repeats * grid.n_repeats
        if grid.n_repeats <= _MOST_HELD:
            found += [_summarise(grid.table(done, held[:n_whole]), alpha)] if n_whole else []
            done, held = done + n_whole, held[n_whole:]
            continue
        while len(held):
            part, held = np.split(held, [grid.n_repeats - cell.count])
            cell.add(part)
            if cell.count == grid.n_repeats:
                keys = pd.DataFrame(grid.keys(done, done + 1)).drop(columns="repeat")
                found.append(keys.assign(**cell.summary()))
                done, cell = done + grid.n_repeats, _LongCell(alpha)
    return _with_false_positives(pd.concat(found, ignore_index=True))


class _LongCell:
    """The summary of a cell whose rows come in parts.

    Repeats are independent, so a median stays among the values nearest that of those so far (Munro
    and Paterson 1980). With 5e7 repeats, it would have to drift by nine SDs to leave them.
    """

    def __init__(self, alpha: float) -> None:
        self.alpha, self.count, self.n_significant = alpha, 0, dict.fromkeys(_TESTS, 0)
        # For each figure: how many are below those held, those held, and how many are above.
        self.middles = dict.fromkeys(_MEDIANS, (0, np.empty(0), 0))

    def add(self, rows: np.ndarray) -> None:
        self.count += len(rows)
        for name, column in _TESTS.items():
            self.n_significant[name] += int(np.count_nonzero(rows[column] <= self.alpha))
        for name, (n_below, held, n_above) in self.middles.items():
            new = rows[name][~np.isnan(rows[name])]
            low, high = held[0] if n_below else -np.inf, held[-1] if n_above else np.inf
            held = np.sort(np.append(held, new[(low <= new) & (new <= high)]))
            n_below, n_above = n_below + np.sum(new < low), n_above + np.sum(new > high)
            middle = (held.size + n_above - n_below) // 2
            start, stop = max(0, middle - _MOST_HELD // 2), min(held.size, middle + _MOST_HELD // 2)
            self.middles[name] = (
                n_below + start,
                held[start:stop].copy(),
                n_above + held.size - stop,
            )

    def summary(self) -> dict[str, float]:
        figures = {name: count / self.count for name, count in self.n_significant.items()}
        for name, (n_below, held, n_above) in self.middles.items():
            twice = held.size + n_above - n_below - 1
            figures[name] = (held[twice // 2] + held[(twice + 1) // 2]) / 2 if held.size else np.nan
        return {"n_repeats": self.count, **figures}


def _summarise(table: pd.DataFrame, alpha: float) -> pd.DataFrame:
    tests = {name: table[column] <= alpha for name, column in _TESTS.items()}
    cells = (
        table[[*CELL_COLUMNS, *_MEDIANS]]
        .assign(**tests)
        .groupby(list(CELL_COLUMNS), sort=False, observed=True)
    )
    figures = (
        cells.size().rename("n_repeats"),
        cells[list(_TESTS)].mean(),
        cells[list(_MEDIANS)].median(),
    )
    return pd.concat(figures, axis=1).reset_index()


def _with_false_positives(summary: pd.DataFrame) -> pd.DataFrame:
    design = list(CELL_COLUMNS[:3])
    is_random = (summary["noise"] == 1) & (summary["mixing"] == "anywhere")
    random = summary.loc[is_random, [*design, *_TESTS]]
    random.columns = [*design, "false_positive_rate", "contiguity_false_positive_rate"]
    return summary.merge(random, on=design, how="left")
