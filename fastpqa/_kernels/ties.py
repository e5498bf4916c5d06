"""The two statistics of a table of tie groups by classes, and random tables.

A table comes as *cells*: `counts[i]` items of `classes[i]`, group by group up to `ends`. A class
may have several cells in one group, so a vector of labels with counts of 1 is a table too.
"""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.contingency import cell, fill_tables, set_rims, tables_at_once
from fastpqa._kernels.hypergeometric import new_queue
from fastpqa._kernels.intrinsics import aligned
from fastpqa._kernels.jit import ZERO, helper, kernel
from fastpqa._kernels.random import open_stream
from fastpqa._kernels.vectors import WIDTH, as_lanes, load, store

# Up to this many classes, comparing a window with each beats counting lane by lane.
_FEW_CLASSES = 96
# This many items fit a count of one byte.
_RUN = 255


class Groups(NamedTuple):
    sizes: np.ndarray
    are_ordered: bool
    n_classes: int
    renumber: bool


@kernel
def summarise(
    groups: Groups, classes: np.ndarray, counts: np.ndarray, ends: np.ndarray, out: np.ndarray
) -> None:
    """Write the table's correlation, its mean joins, and its ordered pairs of items of a class."""
    k, n_groups = groups.n_classes, groups.sizes.size
    row, before, sizes = np.zeros(k), np.zeros(k), np.zeros(k)
    # Classes go by the dictionary order of their columns, and share a rank while those are equal.
    ranking = np.zeros((5, k + 1), np.int64)
    rank, n_tied, listed = ranking[0], ranking[1], ranking[2]
    n_tied[0], n_ranks = k, 1 if groups.renumber else k
    within = borders = 0.0
    previous = start = 0
    for g in range(n_groups):
        members, weights, n_listed = classes[start : ends[g]], counts[start : ends[g]], ZERO
        pairs = touching = 0.0
        for i in range(members.size):
            a, count = members[i], float(weights[i])
            if n_ranks < k:
                listed[n_listed] = a
                n_listed += (row[a] == 0) & (count > 0) & (n_tied[rank[a]] > 1)
            pairs += count * (2 * row[a] + count - 1)
            touching += count * before[a]
            row[a] += count
        share = 1 / groups.sizes[g]
        within, borders = within + pairs * share, borders + touching * share
        if n_listed:
            n_ranks += _split_ranks(ranking, n_listed, row)
        if groups.are_ordered:
            for a in classes[previous:start]:
                before[a] = 0
        for a in members:
            before[a], sizes[a], row[a] = before[a] + row[a] * share, sizes[a] + row[a], 0
        previous, start = start, ends[g]
    out[1], out[2] = within + (borders if groups.are_ordered else 2 * borders / n_groups), 0
    for a in range(k):
        n_tied[rank[a]] -= 1  # Classes with the same column may take their numbers in any order.
        row[a] = rank[a] + n_tied[rank[a]] if groups.renumber else a
        out[2] += sizes[a] * (sizes[a] - 1)
    out[0] = _correlate(groups, classes, counts, ends, row, sizes)


@helper
def _split_ranks(ranking: np.ndarray, n_listed: int, row: np.ndarray) -> int:
    """Raise the listed classes over those they are tied with, by `row`. Returns the ranks added."""
    rank = ranking[0]
    n_tied = ranking[1]
    listed = ranking[2]
    n_rising = ranking[3]
    left = ranking[4]
    n_added = 0
    while n_listed:
        least = np.inf
        for i in range(n_listed):
            left[i], least = rank[listed[i]], min(least, row[listed[i]])
            n_rising[left[i]] += 1
        for i in range(n_listed):
            rank[listed[i]] += n_tied[left[i]] - n_rising[left[i]]
        for old in left[:n_listed]:
            if n_rising[old]:
                n_staying = n_tied[old] = n_tied[old] - n_rising[old]
                n_tied[old + n_staying], n_rising[old] = n_rising[old], 0
                n_added += n_staying > 0
        n_kept = 0
        for a in listed[:n_listed]:
            listed[n_kept] = a
            n_kept += (row[a] > least) & (n_tied[rank[a]] > 1)
        n_listed = n_kept
    return n_added


@helper
def _correlate(
    groups: Groups,
    classes: np.ndarray,
    counts: np.ndarray,
    ends: np.ndarray,
    numbers: np.ndarray,
    sizes: np.ndarray,
) -> float:
    """The product of neighbours' centred `numbers`, over their variance, in a mean tie-break."""
    n = centre = 0.0
    for a in range(sizes.size):
        n, centre = n + sizes[a], centre + sizes[a] * numbers[a]
    for a in range(sizes.size):
        numbers[a] -= centre / n
    within = borders = variance = before = 0.0
    start = 0
    for g in range(ends.size):
        members = classes[start : ends[g]]
        weights = counts[start : ends[g]]
        total = 0.0
        squares = 0.0
        for i in range(members.size):
            total += weights[i] * numbers[members[i]]
            squares += weights[i] * numbers[members[i]] ** 2
        mean, start = total / groups.sizes[g], ends[g]
        within, variance = within + total * mean - squares / groups.sizes[g], variance + squares
        borders, before = borders + before * mean, mean if groups.are_ordered else before + mean
    products = within + (borders if groups.are_ordered else 2 * borders / ends.size)
    return products / (n - 1) / (variance / n)


@kernel
def draw_free_tables(
    groups: Groups,
    sizes: np.ndarray,
    classes: np.ndarray,
    ends: np.ndarray,
    counts: np.ndarray,
    renumber: bool,
    seed: int,
    first_draw: int,
    out: np.ndarray,
) -> None:
    """Fill `out` (draws, 3) from random tables, which have a cell for each group and class."""
    n_groups, k = groups.sizes.size, sizes.size
    lanes, stream, queue = tables_at_once(n_groups, k), np.empty(2, np.uint64), new_queue()
    shape, sums = (n_groups, k, lanes), np.empty((n_groups + 1) * (k + 1) * lanes, np.int32)
    for lane in range(lanes):
        set_rims(sums, shape, lane, groups.sizes, sizes)
    for start in range(first_draw - first_draw % lanes, first_draw + len(out), lanes):
        open_stream(stream, seed, start)
        fill_tables(stream, queue, sums, shape)
        for lane in range(max(0, first_draw - start), min(lanes, first_draw + len(out) - start)):
            for g in range(n_groups):
                cells = counts[g * k :]
                for a in range(k):
                    cells[a] = cell(sums, shape, g, a, lane)
            summarise(groups, classes, counts, ends, out[start + lane - first_draw])


@kernel
def summarise_by_counts(
    groups: Groups,
    offsets: np.ndarray,
    classes: np.ndarray,
    ends: np.ndarray,
    buffer: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out` (WIDTH, 3) from the table of each lane, with a cell for each group and class."""
    k, start = groups.n_classes, 0
    tables, counts = np.empty((WIDTH, classes.size), np.uint32), np.empty((k + 4, WIDTH), np.uint32)
    windows = aligned(np.empty((_RUN + 1) * WIDTH, buffer.dtype))
    for g, size in enumerate(groups.sizes):
        for a in range(k):
            store(counts, a * WIDTH, as_lanes(0, counts))
        for first in range(start, start + size, _RUN):
            _count(buffer, offsets[first : min(first + _RUN, start + size)], k, windows, counts)
        for lane in range(WIDTH):
            cells = tables[lane, g * k :]
            for a in range(k):
                cells[a] = counts[a, lane]
        start += size
    for lane in range(WIDTH):
        summarise(groups, classes, tables[lane], ends, out[lane])


@helper
def _count(
    buffer: np.ndarray, offsets: np.ndarray, k: int, windows: np.ndarray, counts: np.ndarray
) -> None:
    for i in range(offsets.size):
        store(windows, i * WIDTH, load(buffer, offsets[i]))
    if k > _FEW_CLASSES:
        for i in range(offsets.size):
            window = windows[i * WIDTH :]
            for lane in range(WIDTH):
                counts[window[lane], lane] += 1
        return
    for first in range(0, k, 4):
        a = b = c = d = as_lanes(0, np.uint8)
        for i in range(offsets.size):
            y = load(windows, i * WIDTH) - first
            a, b, c, d = a + (y == 0), b + (y == 1), c + (y == 2), d + (y == 3)
        for row in range(first * WIDTH, (first + 4) * WIDTH, WIDTH):
            store(counts, row, load(counts, row) + a)
            a, b, c = b, c, d


@kernel
def summarise_by_cells(
    groups: Groups,
    offsets: np.ndarray,
    counts: np.ndarray,
    ends: np.ndarray,
    buffer: np.ndarray,
    out: np.ndarray,
) -> None:
    """As `summarise_by_counts`, where cell i takes its class from the window at `offsets[i]`."""
    classes = np.empty(offsets.size, buffer.dtype)
    for lane in range(WIDTH):
        shifted = buffer[lane:]
        for i in range(offsets.size):
            classes[i] = shifted[offsets[i]]
        summarise(groups, classes, counts, ends, out[lane])
