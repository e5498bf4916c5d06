"""Merges and levels as trees that `pqa` takes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fastpqa._data.tree import Tree
from fastpqa._support.seeding import derive_seed


def as_linkage(merges: np.ndarray, linked: np.ndarray, seed: int) -> np.ndarray:
    """The SciPy linkage matrix of merges among the `linked` nodes. The other nodes join last,
    and a merge's height is its rank."""
    n, joined = len(linked), np.flatnonzero(linked)[merges].tolist()
    rng = np.random.default_rng(derive_seed(seed, "isolated"))
    joined += [[joined[-1][0], node] for node in rng.permutation(np.flatnonzero(~linked))]
    clusters, sizes, rows = list(range(n)), [1] * n, []
    for step, (kept, absorbed) in enumerate(joined):
        sizes[kept] += sizes[absorbed]
        rows.append((clusters[kept], clusters[absorbed], step + 1, sizes[kept]))
        clusters[kept] = n + step
    return np.array(rows, dtype=np.float64)


def nest(levels: Sequence[np.ndarray], names: pd.Index, seed: int) -> Tree:
    """The tree of nested partitions, given from coarse to fine. A group's height is the rank of
    its level, and its children are drawn in random order, so that the nodes' own does not leak."""
    n = len(names)
    # The subtrees that have no parent yet, and a leaf of each.
    tops = leaves = np.random.default_rng(derive_seed(seed, "tree")).permutation(n)
    children, counts = [], []
    heights: list[int] = []
    for height, labels in enumerate([*levels[::-1], np.zeros(n, int)], 1):
        groups = labels[leaves]
        order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
        children.append(tops[order][np.repeat(sizes > 1, sizes)])
        counts.append(sizes[sizes > 1])
        firsts = order[sizes.cumsum() - sizes]
        tops, leaves = tops[firsts], leaves[firsts]
        tops[sizes > 1] = n + len(heights) + np.arange(len(counts[-1]))
        heights += [height] * len(counts[-1])
    ends = np.concatenate(counts).cumsum()
    return Tree(np.concatenate(children).astype(np.uint32), ends, np.array(heights, float), names)
