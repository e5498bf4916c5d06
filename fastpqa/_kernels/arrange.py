"""Number, count and rearrange vectors of codes."""

import numpy as np

from fastpqa._kernels.jit import kernel
from fastpqa._kernels.random import open_stream
from fastpqa._kernels.shuffle import new_shuffler, shuffle


@kernel
def number(ids: np.ndarray, codes: np.ndarray, id_of: np.ndarray, sizes: np.ndarray) -> tuple:
    """Write the `codes` of the ids other than 0, and for each code its id and size.

    `id_of` and the zeroed `sizes` have room for every id. Returns (length, number of classes).
    """
    rank_of = np.zeros(sizes.size + 1, np.uint32)
    length = seen = 0
    for i in range(ids.size):
        if ids[i]:
            if not rank_of[ids[i]]:
                id_of[seen] = ids[i]
                seen += 1
                rank_of[ids[i]] = seen
            code = np.uint32(rank_of[ids[i]] - 1)
            codes[np.uint64(length)] = code
            sizes[code] += 1
            length += 1
    return length, seen


@kernel
def find_slots(groups: np.ndarray, starts: np.ndarray, slots: np.ndarray) -> None:
    """Write where a stable sort by group puts each item. `starts` is spent."""
    for i in range(groups.size):
        slots[i] = starts[groups[i]]
        starts[groups[i]] += 1


@kernel
def shuffle_groups(
    values: np.ndarray, ends: np.ndarray, seed: int, index: int, settled: np.ndarray | None
) -> None:
    """Shuffle `values` in place within each group, from stream `index` of `seed`."""
    shuffler = new_shuffler()
    open_stream(shuffler.stream, seed, index)
    shuffle(shuffler, values, ends, settled)


@kernel
def tabulate(left: np.ndarray, right: np.ndarray, table: np.ndarray) -> np.ndarray:
    for i in range(left.size):
        table[left[i], right[i]] += 1
    return table


@kernel
def add_ones(codes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    for i in range(codes.size):
        counts[codes[i]] += 1
    return counts


@kernel
def gather(values: np.ndarray, places: np.ndarray, out: np.ndarray) -> np.ndarray:
    """`out[:] = values[places]`, for which NumPy would first widen `places`."""
    for i in range(places.size):
        out[i] = values[places[i]]
    return out


@kernel
def scatter(values: np.ndarray, places: np.ndarray, out: np.ndarray) -> np.ndarray:
    """`out[places[: values.size]] = values`, as `gather` does it."""
    for i in range(values.size):
        out[places[i]] = values[i]
    return out
