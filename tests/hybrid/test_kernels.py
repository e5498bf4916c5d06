import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from fastpqa.hybrid._kernels import descend, evaluate

both_networks = pytest.mark.parametrize("sigmoid", [True, False], ids=["sigmoid", "relu"])


def make_problem(n_points, n_features, hidden_units=7, n_classes=3):
    rng = np.random.default_rng(n_features)
    shapes = (n_features, hidden_units), hidden_units, (n_classes, hidden_units), n_classes
    weights = tuple(rng.uniform(-0.4, 0.4, shape) for shape in shapes)
    return weights, rng.normal(size=(n_points, n_features)), rng.integers(n_classes, size=n_points)


def naive_outputs(weights, sigmoid, points):
    first, first_bias, second, second_bias = weights
    inputs = points @ first + first_bias
    if sigmoid:
        return expit(expit(inputs) @ second.T + second_bias)
    return softmax(np.maximum(inputs, 0) @ second.T + second_bias, axis=1)


def naive_losses(weights, sigmoid, points, codes):
    outputs = naive_outputs(weights, sigmoid, points)
    targets = np.eye(outputs.shape[1])[codes]
    return ((outputs - targets) ** 2 / 2 if sigmoid else -targets * np.log(outputs)).sum(axis=1)


def finite_differences(loss, array, nudge=1e-6):
    slopes = np.empty_like(array)
    for index, value in np.ndenumerate(array.copy()):
        array[index] = value + nudge
        above = loss()
        array[index] = value - nudge
        slopes[index] = (above - loss()) / (2 * nudge)
        array[index] = value
    return slopes


@both_networks
@pytest.mark.parametrize("n_features", [1, 4, 37])
def test_outputs_match_the_formula(sigmoid, n_features):
    weights, points, _ = make_problem(19, n_features)
    outputs = np.empty((19, 3))
    evaluate(weights, sigmoid, points, outputs)
    assert_allclose(outputs, naive_outputs(weights, sigmoid, points))


@both_networks
@pytest.mark.parametrize("n_features", [1, 4, 37])
@pytest.mark.parametrize(("n_points", "rate"), [(1, 0.5), (21, 1e-8)])
def test_steps_follow_the_finite_difference_gradient(sigmoid, n_features, n_points, rate):
    # One step is exact at any rate. Many add up to the gradient only at a tiny one.
    weights, points, codes = make_problem(n_points, n_features)
    shares = np.linspace(1, 2, n_points)
    moved = tuple(array.copy() for array in weights)
    descend(moved, sigmoid, points, codes, rate * shares)
    for before, after in zip(weights, moved, strict=True):
        slopes = finite_differences(
            lambda: shares @ naive_losses(weights, sigmoid, points, codes), before
        )
        assert_allclose((before - after) / rate, slopes, atol=1e-4 if n_points > 1 else 1e-8)


def test_the_paper_network_updates_after_every_point():
    weights, points, codes = make_problem(20, 5)
    singly = tuple(array.copy() for array in weights)
    descend(weights, True, points, codes, np.full(20, 0.5))
    for row in range(20):
        descend(singly, True, points[[row]], codes[[row]], np.full(1, 0.5))
    for together, apart in zip(weights, singly, strict=True):
        assert_allclose(together, apart)


@both_networks
def test_descent_reports_the_squared_error(sigmoid):
    weights, points, codes = make_problem(19, 5)
    expected = ((naive_outputs(weights, sigmoid, points) - np.eye(3)[codes]) ** 2).sum()
    assert descend(weights, sigmoid, points, codes, np.zeros(19)) == pytest.approx(expected)


@both_networks
def test_huge_activations_leave_every_output_positive(sigmoid):
    weights, points, _ = make_problem(19, 5)
    outputs = np.empty((19, 3))
    evaluate(tuple(1e4 * array for array in weights), sigmoid, points, outputs)
    assert ((outputs > 0) & (outputs <= 1)).all()
