"""An order of the items that comes from their values, never from their places in the input."""

import numpy as np

from fastpqa.order._ward.table import blocks


def sort_rows(values: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows in dictionary order, equal ones at random, and where each run of them starts."""
    order = np.argsort(values[:, 0])
    leading = values[order, 0]
    is_new = np.append(True, leading[1:] != leading[:-1])
    tied = np.flatnonzero(~(is_new & np.append(is_new[1:], True)))
    if len(tied):
        rows = rng.permutation(np.sort(order[tied]))
        keys = _sort_keys(values, rows)
        ranking = np.argsort(keys.view(f"V{keys[0].nbytes}")[:, 0], kind="stable")
        order[tied] = rows[ranking]
        for block in blocks(keys[1:]):
            differs = keys[ranking[1:][block]] != keys[ranking[:-1][block]]
            is_new[tied[1:][block]] = differs.any(axis=1)
    return order, np.flatnonzero(is_new)


def _sort_keys(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Rows whose bytes sort as values[rows] do, so that one sort compares all the columns."""
    width = values.itemsize
    keys = np.empty((len(rows), values.shape[1]), f"i{width}")
    for block in blocks(keys):
        bits = (values[rows[block]] + 0).view(keys.dtype)  # Adding 0 turns -0.0 into 0.0.
        flipped = bits ^ (bits >> (8 * width - 1) | np.iinfo(keys.dtype).min)
        keys[block].view(f">i{width}")[:] = flipped
    return keys
