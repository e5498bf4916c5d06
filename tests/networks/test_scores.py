import networkx as nx
import numpy as np
import pandas as pd
import pytest

from fastpqa import networks
from tests.networks import oracles
from tests.networks.generators import small_graph

FACTION = np.isin(np.arange(1, 35), [*range(1, 9), 11, 12, 13, 14, 17, 18, 20, 22])


def test_reference_values(karate):
    assert networks.log_likelihood(karate, FACTION) == pytest.approx(-739.43215, abs=1e-5)
    assert networks.bic(karate, FACTION) == pytest.approx(1517.65426, abs=1e-5)
    assert networks.aic(karate, FACTION) == pytest.approx(2 * 739.43215 + 6, abs=1e-4)
    assert networks.log_likelihood(karate, [0] * 34) == pytest.approx(-787.77754, abs=1e-5)
    plain = networks.log_likelihood(karate, FACTION, degree_corrected=False)
    assert plain == pytest.approx(-263.92939, abs=1e-5)


@pytest.mark.parametrize("seed", range(25))
def test_scores_follow_their_definitions(seed):
    adjacency = small_graph(seed)
    labels = np.random.default_rng(seed).choice([3, 7, 8, 40], len(adjacency))
    for corrected in (True, False):
        value = networks.log_likelihood(adjacency, labels, degree_corrected=corrected)
        assert value == pytest.approx(oracles.log_likelihood(adjacency, labels, corrected))
        length = networks.description_length(adjacency, labels, degree_corrected=corrected)
        assert length == pytest.approx(oracles.description_length(adjacency, labels, corrected))
    groups = [np.flatnonzero(labels == label) for label in set(labels)]
    expected = nx.community.modularity(nx.Graph(adjacency), groups)
    assert networks.modularity(adjacency, labels) == pytest.approx(expected)


@pytest.mark.parametrize("name", [str, int])
def test_labels_are_matched_by_name(name):
    graph = nx.relabel_nodes(nx.karate_club_graph(), name)
    series = pd.Series(FACTION, list(graph))[::-1]
    for labels in (series, series.to_dict(), FACTION.tolist(), pd.Series(FACTION)):
        assert networks.bic(graph, labels) == pytest.approx(1517.65426, abs=1e-5)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 1], "34 items in the graph and 2 in the labels"),
        ([0] * 33 + [None], "33"),
        ({0: "a"}, "needs a label"),
    ],
)
def test_bad_labels(karate, labels, message):
    with pytest.raises(ValueError, match=message):
        networks.bic(karate, labels)
