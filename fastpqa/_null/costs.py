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
    k = np.count_nonzero(sizes > renumber)  # Single items are placed as they are numbered.
    full_cells = np.searchsorted(-sizes, -n_items / sizes).sum()
    cost = 200 + 35 * k + 5.5 * k * k + 2.2 * full_cells
    stretch = n_items / sizes[0]  # between two items of the largest class
    n_written = min(n_items, 2 * sizes.size * stretch / (1 + stretch / 5))
    return float(cost + renumber * (12 * n_written + 40 * sizes.size))


def of_rotation(n_items: int, sizes: np.ndarray, most_selected: int) -> float:
    """Along a chain. Here `sizes` may come in any order."""
    if sizes.size <= most_selected:
        return n_items * (0.02 + 0.003 * sizes.size)
    n_repeated = np.count_nonzero(sizes > 1)
    return n_items * (0.3 + min(1.5, n_repeated / 80_000)) + 2 * sizes.size


def of_tie_table(n_classes: int, n_groups: int) -> float:
    return 300 + 11 * n_classes * n_groups


def of_counting(n_items: int, n_classes: int, n_groups: int) -> float:
    """Counting the table of a rotation."""
    return n_items * min(0.04 + 0.003 * n_classes, 0.5) + 5 * n_classes * n_groups
