"""Kernels for nulls that are restricted by units or strata."""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.jit import helper, kernel
from fastpqa._kernels.random import open_stream
from fastpqa._kernels.shuffle import new_shuffler, shuffle
from fastpqa._kernels.tally import (
    FIRST,
    JOINS,
    LAST,
    SEEN,
    add_pairs,
    correlation,
    new_tally,
    restart,
)


class UnitLayout(NamedTuple):
    """All that rho needs to know of a vector of units numbered by first appearance."""

    sizes: np.ndarray
    left: np.ndarray  # Units left[i] and right[i] are neighbours counts[i] times.
    right: np.ndarray
    counts: np.ndarray
    last: int


class SparseRows(NamedTuple):
    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


@kernel
def draw_by_units(
    n_classes: int,
    layout: UnitLayout,
    items: np.ndarray,
    ends: np.ndarray,
    slots: np.ndarray,
    urn: np.ndarray,
    renumber: bool,
    seed: int,
    first_draw: int,
    out: np.ndarray,
) -> None:
    """Fill `out` (draws, 3) with rho, joins and the ordered pairs of items of one class.

    Unit u takes the shuffled `items[slots[u]]`.
    """
    shuffler, tally = new_shuffler(), new_tally(n_classes, urn)
    totals, code_of = tally.totals, tally.code_of
    sizes, codes = np.empty(n_classes, np.int64), np.empty(slots.size, np.int64)
    for draw in range(len(out)):
        open_stream(shuffler.stream, seed, first_draw + draw)
        for i in range(items.size):
            urn[i] = items[i]
        shuffle(shuffler, urn, ends, None)
        restart(tally, renumber)
        sizes[:] = 0
        for unit in range(slots.size):
            a = urn[slots[unit]]
            if code_of[a] < 0:
                code_of[a] = totals[SEEN]
                totals[SEEN] += 1
            codes[unit] = code_of[a]
            sizes[a] += layout.sizes[unit]
        for i in range(layout.counts.size):
            add_pairs(totals, codes[layout.left[i]], codes[layout.right[i]], layout.counts[i])
        totals[FIRST], totals[LAST] = codes[0], codes[layout.last]
        out[draw, 0], out[draw, 1] = correlation(tally, sizes), totals[JOINS]
        out[draw, 2] = 0
        for size in sizes:
            out[draw, 2] += size * (size - 1)


@kernel
def sample_product(
    outer: SparseRows, inner: SparseRows, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """The entries (rows[i], columns[i]) of outer @ inner @ outer.T, for sorted `rows`."""
    out, product = np.zeros(rows.size), np.zeros(inner.starts.size - 1)
    entry = 0
    while entry < rows.size:
        row = rows[entry]
        n_terms = _add_row(outer, inner, row, 1.0, product)
        while entry < rows.size and rows[entry] == row:
            for i in range(outer.starts[columns[entry]], outer.starts[columns[entry] + 1]):
                out[entry] += product[outer.columns[i]] * outer.values[i]
            entry += 1
        if 8 * n_terms > product.size:
            product[:] = 0
        else:
            _add_row(outer, inner, row, 0.0, product)
    return out


@helper
def _add_row(outer: SparseRows, inner: SparseRows, row: int, keep: float, out: np.ndarray) -> int:
    """Add a row of outer @ inner to `out`, or with `keep` 0 wipe it. Returns the terms' count."""
    n_terms = 0
    for i in range(outer.starts[row], outer.starts[row + 1]):
        span = slice(inner.starts[outer.columns[i]], inner.starts[outer.columns[i] + 1])
        columns, values, factor = inner.columns[span], inner.values[span], outer.values[i]
        for j in range(columns.size):
            out[columns[j]] = keep * (out[columns[j]] + factor * values[j])
        n_terms += columns.size
    return n_terms
