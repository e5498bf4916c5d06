"""The two ways of running k-means, with a cluster for each class."""

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import ThreadpoolController

from fastpqa.hybrid._rows import Rows

_THREAD_POOLS = ThreadpoolController()


def cluster_from_random_points(points: Rows, n_clusters: int, rng: np.random.Generator) -> KMeans:
    """The paper's way."""
    seed = rng.integers(2**32)
    return _fit(KMeans(n_clusters, init="random", n_init=10, random_state=seed), points)


def cluster_from_class_means(points: Rows, codes: np.ndarray, n_classes: int) -> KMeans:
    """The labels give a start so good that restarts are not needed."""
    means = points.class_means(codes, n_classes) - points.offset
    return _fit(KMeans(n_classes, init=means, n_init=1), points)


def _fit(kmeans: KMeans, points: Rows) -> KMeans:
    # Threads add up the centroids in no fixed order, so a seed would not repeat the fit.
    with _THREAD_POOLS.limit(limits=1, user_api="openmp"):
        kmeans.set_params(max_iter=100).fit(points.values)
    kmeans.cluster_centers_ += points.offset
    return kmeans
