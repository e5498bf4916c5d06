"""Windows: the labels of one item in a whole block of draws, side by side in memory.

A stratum's labels lie round a cycle, and draw s gives the item at place p the label at p + s. A
stratum too small for that has a row of independent shuffles for each item. Either way, item i has
its labels at `buffer[offsets[i] : offsets[i] + lanes]`. docs/engine.md says why this is exact.
"""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.intrinsics import aligned, rarely
from fastpqa._kernels.jit import ZERO, helper, kernel
from fastpqa._kernels.random import open_stream
from fastpqa._kernels.shuffle import Shuffler, draw_ranks, new_shuffler, shuffle
from fastpqa._kernels.tally import (
    FIRST,
    JOINS,
    LAST,
    POOL,
    SQUARED_STEPS,
    Tally,
    append_classes,
    correlation,
    new_tally,
    restart,
)
from fastpqa._kernels.vectors import (
    DEPTH,
    WIDTH,
    as_lanes,
    bits,
    load,
    pick,
    store,
    transpose,
    where,
)

_UNSEEN = 255
# This many squared steps between 64 codes fit 16 bits.
_RUN = 16
# Up to this many rows, a pass over each beats going lane by lane.
_FEW_ROWS = 40


class Cycles(NamedTuple):
    ends: np.ndarray  # of the strata, among the items
    starts: np.ndarray  # of the strata in the buffer, and then its length
    shortest: int  # Smaller strata are written out.
    lanes: int


@kernel
def place_items(cycles: Cycles, offsets: np.ndarray) -> None:
    """Write the offset of each place. Shuffling those within strata gives the items theirs."""
    start = 0
    for s, end in enumerate(cycles.ends):
        step, places = 1 if end - start >= cycles.shortest else cycles.lanes, offsets[start:end]
        for i in range(places.size):
            places[i] = cycles.starts[s] + i * step
        start = end


@kernel
def fill_block(
    cycles: Cycles, items: np.ndarray, seed: int, block: int, buffer: np.ndarray
) -> None:
    """Fill `buffer` from a fresh shuffle of `items`, which lie stratum by stratum."""
    shuffler, ranks, start = new_shuffler(), np.empty(cycles.lanes, np.uint32), 0
    open_stream(shuffler.stream, seed, block)
    for s, end in enumerate(cycles.ends):
        source, target = items[start:end], buffer[cycles.starts[s] : cycles.starts[s + 1]]
        if source.size < cycles.shortest:
            _write_out(shuffler, source, ranks, target)
        else:
            for i in range(source.size):
                target[i] = source[i]
            shuffle(shuffler, target, (source.size,), None)
            for i in range(source.size, target.size):
                target[i] = target[i - source.size]
        start = end


@helper
def _write_out(shuffler: Shuffler, items: np.ndarray, ranks: np.ndarray, rows: np.ndarray) -> None:
    """Inside-out Fisher-Yates, in every lane at once."""
    lanes = ranks.size
    for i in range(items.size):
        if i:
            draw_ranks(shuffler, ranks, lanes, i + 1)
        if i > _FEW_ROWS:
            row, item = rows[i * lanes :], items[i]
            for lane in range(lanes):
                other = np.uint64(ranks[lane] * lanes + lane)
                row[lane] = rows[other]
                rows[other] = item
            continue
        for first in range(0, lanes, WIDTH):
            rank, new = as_lanes(load(ranks, first), np.uint8), as_lanes(items[i], rows)
            last = new
            for j in range(i):
                earlier = load(rows, j * lanes + first)
                store(rows, j * lanes + first, where(rank == j, new, earlier))
                last = where(rank == j, earlier, last)
            store(rows, i * lanes + first, last)


@kernel
def put_in_lane(
    cycles: Cycles, offsets: np.ndarray, values: np.ndarray, lane: int, buffer: np.ndarray
) -> None:
    """Make one lane of a filled `buffer` give each item its own value."""
    shifted, start = buffer[lane:], 0
    for i in range(values.size):
        shifted[offsets[i]] = values[i]
    for s, end in enumerate(cycles.ends):
        size, cycle = end - start, buffer[cycles.starts[s] : cycles.starts[s + 1]]
        if size >= cycles.shortest:
            for i in range(cycles.lanes):
                if i < lane:
                    cycle[i] = cycle[i + size]
                else:
                    cycle[i + size] = cycle[i]
        start = end


@kernel
def chain_by_selects(
    buffer: np.ndarray,
    offsets: np.ndarray,
    sizes: np.ndarray,
    renumber: bool,
    depth: tuple,
    out: np.ndarray,
) -> None:
    """Fill `out` (WIDTH, 2) with rho and joins, for up to `2 ** len(depth)` <= 64 classes."""
    table = aligned(np.empty(WIDTH * (1 + (1 << len(depth))), np.uint8))
    seen, sums = np.zeros(WIDTH, np.uint8), np.zeros((4, WIDTH), np.uint64)
    for i in range(WIDTH * sizes.size):
        table[i] = _UNSEEN if renumber else i // WIDTH
    _number_new(buffer[offsets[0] :], table, seen)
    previous = pick(table, load(buffer, offsets[0]), depth)
    store(sums, 0, previous)
    done = 1
    while done < offsets.size:
        run, squares, joins = offsets[done : done + _RUN], as_lanes(0, np.uint16), previous * 0
        length = run.size
        for i in range(run.size):
            codes = pick(table, load(buffer, run[i]), depth)
            if rarely(bits(codes == _UNSEEN) != 0):
                length = i
                break
            step = as_lanes(where(codes <= previous, previous - codes, codes - previous), np.uint16)
            squares, joins, previous = squares + step * step, joins + (codes == previous), codes
        store(sums, 2 * WIDTH, load(sums, 2 * WIDTH) + squares)
        store(sums, 3 * WIDTH, load(sums, 3 * WIDTH) + joins)
        if length < run.size:
            _number_new(buffer[run[length] :], table, seen)
        done += length
    store(sums, WIDTH, previous)
    tally = new_tally(sizes.size, buffer)
    for lane in range(WIDTH):
        for a in range(sizes.size):
            tally.code_of[a] = table[a * WIDTH + lane]
        totals = tally.totals
        totals[FIRST], totals[LAST] = sums[0, lane], sums[1, lane]
        totals[SQUARED_STEPS], totals[POOL] = sums[2, lane], -1
        out[lane, 0], out[lane, 1] = correlation(tally, sizes), sums[3, lane]


@helper
def _number_new(window: np.ndarray, table: np.ndarray, seen: np.ndarray) -> None:
    for lane in range(WIDTH):
        if table[window[lane] * WIDTH + lane] == _UNSEEN:
            table[window[lane] * WIDTH + lane] = seen[lane]
            seen[lane] += 1


@kernel
def unroll(buffer: np.ndarray, offsets: np.ndarray, rows: np.ndarray) -> None:
    """Write each lane's values for the items at `offsets` to that lane's row."""
    whole = offsets.size - offsets.size % DEPTH
    for i in range(0, whole, DEPTH):
        transpose(buffer, offsets[i:], rows[0, i:], rows.shape[1])
    for i in range(whole, offsets.size):
        for lane in range(WIDTH):
            rows[lane, i] = buffer[offsets[i] + np.uint64(lane)]


@kernel
def chain_by_rows(
    buffer: np.ndarray,
    offsets: np.ndarray,
    sizes: np.ndarray,
    renumber: bool,
    pool: int,
    rows: np.ndarray,
    out: np.ndarray,
) -> None:
    """As `chain_by_selects` for any classes, a stretch of each lane at a time. See `POOL`."""
    totals, code_of = np.empty((WIDTH, POOL + 1)), np.empty((WIDTH, sizes.size + 2), np.int32)
    spare, stretch = new_tally(ZERO, rows), rows.shape[1] - 2 * DEPTH
    for start in range(0, offsets.size, stretch):
        part = offsets[start : start + stretch]
        unroll(buffer, part, rows)
        for lane in range(WIDTH):
            tally = Tally(totals[lane], code_of[lane], spare.buffer, spare.places)
            if not start:
                restart(tally, renumber)
                tally.totals[POOL] = pool
            # The other lanes have pushed these codes out of the cache. Fetch them in one sweep.
            touched = 0  # A prefetch hint would often be dropped.
            for a in range(0, min(sizes.size, 16 * part.size), 16):
                touched += tally.code_of[a]
            out[lane, 0] = touched
            append_classes(tally, rows[lane, : part.size])
            if start + stretch >= offsets.size:
                out[lane, 0], out[lane, 1] = correlation(tally, sizes), tally.totals[JOINS]
