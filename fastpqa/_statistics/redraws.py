"""Measure the other orders that ties or a tree allow."""

import numpy as np

from fastpqa._data.sample import Sample
from fastpqa._kernels.tally import measure
from fastpqa._null.options import Options
from fastpqa._support.threads import map_threads, split_work

# With this standard error, the scores from two seeds nearly always agree to 0.03.
_STANDARD_ERROR = 0.007
_FEWEST_TIE_BREAKS, _MOST_TIE_BREAKS = 16, 1024
_NANOSECONDS_AN_ITEM, _NANOSECONDS_A_CALL = 3, 5000


def measure_redraws(sample: Sample, options: Options, indices: range) -> np.ndarray:
    """Rows of rho, joins and the perfect correlation, for the random orders with these numbers."""

    def measure_part(part: slice) -> list[tuple[float, float, float]]:
        return [
            measure(codes, sizes) for codes, sizes, _ in map(sample.redrawn_labels, indices[part])
        ]

    n_items = sample.placed.ids.size
    workers = options.workers if n_items > 20_000 else 1  # Short calls would queue for the GIL.
    parts = split_work(len(indices), _NANOSECONDS_A_CALL + _NANOSECONDS_AN_ITEM * n_items, workers)
    return np.concatenate(
        map_threads(measure_part, parts, workers=workers, description="Reordering")
    )


def measure_tie_breaks(sample: Sample, options: Options) -> np.ndarray:
    """`measure_redraws` of as many tie-breaks as it takes to pin down their mean."""
    # Scores are skewed, so a few can look alike by luck. Start with many where they are cheap.
    rows = np.empty((0, 3))
    wanted = min(512, max(_FEWEST_TIE_BREAKS, 20_000_000 // sample.placed.ids.size))
    while len(rows) < wanted:
        rows = np.concatenate([rows, measure_redraws(sample, options, range(len(rows), wanted))])
        spread = max(np.std(rows[:, 0] / rows[:, 2]), np.std(rows[:, 1]) / sample.placed.ids.size)
        wanted = min(_MOST_TIE_BREAKS, int((spread / _STANDARD_ERROR) ** 2 * (1 + 32 / len(rows))))
    return rows
