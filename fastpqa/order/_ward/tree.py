"""Ward's tree of checked rows in a given order, whatever their offset, scale and copies."""

import numpy as np

from fastpqa._support.progress import progress_bar
from fastpqa.order._ward.approximate import approximate_merges
from fastpqa.order._ward.exact import exact_merges
from fastpqa.order._ward.merges import join_copies, to_linkage
from fastpqa.order._ward.table import Table, blocks

# Beyond this ratio, the squares of usual values underflow once the largest is scaled to 1.
_MAX_RATIO = 1e120


def ward_tree(
    table: Table, order: np.ndarray, starts: np.ndarray, approximate: bool, workers: int | None
) -> np.ndarray:
    """The linkage matrix of table.values[order], whose runs of equal rows begin at `starts`."""
    counts = np.diff(starts, append=len(order))
    points, exponent = _normalise(table, order[starts])
    sizes = counts.astype(np.float64)
    if approximate:
        merges = approximate_merges(points, sizes, workers)
    else:
        with progress_bar("Clustering", len(points) - 1) as report:
            merges = exact_merges(points, sizes, workers, report)
    merges[:, :2] = starts[merges[:, :2].astype(np.int64)]
    matrix = to_linkage(np.concatenate([join_copies(starts, counts), merges]))
    with np.errstate(over="ignore"):
        matrix[:, 2] = np.ldexp(matrix[:, 2], exponent)
    if np.isinf(matrix[-1, 2]):
        raise ValueError("The values of X are so large that the heights overflow. Scale them down.")
    return matrix


def _normalise(table: Table, rows: np.ndarray) -> tuple[np.ndarray, int]:
    """The rows, shifted and divided by 2**exponent to lie within 1 of 0, with no rounding."""
    values = table.values
    low, high = values.min(axis=0).astype(np.float64), values.max(axis=0).astype(np.float64)
    # The difference of two floats within a factor of 2 is exact. Wider columns need no shift.
    is_offset = ((low > 0) & (high / 2 <= low)) | ((high < 0) & (low / 2 >= high))
    shift = np.where(is_offset, low, 0)
    largest = np.maximum(abs(low - shift), abs(high - shift)).max()
    _check_range(table, rows, shift, largest)
    exponent = max(int(np.frexp(largest)[1]), -1000)
    points = np.empty((len(rows), values.shape[1]))
    for block in blocks(points):
        np.subtract(values.take(rows[block], axis=0), shift, out=points[block])
        points[block] *= 2.0**-exponent
    return points, exponent


def _check_range(table: Table, rows: np.ndarray, shift: np.ndarray, largest: float) -> None:
    sample = abs(table.values[rows[:: 1 + len(rows) // 256]] - shift).max(axis=1)
    usual = float(np.sort(sample)[len(sample) // 2])
    if largest / _MAX_RATIO > usual:
        extreme = (abs(table.values - shift) / _MAX_RATIO > usual).any(axis=1)
        raise ValueError(
            f"X has values over {_MAX_RATIO:g} times its usual ones in {table.name(extreme)}. "
            "If they stand for missing values, drop those items; otherwise take logarithms."
        )
