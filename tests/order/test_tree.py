import anndata
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.cluster import AgglomerativeClustering

import fastpqa
from fastpqa.io._newick import read_newick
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


def test_every_drawing_of_a_polytomy_is_equally_likely():
    tree = read_newick("((a,b,c),(d),e);")
    draws = np.array([tree.redraw(np.arange(5, dtype=np.uint8), 0, i) for i in range(4000)])
    drawings = [x for x in naive.arrangements(range(5)) if np.ptp(np.argsort(x)[:3]) == 2]
    assert naive.chi_square_pvalue(draws, drawings) > 1e-3


def test_flips_keep_every_cluster_together():
    tree = fastpqa.Tree.from_linkage(MATRIX)
    flipped = tree.redraw(tree.leaves, 0, 0)
    assert not np.array_equal(flipped, tree.leaves)
    for clusters in hierarchy.cut_tree(MATRIX).T:
        assert naive.joins(clusters[flipped]) == 60 - len(set(clusters))


@pytest.mark.parametrize(
    ("text", "n_drawings"), [("((a,b),(c,(d,e)));", 16), ("((a,b,c),(d),e);", 36)]
)
def test_every_drawing_is_equally_likely(text, n_drawings):
    tree = read_newick(text)
    drawings = [tree.redraw(tree.leaves, 0, index) for index in range(3000)]
    counts = np.unique(drawings, axis=0, return_counts=True)[1]
    assert counts.size == n_drawings
    assert stats.chisquare(counts).pvalue > 1e-4


def test_a_ladder_of_a_million_leaves():
    n = 1_000_000
    matrix = np.column_stack([np.arange(n - 1, 2 * n - 2), np.arange(1, n), np.ones((n - 1, 2))])
    matrix[0, 0] = 0
    tree = fastpqa.Tree.from_linkage(matrix)
    assert fastpqa.pqa(np.arange(n) // 100_000, tree=tree).contiguity == 1
    assert np.array_equal(np.sort(tree.redraw(tree.leaves, 0, 0)), np.arange(n))


def test_real_cells_in_scipys_leaf_order(shared_data, recwarn):
    adata = anndata.read_h5ad(shared_data / "pbmc68k_reduced.h5ad")
    tree = hierarchy.linkage(adata.obsm["X_pca"], "ward")
    result = fastpqa.pqa(adata.obs["bulk_labels"], tree=tree, rng=0)
    assert result.serial_correlation == pytest.approx(0.8866010972, abs=1e-9)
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
