"""What a sample of the training points says through nearest neighbours."""

import numpy as np

from fastpqa.hybrid._rows import Rows

_N_NEIGHBOURS = 5
_MAX_POINTS, _MAX_NUMBERS = 4096, 2**23
_N_PROBES = 250
_USUAL = 0.95


class Novelty:
    """How far a point is from its nearest training points, against its distance from them all.

    A class that principal components were not fitted to falls near their origin, which is close
    to everything. The ratio sees that, where the distance alone does not.
    """

    def __init__(self, points: Rows, codes: np.ndarray) -> None:
        n_points = min(_MAX_POINTS, _MAX_NUMBERS // points.n_features)
        known = points.dense(sample_classes(codes, n_points))
        # Copies, such as weights make, would be each other's neighbours.
        distinct = {row.tobytes(): place for place, row in enumerate(known)}
        self._known = known[list(distinct.values())]
        probes = Rows(self._known[:: 1 + len(distinct) // _N_PROBES])
        self._usual = max(np.quantile(self._ratios(probes, skip=1), _USUAL), 1e-3)

    def score(self, points: Rows) -> np.ndarray:
        return self._ratios(points, skip=0) / self._usual

    def _ratios(self, points: Rows, skip: int) -> np.ndarray:
        """`skip` is 1 for known points, whose nearest is themselves."""
        count = min(_N_NEIGHBOURS + skip, len(self._known))
        ratios = np.empty(len(points))
        for block, values in points.blocks(len(self._known) * 8 + points.n_features):
            squares = _squared_distances(values, self._known)
            overall = np.sqrt(squares.sum(axis=1).clip(0) / max(len(self._known) - skip, 1))
            squares.partition(count - 1, axis=1)
            near = np.sqrt(squares[:, :count].clip(0)).sum(axis=1) / max(count - skip, 1)
            ratios[block] = near / overall.clip(1e-30)
        return ratios


def agreement(points: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each point, the share of its nearest neighbours that are of its class."""
    squares = _squared_distances(points, points)
    np.fill_diagonal(squares, np.inf)
    count = min(_N_NEIGHBOURS, len(points) - 1)
    nearest = squares.argpartition(count - 1, axis=1)[:, :count]
    return (codes[nearest] == codes[:, np.newaxis]).mean(axis=1)


def sample_classes(codes: np.ndarray, n_points: int) -> np.ndarray:
    """Evenly spaced rows of each class, up to its equal share of `n_points`."""
    classes = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    share = max(n_points // len(classes), _N_NEIGHBOURS + 1)
    picks = (x[np.arange(share) * len(x) // share] if len(x) > share else x for x in classes)
    return np.concatenate(list(picks))


def _squared_distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = points @ others.T
    squares *= -2
    squares += np.einsum("ij,ij->i", others, others)
    squares += np.einsum("ij,ij->i", points, points)[:, np.newaxis]
    return squares
