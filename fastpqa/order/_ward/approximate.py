"""Ward's merges for millions of points: the cheap ones within bins, the rest exactly."""

import threading
from functools import partial

import numpy as np

from fastpqa._support.progress import progress_bar
from fastpqa._support.threads import map_threads
from fastpqa.order._ward.balls import build_balls
from fastpqa.order._ward.exact import exact_merges
from fastpqa.order._ward.merges import apply_merges, sort_merges

# Larger bins part fewer neighbours, which matters most in the first round. Its time goes with
# the points times the size of the bins, so those are as large as this product allows.
_POINTS_TIMES_BIN = 1_200_000_000
_SMALL_BIN, _LARGE_BIN = 4096, 16_384
_MERGED_SHARE = 0.75


class _CancelledError(Exception):
    """Ends the work on a bin once another thread has been interrupted."""


def approximate_merges(points: np.ndarray, sizes: np.ndarray, workers: int | None) -> np.ndarray:
    """As `exact_merges`, in time proportional to n. Overwrites `points` and `sizes`."""
    parts = []
    stopped = threading.Event()
    shrink = partial(_shrink, points, sizes, stopped)
    bin_size = min(max(_POINTS_TIMES_BIN // len(points), _SMALL_BIN), _LARGE_BIN)
    try:
        while len(live := np.flatnonzero(sizes)) > _LARGE_BIN:
            bins, bin_size = _split_into_bins(points, live, bin_size), _SMALL_BIN
            parts += map_threads(shrink, bins, workers=workers, description="Clustering in bins")
    finally:
        stopped.set()
    with progress_bar("Clustering", len(live) - 1) as report:
        rest = exact_merges(points[live], sizes[live], workers, report)
    rest[:, :2] = live[rest[:, :2].astype(np.int64)]
    return np.concatenate([*parts, rest])


def _split_into_bins(points: np.ndarray, rows: np.ndarray, most: int) -> list[np.ndarray]:
    """The largest come first, so that all threads finish together."""
    balls = build_balls(points, rows, most, peel=False)
    bins = np.split(rows, np.sort(balls.start[balls.child == 0])[1:])
    return sorted(bins, key=len, reverse=True)


def _shrink(
    points: np.ndarray, sizes: np.ndarray, stopped: threading.Event, rows: np.ndarray
) -> np.ndarray:
    """Carry out the cheaper merges of one bin's own tree, and return them."""

    def check(done: int) -> None:
        if stopped.is_set():
            raise _CancelledError

    try:
        merges = sort_merges(exact_merges(points[rows], sizes[rows], 1, check))
    except KeyboardInterrupt:
        stopped.set()
        raise
    merges = merges[: int(_MERGED_SHARE * len(rows))]
    merges[:, :2] = rows[merges[:, :2].astype(np.int64)]
    apply_merges(points, sizes, merges)
    return merges
