"""Sample weights as repeated rows. Larger gradient steps would make the network diverge."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

_MAX_GROWTH = 4
_ALWAYS_AFFORDABLE = 10_000


def training_rows(raw: Any, codes: np.ndarray, sample_weight: ArrayLike | None) -> np.ndarray:
    """Row numbers, each about as often as its weight says, and exactly for small whole weights.

    Their order comes from their values, so a row that is given twice is just one of weight 2.
    """
    direction = np.sin(np.arange(1, raw.shape[1] + 1, dtype=raw.dtype))
    order = np.lexsort([raw @ direction, codes])
    if sample_weight is None:
        return order
    weights = _checked(sample_weight, len(codes))[order]
    positive = weights[weights > 0]
    if (weights % 1).any() or weights.sum() > max(_MAX_GROWTH * len(positive), _ALWAYS_AFFORDABLE):
        weights /= max(positive.min(), positive.mean() / _MAX_GROWTH)
    # Rounding the running sum keeps each class's total to within one row.
    ends = np.floor(np.cumsum(weights) + 0.5).astype(np.intp)
    return order.repeat(np.diff(ends, prepend=0))


def _checked(sample_weight: ArrayLike, n_samples: int) -> np.ndarray:
    if (shape := np.asarray(sample_weight).shape) != (n_samples,):
        raise ValueError(
            f"sample_weight must have a number for each of the {n_samples:,} samples, but has "
            f"shape {shape}."
        )
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.min() < 0 or not weights.any():
        raise ValueError("Each sample_weight must be zero or more, and some weight above zero.")
    return weights
