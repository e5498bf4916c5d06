"""Points that are stored dense or sparse, and read a dense block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.sparse import coo_array, csr_array

Matrix: TypeAlias = np.ndarray | csr_array

# Short enough for Ctrl-C to act between two calls of a kernel.
_PRODUCTS_PER_BLOCK = 2**25


@dataclass(frozen=True)
class Rows:
    """The points `values + offset`. Only sparse values have an offset, which keeps them sparse."""

    values: Matrix
    offset: np.ndarray | float = 0.0

    def __len__(self) -> int:
        return self.values.shape[0]

    @property
    def n_features(self) -> int:
        return self.values.shape[1]

    def subset(self, rows: np.ndarray) -> "Rows":
        return Rows(self.values[rows], self.offset)

    def times(self, factor: float) -> "Rows":
        return Rows(self.values * factor, self.offset * factor)

    def dense(self, rows: np.ndarray | slice) -> np.ndarray:
        if not isinstance(self.values, np.ndarray):
            return self.values[rows].toarray() + self.offset
        return self.values[rows] if isinstance(rows, slice) else self.values.take(rows, axis=0)

    def blocks(self, products_per_row: int) -> Iterator[tuple[slice, np.ndarray]]:
        return ((block, self.dense(block)) for block in row_blocks(len(self), products_per_row))

    def class_means(self, codes: np.ndarray, n_classes: int) -> np.ndarray:
        """The mean point of each class, or zeros for a class with no points."""
        sizes = np.bincount(codes, minlength=n_classes)
        entries = (1 / sizes[codes]).astype(self.values.dtype), (codes, np.arange(len(codes)))
        means = coo_array(entries, shape=(n_classes, len(codes))) @ self.values
        return Rows(means, self.offset).dense(slice(None)) * (sizes > 0)[:, np.newaxis]


def row_blocks(n_rows: int, products_per_row: int) -> list[slice]:
    step = max(1, _PRODUCTS_PER_BLOCK // products_per_row)
    return [slice(start, start + step) for start in range(0, n_rows, step)]
