"""The scikit-learn estimator."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse, safely_cast_index_arrays
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fastpqa._support.messages import check_choice
from fastpqa._support.seeding import RngLike, resolve_seed
from fastpqa.hybrid._clusters import cluster_from_class_means, cluster_from_random_points
from fastpqa.hybrid._neighbours import Novelty
from fastpqa.hybrid._network import Network
from fastpqa.hybrid._regions import Places, blend, find_mixed, locate, tabulate
from fastpqa.hybrid._rows import Matrix, Rows, row_blocks
from fastpqa.hybrid._scaling import Scaling
from fastpqa.hybrid._training import train_relu, train_sigmoid
from fastpqa.hybrid._weights import training_rows

# Tables grow with the square of the first, and the paper's network with that of the second.
_MAX_CLASSES = 5_000
_MAX_PAPER_FEATURES = 5_000
_INPUT: dict[str, Any] = {"accept_sparse": "csr", "dtype": (np.float64, np.float32), "order": "C"}
# A point is in doubt if it is less sure than the training points are on average, within these ends.
_DOUBT_BELOW = (2 / 3, 0.9)
_N_AVERAGED = 1000


class HybridClassifier(ClassifierMixin, BaseEstimator):
    """k-means labels the clear points, and a small network decides where classes overlap.

    After Cui and Thammano (2024), doi:10.28991/HIJ-2024-05-03-012.

    Parameters
    ----------
    mode : {"recommended", "paper"}
        "paper" clusters unscaled features and trains a sigmoid network, as published.
    scale : {"auto", "shared", "each"}
        Whether the features share one scale, as principal components should, or are each
        standardised, as different units need. "auto" shares it if they look like components.
    border_width : float
        How far the border between two clusters reaches. At 1 it touches both centroids.
    hidden_units : int, optional
        By default 128, or the number of features in paper mode.
    epochs : int, optional
        By default up to 200, and fewer for more data. Paper mode stops early, or at 200.
    random_state : int, Generator or RandomState, optional
        Makes a fit repeatable.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    scale_ : "shared" or "each"
    scaler_, kmeans_ : the fitted scikit-learn scaler and `KMeans`
    cluster_proba_ : array of shape (n_classes, n_classes)
        The class probabilities of each cluster's clear points.
    doubt_below_ : float
        The probability under which `overlap` marks a point.
    loss_curve_ : list of float
        The network's mean squared error in each epoch. Empty if k-means decides everything.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = HybridClassifier(random_state=0).fit(X, y)
    >>> model.predict(X[[0, 72]]), model.overlap(X[[0, 72]])
    (array([0, 1]), array([False,  True]))
    """

    def __init__(
        self,
        *,
        mode: Literal["recommended", "paper"] = "recommended",
        scale: Literal["auto", "shared", "each"] = "auto",
        border_width: float = 1.0,
        hidden_units: int | None = None,
        epochs: int | None = None,
        random_state: RngLike = None,
    ) -> None:
        self.mode = mode
        self.scale = scale
        self.border_width = border_width
        self.hidden_units = hidden_units
        self.epochs = epochs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from `X`, of shape (n_samples, n_features), and the class labels `y`.

        A sample of weight 2 counts as two samples, and one of weight 0 as none.
        """
        self._check_parameters()
        _check_labelled(y)
        raw, labels = validate_data(self, X, y, **_INPUT)
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        rows = training_rows(raw, codes, sample_weight)
        kept, codes = np.unique(codes[rows], return_inverse=True)
        raw, classes = _tidy(raw[rows]), classes[kept]
        rng = _open_generator(self.random_state)
        self._check_size(len(classes), raw.shape[1])
        self._paper, self._width = self.mode == "paper", self.border_width

        self._scaling = Scaling(raw, codes, scale=self.scale, paper=self._paper)
        self.scaler_ = self._scaling.scaler
        self.scale_ = "shared" if self._scaling.is_shared else "each"
        scaled = self._scaling.apply(raw)
        if self._paper:
            self.kmeans_ = cluster_from_random_points(Rows(raw), len(classes), rng)
        else:
            self.kmeans_ = cluster_from_class_means(scaled, codes, len(classes))
        clusters = np.full(len(labels), -1)  # For the rows as they were given.
        clusters[rows] = self.kmeans_.labels_
        self.kmeans_.labels_ = clusters
        self._learn_regions(self._locate(raw, scaled), scaled, codes, rng)
        self._novelty = Novelty(scaled, codes)
        some = np.arange(0, len(codes), 1 + len(codes) // _N_AVERAGED)
        usual = self._confidence(raw[some], scaled.subset(some)).mean()
        self.doubt_below_ = float(np.clip(usual, *_DOUBT_BELOW))
        self.classes_ = classes
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class of each point."""
        codes = self._in_blocks(X, lambda *points: self._probabilities(*points).argmax(axis=1))
        return self.classes_[codes]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each point's class probabilities, with columns in the order of `classes_`."""
        return self._in_blocks(X, self._probabilities)

    def overlap(self, X: ArrayLike) -> np.ndarray:
        """The mask of the points in doubt, whose best probability is under `doubt_below_`.

        In paper mode, it is `uses_network`.
        """
        check_is_fitted(self, "classes_")
        if self._paper:
            return self.uses_network(X)
        return self._in_blocks(X, self._confidence) < self.doubt_below_

    def uses_network(self, X: ArrayLike) -> np.ndarray:
        """The mask of the points that the network decides, and not k-means."""
        return self._in_blocks(X, lambda *points: self._mixed[self._locate(*points).region])

    def novelty(self, X: ArrayLike) -> np.ndarray:
        """How unlike the training data each point is. One known point in twenty is above 1."""
        return self._in_blocks(X, lambda _, scaled: self._novelty.score(scaled))

    def _learn_regions(
        self, places: Places, scaled: Rows, codes: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Find the mixed regions, train the network for them, and label the rest."""
        n_classes = self.kmeans_.n_clusters
        counts = tabulate(places.cluster, codes, n_classes)
        if self._paper:
            self._mixed = ~np.eye(n_classes, dtype=bool)
        else:
            self._mixed = find_mixed(places, codes, majority=counts.argmax(axis=1))
        overlap = self._mixed[places.region]

        # The network also sees the clear borders of the clusters that it must tell apart.
        involved = np.any(self._mixed | self._mixed.T, axis=1)
        lessons = overlap | (places.on_border & involved[places.cluster])
        self._network: Network | None = None
        if overlap.any() and np.ptp(codes[lessons]) > 0:
            self._network = (train_sigmoid if self._paper else train_relu)(
                scaled.subset(lessons),
                codes[lessons],
                n_classes=n_classes,
                hidden_units=self.hidden_units,
                epochs=self.epochs,
                rng=rng,
            )
            if not self._paper:
                counts -= tabulate(places.cluster[overlap], codes[overlap], n_classes)
        else:
            self._mixed[:] = False

        # One more point, shared out by class size, keeps every probability above zero.
        smoothed = counts + np.bincount(codes) / len(codes)
        self.cluster_proba_ = smoothed / smoothed.sum(axis=1, keepdims=True)
        self.loss_curve_ = self._network.loss_curve if self._network else []

    def _in_blocks(self, X: ArrayLike, find: Callable[[Matrix, Rows], np.ndarray]) -> np.ndarray:
        """`find(raw, scaled)`, without holding a probability for every point and class at once."""
        check_is_fitted(self, "classes_")
        raw = _tidy(validate_data(self, X, reset=False, **_INPUT))
        blocks = row_blocks(raw.shape[0], 8 * (raw.shape[1] + len(self.classes_)))
        parts = (raw[block] for block in blocks)
        return np.concatenate([find(part, self._scaling.apply(part)) for part in parts])

    def _confidence(self, raw: Matrix, scaled: Rows) -> np.ndarray:
        return self._probabilities(raw, scaled).max(axis=1)

    def _probabilities(self, raw: Matrix, scaled: Rows) -> np.ndarray:
        places = self._locate(raw, scaled)
        table = self.cluster_proba_
        probabilities = table[places.cluster] if self._paper else blend(places, table)
        if self._network:
            mixed = self._mixed[places.region]
            probabilities[mixed] = self._network.probabilities(scaled.subset(mixed))
        return probabilities

    def _locate(self, raw: Matrix, scaled: Rows) -> Places:
        points = Rows(raw) if self._paper else scaled
        return locate(points, self.kmeans_.cluster_centers_, width=self._width, ball=self._paper)

    def _check_parameters(self) -> None:
        check_choice("mode", self.mode, ("recommended", "paper"))
        check_choice("scale", self.scale, ("auto", "shared", "each"))
        if self.mode == "paper" and self.scale == "shared":
            raise ValueError("Paper mode scales each feature. For scale='shared', leave mode out.")
        if not 0 <= check_scalar(self.border_width, "border_width", Real) < np.inf:
            raise ValueError(f"border_width must be finite and >= 0, not {self.border_width}.")
        for name in ("hidden_units", "epochs"):
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, Integral, min_val=1)

    def _check_size(self, n_classes: int, n_features: int) -> None:
        if n_classes < 2:
            raise ValueError("y holds only 1 class. Give samples, and weight, to at least 2.")
        if n_classes > _MAX_CLASSES:
            raise ValueError(
                f"y holds {n_classes:,} classes, and the limit is {_MAX_CLASSES:,}. "
                "Check that it holds class labels, not sample names."
            )
        if self.mode == "paper" and self.hidden_units is None and n_features > _MAX_PAPER_FEATURES:
            raise ValueError(
                f"Paper mode has a hidden unit for each feature, up to {_MAX_PAPER_FEATURES:,}, "
                f"and X has {n_features:,}. Set hidden_units, or use the default mode."
            )


def _tidy(raw: Any) -> Matrix:
    """Sparse input with each entry once, and the short indices that `KMeans` needs."""
    if issparse(raw):
        raw = csr_array(raw, copy=True)
        raw.sum_duplicates()
        raw.indices, raw.indptr = safely_cast_index_arrays(raw, np.int32, "HybridClassifier")
    return raw


def _check_labelled(y: ArrayLike) -> None:
    if y is not None and (n_missing := np.count_nonzero(pd.isna(y))):
        raise ValueError(
            f"Input y contains NaN or None, in {n_missing:,} of its labels. "
            "Fit on the labelled samples alone, then predict the others."
        )


def _open_generator(random_state: RngLike) -> np.random.Generator:
    # In scikit-learn, None stands for NumPy's global state, which np.random.seed sets.
    if random_state is None or isinstance(random_state, np.random.RandomState):
        random_state = check_random_state(random_state).randint(2**31 - 1)
    return np.random.default_rng(resolve_seed(random_state))
