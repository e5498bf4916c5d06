"""How well a partition matches the classes."""

import numpy as np

from fastpqa._data.hierarchy import Ties
from fastpqa._data.pairs import count_pairs
from fastpqa._data.sample import Sample
from fastpqa._kernels.ties import Groups, summarise
from fastpqa._null.expectation import expected_free_joins
from fastpqa._statistics.estimate import Estimate


def agreement(sample: Sample) -> float:
    """The harmonic mean of how pure the groups are and how whole the classes, or NaN."""
    ties = sample.neighbours
    if not (sample.layout.is_partition and isinstance(ties, Ties)):
        return np.nan
    labels, groups = (sample.labels.codes, sample.labels.sizes), (ties.groups, ties.group_sizes)
    purity, wholeness = _contiguity(*groups, *labels), _contiguity(*labels, *groups)
    return 2 / (1 / purity + 1 / wholeness) if purity > 0 and wholeness > 0 else 0.0


def _contiguity(
    groups: np.ndarray, group_sizes: np.ndarray, codes: np.ndarray, sizes: np.ndarray
) -> float:
    """That of `codes` in unordered `groups`."""
    group, classes, counts = count_pairs(groups, codes, (group_sizes.size, sizes.size))
    ends, out, n = np.cumsum(np.bincount(group)), np.empty(3), codes.size
    cells = classes.astype(codes.dtype), counts.astype(np.uint32)
    summarise(Groups(group_sizes, False, sizes.size, False), *cells, ends, out)
    return float(Estimate(out[1], n - sizes.size, expected_free_joins(n - 1, n, out[2])).score)
