import copy
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from fastpqa import pqa
from fastpqa.order.linkage import METHODS, expected_seconds, linkage

SCIPY_METHODS = [method for method in METHODS if method != "ward-approx"]
POINTS = np.random.default_rng(0).normal(size=(120, 4))
NAMES = [f"cell{i}" for i in range(len(POINTS))]
KINDS = {
    "distinct": lambda rng: rng.normal(size=(200, 3)),
    "tied": lambda rng: rng.integers(9, size=(200, 3)).astype(float),
    "copies": lambda rng: rng.normal(size=(12, 3))[rng.integers(12, size=200)],
}
ROUTES = [(method, "euclidean") for method in METHODS]
ROUTES += [("average", "cityblock"), ("single", "precomputed"), ("ward", "precomputed")]


def leaves(X, method, metric, rng):
    given = pdist(X) if metric == "precomputed" else X
    return hierarchy.leaves_list(linkage(given, method, metric=metric, rng=rng))


def assert_same_tree(ours, theirs):
    hierarchy.is_valid_linkage(ours, throw=True)
    np.testing.assert_allclose(hierarchy.cophenet(ours), hierarchy.cophenet(theirs))


@pytest.mark.parametrize("method", SCIPY_METHODS)
def test_every_method_gives_scipys_tree(method):
    expected = hierarchy.linkage(POINTS, method)
    assert_same_tree(linkage(POINTS, method), expected)
    assert_same_tree(linkage(pdist(POINTS), method, metric="precomputed"), expected)
    assert_same_tree(linkage(squareform(pdist(POINTS)), method, metric="precomputed"), expected)


@pytest.mark.parametrize("metric", ["cosine", "correlation", "cityblock"])
def test_other_metrics(metric):
    expected = hierarchy.linkage(POINTS, "average", metric)
    assert_same_tree(linkage(POINTS, "average", metric=metric), expected)


@pytest.mark.parametrize("method", ["ward", "average"])
def test_the_tighter_child_is_first_and_leaves_go_by_coordinates(method):
    X = np.array([[12.0], [1.0], [-100.0], [10.0], [0.0]])
    assert X[leaves(X, method, "euclidean", 0), 0].tolist() == [-100, 0, 1, 10, 12]
    assert X[leaves(-X, method, "euclidean", 0), 0].tolist() == [-100, 1, 0, 12, 10]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("method", "metric"), ROUTES)
def test_row_order_does_not_change_leaf_order(kind, method, metric):
    rng = np.random.default_rng(1)
    X = KINDS[kind](rng)
    shuffled = rng.permutation(X)
    np.testing.assert_array_equal(
        X[leaves(X, method, metric, 0)], shuffled[leaves(shuffled, method, metric, 1)]
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("method", "metric"), [ROUTES[0], *ROUTES[-3:-1]])
def test_noise_sorted_by_class_scores_as_chance(kind, method, metric):
    rng = np.random.default_rng(2)
    labels = np.repeat(np.arange(10), 20)
    joins = []
    for seed in range(30):
        ordered = labels[leaves(KINDS[kind](rng), method, metric, seed)]
        joins.append((ordered[1:] == ordered[:-1]).sum())
    # By chance, 19 neighbours share a class, with an SD of 4.1.
    assert abs(np.mean(joins) - 19) < 3.5 * 4.1 / np.sqrt(len(joins))


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_the_seed_decides_the_order_of_identical_rows(metric):
    first, again, other = (leaves(np.ones((50, 2)), "ward", metric, rng) for rng in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        np.ma.masked_invalid,
        lambda X: X.astype(np.float32),
        lambda X: X.astype(">f8"),
        lambda X: X.astype(np.int16),
        lambda X: X.astype(object),
        lambda X: pd.DataFrame(X, index=NAMES),
        lambda X: pd.DataFrame(X).astype("Int64"),
        lambda X: pd.DataFrame(X).astype(object),
        pl.DataFrame,
        sparse.csr_array,
        sparse.coo_array,
    ],
)
def test_every_container_gives_the_same_matrix(convert):
    X = np.round(3 * POINTS)
    np.testing.assert_array_equal(linkage(convert(X), rng=0), linkage(X, rng=0))


@pytest.mark.parametrize(("method", "metric"), ROUTES)
def test_the_input_may_be_read_only(method, metric):
    X = squareform(pdist(POINTS))
    X.flags.writeable = False
    assert linkage(X, method, metric=metric).shape == (len(X) - 1, 4)


def test_distances_may_carry_rounding():
    distances = 1 - np.corrcoef(POINTS) - 1e-12 * np.tri(len(POINTS))
    expected = hierarchy.linkage(POINTS, "average", "correlation")
    assert_same_tree(linkage(distances, "average", metric="precomputed"), expected)


def test_columns_of_distances_are_matched_to_rows_by_name():
    frame = pd.DataFrame(squareform(pdist(POINTS)), NAMES, NAMES)
    assert_same_tree(linkage(frame[NAMES[::-1]], metric="precomputed"), hierarchy.ward(POINTS))


@pytest.mark.parametrize("duplicate", [lambda Z: Z.copy(), copy.deepcopy, lambda Z: Z[:]])
def test_a_copy_of_the_matrix_keeps_the_names(duplicate):
    matrix = linkage(pd.DataFrame(POINTS[:, :1], NAMES))
    labels = pd.Series(hierarchy.fcluster(matrix, 3, "maxclust"), NAMES)
    assert pqa(labels[::-1], tree=duplicate(matrix)).contiguity == 1
    assert matrix[:5].names is None


def test_missing_values_are_counted_and_named():
    X = POINTS.copy()
    X[3:9, 1], X[50, 0] = np.nan, np.inf
    with pytest.raises(ValueError, match=r"7 of 120 items \('cell3', .* 'cell7' and more\)"):
        linkage(pd.DataFrame(X, index=NAMES))
    for given in (X, np.ma.masked_invalid(X), pd.DataFrame(X).astype("Float64")):
        with pytest.raises(ValueError, match=r"NaN or infinite values in 7 of 120 items .*3, 4"):
            linkage(given)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_columns_that_are_not_numeric_are_named(frame):
    with pytest.raises(TypeError, match=r"not numeric: 'type', 'id'\."):
        linkage(frame({"x": [1.0, 2.0], "type": ["B", "T"], "id": ["1", "2"]}))


def test_items_without_a_distance_are_named():
    X = POINTS.copy()
    X[[5, 90]] = 0
    with pytest.raises(ValueError, match=r"cosine .* 2 of 120 items \('cell5', 'cell90'\)"):
        linkage(pd.DataFrame(X, index=NAMES), "average", metric="cosine")


@pytest.mark.parametrize(
    ("X", "options", "error", "message"),
    [
        (POINTS, {"method": "Ward.D2"}, ValueError, "one of ward, ward-approx"),
        (POINTS, {"metric": "cosine"}, ValueError, "Euclidean distances only"),
        (POINTS, {"method": "single", "metric": "nearness"}, ValueError, "nearness"),
        (POINTS, {"method": "ward-approx", "metric": "precomputed"}, ValueError, "coordinates"),
        (POINTS, {"workers": 0}, ValueError, "workers"),
        (POINTS[0], {}, ValueError, "reshape"),
        (POINTS[:, :0], {}, ValueError, "one or more columns"),
        (POINTS[:1], {}, ValueError, "2 or more items"),
        (POINTS[:0], {}, ValueError, "2 or more items"),
        ([[1, 2], [3]], {}, ValueError, "differ in length"),
        (POINTS * 1j, {}, TypeError, "real numbers"),
        ("cells.csv", {}, TypeError, "not str"),
    ],
)
def test_bad_input(X, options, error, message):
    with pytest.raises(error, match=message):
        linkage(X, **options)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (POINTS, "square matrix"),
        (np.ones(4), "square matrix"),
        ([], "2 or more items"),
        ([1, 2, np.nan], r"NaN or infinite distances for 2 of 3 items \(counting from 0: 1, 2\)"),
        ([1, -2, 3], "negative distances for 2 of 3"),
        ([[1, 0.5], [0.5, 1]], "diagonal .* similarities"),
        (np.tril(squareform(pdist(POINTS))), "both triangles"),
        (sparse.csr_array(np.eye(5, k=1) + np.eye(5, k=-1)), "graph="),
    ],
)
def test_bad_distances(X, message):
    with pytest.raises(ValueError, match=message):
        linkage(X, "average", metric="precomputed")


def test_what_cannot_fit_in_memory_is_refused():
    with pytest.raises(ValueError, match=r"5,000,000 items needs about .* GB .*ward-approx"):
        linkage(np.broadcast_to(1.0, (5_000_000, 50)), "average")
    with pytest.raises(ValueError, match="principal components"):
        linkage(sparse.coo_array((10**7, 10**6)))


def test_expected_seconds_follow_the_work():
    assert expected_seconds(20_000, 50, 1) < 10
    assert expected_seconds(1_000_000, 2, 1) < 60 < expected_seconds(1_000_000, 50, 1)
    assert expected_seconds(10**6, 50, 8) < expected_seconds(10**6, 50, 1) / 2


def test_import_is_light_and_compiles_nothing():
    script = """
import sys, numba.core.event
before = set(sys.modules)
with numba.core.event.install_recorder("numba:compile") as compiled:
    import fastpqa.order.linkage
loaded = {name.partition(".")[0] for name in set(sys.modules) - before}
print(sorted(loaded - sys.stdlib_module_names - {"fastpqa", "llvmlite", "numba", "numpy"}))
print(len(compiled.buffer))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["[]", "0"]
