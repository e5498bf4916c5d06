import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn.datasets import load_iris, make_blobs
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from fastpqa.hybrid import HybridClassifier, _neighbours
from fastpqa.hybrid import _rows as blocks

X, Y = load_iris(return_X_y=True)
old_sparse_matrices = pytest.mark.filterwarnings("ignore:..._matrix is being replaced")
both_modes = pytest.mark.parametrize("mode", ["recommended", "paper"])


def fit(X=X, y=Y, sample_weight=None, **parameters):
    return HybridClassifier(**{"random_state": 0} | parameters).fit(X, y, sample_weight)


@both_modes
@old_sparse_matrices
def test_scikit_learn_checks_pass(mode):
    check_estimator(HybridClassifier(mode=mode), on_skip=None)


def test_grid_search_over_a_pipeline():
    grid = {"hybridclassifier__mode": ["recommended", "paper"], "pca__n_components": [1, 3]}
    pipeline = make_pipeline(PCA(), HybridClassifier(random_state=0))
    search = GridSearchCV(pipeline, grid, scoring="roc_auc_ovr", error_score="raise").fit(X, Y)
    assert search.best_score_ > 0.98


@both_modes
def test_clear_points_take_their_clusters_majority_class(mode):
    model = fit(mode=mode)
    clusters, clear = model.kmeans_.labels_, ~model.uses_network(X)
    majority = pd.crosstab(clusters, Y).to_numpy().argmax(axis=1)
    assert 0.2 < clear.mean() < 0.8
    assert_array_equal(model.predict(X)[clear], majority[clusters[clear]])
    assert model.score(X[~clear], Y[~clear]) > np.mean((majority[clusters] == Y)[~clear]) + 0.05


def test_the_network_decides_the_two_species_that_mix():
    shares = pd.Series(fit().uses_network(X)).groupby(Y).mean()
    assert shares[0] < 0.05
    assert min(shares[1], shares[2]) > 0.5


@both_modes
def test_a_narrower_border_holds_fewer_points(mode):
    points, labels = make_blobs(2000, centers=[[0, 0], [3, 3]], cluster_std=1.3, random_state=0)
    narrow, wide = (
        fit(points, labels, mode=mode, border_width=width).uses_network(points)
        for width in (0.7, 1)
    )
    assert 0 < narrow.sum() < wide.sum()
    assert wide[narrow].all()


@pytest.mark.parametrize("parameters", [{}, {"mode": "paper", "border_width": 0.1}])
def test_distant_classes_leave_the_overlap_empty(parameters):
    points, labels = make_blobs(300, centers=[[0, 0], [30, 0], [0, 30]], random_state=0)
    model = fit(points, labels, **parameters)
    assert not model.overlap(points).any()
    assert not model.uses_network(points).any()
    assert model.loss_curve_ == []
    assert model.score(points, labels) == 1
    assert model.predict_proba(points).min() > 0


def test_a_point_between_distant_classes_is_in_doubt():
    model = fit(*make_blobs(300, centers=[[0, 0], [30, 30]], random_state=0))
    line = np.linspace([0, 0], [30, 30], 11)
    second = model.predict_proba(line)[:, 1]
    assert (np.diff(second) > 0).all()
    assert second[5] == pytest.approx(0.5, abs=0.05)
    assert np.flatnonzero(model.overlap(line)).tolist() == [4, 5, 6]


def test_the_papers_overlap_is_what_its_network_decides():
    model = fit(mode="paper")
    assert_array_equal(model.overlap(X), model.uses_network(X))


def test_novelty_matches_its_definition():
    points = np.random.default_rng(0).normal(size=(200, 3))
    model = fit(points[:100], Y[:100])
    scaled = model.scaler_.transform(points)
    distances = np.sort(cdist(scaled, scaled[:100]))
    known, new = (
        x[:, :5].mean(axis=1) / np.sqrt(np.mean(x**2, axis=1))
        for x in (distances[:100, 1:], distances[100:])  # A point is not its own neighbour.
    )
    expected = new / np.quantile(known, 0.95)
    assert_allclose(model.novelty(points[100:]), expected, rtol=2e-3)
    weighted = fit(points[:100], Y[:100], np.full(100, 9))
    assert_allclose(weighted.novelty(points[100:]), expected, rtol=2e-3)


@both_modes
@old_sparse_matrices
@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_sparse_input_gives_the_dense_model(mode, container):
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.c_[X / 2, np.full((150, 9), 0.1), np.zeros(150)]).astype(float)
    dense, model = fit(counts, mode=mode), fit(container(counts), mode=mode)
    assert model.uses_network(counts).any()
    for given in (counts, container(counts)):
        assert_allclose(model.predict_proba(given), dense.predict_proba(counts), atol=0.02)
        assert_allclose(model.novelty(given), dense.novelty(counts), atol=0.01)
    centres = (x.kmeans_.cluster_centers_[x.kmeans_.labels_] for x in (model, dense))
    assert_allclose(*centres, atol=1e-4)


def test_sparse_input_is_never_dense_as_a_whole(monkeypatch):
    monkeypatch.setattr(blocks, "_PRODUCTS_PER_BLOCK", 2**21)
    monkeypatch.setattr(_neighbours, "_MAX_NUMBERS", 2**16)
    points = sparse.random_array((10_000, 1000), density=0.005, rng=0, format="csr")
    fit()  # Compiles.
    tracemalloc.start()
    model = fit(points, np.arange(10_000) % 2, epochs=1, hidden_units=8)
    assert model.uses_network(points).all()
    assert len(model.predict(points)) == len(model.novelty(points)) == 10_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000 * 1000 * 4 / 2


@both_modes
def test_whole_weights_repeat_rows_whatever_their_order(mode):
    rng = np.random.default_rng(0)
    weights = rng.integers(4, size=150)
    rows = rng.permutation(np.arange(150).repeat(weights))
    weighted, repeated = fit(sample_weight=weights, mode=mode), fit(X[rows], Y[rows], mode=mode)
    assert_array_equal(weighted.predict_proba(X), repeated.predict_proba(X))
    assert_array_equal(weighted.kmeans_.labels_[rows], repeated.kmeans_.labels_)


@pytest.mark.parametrize("unit", [1e-9, 0.3, 1e9])
def test_weights_shift_the_odds_in_any_unit(unit):
    points, labels = np.random.default_rng(0).normal(size=(3000, 2)), np.arange(3000) % 2
    model = fit(points, labels, unit * np.where(labels, 2.5, 1))
    assert model.predict_proba(points)[:, 1].mean() == pytest.approx(2.5 / 3.5, abs=0.03)


def test_a_rare_class_that_wins_no_cluster_is_predicted():
    centres = [[0, 0], [30, 0], [0, 4.5]]
    points, labels = make_blobs([2000, 2000, 8], centers=centres, random_state=0)
    points[:, 1] = np.where(labels == 1, 20 * points[:, 1], points[:, 1] * 3)
    model = fit(points, labels)
    assert 2 not in pd.crosstab(model.kmeans_.labels_, labels).idxmax(axis=1).tolist()
    assert model.predict([[0, 15], [0, 0], [30, 0]]).tolist() == [2, 0, 1]


@both_modes
def test_a_data_frame_with_string_labels_gives_the_same_model(mode):
    frame = pd.DataFrame(X, columns=list("abcd"))
    names = pd.Series(pd.Categorical.from_codes(Y, ["B", "NK", "T"])).cat.add_categories("unused")
    with config_context(transform_output="pandas"):
        model = fit(frame, names, mode=mode)
        assert_allclose(model.predict_proba(frame), fit(mode=mode).predict_proba(X), atol=1e-5)
    assert model.predict(frame[:1]).tolist() == ["B"]
    with pytest.raises(ValueError, match="same order"):
        model.overlap(frame[list("dcba")])


@both_modes
@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_other_dtypes_far_from_the_origin(mode, dtype):
    points = (10 * X + 1e5).round().astype(dtype)
    assert np.mean(fit(points, mode=mode).predict(points) == fit(mode=mode).predict(X)) > 0.97


def test_a_feature_that_was_constant_in_training_is_ignored():
    model = fit(np.c_[X, np.full(150, 0.1)])
    same, other = (model.predict_proba(np.c_[X, np.full(150, value)]) for value in (0.1, 99))
    assert_array_equal(same, other)
    assert np.mean(same.argmax(axis=1) == Y) > 0.95


@both_modes
def test_wild_points_get_valid_probabilities(mode):
    probabilities = fit(mode=mode).predict_proba([[1e30] * 4, [-1e100, 0, 0, 1e100]])
    assert_allclose(probabilities.sum(axis=1), 1)


@both_modes
@pytest.mark.parametrize("make_seed", [int, np.random.RandomState, np.random.default_rng])
def test_a_seed_repeats_the_fit(mode, make_seed):
    first, again, other = (
        fit(mode=mode, random_state=make_seed(seed)).predict_proba(X) for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert (first != other).any()


def test_without_a_seed_numpys_global_state_is_used():
    def curve():
        np.random.seed(0)  # noqa: NPY002
        return fit(random_state=None).loss_curve_

    assert curve() == curve()


def test_work_cut_into_blocks_gives_the_same_result(monkeypatch):
    whole = fit(mode="paper")
    expected = whole.predict_proba(X)
    monkeypatch.setattr(blocks, "_PRODUCTS_PER_BLOCK", 200)
    cut = fit(mode="paper")
    assert_allclose(cut.loss_curve_, whole.loss_curve_, rtol=1e-5)
    assert_array_equal(cut.predict_proba(X), expected)
    assert_allclose(cut.novelty(X), whole.novelty(X), atol=0.01)
    assert_array_equal(cut.predict(X), expected.argmax(axis=1))


@both_modes
def test_the_loss_falls_over_the_epochs_asked_for(mode):
    curve = fit(mode=mode, epochs=np.int64(15), hidden_units=9).loss_curve_
    assert len(curve) == 15
    assert curve[-1] < curve[0]


def test_paper_mode_stops_when_the_loss_does():
    assert 20 < len(fit(mode="paper", epochs=10_000).loss_curve_) < 1000


@both_modes
def test_the_callers_array_is_left_alone(mode):
    points = X.astype(np.float32)
    fit(points, mode=mode).predict(points)
    assert_array_equal(points, X.astype(np.float32))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"mode": "fast"}, ValueError, "'recommended', 'paper', not 'fast'"),
        ({"scale": True}, ValueError, "scale must be one of"),
        ({"scale": "shared", "mode": "paper"}, ValueError, "Paper mode scales each"),
        ({"sample_weight": [1, 2]}, ValueError, "each of the 150 samples"),
        ({"sample_weight": Y - 1}, ValueError, "zero or more"),
        ({"sample_weight": Y * np.nan}, ValueError, "sample_weight contains NaN"),
        ({"sample_weight": Y == 1}, ValueError, "1 class"),
        ({"border_width": -1}, ValueError, "border_width"),
        ({"border_width": np.nan}, ValueError, "border_width"),
        ({"border_width": "wide"}, TypeError, "border_width"),
        ({"hidden_units": 0}, ValueError, "hidden_units"),
        ({"epochs": 2.5}, TypeError, "epochs"),
        ({"y": np.zeros(150)}, ValueError, "1 class"),
        ({"y": X[:, 0]}, ValueError, "continuous"),
        ({"y": Y[1:]}, ValueError, "inconsistent numbers of samples"),
        ({"y": [None, np.nan, pd.NA] + ["B", "T", "NK"] * 49}, ValueError, "in 3 of its labels"),
        ({"X": X * np.nan}, ValueError, "contains NaN"),
        ({"X": np.ones((20_000, 1)), "y": np.arange(20_000) // 3}, ValueError, "6,667 classes"),
        ({"X": np.eye(150, 5001), "mode": "paper"}, ValueError, "Set hidden_units"),
    ],
)
def test_bad_input_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        fit(**arguments)


@pytest.mark.parametrize("method", ["overlap", "uses_network", "novelty"])
def test_a_fit_comes_first(method):
    with pytest.raises(NotFittedError):
        getattr(HybridClassifier(), method)(X)


def test_a_missing_scikit_learn_names_the_extra():
    code = "import sys; sys.modules['sklearn'] = None; import fastpqa.hybrid"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "'hybrid' extra" in run.stderr
