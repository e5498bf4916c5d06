"""The kernels beneath the ladder."""

import numpy as np
import pytest

from fastpqa import networks
from fastpqa.networks._net import Net, compact, overlay
from tests.networks import oracles
from tests.networks.generators import small_graph, weigh

seeds = pytest.mark.parametrize("seed", range(10))


def random_net(seed, k):
    rng = np.random.default_rng(seed)
    matrix = weigh(
        small_graph(seed), lambda i, _: np.append([1, 2], rng.normal(1, 1, len(i)))[: len(i)]
    )
    graph = networks.as_graph(matrix)
    labels = compact(rng.integers(k, size=graph.n_nodes))
    return matrix.toarray().clip(0), Net.of(graph, graph.weights), labels


@seeds
@pytest.mark.parametrize("k", [3, 25], ids=["table", "sorted"])
def test_the_nets_between_and_within_groups(seed, k):
    adjacency, net, labels = random_net(seed, k)
    members, between = np.eye(labels.max() + 1)[labels], net.between(labels)
    pooled = members.T @ adjacency @ members
    np.testing.assert_allclose(between.matrix.toarray(), pooled - np.diag(pooled.diagonal()))
    np.testing.assert_allclose(between.volumes, pooled.sum(axis=1))
    assert len(between.links) == np.count_nonzero(between.matrix.toarray())
    assert np.subtract(*between.shares()) == pytest.approx(oracles.modularity(adjacency, labels))
    inner = adjacency * (members @ members.T)
    np.testing.assert_array_equal(net.within(labels).matrix.toarray(), inner)


@seeds
@pytest.mark.parametrize("resolution", [0.5, 2])
def test_moves_raise_modularity_and_end_in_a_local_optimum(seed, resolution):
    adjacency, net, start = random_net(seed, 6)
    price = resolution / adjacency.sum()
    labels = net.improve(start, price)
    assert (
        oracles.modularity(adjacency, labels, resolution)
        >= oracles.modularity(adjacency, start, resolution) - 1e-12
    )
    for _ in range(10):
        k = net.settle(labels, price, 1)
    assert set(labels) == set(range(k))
    best = oracles.modularity(adjacency, labels, resolution)
    for node, neighbour in np.transpose(adjacency.nonzero()):
        moved = np.where(np.arange(len(labels)) == node, labels[neighbour], labels)
        assert oracles.modularity(adjacency, moved, resolution) < best + 1e-12


@pytest.mark.parametrize("k", [3, 100])
def test_overlay(k):
    a, b = np.random.default_rng(0).integers(k, size=(2, 200))
    both = overlay(a, b)
    np.testing.assert_array_equal(both[:, None] == both, (a[:, None] == a) & (b[:, None] == b))
    assert len(set(both)) == both.max() + 1
