"""The hybrid classifier, beside scikit-learn's on the same splits. Run it with -s."""

import time
from functools import cache, partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fastpqa.hybrid import HybridClassifier
from tests.hybrid import cells

pytestmark = pytest.mark.filterwarnings("ignore:Stochastic Optimizer")


def simulate(n_train, n_features, n_classes, *, dtype=np.float64, **options):
    """Classes of two clouds each, in 20 informative features. A fifth is for testing."""
    X, y = datasets.make_classification(
        n_train * 5 // 4,
        n_features,
        n_informative=20,
        n_classes=n_classes,
        random_state=0,
        **options,
    )
    return X.astype(dtype), y


SMALL = {
    "iris": partial(datasets.load_iris, return_X_y=True),
    "wine": partial(datasets.load_wine, return_X_y=True),
    "cancer": partial(datasets.load_breast_cancer, return_X_y=True),
    "digits": partial(datasets.load_digits, return_X_y=True),
}
LARGE = {
    "tall": partial(simulate, 100_000, 50, 20),
    "wide": partial(simulate, 5_000, 2_000, 10, n_redundant=500, class_sep=1.5, dtype=np.float32),
    "many": partial(simulate, 20_000, 50, 200, class_sep=2),
    "million": partial(simulate, 1_000_000, 50, 20, dtype=np.float32),
}


def network(**options):
    return make_pipeline(StandardScaler(), MLPClassifier(random_state=0, **options))


MODELS = {
    "hybrid": partial(HybridClassifier, random_state=0),
    "paper": partial(HybridClassifier, mode="paper", random_state=0),
    "mlp": network,
    "early": partial(network, early_stopping=True),
}
# Each target is how many times faster than the default MLPClassifier the hybrid must fit.
TARGETS = {"iris": 5, "wine": 5, "cancer": 5, "tall": 2}
CASES = [
    *((data, model) for data in SMALL for model in MODELS),
    *((data, model) for data in ("tall", "wide", "many") for model in ("hybrid", "mlp", "early")),
    *(("million", model) for model in ("hybrid", "early")),
]


@cache
def load_splits(data):
    """All five folds of a small data set, or one of a large one."""
    return list(islice(cells.folds(*(SMALL | LARGE)[data]()), 5 if data in SMALL else 1))


@cache
def measure(data, model):
    """The CPU seconds of a fit, and its accuracy on held-out points."""
    splits, times = load_splits(data), []
    MODELS[model]().fit(*SMALL["iris"]())  # Compiles the kernels.
    for _ in range(5 if data in SMALL else 1):
        started = time.process_time()
        fitted = [MODELS[model]().fit(X, y) for X, y, _, _ in splits]
        times.append((time.process_time() - started) / len(splits))
    scores = [each.score(X, y) for each, (_, _, X, y) in zip(fitted, splits, strict=True)]
    return min(times), np.mean(scores)


@pytest.mark.parametrize(("data", "model"), CASES)
def test_fit(data, model):
    seconds, accuracy = measure(data, model)
    print(f"\n{data:8}{model:7}{seconds:9.4f} s a fit, accuracy {accuracy:.3f}", end="")
    if model in ("mlp", "early"):
        assert measure(data, "hybrid")[1] >= accuracy - 0.02
    if model == "mlp":
        assert seconds / measure(data, "hybrid")[0] >= TARGETS.get(data, 1)


def transfer_splits(data):
    if data in SMALL:
        return load_splits(data)
    if data == "pbmc68k":
        return list(cells.folds(*read_pbmc()))
    return [cells.two_protocols(seed, joint=data == "joint") for seed in range(1, 11)]


def read_pbmc():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no ../shared/data")
    return cells.read_pbmc(folder)


@pytest.mark.parametrize("data", [*SMALL, "pbmc68k", "joint", "projected"])
def test_transfer(data):
    splits = transfer_splits(data)
    auto, each, neighbours = (
        np.mean([model.fit(X, y).score(*new) for X, y, *new in splits])
        for model in (MODELS["hybrid"](), MODELS["hybrid"](scale="each"), KNeighborsClassifier(15))
    )
    doubt, errors = cells.doubt_and_errors(splits)
    print(
        f"\n{data}: accuracy {auto:.3f}, with scale='each' {each:.3f}, by neighbours "
        f"{neighbours:.3f}. The overlap has {doubt.mean():.0%} of the points and "
        f"{doubt[errors].sum()} of the {errors.sum()} errors."
    )
    assert auto >= max(each, neighbours) - 0.02
    assert doubt[errors].sum() >= 2 * doubt.mean() * errors.sum()


@pytest.mark.parametrize("data", ["pbmc68k", "digits"])
def test_novelty(data):
    areas = cells.leave_each_class_out(*(read_pbmc() if data == "pbmc68k" else SMALL[data]()))
    table = pd.DataFrame(areas, index=["novelty", "confidence"]).T
    table.loc["mean"] = table.mean()
    print(f"\n{table.round(2)}")
    assert table.loc["mean", "novelty"] > table.loc["mean", "confidence"]
