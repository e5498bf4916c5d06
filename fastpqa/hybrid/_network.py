"""The network that decides the overlap: its weights, its predictions and one epoch's work."""

import math
from dataclasses import dataclass, field

import numpy as np

from fastpqa.hybrid._blocks import row_blocks
from fastpqa.hybrid._kernels import Weights, descend, evaluate

_CACHE_LINE = 64


@dataclass
class Network:
    weights: Weights
    sigmoid: bool
    loss_curve: list[float] = field(default_factory=list)

    def probabilities(self, points: np.ndarray) -> np.ndarray:
        outputs = np.empty((len(points), len(self.weights[-1])), np.float32)
        for block in self._blocks(len(points)):
            evaluate(self.weights, self.sigmoid, points[block], outputs[block])
        return outputs / outputs.sum(axis=1, keepdims=True, dtype=np.float64)

    def classify(self, points: np.ndarray) -> np.ndarray:
        """The most probable classes, without holding all the probabilities at once."""
        codes = np.empty(len(points), np.intp)
        for block in self._blocks(len(points)):
            codes[block] = self.probabilities(points[block]).argmax(axis=1)
        return codes

    def run_epoch(
        self, points: np.ndarray, codes: np.ndarray, rows: np.ndarray, rates: np.ndarray
    ) -> None:
        """Step once for each of `rows`, each at its rate, and record the mean squared error."""
        squared_error = 0.0
        for block in self._blocks(len(rows)):
            # Gathering in bulk lets the cache misses overlap, which they cannot between steps.
            batch = points.take(rows[block], axis=0), codes[rows[block]]
            squared_error += descend(self.weights, self.sigmoid, *batch, rates[block])
        self.loss_curve.append(squared_error / (len(rows) * len(self.weights[-1])))

    def _blocks(self, n_rows: int) -> list[slice]:
        return row_blocks(n_rows, self.weights[0].size + self.weights[2].size)


def random_weights(
    n_features: int, hidden_units: int, n_classes: int, bound: float, rng: np.random.Generator
) -> Weights:
    """Matrices uniform in [-bound, bound], and biases of zero."""
    first, second = _aligned(n_features, hidden_units), _aligned(n_classes, hidden_units)
    for matrix in (first, second):
        matrix[:] = rng.uniform(-bound, bound, matrix.shape)
    return first, np.zeros(hidden_units, np.float32), second, np.zeros(n_classes, np.float32)


def _aligned(*shape: int) -> np.ndarray:
    """An empty float32 array that starts a cache line. Others take up to 45% longer to train."""
    n_bytes = 4 * math.prod(shape)
    memory = np.empty(n_bytes + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + n_bytes].view(np.float32).reshape(shape)
