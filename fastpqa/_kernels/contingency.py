"""Random contingency tables with fixed margins.

A table is held as its two-way running sums, so its margins are its last row and column. The
inside is filled by bisection along both axes: each entry is one hypergeometric variate given the
entries around it, and all those whose two steps have one product can be drawn together. Several
tables of one shape lie side by side along a last axis, and are drawn in vector lanes.
"""

import numpy as np

from fastpqa._kernels.hypergeometric import LANES, enqueue, settle
from fastpqa._kernels.jit import ZERO, helper, inline

_MOST_TABLES, _MOST_CELLS = 32, 2**23


@inline
def tables_at_once(n_rows: int, n_columns: int) -> int:
    return max(1, min(_MOST_TABLES, _MOST_CELLS // ((n_rows + 1) * (n_columns + 1))))


@helper
def fill_tables(
    stream: np.ndarray, queue: np.ndarray, sums: np.ndarray, shape: tuple[int, int, int]
) -> None:
    """Draw the inside of `sums`, a flat int32 array with its rims set.

    For a `shape` of (rows, columns, tables), it holds (rows + 1, columns + 1, tables) values.
    """
    n_rows, n_columns, n_tables = shape
    stride, widest = (n_columns + 1) * n_tables, _half_span(n_columns)
    wave = _half_span(n_rows) * widest
    while wave:
        waiting, row_step = ZERO, min(wave, _half_span(n_rows))
        while row_step and wave // row_step <= widest:
            step = wave // row_step
            for a in range(row_step, n_rows, 2 * row_step):
                up, down = row_step * stride, min(row_step, n_rows - a) * stride
                for b in range(step, n_columns, 2 * step):
                    if waiting + n_tables > LANES:
                        waiting = settle(stream, queue, waiting, LANES - n_tables, sums)
                    reach = up, down, step * n_tables, min(step, n_columns - b) * n_tables
                    _request(queue[waiting:], sums, a * stride + b * n_tables, reach, n_tables)
                    waiting += n_tables
            row_step //= 2
        settle(stream, queue, waiting, ZERO, sums)
        wave //= 2


@inline
def _request(
    queue: np.ndarray, sums: np.ndarray, first: int, reach: tuple[int, ...], n_tables: int
) -> None:
    """Ask for one entry of each table, given those that lie this far up, down, left and right."""
    up, down, left, right = reach
    for t in range(n_tables):
        top, at, bottom = first - up + t, first + t, first + down + t
        upper = entry(sums, at - left) - entry(sums, top - left)
        band = entry(sums, bottom - left) - entry(sums, top - left)
        urn = (
            entry(sums, bottom) - entry(sums, top) - band,
            entry(sums, bottom + right) - entry(sums, top + right) - band,
            entry(sums, at + right) - entry(sums, top + right) - upper,
        )
        enqueue(queue, t, urn, entry(sums, top) + upper, at)


@inline
def entry(sums: np.ndarray, at: int) -> int:
    return sums[np.uint64(at)]  # A signed index would be checked for wrapping round.


@inline
def cell(sums: np.ndarray, shape: tuple[int, int, int], a: int, b: int, t: int) -> int:
    """The count in row a and column b of table t."""
    across, down = shape[2], (shape[1] + 1) * shape[2]
    at = a * down + b * across + t
    under = entry(sums, at + down + across) - entry(sums, at + down)
    return under - entry(sums, at + across) + entry(sums, at)


@helper
def set_rims(
    sums: np.ndarray, shape: tuple[int, int, int], t: int, rows: np.ndarray, columns: np.ndarray
) -> None:
    """Give table t these margins."""
    n_rows, n_columns, across = shape
    down, total = (n_columns + 1) * across, 0
    sums[t] = sums[n_rows * down + t] = sums[n_columns * across + t] = 0
    for a in range(n_rows):
        total += rows[a]
        sums[(a + 1) * down + t], sums[(a + 2) * down - across + t] = 0, total
    total = 0
    for b in range(n_columns):
        total += columns[b]
        sums[(b + 1) * across + t], sums[n_rows * down + (b + 1) * across + t] = 0, total


@inline
def _half_span(count: int) -> int:
    """The largest power of two below `count`, or 0."""
    span = 1
    while span < count:
        span *= 2
    return span // 2
