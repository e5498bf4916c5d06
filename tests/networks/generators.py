"""Graphs whose groups are known, for the tests and the benchmarks."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree


def from_ends(sources, targets, n):
    keep = sources != targets
    ends = sources[keep].astype(np.int32), targets[keep].astype(np.int32)
    arcs = sparse.csr_array((np.ones(keep.sum(), bool), ends), shape=(n, n))
    return arcs + arcs.T


def planted(n, k, degree=10, mixing=0.3, *, tail=None, uneven=1, shift=0, seed=0):
    """An adjacency matrix and its groups, the largest `uneven` times the size of the smallest.

    A share `mixing` of the edges ends anywhere, and the rest `shift` groups further on.
    `tail` is the exponent of a power law of the degrees.
    """
    rng = np.random.default_rng(seed)
    shares = np.geomspace(1, uneven, k)
    groups = np.searchsorted(np.cumsum(shares) / shares.sum(), (np.arange(n) + 0.5) / n)
    activity = np.ones(n) if tail is None else np.minimum(1 + rng.pareto(tail - 1, n), n**0.5)
    ladder = np.r_[0, np.cumsum(activity)]
    bounds = ladder[np.searchsorted(groups, np.arange(k + 1))]
    m = int(n * degree / 2)

    def draw(low, high):
        return np.searchsorted(ladder, rng.uniform(low, high, m)) - 1

    sources = draw(0, ladder[-1])
    aim = (groups[sources] + shift) % k
    anywhere = rng.random(m) < mixing
    targets = np.where(anywhere, draw(0, ladder[-1]), draw(bounds[aim], bounds[aim + 1]))
    position = rng.permutation(n)
    return from_ends(position[sources], position[targets], n), groups[np.argsort(position)]


def erdos_renyi(n, degree, seed=0):
    return planted(n, 1, degree, seed=seed)[0]


def neighbour_graph(n, k, neighbours=15, dimensions=6, seed=0):
    """The nearest-neighbour graph of k Gaussian clouds, and each point's cloud."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(k, size=n)
    points = 3 * rng.normal(size=(k, dimensions))[groups] + rng.normal(size=(n, dimensions))
    nearest = KDTree(points).query(points, neighbours + 1)[1]
    return from_ends(np.repeat(np.arange(n), neighbours + 1), nearest.ravel(), n), groups


def side_by_side(*parts):
    """One graph of the separate (matrix, groups) pairs, and its groups."""
    offsets = np.cumsum([0, *(groups.max() + 1 for _, groups in parts)])
    labels = [groups + offset for (_, groups), offset in zip(parts, offsets[:-1], strict=True)]
    return sparse.block_diag([matrix for matrix, _ in parts], "csr"), np.concatenate(labels)


def islands(count, seed=0):
    """Random components of 10 to 60 nodes, and each node's component."""
    sizes = np.random.default_rng(seed).integers(10, 60, count)
    return side_by_side(*(planted(n, 1, 6, seed=seed + index) for index, n in enumerate(sizes)))


def nested(n, k, seed=0):
    """k times k groups, which also link within k families."""
    inner, groups = planted(n, k * k, 10, 0, seed=seed)
    members = np.argsort(groups // k, kind="stable").reshape(k, -1)
    rng = np.random.default_rng(seed)
    within = rng.choice(members, (2, 3 * n // k), axis=1).swapaxes(0, 1).reshape(2, -1)
    return inner + from_ends(*within, n) + erdos_renyi(n, 2, seed + 1), groups


def weigh(matrix, draw):
    """The same edges, with the weights `draw(sources, targets)`."""
    ends = sparse.triu(matrix, 1).nonzero()
    upper = sparse.csr_array((draw(*ends), ends), shape=matrix.shape)
    return upper + upper.T


def weights_alone(n, k, degree=30, seed=0):
    """A random graph whose edges inside groups are three times as heavy on average."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(k, size=n)
    matrix = erdos_renyi(n, degree, seed)
    return weigh(matrix, lambda i, j: rng.gamma(3, 1 + 2 * (groups[i] == groups[j]))), groups


def noisy_weights(n, k, seed=0):
    """Planted groups under heavy-tailed weights that mean nothing."""
    matrix, groups = planted(n, k, 12, seed=seed)
    rng = np.random.default_rng(seed)
    return weigh(matrix, lambda i, _: rng.lognormal(0, 1.5, len(i))), groups


def correlations(n, k, strength=0.7, samples=100, seed=0):
    """The correlation matrix of n variables, each of which follows one of k factors."""
    rng, groups = np.random.default_rng(seed), np.arange(n) % k
    factors = strength * rng.normal(size=(k, samples))
    return np.corrcoef(factors[groups] + rng.normal(size=(n, samples))), groups


def small_graph(seed):
    """A dense adjacency matrix of 2 to 30 nodes with an edge, often in several components."""
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 31)
    upper = np.triu(rng.random((n, n)) < rng.choice([0.05, 0.15, 0.5, 0.95]), 1)
    upper[0, 1] = True
    return (upper | upper.T).astype(float)
