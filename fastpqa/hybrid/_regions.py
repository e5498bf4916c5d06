"""Where points lie among the centroids, and where k-means cannot be trusted."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from fastpqa.hybrid._kernels import measure_two_nearest
from fastpqa.hybrid._rows import Rows

_TOLERATED_ERROR = 0.02
_ENOUGH_POINTS = 1 / _TOLERATED_ERROR
# The log odds at a centroid, for two Gaussian classes that make just the tolerated errors.
_STEEPNESS = 8.4


class Places(NamedTuple):
    """Where each point lies. Region [p, q] is cluster p's border with q, and [p, p] its core."""

    cluster: np.ndarray
    neighbour: np.ndarray
    depth: np.ndarray  # From 0 on the boundary with the next cluster, to 1 level with the centroid.

    @property
    def region(self) -> tuple[np.ndarray, np.ndarray]:
        """An index into a square table over the clusters."""
        return self.cluster, self.neighbour

    @property
    def on_border(self) -> np.ndarray:
        return self.cluster != self.neighbour


def locate(points: Rows, centroids: np.ndarray, *, width: float, ball: bool) -> Places:
    """Borders are slabs along the boundary of two clusters, or balls midway between them."""
    centroids = np.ascontiguousarray(centroids, points.values.dtype)
    pairs = np.empty((len(points), 2), np.intp)
    squares = np.empty((len(points), 3))
    # |x-c|^2 falls as x.c - c.c/2 rises. Centring keeps that precise far from the origin.
    centre = centroids.mean(axis=0)
    offsets = centroids - centre
    handicaps = (offsets * (centre + offsets / 2)).sum(axis=1)
    for block, values in points.blocks(centroids.size):
        closeness = values @ offsets.T
        closeness -= handicaps
        measure_two_nearest(values, centroids, closeness, pairs[block], squares[block])
    nearest, second = pairs.T
    to_nearest, to_second, between = squares.T
    if ball:
        # Apollonius' theorem gives the distance to the midpoint from these three.
        on_border = 2 * (to_nearest + to_second) - between <= width**2 * between
    else:
        on_border = to_second - to_nearest <= width * between
    depth = (to_second - to_nearest) / between.clip(1e-30)
    return Places(nearest, np.where(on_border, second, nearest), depth)


def blend(places: Places, table: np.ndarray) -> np.ndarray:
    """Each point's row of `table`, which fades into the next cluster's toward their boundary."""
    own, other = table[places.cluster], table[places.neighbour]
    return own + (other - own) * expit(-_STEEPNESS * places.depth)[:, np.newaxis]


def find_mixed(places: Places, codes: np.ndarray, majority: np.ndarray) -> np.ndarray:
    """The table of regions where labelling by each cluster's `majority` class goes wrong."""
    wrong = majority[places.cluster] != codes

    def total(weights: np.ndarray | None = None) -> np.ndarray:
        table = tabulate(places.cluster, places.neighbour, len(majority), weights)
        return table + table.T - np.diag(table.diagonal())  # A border's two sides count as one.

    errors, sizes = total(wrong), total()
    impure = errors > _TOLERATED_ERROR * sizes
    # Borders with too few points to show their error rate are also judged a cluster at a time.
    thin = (sizes < _ENOUGH_POINTS) & ~np.eye(len(majority), dtype=bool)
    pooled = errors.sum(axis=1, where=thin) > _TOLERATED_ERROR * sizes.sum(axis=1, where=thin)
    impure |= thin & pooled[:, np.newaxis]
    # A rare class can vanish into a region that still looks pure.
    lost_recall = total(wrong / np.bincount(codes)[codes])
    mixed = impure | (lost_recall > _TOLERATED_ERROR)
    # A cluster is mixed throughout if its core is, or if no clear point bears out its label.
    is_witness = ~mixed[places.region] & ~wrong
    vouched = np.bincount(places.cluster[is_witness], minlength=len(majority)) > 0
    return mixed | (mixed.diagonal() | ~vouched)[:, np.newaxis]


def tabulate(
    rows: np.ndarray, columns: np.ndarray, size: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """The square table of how often each row meets each column, or of their summed weights."""
    return np.bincount(rows * size + columns, weights, size * size).reshape(size, size)
