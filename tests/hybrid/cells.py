"""Simulated cells, and the measures of label transfer that the tests and benchmarks share."""

import warnings

import anndata
import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, train_test_split

from fastpqa.hybrid import HybridClassifier


def read_pbmc(folder):
    with warnings.catch_warnings(action="ignore"):  # The file has an old layout.
        cells = anndata.read_h5ad(folder / "pbmc68k_reduced.h5ad")
    return cells.obsm["X_pca"], cells.obs["bulk_labels"].to_numpy()


def two_protocols(seed, *, joint, n_cells=300, n_genes=1000, n_types=5):
    """A reference and a query with a fifth of its counts and a bias in every gene, in 50 PCs.

    The components are of both sets with `joint`, and otherwise of the reference.
    """
    rng = np.random.default_rng(seed)
    markers = rng.normal(size=(n_types, n_genes)) * (rng.random((n_types, n_genes)) < 0.1)
    types = rng.integers(n_types, size=2 * n_cells)
    logs = rng.normal(0, 1.2, n_genes) + markers[types]
    logs[n_cells:] += rng.normal(np.log(0.2), 0.5, n_genes)
    counts = rng.poisson(np.exp(logs) * rng.gamma(4, 1 / 4, logs.shape))
    expression = np.log1p(2000 * counts / counts.sum(axis=1, keepdims=True))
    pca = PCA(50, random_state=0).fit(expression if joint else expression[:n_cells])
    reference, query = np.split(pca.transform(expression), 2)
    return reference, types[:n_cells], query, types[n_cells:]


def folds(X, y):
    splits = StratifiedKFold(shuffle=True, random_state=0).split(X, y)
    return ((X[a], y[a], X[b], y[b]) for a, b in splits)


def doubt_and_errors(splits):
    """For every held-out point: whether it is in the overlap, and whether its label is wrong."""
    outcomes = []
    for X, y, X_new, y_new in splits:
        model = HybridClassifier(random_state=0).fit(X, y)
        outcomes.append([model.overlap(X_new), model.predict(X_new) != y_new])
    return np.hstack(outcomes)


def leave_each_class_out(X, y):
    """How well novelty, and low confidence, tell each class from held-out points of the rest."""
    train, test = train_test_split(np.arange(len(y)), test_size=0.4, stratify=y, random_state=0)
    areas = {}
    for label in np.unique(y):
        known, asked = train[y[train] != label], np.union1d(test, np.flatnonzero(y == label))
        model = HybridClassifier(random_state=0).fit(X[known], y[known])
        scores = model.novelty(X[asked]), -model.predict_proba(X[asked]).max(axis=1)
        areas[label] = [roc_auc_score(y[asked] == label, score) for score in scores]
    return areas
