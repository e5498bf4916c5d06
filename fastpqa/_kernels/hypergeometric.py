"""Exact hypergeometric variates, many at a time in vector lanes, for urns of up to 2e9 items.

One variate alone waits on a chain of divisions and on a rejection that the processor cannot
predict. A queue of them does neither. No log-factorial is formed: at this size their
differences lose five digits.
"""

import numpy as np

from fastpqa._kernels.intrinsics import CACHE_LINE, aligned, rarely
from fastpqa._kernels.jit import helper, inline, kernel
from fastpqa._kernels.random import STEP, below, scramble, to_uniform, uniform

# A queue is one flat array with a row for each field. Constant offsets show LLVM that the rows
# do not overlap, which it needs to know to vectorise.
LANES = 264  # At 256, the rows would fall on the same lines of the cache.
_GOOD, _TOTAL, _DRAWN, _TARGET, _BASE, _SIGN = range(0, 6 * LANES, LANES)
_COUNT, _HEIGHT, _MODE, _VERDICT, _LEFT, _END = range(6 * LANES, 12 * LANES, LANES)
_ACCEPT, _REJECT, _UNSURE = 1.0, 0.0, -1.0

# Stadlober (1990): a hat of width _SLOPE * sqrt(variance + 1/2) + _MARGIN covers the pmf.
_SLOPE = 2 * np.sqrt(2 / np.e)
_MARGIN = 3 - 2 * np.sqrt(3 / np.e)
_SQRT2, _LOG2 = np.sqrt(2), np.log(2)


@kernel
def new_queue() -> np.ndarray:
    return aligned(np.ones(_END + CACHE_LINE))


@inline
def enqueue(queue: np.ndarray, i: int, urn: tuple[int, int, int], base: int, target: int) -> None:
    """Ask for `base` plus the number of good items in a sample. `urn` is (good, total, drawn)."""
    good, total, drawn = float(urn[0]), float(urn[1]), float(urn[2])
    few_good, few_drawn = min(good, total - good), min(drawn, total - drawn)
    # Count the rarer kind in the smaller part. The wanted count is an offset plus or minus that.
    offset, sign = (few_drawn, -1.0) if good > few_good else (0.0, 1.0)
    offset, sign = (good - offset, -sign) if drawn > few_drawn else (offset, sign)
    queue[_GOOD + i], queue[_TOTAL + i], queue[_DRAWN + i] = few_good, total, few_drawn
    queue[_TARGET + i], queue[_BASE + i], queue[_SIGN + i] = target, base + offset, sign


@helper
def settle(stream: np.ndarray, queue: np.ndarray, waiting: int, most: int, out: np.ndarray) -> int:
    """Write answers to their targets in `out` until at most `most` wait. Returns how many do."""
    while waiting > most:
        _propose(stream, queue, (waiting + 7) & -8)
        _judge(queue, (waiting + 7) & -8)
        n_left = 0
        for i in range(waiting):
            _answer(queue, i, out)
            queue[np.uint64(_LEFT + n_left)] = i
            n_left += queue[_VERDICT + i] != _ACCEPT
        waiting = 0
        for left in range(n_left):
            i = int(np.uint32(queue[_LEFT + left]))
            if rarely(queue[_VERDICT + i] == _UNSURE) and _judge_exactly(stream, queue[i:]):
                _answer(queue, i, out)
                continue
            for field in (_GOOD, _TOTAL, _DRAWN, _TARGET, _BASE, _SIGN):
                queue[np.uint64(field + waiting)] = queue[field + i]
            waiting += 1
    return waiting


@inline
def _answer(queue: np.ndarray, i: int, out: np.ndarray) -> None:
    out[np.uint32(queue[_TARGET + i])] = queue[_BASE + i] + queue[_SIGN + i] * queue[_COUNT + i]


@helper
def _propose(stream: np.ndarray, queue: np.ndarray, n_lanes: int) -> None:
    """One ratio-of-uniforms trial in each lane: accept if height**2 <= pmf(count) / pmf(mode)."""
    counter, key = stream[0], stream[1]
    for i in range(n_lanes):
        counter += STEP + STEP
        height = to_uniform(scramble(counter - STEP, key))
        across = to_uniform(scramble(counter, key)) - 0.5
        good, total, drawn = queue[_GOOD + i], queue[_TOTAL + i], queue[_DRAWN + i]
        inverse = 1 / (total * (total - 1) * (total + 2))  # Divisions are the dearest steps.
        mean = good * drawn * (total - 1) * (total + 2) * inverse
        variance = mean * (total - good) * (total - drawn) * (total + 2) * inverse
        width = _SLOPE * np.sqrt(variance + 0.5) + _MARGIN
        count = np.floor(mean + 0.5 + width * (across / height))
        verdict = _UNSURE if (count >= 0) & (count <= min(good, drawn)) else _REJECT
        if good * drawn <= total:  # Take the first two steps of `_by_size_bias` instead.
            is_deep = height * (total - 1) < mean * (good - 1) * (drawn - 1)
            count, verdict = 1.0 * (height < mean), _UNSURE if is_deep else _ACCEPT
        queue[_COUNT + i], queue[_HEIGHT + i] = 0 if verdict == _REJECT else count, height
        queue[_MODE + i] = np.floor((good + 1) * (drawn + 1) * total * (total - 1) * inverse)
        queue[_VERDICT + i] = verdict
    stream[0] = counter


@helper
def _judge(queue: np.ndarray, n_lanes: int) -> None:
    """Decide the trials that a series can. One long loop would keep fewer lanes in flight."""
    for i in range(n_lanes):
        good, total, drawn = queue[_GOOD + i], queue[_TOTAL + i], queue[_DRAWN + i]
        factors = _pmf_ratio(good, total, drawn, queue[_MODE + i], queue[_COUNT + i])
        (excess, is_sure), verdict = _compare(factors, queue[_HEIGHT + i]), queue[_VERDICT + i]
        is_decided = is_sure & (verdict == _UNSURE) & (good * drawn > total)
        queue[_VERDICT + i] = (_ACCEPT if excess > 0 else _REJECT) if is_decided else verdict


@inline
def _compare(factors: tuple[float, ...], height: float) -> tuple[float, bool]:
    """The logarithm of the pmf ratio over height**2, and whether its sign is certain.

    The logarithms of `steps` whole numbers about m, out to h on each side, sum to `steps` times
    that of m, less between bend / m**2 and bend / (m**2 - h**2).
    """
    steps, a, b, c, d = factors
    h, bend = (steps - 1) / 2, (steps * steps - 1) * steps * (1 / 24)
    a, b, c, d = a - h, b - h, c + h, d + h
    inverse, m = 1 / (a * b * (c * d)), min(min(a, b), min(c, d))
    over_ab, over_cd = c * d * inverse, a * b * inverse
    slope, slope_error = _log(a * b * over_cd)
    log_height, height_error = _log(height)
    curve = (c * c + d * d) * over_cd * over_cd - (a * a + b * b) * over_ab * over_ab
    excess = steps * slope + bend * curve - 2 * log_height
    spare = abs(excess) - steps * slope_error - 2 * height_error
    return excess, spare * m * m * (m * m - h * h) > 2 * bend * h * h


@helper
def _judge_exactly(stream: np.ndarray, lane: np.ndarray) -> bool:
    good, total, drawn = lane[_GOOD], lane[_TOTAL], lane[_DRAWN]
    if good * drawn <= total:
        lane[_COUNT] = _by_size_bias(stream, good, total, drawn)
        return True
    mode, ratio = np.floor((good + 1) * (drawn + 1) / (total + 2)), 1.0
    steps, a, b, c, d = _pmf_ratio(good, total, drawn, mode, lane[_COUNT])
    for i in range(int(steps)):
        ratio *= (a - i) * (b - i) / ((c + i) * (d + i))
        if ratio < lane[_HEIGHT] ** 2:
            return False
    return True


@inline
def _by_size_bias(stream: np.ndarray, good: float, total: float, drawn: float) -> int:
    """One variate with a mean of 1 or less, once two steps have gone deeper.

    x P(x) = mean * P'(x - 1), where P' has one good item fewer, already drawn. So with chance
    `mean`, take x = 1 + a variate of P' and keep it with chance 1 / x. Otherwise the count is 0.
    """
    depth, count = 2, 1
    while uniform(stream) * (total - depth) < (good - depth) * (drawn - depth):
        depth += 1
    for _ in range(depth - 1):
        count = count + 1 if below(stream, count + 1) == 0 else 0
    return count


@inline
def _pmf_ratio(
    good: float, total: float, drawn: float, mode: float, count: float
) -> tuple[float, ...]:
    """pmf(count) / pmf(mode) is the product over i < steps of (a-i)(b-i) / ((c+i)(d+i))."""
    neither = total - good - drawn + mode
    if count >= mode:
        return count - mode, good - mode, drawn - mode, mode + 1, neither + 1
    return mode - count, mode, neither, good - mode + 1, drawn - mode + 1


@inline
def _log(x: float) -> tuple[float, float]:
    """log(x) by the series of 2 atanh, and a bound on its error. NumPy's would not vectorise."""
    exponent = np.float64(x * _SQRT2).view(np.int64) >> 52
    nearest = np.int64(exponent << 52).view(np.float64)
    s = (x - nearest) / (x + nearest)
    t = s * s
    return (exponent - 1023) * _LOG2 + s * (2 + t * (2 / 3 + t * 0.4)), 0.3 * abs(s) * t * t * t
