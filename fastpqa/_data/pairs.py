"""Count pairs of codes."""

from typing import NamedTuple

import numpy as np


class Pairs(NamedTuple):
    """The pairs that occur, in sorted order. All three arrays are int64."""

    left: np.ndarray
    right: np.ndarray
    counts: np.ndarray


def count_pairs(left: np.ndarray, right: np.ndarray, n_left: int, n_right: int) -> Pairs:
    keys: np.ndarray = left.astype(np.uint32 if n_left * n_right < 2**32 else np.int64)
    keys *= n_right
    keys += right
    if n_left * n_right <= keys.size:
        counts = np.bincount(keys)
        keys = np.flatnonzero(counts)
        counts = counts[keys]
    else:
        keys, counts = np.unique(keys, return_counts=True)
    return Pairs(*np.divmod(keys.astype(np.int64), n_right), counts)


def count_neighbours(codes: np.ndarray, n_codes: int) -> Pairs:
    """How often two codes are adjacent, either way round. The lower code is on the left."""
    head, tail = codes[:-1], codes[1:]
    return count_pairs(np.minimum(head, tail), np.maximum(head, tail), n_codes, n_codes)
