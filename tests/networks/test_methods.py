"""The parts of the paper's five methods."""

import tracemalloc

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score

import fastpqa
from fastpqa import networks
from fastpqa.networks import _convex as convex
from fastpqa.networks import _greedy as greedy
from fastpqa.networks import _spectral as spectral
from fastpqa.networks._net import Net
from tests.networks import oracles
from tests.networks.generators import planted, small_graph, weigh


@pytest.mark.parametrize("normalised", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_merges_follow_the_definition(seed, normalised):
    weights = np.random.default_rng(seed).integers(1, 2 + 3 * (seed % 2), 30 * 30)
    matrix = weigh(small_graph(seed), lambda i, _: weights[: len(i)])
    graph = networks.as_graph(matrix).without_isolated_nodes()
    adjacency = Net.of(graph, graph.weights).matrix.toarray()
    order = np.random.default_rng(seed).permutation(graph.n_nodes)
    expected = oracles.greedy_merges(adjacency[order][:, order], normalised)
    merges, _ = greedy._merge_linked(greedy._singletons(graph, order, normalised), len(expected))
    assert merges.tolist() == expected


@pytest.mark.parametrize("method", ["newman", "danon"])
@pytest.mark.parametrize("seed", range(8))
def test_the_best_cut_of_the_tree_is_returned(method, seed):
    adjacency = small_graph(seed)
    found = networks.communities(adjacency, method=method, rng=seed)
    assert hierarchy.is_valid_linkage(found.tree)
    assert hierarchy.is_monotonic(found.tree)
    assert found.tree[-1, 3] == len(adjacency)
    linked = adjacency.any(axis=1)
    cuts = [hierarchy.fcluster(found.tree, step, "distance") for step in range(len(adjacency))]
    best = max(networks.modularity(adjacency, cut) for cut in cuts)
    assert found.scores["modularity"] == pytest.approx(best)
    assert adjusted_rand_score(found.labels[linked], cuts[linked.sum() - found.k][linked]) == 1


@pytest.mark.parametrize("method", ["newman", "danon"])
def test_pqa_takes_the_tree_and_the_node_order_does_not_leak(method):
    graph, groups = planted(400, 4, 14, 0.1)
    tree = networks.communities(graph, method=method, rng=0).tree
    assert fastpqa.pqa(groups, tree=tree, rng=0).contiguity > 0.9
    for ties in (nx.star_graph(399), nx.compose(nx.empty_graph(400), nx.path_graph(2))):
        tree = networks.communities(ties, method=method, rng=0).tree
        assert fastpqa.pqa(np.sort(groups), tree=tree, rng=0).contiguity < 0.1


@pytest.mark.parametrize("heaviest", [1, 3])
def test_the_low_rank_solution_is_feasible_and_near_that_of_admm(heaviest):
    matrix = weigh(planted(60, 4, 12)[0], lambda i, j: 1 + (i + j) % heaviest)
    graph = networks.as_graph(matrix)
    net, degrees = Net.of(graph, graph.weights), matrix.sum(axis=1)
    rows, objective = convex.solve_low_rank(net, 32, np.random.default_rng(0))
    assert rows.min() >= 0
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), 1, rtol=1e-5)
    ends = degrees.sum()
    reward = matrix.toarray() - np.outer(degrees, degrees) / ends
    assert objective == pytest.approx(np.vdot(rows @ rows.T, reward) / ends, rel=1e-4)
    assert objective == pytest.approx(convex.solve_admm(net)[1], rel=0.005)


@pytest.mark.parametrize("method", ["cmm", "rcmm"])
def test_the_low_rank_solver_forms_no_square_matrix(method):
    graph, groups = planted(8000, 10, 14)
    networks.communities(graph[:500, :500], 2, method=method, solver="lowrank")  # Compiles.
    tracemalloc.start()
    found = networks.communities(graph, 10, method=method, rng=0, workers=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2 / 2  # Half a byte an entry.
    assert adjusted_rand_score(groups, found.labels) > 0.98


def test_admm_refuses_a_large_graph():
    with pytest.raises(ValueError, match=r"2,000 nodes, not 5,000\. Use the solver 'lowrank'"):
        networks.communities(nx.cycle_graph(5000), 2, method="cmm", solver="admm")


def test_the_relaxation_is_solved_once(karate, monkeypatch):
    calls, solve = [], convex.solve_admm
    monkeypatch.setattr(convex, "solve_admm", lambda graph: calls.append(graph) or solve(graph))
    assert len(networks.select(karate, method="rcmm", rng=0).table) > 3
    assert len(calls) == 1


@pytest.mark.parametrize("n", [100, 400])
def test_eigenvectors_of_several_components(n):
    matrix = sparse.block_diag([planted(n, 2, 14, 0.1, seed=seed)[0] for seed in range(3)])
    graph = networks.as_graph(matrix)
    vectors = spectral._leading_eigenvectors(graph, 6, np.random.default_rng(0))
    dense = graph.adjacency.toarray() / np.sqrt(np.outer(graph.degrees, graph.degrees))
    values = np.linalg.eigvalsh(dense)[::-1][:6]
    np.testing.assert_allclose(dense @ vectors, vectors * values, atol=1e-4)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(6), atol=1e-6)


def test_fragments_do_not_use_up_the_eigenvectors():
    graph, groups = planted(1000, 4, 14, 0.2)
    whole = sparse.block_diag([graph, *[np.eye(2, k=1)] * 20])
    labels = networks.communities(whole, 4, method="spectral", rng=0).labels
    assert adjusted_rand_score(groups, labels[:1000]) > 0.98
