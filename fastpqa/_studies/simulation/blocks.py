"""Cut a simulation into blocks of rows, and compute a block."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastpqa._kernels import lanes
from fastpqa._kernels.grid import Levels, score_designs
from fastpqa._null.expectation import expected_free_joins
from fastpqa._null.options import Options
from fastpqa._null.samplers import SHORT
from fastpqa._statistics.estimate import Chance, pvalue_of
from fastpqa._studies.simulation.grid import Design, Grid
from fastpqa._studies.simulation.study import (
    Study,
    as_rows,
    has_one_null,
    seed_of_design,
    seed_of_level,
)
from fastpqa._support.threads import count_workers, map_threads, split_work

# Costs are rough nanoseconds. A block has this much for each thread: what a stopped run loses.
_BLOCK = 5e8
_MOST_ROWS_IN_A_BLOCK = 100_000
# Threads take whole designs up to this cost, and share the work of a longer one.
_QUICK_DESIGN = 5e7
# From this many vectors of one design on, sorting its null pays.
_MANY_ROWS = 64


class Stretch(NamedTuple):
    """Some rows of one design, counted from its first."""

    design: Design
    start: int
    stop: int
    cost: float


def cut_blocks(grid: Grid, done: int, options: Options, is_remote: bool) -> Iterator[list[Stretch]]:
    """The rows from `done` on."""
    n_threads, per_design = count_workers(options.workers), grid.rows_per_design
    block: list[Stretch] = []
    cost = n_rows = 0.0
    first_design, start = divmod(done, per_design)
    for design in grid.designs[first_design:]:
        once = 20_000 + options.n_resamples * min(design.n_items, 20 * design.n_classes**2)
        each = (
            100
            + min(4 * design.n_items, 12 * design.n_classes**3)
            + (0 if has_one_null(design, options) else once)
        )
        # A remote block draws its own null, so it should have more work than that.
        budget = max(_BLOCK * n_threads, 4 * once * is_remote)
        step = min(_MOST_ROWS_IN_A_BLOCK, max(n_threads, int(budget / each)))
        for first in range(start, per_design, step):
            stop = min(per_design, first + step)
            block.append(Stretch(design, first, stop, once + (stop - first) * each))
            cost, n_rows = cost + block[-1].cost, n_rows + stop - first
            if stop < per_design or cost >= budget or n_rows >= _MOST_ROWS_IN_A_BLOCK:
                yield block
                block, cost, n_rows = [], 0, 0
        start = 0
    if block:
        yield block


class Worktable:
    """Computes blocks, and keeps the null of a design that runs on into the next block."""

    def __init__(self, grid: Grid, options: Options) -> None:
        self.levels, self.n_repeats, self.options = grid.levels, grid.n_repeats, options
        self._last: Study | None = None

    def compute(self, block: list[Stretch]) -> np.ndarray:
        costs = [stretch.cost for stretch in block]
        if len(block) <= 16 or max(costs) > _QUICK_DESIGN:
            return np.concatenate([self._compute_one(x, self.options) for x in block])
        workers, options = self.options.workers, self.options._replace(workers=1)

        def compute_part(part: slice) -> np.ndarray:
            if all(map(self._is_short, block[part])):
                return self._compute_short(block[part], options)
            return np.concatenate([self._compute_one(x, options) for x in block[part]])

        parts = split_work(len(block), sum(costs) / len(block), workers)
        rows = map_threads(compute_part, parts, workers=workers, description="Simulating")
        return np.concatenate(rows)

    def _compute_one(self, stretch: Stretch, options: Options) -> np.ndarray:
        design, start, stop, _ = stretch
        study = self._last
        if not (study and study.design == design and study.options.workers == options.workers):
            study = self._last = Study(design, options)
        n_repeats, parts = self.n_repeats, []
        for level in range(start // n_repeats, (stop - 1) // n_repeats + 1):
            first = max(0, start - level * n_repeats)
            last = min(n_repeats, stop - level * n_repeats)
            parts.append(study.rows(self.levels[level], first, last - first))
        return np.concatenate(parts)

    def _is_short(self, stretch: Stretch) -> bool:
        design, start, stop, _ = stretch
        is_in_lanes = design.n_items < SHORT and self.options.method != "table"
        return is_in_lanes and stop - start < _MANY_ROWS and has_one_null(design, self.options)

    def _compute_short(self, part: list[Stretch], options: Options) -> np.ndarray:
        """The same rows as from `_compute_one`, with one call for them all."""
        rows = [(x.n_classes, seed_of_design(x, options.seed), a, b) for x, a, b, _ in part]
        designs, sizes = np.array(rows), np.concatenate([x.design.sizes() for x in part])
        levels = Levels(
            np.array([level.noise for level in self.levels]),
            np.array([level.mixing == "neighbours" for level in self.levels]),
            np.array([seed_of_level(level) for level in self.levels]),
            self.n_repeats,
        )
        counts = designs[:, 3] - designs[:, 2]
        out, urn = np.empty((counts.sum(), 2, 5)), np.empty(lanes.urn_length(SHORT), np.uint8)
        score_designs(sizes, designs, levels, options.n_resamples, options.renumber, urn, out)
        rho, joins = (
            Chance(value, mean, sd, pvalue_of(n_reached, options.n_resamples))
            for value, _, mean, sd, n_reached in out.transpose(1, 2, 0)
        )
        firsts = np.cumsum(designs[:, 0]) - designs[:, 0]
        n, same = (np.add.reduceat(x, firsts) for x in (sizes, sizes * (sizes - 1)))
        table = as_rows(
            rho,
            joins,
            out[:, 0, 1],
            out[:, 1, 1],
            expected_free_joins(n - 1, n, same).repeat(counts),
        )
        starts = np.cumsum(counts) - counts
        for i in np.flatnonzero(np.logical_or.reduceat(np.isinf(table["estimated_noise"]), starts)):
            Study(part[i].design, options).read_noise(table[starts[i] : starts[i] + counts[i]])
        return table
