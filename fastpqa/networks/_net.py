"""A graph as modularity sees it, and the steps that raise modularity on it."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from fastpqa._data.graph import Graph
from fastpqa.networks._net_kernels import contract, contract_to_few, gather, keep_inner_links

_RUNS = 2048
_CACHED_SUMS = 2**17


class Net(NamedTuple):
    """Positive links in CSR form, without loops. Labels are uint32, from 0 without gaps."""

    indptr: np.ndarray
    indices: np.ndarray
    links: np.ndarray
    volumes: np.ndarray
    """A node that stands for a group also counts the links inside it."""

    @classmethod
    def of(cls, graph: Graph, weights: np.ndarray | None = None) -> "Net":
        """A negative weight is no link."""
        if weights is None:
            return cls(*graph.unsigned, graph.adjacency.data, graph.degrees.astype(float))
        signed = cls(*graph.unsigned, weights, np.empty(graph.n_nodes))
        return signed.within(np.zeros(graph.n_nodes, np.uint32)).recounted()

    @property
    def n_nodes(self) -> int:
        return len(self.volumes)

    @property
    def matrix(self) -> sparse.csr_array:
        entries = self.links, self.indices.view(np.int32), self.indptr.view(np.int32)
        return sparse.csr_array(entries, shape=(self.n_nodes, self.n_nodes))

    def recounted(self) -> "Net":
        """With volumes that are just the sums of the links."""
        linked, volumes = self.indptr[1:] > self.indptr[:-1], np.zeros(self.n_nodes)
        volumes[linked] = np.add.reduceat(self.links, self.indptr[:-1][linked])
        return self._replace(volumes=volumes)

    def between(self, labels: np.ndarray, k: int | None = None) -> "Net":
        k = k or int(labels.max()) + 1
        is_few = k * k < min(len(self.links), _CACHED_SUMS)
        lists = _room(k, k * k if is_few else len(self.links))
        (contract_to_few if is_few else contract)(*self[:3], labels, *lists)
        return _trimmed(*lists, np.bincount(labels, self.volumes, k))

    def within(self, labels: np.ndarray) -> "Net":
        lists = _room(self.n_nodes, len(self.links))
        keep_inner_links(*self[:3], labels, *lists)
        return _trimmed(*lists, self.volumes)

    def shares(self) -> tuple[float, float]:
        """The share of all links that lies inside the nodes, and the share that chance would put
        there. Modularity is the difference."""
        total = self.volumes.sum()
        return max(1 - self.links.sum() / total, 0), np.square(self.volumes / total).sum()

    def settle(
        self, labels: np.ndarray, price: float, sweeps: int, order: np.ndarray | None = None
    ) -> int:
        """Move nodes between groups, in place, and count the groups.

        Two nodes in one group earn their link, less `price` times the product of their volumes.
        """
        order = singletons(self.n_nodes) if order is None else order
        tallies = np.zeros((self.n_nodes, 2))
        return gather(*self, price * self.volumes, order, labels, tallies, sweeps, False)

    def merge(self, price: float, order: np.ndarray | None = None) -> np.ndarray:
        """Louvain's method (Blondel et al. 2008), until a pass merges under 1%."""
        level = singletons(self.n_nodes)
        k = self.settle(level, price, 3, order)
        return level if k > 0.99 * self.n_nodes else self.between(level, k).merge(price)[level]

    def improve(
        self, labels: np.ndarray, price: float, order: np.ndarray | None = None
    ) -> np.ndarray:
        """Move nodes, and then ever larger pieces of groups, as Leiden does (Traag et al. 2019)."""
        labels = labels.copy()
        if self.settle(labels, price, 10, order) == 1:
            return labels
        pieces = singletons(self.n_nodes)
        k = self.within(labels).settle(pieces, price, 1, order)
        if k == self.n_nodes:
            return labels
        before = lift(labels, pieces, k)
        after = self.between(pieces, k).improve(before, price)
        if (after != before).any():
            labels = after[pieces]
            self.settle(labels, price, 10, order)
        return labels

    def attach(self, labels: np.ndarray, k: int) -> np.ndarray:
        """Give each node labelled k the group it is most densely linked to, or the smallest."""
        labels, matrix = labels.copy(), self.matrix
        while True:
            volumes, loose = np.bincount(labels, self.volumes, k + 1), np.flatnonzero(labels == k)
            entries = (labels < k) / volumes[labels], (np.arange(self.n_nodes), labels)
            pulls = matrix[loose] @ sparse.csr_array(entries, shape=(self.n_nodes, k + 1))
            linked = pulls.sum(axis=1) > 0
            if not linked.any():
                labels[loose] = volumes[:k].argmin()
                return labels
            labels[loose[linked]] = pulls.argmax(axis=1)[linked]


def _room(n_nodes: int, n_links: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.zeros(n_nodes + 1, np.uint32), np.empty(n_links, np.uint32), np.empty(n_links)


def _trimmed(
    indptr: np.ndarray, indices: np.ndarray, links: np.ndarray, volumes: np.ndarray
) -> Net:
    for column in (indices, links):
        column.resize(indptr[-1], refcheck=False)
    return Net(indptr, indices, links, volumes)


def positive_part(graph: Graph) -> Graph:
    """The graph of the edges with positive weights, scaled to a mean of 1."""
    if graph.weights is None:
        return graph
    if not 0 < (heaviest := graph.weights.max()) < np.inf:
        raise ValueError(
            "Weights say how alike two nodes are, so the largest must be positive and finite, "
            f"not {heaviest:g}. To leave them out, pass weighted=False."
        )
    indptr, indices, links, _ = Net.of(graph, graph.weights / heaviest)
    weights = links / links.mean()
    return Graph(indptr.view(np.int32), indices.view(np.int32), graph.nodes, weights=weights)


def singletons(n: int) -> np.ndarray:
    return np.arange(n, dtype=np.uint32)


def compact(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 without gaps."""
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.uint32) - np.uint32(1))[labels]


def overlay(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The groups of nodes that are together in both partitions."""
    pairs = a.astype(np.int64) * (int(b.max()) + 1) + b
    if pairs.max() < 8 * len(pairs):
        return compact(pairs)
    return np.unique(pairs, return_inverse=True)[1].astype(np.uint32)


def lift(labels: np.ndarray, pieces: np.ndarray, k: int) -> np.ndarray:
    """The label of each of k pieces, none of which straddles two groups."""
    lifted = np.empty(k, np.uint32)
    lifted[pieces] = labels
    return lifted


def shuffled_runs(n: int, rng: np.random.Generator) -> np.ndarray:
    """An order of n nodes that is random enough, and still reads memory in runs."""
    length = n // _RUNS + 1
    order = (length * rng.permutation(-(-n // length))[:, None] + np.arange(length)).ravel()
    return order[order < n].astype(np.uint32)
