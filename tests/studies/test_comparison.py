import numpy as np
import pandas as pd
import polars as pl
import pytest

import fastpqa
from fastpqa._assess import ordering as _ordering
from fastpqa._statistics import evaluate

RNG = np.random.default_rng(0)
TYPES = RNG.integers(4, size=200)
LABELS = pd.DataFrame({"type": TYPES, "batch": RNG.integers(3, size=200), "constant": 1})
X = RNG.normal(size=(200, 4)) + 3 * np.eye(4)[TYPES]
ORDER = np.argsort(X[:, 0])


def test_each_row_is_the_result_of_pqa():
    ways = {
        "given": (None, {}),
        "embedding": (X, {"tree": fastpqa.linkage(X)}),
        "tree": (fastpqa.linkage(X, "single"), {"tree": fastpqa.linkage(X, "single")}),
        "positions": (ORDER, {"order": ORDER}),
        "ranks": ({"sort_by": ORDER}, {"sort_by": ORDER}),
        "column": (pd.Series(ORDER), {"sort_by": ORDER}),
        "clusters": (TYPES // 2, {"sort_by": TYPES // 2}),
    }
    table = fastpqa.compare(LABELS, {name: way[0] for name, way in ways.items()}, rng=0)
    for row in table[table["reason"] == ""].itertuples():
        alone = fastpqa.pqa(LABELS[row.labels], **ways[row.order][1], rng=0)
        assert (row.score, row.noise, row.contiguity_pvalue) == (
            alone.score,
            alone.noise,
            alone.contiguity_pvalue,
        )
    assert table["contiguity"][:14].is_monotonic_decreasing
    assert table["reason"][14:].str.contains("only one class").tolist() == [True] * 7


def test_q_values_and_reverse_ranking():
    table = fastpqa.compare(LABELS, pd.DataFrame(X), ascending=True, rng=0).dropna(subset="score")
    assert table["contiguity"].is_monotonic_increasing
    assert table["labels"].iloc[0] == "batch"
    for name in ("pvalue", "contiguity_pvalue"):
        p = table[name].to_numpy()
        expected = [min(x * p.size / np.sum(p <= x) for x in p[p >= value]) for value in p]
        assert table[name.replace("pvalue", "qvalue")].tolist() == pytest.approx(expected)


def test_each_tree_is_built_once_and_each_null_drawn_once(monkeypatch):
    calls = []

    def count(module, name):
        function = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, **k: calls.append(name) or function(*a, **k))

    count(_ordering, "linkage")
    count(evaluate, "draw")
    table = fastpqa.compare(
        pl.from_pandas(LABELS), {"pca": X}, linkage=["ward", "average", "single"]
    )
    assert set(table["order"]) == {"pca (ward)", "pca (average)", "pca (single)"}
    assert calls == ["linkage"] * 3 + ["draw"] * 2


def test_nothing_scorable_still_gives_a_table():
    table = fastpqa.compare(LABELS["constant"], {"given": None})
    assert table[["labels", "order"]].to_numpy().tolist() == [["constant", "given"]]


def test_a_bad_ordering_is_named():
    with pytest.raises(ValueError, match=r"ordering 'R'.*1-based"):
        fastpqa.compare(LABELS, {"R": ORDER + 1})
    with pytest.raises(TypeError, match="dict from names"):
        fastpqa.compare(LABELS, [X])


def test_columns_of_the_wrong_shape_get_a_reason():
    labels = {"wide": X, "short": TYPES[1:], "type": iter(TYPES)}
    reasons = fastpqa.compare(labels, {"tree": fastpqa.linkage(X)}).set_index("labels")["reason"]
    assert reasons["type"] == ""
    assert "one-dimensional" in reasons["wide"]
    assert "200 items in the tree" in reasons["short"]


def test_consecutive_years_are_a_sort_key():
    assert fastpqa.compare(np.sort(TYPES), {"year": np.arange(1800, 2000)})["contiguity"][0] == 1


@pytest.mark.parametrize(
    ("orders", "settings", "message"),
    [
        ({"tree": fastpqa.linkage(X[1:])}, {}, "199 items in the tree"),
        ({"x": X, "key": X[1:, 0]}, {}, "199 in sort_by"),
        ({"x": X}, {"linkage": ["ward", "mean"]}, "not 'mean'"),
        ({"x": X}, {"linkage": []}, "must be one of"),
        ({"x": X}, {"strata": TYPES, "method": "table"}, "cannot respect"),
    ],
)
def test_faults_are_found_before_any_tree_is_built(orders, settings, message, monkeypatch):
    monkeypatch.setattr(_ordering, "linkage", None)
    with pytest.raises(ValueError, match=message):
        fastpqa.compare(LABELS, orders, **settings)
