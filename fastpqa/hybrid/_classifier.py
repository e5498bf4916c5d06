"""The scikit-learn estimator."""

from numbers import Integral, Real
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fastpqa._support.seeding import RngLike, resolve_seed
from fastpqa.hybrid._clusters import cluster_from_class_means, cluster_from_random_points
from fastpqa.hybrid._network import Network
from fastpqa.hybrid._regions import Places, find_mixed, locate, tabulate
from fastpqa.hybrid._training import train_relu, train_sigmoid

# Tables grow with the square of the first, and the paper's network with that of the second.
_MAX_CLASSES = 5_000
_MAX_PAPER_FEATURES = 5_000
# A wild value, such as a gene seen in a single cell, may not outweigh the other features.
_MAX_SCALED = 10
_FLOATS = (np.float64, np.float32)


class HybridClassifier(ClassifierMixin, BaseEstimator):
    """k-means labels the clear points, and a small network decides where classes overlap.

    After Cui and Thammano (2024), doi:10.28991/HIJ-2024-05-03-012.

    Parameters
    ----------
    mode : {"recommended", "paper"}
        "paper" clusters unscaled features and trains a sigmoid network, as published.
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
    scaler_, kmeans_ : the fitted scikit-learn scaler and `KMeans`
    cluster_proba_ : array of shape (n_classes, n_classes)
        The class probabilities of each cluster's clear points.
    loss_curve_ : list of float
        The network's mean squared error in each epoch. Empty if nothing overlaps.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = HybridClassifier(random_state=0).fit(X, y)
    >>> model.predict(X[[0, 60]]), model.overlap(X[[0, 60]])
    (array([0, 1]), array([False,  True]))
    """

    def __init__(
        self,
        *,
        mode: Literal["recommended", "paper"] = "recommended",
        border_width: float = 1.0,
        hidden_units: int | None = None,
        epochs: int | None = None,
        random_state: RngLike = None,
    ) -> None:
        self.mode = mode
        self.border_width = border_width
        self.hidden_units = hidden_units
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from `X`, of shape (n_samples, n_features), and the class labels `y`."""
        self._check_parameters()
        _check_labelled(y)
        raw, labels = validate_data(self, X, y, dtype=_FLOATS, order="C")
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        n_classes = len(classes)
        self._check_size(n_classes, raw.shape[1])
        rng = _open_generator(self.random_state)
        self._paper, self._width = self.mode == "paper", self.border_width

        scaler = MinMaxScaler() if self._paper else StandardScaler()
        self.scaler_ = scaler.set_output(transform="default").fit(raw)
        self._varies = (raw != raw[0]).any(axis=0)
        scaled = self._scale(raw)
        if self._paper:
            self.kmeans_ = cluster_from_random_points(raw, n_classes, rng)
        else:
            self.kmeans_ = cluster_from_class_means(scaled, codes, n_classes)
        self._learn_regions(self._locate(raw, scaled), scaled, codes, rng)
        self.classes_ = classes
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class of each point."""
        scaled, clusters, overlap = self._route(X)
        codes = self.cluster_proba_.argmax(axis=1)[clusters]
        if self._network:
            codes[overlap] = self._network.classify(scaled[overlap])
        return self.classes_[codes]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each point's class probabilities, with columns in the order of `classes_`."""
        scaled, clusters, overlap = self._route(X)
        probabilities = self.cluster_proba_[clusters]
        if self._network:
            probabilities[overlap] = self._network.probabilities(scaled[overlap])
        return probabilities

    def overlap(self, X: ArrayLike) -> np.ndarray:
        """The mask of the points that the network decides."""
        return self._route(X)[2]

    def _learn_regions(
        self, places: Places, scaled: np.ndarray, codes: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Find the mixed regions, train the network for them, and label the rest."""
        n_classes = self.kmeans_.n_clusters
        counts = tabulate(places.cluster, codes, n_classes)
        if self._paper:
            self._mixed = ~np.eye(n_classes, dtype=bool)
        else:
            self._mixed = find_mixed(places, codes, majority=counts.argmax(axis=1))
        overlap = self._mixed[places]

        # The network also sees the clear borders of the clusters that it must tell apart.
        involved = np.any(self._mixed | self._mixed.T, axis=1)
        lessons = overlap | (places.on_border & involved[places.cluster])
        self._network: Network | None = None
        if overlap.any() and np.ptp(codes[lessons]) > 0:
            self._network = (train_sigmoid if self._paper else train_relu)(
                scaled[lessons],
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

    def _route(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The scaled points, their clusters, and the mask of those in the overlap."""
        check_is_fitted(self, "classes_")
        raw = validate_data(self, X, dtype=_FLOATS, order="C", reset=False)
        scaled = self._scale(raw)
        places = self._locate(raw, scaled)
        return scaled, places.cluster, self._mixed[places]

    def _scale(self, raw: np.ndarray) -> np.ndarray:
        scaled = self.scaler_.transform(raw)
        scaled[:, ~self._varies] = 0  # Training taught nothing about other values of these.
        return scaled.clip(-_MAX_SCALED, _MAX_SCALED, out=np.empty(raw.shape, np.float32))

    def _locate(self, raw: np.ndarray, scaled: np.ndarray) -> Places:
        points = raw if self._paper else scaled
        return locate(points, self.kmeans_.cluster_centers_, width=self._width, ball=self._paper)

    def _check_parameters(self) -> None:
        if self.mode not in ("recommended", "paper"):
            raise ValueError(f"mode must be 'recommended' or 'paper', not {self.mode!r}.")
        if not 0 <= check_scalar(self.border_width, "border_width", Real) < np.inf:
            raise ValueError(f"border_width must be finite and >= 0, not {self.border_width}.")
        for name in ("hidden_units", "epochs"):
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, Integral, min_val=1)

    def _check_size(self, n_classes: int, n_features: int) -> None:
        if n_classes < 2:
            raise ValueError("y holds only 1 class. Give samples of at least 2 classes.")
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
