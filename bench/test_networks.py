"""Communities and graph dissimilarity beside their peers. Compare the times within a group.

The tests named test_default print tables of their own, in CPU time on one thread.

To add graph-tool, set GRAPH_TOOL_PYTHON to the Python of an environment that has it.
"""

import os
import random
import subprocess
import time
import tracemalloc
from dataclasses import replace
from functools import cache, partial
from itertools import combinations, product
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from fastpqa import networks
from fastpqa.networks._convex import solve_admm, solve_low_rank
from fastpqa.networks._net import Net
from fastpqa.networks._selection import METHODS
from tests.networks import generators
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


PLANTED = {
    "1e4": partial(planted, 10_000, 20, seed=5),
    "1e4-faint": partial(planted, 10_000, 20, mixing=0.55, seed=5),
    "1e4-hubs": partial(planted, 10_000, 20, 14, tail=2.3, uneven=10, seed=5),
    "1e5": partial(planted, 100_000, 50, seed=5),
}
LARGE = {
    "planted": partial(planted, 200_000, 50, seed=5),
    "hubs": partial(planted, 150_000, 40, 14, tail=2.3, uneven=10, seed=5),
    "cells": partial(neighbour_graph, 100_000, 20, dimensions=8),
    "islands": partial(generators.islands, 2000),
}


def lfr(mixing, sizes, seed):
    limits = {"min_community": sizes[0], "max_community": sizes[1], "max_iters": 10**5}
    graph = nx.LFR_benchmark_graph(
        2000, 2.5, 1.5, mixing, min_degree=8, max_degree=60, seed=seed, **limits
    )
    return graph, np.array([min(group) for _, group in graph.nodes(data="community")])


def neighbours_in(name, seed):
    points, classes = getattr(datasets, f"load_{name}")(return_X_y=True)
    return kneighbors_graph(scale(points), 8 + 4 * (seed % 3)), classes


FAMILIES = {
    "LFR, small groups": partial(lfr, 0.3, (20, 100)),
    "LFR, large groups": partial(lfr, 0.3, (100, 500)),
    "2 planted groups": partial(planted, 2500, 2, 9),
    "120 planted groups": partial(planted, 2500, 120, 12),
    "faint groups": partial(planted, 3000, 10, 11, 0.53),
    "5 x 5 nested groups": partial(generators.nested, 2000, 5),
    "bipartite": partial(planted, 1500, 2, 8, 0, shift=1, uneven=2),
    "150 components": partial(generators.islands, 150),
    "3 clouds": partial(neighbour_graph, 1800, 3, 12, 5),
    "15 clouds": partial(neighbour_graph, 1800, 15, 12, 5),
    "iris": partial(neighbours_in, "iris"),
    "wine": partial(neighbours_in, "wine"),
    "breast cancer": partial(neighbours_in, "breast_cancer"),
    "groups in the weights": partial(generators.weights_alone, 800, 5, 40),
    "noise in the weights": partial(generators.noisy_weights, 1500, 6),
    "correlations": partial(generators.correlations, 200, 12, 0.6),
}


@cache
def generated(case):
    matrix, groups = PLANTED[case]()
    return networks.as_graph(matrix), groups


@cache
def compiled():
    for k in (1, 3):  # A random graph also runs the search for blocks.
        networks.select(planted(300, k)[0], rng=0)


def edges_of(graph):
    return np.transpose(sparse.triu(graph.adjacency).nonzero())


def describe(case, who, labels):
    graph, groups = generated(case)
    length = networks.description_length(graph, labels)
    agreement = adjusted_rand_score(groups, labels)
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
    net = Net.of(published("delaunay_n10.mtx"))
    if who == "admm":
        _, objective = race(solve_admm, net, rounds=1, warm_up=compiled)
    else:
        _, objective = race(solve_low_rank, net, 64, np.random.default_rng(0), rounds=9)
    print(f"\n{who}: objective {objective:.5f}")
    assert objective == pytest.approx(peers.setdefault("objective", objective), rel=0.005)


def cpu_time(function, *arguments, **settings):
    start = time.process_time()
    outcome = function(*arguments, **settings)
    return time.process_time() - start, outcome


def beside_leiden(matrix, groups, n_runs, n_leiden=10):
    """Mean ARIs, that of Leiden's run of highest modularity, and the ratio of single runs' times.

    Each side starts from its own kind of graph. Leiden runs igraph's default of two iterations.
    """
    compiled()
    graph = networks.as_graph(matrix)
    upper = sparse.triu(Net.of(graph, graph.weights).matrix).tocoo()
    peer = igraph.Graph(graph.n_nodes, np.transpose(upper.coords))
    weights = None if graph.weights is None else upper.data.tolist()
    random.seed(0)
    with threadpool_limits(1):
        theirs = [cpu_time(peer.community_leiden, "modularity", weights) for _ in range(n_leiden)]
        # A copy has none of the cached properties.
        ours = [cpu_time(networks.select, replace(graph), rng=x, workers=1) for x in range(n_runs)]
    agreement = partial(adjusted_rand_score, groups)
    best = max(theirs, key=lambda run: peer.modularity(run[1].membership, weights))[1]
    seconds, their_seconds = (np.median([run[0] for run in runs]) for runs in (ours, theirs))
    return {
        "edges": graph.n_edges,
        "true K": len(set(groups)),
        "K": np.median([found.k for _, found in ours]),
        "ARI": np.mean([agreement(found.labels) for _, found in ours]),
        "Leiden": np.mean([agreement(found.membership) for _, found in theirs]),
        "Leiden's best": agreement(best.membership),
        "ms": 1000 * seconds,
        "time ratio": seconds / their_seconds,
    }


def show(rows):
    table = pd.DataFrame(rows).T
    print(f"\n{table.round(3).to_string()}\nMeans: {table.iloc[:, 3:6].mean().round(3).to_dict()}")
    assert (table["ARI"] > table["Leiden"] - 0.2).all()
    return table


def known_groups(path):
    with np.load(path) as file:
        ends, groups = (file["source"], file["target"]), file["group"]
        weights = file["weight"] if "weight" in file else np.ones(len(ends[0]))
    return sparse.coo_array((weights, ends), shape=(len(groups),) * 2), groups


def test_default_on_real_graphs():
    if not (paths := sorted((DATA / "graphs").glob("*.npz"))):
        pytest.skip(f"no {DATA / 'graphs'}")
    table = show({path.stem: beside_leiden(*known_groups(path), 10) for path in paths})
    ratios = table["time ratio"][table["edges"].between(2000, 20_000)]
    print(
        f"2,000 to 20,000 edges: median time ratio {ratios.median():.1f}, most {ratios.max():.1f}"
    )
    assert table["ARI"].mean() > 0.6
    assert ratios.median() < 4


def test_default_on_generated_graphs():
    def row(make):
        return pd.DataFrame([beside_leiden(*make(seed=x), 2) for x in range(200, 205)]).mean()

    assert show({name: row(make) for name, make in FAMILIES.items()})["time ratio"].max() < 15


def test_default_on_large_graphs():
    table = show({name: beside_leiden(*make(), 3, 3) for name, make in LARGE.items()})
    assert table["time ratio"][["planted", "cells"]].max() < 0.5


def test_default_growth():
    compiled()
    for n_nodes in (100_000, 1_000_000):
        graph = networks.as_graph(planted(n_nodes, 50, seed=6)[0])
        with threadpool_limits(1):
            runs = [cpu_time(networks.select, replace(graph), rng=seed) for seed in range(3)]
        tracemalloc.start()
        networks.select(graph, rng=0)
        peak = tracemalloc.get_traced_memory()[1] / graph.n_edges
        tracemalloc.stop()
        print(f"\n{graph}: {min(run[0] for run in runs):.3f} s at best, {peak:.0f} bytes an edge")
        assert {found.k for _, found in runs} == {50}
        assert peak < 300


def test_default_on_random_graphs():
    cases = product([50, 200, 1000, 5000, 20_000], [2, 4, 10, 20], range(1000, 1005))
    ks = [networks.select(erdos_renyi(*case), rng=0).k for case in cases]
    print(f"\nK = 1 on {ks.count(1)} of {len(ks)} random graphs")
    assert set(ks) == {1}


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
    ours, found = cpu_time(networks.select, graph, criterion="mdl", rng=0, workers=1)
    assert describe(case, f"select in {ours:.2f} CPU s", found.labels)[1] >= to_beat - 0.005


@pytest.mark.parametrize("who", [method for method in METHODS if method != "refined"])
@pytest.mark.parametrize("case", ["1e4", "1e5"])
def test_other_methods(race, case, who):
    graph, groups = generated(case)
    run = partial(networks.communities, k=groups.max() + 1, method=who, rng=0)
    found = race(run, graph, rounds=1, warm_up=partial(run, erdos_renyi(700, 8)))
    assert describe(case, who, found.labels)[0] < networks.description_length(graph, 0 * groups)


@pytest.mark.parametrize("criterion", ["auto", "mdl"])
def test_recovery(criterion):
    """On the generators of NetworkX, which the search was not tuned on."""
    outcomes = []
    for seed, (k, size) in enumerate(product([2, 5, 12, 30], [60, 150, 400])):
        graph = nx.random_partition_graph([size] * k, 10 / size, 3 / (size * (k - 1)), seed)
        outcomes.append((graph, np.repeat(np.arange(k), size)))
    for seed, (n, mixing) in enumerate(product([2000, 5000], [0.1, 0.2, 0.3])):
        sizes = {"min_community": 100, "max_community": 500, "max_degree": 80, "max_iters": 10**5}
        graph = nx.LFR_benchmark_graph(n, 2.5, 1.5, mixing, min_degree=8, seed=seed, **sizes)
        outcomes.append((graph, [min(group) for _, group in graph.nodes(data="community")]))
    found = [
        (networks.select(graph, criterion=criterion, rng=0), groups) for graph, groups in outcomes
    ]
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
