"""Normalised spectral clustering (Ng, Jordan and Weiss 2002)."""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from fastpqa._data.graph import Graph
from fastpqa._support.extras import require
from fastpqa._support.seeding import derive_seed
from fastpqa._support.threads import map_threads
from fastpqa.networks._method import Method
from fastpqa.networks._net import Net, compact
from fastpqa.networks._splitting import guess_k

_DENSE_NODES = 600
_FRAGMENT_SHARE = 0.01
_FITTED_ROWS_PER_GROUP, _FEWEST_FITTED_ROWS = 50, 5000


class Spectral(Method):
    most_groups = 500

    def __init__(self, graph: Graph, seed: int, workers: int | None) -> None:
        self._k_means = require("sklearn.cluster", extra="networks").KMeans
        self._pools = require("threadpoolctl", extra="networks").ThreadpoolController()
        self._graph, self._seed, self._workers = graph, seed, workers
        self._rng = np.random.default_rng(derive_seed(seed, "spectral"))
        self.first_guess = guess_k(Net.of(graph, graph.weights), self._rng)
        self._order = self._rng.permutation(graph.n_nodes)
        self._vectors = np.empty((graph.n_nodes, 0))

    def partitions(self, ks: Sequence[int]) -> Iterable[np.ndarray]:
        # The libraries' own threads would ignore `workers`, and add up in no fixed order.
        with self._pools.limit(limits=1), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Number of distinct clusters")
            if max(ks) > self._vectors.shape[1]:
                self._vectors = _leading_eigenvectors(self._graph, max(ks), self._rng)
            return map_threads(self._cluster, ks, workers=self._workers, description="k-means")

    def _cluster(self, k: int) -> np.ndarray:
        rows = self._vectors[:, :k]
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        rows = rows / np.where(lengths > 1e-9, lengths, np.inf)
        seed = derive_seed(self._seed, f"k-means {k}") % 2**32
        sample = self._order[: max(_FITTED_ROWS_PER_GROUP * k, _FEWEST_FITTED_ROWS)]
        with self._pools.limit(limits=1, user_api="openmp"):  # Each thread has its own limit.
            fitted = self._k_means(k, n_init=10, random_state=seed).fit(rows[sample])
            return compact(fitted.predict(rows))


def _leading_eigenvectors(graph: Graph, k: int, rng: np.random.Generator) -> np.ndarray:
    """Of D^-1/2 A D^-1/2, as columns, largest eigenvalue first.

    Each component has an eigenvector with eigenvalue 1. Lanczos' method misses repeated
    eigenvalues, so these are written down and taken out of the matrix. Fragments beside a far
    larger component get none: they would use up all k.
    """
    net = Net.of(graph, graph.weights)
    n, degrees, components = net.n_nodes, net.volumes, graph.components
    volumes = np.bincount(components, degrees)
    sizeable = volumes >= _FRAGMENT_SHARE * volumes.max()
    entries = np.sqrt(degrees / volumes[components]), (np.arange(n), components)
    largest = np.argsort(-volumes, kind="stable")[: min(k, sizeable.sum())]
    known = sparse.csc_array(entries)[:, largest]
    wanted = k - known.shape[1]
    if not wanted:
        return known.toarray()
    scale = sparse.diags_array(sizeable[components] / np.sqrt(degrees))
    matrix, across = scale @ net.matrix @ scale, known.T

    def multiply(vectors: np.ndarray) -> np.ndarray:
        return matrix @ vectors - 3 * (known @ (across @ vectors))

    if n <= _DENSE_NODES:
        vectors = linalg.eigh(multiply(np.eye(n)))[1][:, -wanted:]
    else:
        operator = LinearOperator((n, n), multiply, dtype=float)
        vectors = eigsh(operator, wanted, which="LA", v0=rng.normal(size=n), tol=1e-4)[1]
    return np.hstack([known.toarray(), vectors[:, ::-1]])
