"""Nanoseconds a draw for each sampler, from class sizes alone and never from a timing.

The constants lie between least-squares fits to timings on AMD Zen 4 and Zen 5, for 2 to 400
classes of five shapes. Only their ratios matter. `sizes` run from the largest down.
"""

import numpy as np


def of_lanes(n_items: int, n_classes: int) -> float:
    return n_items * (0.25 + n_classes * (0.0135 if n_items < 256 else 0.027))


def of_copies(n_items: int, n_classes: int, largest: int) -> float:
    return 48 + 6.7 * n_classes + 0.67 * (n_items - largest) + 0.25 * largest


def of_piles(n_items: int, sizes: np.ndarray, renumber: bool) -> float:
    k, largest, smallest = sizes.size, int(sizes[0]), int(sizes[-1])
    to_number = min(n_items, n_items / smallest + 1500) if renumber else 0
    per_item = 0.5 + min(0.0004 * k, 0.3)
    return 62 + 4 * k + per_item * (n_items - largest) + 0.09 * largest + 0.21 * to_number


def of_table(n_items: int, sizes: np.ndarray, renumber: bool) -> float:
    k = sizes.size
    full_cells = np.searchsorted(-sizes, -n_items / sizes).sum()
    cost = 9.6 * k * k + 3.5 * full_cells + 88 * np.log2(k) ** 2
    if renumber:
        # Each wait for a new class is written out or, if that is longer, drawn as a table.
        waits = n_items / np.cumsum(sizes[:0:-1])[::-1]
        stretches = np.minimum(0.12 * waits, 16 * np.arange(1, k) ** 2)
        cost += (
            140 + 45 * k + np.sum(1.1 * stretches + (19 * k + 20) * np.minimum(1, waits / (20 * k)))
        )
    return float(cost)


def of_rotation(n_items: int, sizes: np.ndarray, most_selected: int) -> float:
    """Along a chain. Here `sizes` may come in any order."""
    if sizes.size <= most_selected:
        return n_items * (0.02 + 0.003 * sizes.size)
    n_repeated = np.count_nonzero(sizes > 1)
    return n_items * (0.3 + min(1.0, n_repeated / 100_000)) + 2 * sizes.size


def of_tie_table(n_classes: int, n_groups: int) -> float:
    return 500 + 14 * n_classes * n_groups


def of_counting(n_items: int, n_classes: int, n_groups: int) -> float:
    """Counting the table of a rotation."""
    return n_items * min(0.04 + 0.003 * n_classes, 0.5) + 5 * n_classes * n_groups
