"""Loops over the edges of a graph."""

import numpy as np

from fastpqa._kernels.jit import ZERO, kernel
from fastpqa._kernels.random import HALF, STEP, scramble

# Entries handled at a time.
CHUNK = 4096


@kernel
def upper_edges(indptr: np.ndarray, indices: np.ndarray, ends: np.ndarray) -> int:
    """Write to `ends` the entries above the diagonal, and return their count.

    Returns -1 if an entry is on the diagonal, does not rise in its row, or lacks its mirror image.
    Mirror images cancel in a sum of hashes, which is otherwise 0 by a chance of 2**-64.
    """
    rows = np.empty(CHUNK + 1, np.uint32)
    count = n_odd = row = 0
    balance, last_row, last_column = np.uint64(0), np.uint32(0xFFFFFFFF), np.uint32(0)
    for start in range(indptr[0], indptr[-1], CHUNK):
        columns = indices[start : min(start + CHUNK, indptr[-1])]
        # A loop for each row would mispredict its end, so spell out each entry's row.
        for i in range(columns.size):
            rows[i] = 0
        rows[0] = row
        while indptr[row + 1] < start + columns.size:
            row += 1
            rows[np.uint64(indptr[row] - start)] = row
        here = rows[0]
        for i in range(columns.size):
            here = rows[i] = max(here, rows[i])
            ends[np.uint64(count), 0], ends[np.uint64(count), 1] = here, columns[i]
            count += columns[i] > here
        n_odd += (rows[0] == last_row) & (columns[0] <= last_column)
        for i in range(1, columns.size):
            n_odd += (rows[i] == rows[i - 1]) & (columns[i] <= columns[i - 1])
        for i in range(columns.size):
            a, b = np.uint64(rows[i]), np.uint64(columns[i])
            word = scramble(min(a, b) << HALF | max(a, b), STEP)
            balance += word if a < b else np.uint64(0) - word
            n_odd += a == b
        last_row, last_column = here, columns[-1]
        if n_odd or 2 * count > indices.size:
            return -1
    return -1 if balance else count


@kernel
def keep_edges(pairs: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The `pairs` with their items renamed to `places`, but for those with an end at -1."""
    kept, count = np.empty((len(pairs) + 1, 2), np.uint32), np.uint64(0)
    for i in range(len(pairs)):
        a, b = places[pairs[i, 0]], places[pairs[i, 1]]
        kept[count, 0], kept[count, 1] = a, b
        count += np.uint64(min(a, b) >= 0)
    return kept[:count]


@kernel
def tabulate_edges(pairs: np.ndarray, codes: np.ndarray, table: np.ndarray) -> np.ndarray:
    for i in range(len(pairs)):
        table[codes[pairs[i, 0]], codes[pairs[i, 1]]] += 1
    return table


@kernel
def tally_losses(
    pairs: np.ndarray,
    labels: np.ndarray,
    strata: np.ndarray,
    owners: np.ndarray,
    is_line: bool,
    out: np.ndarray,
) -> None:
    """Count in `out[u, s, t, is_a_join]` the pairs that go with replicate u, and all in `out[-1]`.

    A line closes its gaps, which gives pairs back.
    """
    before = ZERO - 1  # the item before the present run of one replicate
    for i in range(len(pairs)):
        a, b = pairs[i, 0], pairs[i, 1]
        s, t, is_join = strata[a], strata[b], np.uint8(labels[a] == labels[b])
        out[-1, s, t, is_join] += 1
        out[owners[a], s, t, is_join] += 1
        out[owners[b], s, t, is_join] += owners[a] != owners[b]
        if is_line and owners[a] != owners[b]:
            out[owners[a], strata[before], t, np.uint8(labels[before] == labels[b])] -= before >= 0
            before = int(a)


@kernel
def list_voters(pairs: np.ndarray, codes: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The codes of each item's neighbours, item after item. `stops` comes in as their starts."""
    others = np.empty(pairs.size, codes.dtype)
    for i in range(len(pairs)):
        a, b = pairs[i, 0], pairs[i, 1]
        others[stops[a]], others[stops[b]] = codes[b], codes[a]
        stops[a] += 1
        stops[b] += 1
    return others


@kernel
def vote(
    codes: np.ndarray,
    voters: np.ndarray,
    spans: np.ndarray,
    hold_self: bool,
    n_classes: int,
    out: np.ndarray,
) -> None:
    """Write for each item the votes for its own class, the commonest other class, and its votes.

    The neighbours of item i have the classes `voters[spans[0, i] : spans[1, i]]`, beside its own
    if the spans `hold_self`. Of equally common classes, the first to appear in `codes` wins.
    """
    counts, start, stop = np.zeros(n_classes, np.int64), 0, 0
    best = second = 0  # A count in the high half, and the class, falling, in the low.
    for i in range(codes.size):
        if spans[0, i] != start or spans[1, i] != stop:
            for a in voters[start:stop]:
                counts[a] = 0
            start, stop, best, second = spans[0, i], spans[1, i], 0, 0
            for a in voters[start:stop]:
                counts[a] += 1
            for a in voters[start:stop]:
                key = (counts[a] << 32) + (n_classes - a)
                second = second if key == best else max(second, min(key, best))
                best = max(key, best)
        other = second if n_classes - (best & 0xFFFFFFFF) == codes[i] else best
        out[0, i], out[2, i] = counts[codes[i]] - hold_self, other >> 32
        out[1, i] = n_classes - (other & 0xFFFFFFFF) if other else -1
