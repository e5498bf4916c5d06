"""The rotation sampler: a block of exact draws from one shuffle."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastpqa._data.pairs import Grouping
from fastpqa._kernels.arrange import gather, shuffle_groups
from fastpqa._kernels.contacts import WIDE, Contacts
from fastpqa._kernels.rotation import Cycles, fill_block, place_items, put_in_lane
from fastpqa._kernels.vectors import WIDTH
from fastpqa._null.options import Options
from fastpqa._support.seeding import derive_seed
from fastpqa._support.threads import map_steps

# Wide blocks pay for this many items, if no more than this share must be written out.
_MANY_ITEMS, _FEW_WRITTEN = 20_000, 0.02


class Draws(NamedTuple):
    values: np.ndarray  # a row for each draw
    method: str
    cost: float  # Rough nanoseconds a draw.
    observed: np.ndarray | None = None  # the row of the labels as they are, from the same kernel


class Rotation:
    """The items' places on the cycles of their strata."""

    def __init__(self, grouping: Grouping, options: Options, *, may_be_wide: bool = False) -> None:
        self.grouping, self.options = grouping, options
        sizes, n = grouping.sizes, int(grouping.ends[-1])
        is_wide = may_be_wide and n >= _MANY_ITEMS and options.n_resamples >= 2 * WIDE
        is_wide &= options.method != "shuffle" and sizes[sizes < 2 * WIDE].sum() <= _FEW_WRITTEN * n
        lanes = WIDE if is_wide else WIDTH
        # On a short cycle, the draws of a block would resemble each other.
        shortest = n + 1 if options.method == "shuffle" else 2 * lanes
        lengths = np.where(sizes < shortest, sizes * lanes, sizes + lanes)
        self.cycles = Cycles(grouping.ends, np.append(0, np.cumsum(lengths)), shortest, lanes)
        self.method = "rotation" if sizes.max() >= shortest else "shuffle"
        offsets = np.empty(n, np.uint32 if self.cycles.starts[-1] < 2**32 else np.int64)
        place_items(self.cycles, offsets)
        shuffle_groups(offsets, grouping.ends, derive_seed(options.seed, "places"), 0, None)
        self.offsets = grouping.unsort(offsets)

    def locate(self, contacts: Contacts) -> Contacts:
        """The same contacts, with each item's offset in place of its number."""
        pairs = np.empty(contacts.pairs.shape, self.offsets.dtype)

        def fill(part: slice) -> None:
            gather(self.offsets, contacts.pairs[part].ravel(), pairs[part].ravel())

        map_steps(fill, len(pairs), 3, self.options.workers, "Shuffling")
        return contacts._replace(pairs=pairs, members=self.offsets[contacts.members])

    def draw(
        self,
        values: np.ndarray,
        measure: Callable[[np.ndarray, np.ndarray], None],
        n_columns: int,
        cost: float,
    ) -> Draws:
        """`measure(buffer, out)` fills a row of `out` for each lane, at `cost` a lane.

        The `values` as they are stand in a random lane of a random block, which makes the test
        exact. The lanes that are left over are dropped at random too.
        """
        options, cycles, items = self.options, self.cycles, values
        if self.grouping.slots is not None:
            items = self.grouping.sort(values)
        n_blocks, seed = options.n_resamples // cycles.lanes + 1, derive_seed(options.seed, "null")
        out = np.zeros((n_blocks, cycles.lanes, n_columns))
        order = np.arange(n_blocks * cycles.lanes, dtype=np.uint32)
        shuffle_groups(order, np.array([order.size]), derive_seed(options.seed, "lanes"), 0, None)
        own_block, own_lane = divmod(int(order[0]), cycles.lanes)

        def fill(part: slice) -> None:
            buffer = np.empty(cycles.starts[-1], values.dtype)
            for block in range(part.start, part.stop):
                fill_block(cycles, items, seed, block, buffer)
                if block == own_block:
                    put_in_lane(cycles, self.offsets, values, own_lane, buffer)
                measure(buffer, out[block])

        cost += 0.8 * cycles.starts[-1] / cycles.lanes
        map_steps(fill, n_blocks, cost * cycles.lanes, options.workers, "Shuffling")
        rows = out.reshape(-1, n_columns)[order[: options.n_resamples + 1]]
        return Draws(rows[1:], self.method, cost, rows[0])
