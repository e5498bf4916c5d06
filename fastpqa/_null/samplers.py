"""Choose a sampler for given class sizes, and run any sampler on threads."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastpqa._data.columns import narrowest
from fastpqa._kernels import lanes, piles
from fastpqa._kernels.contingency import tables_at_once
from fastpqa._kernels.shuffle import draw_by_copies
from fastpqa._kernels.table import draw_by_table
from fastpqa._null import costs
from fastpqa._null.options import MAX_TABLE_CLASSES, Options, check_sampler
from fastpqa._support.threads import map_steps

# Vectors below this length are always drawn in lanes, of one byte each.
SHORT = 256
# Halving a pile pays from this many items a class, and sooner if it would outgrow the cache.
_MOST_GRAIN, _LEAST_GRAIN, _CACHED_ITEMS = 128, 32, 2**18
# With fewer items a class than this, a pile would take more memory than a copy.
_ROOM_FOR_PILES = 64
# Room for what the table sampler writes out. It takes more if it must.
NOTES = 4096


class Sampler(NamedTuple):
    """A kernel to call as `kernel(*arguments, urn, renumber, seed, first_draw, out)`."""

    method: str
    kernel: Callable[..., None]
    arguments: tuple
    urn_length: int
    urn_type: type | np.dtype
    cost: float  # Rough nanoseconds a draw.
    batch: int = 1  # Draws that are computed together.

    def fill(
        self, out: np.ndarray, renumber: bool, seed: int, first: int, workers: int | None
    ) -> None:
        """Write draw `first + i` to `out[i]`. It depends on that number and the seed alone."""

        def fill_part(part: slice) -> None:
            start, urn = part.start * self.batch, np.empty(self.urn_length, self.urn_type)
            self.kernel(
                *self.arguments,
                urn,
                renumber,
                seed,
                first + start,
                out[start : part.stop * self.batch],
            )

        map_steps(
            fill_part, -(-len(out) // self.batch), self.cost * self.batch, workers, "Shuffling"
        )


def choose_sampler(sizes: np.ndarray, options: Options) -> Sampler:
    """The cheapest sampler of classes with these sizes, which are in the order of their codes."""
    k, method, renumber = sizes.size, options.method, options.renumber
    check_sampler(method, k)
    classes = (-sizes).argsort(kind="stable")
    falling = sizes[classes]
    if renumber:  # Then the order of the classes does not matter.
        sizes, classes = falling, np.arange(k)
    n = int(np.add.reduce(sizes))
    grain = grain_of(k)

    cost_of = {}
    if method != "table":
        cost_of[draw_by_copies] = costs.of_copies(n, k, int(falling[0]))
        if n < 2**16 and k < 2**8:
            n_pools = 1 + int(np.count_nonzero(sizes > 1)) if renumber else k
            cost_of[lanes.draw_in_lanes] = costs.of_lanes(n, n_pools)
        if n > min(grain, _ROOM_FOR_PILES) * k:
            cost_of[piles.draw_by_piles] = costs.of_piles(n, falling, renumber)
    if method == "table" or (method == "auto" and k <= MAX_TABLE_CLASSES and n > 2 * k * k):
        cost_of[draw_by_table] = costs.of_table(n, falling, renumber)
    if n > grain * max(k, 64):  # A copy would outgrow the cache, or the memory.
        cost_of.pop(draw_by_copies, None)
    is_short = n < SHORT and method != "table"
    kernel = lanes.draw_in_lanes if is_short else min(cost_of, key=cost_of.__getitem__)

    if kernel is lanes.draw_in_lanes:
        urn = lanes.urn_length(k), narrowest(n)
        return Sampler("shuffle", kernel, (sizes,), *urn, cost_of[kernel], lanes.LANES)
    if kernel is draw_by_copies:
        items = classes.astype(narrowest(k - 1)).repeat(falling)
        return Sampler(
            "shuffle", kernel, (sizes, items, int(falling[0])), n, items.dtype, cost_of[kernel]
        )
    classes = classes.astype(np.uint32)
    if kernel is draw_by_table:
        batch = tables_at_once.py_func(k, k)  # type: ignore[attr-defined]
        return Sampler("table", kernel, (sizes, classes), NOTES, np.int64, cost_of[kernel], batch)
    urn = piles.urn_length(k, grain), narrowest(k - 1)
    return Sampler("shuffle", kernel, (sizes, classes, grain), *urn, cost_of[kernel])


def grain_of(n_classes: int) -> int:
    """A pile with more than this many items a class is worth halving."""
    return max(_LEAST_GRAIN, min(_MOST_GRAIN, _CACHED_ITEMS // n_classes))
