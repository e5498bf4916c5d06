"""The network that decides the overlap: its weights, its predictions and one epoch's work."""

import math
from dataclasses import dataclass, field

import numpy as np

from fastpqa._kernels.intrinsics import CACHE_LINE
from fastpqa.hybrid._kernels import Weights, descend, evaluate
from fastpqa.hybrid._rows import Rows, row_blocks


@dataclass
class Network:
    weights: Weights
    sigmoid: bool
    loss_curve: list[float] = field(default_factory=list)

    def probabilities(self, points: Rows) -> np.ndarray:
        outputs = np.empty((len(points), len(self.weights[-1])), np.float32)
        for block, values in points.blocks(self._products_per_row):
            evaluate(self.weights, self.sigmoid, values, outputs[block])
        return outputs / outputs.sum(axis=1, keepdims=True, dtype=np.float64)

    def run_epoch(
        self, points: Rows, codes: np.ndarray, rows: np.ndarray, rates: np.ndarray
    ) -> None:
        """Step once for each of `rows`, each at its rate, and record the mean squared error."""
        squared_error = 0.0
        for block in row_blocks(len(rows), self._products_per_row):
            # Gathering in bulk lets the cache misses overlap, which they cannot between steps.
            batch = points.dense(rows[block]), codes[rows[block]]
            squared_error += descend(self.weights, self.sigmoid, *batch, rates[block])
        self.loss_curve.append(squared_error / (len(rows) * len(self.weights[-1])))

    @property
    def _products_per_row(self) -> int:
        return self.weights[0].size + self.weights[2].size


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
    memory = np.empty(n_bytes + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + n_bytes].view(np.float32).reshape(shape)
