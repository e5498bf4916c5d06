import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

import fastpqa
from fastpqa.pl._dendrogram import branches


def as_set(lines):
    return {tuple(np.round(np.ravel(line), 9)) for line in lines}


def random_linkage(n, method, seed):
    return hierarchy.linkage(np.random.default_rng(seed).normal(size=(n, 3)), method)


@pytest.mark.parametrize("method", ["ward", "single", "centroid"])
def test_a_small_tree_is_drawn_as_scipy_draws_it(method):
    matrix = random_linkage(60, method, 0)
    drawn = hierarchy.dendrogram(matrix, no_plot=True)
    expected = []
    for x, y in zip(
        np.divide(drawn["icoord"], 10), drawn["dcoord"] / matrix[:, 2].max(), strict=True
    ):
        fork = x.mean(), y[1]
        expected += [[(x[0], y[0]), (x[1], y[1]), fork], [(x[3], y[3]), (x[2], y[2]), fork]]
    assert as_set(branches(fastpqa.Tree.from_linkage(matrix), 60)) == as_set(expected)


@pytest.mark.parametrize("seed", range(5))
def test_a_thinned_tree_joins_its_leaves_at_their_true_heights(seed):
    matrix = random_linkage(90, "average", seed)
    lines = branches(fastpqa.Tree.from_linkage(matrix), 30)
    kept = hierarchy.leaves_list(matrix)[1::3]
    joins = squareform(hierarchy.cophenet(matrix))[kept[:-1], kept[1:]]
    np.testing.assert_allclose(np.unique(lines[:, 1, 1]), np.sort(joins) / joins.max())
    tips = lines[lines[:, 0, 1] == 0, 0, 0]
    np.testing.assert_allclose(np.sort(tips), np.arange(1, 90, 3) + 0.5)


def test_a_long_ladder_has_few_branches():
    n = 200_000
    steps = np.arange(1, n)
    matrix = np.column_stack([np.r_[0, n + steps[:-1] - 1], steps, steps, steps + 1])
    assert len(branches(fastpqa.Tree.from_linkage(matrix), 500)) == 998


def test_polytomies_and_single_children(tmp_path):
    path = tmp_path / "tree.nwk"
    path.write_text("((a:1,b:1,c:1):3,((d:1):1):2);")
    expected = [[(x, 0), (x, 0.25), (1.5, 0.25)] for x in (0.5, 1.5, 2.5)]
    expected += [[(1.5, 0.25), (1.5, 1), (2.5, 1)], [(3.5, 0), (3.5, 1), (2.5, 1)]]
    assert as_set(branches(fastpqa.read_tree(path), 500)) == as_set(expected)


@pytest.mark.parametrize("heights", [(0, 0), (-2, -1), (np.nan, np.inf)])
def test_odd_heights_stay_in_the_frame(heights):
    tree = fastpqa.Tree.from_linkage([[0, 1, heights[0], 2], [2, 3, heights[1], 3]])
    y = branches(tree, 500)[:, :, 1]
    assert np.all((y >= 0) & (y <= 1))
