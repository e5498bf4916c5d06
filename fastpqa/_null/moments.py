"""The exact mean and variance, over all shuffles, of a weighted sum over pairs of items.

Such a sum has two factors: the weight of each pair of places, and the value of each pair of items.
Each factor comes as a `Spread`, and the variance is a sum of products of their parts (Mantel 1967).
"""

import numpy as np

from fastpqa._data.neighbours import Number, Spread


def mean_and_variance(size: Number, weights: Spread, values: Spread) -> tuple[Number, Number]:
    n = np.asarray(size, float)
    of_items = weights.of_items * values.of_items / np.maximum((n - 2) ** 2 * (n - 1), 1)
    of_rest = 2 * weights.of_rest * values.of_rest / np.maximum(n * (n - 3), 1)
    return 2 * weights.total * values.total / np.maximum(n * (n - 1), 1), of_items + of_rest


def of_two_classes(size: Number, a: np.ndarray, b: np.ndarray, are_one: np.ndarray) -> Spread:
    """A value of 1 for the pairs between classes of these sizes, or within one."""
    a, b = a.astype(float), b.astype(float)
    total = np.where(are_one, a * (a - 1) / 2, a * b)
    between = a * b * ((a - b) ** 2 + (a + b) * (size - a - b))
    return Spread.of(
        size, total, total, np.where(are_one, (a - 1) ** 2 * a * (size - a), between) / size
    )


def of_joins(sizes: np.ndarray, strata: np.ndarray, counts: np.ndarray) -> Spread:
    """For each stratum, a value of 1 for pairs of one class, whose `counts` lie in `strata`."""
    total = np.bincount(strata, counts * (counts - 1.0)) / 2
    of_items = np.bincount(strata, counts * (counts - 1 - (2 * total / sizes)[strata]) ** 2)
    return Spread.of(sizes, total, total, of_items)


def of_products(values: np.ndarray, ends: np.ndarray) -> Spread:
    """For each stratum, the product of two `values`. The strata lie one after another."""
    sizes, squared = np.diff(ends, prepend=0), values * values
    s1, s2, s3, s4 = (
        np.add.reduceat(powers, ends - sizes)
        for powers in (values, squared, squared * values, squared * squared)
    )
    of_items = s1**2 * s2 - 2 * s1 * s3 + s4 - (s1**2 - s2) ** 2 / sizes
    return Spread.of(sizes, (s1**2 - s2) / 2, (s2**2 - s4) / 2, of_items)
