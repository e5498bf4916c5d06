import pickle
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import fastpqa
from fastpqa import networks
from tests.networks.generators import neighbour_graph, nested, small_graph


def leaf_sets(tree):
    sets = [frozenset([leaf]) for leaf in range(tree.n_leaves)]
    for children in np.split(tree.children, tree.ends[:-1]):
        assert len(children) > 1
        sets.append(frozenset().union(*(sets[child] for child in children)))
    return set(sets)


@pytest.mark.parametrize("seed", range(8))
def test_levels_are_nested_and_the_tree_holds_just_their_groups(seed):
    graph = sparse.block_diag([neighbour_graph(300, 3, 8, seed=seed)[0], small_graph(seed)])
    found = networks.select(graph if seed else small_graph(seed), rng=seed)
    levels, n = found.levels, len(found.labels)
    assert list(levels) == list(found.table.index) == list(levels.nunique())
    np.testing.assert_array_equal(levels[found.k], found.labels)
    for coarse, fine in pairwise(levels):
        assert (levels.groupby(fine)[coarse].nunique() == 1).all()
    groups = {frozenset(np.flatnonzero(levels[k] == group)) for k in levels for group in range(k)}
    others = {frozenset(range(n)), *(frozenset([leaf]) for leaf in range(n))}
    assert leaf_sets(found.tree) == groups | others


def test_both_levels_of_a_hierarchy_are_offered():
    graph, groups = nested(1600, 4)
    found = pickle.loads(pickle.dumps(networks.select(graph, rng=0)))
    assert adjusted_rand_score(groups // 4, found.levels[4]) > 0.98
    assert adjusted_rand_score(groups, found.levels[16]) > 0.98
    assert "Levels: " in repr(found)
    for classes in (groups, groups // 4):
        assert fastpqa.pqa(classes, tree=found.tree, rng=0).contiguity > 0.95


def test_clouds_are_subdivided_into_fine_blocks():
    found = networks.select(neighbour_graph(2000, 3)[0], rng=0)
    assert found.k == 3
    assert found.table["mdl"].idxmin() == found.levels.columns[-1] > 12


def test_the_tree_knows_the_names_and_does_not_leak_their_order():
    graph = nx.relabel_nodes(nx.complete_graph(100), str)
    found = networks.select(graph, rng=0)
    assert list(found.tree.names) == list(found.levels.index) == list(graph)
    assert fastpqa.pqa(np.arange(100) // 25, tree=found.tree, rng=0).contiguity < 0.2
