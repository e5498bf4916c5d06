import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from fastpqa import networks

FORMS = {
    "csr": sparse.csr_matrix,
    "coo": sparse.coo_array,
    "lil": sparse.lil_array,
    "triangle": sparse.triu,
    "dense": lambda x: x.toarray(),
    "bool": lambda x: x.toarray() > 0,
    "half": lambda x: x.toarray().astype(np.float16),
    "lists": lambda x: x.toarray().tolist(),
    "frame": lambda x: pd.DataFrame(x.toarray()).iloc[:, ::-1],
    "networkx": nx.Graph,
    "digraph": nx.DiGraph,
    "igraph": lambda x: igraph.Graph(np.transpose(x.nonzero()).tolist()),
}


@pytest.mark.filterwarnings("ignore:..._matrix is being replaced")  # Users still have them.
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_graph(karate, form):
    graph = networks.as_graph(FORMS[form](karate))
    np.testing.assert_array_equal(graph.adjacency.toarray(), karate.toarray())


def test_reductions_are_named():
    graph = nx.MultiDiGraph([("a", "b"), ("a", "b"), ("b", "a"), ("c", "c")])
    graph.add_edge("b", "c", weight=2.5)
    graph.add_node((1, 2))
    found = networks.communities(graph, 1)
    assert list(found.nodes) == ["a", "b", "c", (1, 2)]
    assert found.notes == (
        "Directions were ignored.",
        "Loops dropped: 1.",
        "Repeated edges dropped: 1.",
        "Weights were ignored: heavy edges mark groups no better than light.",
        "Isolated nodes put in group 0: 1.",
    )
    assert all(note in repr(found) for note in found.notes)


def test_repeated_weights_add_up_and_the_larger_direction_holds():
    matrix = sparse.coo_array(([1, 2, 5, 4, -1], ([0, 0, 1, 2, 0], [1, 1, 2, 1, 2])), shape=(3, 3))
    assert networks.as_graph(matrix).weights.tolist() == [3, -1, 3, 5, -1, 5]
    assert networks.as_graph(7 * (matrix != 0)).weights is None


def test_a_simple_graph_gets_no_notes(karate):
    assert networks.as_graph(karate).notes == ()


def test_igraph_names_are_kept():
    graph = igraph.Graph.TupleList([("x", "y"), ("y", "z")])
    assert list(networks.communities(graph, 1).to_series().index) == ["x", "y", "z"]


def test_stored_zeros_are_no_edges_and_the_matrix_is_left_alone():
    matrix = sparse.csr_array(([0.0, 2, 1, 2], [2, 1, 0, 0], [0, 3, 4, 4]), shape=(3, 3))
    assert networks.as_graph(matrix).n_edges == 1
    assert (matrix.data.tolist(), matrix.indices.tolist()) == ([0, 2, 1, 2], [2, 1, 0, 0])


@pytest.mark.parametrize(
    ("graph", "error", "message"),
    [
        (np.ones((5, 2)), ValueError, "square"),
        ([["a", "b"], ["b", "c"]], ValueError, "holds numbers"),
        (np.full((3, 3), np.nan), ValueError, "NaN"),
        (np.eye(4), ValueError, "no edges"),
        (nx.Graph(), ValueError, "no edges"),
        (None, TypeError, "adjacency matrix"),
    ],
)
def test_bad_graphs(graph, error, message):
    with pytest.raises(error, match=message):
        networks.select(graph)
