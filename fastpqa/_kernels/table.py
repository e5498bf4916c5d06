"""The table sampler: draw how often each class follows each other, not the arrangement itself.

docs/engine.md explains why the result has exactly the distribution of a shuffle.
"""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.contingency import fill_table
from fastpqa._kernels.hypergeometric import new_queue
from fastpqa._kernels.jit import ZERO, helper, inline, kernel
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

_AT_ONCE = 8


class Desk(NamedTuple):
    """Scratch space."""

    stream: np.ndarray
    queue: np.ndarray
    sums: np.ndarray  # int64, room for the running sums of a k x k table
    rows: np.ndarray  # int64 (5, k)


@kernel
def new_desk(stream: np.ndarray, k: int) -> Desk:
    return Desk(stream, new_queue(), np.empty((k + 2) ** 2, np.int64), np.empty((5, k), np.int64))


@kernel
def draw_by_table(
    sizes: np.ndarray,
    classes: np.ndarray,
    notes: np.ndarray,
    renumber: bool,
    seed: int,
    first_draw: int,
    out: np.ndarray,
) -> None:
    """Fill each row of `out` as `report` does. `classes` lists the classes, largest first."""
    k, draw = sizes.size, 0
    desk, tally, pile = (
        new_desk(np.empty(2, np.uint64), k),
        new_tally(k, classes),
        np.empty(k, np.int64),
    )
    while draw < len(out):
        open_stream(desk.stream, seed, first_draw + draw)
        restart(tally, renumber)
        for a in range(k):
            pile[a] = sizes[classes[a]]
        if append_pile(desk, tally, classes, pile, notes):
            report(tally, sizes, out[draw])
            draw += 1
        else:
            notes = np.empty(2 * notes.size, notes.dtype)


@helper
def append_pile(
    desk: Desk, tally: Tally, classes: np.ndarray, pile: np.ndarray, notes: np.ndarray
) -> bool:
    """Append a random arrangement of `pile`, which is spent. False if `notes` ran out of room.

    The first class of the pile is its *hub*, and should be its largest. The stretches between the
    hub's items come in any order alike, so those that bring a new class can be drawn on their own.
    """
    stream, code_of, length, n_unseen, last = desk.stream, tally.code_of, ZERO, ZERO, ZERO - 1
    for a in range(pile.size):
        length += pile[a]
        n_unseen += pile[a] * (code_of[classes[a]] < 0)
    while n_unseen and (last or 2 * n_unseen > pile[0]):
        last, length = _take_item(stream, pile, length), length - 1
        n_unseen -= (pile[last] + 1) * _append_item(tally, classes[last])
    if not n_unseen:
        _append_table(desk, tally, classes, pile)
        return True

    # The items after the last of the hub go first in `written`, backward. The rest is a cycle.
    written, waiting = notes[: notes.size // 2], notes[notes.size // 2 :]
    end = n_last = _walk_to_hub(stream, pile, length, written, ZERO)
    length, n_waiting = length - n_last, 0
    unseen, n_listed = desk.rows[0], 0
    for a in range(pile.size):
        unseen[n_listed] = a
        n_listed += code_of[classes[a]] < 0
    while end < written.size:
        n_unseen, n_kept = ZERO, 0
        for a in unseen[:n_listed]:
            unseen[n_kept], is_unseen = a, code_of[classes[a]] < 0
            n_unseen, n_kept = n_unseen + pile[a] * is_unseen, n_kept + is_unseen
        n_listed = n_kept
        if not n_unseen + n_waiting:
            break
        # A stretch is the next with a new class if the first unseen item in it is picked.
        rank = below(stream, n_unseen + n_waiting)
        if rank < n_unseen:
            start, place = end, 0
            for a in unseen[:n_listed]:
                rank -= pile[a]
                place += rank >= 0
            picked = unseen[place]
            pile[picked] -= 1
            middle = _walk_to_hub(stream, pile, length - 1, written, start)
            if middle + 1 >= written.size:
                return False
            for i in range((middle - start) // 2):
                written[start + i], written[middle - 1 - i] = (
                    written[middle - 1 - i],
                    written[start + i],
                )
            pile[0], length, written[middle] = pile[0] - 1, length - (middle - start) - 2, picked
            end = _walk_to_hub(stream, pile, length, written, middle + 1) + 1
            if end >= written.size:
                return False
            length, written[end - 1] = length - (end - middle - 2), 0
            waiting[n_waiting], n_waiting = start, n_waiting + 1
            if _first_unseen(tally, classes, written, start) < middle:
                continue
        else:
            start = waiting[rank - n_unseen]
        while written[start]:
            _number(tally, classes[written[start]])
            start += 1
        n_kept = 0
        for start in waiting[:n_waiting]:
            waiting[n_kept] = start
            n_kept += written[_first_unseen(tally, classes, written, start)] != 0
        n_waiting = n_kept
    if end >= written.size:
        return False
    for i in range(n_last, end):
        _append_item(tally, classes[written[i]])
    pile[0] -= 1
    _append_table(desk, tally, classes, pile)
    _append_item(tally, classes[0])
    for i in range(n_last - 1, -1, -1):
        _append_item(tally, classes[written[i]])
    return True


@inline
def _number(tally: Tally, a: int) -> bool:
    """Give a class the next code, if it has none. Returns whether it is new."""
    is_new = tally.code_of[a] < 0
    if is_new:
        tally.code_of[a] = tally.totals[SEEN]
        tally.totals[SEEN] += 1
    return is_new


@helper
def _append_item(tally: Tally, a: int) -> bool:
    is_new = _number(tally, a)
    append_ends(tally.totals, np.int64(tally.code_of[a]), np.int64(tally.code_of[a]))
    return is_new


@helper
def _walk_to_hub(
    stream: np.ndarray, pile: np.ndarray, length: int, written: np.ndarray, end: int
) -> int:
    """Move random items to `written` until one of the hub, which stays. Returns the new `end`."""
    while end < written.size:
        written[end] = _take_item(stream, pile, length)
        if not written[end]:
            pile[0] += 1
            break
        end, length = end + 1, length - 1
    return end


@helper
def _first_unseen(tally: Tally, classes: np.ndarray, written: np.ndarray, start: int) -> int:
    """Where in a stretch that is, or else where the hub ends it."""
    while written[start] and tally.code_of[classes[written[start]]] >= 0:
        start += 1
    return start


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
    # Passing several classes at a time leaves fewer branches to mispredict.
    while rank >= 0 and a + _AT_ONCE <= pile.size:
        first = a
        for i in range(_AT_ONCE):
            rank -= pile[np.uint64(first + i)]
            a += rank >= 0
    while rank >= 0:
        rank -= pile[a]
        a += rank >= 0
    pile[a] -= 1
    return a
