"""How often two classes touch on average, when labels are shuffled within strata."""

import numpy as np

from fastpqa._data.neighbours import Number
from fastpqa._data.pairs import Grouping, Pairs
from fastpqa._kernels.restricted import SparseRows, sample_product


def _chance_of_pairs(links: Pairs, sizes: np.ndarray) -> Pairs:
    """The weight that two given items can expect, by their strata. `links` is that of them all."""
    s, t, weights = links
    return Pairs(s, t, weights / np.maximum(sizes[s] * (sizes[t] - (s == t)), 1))


def expected_pairs(
    members: Pairs, sizes: np.ndarray, links: Pairs, left: np.ndarray, right: np.ndarray
) -> np.ndarray:
    """For the classes `left`, in rising order, and `right`.

    `members` counts each class in each stratum, `sizes` are the strata's, and `links` has the
    weight between each two strata, counted one way round.
    """
    s, t, weights = _chance_of_pairs(links, sizes)
    k = 1 + int(max(members.left[-1], right.max(initial=0)))
    if np.array_equal(left, right):  # Then the two directions give the same.
        both_ways = _sparse_rows(s, t, 2 * weights, sizes.size)
    else:
        both_ways = _sparse_rows(np.r_[s, t], np.r_[t, s], np.r_[weights, weights], sizes.size)
    expected = sample_product(_sparse_rows(*members, k), both_ways, left, right)
    # Within a class, that counted each pair twice, and each item beside itself.
    own_weights = np.bincount(s, weights * (s == t), sizes.size)
    beside_itself = np.bincount(members.left, members.counts * own_weights[members.right], k)
    return np.where(left == right, np.maximum(expected / 2 - beside_itself[left], 0), expected)


def expected_joins(members: Pairs, sizes: np.ndarray, links: Pairs) -> float:
    classes = np.arange(members.left[-1] + 1)
    return float(expected_pairs(members, sizes, links, classes, classes).sum())


def fewest_runs(members: Pairs, across: float) -> float:
    """On a line, each class of each stratum starts a run, unless it continues one from `across`."""
    return max(1 + int(np.count_nonzero(np.diff(members.left))), members.counts.size - across)


def expected_free_joins(total: Number, size: Number, ordered_pairs: Number) -> Number:
    """`ordered_pairs` is the sum of a (a - 1) over the sizes a of the classes."""
    return ordered_pairs / size * (total / (size - 1))


def _sparse_rows(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, n: int) -> SparseRows:
    by_row = Grouping.of(rows.astype(np.uint32), np.bincount(rows, minlength=n))
    starts = np.append(0, by_row.ends)
    return SparseRows(starts, by_row.sort(columns.astype(np.uint32)), by_row.sort(1.0 * values))
