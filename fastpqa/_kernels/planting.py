"""Sorted vectors with a share of their items shuffled among their own positions."""

import numpy as np

from fastpqa._kernels.jit import helper, kernel
from fastpqa._kernels.random import below, open_stream
from fastpqa._kernels.tally import (
    append_classes,
    new_tally,
    report,
    restart,
)


@kernel
def plant_noise(
    sizes: np.ndarray,
    ends: np.ndarray,
    shares: np.ndarray,
    code_of: np.ndarray,
    first_kept: int,
    urn: np.ndarray,
    renumber: bool,
    seed: int,
    first_draw: int,
    out: np.ndarray,
) -> None:
    """Fill `out` (draws, shares, 3) with rho, joins and the perfect correlation.

    Items move only within the groups that stop at `ends`. One draw passes through the rising
    `shares` in turn, each adding to the last. Unless `code_of` is empty, its row i gets the code
    of each class in the last vector of draw `first_kept + i`.
    """
    tally, stream = new_tally(sizes.size), np.empty(2, np.uint64)
    chosen = np.empty(urn.size, np.uint32)
    for draw in range(len(out)):
        open_stream(stream, seed, first_draw + draw)
        start = 0
        for a in range(sizes.size):
            run, places = urn[start:], chosen[start:]
            for i in range(sizes[a]):
                run[i], places[i] = a, start + i
            start += sizes[a]
        for level in range(shares.size):
            start = 0
            for end in ends:
                done = int(shares[level - 1] * (end - start) + 0.5) if level else 0
                _stir(
                    stream, urn, chosen[start:end], done, int(shares[level] * (end - start) + 0.5)
                )
                start = end
            restart(tally, renumber)
            append_classes(tally, urn)
            report(tally, sizes, out[draw, level])
        if len(code_of):
            for a in range(sizes.size):
                code_of[first_draw + draw - first_kept, a] = tally.code_of[a]


@kernel
def mixing_ends(sizes: np.ndarray, by_neighbours: bool) -> np.ndarray:
    """`ends` for one group, or for pairs of classes. An odd last class joins the last pair."""
    ends, length = np.empty(sizes.size // 2 if by_neighbours else 1, np.int64), 0
    for a in range(sizes.size):
        length += sizes[a]
        ends[min(a // 2, ends.size - 1)] = length
    return ends


@helper
def _stir(stream: np.ndarray, urn: np.ndarray, chosen: np.ndarray, done: int, count: int) -> None:
    """The items at chosen[:done] are shuffled. Extend that to `count` random positions."""
    for i in range(done, count):
        other = np.uint64(i + below(stream, chosen.size - i))
        here = chosen[other]
        chosen[other], chosen[i] = chosen[i], here
        there = chosen[np.uint64(below(stream, i + 1))]
        urn[here], urn[there] = urn[there], urn[here]
