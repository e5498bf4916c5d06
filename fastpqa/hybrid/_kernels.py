"""Kernels for the nearest centroids, and for a network with one hidden layer.

A network's weights are (first, first_bias, second, second_bias), with shapes (features, hidden),
(hidden,), (classes, hidden) and (classes,), so that every inner loop runs along the hidden units.
With `sigmoid`, both layers are sigmoid and the loss is half the squared error. Without it they
are ReLU and softmax, and the loss is the cross-entropy.
"""

from functools import partial
from typing import TypeAlias

import numpy as np

from fastpqa._kernels.jit import helper, kernel

Weights: TypeAlias = tuple[np.ndarray, ...]

# Sums may be reordered, so that they vectorise. Infinities keep their meaning.
_FAST = {"reassoc", "contract", "nsz"}
_kernel = partial(kernel, fastmath=_FAST)
_inline = partial(helper, fastmath=_FAST, forceinline=True)

# A batch of points shares each trip through the first layer, a cacheful of rows at a time.
_BATCH_SIZE = 8
_CACHED_ROWS = 32
# Plain numbers would widen float32 arithmetic to float64.
_ZERO, _ONE = np.float32(0), np.float32(1)
# Caps exponents, and so keeps gradients clear of denormal numbers, which are slow.
_MAX_EXPONENT = np.float32(25)
# A softmax output this close to its target takes no step. With many classes, most are.
_NEGLIGIBLE = np.float32(1e-3)


@_kernel
def measure_two_nearest(
    points: np.ndarray,
    centroids: np.ndarray,
    closeness: np.ndarray,
    pairs: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Fill in each point's two closest centroids p and q, and |x-p|^2, |x-q|^2 and |p-q|^2."""
    for row in range(len(points)):
        p = q = 0
        best = runner_up = -np.inf
        for k in range(len(centroids)):
            if closeness[row, k] > best:
                p, q, best, runner_up = k, p, closeness[row, k], best
            elif closeness[row, k] > runner_up:
                q, runner_up = k, closeness[row, k]
        to_p = to_q = between = _ZERO
        for i in range(points.shape[1]):
            to_p += (points[row, i] - centroids[p, i]) ** 2
            to_q += (points[row, i] - centroids[q, i]) ** 2
            between += (centroids[p, i] - centroids[q, i]) ** 2
        pairs[row, 0], pairs[row, 1] = p, q
        squares[row, 0], squares[row, 1], squares[row, 2] = to_p, to_q, between


@_kernel
def evaluate(weights: Weights, sigmoid: bool, points: np.ndarray, outputs: np.ndarray) -> None:
    """Fill each row of `outputs` with the network's outputs for that row of `points`."""
    hidden = np.empty((_BATCH_SIZE, len(weights[1])), weights[1].dtype)
    for start in range(0, len(points), _BATCH_SIZE):
        batch = points[start : start + _BATCH_SIZE]
        _find_hidden(weights, sigmoid, batch, hidden)
        for b in range(len(batch)):
            _find_outputs(weights, sigmoid, hidden[b], outputs[start + b])


@_kernel
def descend(
    weights: Weights, sigmoid: bool, points: np.ndarray, codes: np.ndarray, rates: np.ndarray
) -> float:
    """Take a gradient step for each point in turn, and return the sum of squared errors met.

    The ReLU network's first layer takes its steps a batch at a time, which saves passes over it.
    """
    first, first_bias, _, second_bias = weights
    batch_size = 1 if sigmoid else _BATCH_SIZE
    hidden = np.empty((batch_size, len(first_bias)), first_bias.dtype)
    steps, outputs = np.empty_like(hidden), np.empty_like(second_bias)
    squared_error = 0.0
    for start in range(0, len(points), batch_size):
        batch = points[start : start + batch_size]
        _find_hidden(weights, sigmoid, batch, hidden)
        for b in range(len(batch)):
            _find_outputs(weights, sigmoid, hidden[b], outputs)
            squared_error += _step_back(
                weights, sigmoid, hidden[b], outputs, codes[start + b], rates[start + b], steps[b]
            )
        for i in range(len(first)):
            _add_product(batch[:, i], steps, first[i])
    return squared_error


@_inline
def _find_hidden(weights: Weights, sigmoid: bool, batch: np.ndarray, hidden: np.ndarray) -> None:
    first, first_bias, _, _ = weights
    for b in range(len(batch)):
        for j in range(len(first_bias)):
            hidden[b, j] = first_bias[j]
    for i in range(0, len(first), _CACHED_ROWS):
        for b in range(len(batch)):
            _add_product(batch[b, i : i + _CACHED_ROWS], first[i : i + _CACHED_ROWS], hidden[b])
    for b in range(len(batch)):
        if sigmoid:
            _sigmoid(hidden[b])
        else:
            _relu(hidden[b])


@_inline
def _find_outputs(weights: Weights, sigmoid: bool, hidden: np.ndarray, outputs: np.ndarray) -> None:
    _, _, second, second_bias = weights
    for k in range(len(outputs)):
        total = second_bias[k]
        for j in range(len(hidden)):
            total += second[k, j] * hidden[j]
        outputs[k] = total
    if sigmoid:
        _sigmoid(outputs)
    else:
        _softmax(outputs)


@_inline
def _step_back(
    weights: Weights,
    sigmoid: bool,
    hidden: np.ndarray,
    outputs: np.ndarray,
    code: int,
    rate: float,
    steps: np.ndarray,
) -> float:
    """Move all but the first layer's matrix, and leave each hidden unit's step in `steps`."""
    _, first_bias, second, second_bias = weights
    squared_error = 0.0
    steps[:] = 0
    for k in range(len(outputs)):
        error = (_ONE if k == code else _ZERO) - outputs[k]
        squared_error += error * error
        if not sigmoid and abs(error) < _NEGLIGIBLE:
            continue
        step = rate * error * (outputs[k] * (_ONE - outputs[k]) if sigmoid else _ONE)
        second_bias[k] += step
        for j in range(len(hidden)):
            steps[j] += step * second[k, j]
            second[k, j] += step * hidden[j]
    for j in range(len(hidden)):
        steps[j] *= hidden[j] * (_ONE - hidden[j]) if sigmoid else np.float32(hidden[j] > 0)
        first_bias[j] += steps[j]
    return squared_error


@_inline
def _add_product(vector: np.ndarray, matrix: np.ndarray, totals: np.ndarray) -> None:
    """totals += vector @ matrix, four rows at a time, as storing the totals is the slow part."""
    in_fours = len(vector) // 4 * 4
    for i in range(0, in_fours, 4):
        a, b, c, d = vector[i], vector[i + 1], vector[i + 2], vector[i + 3]
        ra, rb, rc, rd = matrix[i], matrix[i + 1], matrix[i + 2], matrix[i + 3]
        for j in range(len(totals)):
            totals[j] += a * ra[j] + b * rb[j] + c * rc[j] + d * rd[j]
    for i in range(in_fours, len(vector)):
        for j in range(len(totals)):
            totals[j] += vector[i] * matrix[i, j]


@_inline
def _sigmoid(units: np.ndarray) -> None:
    for j in range(len(units)):
        units[j] = _ONE / (_ONE + np.exp(min(-units[j], _MAX_EXPONENT)))


@_inline
def _relu(units: np.ndarray) -> None:
    for j in range(len(units)):
        units[j] = max(units[j], _ZERO)


@_inline
def _softmax(units: np.ndarray) -> None:
    largest, total = units[0], _ZERO
    for unit in units:
        largest = max(largest, unit)
    for k in range(len(units)):
        units[k] = np.exp(max(units[k] - largest, -_MAX_EXPONENT))
        total += units[k]
    for k in range(len(units)):
        units[k] /= total
