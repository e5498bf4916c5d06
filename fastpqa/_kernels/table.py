"""The table sampler: draw how often each class follows each other, not the arrangement itself.

docs/engine.md explains why the result has exactly the distribution of a shuffle.
"""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.contingency import draw_pile, fill_table
from fastpqa._kernels.hypergeometric import new_queue
from fastpqa._kernels.jit import ZERO, helper, inline, kernel, paste
from fastpqa._kernels.piles import Dealer, deal, new_dealer
from fastpqa._kernels.random import below, open_stream
from fastpqa._kernels.tally import (
    JOINS,
    SEEN,
    SQUARED_STEPS,
    Tally,
    add_pairs,
    append_ends,
    new_tally,
    report,
    restart,
)


class Desk(NamedTuple):
    """Scratch space."""

    stream: np.ndarray
    queue: np.ndarray
    sums: np.ndarray  # int64, room for the running sums of a k x k table
    rows: np.ndarray  # int64 (5, k)


@kernel
def draw_by_table(
    sizes: np.ndarray,
    classes: np.ndarray,
    grain: int,
    cell_cost: float,
    urn: np.ndarray,
    renumber: bool,
    seed: int,
    first_draw: int,
    out: np.ndarray,
) -> None:
    """Fill each row of `out` as `report` does.

    `cell_cost` is the time to draw one cell of a table, in items written out.
    """
    k = sizes.size
    dealer, tally = new_dealer(urn, k, grain), new_tally(k)
    stream = dealer.shuffler.stream
    desk = Desk(stream, new_queue(), np.empty((k + 1) ** 2, np.int64), np.empty((5, k), np.int64))
    piles = np.empty((3, k), np.int64)
    for draw in range(len(out)):
        open_stream(stream, seed, first_draw + draw)
        restart(tally, renumber)
        for a in range(k):
            piles[0, a] = sizes[classes[a]]
        _meet_every_class(desk, dealer, tally, classes, piles, cell_cost)
        _append_table(desk, tally, classes, piles[0])
        report(tally, sizes, out[draw])


@paste
def _meet_every_class(
    desk: Desk,
    dealer: Dealer,
    tally: Tally,
    classes: np.ndarray,
    piles: np.ndarray,
    cell_cost: float,
) -> None:
    """Append items from the pile `piles[0]` until every class has its code."""
    left, stretch, unseen = piles[0], piles[1], piles[2]
    while tally.totals[SEEN] < left.size:
        length = n_unseen = ZERO
        for a in range(left.size):
            unseen[a] = left[a] if tally.code_of[classes[a]] < 0 else 0
            length += left[a]
            n_unseen += unseen[a]
        gap, table_cost = length // n_unseen, cell_cost * tally.totals[SEEN] ** 2
        if gap <= max(table_cost, 1):
            # New classes come close together, so write a piece out and number it as it comes.
            drawn = min(length, max(gap, int(cell_cost * left.size)))
            draw_pile(desk.stream, desk.queue, desk.sums, left, drawn, stretch)
            deal(dealer, tally, classes, stretch)
            continue

        # The next new class is far off. What lies before it is all of numbered classes.
        drawn = _items_before_first(desk, n_unseen, length)
        for a in range(left.size):
            left[a] -= unseen[a]
        draw_pile(desk.stream, desk.queue, desk.sums, left, drawn, stretch)
        if drawn > table_cost:
            _append_table(desk, tally, classes, stretch)
        else:
            deal(dealer, tally, classes, stretch)
        code = int(tally.totals[SEEN])
        tally.code_of[classes[_take_item(desk.stream, unseen, n_unseen)]] = code
        tally.totals[SEEN] += 1
        append_ends(tally.totals, code, code)
        for a in range(left.size):
            left[a] += unseen[a]


@helper
def _items_before_first(desk: Desk, marked: int, length: int) -> int:
    """How many of `length` shuffled items precede the first of the `marked` ones."""
    halves, marked_in = desk.rows[0, :2], desk.rows[1, :2]
    skipped = 0
    while marked > 1:
        half = length // 2
        halves[0], halves[1] = half, length - half
        draw_pile(desk.stream, desk.queue, desk.sums, halves, marked, marked_in)
        if marked_in[0]:
            marked, length = marked_in[0], half
        else:
            skipped, length = skipped + half, length - half
    return skipped + below(desk.stream, length)


@helper
def _append_table(desk: Desk, tally: Tally, classes: np.ndarray, pile: np.ndarray) -> None:
    """Append a random arrangement of a pile of numbered classes, as its pairs."""
    stream, queue, sums, rows = desk
    codes, sizes, urn = rows[0], rows[1], rows[2]
    length = width = ZERO
    for a in range(pile.size):
        if pile[a]:
            codes[width] = tally.code_of[classes[a]]
            sizes[width] = urn[width] = pile[a]
            length += pile[a]
            width += 1
    if not width:
        return
    last = _add_last_exits(desk, tally.totals, width, length)
    first = _take_item(stream, urn, length - width + 1)
    append_ends(tally.totals, codes[first], codes[last])

    # What follows every item but the last of its class: the rest of the urn, dealt at random.
    stride = width + 1
    sums[0] = sums[width] = sums[width * stride] = 0
    for a in range(width):
        sums[a + 1] = sums[(a + 1) * stride] = 0
        sums[width * stride + a + 1] = sums[width * stride + a] + urn[a]
        sums[(a + 1) * stride + width] = sums[a * stride + width] + sizes[a] - 1
    fill_table(stream, queue, sums, width, width)
    for a in range(width):
        _add_row(tally.totals, codes[:width], a, sums[a * stride :], sums[(a + 1) * stride :])


@inline
def _add_last_exits(desk: Desk, totals: np.ndarray, width: int, length: int) -> int:
    """Add what follows each class's last item, and return the class that ends the piece.

    These pairs form a tree on the classes. Its Prüfer code is width - 1 items from the urn.
    """
    rows = desk.rows
    codes, urn, children, parents = rows[0], rows[2], rows[3], rows[4]
    for a in range(width):
        children[a] = 0
    for i in range(width - 1):
        parents[i] = _take_item(desk.stream, urn, length - i)
        children[parents[i]] += 1
    leaf = 0
    for i in range(width):
        while children[leaf]:
            leaf += 1
        if i < width - 1:
            add_pairs(totals, codes[leaf], codes[parents[i]], 1)
            children[leaf] = 1  # Joined, so never a leaf again.
            children[parents[i]] -= 1
            leaf = min(leaf, parents[i])
    return leaf


@inline
def _add_row(
    totals: np.ndarray, codes: np.ndarray, a: int, above: np.ndarray, under: np.ndarray
) -> None:
    squares = 0  # At most 2e9 pairs, and steps far below 2**16.
    for b in range(codes.size):
        squares += (under[b + 1] - under[b] - above[b + 1] + above[b]) * (codes[a] - codes[b]) ** 2
    totals[SQUARED_STEPS] += squares
    totals[JOINS] += under[a + 1] - under[a] - above[a + 1] + above[a]


@inline
def _take_item(stream: np.ndarray, pile: np.ndarray, length: int) -> int:
    """Remove one random item from a pile of `length`, and return its place in the pile."""
    rank, a = below(stream, length), 0
    while rank >= pile[a]:
        rank -= pile[a]
        a += 1
    pile[a] -= 1
    return a
