"""Put the features on comparable scales, without blowing up the noise of principal components."""

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from fastpqa.hybrid._neighbours import agreement, sample_classes
from fastpqa.hybrid._rows import Matrix, Rows

# A wild value, such as a gene seen in a single cell, may not outweigh the other features.
_MAX_SCALED = 10
# The correlation between the logarithms of a component's size and of its number is below this.
_FALLING = -0.5
# Components whose sizes differ by more come from features in different units.
_MAX_SIZE_RATIO = 100
_N_COMPARED = 500


class Scaling:
    """A fitted scikit-learn `scaler`, which this applies to sparse points too."""

    def __init__(self, raw: Matrix, codes: np.ndarray, *, scale: str, paper: bool) -> None:
        ends = [raw.min(axis=0), raw.max(axis=0)]
        low, high = np.vstack([x.toarray() if issparse(x) else x for x in ends]).astype(float)
        varies = low < high
        if paper:
            self.scaler = MinMaxScaler().fit([low, high])
            self._centre, spread = low, high - low
        else:
            self.scaler = StandardScaler(with_mean=False).fit(raw).set_params(with_mean=True)
            self._centre, spread = self.scaler.mean_, self.scaler.scale_.copy()
        self.scaler.set_output(transform="default")
        # Training teaches nothing about other values of a constant feature, so it gets a 0.
        self._factor = np.divide(1, spread, out=np.zeros(len(low)), where=varies)
        self.is_shared = scale == "shared" or (
            scale == "auto"
            and not paper
            and _look_like_components(*(x[varies] for x in (low, high, self._centre, spread)))
            and not self._sharing_mixes_classes(raw, codes)
        )
        if self.is_shared and varies.any():
            self._factor = varies / spread[varies].max()
            self.scaler.scale_[:] = spread[varies].max()

    def apply(self, raw: Matrix) -> Rows:
        if isinstance(raw, np.ndarray):
            return Rows(self._scale(raw, slice(None)))
        zero = self._scale(np.zeros(raw.shape[1], raw.dtype), slice(None))
        steps = self._scale(raw.data, raw.indices) - zero[raw.indices]
        return Rows(csr_array((steps, raw.indices, raw.indptr), raw.shape), zero)

    def _scale(self, values: np.ndarray, columns: np.ndarray | slice) -> np.ndarray:
        with np.errstate(over="ignore"):
            scaled = values - self._centre.astype(values.dtype)[columns]
            scaled *= self._factor[columns]
        return scaled.clip(-_MAX_SCALED, _MAX_SCALED, out=np.empty(values.shape, np.float32))

    def _sharing_mixes_classes(self, raw: Matrix, codes: np.ndarray) -> bool:
        """Whether neighbours agree less on one scale, by more than a standard error."""
        rows = sample_classes(codes, _N_COMPARED)[:_N_COMPARED]
        centred = Rows(raw).dense(rows) - self._centre
        loss = agreement(centred * self._factor, codes[rows]) - agreement(centred, codes[rows])
        return bool(loss.mean() > loss.std() / np.sqrt(len(rows)))


def _look_like_components(
    low: np.ndarray, high: np.ndarray, mean: np.ndarray, spread: np.ndarray
) -> bool:
    """Whether the columns mostly take both signs, and shrink from left to right.

    Components of more points than these, or corrected for batches, are not centred or
    uncorrelated, and not strictly in order.
    """
    sizes = np.hypot(mean, spread)
    if len(sizes) < 2 or np.mean((low < 0) & (high > 0)) <= 0.5:
        return False
    if not 1.01 * sizes.min() < sizes.max() < _MAX_SIZE_RATIO * np.median(sizes):
        return False
    sizes = sizes.clip(sizes.max() / _MAX_SIZE_RATIO)  # The last may be mere rounding.
    return bool(np.corrcoef(np.log([sizes, np.arange(1, len(sizes) + 1)]))[0, 1] < _FALLING)
