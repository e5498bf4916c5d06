"""The two ways of training the network."""

import math

import numpy as np

from fastpqa._support.progress import progress_bar
from fastpqa.hybrid._network import Network, random_weights
from fastpqa.hybrid._rows import Rows

_MAX_EPOCHS = 200

_PAPER_RATE = 0.5
_PATIENCE = 20
_MIN_GAIN = 1e-4

# These were tuned together, on data of 2 to 2,000 features and 2 to 200 classes.
_HIDDEN_UNITS = 128
_RATE = 0.025
_DECAY = 5.0
_SQUARED_LENGTH = 12.0
_MANY_FEATURES = 50
_FEW_POINTS = 200
_SMALL_CLASS = 60


def train_sigmoid(
    points: Rows,
    codes: np.ndarray,
    *,
    n_classes: int,
    hidden_units: int | None,
    epochs: int | None,
    rng: np.random.Generator,
) -> Network:
    """The paper's network: a fixed rate, until the error stops falling."""
    n_points, n_features = len(points), points.n_features
    epochs = epochs or _MAX_EPOCHS
    weights = random_weights(n_features, hidden_units or n_features, n_classes, 0.5, rng)
    network = Network(weights, sigmoid=True)
    rates = np.full(n_points, _PAPER_RATE, np.float32)
    best_loss, best_epoch = math.inf, 0
    with progress_bar("Training", epochs) as report:
        for epoch in range(epochs):
            network.run_epoch(points, codes, rng.permutation(n_points), rates)
            if network.loss_curve[-1] < best_loss - _MIN_GAIN:
                best_loss, best_epoch = network.loss_curve[-1], epoch
            elif epoch - best_epoch >= _PATIENCE:
                break
            report(epoch + 1)
    return network


def train_relu(
    points: Rows,
    codes: np.ndarray,
    *,
    n_classes: int,
    hidden_units: int | None,
    epochs: int | None,
    rng: np.random.Generator,
) -> Network:
    """The recommended network: weight decay, and a rate that falls evenly to zero."""
    n_points, n_features = len(points), points.n_features
    # From about 100 epochs for a few hundred numbers down to 6 for 50 million.
    epochs = int(epochs or min(math.ceil(450 / (n_points * n_features) ** 0.25), _MAX_EPOCHS))
    # More features leave more room to fit noise, but a few points cannot hold out against decay.
    decay = _DECAY * min(n_features / _MANY_FEATURES, n_points / _FEW_POINTS, 1)

    # One rate suits any number of features once the points have a standard length, and
    # shorter steps for the longer points keep outliers from making the weights diverge.
    squared_lengths = np.concatenate(
        [np.einsum("ij,ij->i", values, values) for _, values in points.blocks(8 * n_features)]
    )
    typical = max(float(squared_lengths.mean()), 1.0)
    stretch = math.sqrt(_SQUARED_LENGTH / typical)
    stretched = points.times(stretch)
    rates = _RATE / np.maximum(squared_lengths / typical, 1)

    means = stretched.class_means(codes, n_classes)
    network = _start_from_class_means(means, hidden_units or _HIDDEN_UNITS, rng)
    first, _, second, _ = network.weights
    rows = _repeat_small_classes(codes)
    elapsed = np.arange(len(rows), dtype=np.float32) / len(rows)
    with progress_bar("Training", epochs) as report:
        for epoch in range(epochs):
            for matrix in (first, second):
                matrix *= math.exp(-decay * _RATE * (1 - epoch / epochs))
            rng.shuffle(rows)
            remaining = 1 - (epoch + elapsed) / epochs
            network.run_epoch(stretched, codes, rows, rates[rows] * remaining)
            report(epoch + 1)
    first *= stretch  # From here on, the network takes points as they are.
    return network


def _start_from_class_means(
    means: np.ndarray, hidden_units: int, rng: np.random.Generator
) -> Network:
    """A random network that already leans, as k-means does, to the class whose mean is nearest."""
    n_classes, n_features = means.shape
    weights = random_weights(n_features, hidden_units, n_classes, 2 / hidden_units**0.5, rng)
    first, first_bias, second, _ = weights
    first *= min(_MANY_FEATURES / n_features, 1) ** 0.5  # Wide data never trains this noise away.
    first += 0.75 * means.T @ second  # second @ second.T is near 4/3 of the identity.
    first_bias[:] = rng.uniform(-0.3, 0.3, hidden_units)  # Or every unit bends at the origin.
    return Network(weights, sigmoid=False)


def _repeat_small_classes(codes: np.ndarray) -> np.ndarray:
    """The rows of an epoch. Seen only once, a class of a few points would be drowned out."""
    sizes = np.bincount(codes)
    wanted = min(_SMALL_CLASS, len(codes) // np.count_nonzero(sizes))  # At most doubles the rows.
    repeats = np.maximum(wanted // sizes[codes], 1)
    return np.arange(len(codes)).repeat(repeats)
