"""An exactly uniform shuffle at about two cycles an item, and the plain sampler on it.

Items are shuffled within groups that lie one after another. `ends` says where each group ends.
"""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.intrinsics import CACHE_LINE, aligned, rarely
from fastpqa._kernels.jit import helper, inline, kernel
from fastpqa._kernels.random import HALF, LOW_HALF, STEP, below, open_stream, scramble
from fastpqa._kernels.tally import CHUNK, append_classes, new_tally, report, restart

# Loops run over whole vectors of this many items, so that no scalar remainder loop is entered.
_VECTOR = 16
# Groups this small, such as the children of a node, are quicker without vectors.
_FEW = 8


class Shuffler(NamedTuple):
    stream: np.ndarray
    words: np.ndarray  # uint64 (CHUNK / 2,)
    halves: np.ndarray  # the same memory as uint32
    pairs: np.ndarray  # uint64 (CHUNK / 2,)
    picks: np.ndarray  # the same memory as uint32


@kernel
def new_shuffler() -> Shuffler:
    stream, length = np.empty(2, np.uint64), CHUNK // 2 + CACHE_LINE
    words, pairs = aligned(np.empty(length, np.uint64)), aligned(np.empty(length, np.uint64))
    return Shuffler(stream, words, words.view(np.uint32), pairs, pairs.view(np.uint32))


@kernel
def draw_by_copies(
    sizes: np.ndarray,
    items: np.ndarray,
    settled: int,
    urn: np.ndarray,
    renumber: bool,
    seed: int,
    first_draw: int,
    out: np.ndarray,
) -> None:
    """Fill each row of `out` as `report` does, from a shuffled copy of `items`.

    The first `settled` items are alike.
    """
    shuffler, tally = new_shuffler(), new_tally(sizes.size, urn)
    for draw in range(len(out)):
        open_stream(shuffler.stream, seed, first_draw + draw)
        for i in range(items.size):
            urn[i] = items[i]
        shuffle(shuffler, urn, (urn.size,), (settled,))
        restart(tally, renumber)
        append_classes(tally, urn)
        report(tally, sizes, out[draw])


@helper
def shuffle(
    shuffler: Shuffler, items: np.ndarray, ends: np.ndarray, settled: np.ndarray | None
) -> None:
    """Fisher-Yates. The first `settled[g]` items of group g are alike, and so need no turn."""
    start = 0
    for g in range(len(ends)):
        group, done = items[start : ends[g]], 1 if settled is None else settled[g]
        if group.size <= _FEW:
            for i in range(done, group.size):
                _swap(group, i, below(shuffler.stream, i + 1))
        else:
            for first in range(done, group.size, CHUNK):
                count = min(CHUNK, group.size - first)
                _pick(shuffler, count, first + 1)
                for i in range(count):
                    _swap(group, first + i, np.int64(shuffler.picks[i]))
        start = ends[g]


@inline
def _swap(items: np.ndarray, i: int, j: int) -> None:
    here, there = np.uint64(i), np.uint64(j)
    items[here], items[there] = items[there], items[here]


@inline
def fill_words(shuffler: Shuffler, count: int) -> None:
    stream, words = shuffler.stream, shuffler.words
    counter, key = stream[0], stream[1]
    for i in range((count + 2 * _VECTOR - 1) // (2 * _VECTOR) * _VECTOR):
        counter += STEP
        words[i] = scramble(counter, key)
    stream[0] = counter


@inline
def draw_ranks(shuffler: Shuffler, ranks: np.ndarray, count: int, bound: int) -> None:
    """ranks[i] = below(bound) for i below `count`, in vector lanes."""
    fill_words(shuffler, count)
    halves, least_leftover = shuffler.halves, np.uint32(0xFFFFFFFF)
    for lane in range(count):
        product = np.uint64(halves[lane]) * np.uint32(bound)
        ranks[lane] = product >> HALF
        least_leftover = min(least_leftover, np.uint32(product))
    if rarely(least_leftover < bound):
        for lane in range(count):
            if np.uint32(halves[lane] * bound) < 2**32 % bound:
                ranks[lane] = below(shuffler.stream, bound)


@inline
def _pick(shuffler: Shuffler, count: int, least_bound: int) -> None:
    """picks[i] = below(least_bound + i), in vector lanes, two from each word."""
    fill_words(shuffler, count)
    stream, words, halves, pairs, picks = shuffler
    least_leftover = ~np.uint64(0)
    for i in range((count + 2 * _VECTOR - 1) // (2 * _VECTOR) * _VECTOR):
        even = (words[i] & LOW_HALF) * np.uint32(least_bound + 2 * i)
        odd = (words[i] >> HALF) * np.uint32(least_bound + 2 * i + 1)
        pairs[i] = even >> HALF | odd & ~LOW_HALF
        least_leftover = min(least_leftover, even << HALF, odd << HALF)
    if rarely(least_leftover >> HALF < np.uint64(least_bound + count)):
        for i in range(count):
            bound = least_bound + i
            leftover = np.uint32(halves[i] * bound)
            if rarely(leftover < bound) and leftover < 2**32 % bound:
                picks[i] = below(stream, bound)
