"""Set an observed value against the draws of its null."""

import numpy as np

from fastpqa._kernels.jit import kernel

# Two values this close are one, reached by two roundings.
ROUNDING = 1e-14


@kernel
def against_draws(observed: float, draws: np.ndarray, rounding: float) -> tuple[float, float, int]:
    """The mean and SD of the draws, and how many reach the observed value.

    Sums are taken about one of the draws, so that equal draws have an SD of 0.
    """
    total = squares = 0.0
    n_reached = 0
    for i in range(draws.size):
        total += draws[i] - draws[0]
        n_reached += draws[i] >= observed - rounding
    shift = total / draws.size
    for i in range(draws.size):
        squares += (draws[i] - draws[0] - shift) ** 2
    sd = np.sqrt(squares / draws.size)
    return draws[0] + shift, sd if sd > rounding else 0.0, n_reached
