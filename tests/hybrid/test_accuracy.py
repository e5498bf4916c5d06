import numpy as np
import pytest
from sklearn import datasets
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.neighbors import NearestCentroid
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from examples import hybrid_evaluation
from fastpqa.hybrid import HybridClassifier
from tests.hybrid.cells import read_pbmc

pytestmark = pytest.mark.filterwarnings("ignore:Stochastic Optimizer")


def accuracy(model, X, y, repeats=1):
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    return cross_val_score(model, X, y, cv=folds, error_score="raise").mean()


@pytest.fixture
def digits():
    return datasets.load_digits(return_X_y=True)


@pytest.fixture
def pbmc(shared_data):
    return read_pbmc(shared_data)


@pytest.mark.parametrize(
    ("mode", "load", "floor"),
    [
        ("paper", datasets.load_iris, 0.94),
        ("paper", datasets.load_wine, 0.92),
        ("paper", datasets.load_breast_cancer, 0.95),
        ("recommended", datasets.load_iris, 0.935),
        ("recommended", datasets.load_wine, 0.96),
        ("recommended", datasets.load_breast_cancer, 0.96),
    ],
)
def test_the_papers_data_sets(mode, load, floor):
    model = HybridClassifier(mode=mode, random_state=0)
    assert accuracy(model, *load(return_X_y=True), repeats=10) >= floor


@pytest.mark.parametrize("data", ["digits", "pbmc"])
def test_level_with_a_plain_network_and_above_kmeans(data, request):
    X, y = request.getfixturevalue(data)
    hybrid = accuracy(HybridClassifier(random_state=0), X, y)
    network = make_pipeline(StandardScaler(), MLPClassifier(random_state=0))
    assert hybrid > accuracy(network, X, y) - 0.02
    assert hybrid > accuracy(hybrid_evaluation.KMeansClassifier(random_state=0), X, y)


def test_a_checkerboard_where_kmeans_is_no_help():
    X = np.random.default_rng(0).uniform(0, 4, (3000, 2))
    assert accuracy(HybridClassifier(random_state=0), X, X.astype(int).sum(axis=1) % 2) > 0.93


@pytest.mark.parametrize(("n_features", "n_classes", "spread"), [(2000, 5, 0.05), (50, 200, 0.7)])
def test_wide_data_and_many_classes_stay_near_the_ideal_model(n_features, n_classes, spread):
    # For round clouds of one size, the nearest class mean is the rule to beat.
    rng = np.random.default_rng(0)
    centres = rng.normal(0, spread, (n_classes, n_features))
    y = rng.integers(n_classes, size=9000)
    X = (centres[y] + rng.normal(size=(len(y), n_features))).astype(np.float32)
    model = HybridClassifier(random_state=0).fit(X[1000:], y[1000:])
    ideal = NearestCentroid().fit(X[1000:], y[1000:])
    assert model.score(X[:1000], y[:1000]) > ideal.score(X[:1000], y[:1000]) - 0.06


def test_the_example_prints_scores_and_saves_figures(tmp_path, capsys):
    hybrid_evaluation.main(["--repeats", "1", "--out", str(tmp_path)])
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].split() == hybrid_evaluation.METRICS
    kmeans, paper, recommended = (float(line.split()[-12]) for line in lines[5:8])
    assert kmeans < 0.8 < paper < recommended  # On wine, which needs scaling.
    assert {path.name for path in tmp_path.iterdir()} == {"hybrid_loss.png", "hybrid_confusion.png"}
