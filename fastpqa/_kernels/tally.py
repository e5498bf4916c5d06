"""Serial correlation and joins of a vector that arrives piece by piece.

A *class* is any index below k. Its *code* is its rank by first appearance, from 0; rho does not
change when every code is shifted. A *join* is a pair of neighbours of one class.

Every total is a sum of squares of integers, so nothing cancels: totals are exact up to 2**53
and lose only the last digits beyond that.
"""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.intrinsics import lowest_bit, popcount
from fastpqa._kernels.jit import helper, inline, kernel
from fastpqa._kernels.vectors import WIDTH, bits, load

# Items handled at a time. The buffers stay in the L1 cache, and a chunk's squared steps fit in
# 64 bits for up to 1.3e8 classes.
CHUNK = 1024
# With up to this many codes, they fit in 32 bits.
_FEW_CODES = 2048
UNSEEN = -1
# New classes are many if there is one among this many items.
_MANY = 8

# POOL is -1, or a last class that stands for all those of one item, and gets a new code each time.
SEEN, FIRST, LAST, JOINS, SQUARED_STEPS, POOL = range(6)


class Tally(NamedTuple):
    totals: np.ndarray  # float64, indexed by the names above
    code_of: np.ndarray  # int32 (k,), UNSEEN for a class that has not appeared
    buffer: np.ndarray  # room for CHUNK codes
    places: np.ndarray  # uint16, room for as many places among them and a few more


@kernel
def new_tally(n_classes: int, like: np.ndarray) -> Tally:
    buffer, places = np.empty(CHUNK, like.dtype), np.empty(CHUNK + _MANY, np.uint16)
    return Tally(np.empty(POOL + 1), np.empty(n_classes, np.int32), buffer, places)


@helper
def restart(tally: Tally, renumber: bool) -> None:
    """Begin a new vector. Without `renumber`, each class is its own code."""
    totals, code_of = tally.totals, tally.code_of
    for a in range(code_of.size):
        code_of[a] = UNSEEN if renumber else a
    totals[SEEN] = 0 if renumber else code_of.size
    totals[FIRST] = totals[LAST] = totals[POOL] = UNSEEN
    totals[JOINS] = totals[SQUARED_STEPS] = 0


@inline
def add_pairs(totals: np.ndarray, left: int, right: int, count: float) -> None:
    """Count `count` neighbours with these two codes."""
    step = float(left - right)
    totals[SQUARED_STEPS] += count * step * step
    totals[JOINS] += count * (left == right)


@inline
def append_ends(totals: np.ndarray, first: int, last: int) -> None:
    """Attach a piece with these end codes. The caller adds the pairs inside it."""
    if totals[FIRST] == UNSEEN:
        totals[FIRST] = first
    else:
        add_pairs(totals, int(totals[LAST]), first, 1)
    totals[LAST] = last


@helper
def append_codes(totals: np.ndarray, codes: np.ndarray) -> None:
    """Attach a non-empty piece that is numbered already."""
    append_ends(totals, np.int64(codes[0]), np.int64(codes[-1]))
    for start in range(0, codes.size - 1, CHUNK):
        chunk = codes[start : start + CHUNK + 1]
        if totals[SEEN] <= _FEW_CODES:
            _add_steps(totals, chunk, np.int16, np.uint32)
        else:
            _add_steps(totals, chunk, np.int32, np.uint64)


@inline
def _add_steps(totals: np.ndarray, chunk: np.ndarray, narrow: type, wide: type) -> None:
    """The narrower the types, the more items fit a vector."""
    squares, joins = wide(0), narrow(0)
    for i in range(chunk.size - 1):
        step = narrow(narrow(chunk[i + 1]) - narrow(chunk[i]))
        squares = wide(squares + wide(step * step))
        joins = narrow(joins + (step == 0))
    totals[SQUARED_STEPS] += squares
    totals[JOINS] += joins


@helper
def append_classes(tally: Tally, classes: np.ndarray) -> None:
    """Number and attach a piece."""
    totals, code_of, buffer, places = tally
    seen, pool = int(totals[SEEN]), int(totals[POOL])
    many_new, start = not seen, 0
    while start < classes.size:
        chunk = classes[start : start + (min(CHUNK // 4, 16 + seen) if many_new else CHUNK)]
        before = seen
        if many_new:
            for i in range(chunk.size):
                seen = _number(chunk, np.uint64(i), code_of, pool, seen, buffer)
        else:  # Look all up without a branch, and then go back for the few that have no code yet.
            for i in range(chunk.size):
                buffer[i] = code_of[chunk[i]]
            for i in range(_list_unseen(buffer, chunk.size, places)):
                seen = _number(chunk, np.uint64(places[i]), code_of, pool, seen, buffer)
        totals[SEEN], many_new = seen, seen - before > chunk.size // _MANY
        start += chunk.size
        append_codes(totals, buffer[: chunk.size])


@inline
def _list_unseen(codes: np.ndarray, length: int, places: np.ndarray) -> int:
    """Write their places, and count them. Several are written blindly, to spare a branch."""
    count = 0
    for first in range(0, length, WIDTH):
        spare = np.uint64(max(0, first + WIDTH - length))
        unseen = bits(load(codes, first) == UNSEEN) & np.int64(~np.uint64(0) >> spare)
        at, count = count, count + popcount(np.uint64(unseen))
        while unseen:
            for i in range(_MANY):
                places[np.uint64(at + i)] = first + lowest_bit(unseen)
                unseen = unseen & (unseen - 1)
            at += _MANY
    return count


@inline
def _number(
    classes: np.ndarray, at: np.uint64, code_of: np.ndarray, pool: int, seen: int, out: np.ndarray
) -> int:
    """Write one item's code, which is `seen` if it has none yet. Returns the codes now in use."""
    a = classes[at]
    code = code_of[a]
    # The pool's code goes to a spare entry after it.
    out[at] = code_of[np.uint64(a + (a == pool))] = min(np.uint32(code), np.uint32(seen))
    return seen + (code < 0)


def _spread(tally: Tally, sizes: np.ndarray) -> tuple[int, int, int, float]:
    """The length, the integer nearest the mean code, and the sum and sum of squares about it."""
    # With a pool, count every code once, and then the rest of each class that has more.
    code_of, once = tally.code_of, tally.totals[POOL] >= 0
    k = length = int(tally.totals[SEEN]) * once
    total = k * (k - 1) // 2
    for a in range(sizes.size):
        length += sizes[a] - once
        total += (sizes[a] - once) * np.int64(code_of[a])
    centre = (total + length // 2) // length
    squares = k * ((k * float(k) - 1) / 12 + ((k - 1) / 2 - centre) ** 2)
    for a in range(sizes.size):
        squares += (sizes[a] - once) * float(code_of[a] - centre) ** 2
    return length, centre, total - centre * length, squares


_spread = helper(_spread, fastmath={"reassoc"})


@helper
def correlation(tally: Tally, sizes: np.ndarray) -> float:
    """Rho of the finished vector, whose classes have these sizes."""
    totals = tally.totals
    length, centre, total, squares = _spread(tally, sizes)
    first, last = totals[FIRST] - centre, totals[LAST] - centre
    return rho_of_sums(length, total, squares, first, last, totals[SQUARED_STEPS])


@inline
def rho_of_sums(
    length: int, total: float, squares: float, first: float, last: float, squared_steps: float
) -> float:
    """The codes should be measured from the integer nearest their mean, so that little cancels."""
    head, tail = total - last, total - first
    products = squares - (first * first + last * last + squared_steps) / 2
    covariance = products - head * tail / (length - 1)
    head_variance = squares - last * last - head * head / (length - 1)
    tail_variance = squares - first * first - tail * tail / (length - 1)
    variances = head_variance * tail_variance
    # Permuting whole units can leave one item in a class of two, and so a constant slice.
    return covariance / np.sqrt(variances) if variances > 0 else 0.0


@helper
def report(tally: Tally, sizes: np.ndarray, out: np.ndarray) -> None:
    """Write rho, the joins and, if there is room, rho once sorted by code. The tally is spent."""
    totals = tally.totals
    out[0], out[1] = correlation(tally, sizes), totals[JOINS]
    if out.size > 2:
        totals[FIRST], totals[LAST], totals[SQUARED_STEPS] = 0, sizes.size - 1, sizes.size - 1
        out[2] = correlation(tally, sizes)


@kernel
def measure(codes: np.ndarray, sizes: np.ndarray) -> tuple[float, float, float]:
    """Rho, joins and the perfect correlation of numbered `codes`."""
    tally, out = new_tally(sizes.size, codes), np.empty(3)
    restart(tally, False)
    append_codes(tally.totals, codes)
    report(tally, sizes, out)
    return out[0], out[1], out[2]
