"""Random contingency tables with fixed margins.

A table is held as its two-way running sums, so its margins are its last row and column. The
inside is filled by bisection along both axes: each entry is one hypergeometric variate given the
entries around it, and all those whose two steps have one product can be drawn together.
"""

import numpy as np

from fastpqa._kernels.hypergeometric import enqueue, settle
from fastpqa._kernels.jit import ZERO, helper, inline


@helper
def fill_table(
    stream: np.ndarray, queue: np.ndarray, sums: np.ndarray, n_rows: int, n_columns: int
) -> None:
    """Draw the inside of `sums`, a flat (n_rows + 1, n_columns + 1) array with its rim set."""
    stride, widest = n_columns + 1, _half_span(n_columns)
    wave = _half_span(n_rows) * widest
    while wave:
        waiting, row_step = ZERO, min(wave, _half_span(n_rows))
        while row_step and wave // row_step <= widest:
            step = wave // row_step
            for a in range(row_step, n_rows, 2 * row_step):
                top, row = sums[(a - row_step) * stride :], sums[a * stride :]
                bottom = sums[min(a + row_step, n_rows) * stride :]
                for b in range(step, n_columns, 2 * step):
                    left, right = np.uint64(b - step), np.uint64(min(b + step, n_columns))
                    middle = np.uint64(b)
                    band, upper = bottom[left] - top[left], row[left] - top[left]
                    urn = (
                        bottom[middle] - top[middle] - band,
                        bottom[right] - top[right] - band,
                        row[right] - top[right] - upper,
                    )
                    row[middle] = top[middle] + upper
                    waiting = enqueue(stream, queue, waiting, urn, sums, a * stride + b)
            row_step //= 2
        settle(stream, queue, waiting, sums)
        wave //= 2


@helper
def draw_pile(
    stream: np.ndarray,
    queue: np.ndarray,
    sums: np.ndarray,
    source: np.ndarray,
    drawn: int,
    pile: np.ndarray,
) -> None:
    """Move `drawn` random items out of the counts `source` and into the counts `pile`."""
    width = source.size
    taken, available = sums[width + 1 :], sums[2 * (width + 1) :]
    sums[0] = taken[0] = available[0] = 0
    for a in range(width):
        sums[a + 1], available[a + 1] = 0, available[a] + source[a]
    taken[width] = drawn
    fill_table(stream, queue, sums, np.int64(2), width)
    for a in range(width):
        pile[a] = taken[a + 1] - taken[a]
        source[a] -= pile[a]


@inline
def _half_span(count: int) -> int:
    """The largest power of two below `count`, or 0."""
    span = 1
    while span < count:
        span *= 2
    return span // 2
