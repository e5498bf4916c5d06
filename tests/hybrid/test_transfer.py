"""Scales, doubt and novelty, on tasks like label transfer."""

import numpy as np
import pytest
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from fastpqa.hybrid import HybridClassifier
from tests.hybrid import cells


def fit(X, y, **parameters):
    return HybridClassifier(random_state=0, **parameters).fit(X, y)


@pytest.mark.parametrize("joint", [True, False])
def test_labels_cross_protocols_as_well_as_by_neighbours(joint):
    X, y, X_new, y_new = cells.two_protocols(0, joint=joint)
    model = fit(X, y)
    assert model.scale_ == "shared"
    assert len(set(model.scaler_.scale_)) == 1
    peer = KNeighborsClassifier(15).fit(X, y)
    assert model.score(X_new, y_new) > peer.score(X_new, y_new) - 0.02


def test_the_scale_can_be_overruled():
    X, y, X_new, y_new = cells.two_protocols(0, joint=True)
    assert fit(X, y, scale="each").score(X_new, y_new) < 0.8
    assert fit(X[:, ::-1], y, scale="shared").score(X_new[:, ::-1], y_new) > 0.95


def test_components_that_are_mere_rounding_are_not_blown_up():
    X, y = datasets.load_digits(return_X_y=True)
    assert fit(PCA().fit_transform(X), y).scale_ == "shared"


@pytest.mark.parametrize("load", [datasets.load_wine, datasets.load_breast_cancer])
def test_mixed_units_keep_their_own_scales(load):
    X, y = load(return_X_y=True)
    widest_first = (X - X.mean(axis=0))[:, np.argsort(-X.std(axis=0))]
    assert {fit(x, y).scale_ for x in (X, widest_first, PCA().fit_transform(X))} == {"each"}


def test_small_columns_that_hold_the_classes_keep_their_own_scales():
    X = np.random.default_rng(0).normal(size=(600, 4)) * [30, 10, 2, 1]
    assert fit(X, X[:, 2] * X[:, 3] > 0).scale_ == "each"
    assert fit(X, X[:, 0] * X[:, 1] > 0).scale_ == "shared"


@pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_digits])
def test_the_overlap_is_small_and_holds_the_errors(load):
    doubt, errors = cells.doubt_and_errors(cells.folds(*load(return_X_y=True)))
    assert doubt.mean() < 0.25
    assert roc_auc_score(errors, doubt) > 0.8


def test_a_digit_that_was_left_out_is_novel():
    X, y = datasets.load_digits(return_X_y=True)
    novelty = fit(X[::2][y[::2] != 4], y[::2][y[::2] != 4]).novelty(X[1::2])
    is_new = y[1::2] == 4
    assert roc_auc_score(is_new, novelty) > 0.9
    assert 0.02 < np.mean(novelty[~is_new] > 1) < 0.1


def test_real_cells(shared_data):
    X, y = cells.read_pbmc(shared_data)
    doubt, errors = cells.doubt_and_errors(cells.folds(X, y))
    assert errors[doubt].mean() > 4 * errors[~doubt].mean()
    by_novelty, by_confidence = np.mean(list(cells.leave_each_class_out(X, y).values()), axis=0)
    assert by_novelty > max(0.7, by_confidence + 0.1)
