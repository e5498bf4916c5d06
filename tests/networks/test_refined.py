"""The search for blocks."""

from functools import partial

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from fastpqa import networks
from fastpqa.networks._block_model import BlockModel
from fastpqa.networks._coarse_kernels import follow_merges
from fastpqa.networks._merge_kernels import merge_blocks
from fastpqa.networks._net import compact
from tests.networks import oracles
from tests.networks.generators import erdos_renyi, planted, small_graph

blocks_of = partial(networks.select, criterion="mdl")
both_models = pytest.mark.parametrize("corrected", [True, False])


def random_blocks(seed, criterion, corrected):
    graph = networks.as_graph(small_graph(seed)).without_isolated_nodes()
    model = BlockModel(graph, criterion, None, corrected)
    labels = compact(np.random.default_rng(seed).integers(6, size=graph.n_nodes))
    return graph.adjacency.toarray(), model, model.count(labels)


@both_models
@pytest.mark.parametrize("seed", range(6))
def test_moves_keep_the_counts_and_end_in_a_local_optimum(seed, corrected):
    adjacency, model, blocks = random_blocks(seed, "mdl", corrected)
    model.anneal(blocks, np.ones(5), 0.5, np.random.default_rng(seed))
    for _ in range(10):
        model.climb(blocks)
    for kept, fresh in zip(blocks, model.count(blocks.labels), strict=True):
        np.testing.assert_array_equal(kept, fresh)
    length = oracles.description_length(adjacency, blocks.labels, corrected)
    plain = oracles.description_length(adjacency, 0 * blocks.labels, corrected)
    assert model.cost(blocks) == pytest.approx(length - plain, abs=1e-8)
    for node in np.flatnonzero(blocks.sizes[blocks.labels] > 1):
        for group in range(len(blocks.sizes)):
            moved = np.where(np.arange(len(adjacency)) == node, group, blocks.labels)
            assert oracles.description_length(adjacency, moved, corrected) > length - 1e-6


@both_models
@pytest.mark.parametrize("seed", range(6))
def test_merges_report_their_true_gains(seed, corrected):
    adjacency, model, blocks = random_blocks(seed, "bic", corrected)
    k = len(blocks.sizes)
    pairs, gains = np.empty((k - 1, 2), np.int32), np.empty(k - 1)
    merge_blocks(model._model, blocks, pairs, gains, seed)
    stages = [follow_merges(pairs[:step], k)[blocks.labels] for step in range(k)]
    fits = [oracles.log_likelihood(adjacency, labels, corrected) / 2 for labels in stages]
    np.testing.assert_allclose(gains, np.diff(fits), atol=1e-8)


@pytest.mark.parametrize("n", [50, 300, 2000])
@pytest.mark.parametrize("degree", [4, 10, 20])
def test_random_graphs_have_one_group(n, degree):
    assert blocks_of(erdos_renyi(n, degree, seed=n + degree), rng=0).k == 1


def test_hubs_alone_make_no_groups():
    assert blocks_of(planted(3000, 1, tail=2.2, seed=7)[0], rng=0).k == 1


@pytest.mark.parametrize(
    ("n", "k", "options", "agreement"),
    [
        (200, 4, {"degree": 14}, 0.95),
        (3000, 37, {"degree": 12}, 0.95),
        (4000, 9, {"degree": 14, "uneven": 15}, 0.95),
        (4000, 12, {"degree": 16, "tail": 2.5}, 0.9),
        (4000, 15, {"mixing": 0.52}, 0.7),
        (2000, 2, {"mixing": 0.1, "shift": 1}, 0.95),
        (2000, 5, {"degree": 20, "mixing": 0.1, "shift": 1}, 0.95),
    ],
    ids=["small", "many", "uneven", "hubs", "faint", "bipartite", "cyclic"],
)
def test_planted_groups_are_recovered(n, k, options, agreement):
    graph, groups = planted(n, k, seed=101, **options)
    found = blocks_of(graph, rng=0)
    assert found.k == k
    assert adjusted_rand_score(groups, found.labels) > agreement
    assert found.scores["mdl"] <= networks.description_length(graph, groups) + 1e-6


def test_isolated_nodes_change_nothing():
    graph, _ = planted(600, 4, 14)
    padded = sparse.block_diag([graph, sparse.csr_array((5000, 5000))])
    alone, among = blocks_of(graph, rng=0), blocks_of(padded, rng=0)
    np.testing.assert_array_equal(among.labels, np.r_[alone.labels, np.zeros(5000)])
    assert among.scores["mdl"] == pytest.approx(alone.scores["mdl"])


def test_fragments_stay_out_of_real_groups():
    graph, groups = planted(4000, 5, 12)
    whole = sparse.block_diag([graph, *[np.eye(3, k=1)] * 1000])
    found = blocks_of(whole, rng=0)
    assert found.k == 6
    assert "1,001 separate components" in found.notes[-1]
    assert len(set(found.labels[4000:])) == 1
    assert adjusted_rand_score(groups, found.labels[:4000]) > 0.97


def test_a_given_k_finds_small_groups_rather_than_cutting_a_large_one():
    graph, groups = planted(4000, 3, 12, 0.05, uneven=100)
    for search in (blocks_of, networks.communities):
        assert adjusted_rand_score(groups, search(graph, 3, rng=0).labels) > 0.99


def test_a_given_k_is_not_filled_with_tiny_groups():
    labels = networks.communities(erdos_renyi(300, 8), 3, rng=0).labels
    assert np.bincount(labels).min() > 50


def test_the_plain_model_groups_nodes_by_degree():
    graph = planted(300, 1, 12, tail=2.1, seed=3)[0]
    found = networks.select(graph, 2, degree_corrected=False, rng=0)
    assert (found.criterion, found.degree_corrected) == ("mdl", False)
    plain = partial(networks.description_length, graph, degree_corrected=False)
    assert found.scores["mdl"] == pytest.approx(plain(found.labels))
    assert found.scores["mdl"] < plain(0 * found.labels)
    degrees = graph.sum(axis=1)
    assert degrees[found.labels == 1].min() > np.median(degrees)
