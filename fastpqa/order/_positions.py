"""An order given outright, as positions or names."""

import numpy as np

from fastpqa._data.columns import Values, as_vector
from fastpqa._data.names import Roll, are_row_numbers, locate
from fastpqa._support.messages import counted, examples


def order_by_positions(order: Values, roll: Roll) -> np.ndarray:
    _, n_items, names = roll
    vector = np.asarray(as_vector(order, "order"))
    if vector.dtype == object:
        import pandas as pd

        vector = pd.Series(vector).infer_objects().to_numpy()
    if vector.size != n_items:
        raise ValueError(
            f"order lists {counted(vector.size, 'item')}, but there are "
            f"{counted(n_items, 'label')}. It must list each item once; to leave items out, "
            "drop their labels too."
        )
    names = None if names is None or are_row_numbers(names) else names
    if vector.dtype.kind not in "iufb":
        if names is None:
            raise ValueError(
                f"order holds names ({examples(vector)}), but the labels have none. Pass the "
                "labels as a pandas Series indexed by name, or order as 0-based positions."
            )
        return locate(vector, names, "order", roll.place)
    fault = _fault_of_positions(vector)
    if names is not None and names.dtype.kind in "iu":
        import pandas as pd

        if isinstance(order, pd.Index) or (fault and np.isin(vector, names).all()):
            return locate(vector, names, "order", roll.place)
    if fault:
        raise ValueError(fault)
    return vector.astype(np.intp)


def _fault_of_positions(vector: np.ndarray) -> str | None:
    n_items = vector.size
    if not n_items:
        return None
    if vector.dtype.kind == "b" or (vector.dtype.kind == "f" and any(vector != np.trunc(vector))):
        return (
            f"order must hold whole positions, not values such as {examples(vector)}. "
            "To order the items by a value, use sort_by."
        )
    low, high = vector.min(), vector.max()
    if (low, high) == (1, n_items):
        return f"order runs from 1 to {n_items:,}, so it looks 1-based, as in R. Subtract 1."
    if low < 0 or high >= n_items:
        return f"order must hold the positions 0 to {n_items - 1:,}, but runs from {low} to {high}."
    counts = np.bincount(vector.astype(np.intp, copy=False), minlength=n_items)
    if counts.max() > 1:
        return (
            f"order repeats the positions {examples(np.flatnonzero(counts > 1))} and omits "
            f"{examples(np.flatnonzero(counts == 0))}. It must list each item once. To order the "
            "items by a value such as a cluster number, use sort_by."
        )
    return None
