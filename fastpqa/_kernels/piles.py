"""The shuffle sampler for large classes: write an arrangement out one cached pile at a time.

A *pile* is a count of items for each class. Sending every item left or right by a fair coin and
then shuffling both sides is a uniform shuffle (Rao 1961, Sandelius 1962). On counts the coin
flips are popcounts, so halving costs next to nothing and a long vector never has to exist.
"""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.intrinsics import popcount
from fastpqa._kernels.jit import helper, inline, kernel
from fastpqa._kernels.random import STEP, open_stream, scramble
from fastpqa._kernels.shuffle import Shuffler, new_shuffler, shuffle
from fastpqa._kernels.tally import (
    SEEN,
    Tally,
    append_classes,
    append_codes,
    new_tally,
    report,
    restart,
)

# Piles waiting at once: far more than the 21 halvings that 2e9 items need.
_DEPTH = 48
# Runs are written this many items at a time, so an urn has as many to spare at its end.
_SPARE = 32


class Dealer(NamedTuple):
    shuffler: Shuffler
    urn: np.ndarray
    waiting: np.ndarray  # int64 (_DEPTH, k)
    grain: int  # A pile with more than this many items a class is worth halving.


def urn_length(n_classes: int, grain: int) -> int:
    return longest_pile.py_func(n_classes, grain, True) + _SPARE  # type: ignore[attr-defined]


@inline
def longest_pile(n_classes: int, grain: int, numbered: bool) -> int:
    """Numbered piles need only fit the cache. Others shrink, to spare most items the lookup."""
    return grain * max(n_classes, 2 * grain if numbered else grain // 16 + 1)


@kernel
def new_dealer(urn: np.ndarray, n_classes: int, grain: int) -> Dealer:
    return Dealer(new_shuffler(), urn, np.empty((_DEPTH, n_classes), np.int64), grain)


@kernel
def draw_by_piles(
    sizes: np.ndarray,
    classes: np.ndarray,
    grain: int,
    urn: np.ndarray,
    renumber: bool,
    seed: int,
    first_draw: int,
    out: np.ndarray,
) -> None:
    """Fill each row of `out` as `report` does. `classes` lists the classes, largest first."""
    dealer, tally = new_dealer(urn, sizes.size, grain), new_tally(sizes.size, urn)
    pile = np.empty(sizes.size, np.int64)
    for a in range(sizes.size):
        pile[a] = sizes[classes[a]]
    for draw in range(len(out)):
        open_stream(dealer.shuffler.stream, seed, first_draw + draw)
        restart(tally, renumber)
        deal(dealer, tally, classes, pile)
        report(tally, sizes, out[draw])


@helper
def deal(dealer: Dealer, tally: Tally, classes: np.ndarray, pile: np.ndarray) -> None:
    """Append a random arrangement of `pile[a]` items of each `classes[a]`."""
    shuffler, urn, waiting, grain = dealer
    depth = 0
    while True:
        length = 0
        for a in range(pile.size):
            length += pile[a]
        numbered = _is_numbered(tally, classes, pile)
        while length > longest_pile(pile.size, grain, numbered):
            length = _halve(shuffler.stream, pile, waiting[depth + 1], waiting[depth])
            depth += 1
            pile = waiting[depth]
        if length:
            _lay_out(urn, classes, pile, tally.code_of, numbered)
            shuffle(shuffler, urn, (length,), pile)
            if numbered:
                append_codes(tally.totals, urn[:length])
            else:
                append_classes(tally, urn[:length])
        if not depth:
            return
        depth -= 1
        pile = waiting[depth]


@inline
def _is_numbered(tally: Tally, classes: np.ndarray, pile: np.ndarray) -> bool:
    if tally.totals[SEEN] < tally.code_of.size:
        for a in range(pile.size - 1, -1, -1):
            if (pile[a] > 0) & (tally.code_of[classes[a]] < 0):
                return False
    return True


@helper
def _halve(stream: np.ndarray, pile: np.ndarray, left: np.ndarray, right: np.ndarray) -> int:
    """Split `pile` by a coin flip for each item, and return the length of `left`."""
    counter, key = stream[0], stream[1]
    length = 0
    for a in range(pile.size):
        count = pile[a]
        counter += STEP
        heads = popcount(scramble(counter, key) & np.uint64(~(-1 << (count & 63))))
        for _ in range(count >> 6):
            counter += STEP
            heads += popcount(scramble(counter, key))
        left[a], right[a] = heads, count - heads
        length += heads
    stream[0] = counter
    return length


@helper
def _lay_out(
    urn: np.ndarray, classes: np.ndarray, pile: np.ndarray, code_of: np.ndarray, as_codes: bool
) -> None:
    end = 0
    for a in range(pile.size):
        value = np.int64(code_of[classes[a]]) if as_codes else np.int64(classes[a])
        run = urn[end:]
        for i in range((pile[a] + _SPARE - 1) & -_SPARE):
            run[i] = value
        end += pile[a]
