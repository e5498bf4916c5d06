"""Communities and graph dissimilarity beside their peers. Compare the times within a group.

To add graph-tool, set GRAPH_TOOL_PYTHON to the Python of an environment that has it.
"""

import os
import random
import subprocess
import time
import tracemalloc
from functools import cache, partial
from itertools import combinations, product
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from fastpqa import networks
from fastpqa.networks._convex import solve_admm, solve_low_rank
from fastpqa.networks._selection import METHODS
from tests.networks.generators import erdos_renyi, neighbour_graph, planted

DATA = Path(__file__).parents[2] / "shared" / "data"
BEST_BIC = {
    "karate.mtx": 1505.4,
    "dolphins.gml": 3344.5,
    "football.gml": 15404.5,
    "chesapeake.mtx": 3798.7,
    "delaunay_n10.mtx": 81_500,
}


def published(name):
    if not (DATA / name).exists():
        pytest.skip(f"no {DATA / name}")
    return networks.as_graph(DATA / name)


def islands(count):
    """Components of 10 to 60 nodes, and each node's component."""
    sizes = np.random.default_rng(0).integers(10, 60, count)
    parts = [erdos_renyi(size, 6, seed) for seed, size in enumerate(sizes)]
    return sparse.block_diag(parts), np.repeat(np.arange(count), sizes)


PLANTED = {
    "1e4": partial(planted, 10_000, 20, seed=5),
    "1e4-faint": partial(planted, 10_000, 20, mixing=0.55, seed=5),
    "1e4-hubs": partial(planted, 10_000, 20, 14, tail=2.3, uneven=10, seed=5),
    "1e5": partial(planted, 100_000, 50, seed=5),
}
OTHERS = {
    "hubs": partial(planted, 100_000, 40, 14, tail=2.3, uneven=10, seed=5),
    "cells": partial(neighbour_graph, 100_000, 20, dimensions=8),
    "islands": partial(islands, 2000),
}


@cache
def generated(case):
    matrix, groups = (PLANTED | OTHERS)[case]()
    return networks.as_graph(matrix), groups


@cache
def compiled():
    networks.select(planted(300, 3)[0], rng=0)


def edges_of(graph):
    return np.transpose(sparse.triu(graph.adjacency).nonzero())


def describe(case, who, labels):
    graph, groups = generated(case)
    length, agreement = (
        networks.description_length(graph, labels),
        adjusted_rand_score(groups, labels),
    )
    print(f"\n{case}, {who}: K {len(set(labels))}, length {length:,.0f}, ARI {agreement:.4f}")
    return length, agreement


@pytest.mark.parametrize("name", BEST_BIC)
def test_best_bic(race, name):
    graph, seeds, bics = published(name), iter(range(10)), []

    def run():
        bics.append(networks.select(graph, criterion="bic", rng=next(seeds)).scores["bic"])

    race(run, rounds=9)
    print(f"\n{name}: least, median and most BIC {np.percentile(bics, [0, 50, 100]).round(1)}")
    assert max(bics) <= BEST_BIC[name]


@pytest.fixture(scope="module")
def peers():
    """What each peer reached, by case. They run first."""
    return {}


@pytest.mark.parametrize("who", ["admm", "lowrank"])
def test_solver(race, peers, who):
    graph = published("delaunay_n10.mtx")
    if who == "admm":
        _, objective = race(solve_admm, graph, rounds=1, warm_up=compiled)
    else:
        _, objective = race(solve_low_rank, graph, 64, np.random.default_rng(0), rounds=9)
    print(f"\n{who}: objective {objective:.5f}")
    assert objective == pytest.approx(peers.setdefault("objective", objective), rel=0.005)


def leiden(graph):
    """The shortest description among 10 runs with igraph's default of two iterations."""
    random.seed(0)
    peer = igraph.Graph(graph.n_nodes, edges_of(graph))
    runs = [peer.community_leiden("modularity").membership for _ in range(10)]
    return min(runs, key=partial(networks.description_length, graph))


@pytest.mark.parametrize("who", ["leiden", "select"])
@pytest.mark.parametrize("case", PLANTED | OTHERS)
def test_select(race, peers, case, who):
    graph, _ = generated(case)
    if who == "leiden":
        labels = race(leiden, graph, rounds=1, warm_up=compiled)
    else:
        labels = race(networks.select, graph, rng=0, rounds=1, warm_up=compiled).labels
    length, _ = describe(case, who, labels)
    assert length <= peers.setdefault(case, length)


@pytest.mark.parametrize("case", PLANTED)  # It takes a quarter of an hour on 100,000 nodes.
def test_graph_tool(tmp_path, case):
    if "GRAPH_TOOL_PYTHON" not in os.environ:
        pytest.skip("GRAPH_TOOL_PYTHON is not set")
    graph, _ = generated(case)
    edges, result = tmp_path / "edges.npy", tmp_path / "result.npz"
    np.save(edges, edges_of(graph))
    script = Path(__file__).with_name("networks_graph_tool.py")
    command = [os.environ["GRAPH_TOOL_PYTHON"], script, edges, str(graph.n_nodes), result]
    subprocess.run(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, check=True)
    with np.load(result) as peer:
        seconds, labels = float(peer["seconds"]), peer["labels"]
    _, to_beat = describe(case, f"graph-tool in {seconds:.1f} CPU s", labels)
    compiled()
    start = time.process_time()
    found = networks.select(graph, rng=0, workers=1)
    ours = time.process_time() - start
    assert describe(case, f"select in {ours:.2f} CPU s", found.labels)[1] >= to_beat - 0.005


@pytest.mark.parametrize("n_nodes", [10_000, 100_000, 1_000_000])
def test_growth(race, n_nodes):
    """Memory is traced in the timed run, which it hardly slows: few arrays are made."""
    matrix, _ = planted(n_nodes, 50, seed=6)
    compiled()
    tracemalloc.start()
    found = race(networks.select, matrix, rng=0, rounds=1, warm_up=compiled)
    peak, n_edges = tracemalloc.get_traced_memory()[1], matrix.nnz // 2
    tracemalloc.stop()
    print(f"\n{n_edges:,} edges: {peak / 1e6:.0f} MB, or {peak / n_edges:.0f} bytes each")
    assert found.k == 50
    assert peak < 300 * n_edges


@pytest.mark.parametrize("who", [method for method in METHODS if method != "refined"])
@pytest.mark.parametrize("case", ["1e4", "1e5"])
def test_other_methods(race, case, who):
    graph, groups = generated(case)
    run = partial(networks.communities, k=groups.max() + 1, method=who, rng=0)
    found = race(run, graph, rounds=1, warm_up=partial(run, erdos_renyi(700, 8)))
    assert describe(case, who, found.labels)[0] < networks.description_length(graph, 0 * groups)


def test_random_graphs_have_one_group():
    cases = product([50, 200, 1000, 5000, 20_000], [2, 4, 10, 20], range(1000, 1005))
    ks = [networks.select(erdos_renyi(*case), rng=0).k for case in cases]
    print(f"\nK = 1 on {ks.count(1)} of {len(ks)} random graphs")
    assert set(ks) == {1}


def test_recovery():
    """On the generators of NetworkX, which the search was not tuned on."""
    outcomes = []
    for seed, (k, size) in enumerate(product([2, 5, 12, 30], [60, 150, 400])):
        graph = nx.random_partition_graph([size] * k, 10 / size, 3 / (size * (k - 1)), seed)
        outcomes.append((graph, np.repeat(np.arange(k), size)))
    for seed, (n, mixing) in enumerate(product([2000, 5000], [0.1, 0.2, 0.3])):
        sizes = {"min_community": 100, "max_community": 500, "max_degree": 80, "max_iters": 10**5}
        graph = nx.LFR_benchmark_graph(n, 2.5, 1.5, mixing, min_degree=8, seed=seed, **sizes)
        outcomes.append((graph, [min(group) for _, group in graph.nodes(data="community")]))
    found = [(networks.select(graph, rng=0), groups) for graph, groups in outcomes]
    hits = sum(result.k == len(set(groups)) for result, groups in found)
    least = min(adjusted_rand_score(groups, result.labels) for result, groups in found)
    print(f"\nThe planted K on {hits} of {len(found)} graphs, with an ARI of {least:.3f} or more")
    assert hits == len(found)


def pair_by_pair(netrd, graphs):
    return [netrd.DMeasure().dist(a, b) for a, b in combinations(graphs, 2)]


@pytest.mark.parametrize("who", ["netrd", "fastpqa"])
def test_dissimilarity_matrix(race, peers, who):
    graphs = [nx.barabasi_albert_graph(100, 2 + seed % 3, seed) for seed in range(25)]
    graphs += [nx.connected_watts_strogatz_graph(100, 6, 0.1, seed=seed) for seed in range(25)]
    if who == "netrd":
        pairs = race(
            pair_by_pair, pytest.importorskip("netrd.distance"), graphs, rounds=1, warm_up=compiled
        )
    else:
        pairs = race(networks.dissimilarity_matrix, graphs)[np.triu_indices(50, 1)]
    # netrd sums only 50 terms of the series for alpha centrality.
    np.testing.assert_allclose(pairs, peers.setdefault("pairs", pairs), atol=2e-3)
