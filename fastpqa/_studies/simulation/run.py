"""`simulate`."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import numpy as np
import pandas as pd

from fastpqa._null.options import MethodName, NullName, Options, check_options, check_sampler
from fastpqa._studies.simulation.blocks import Worktable, cut_blocks
from fastpqa._studies.simulation.grid import Axis, Grid, make_grid
from fastpqa._studies.simulation.store import Store
from fastpqa._studies.simulation.study import COLUMNS
from fastpqa._support.executors import Executor, run_tasks
from fastpqa._support.memory import check_memory
from fastpqa._support.progress import progress_bar
from fastpqa._support.seeding import RngLike

_BYTES_A_ROW = 180


def simulate(
    n_items: Axis[float] | None = None,
    n_classes: Axis[float] | None = None,
    noise: Axis[float] = (0, 0.25, 0.5, 0.75, 1),
    *,
    imbalance: Axis[float] = 1,
    sizes: Iterable[int] | None = None,
    mixing: Axis[str] = "anywhere",
    n_repeats: int = 100,
    n_resamples: int = 1000,
    null: NullName = "renumber",
    method: MethodName = "auto",
    rng: RngLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
    out: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Plant noise in sorted vectors and score them: one row for each repeat of each grid cell.

    `n_items`, `n_classes`, `noise`, `imbalance` and `mixing` each take a value or a list, and
    every combination that can be scored is run. `fastpqa.power` summarises the table.

    Parameters
    ----------
    noise
        The share of items that are shuffled among their own positions. 1 gives random vectors.
    imbalance
        The size of the largest class over that of the smallest. The others fall geometrically.
    sizes
        The size of each class, in place of `n_items`, `n_classes` and `imbalance`.
    mixing
        "anywhere", or "neighbours" to shuffle only within pairs of adjacent classes. An odd last
        class joins the last pair.
    executor
        A Dask client or `concurrent.futures` executor. Like `workers`, it changes no result.
    out
        A CSV file to write as the run goes. The same call resumes a run that was stopped.

    Examples
    --------
    >>> simulate(200, [2, 10], noise=[0.5, 1], n_repeats=50, rng=0).shape
    (200, 18)
    """
    grid = make_grid(n_items, n_classes, noise, imbalance, sizes, mixing, n_repeats)
    check_memory(
        grid.n_rows * _BYTES_A_ROW,
        f"A table of {grid.n_rows:,} rows",
        "The command `fastpqa simulate` writes and summarises rows without holding them.",
    )
    with started(grid, n_resamples, null, method, rng, workers, executor, out) as (seed, blocks):
        values, done = np.empty((len(COLUMNS), grid.n_rows)), 0
        for rows in blocks:
            values[:, done : done + len(rows)] = rows.view((float, len(COLUMNS))).T
            done += len(rows)
    table = pd.DataFrame(grid.keys(0, done) | dict(zip(COLUMNS, values, strict=True)), copy=False)
    table.attrs["seed"] = seed
    return table


@contextmanager
def started(
    grid: Grid,
    n_resamples: int,
    null: NullName,
    method: MethodName,
    rng: RngLike,
    workers: int | None,
    executor: Executor | None,
    out: str | os.PathLike[str] | None,
) -> Iterator[tuple[int, Iterator[np.ndarray]]]:
    """The seed of a run, and its rows in blocks: first those that are stored, and then the rest."""
    with nullcontext() if out is None else Store(Path(out), grid) as store:
        if rng is None and store and store.stored:
            rng = store.stored["seed"]
        options = check_options(n_resamples, null, method, rng, workers)
        check_sampler(method, max(design.n_classes for design in grid.designs))
        if executor is not None and workers is None:
            options = options._replace(workers=1)
        with closing(_blocks(grid, options, executor, store)) as blocks:
            yield options.seed, blocks


def _blocks(
    grid: Grid, options: Options, executor: Executor | None, store: Store | None
) -> Generator[np.ndarray, None, None]:
    done = 0
    for rows in store.open(options) if store else ():
        done += len(rows)
        yield rows
    tasks = ((block,) for block in cut_blocks(grid, done, options, executor is not None))
    with progress_bar("Simulating", grid.n_rows) as report:
        for rows in run_tasks(Worktable(grid, options).compute, tasks, executor):
            if store:
                store.append(done, rows)
            done += len(rows)
            report(done)
            yield rows
