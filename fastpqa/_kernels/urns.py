"""Take items from an urn of many classes without a branch.

An urn is the running sums of its counts from 0, padded with the total to whole vectors.
"""

import numpy as np

from fastpqa._kernels.intrinsics import CACHE_LINE, aligned, popcount
from fastpqa._kernels.jit import inline, kernel
from fastpqa._kernels.vectors import WIDTH, bits, load, store, where


@kernel
def new_urn(n_classes: int) -> np.ndarray:
    length = (n_classes // WIDTH + 1) * WIDTH
    return aligned(np.empty(length + CACHE_LINE, np.int32))[:length]


@inline
def fill(urn: np.ndarray, counts: np.ndarray) -> None:
    total = 0
    for a in range(urn.size):
        urn[a] = total
        total += counts[a] if a < counts.size else 0


@inline
def count(urn: np.ndarray, a: int) -> int:
    return urn[np.uint64(a + 1)] - urn[np.uint64(a)]


@inline
def take(urn: np.ndarray, rank: int) -> int:
    """Remove the item of this rank, and return its class."""
    return _take_from(urn, rank, 1)


@inline
def remove(urn: np.ndarray, a: int, n_items: int) -> None:
    _take_from(urn, urn[np.uint64(a)], n_items)


@inline
def _take_from(urn: np.ndarray, rank: int, n_items: int) -> int:
    a = -1
    for first in range(0, urn.size, WIDTH):
        sums = load(urn, first)
        a += popcount(np.uint64(bits(sums <= rank)))
        store(urn, first, where(sums <= rank, sums, sums - n_items))
    return a
