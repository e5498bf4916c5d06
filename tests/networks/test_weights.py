import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from fastpqa import networks
from fastpqa.networks._selection import METHODS
from tests.networks import oracles
from tests.networks.generators import (
    correlations,
    erdos_renyi,
    noisy_weights,
    weigh,
    weights_alone,
)


def test_groups_that_only_the_weights_hold():
    graph, groups = weights_alone(500, 4, 40)
    found = networks.select(graph, rng=0)
    assert (found.weighted, found.k, found.notes) == (True, 4, ())
    assert adjusted_rand_score(groups, found.labels) > 0.9
    assert found.scores["modularity"] == pytest.approx(networks.modularity(graph, found.labels))
    assert networks.select(graph, weighted=False, rng=0).k == 1


@pytest.mark.parametrize("method", ["refined", "spectral"])
def test_noise_is_ignored_unless_it_is_asked_for(method):
    graph, _ = noisy_weights(400, 4)
    found = networks.communities(graph, 4, method=method, rng=0)
    plain = networks.communities(graph > 0, 4, method=method, rng=0)
    np.testing.assert_array_equal(found.labels, plain.labels)
    assert "Weights were ignored" in found.notes[0]
    forced = networks.communities(graph, 4, method=method, weighted=True, rng=0)
    assert forced.weighted
    assert adjusted_rand_score(plain.labels, forced.labels) < 0.9


@pytest.mark.parametrize("seed", range(3))
def test_noise_alone_makes_no_groups(seed):
    rng = np.random.default_rng(seed)
    graph = weigh(erdos_renyi(200, 8, seed), lambda i, _: rng.lognormal(size=len(i)))
    assert networks.select(graph, rng=0).k == 1
    assert networks.select(correlations(60, 1, 0, seed=seed)[0], rng=0).k == 1


@pytest.mark.parametrize("method", METHODS)
def test_a_correlation_matrix_is_split(method):
    matrix, groups = correlations(60, 4)
    found = networks.select(matrix, method=method, rng=0)
    assert adjusted_rand_score(groups, found.labels) == 1
    assert found.criterion == ("auto" if method == "refined" else "modularity")


def test_only_the_order_of_the_weights_counts():
    matrix, _ = correlations(90, 9, 0.5)
    matrix = (matrix + matrix.T).round(9)
    labels = networks.select(matrix, rng=0).labels
    for scaled in (matrix + 100, matrix - 100, np.exp(5 * matrix)):
        np.testing.assert_array_equal(networks.select(scaled, rng=0).labels, labels)


def test_a_given_k_uses_even_the_weak_weights_of_a_complete_matrix():
    assert networks.communities(correlations(20, 1, 0)[0], 2, rng=0).weighted


@pytest.mark.parametrize("method", METHODS)
def test_a_node_with_only_negative_edges_is_isolated(method):
    graph = nx.barbell_graph(5, 0)
    graph.add_edge(0, 10, weight=-1)
    found = networks.communities(graph, 2, method=method, weighted=True, rng=0)
    assert found.notes == ("Negative edges dropped: 1.", "Isolated nodes put in group 0: 1.")
    assert adjusted_rand_score(np.arange(10) // 5, found.labels[:10]) == 1


def test_weighted_modularity():
    matrix, groups = correlations(30, 3)
    positive = (matrix - np.eye(30)).clip(0)
    assert networks.modularity(matrix, groups) == pytest.approx(
        oracles.modularity(positive, groups)
    )
    plain = networks.modularity(matrix, groups, weighted=False)
    assert plain == pytest.approx(oracles.modularity(1 - np.eye(30), groups))
    with pytest.raises(ValueError, match="largest must be positive"):
        networks.modularity(matrix - 2, groups)


@pytest.mark.parametrize("options", [{"criterion": "bic"}, {"weighted": False}])
def test_a_complete_matrix_needs_its_weights(options):
    with pytest.raises(ValueError, match="strong links"):
        networks.select(correlations(6, 2)[0], **options)
