"""Many tests at once."""

from collections.abc import Callable

import numpy as np

# A test at the floor of its p-value gets more draws until its q-value is this small.
_SMALL_Q = 0.01
_MOST_DRAWS = 10_000_000


def qvalues(pvalues: np.ndarray, n_tests: int | None = None) -> np.ndarray:
    """Benjamini and Hochberg's. NaN is no test, and `n_tests` may count others that have p = 1."""
    order = np.argsort(pvalues)[: np.count_nonzero(~np.isnan(pvalues))]
    scaled = pvalues[order] * (n_tests or order.size) / np.arange(1, order.size + 1)
    out = np.full(pvalues.size, np.nan)
    out[order] = np.minimum.accumulate(scaled[::-1])[::-1].clip(max=1)
    return out


def past_the_floor(
    pvalues: np.ndarray, n_draws: int, retest: Callable[[np.ndarray, int], np.ndarray]
) -> np.ndarray:
    """`pvalues` (rows, families of tests), with more draws where their floor spoils a q-value.

    `retest(rows, n_draws)` gives the p-values of those rows from fresh draws. Each stays valid,
    since it is small only if the fresh draws say so, or if the first did.
    """
    pvalues, drawn = pvalues.copy(), np.full(pvalues.shape, n_draws)
    while n_draws < _MOST_DRAWS:
        excess = np.apply_along_axis(qvalues, 0, pvalues) / _SMALL_Q
        is_spoilt = (pvalues * (drawn + 1) < 1.5) & (excess > 1)
        if not is_spoilt.any():
            break
        n_draws = int(n_draws * np.clip(excess[is_spoilt].max(), 2, 10)) + 1
        rows = np.flatnonzero(is_spoilt.any(axis=1))
        pvalues[is_spoilt], drawn[is_spoilt] = retest(rows, n_draws)[is_spoilt[rows]], n_draws
    return pvalues
