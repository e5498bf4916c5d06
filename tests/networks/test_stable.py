"""The default partition."""

from functools import partial

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from fastpqa import networks
from fastpqa.networks import _ladder as ladder
from tests.networks.generators import (
    erdos_renyi,
    islands,
    neighbour_graph,
    nested,
    planted,
    side_by_side,
)


def one_group(graph):
    matrix = nx.to_scipy_sparse_array(graph)
    return matrix, np.zeros(len(graph), int)


CASES = {
    "two": partial(planted, 1000, 2, 12),
    "many": partial(planted, 2000, 150, 12, 0.2),
    "uneven": partial(planted, 2000, 7, 14, uneven=15),
    "bipartite": partial(planted, 600, 2, 8, 0, shift=1, uneven=3),
    "complete bipartite": lambda: (nx.complete_bipartite_graph(20, 30), np.arange(50) // 20 > 0),
    "two cliques": lambda: (nx.barbell_graph(4, 0), np.arange(8) // 4),
    "paired roles": partial(planted, 800, 6, 12, 0.1, shift=3),
    "nested": partial(nested, 1600, 4),
    "clouds": partial(neighbour_graph, 2000, 5),
    "ring of cliques": lambda: (nx.ring_of_cliques(100, 5), np.arange(500) // 5),
    "islands": partial(islands, 60),
    "giant and islands": lambda: side_by_side(planted(1500, 4, 14, 0.2), islands(30)),
    "unequal clouds": lambda: side_by_side(neighbour_graph(900, 1), neighbour_graph(100, 1)),
    "random and clique": lambda: side_by_side(planted(1500, 1), one_group(nx.complete_graph(5))),
    "stars": lambda: side_by_side(*[one_group(nx.star_graph(8))] * 10),
}


@pytest.mark.parametrize("case", CASES)
def test_groups_are_recovered(case):
    graph, groups = CASES[case]()
    found = networks.select(graph, rng=0)
    assert found.k == groups.max() + 1
    assert adjusted_rand_score(groups, found.labels) > 0.94


def test_faint_groups_are_recovered():
    graph, groups = planted(3000, 12, mixing=0.52, seed=101)
    assert adjusted_rand_score(groups, networks.select(graph, rng=0).labels) > 0.75


@pytest.mark.parametrize("case", ["many", "clouds"])
def test_the_shortcuts_for_large_graphs(case, monkeypatch):
    monkeypatch.setattr(ladder, "_MANY_LINKS", 1000)
    monkeypatch.setattr(ladder, "_MANY_GROUPS", 500)
    graph, groups = CASES[case]()
    assert adjusted_rand_score(groups, networks.select(graph, rng=0).labels) > 0.94


@pytest.mark.parametrize("n", [60, 600])
@pytest.mark.parametrize("degree", [2, 4, 12])
@pytest.mark.parametrize("tail", [None, 2.3])
def test_random_graphs_have_one_group(n, degree, tail):
    assert networks.select(planted(n, 1, degree, tail=tail, seed=n + degree)[0], rng=0).k == 1


def test_the_karate_club_splits_into_its_factions(karate):
    clubs = [club for _, club in nx.karate_club_graph().nodes(data="club")]
    assert adjusted_rand_score(clubs, networks.select(karate, rng=0).labels) > 0.75


def test_isolated_nodes_change_nothing():
    graph, _ = planted(600, 4, 14)
    alone = networks.select(graph, rng=0)
    among = networks.select(sparse.block_diag([graph, np.zeros((900, 900))]), rng=0)
    np.testing.assert_array_equal(among.labels, np.r_[alone.labels, np.zeros(900)])


def test_modularity_is_as_high_as_that_of_louvain():
    graph = nx.Graph(erdos_renyi(200, 6))
    found = networks.select(graph, criterion="modularity", rng=0)
    assert found.k == found.table["modularity"].idxmax()
    peer = nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=0))
    assert found.scores["modularity"] >= peer


def test_a_given_k_follows_the_natural_groups():
    graph, groups = nested(1600, 4)
    assert adjusted_rand_score(groups // 4, networks.communities(graph, 4, rng=0).labels) > 0.98
    for k in (2, 11, 17, 40):
        assert networks.communities(graph, k, rng=0).k == k
    assert networks.select(graph, [3, 15, 40], rng=0).k == 15


def test_a_given_k_is_not_spent_on_fragments():
    graph, groups = side_by_side(planted(900, 3, 14, 0.2), *[one_group(nx.path_graph(3))] * 20)
    found = networks.communities(graph, 3, rng=0)
    assert adjusted_rand_score(groups[:900], found.labels[:900]) > 0.97
    assert "21 separate components" in found.notes[-1]
