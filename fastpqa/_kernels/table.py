"""The table sampler: draw how often each class follows each other, not the arrangement itself.

docs/engine.md explains why the result has exactly the distribution of a shuffle.
"""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels import urns
from fastpqa._kernels.contingency import cell, fill_tables, set_rims, tables_at_once
from fastpqa._kernels.hypergeometric import new_queue
from fastpqa._kernels.jit import ZERO, helper, inline, kernel
from fastpqa._kernels.random import below, open_stream
from fastpqa._kernels.tally import (
    JOINS,
    POOL,
    SEEN,
    SQUARED_STEPS,
    Tally,
    add_pairs,
    append_ends,
    report,
    restart,
)

_CODES, _ROWS, _COLUMNS = range(3)


class Desk(NamedTuple):
    """Scratch space, where the margins of several tables wait to be filled in together."""

    stream: np.ndarray
    queue: np.ndarray
    urn: np.ndarray  # of the items that are left
    unseen: np.ndarray  # an urn of those whose class has no code yet
    margins: np.ndarray  # int32 (3, k, tables)
    sums: np.ndarray  # room for `fill_tables`
    rows: np.ndarray  # int64 (2, k)
    totals: np.ndarray  # int64 (2, tables), the squared steps and joins of each table


@kernel
def new_desk(stream: np.ndarray, k: int) -> Desk:
    n_tables = tables_at_once(k, k)
    return Desk(
        stream,
        new_queue(),
        urns.new_urn(k),
        urns.new_urn(k),
        np.empty((3, k, n_tables), np.int32),
        np.empty((k + 1) ** 2 * n_tables, np.int32),
        np.empty((2, k), np.int64),
        np.empty((2, n_tables), np.int64),
    )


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
    """Fill each row of `out` as `report` does. `classes` lists the classes, largest first.

    A block of draws has one stream, and is computed whole.
    """
    k, lanes = sizes.size, tables_at_once(sizes.size, sizes.size)
    desk, pile = new_desk(np.empty(2, np.uint64), k), np.empty(k, np.int64)
    totals, code_of = np.empty((lanes, POOL + 1)), np.empty((lanes, k), np.int32)
    for a in range(k):
        pile[a] = sizes[classes[a]]
    start = first_draw - first_draw % lanes
    while start < first_draw + len(out):
        open_stream(desk.stream, seed, start)
        had_room = True
        for lane in range(lanes):
            tally = Tally(totals[lane], code_of[lane], classes, classes)
            restart(tally, renumber)
            had_room &= append_pile(desk, lane, tally, classes, pile, notes)
        if not had_room:
            notes = np.empty(2 * notes.size, notes.dtype)
            continue
        draw_tables(desk, lanes)
        for lane in range(max(0, first_draw - start), min(lanes, first_draw + len(out) - start)):
            tally = Tally(totals[lane], code_of[lane], classes, classes)
            add_table(desk, lane, tally)
            report(tally, sizes, out[start + lane - first_draw])
        start += lanes


@helper
def append_pile(
    desk: Desk, lane: int, tally: Tally, classes: np.ndarray, pile: np.ndarray, notes: np.ndarray
) -> bool:
    """Append a random arrangement of `pile`, except for a table that is left waiting in `lane`.

    The first class of the pile is its *hub*, and should be its largest. The stretches between the
    hub's items come in any order alike, so those that bring a new class can be drawn on their own.
    Returns False if `notes` ran out of room.
    """
    stream, urn, unseen, last = desk.stream, desk.urn, desk.unseen, ZERO - 1
    for a in range(pile.size):
        desk.rows[0, a] = pile[a] * (tally.code_of[classes[a]] < 0)
    urns.fill(urn, pile)
    urns.fill(unseen, desk.rows[0, : pile.size])
    while unseen[-1] and (last or 2 * unseen[-1] > urn[1]):
        last = urns.take(urn, below(stream, np.int64(urn[-1])))
        _append_item(desk, tally, classes, last)
    if not unseen[-1]:
        _append_ends(desk, lane, tally, classes[: pile.size])
        return True

    # The items after the last of the hub go first in `written`, backward. The rest is a cycle.
    written, waiting, n_waiting = notes[: notes.size // 2], notes[notes.size // 2 :], 0
    end = n_last = _walk_to_hub(desk, written, ZERO)
    while end < written.size and unseen[-1] + n_waiting:
        # A stretch is the next with a new class if the first unseen item in it is picked.
        rank = below(stream, unseen[-1] + n_waiting)
        if rank < unseen[-1]:
            start, picked = end, urns.take(unseen, rank)
            urns.remove(urn, picked, 1)
            middle = _walk_to_hub(desk, written, start)
            if middle + 1 >= written.size:
                return False
            for i in range((middle - start) // 2):
                low, high = start + i, middle - 1 - i
                written[low], written[high] = written[high], written[low]
            written[middle] = picked
            urns.remove(urn, ZERO, 1)
            end = _walk_to_hub(desk, written, middle + 1) + 1
            if end >= written.size:
                return False
            written[end - 1] = 0
            waiting[n_waiting], n_waiting = start, n_waiting + 1
            if _first_unseen(tally, classes, written, start) < middle:
                continue
        else:
            start = waiting[rank - unseen[-1]]
        while written[start]:
            _number(desk, tally, classes, written[start])
            start += 1
        n_kept = 0
        for start in waiting[:n_waiting]:
            waiting[n_kept] = start
            n_kept += written[_first_unseen(tally, classes, written, start)] != 0
        n_waiting = n_kept
    if end >= written.size:
        return False
    for i in range(n_last, end):
        _append_item(desk, tally, classes, written[i])
    urns.remove(urn, ZERO, 1)
    _append_ends(desk, lane, tally, classes[: pile.size])
    _append_item(desk, tally, classes, ZERO)
    for i in range(n_last - 1, -1, -1):
        _append_item(desk, tally, classes, written[i])
    return True


@inline
def _number(desk: Desk, tally: Tally, classes: np.ndarray, place: int) -> int:
    """The code of the class at this place in the pile, which is the next if it has none."""
    a = classes[np.uint64(place)]
    if tally.code_of[a] < 0:
        tally.code_of[a] = tally.totals[SEEN]
        tally.totals[SEEN] += 1
        urns.remove(desk.unseen, place, urns.count(desk.unseen, place))
    return np.int64(tally.code_of[a])  # type: ignore[return-value]


@inline
def _append_item(desk: Desk, tally: Tally, classes: np.ndarray, place: int) -> None:
    code = _number(desk, tally, classes, place)
    append_ends(tally.totals, code, code)


@inline
def _walk_to_hub(desk: Desk, written: np.ndarray, end: int) -> int:
    """Move random items to `written` until one of the hub, which stays. Returns the new `end`."""
    urn, length, n_hub = desk.urn, np.int64(desk.urn[-1]), desk.urn[1]
    while end < written.size:
        rank = below(desk.stream, length)
        if rank < n_hub:
            break
        written[end] = place = urns.take(urn, rank)
        if urns.count(desk.unseen, place):
            urns.remove(desk.unseen, place, 1)
        end, length = end + 1, length - 1
    return end


@inline
def _first_unseen(tally: Tally, classes: np.ndarray, written: np.ndarray, start: int) -> int:
    """Where in a stretch that is, or else where the hub ends it."""
    while written[start] and tally.code_of[classes[written[start]]] >= 0:
        start += 1
    return start


@helper
def _append_ends(desk: Desk, lane: int, tally: Tally, classes: np.ndarray) -> None:
    """Of an arrangement of the urn, append the ends and what follows each class's last item.

    Those pairs form a tree on the classes. Its Prüfer code is one item fewer than there are
    classes. What follows every other item is the rest of the urn, dealt at random: the table.
    """
    urn, margins, children, parents = desk.urn, desk.margins, desk.rows[0], desk.rows[1]
    length, width = np.int64(urn[-1]), 0
    for a in range(margins.shape[1]):
        size = urns.count(urn, a)
        margins[_CODES, a, lane] = tally.code_of[classes[a]] if size else 0
        margins[_ROWS, a, lane], children[a] = max(size - 1, 0), size == 0
        width += size > 0
    for i in range(width):
        parents[i] = urns.take(urn, below(desk.stream, length - i))
        children[parents[i]] += i < width - 1
    leaf, codes = 0, margins[_CODES, :, lane]
    for i in range(width):
        while children[leaf]:
            leaf += 1
        if i == width - 1:
            append_ends(tally.totals, np.int64(codes[parents[i]]), np.int64(codes[leaf]))
            break
        add_pairs(tally.totals, np.int64(codes[leaf]), np.int64(codes[parents[i]]), 1)
        children[leaf] = 1  # Joined, so never a leaf again.
        children[parents[i]] -= 1
        leaf = min(leaf, parents[i])
    for a in range(margins.shape[1]):
        margins[_COLUMNS, a, lane] = urns.count(urn, a)


@helper
def draw_tables(desk: Desk, n_tables: int) -> None:
    """Fill in the tables that wait in the first lanes, and total each one's pairs."""
    margins, sums, squares, joins = desk.margins, desk.sums, desk.totals[0], desk.totals[1]
    width = ZERO
    for a in range(margins.shape[1]):
        for t in range(n_tables):
            width = a + 1 if margins[_ROWS, a, t] | margins[_COLUMNS, a, t] else width
    shape = width, width, n_tables
    for t in range(n_tables):
        set_rims(sums, shape, t, margins[_ROWS, :, t], margins[_COLUMNS, :, t])
        squares[t] = joins[t] = 0
    fill_tables(desk.stream, desk.queue, sums, shape)
    for a in range(width):
        for b in range(width):
            left, right = margins[_CODES, a], margins[_CODES, b]
            for t in range(n_tables):  # At most 2e9 pairs, and steps far below 2**16.
                squares[t] += cell(sums, shape, a, b, t) * (left[t] - right[t]) ** 2
        for t in range(n_tables):
            joins[t] += cell(sums, shape, a, a, t)


@inline
def add_table(desk: Desk, lane: int, tally: Tally) -> None:
    tally.totals[SQUARED_STEPS] += desk.totals[0, lane]
    tally.totals[JOINS] += desk.totals[1, lane]
