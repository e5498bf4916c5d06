"""What a column must be like to serve as class labels."""

import warnings
from collections import defaultdict

import numpy as np

from fastpqa._data.columns import Column, Numbered, number_column
from fastpqa._support.messages import examples

MAX_CLASSES = 100_000_000
_MANY_NUMBERS = 50
_FEW_CLASSES, _MOST_FRACTIONS, _MOST_SUBCLUSTERS = 10, 100, 1000


def check_sizes(sizes: np.ndarray, n_items: int) -> None:
    """Refuse class sizes that leave nothing to measure."""
    if sizes.size > MAX_CLASSES:
        raise ValueError(f"There are {sizes.size:,} classes. The limit is {MAX_CLASSES:,}.")
    if n_items == 0:
        cause = "There are no labelled items"
    elif sizes.size == 1:
        cause = "There is only one class"
    elif sizes.size == n_items:
        cause = "Every item is in its own class (are these names rather than classes?)"
    elif sizes.size == 2 and sizes.min() == 1:
        cause = "There are two classes and one of them is a single item"
    else:
        return
    raise ValueError(
        f"{cause}, so there is nothing to measure. PQA needs two classes of two or more items, "
        "or three classes of which one repeats."
    )


def check_labels(labels: Numbered) -> None:
    """Refuse labels that are measurements or leave nothing to measure."""
    values, n_items = labels.values, labels.codes.size
    if are_measurements(values, n_items):
        raise ValueError(
            f"The labels look like continuous measurements: {values.size:,} different numbers "
            f"among {n_items:,} items, such as {examples(values)}. Test them with autocorrelation, "
            "bin them into classes, or order the items by them with sort_by."
        )
    check_sizes(labels.sizes, n_items)


def are_measurements(values: np.ndarray, n_items: int) -> bool:
    if values.dtype.kind not in "fOU" or values.size <= min(n_items / 2, _MOST_FRACTIONS):
        return False
    sample = values[:1000]
    if values.size <= _FEW_CLASSES and any(isinstance(x, str) for x in sample):
        return False
    try:
        numbers = np.array(
            [float(x.replace(",", ".") if isinstance(x, str) else x) for x in sample]
        )
    except (TypeError, ValueError):
        return False
    # Numbers such as 12.3 also name subclusters, so it takes more to refuse them.
    could_be_names = numbers.min() >= 0 and np.allclose(numbers, numbers.round(2), 1e-7, 0)
    if could_be_names and values.size <= min(n_items / 2, _MOST_SUBCLUSTERS):
        return False
    return bool(np.any(numbers != np.trunc(numbers)))


def check_not_counts(column: Column, how_to_insist: str) -> None:
    """Refuse whole numbers that crowd in the middle and thin out above, as ids do not."""
    if column.values.size < _MANY_NUMBERS:
        return
    _, sizes, values = number_column(column)
    try:
        numbers = values.astype(float)
    except (TypeError, ValueError):
        return
    order, k = np.argsort(numbers), numbers.size
    if k < _MANY_NUMBERS or np.any(numbers != np.trunc(numbers)):
        return
    gaps, sizes, top = np.diff(numbers[order]), sizes[order], slice(-max(10, k // 30), None)
    thins_out = (
        np.median(gaps[top]) >= 3 * np.median(gaps[k // 4 : -k // 4]) and np.median(sizes[top]) == 1
    )
    # A filter may have cut that tail off. Then the sizes still rise and fall along the numbers.
    smoothed = np.convolve(sizes, np.ones(9) / 9, "valid")
    is_smooth = np.var(sizes[4:-4] - smoothed) < 0.2 * np.var(smoothed)
    if thins_out or (is_smooth and numbers.min() > 1 and np.any(np.diff(sizes) > 0)):
        raise ValueError(
            f"The labels look like counts: {k:,} different whole numbers from "
            f"{numbers.min():.0f} to {numbers.max():.0f}. To test whether neighbours have similar "
            f"counts, use autocorrelation. If they are ids of classes, {how_to_insist}."
        )


def warn_of_look_alikes(values: np.ndarray) -> None:
    if values.dtype.kind not in "OUT":
        return
    spellings = defaultdict(list)
    for value in values.tolist():
        if isinstance(value, str):
            spellings[value.strip().casefold()].append(value)
    if alike := [value for group in spellings.values() if len(group) > 1 for value in group]:
        warnings.warn(
            "Labels that differ only in letter case or outer spaces count as different classes: "
            f"{examples(alike, most=10)}.",
            stacklevel=4,
        )
