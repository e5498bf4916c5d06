"""Number a vector, and rearrange one by groups or by a tree."""

import numpy as np

from fastpqa._kernels.jit import kernel
from fastpqa._kernels.random import next_word, open_stream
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
def shuffle_groups(values: np.ndarray, ends: np.ndarray, seed: int, index: int) -> None:
    """Shuffle `values` in place within each group, from stream `index` of `seed`."""
    shuffler = new_shuffler()
    open_stream(shuffler.stream, seed, index)
    shuffle(shuffler, values, ends, None)


@kernel
def gather_groups(values: np.ndarray, ends: np.ndarray, order: np.ndarray, out: np.ndarray) -> None:
    """Write whole groups of `values` to `out`, in this order."""
    done = 0
    for group in order:
        source, target = values[ends[group - 1] if group else 0 : ends[group]], out[done:]
        for i in range(source.size):
            target[i] = source[i]
        done += source.size


@kernel
def count_leaves(children: np.ndarray, ends: np.ndarray, counts: np.ndarray) -> None:
    """Fill in the inner nodes of `counts`, which holds 1 for each leaf. See `Tree`."""
    n_leaves, start = counts.size - ends.size, 0
    for node in range(ends.size):
        total = 0
        for i in range(start, ends[node]):
            total += counts[children[i]]
        counts[n_leaves + node], start = total, ends[node]


@kernel
def place_nodes(children: np.ndarray, ends: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each node, how many leaves are drawn before its first."""
    n_leaves = counts.size - ends.size
    places = np.zeros(counts.size, np.uint32)
    for node in range(ends.size - 1, -1, -1):
        place = places[n_leaves + node]
        for i in range(ends[node - 1] if node else 0, ends[node]):
            places[children[i]] = place
            place += counts[children[i]]
    return places


@kernel
def flip_pairs(
    children: np.ndarray, counts: np.ndarray, seed: int, index: int, places: np.ndarray
) -> None:
    """As `place_nodes`, for a binary tree whose nodes are each flipped by a coin."""
    stream, coins = np.empty(2, np.uint64), np.uint64(0)
    open_stream(stream, seed, index)
    n_inner = children.size // 2
    places[-1] = 0
    for done in range(n_inner):
        coins = coins >> np.uint64(1) if done % 64 else next_word(stream)
        node = n_inner - 1 - done
        entry = np.uint64(2 * node) | coins & np.uint64(1)
        first, second = children[entry], children[entry ^ np.uint64(1)]
        place = places[first] = places[np.uint64(n_inner + 1 + node)]
        places[second] = place + counts[first]


@kernel
def scatter(values: np.ndarray, places: np.ndarray, out: np.ndarray) -> None:
    """`out[places[: values.size]] = values`, for which NumPy would first widen `places`."""
    for i in range(values.size):
        out[places[i]] = values[i]
