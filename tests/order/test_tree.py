import dataclasses
import pickle
from ast import literal_eval

import anndata
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.cluster import AgglomerativeClustering

import fastpqa
from fastpqa._kernels.redraws import redraw
from fastpqa._statistics import redraws
from fastpqa.io._newick import read_newick
from fastpqa.order._tree import hang_from
from tests import naive

RNG = np.random.default_rng(0)
LABELS = RNG.integers(4, size=60)
X = RNG.normal(size=(60, 5)) + LABELS[:, None]
MATRIX = hierarchy.linkage(X, "average")


def rho(labels, **settings):
    return fastpqa.pqa(labels, n_resamples=5, **settings).serial_correlation


def test_a_linkage_matrix_keeps_its_drawn_order():
    assert np.array_equal(fastpqa.Tree.from_linkage(MATRIX).leaves, hierarchy.leaves_list(MATRIX))
    assert rho(LABELS, tree=MATRIX) == rho(LABELS[hierarchy.leaves_list(MATRIX)])


def test_agglomerative_clustering():
    model = AgglomerativeClustering(4, linkage="average")
    with pytest.raises(ValueError, match="fitted"):
        rho(LABELS, tree=model)
    assert rho(LABELS, tree=model.fit(X)) == rho(LABELS, tree=MATRIX)


@pytest.mark.filterwarnings("ignore:::seaborn")
def test_cluster_grid_is_matched_by_name_on_its_clustered_axis():
    plt.switch_backend("agg")
    names = [f"cell {i}" for i in range(60)]
    data, labels = pd.DataFrame(X, names), pd.Series(LABELS, names)
    for grid in (seaborn.clustermap(data), seaborn.clustermap(data.T, row_cluster=False)):
        drawn = (grid.dendrogram_row or grid.dendrogram_col).reordered_ind
        assert rho(labels[::-1], tree=grid) == rho(LABELS, tree=grid) == rho(LABELS[drawn])
        plt.close(grid.figure)


@pytest.mark.filterwarnings("ignore:::seaborn")
def test_a_long_form_cluster_grid_names_its_own_rows():
    plt.switch_backend("agg")
    long = pd.DataFrame(X).stack().rename_axis(["cell", "gene"]).reset_index(name="value")
    long["cell"] = long["cell"].map("cell {}".format)
    grid = seaborn.clustermap(
        long, pivot_kws={"index": "cell", "columns": "gene", "values": "value"}
    )
    labels = pd.Series(LABELS, map("cell {}".format, range(60)))
    assert fastpqa.pqa(labels, tree=grid).contiguity == fastpqa.pqa(LABELS, tree=MATRIX).contiguity
    plt.close(grid.figure)


@pytest.mark.parametrize("text", ["((0,1),(2,(3,4)))", "((0,1,2),(3,),4)"])
def test_every_drawing_is_equally_likely(text):
    tree = hang_from(read_newick(text.replace(",)", ")")), slice(None), 0)
    nodes, counts = tree.neighbours.nodes, tree.neighbours.leaf_counts
    draws = np.array([tree.rows[np.argsort(redraw(nodes, counts, 0, i))] for i in range(3000)])
    assert naive.chi_square_pvalue(draws, [x for x, _ in naive.drawings(literal_eval(text))]) > 1e-3


def test_only_polytomies_are_put_in_random_order():
    tree = read_newick("((a,(b,c):0),(d,e));")
    orders = np.array([tree.drawn(seed).leaves for seed in range(600)])
    assert (
        naive.chi_square_pvalue(orders, [(*x, 3, 4) for x in naive.arrangements(range(3))]) > 1e-3
    )


def by_class(branch, tip=""):
    """Forty tips in four clades, each of one class."""
    clades = (",".join(f"t{10 * a + i}{tip}" for i in range(10)) for a in range(4))
    return read_newick(
        "(" + ",".join(f"({x}){branch}" if branch is not None else x for x in clades) + ");"
    )


@pytest.mark.parametrize(
    ("tree", "is_a_star"),
    [
        (by_class(None), True),
        (by_class(":0"), True),
        (by_class(":0", ":0"), False),
        (by_class(""), False),
    ],
    ids=["star", "inner branches of 0", "every branch 0", "no lengths"],
)
def test_what_is_no_split_gives_no_grouping(tree, is_a_star):
    labels = pd.Series(np.arange(40) // 10, [f"t{i}" for i in range(40)])
    results = [fastpqa.pqa(labels, tree=tree, n_resamples=99, rng=seed) for seed in range(60)]
    assert {r.contiguity for r in results} == {0 if is_a_star else 1}
    assert {r.contiguity_pvalue for r in results} == {1 if is_a_star else 0.01}
    assert (np.mean([r.pvalue <= 0.05 for r in results]) < 0.15) == is_a_star


def test_identical_rows_are_one_polytomy():
    points = np.random.default_rng(0).integers(4, size=(400, 1))
    r = fastpqa.pqa(np.arange(400) // 100, tree=hierarchy.linkage(points, "average"), rng=0)
    assert max(abs(r.contiguity_zscore), abs(r.zscore)) < 3


@pytest.mark.parametrize("shape", ["ladder", "star"])
def test_a_million_leaves_in_a_hundred_thousand_classes(shape):
    n = 1_000_000
    heights = np.arange(1, n) if shape == "ladder" else np.ones(n - 1)
    matrix = np.column_stack([np.arange(n - 1, 2 * n - 2), np.arange(1, n), heights, heights])
    matrix[0, 0] = 0
    r = fastpqa.pqa(np.arange(n) // 10, tree=matrix, n_resamples=1)
    # On a ladder, leaves d apart are neighbours in one drawing of 2 ** d.
    joins = sum((10 - d) / 2**d for d in range(1, 10))
    assert r.contiguity == pytest.approx(joins / 9 if shape == "ladder" else 0, abs=1e-4)


def test_one_real_tree_has_one_contiguity_however_it_is_drawn(shared_data):
    tree = fastpqa.read_tree(shared_data / "eel.nwk")
    labels = pd.read_csv(shared_data / "eel.csv", index_col=0)["feed_mode"]
    rng, found = np.random.default_rng(0), []
    for _ in range(20):
        children = rng.permuted(tree.children.reshape(-1, 2), axis=1).ravel()
        r = fastpqa.pqa(labels, tree=dataclasses.replace(tree, children=children), rng=0)
        found.append([r.contiguity, r.contiguity_zscore, r.contiguity_pvalue])
    assert np.ptp(found, axis=0) == pytest.approx([0, 0, 0], abs=0.01)
    assert np.ptp(found, axis=0)[:2] == pytest.approx([0, 0], abs=1e-9)
    assert found[0][:2] == pytest.approx([0.290297, 3.2], rel=0.02)


@pytest.mark.parametrize("layout", ["tree", "sort_by"])
def test_large_classes_need_only_their_numbers_redrawn(layout, monkeypatch):
    rng = np.random.default_rng(0)
    labels = rng.integers(70, size=120_000)
    points = rng.normal(size=(35, 2))[labels // 2] + 0.1 * rng.normal(size=(labels.size, 2))
    labels[:20_000] = rng.permutation(labels[:20_000])
    layouts = {
        "tree": fastpqa.linkage(points, rng=0),
        "sort_by": (points.round() @ [1, 9]).astype(str),
    }
    intervals = []
    for is_quick in True, False:
        monkeypatch.setattr(redraws, "only_numbers_matter", lambda labels, x=is_quick: x)
        r = fastpqa.pqa(labels, **{layout: layouts[layout]}, n_resamples=9, rng=0)
        intervals.append([r.score, *r.score_interval])
    assert intervals[0] == pytest.approx(intervals[1], abs=0.03)
    assert intervals[0][2] - intervals[0][1] > 0.06


def test_real_cells_in_scipys_leaf_order(shared_data, recwarn):
    adata = anndata.read_h5ad(shared_data / "pbmc68k_reduced.h5ad")
    tree = hierarchy.linkage(adata.obsm["X_pca"], "ward")
    result = fastpqa.pqa(adata.obs["bulk_labels"], tree=tree, rng=0)
    assert result.serial_correlation == pytest.approx(0.8866010972, abs=1e-9)
    assert result.contiguity == pytest.approx(0.683634, abs=1e-6)
    assert result.score == pytest.approx(0.883, abs=0.005)
    assert result.score_interval == pytest.approx((0.69, 0.94), abs=0.04)


def test_the_papers_network_case_study(shared_data):
    table = pd.read_csv(shared_data / "abasy_models_d_values.csv", index_col=0)
    labels = table.columns.str.extract("^(BA|ER|SF|HM)_", expand=False).fillna("biological")
    tree = hierarchy.linkage(pdist(table.loc[table.columns]), "single")
    result = fastpqa.pqa(labels, tree=tree, null="paper", n_resamples=20_000, rng=0)
    assert result.serial_correlation == pytest.approx(0.9135495744, abs=1e-9)
    assert (result.score, result.zscore) == pytest.approx((0.922, 13.3), rel=0.015)


def test_named_leaves_pick_their_labels():
    labels = pd.Series(list("ABABC"), list("pqrst"))
    result = fastpqa.pqa(labels, tree=read_newick("((r,p),(q,s));"))
    assert (result.contiguity, result.n_unordered) == (1, 1)
    with pytest.raises(ValueError, match="labels have none"):
        fastpqa.pqa(list("ABAB"), tree=read_newick("((r,p),(q,s));"))
    with pytest.raises(ValueError, match="cannot be found in the labels: 'z'"):
        fastpqa.pqa(labels, tree=read_newick("((r,p),(q,z));"))


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (X, "tree=fastpqa.linkage"),
        (X[:59, :4], "not a valid linkage"),
        (MATRIX + 1, "not a valid linkage"),
        (hierarchy.linkage(X[:9]), "9 items in the tree and 60 in the labels"),
    ],
)
def test_bad_trees(tree, message):
    with pytest.raises(ValueError, match=message):
        fastpqa.pqa(LABELS, tree=tree)


def test_leaves_as_an_order_are_matched_as_the_tree_is(tmp_path):
    (path := tmp_path / "tree.nwk").write_text("(((a,b),c),(d,(e,f)));")
    labels = pd.Series(list("xyxyxyz"), list("adbecfg"))
    points = pd.DataFrame([0, 1, 3, 20, 22, 23], list("abcdef"))
    for tree in fastpqa.read_tree(path), fastpqa.linkage(points):
        for leaves in tree.leaves, tree.leaves[::-1], pickle.loads(pickle.dumps(tree.leaves)):
            result = fastpqa.pqa(labels, order=leaves)
            assert (result.contiguity, result.n_unordered) == (1, 1)
    assert fastpqa.pqa(list("xxxyyy"), order=tree.leaves).contiguity == 1
    with pytest.raises(ValueError, match="Series indexed by those names"):
        fastpqa.pqa(list("xxxyyy"), order=fastpqa.read_tree(path).leaves)
