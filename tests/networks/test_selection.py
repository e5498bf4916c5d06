from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_rand_score

from fastpqa import networks
from fastpqa.networks._selection import METHODS
from tests.networks.generators import planted, small_graph


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_clear_groups(method):
    graph, groups = planted(700, 14, 20, 0.1)
    found = networks.select(graph, method=method, rng=0)
    assert adjusted_rand_score(groups, found.labels) > 0.85
    if method not in ("newman", "danon"):
        assert found.k == 14
    if method not in ("newman", "danon", "refined"):
        assert {1, 13, 15} <= set(found.table.index)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(6))
def test_results_are_consistent_on_any_small_graph(method, seed):
    graph = small_graph(seed)
    n_linked = int(graph.any(axis=1).sum())
    for k in (None, 2, n_linked):
        found = networks.communities(graph, k, method=method, rng=seed)
        sizes = np.bincount(found.labels)
        assert len(sizes) == found.k
        assert (np.diff(np.append(sizes, 1)) <= 0).all()
        if found.criterion == "mdl":
            assert found.scores["mdl"] == found.table["mdl"].min()
        assert found.scores["bic"] == pytest.approx(networks.bic(graph, found.labels))
        assert k in (None, found.k) or any("empty" in note for note in found.notes)


@pytest.mark.parametrize(
    ("method", "criterion"), [*((x, "auto") for x in METHODS), ("refined", "mdl")]
)
def test_a_seed_repeats_a_run_on_any_number_of_threads(method, criterion):
    run = partial(
        networks.select,
        nx.grid_2d_graph(*[9 if criterion == "mdl" else 18] * 2),
        range(3, 6),
        method=method,
    )
    first = run(criterion=criterion, workers=1)
    again = run(criterion=first.criterion, rng=first.seed, workers=3)
    np.testing.assert_array_equal(first.labels, again.labels)
    pd.testing.assert_frame_equal(first.table, again.table, check_exact=True)


@pytest.mark.parametrize("criterion", ["mdl", "bic", "aic"])
@pytest.mark.parametrize("method", ["refined", "danon"])
def test_only_the_given_k_are_tried(karate, method, criterion):
    found = networks.select(karate, [7, 2, 4], method=method, criterion=criterion, rng=0)
    assert list(found.table.index) == [2, 4, 7]
    assert found.k == found.table[criterion].idxmin()


def test_a_best_k_at_the_edge_is_pointed_out():
    found = networks.select(planted(400, 8, 16, 0.1)[0], range(1, 5), rng=0)
    assert found.k == 4
    assert "larger one may be better" in found.notes[0]


def test_the_plot_shows_the_table(karate):
    found = networks.select(karate, criterion="bic", rng=0)
    ax = Figure().subplots()
    assert found.plot(ax=ax) is ax
    curve, chosen = ax.lines
    np.testing.assert_array_equal(curve.get_ydata(), found.table["bic"])
    assert list(chosen.get_xdata()) == [3]
    assert networks.select(karate, rng=0).plot(ax=ax).get_ylabel() == "Modularity"
    with pytest.raises(ValueError, match="column must be one of"):
        found.plot("size")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"k": 0}, ValueError, "between 1 and 34"),
        ({"k": range(2, 10**12)}, ValueError, "between 1 and 34"),
        ({"k": 2.5}, TypeError, "whole number"),
        ({"k": "cmm"}, TypeError, "whole number"),
        ({"k": []}, ValueError, "empty"),
        ({"method": "leiden"}, ValueError, "'refined', 'rcmm'"),
        ({"criterion": "BIC"}, ValueError, "'mdl', 'bic'"),
        ({"solver": "admm"}, ValueError, "Only the methods"),
        ({"weighted": True, "criterion": "bic"}, ValueError, "cannot use weights"),
        ({"workers": 0}, ValueError, "workers"),
    ],
)
def test_bad_options(karate, options, error, message):
    with pytest.raises(error, match=message):
        networks.select(karate, **options)


def test_limits_on_k(karate):
    with pytest.raises(TypeError, match="use select"):
        networks.communities(karate, [2, 3])
    with pytest.raises(ValueError, match="at most 2,000 groups"):
        networks.communities(nx.path_graph(3000), 2500)
