"""The definitions, written slowly and plainly on dense adjacency matrices."""

import math
from itertools import combinations, product

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy


def log_likelihood(adjacency, labels, degree_corrected=True):
    total = 0.0
    for r, s in product(set(labels), repeat=2):
        rows, columns = labels == r, labels == s
        links = adjacency[rows][:, columns].sum()
        weights = adjacency.sum(axis=1) if degree_corrected else np.ones(len(labels))
        if links:
            total += links * math.log(links / (weights[rows].sum() * weights[columns].sum()))
    return total


def description_length(adjacency, labels, degree_corrected=True):
    k, m = len(set(labels)), int(adjacency.sum()) // 2
    has_edges = adjacency.any(axis=1)
    adjacency, linked = adjacency[has_edges][:, has_edges], labels[has_edges]
    label_cost = len(linked) * entropy(np.unique(linked, return_counts=True)[1])
    count_cost = math.log(math.comb(m + k * (k + 1) // 2 - 1, m))
    return -log_likelihood(adjacency, linked, degree_corrected) / 2 + label_cost + count_cost


def modularity(adjacency, labels, resolution=1):
    degrees = adjacency.sum(axis=1)
    surplus = adjacency - resolution * np.outer(degrees, degrees) / degrees.sum()
    return surplus[labels[:, None] == labels].sum() / degrees.sum()


def greedy_merges(adjacency, normalised):
    """The (kept, absorbed) groups. Of equally good pairs, the first in index order is merged."""
    links, merges = adjacency.astype(int), []
    while True:
        volumes, gains = links.sum(axis=1), {}
        for r, s in combinations(range(len(links)), 2):
            if links[r, s]:
                gain = links[r, s] * links.sum() - volumes[r] * volumes[s]
                gains[r, s] = max(gain / volumes[r], gain / volumes[s]) if normalised else gain
        if not gains:
            return merges
        r, s = max(gains, key=gains.get)
        merges.append([r, s])
        links[r] += links[s]
        links[:, r] += links[:, s]
        links[s] = links[:, s] = 0


def dissimilarity(a, b):
    width = max(len(a), len(b))

    def distances(adjacency):
        n, lengths = len(adjacency), shortest_path(adjacency, unweighted=True)
        bins = [*range(1, width), np.inf]
        shares = np.transpose([(lengths == j).sum(axis=1) / (n - 1) for j in bins])
        divergence = entropy(shares.mean(axis=0)) - entropy(shares, axis=1).mean()
        diameter = lengths[np.isfinite(lengths)].max()
        return shares.mean(axis=0), math.sqrt(max(0, divergence) / math.log(max(2, diameter + 1)))

    def centralities(adjacency):
        n = len(adjacency)
        x = np.linalg.solve(np.eye(n) - adjacency / n, adjacency.sum(axis=1) / (n - 1)) / n**2
        return np.r_[np.zeros(width - n), np.sort(x).clip(0), max(0, 1 - x.sum())]

    def apart(p, q):
        return 0.0 if np.allclose(p, q, rtol=0, atol=1e-12) else jensenshannon(p, q, base=2)

    (mean_a, spread_a), (mean_b, spread_b) = distances(a), distances(b)
    others = [1 - x - np.eye(len(x)) for x in (a, b)]
    alpha = apart(centralities(a), centralities(b)) + apart(*map(centralities, others))
    return 0.45 * apart(mean_a, mean_b) + 0.45 * abs(spread_a - spread_b) + 0.05 * alpha
