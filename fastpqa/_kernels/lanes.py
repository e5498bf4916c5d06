"""The shuffle sampler for short vectors: many draws side by side, one in each vector lane.

Each draw takes its items from an urn one by one. Finding an item's class takes a step for every
class, but one instruction does that step for dozens of draws.
"""

import numpy as np

from fastpqa._kernels.intrinsics import CACHE_LINE, aligned
from fastpqa._kernels.jit import helper, inline, kernel
from fastpqa._kernels.random import open_stream
from fastpqa._kernels.shuffle import draw_ranks, new_shuffler
from fastpqa._kernels.tally import rho_of_sums

LANES = 256
# Rows of the urn. Constant offsets show LLVM that they do not overlap.
_RANK, _CODE, _PREVIOUS, _SEEN, _FIRST, _JOINS, _CLASSES = range(0, 7 * LANES, LANES)
# Then two rows for each class, and the first of them once more: how many items are left in the
# classes before it, and its code.
_BEFORE, _CODE_OF, _THROUGH = range(0, 3 * LANES, LANES)
_STRIDE = 2 * LANES
# Classes handled in one pass over the lanes. Empty ones fill up the last pass.
_AT_ONCE = 4


def urn_length(n_classes: int) -> int:
    return _CLASSES + _STRIDE * (n_classes + _AT_ONCE) + CACHE_LINE


@kernel
def draw_in_lanes(
    sizes: np.ndarray, urn: np.ndarray, renumber: bool, seed: int, first_draw: int, out: np.ndarray
) -> None:
    """Fill each row of `out` as `report` does. The type of `urn` must hold the vector's length.

    A block of LANES draws has one stream, and is computed whole.
    """
    shuffler, urn = new_shuffler(), aligned(urn)
    steps, sums = aligned(np.empty(LANES + CACHE_LINE, np.uint32)), np.empty((4, LANES))
    pools, repeated = _pool_single_items(sizes, renumber)
    for block in range(first_draw // LANES, (first_draw + len(out) + LANES - 1) // LANES):
        open_stream(shuffler.stream, seed, block)
        length = _restart(pools, sizes.size, urn, renumber, steps)
        for left in range(length, 0, -1):
            draw_ranks(shuffler, urn[_RANK:], LANES, left)
            for a in range((pools.size - 1) & -_AT_ONCE, -1, -_AT_ONCE):
                _take_from_classes(urn, urn[_CLASSES + a * _STRIDE :])
            _append(urn, steps, left == length)
            if pools.size > repeated.size:
                _forget_code(urn[_CLASSES + repeated.size * _STRIDE :], sizes.size)
        _correlate(repeated, sizes.size, length, urn, steps, sums)
        offset = block * LANES - first_draw
        for lane in range(max(0, -offset), min(LANES, len(out) - offset)):
            out[offset + lane, 0], out[offset + lane, 1] = sums[2, lane], urn[_JOINS + lane]
            if out.shape[1] > 2:
                out[offset + lane, 2] = sums[3, lane]


@kernel
def _pool_single_items(sizes: np.ndarray, renumber: bool) -> tuple[np.ndarray, np.ndarray]:
    """The sizes in the urn, and those of them that are true classes.

    When renumbered, classes of one item act as one last class that gets a new code every time.
    """
    pools, count = np.empty(sizes.size, np.int64), 0
    for size in sizes:
        pools[count] = size
        count += size > 1 or not renumber
    if count < sizes.size:
        pools[count] = sizes.size - count
    return pools[: count + 1], pools[:count]


@helper
def _restart(pools: np.ndarray, k: int, urn: np.ndarray, renumber: bool, steps: np.ndarray) -> int:
    length = 0
    for a in range(pools.size + _AT_ONCE):
        rows = urn[_CLASSES + a * _STRIDE :]
        for lane in range(LANES):  # A class without a code has k, which is above all codes.
            rows[_BEFORE + lane], rows[_CODE_OF + lane] = length, k if renumber else a
        length += pools[a] if a < pools.size else 0
    for lane in range(LANES):
        urn[_SEEN + lane] = 0 if renumber else k
        urn[_JOINS + lane] = steps[lane] = 0
    return length


@inline
def _forget_code(rows: np.ndarray, k: int) -> None:
    for lane in range(LANES):
        rows[_CODE_OF + lane] = k


@inline
def _take_from_classes(urn: np.ndarray, rows: np.ndarray) -> None:
    """Go from the last class to the first: the last to reach past the rank is the item's."""
    for lane in range(LANES):
        rank, seen, found = urn[_RANK + lane], urn[_SEEN + lane], urn[_CODE + lane]
        for i in range(_AT_ONCE):
            at = (_AT_ONCE - 1 - i) * _STRIDE + lane
            code, through = rows[_CODE_OF + at], rows[_THROUGH + at]
            reaches = rank < through
            found = min(code, seen) if reaches else found
            rows[_THROUGH + at] = through - reaches
            rows[_CODE_OF + at] = found if reaches & (rank >= rows[_BEFORE + at]) else code
        urn[_CODE + lane] = found


@inline
def _append(urn: np.ndarray, steps: np.ndarray, is_first: bool) -> None:
    if is_first:
        for lane in range(LANES):
            urn[_FIRST + lane] = urn[_PREVIOUS + lane] = urn[_CODE + lane]
            urn[_JOINS + lane] = -1
    for lane in range(LANES):
        code, previous = urn[_CODE + lane], urn[_PREVIOUS + lane]
        step = np.uint16(max(code, previous) - min(code, previous))
        steps[lane] += np.uint16(step * step)
        urn[_JOINS + lane] += code == previous
        urn[_SEEN + lane] += code == urn[_SEEN + lane]
        urn[_PREVIOUS + lane] = code


@helper
def _correlate(
    sizes: np.ndarray, k: int, length: int, urn: np.ndarray, steps: np.ndarray, sums: np.ndarray
) -> None:
    """Write rho and its perfect value to rows 2 and 3 of `sums`.

    Each code occurs once, and those of `sizes` more.
    """
    for lane in range(LANES):
        sums[0, lane], sums[1, lane] = k * (k - 1) // 2, k * (k - 1) * (2 * k - 1) // 6
    for a in range(sizes.size):
        codes, more = urn[_CLASSES + a * _STRIDE + _CODE_OF :], sizes[a] - 1.0
        for lane in range(LANES):
            sums[0, lane] += more * codes[lane]
            sums[1, lane] += more * codes[lane] * codes[lane]
    for lane in range(LANES):
        centre = np.floor(sums[0, lane] / length + 0.5)
        total = sums[0, lane] - centre * length
        squares = sums[1, lane] - centre * (sums[0, lane] + total)
        first, last = urn[_FIRST + lane] - centre, urn[_CODE + lane] - centre
        sums[2, lane] = rho_of_sums(length, total, squares, first, last, float(steps[lane]))
        sums[3, lane] = rho_of_sums(length, total, squares, -centre, k - 1 - centre, k - 1.0)
