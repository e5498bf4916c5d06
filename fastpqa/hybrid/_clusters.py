"""The two ways of running k-means, with a cluster for each class."""

import numpy as np
from scipy.sparse import coo_array
from sklearn.cluster import KMeans
from threadpoolctl import ThreadpoolController

_THREAD_POOLS = ThreadpoolController()


def cluster_from_random_points(
    points: np.ndarray, n_clusters: int, rng: np.random.Generator
) -> KMeans:
    """The paper's way."""
    seed = rng.integers(2**32)
    return _fit(KMeans(n_clusters, init="random", n_init=10, random_state=seed), points)


def cluster_from_class_means(points: np.ndarray, codes: np.ndarray, n_classes: int) -> KMeans:
    """The labels give a start so good that restarts are not needed."""
    means = class_means(points, codes, n_classes)
    return _fit(KMeans(n_classes, init=means, n_init=1), points)


def class_means(points: np.ndarray, codes: np.ndarray, n_classes: int) -> np.ndarray:
    """The mean point of each class, or zeros for a class with no points."""
    shares = (1 / np.bincount(codes)[codes]).astype(points.dtype)
    entries = shares, (codes, np.arange(len(codes)))
    return coo_array(entries, shape=(n_classes, len(codes))) @ points


def _fit(kmeans: KMeans, points: np.ndarray) -> KMeans:
    # Threads add up the centroids in no fixed order, so a seed would not repeat the fit.
    with _THREAD_POOLS.limit(limits=1, user_api="openmp"):
        return kmeans.set_params(max_iter=100).fit(points)
