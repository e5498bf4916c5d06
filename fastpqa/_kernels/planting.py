"""Sorted vectors with a share of their items shuffled among their own positions."""

import numpy as np

from fastpqa._kernels.contingency import cell, fill_tables, set_rims
from fastpqa._kernels.jit import ZERO, helper, kernel
from fastpqa._kernels.piles import deal, new_dealer
from fastpqa._kernels.random import below, open_stream
from fastpqa._kernels.table import Desk, add_table, append_pile, draw_tables, new_desk
from fastpqa._kernels.tally import (
    Tally,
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
    tally, stream = new_tally(sizes.size, urn), np.empty(2, np.uint64)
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
        _keep_codes(tally, code_of, first_draw + draw - first_kept)


@kernel
def plant_by_piles(
    sizes: np.ndarray,
    ends: np.ndarray,
    share: float,
    code_of: np.ndarray,
    first_kept: int,
    grain: int,
    cell_cost: float,
    n_notes: int,
    urn: np.ndarray,
    renumber: bool,
    seed: int,
    first_draw: int,
    out: np.ndarray,
) -> None:
    """As `plant_noise` for one share, without ever writing the whole vector.

    Draw how many of each class leave its block, and how many of those land in each block. A block
    is then a uniform arrangement of its pile. `cell_cost` is that of one cell of a table, in items.
    """
    k, draw, notes = sizes.size, 0, np.empty(n_notes, np.int64)
    dealer, tally, classes = new_dealer(urn, k, grain), new_tally(k, urn), np.empty(k, np.uint32)
    desk, piles = new_desk(dealer.shuffler.stream, k), np.empty((2, k), np.int64)
    moves = np.empty((k + 2) ** 2, np.int32)
    while draw < len(out):
        open_stream(desk.stream, seed, first_draw + draw)
        restart(tally, renumber)
        first, start, had_room, n_waiting = 0, 0, True, ZERO
        for end in ends:
            width, length = ZERO, 0
            while length < end - start:
                classes[width] = first + width
                width, length = width + 1, length + sizes[first + width]
            whole, leave, pile = sizes[first : first + width], piles[0, :width], piles[1, :width]
            _draw_moves(desk, whole, int(share * length + 0.5), leave, moves)
            for a in range(width):
                for b in range(width):
                    pile[b] = cell(moves, (width, width, ZERO + 1), a, b, ZERO)
                # The block's own class goes first, as its largest.
                own = pile[a] + whole[a] - leave[a]
                pile[a] = pile[0]
                pile[0] = own
                classes[a], classes[0] = first, first + a
                if 0.2 * whole[a] + 0.8 * leave[a] > cell_cost * width * width:
                    had_room &= append_pile(desk, n_waiting, tally, classes, pile, notes)
                    n_waiting += had_room
                else:
                    deal(dealer, tally, classes, pile)
                classes[0], classes[a] = first, first + a
                if n_waiting == desk.totals.shape[1] or first + a == k - 1:
                    draw_tables(desk, n_waiting)
                    for lane in range(n_waiting):
                        add_table(desk, lane, tally)
                    n_waiting = ZERO
            first, start = first + width, end
        if had_room:
            report(tally, sizes, out[draw, 0])
            _keep_codes(tally, code_of, first_draw + draw - first_kept)
            draw += 1
        else:
            notes = np.empty(2 * notes.size, np.int64)


@helper
def _draw_moves(
    desk: Desk, sizes: np.ndarray, n_moved: int, leave: np.ndarray, moves: np.ndarray
) -> None:
    """Draw how many of each class `leave`, and then the table of their blocks by classes."""
    width, one, split = sizes.size, ZERO + 1, desk.rows[:, 0]
    split[0], split[1] = n_moved, -n_moved
    for size in sizes:
        split[1] += size
    set_rims(moves, (one + 1, width, one), ZERO, split, sizes)
    fill_tables(desk.stream, desk.queue, moves, (one + 1, width, one))
    for a in range(width):
        leave[a] = cell(moves, (one + 1, width, one), ZERO, a, ZERO)
    set_rims(moves, (width, width, one), ZERO, leave, leave)
    fill_tables(desk.stream, desk.queue, moves, (width, width, one))


@helper
def _keep_codes(tally: Tally, code_of: np.ndarray, row: int) -> None:
    if len(code_of):
        for a in range(tally.code_of.size):
            code_of[row, a] = tally.code_of[a]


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
