import networkx as nx
import numpy as np
import pytest

from fastpqa import networks
from fastpqa.networks import _d_measure as d_measure
from tests.networks import oracles
from tests.networks.generators import erdos_renyi, small_graph

RING = nx.cycle_graph(10)


@pytest.mark.parametrize(
    ("a", "b", "value"),
    [
        (nx.path_graph(10), RING, 0.28081808),
        (nx.path_graph(10), nx.star_graph(9), 0.38449550),
        (RING, nx.petersen_graph(), 0.28066413),
        (nx.karate_club_graph(), nx.path_graph(34), 0.40333431),
        (RING, nx.disjoint_union(nx.cycle_graph(5), nx.cycle_graph(5)), 0.33541020),
    ],
)
def test_reference_values(a, b, value):
    assert networks.dissimilarity(a, b) == pytest.approx(value, abs=1e-8)


def test_reference_value_for_unequal_sizes(published):
    value = networks.dissimilarity(published("karate"), published("dolphins"))
    assert value == pytest.approx(0.19713261, abs=1e-8)


def test_the_matrix_follows_the_definition(monkeypatch):
    monkeypatch.setattr(d_measure, "_EDGES_PER_TASK", 200)
    larger = erdos_renyi(150, 2).toarray().astype(float)
    graphs = [*map(small_graph, range(8)), larger, np.zeros((3, 3)), 1 - np.eye(5)]
    matrix = networks.dissimilarity_matrix(iter(graphs), workers=2)
    expected = [[oracles.dissimilarity(a, b) for b in graphs] for a in graphs]
    np.testing.assert_allclose(matrix, expected, atol=1e-7)
    np.testing.assert_array_equal(matrix, matrix.T)
    np.testing.assert_array_equal(matrix, networks.dissimilarity_matrix(graphs, workers=1))


def test_node_order_does_not_matter():
    graph, order = erdos_renyi(300, 3), np.random.default_rng(0).permutation(300)
    assert networks.dissimilarity(graph, graph) == 0
    assert networks.dissimilarity(graph, graph[order][:, order]) < 1e-7


def test_the_complement_has_its_share():
    # The two graphs are each other's complement, so both centrality terms are equal.
    a, b = nx.star_graph(5), nx.complement(nx.star_graph(5))
    assert networks.dissimilarity(a, b, complement=False) == pytest.approx(
        networks.dissimilarity(a, b)
    )
    assert networks.dissimilarity(a, RING, complement=False) != pytest.approx(
        networks.dissimilarity(a, RING)
    )


def test_a_dict_gives_a_named_table():
    table = networks.dissimilarity_matrix({"ring": RING, "path": nx.path_graph(10)})
    assert table.loc["path", "ring"] == pytest.approx(0.28081808, abs=1e-8)


def test_bad_input():
    with pytest.raises(ValueError, match="graph 'dot' has 1"):
        networks.dissimilarity_matrix({"ring": RING, "dot": nx.empty_graph(1)})
    with pytest.raises(ValueError, match="no graphs"):
        networks.dissimilarity_matrix([])
    with pytest.raises(TypeError, match="not one graph"):
        networks.dissimilarity_matrix(RING)
