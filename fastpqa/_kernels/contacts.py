"""Sums over pairs of neighbours in every lane of a block: joins of labels, products of numbers."""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.intrinsics import CACHE_LINE, prefetch
from fastpqa._kernels.jit import kernel
from fastpqa._kernels.vectors import WIDTH, as_lanes, load, store

# This many joins fit a byte.
_RUN = 255
WIDE = 4 * WIDTH
_AHEAD = 12  # pairs, which is long enough for their windows to reach the cache


class Contacts(NamedTuple):
    """Weighted pairs of items. A large group of items that all touch is listed as its members."""

    pairs: np.ndarray  # (m, 2), in runs of one weight
    run_ends: np.ndarray
    run_weights: np.ndarray
    members: np.ndarray  # Two of one group are a pair, which weighs the product of their `shares`.
    shares: np.ndarray
    group_ends: np.ndarray


@kernel
def count_joins(buffer: np.ndarray, contacts: Contacts, out: np.ndarray) -> None:
    """Add the joins of the pairs to `out`, which has WIDTH or WIDE lanes. Items are offsets."""
    start = 0
    for run, end in enumerate(contacts.run_ends):
        for first in range(start, end, _RUN):
            pairs = contacts.pairs[first : min(end, first + _RUN)]
            a = b = c = d = as_lanes(0, np.uint8)
            for i in range(len(pairs)):
                u, v = np.int64(pairs[i, 0]), np.int64(pairs[i, 1])
                a = a + (load(buffer, u) == load(buffer, v))
                if out.size == WIDE:
                    coming = np.uint64(contacts.pairs[min(first + i + _AHEAD, end - 1), 1])
                    for line in range(0, WIDE + 1, CACHE_LINE):
                        prefetch(buffer, coming + np.uint64(line))
                    b = b + (load(buffer, u + WIDTH) == load(buffer, v + WIDTH))
                    c = c + (load(buffer, u + 2 * WIDTH) == load(buffer, v + 2 * WIDTH))
                    d = d + (load(buffer, u + 3 * WIDTH) == load(buffer, v + 3 * WIDTH))
            for lane in range(0, out.size, WIDTH):
                joins = as_lanes(a, np.float64) * contacts.run_weights[run]
                store(out, lane, load(out, lane) + joins)
                a, b, c = b, c, d
        start = end


@kernel
def count_group_joins(
    buffer: np.ndarray, contacts: Contacts, n_classes: int, out: np.ndarray
) -> None:
    """As `count_joins`, for the groups and WIDTH lanes."""
    so_far, start = np.zeros((n_classes, WIDTH)), 0
    for end in contacts.group_ends:
        for i in range(start, end):
            window, share = buffer[contacts.members[i] :], contacts.shares[i]
            for lane in range(WIDTH):
                out[lane] += share * so_far[window[lane], lane]
                so_far[window[lane], lane] += share
        if n_classes < 8 * (end - start):
            for a in range(n_classes):
                store(so_far, a * WIDTH, as_lanes(0, so_far))
        else:
            for i in range(start, end):
                for lane in range(WIDTH):
                    so_far[buffer[np.int64(contacts.members[i]) + lane], lane] = 0
        start = end


@kernel
def sum_products(buffer: np.ndarray, contacts: Contacts, out: np.ndarray) -> None:
    """Add the weighted products of the pairs and groups to the WIDTH lanes of `out`."""
    total, start = load(out, 0), 0
    for run, end in enumerate(contacts.run_ends):
        for first in range(start, end, WIDTH):
            pairs, products = contacts.pairs[first : min(end, first + WIDTH)], as_lanes(0, buffer)
            for i in range(len(pairs)):
                products = products + load(buffer, pairs[i, 0]) * load(buffer, pairs[i, 1])
            total = total + as_lanes(products, out) * contacts.run_weights[run]
        start = end
    start = 0
    for end in contacts.group_ends:
        so_far = as_lanes(0, out)
        for i in range(start, end):
            values = as_lanes(load(buffer, contacts.members[i]), out) * contacts.shares[i]
            total, so_far = total + so_far * values, so_far + values
        start = end
    store(out, 0, total)
