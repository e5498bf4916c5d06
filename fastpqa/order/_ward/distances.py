"""Precomputed distances, square or condensed: checked, and put in an order of their own."""

import math
from functools import partial

import numpy as np

from fastpqa._kernels.random import STEP
from fastpqa.order._ward.table import Table

# Asymmetry and stray values up to this share of the largest distance are rounding.
_TOLERANCE = 1e-5
_MAX_ROUNDS = 16


def count_items(values: np.ndarray) -> int:
    if values.ndim == 2 and values.shape[0] == values.shape[1]:
        return len(values)
    if values.ndim == 1 and math.comb(n := math.isqrt(2 * len(values)) + 1, 2) == len(values):
        return n
    raise ValueError(
        "Precomputed distances must be a square matrix, or n (n - 1) / 2 values as "
        f"scipy.spatial.distance.pdist returns them, but X has shape {values.shape}."
    )


def sort_distances(table: Table, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """An order of the items that comes from their distances, and those, condensed, in it."""
    distances = _Distances(table.values)
    _check(table, distances)
    totals = _totals(distances)
    order = np.lexsort([rng.permutation(len(totals)), _fingerprints(distances, totals), totals])
    condensed = np.empty(math.comb(len(order), 2))
    start = 0
    for place, item in enumerate(order):
        later = order[place + 1 :]
        condensed[start : start + len(later)] = distances.row(item)[later]
        start += len(later)
    return order, condensed


class _Distances:
    """Reads a row at a time, so that no second matrix is needed."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self.n_items = n = count_items(values)
        items = np.arange(n)
        # Condensed, the distance between i and j > i is at offsets[i] + j.
        self.offsets = items * (2 * n - items - 3) // 2 - 1

    def sides(self, item: int) -> tuple[np.ndarray, np.ndarray]:
        """The row and the column of an item, as given."""
        if self.values.ndim == 2:
            return self.values[item], self.values[:, item].copy()
        start = self.offsets[item]
        later = self.values[start + item + 1 : start + self.n_items]
        row = np.concatenate([self.values[self.offsets[:item] + item], [0.0], later])
        return row, row

    def row(self, item: int) -> np.ndarray:
        """The distances from an item, cleared of rounding."""
        row = np.maximum(*self.sides(item), dtype=np.float64).clip(0) + 0
        row[item] = 0
        return row


def _check(table: Table, distances: _Distances) -> None:
    values = table.values
    low, high = float(values.min()), float(values.max())
    tolerance = _TOLERANCE * high

    def refuse(fault: str, has_fault: list[bool] | np.ndarray, advice: str) -> None:
        if np.any(has_fault):
            raise ValueError(f"X has {fault} for {table.name(np.array(has_fault))}. {advice}")

    every_side = partial(map, distances.sides, range(distances.n_items))
    if not math.isfinite(high - low):
        missing = [not np.isfinite(row).all() for row, _ in every_side()]
        refuse("NaN or infinite distances", missing, "Drop those items or fill in their values.")
    advice = "If X holds similarities, such as correlations, pass 1 - X."
    if low < -tolerance:
        refuse("negative distances", [row.min() < -tolerance for row, _ in every_side()], advice)
    if values.ndim == 2:
        refuse("a diagonal that is not 0", values.diagonal() > tolerance, advice)
        refuse(
            "a row that differs from its column",
            [abs(row - column).max() > tolerance for row, column in every_side()],
            "Put rows and columns in one order, and fill in both triangles.",
        )


def _totals(distances: _Distances) -> np.ndarray:
    """Each item's sum of distances, in integers, whose sum does not depend on their order."""
    n_items = distances.n_items
    largest = max(float(distances.values.max()), np.finfo(float).tiny * 2**63)
    scale = 2**62 / n_items / largest
    sums = [(distances.row(item) * scale).astype(np.int64).sum() for item in range(n_items)]
    return np.array(sums, np.uint64)


def _fingerprints(distances: _Distances, totals: np.ndarray) -> np.ndarray:
    """Tell items with equal totals apart, by hashing how far they are from which other items.

    What this leaves equal are identical items and, all but always, mirror images of each other.
    """
    prints, n_kinds = totals, 0
    for _ in range(_MAX_ROUNDS):
        _, kinds, counts = np.unique(prints, return_inverse=True, return_counts=True)
        if len(counts) == n_kinds:
            break
        n_kinds, marks, prints = len(counts), _mix(prints), prints.copy()
        for item in np.flatnonzero(counts[kinds] > 1).tolist():
            prints[item] = _mix(distances.row(item).view(np.uint64) + marks).sum()
    return prints


def _mix(words: np.ndarray) -> np.ndarray:
    for _ in range(2):
        words = (words ^ words >> 31) * STEP
    return words ^ words >> 31
