import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import fastpqa
from fastpqa._data import graph as graphs
from fastpqa._data.edges import Edges
from fastpqa.order._ward import neighbours

RNG = np.random.default_rng(0)
POINTS = RNG.random((900, 2))
LABELS = (POINTS[:, 0] * 4 + RNG.random(900)).astype(int)
GRAPH = fastpqa.neighbors(POINTS)
EXPECTED = fastpqa.pqa(LABELS, graph=GRAPH, rng=0).contiguity
NAMES = pd.Index([f"c{i}" for i in range(900)])


@pytest.mark.parametrize(
    "form",
    [
        sparse.csc_array,
        sparse.coo_array,
        sparse.triu,
        lambda x: sparse.tril(x, format="csr"),
        lambda x: x + sparse.eye_array(900),
        lambda x: x * RNG.normal(size=900),
        lambda x: x.toarray() > 0,
        lambda x: sparse.csr_array((x.data, x.indices.astype(int), x.indptr.astype(int))),
        nx.Graph,
        lambda x: igraph.Graph(np.transpose(x.nonzero()).tolist()),
    ],
)
def test_every_form_gives_the_same_result(form):
    assert fastpqa.pqa(LABELS, graph=form(GRAPH), rng=0).contiguity == EXPECTED


def test_only_clean_rows_are_taken_as_they_are():
    for _ in range(200):
        n = RNG.integers(2, 120)
        upper = np.triu(RNG.random((n, n)) < RNG.choice([0.02, 0.9]), 1)
        matrix = upper | upper.T
        rows = sparse.csr_array(matrix)
        assert np.array_equal(Edges.of_rows(rows.indptr, rows.indices).edges, np.argwhere(upper))
        matrix[tuple(RNG.integers(n, size=2))] ^= True
        rows = sparse.csr_array(matrix)
        assert Edges.of_rows(rows.indptr, rows.indices) is None


def test_nodes_are_joined_by_name(tmp_path):
    labels = pd.Series(LABELS, NAMES).sample(frac=1, random_state=0)
    named = nx.relabel_nodes(nx.Graph(GRAPH), dict(enumerate(NAMES)))
    nx.write_edgelist(named, path := tmp_path / "edges.txt", data=False)
    for graph in named, path, fastpqa.neighbors(pd.DataFrame(POINTS, NAMES)):
        assert fastpqa.pqa(labels, graph=graph).contiguity == pytest.approx(EXPECTED)
    by_edges = nx.Graph(np.transpose(GRAPH.nonzero()).tolist())
    assert fastpqa.pqa(pd.Series(LABELS), graph=by_edges).contiguity == pytest.approx(EXPECTED)
    for graph in by_edges, path:
        with pytest.raises(ValueError, match="Series indexed by node"):
            fastpqa.pqa(LABELS, graph=graph)
    with pytest.raises(ValueError, match="cannot be found in the labels"):
        fastpqa.pqa(labels[1:], graph=named)


def test_mixing_counts_match_networkx():
    graph = nx.Graph(GRAPH)
    nx.set_node_attributes(graph, dict(enumerate(LABELS)), "class")
    counts, r = nx.attribute_mixing_dict(graph, "class"), fastpqa.pqa(LABELS, graph=GRAPH)
    table = r.mixing()
    assert len(table) == 10  # Pairs that avoid each other are listed too.
    assert table["observed"].tolist() == [
        counts[a].get(b, 0) for a, b in table.iloc[:, :2].to_numpy()
    ]
    assert r.by_class()["joins"].to_dict() == {a: counts[a][a] // 2 for a in counts}
    assert table["qvalue"][table["observed"] == 0].max() < 1e-6


def test_the_summary_counts_isolated_items_and_leaves_the_paper_out():
    r = fastpqa.pqa(
        [*"AABBAB", None], graph=nx.Graph([(0, 1), (1, 2), (2, 3), (3, 4), (4, 2), (5, 6)])
    )
    assert (r.n_edges, r.n_isolated, r.n_missing, r.null_distribution.size) == (5, 1, 1, 0)
    assert "Isolated: 1 item" in str(r)
    assert "serial" not in str(r) + r.methods()
    assert np.isnan([r.score, r.zscore, r.pvalue, r.noise, r.serial_correlation]).all()


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (POINTS, r"square.*fastpqa.neighbors\(X\)"),
        (GRAPH[:800, :800], "800 items in the graph and 900 in the labels"),
        (cdist(POINTS, POINTS), "Every pair"),
        (GRAPH * np.nan, "NaN"),
        (sparse.eye_array(900, format="csr"), "No edge joins"),
    ],
)
def test_bad_graphs(graph, message):
    with pytest.raises(ValueError, match=message):
        fastpqa.pqa(LABELS, graph=graph)


def test_too_many_edges_are_refused(monkeypatch):
    monkeypatch.setattr(graphs, "MAX_EDGES", 1000)
    for call in lambda: fastpqa.pqa(LABELS, graph=GRAPH), lambda: fastpqa.neighbors(POINTS):
        with pytest.raises(ValueError, match="limit is 1,000"):
            call()


@pytest.mark.parametrize(("n", "d"), [(700, 2), (5001, 13)])
def test_neighbours_are_the_nearest_within_each_group(n, d):
    points, groups = RNG.normal(size=(n + 5, d)), np.r_[np.zeros(n), 1, 1, 1, 2, np.nan]
    distances = cdist(points[:n], points[:n])
    nearest = (distances <= np.partition(distances, 4, axis=1)[:, [4]]) & (distances > 0)
    graph = fastpqa.neighbors(points, 4, within=groups)
    assert np.array_equal(graph[:n, :n].toarray(), nearest | nearest.T)
    assert graph.sum(axis=0)[n:].tolist() == [2, 2, 2, 0, 0]


def test_the_approximate_search_finds_most_neighbours_whatever_the_row_order(monkeypatch):
    points = RNG.normal(size=(6000, 20)) / np.arange(1, 21)
    exact, order = fastpqa.neighbors(points), RNG.permutation(6000)
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 1000)
    monkeypatch.setattr(neighbours, "_FEWEST_CANDIDATES", 1)
    graph = fastpqa.neighbors(points, workers=1)
    assert 0.97 < (graph * exact).sum() / exact.sum() < 1
    assert (graph[order][:, order] != fastpqa.neighbors(points[order], workers=2)).nnz == 0


def test_copies_in_many_dimensions_join_each_other_at_random():
    kinds = RNG.integers(3, size=6000)
    graph = fastpqa.neighbors(RNG.normal(size=(3, 20))[kinds])
    assert np.equal(*kinds[np.array(graph.nonzero())]).all()
    assert abs(fastpqa.pqa(np.arange(6000) // 500, graph=graph).contiguity_zscore) < 3
    assert graph.sum(axis=0).max() < 80


def test_equal_distances_do_not_leak_the_row_order():
    grid = np.argwhere(np.ones((30, 30)))
    order = RNG.permutation(900)
    assert (fastpqa.neighbors(grid)[order][:, order] != fastpqa.neighbors(grid[order])).nnz == 0
    duplicates = fastpqa.neighbors(RNG.integers(3, size=(3000, 2)))
    assert abs(fastpqa.pqa(np.arange(3000) // 500, graph=duplicates).contiguity_zscore) < 3
    assert duplicates.sum(axis=0).max() < 20


@pytest.mark.parametrize(("n", "d"), [(700, 2), (5001, 13)])
def test_far_points_change_no_other_neighbours(n, d):
    points = RNG.normal(size=(n, d))
    expected = fastpqa.neighbors(points)
    for far in np.full((7, d), 1e20), np.full((n + 1, d), -1e20), RNG.normal(1e7, 1, (n, d)):
        assert (fastpqa.neighbors(np.r_[points, far])[:n, :n] != expected).nnz == 0


def test_a_stratum_of_units_may_have_no_edges():
    graph = nx.disjoint_union(nx.path_graph(4), nx.empty_graph(4))
    r = fastpqa.pqa(list("aabbaabb"), graph=graph, units=range(8), strata=list("xxxxyyyy"))
    assert set(r.mixing(by_stratum=True).query("observed > 0")["stratum"]) == {"x"}


def test_bad_coordinates():
    with pytest.raises(ValueError, match=r"NaN.*'c3'"):
        fastpqa.neighbors(pd.DataFrame(POINTS, NAMES).drop("c3").reindex(NAMES))
    with pytest.raises(ValueError, match="reshape"):
        fastpqa.neighbors(POINTS[:, 0])


def test_a_real_embryo(shared_data):
    cells = pd.read_csv(shared_data / "seqfish.meta.csv.gz")
    r = fastpqa.pqa(cells["cluster"], graph=fastpqa.neighbors(cells[["x", "y"]]))
    assert (r.n_edges, r.contiguity, r.contiguity_zscore) == pytest.approx(
        (67_117, 0.582557, 505.965)
    )


@pytest.mark.filterwarnings("ignore")
def test_join_counts_and_morans_moments_match_esda():
    import esda
    import libpysal

    weights = libpysal.weights.W.from_sparse(sparse.csr_matrix(GRAPH, dtype=float))
    is_left = LABELS < 2
    theirs = esda.Join_Counts(is_left, weights, permutations=0)
    r = fastpqa.pqa(is_left, graph=GRAPH)
    assert r.by_class()["joins"].to_dict() == {True: theirs.bb, False: theirs.ww}
    assert r.mixing()["observed"].item() == theirs.bw
    moran = esda.Moran(LABELS**3, weights, transformation="b", permutations=0)
    row = fastpqa.autocorrelation(LABELS**3, graph=GRAPH).iloc[0]
    assert row[["autocorrelation", "expected", "zscore"]].tolist() == pytest.approx(
        [moran.I, moran.EI, moran.z_rand]
    )


def test_the_summary_and_methods_say_how_the_graph_was_built():
    halves = POINTS[:, 1] > 0.5
    r = fastpqa.pqa(LABELS, graph=fastpqa.neighbors(POINTS, 9, within=halves), strata=halves)
    assert r.to_dict()["n_neighbors"] == 9
    assert "edges to 9 nearest neighbours" in str(r)
    assert "Contiguity within" not in str(r)  # It is the same number.
    assert "its 9 nearest neighbours within its group" in r.methods()
    assert "nearest" not in str(fastpqa.pqa(LABELS, graph=GRAPH.copy()))


def test_labels_that_belong_to_whole_replicates_point_to_units():
    donors = np.arange(900) % 6
    assert "as units" in str(fastpqa.pqa(donors % 2, graph=GRAPH, replicates=donors))
    for replicates in donors, "items":
        assert "as units" not in str(fastpqa.pqa(LABELS, graph=GRAPH, replicates=replicates))
