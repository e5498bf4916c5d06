"""Exact hypergeometric variates, many at a time in vector lanes, for urns of up to 2e9 items.

One variate alone waits on a chain of divisions and on a rejection that the processor cannot
predict. A queue of them does neither. No log-factorial is formed: at this size their
differences lose five digits.
"""

import numpy as np

from fastpqa._kernels.intrinsics import CACHE_LINE, aligned
from fastpqa._kernels.jit import helper, inline, kernel
from fastpqa._kernels.random import STEP, below, scramble, to_uniform, uniform

# A queue is one flat array with a row for each field. Constant offsets show LLVM that the rows
# do not overlap, which it needs to know to vectorise.
LANES = 256
_GOOD, _TOTAL, _DRAWN, _TARGET, _SIGN, _COUNT, _HEIGHT, _VERDICT, _END = range(0, 9 * LANES, LANES)
_ACCEPT, _REJECT, _UNSURE = 1.0, 0.0, -1.0

# Stadlober (1990): a hat of width _SLOPE * sqrt(variance + 1/2) + _MARGIN covers the pmf.
_SLOPE = 2 * np.sqrt(2 / np.e)
_MARGIN = 3 - 2 * np.sqrt(3 / np.e)
_SQRT2, _LOG2 = np.sqrt(2), np.log(2)


@kernel
def new_queue() -> np.ndarray:
    return aligned(np.ones(_END + CACHE_LINE))


@inline
def enqueue(
    stream: np.ndarray,
    queue: np.ndarray,
    waiting: int,
    urn: tuple[int, int, int],
    out: np.ndarray,
    target: int,
) -> int:
    """Ask for the number of good items in a sample to be added to `out[target]`.

    `urn` is (good, total, drawn). Returns how many requests now wait for `settle`.
    """
    good, total, drawn = urn
    few_good, few_drawn = min(good, total - good), min(drawn, total - drawn)
    # Count the rarer kind in the smaller part. The wanted count is an offset plus or minus that.
    offset, sign = (few_drawn, -1) if good > few_good else (0, 1)
    offset, sign = (good - offset, -sign) if drawn > few_drawn else (offset, sign)
    out[np.uint64(target)] += offset
    if few_good * few_drawn <= total:
        out[np.uint64(target)] += sign * _by_size_bias(stream, few_good, total, few_drawn)
        return waiting
    lane = queue[waiting:]
    lane[_GOOD], lane[_TOTAL], lane[_DRAWN] = few_good, total, few_drawn
    lane[_TARGET], lane[_SIGN] = target, sign
    if waiting + 1 < LANES:
        return waiting + 1
    settle(stream, queue, waiting + 1, out)
    return 0


@helper
def settle(stream: np.ndarray, queue: np.ndarray, waiting: int, out: np.ndarray) -> None:
    """Answer every waiting request."""
    while waiting:
        _propose(stream, queue, (waiting + 7) & -8)
        rejected = 0
        for i in range(waiting):
            lane, kept = queue[i:], queue[rejected:]
            verdict = lane[_VERDICT]
            if verdict == _UNSURE:
                verdict = _judge_exactly(lane)
            out[np.uint64(lane[_TARGET])] += int(verdict * lane[_SIGN] * lane[_COUNT])
            for field in (_GOOD, _TOTAL, _DRAWN, _TARGET, _SIGN):
                kept[field] = lane[field]
            rejected += verdict == _REJECT
        waiting = rejected


@inline
def _by_size_bias(stream: np.ndarray, good: int, total: int, drawn: int) -> int:
    """One variate with a mean of 1 or less.

    x P(x) = mean * P'(x - 1), where P' has one good item fewer, already drawn. So with chance
    `mean`, take x = 1 + a variate of P' and keep it with chance 1 / x. Otherwise the count is 0.
    """
    depth = 0
    while uniform(stream) * (total - depth) < (good - depth) * (drawn - depth):
        depth += 1
    count = min(depth, 1)
    for _ in range(depth - 1):
        count = count + 1 if below(stream, count + 1) == 0 else 0
    return count


@helper
def _propose(stream: np.ndarray, queue: np.ndarray, n_lanes: int) -> None:
    """One ratio-of-uniforms trial in each lane: accept if height**2 <= pmf(count) / pmf(mode)."""
    counter, key = stream[0], stream[1]
    for i in range(n_lanes):
        counter += STEP + STEP
        height = to_uniform(scramble(counter - STEP, key))
        across = to_uniform(scramble(counter, key)) - 0.5
        good, total, drawn = queue[_GOOD + i], queue[_TOTAL + i], queue[_DRAWN + i]
        mean = good * drawn / total
        variance = mean * ((total - good) * (total - drawn) / (total * (total - 1)))
        width = _SLOPE * np.sqrt(variance + 0.5) + _MARGIN
        count = np.floor(mean + 0.5 + width * (across / height))

        # The logarithm of the pmf ratio is near `steps` times that of its middle factor. By
        # Taylor's theorem each of the four sums in it falls short of its middle term by at most
        # (steps**3 - steps) / (24 least**2). Two count upward and two downward.
        steps, a, b, c, d = _pmf_ratio(good, total, drawn, count)
        half = (steps - 1) / 2
        slope, slope_error = _log_ratio((a - half) * (b - half), (c + half) * (d + half))
        least = min(min(a, b) - steps + 1, min(c, d))
        log_height, height_error = _log(height)
        error = steps * (slope_error + (steps * steps - 1) / (12 * least * least))
        excess = steps * slope - 2 * log_height
        verdict = _ACCEPT if excess > 0 else _REJECT
        verdict = verdict if abs(excess) > error + 2 * height_error else _UNSURE
        possible = (count >= 0) & (count <= min(good, drawn))
        queue[_VERDICT + i] = verdict if possible else _REJECT
        queue[_COUNT + i], queue[_HEIGHT + i] = count, height
    stream[0] = counter


@helper
def _judge_exactly(lane: np.ndarray) -> float:
    steps, a, b, c, d = _pmf_ratio(lane[_GOOD], lane[_TOTAL], lane[_DRAWN], lane[_COUNT])
    ratio = 1.0
    for i in range(int(steps)):
        ratio *= (a - i) * (b - i) / ((c + i) * (d + i))
        if ratio < lane[_HEIGHT] ** 2:
            return _REJECT
    return _ACCEPT


@inline
def _pmf_ratio(good: float, total: float, drawn: float, count: float) -> tuple[float, ...]:
    """pmf(count) / pmf(mode) is the product over i < steps of (a-i)(b-i) / ((c+i)(d+i))."""
    mode = np.floor((good + 1) * (drawn + 1) / (total + 2))
    neither = total - good - drawn + mode
    if count >= mode:
        return count - mode, good - mode, drawn - mode, mode + 1, neither + 1
    return mode - count, mode, neither, good - mode + 1, drawn - mode + 1


@inline
def _log_ratio(above: float, under: float) -> tuple[float, float]:
    """log(above / under) by the series of 2 atanh(s), and a bound on the terms left out."""
    s = (above - under) / (above + under)
    t = s * s
    return s * (2 + t * (2 / 3 + t * 0.4)), abs(s) * t * t * t / (3.5 * (1 - t))


@inline
def _log(x: float) -> tuple[float, float]:
    """log(x) and a bound on its error. The library's logarithm would not vectorise."""
    exponent = np.float64(x).view(np.int64) >> 52
    log, error = _log_ratio(x, np.int64(exponent << 52).view(np.float64) * _SQRT2)
    return (exponent - 1022.5) * _LOG2 + log, error
