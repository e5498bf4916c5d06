"""Many short simulations in one call. Python would take longer to start each than it runs."""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.jit import kernel
from fastpqa._kernels.lanes import draw_in_lanes
from fastpqa._kernels.planting import mixing_ends, plant_noise
from fastpqa._kernels.ranks import ROUNDING, against_draws


class Levels(NamedTuple):
    shares: np.ndarray
    by_neighbours: np.ndarray
    seeds: np.ndarray
    n_repeats: int


@kernel
def score_designs(
    all_sizes: np.ndarray,
    designs: np.ndarray,
    levels: Levels,
    n_resamples: int,
    renumber: bool,
    urn: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out` (rows, 2, 5) for planted vectors of under 256 items: for rho and for the joins,
    the observed and perfect values, and what `against_draws` gives.

    Each row of `designs` is (number of classes, seed, first row, end row). Their falling sizes
    follow one another in `all_sizes`.
    """
    draws, observed = np.empty((n_resamples, 2)), np.empty((1, 1, 3))
    no_codes = np.empty((0, 0), np.int32)
    classes_done = rows_done = 0
    for k, seed, start, stop in designs:
        sizes = all_sizes[classes_done : classes_done + k]
        n, classes_done = sizes.sum(), classes_done + k
        draw_in_lanes(sizes, urn, renumber, seed, np.int64(0), draws)
        for row in range(start, stop):
            level, repeat = divmod(row, levels.n_repeats)
            ends = mixing_ends(sizes, levels.by_neighbours[level])
            share, row_seed = levels.shares[level : level + 1], seed ^ levels.seeds[level]
            plant_noise(
                sizes,
                ends,
                share,
                no_codes,
                row,
                urn[:n],
                np.bool_(True),
                row_seed,
                repeat,
                observed,
            )
            for statistic in range(2):
                value, cells = observed[0, 0, statistic], out[rows_done, statistic]
                cells[0], cells[1] = value, n - k if statistic else observed[0, 0, 2]
                cells[2], cells[3], cells[4] = against_draws(value, draws[:, statistic], ROUNDING)
            rows_done += 1
