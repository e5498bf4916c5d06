import numpy as np
import pandas as pd
import polars as pl
import pytest

import fastpqa
from fastpqa._assess import ordering as _ordering
from fastpqa._null import draws
from fastpqa._statistics.discoveries import past_the_floor, qvalues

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
        "positions": ({"order": ORDER}, {"order": ORDER}),
        "ranks": ({"sort_by": ORDER}, {"sort_by": ORDER}),
        "graph": (fastpqa.neighbors(X), {"graph": fastpqa.neighbors(X)}),
        "column": (pd.Series(ORDER), {"sort_by": ORDER}),
        "clusters": (TYPES // 2, {"sort_by": TYPES // 2}),
    }
    table = fastpqa.compare(LABELS, {name: way[0] for name, way in ways.items()}, rng=0)
    for row in table[table["reason"] == ""].itertuples():
        alone = fastpqa.pqa(LABELS[row.labels], **ways[row.order][1], rng=0)
        for name in "score", "noise", "contiguity", "contiguity_zscore", "contiguity_pvalue":
            np.testing.assert_equal(getattr(row, name), getattr(alone, name))
    assert table["contiguity"][:16].is_monotonic_decreasing
    assert table["reason"][16:].str.contains("only one class").tolist() == [True] * 8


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
    count(draws, "draw")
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
        fastpqa.compare(LABELS, {"R": {"order": ORDER + 1}})
    with pytest.raises(ValueError, match="in order, or give the rank"):
        fastpqa.compare(LABELS, {"ranks": ORDER})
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


def test_one_real_column_among_a_hundred_is_found():
    rng = np.random.default_rng(0)
    columns = {i: rng.integers(4, size=200) for i in range(99)} | {"real": np.sort(TYPES)}
    table = fastpqa.compare(columns, {"given": None}, rng=0).set_index("labels")
    assert table.loc["real", ["qvalue", "contiguity_qvalue"]].max() <= 0.01
    assert table["contiguity_qvalue"].drop("real").min() > 0.05


def test_more_draws_keep_false_discoveries_rare():
    rng = np.random.default_rng(0)

    def discovers():
        """Forty random statistics, each against draws of its own."""
        chances = rng.random((40, 1))

        def test(rows, n_draws):
            return (1 + rng.binomial(n_draws, chances[rows])) / (1 + n_draws)

        return qvalues(past_the_floor(test(np.arange(40), 99), 99, test)[:, 0]).min() <= 0.05

    assert 0.015 < np.mean([discovers() for _ in range(3000)]) < 0.06


def test_clusterings_are_ranked_by_agreement():
    split = TYPES * 5 + RNG.integers(5, size=200)
    clusterings = pd.DataFrame({"split": split, "merged": TYPES // 2, "true": TYPES}).astype(str)
    table = fastpqa.compare(TYPES, clusterings, rng=0).set_index("order")
    assert (table.index[0], table.loc["true", "agreement"]) == ("true", 1)
    purity, wholeness = (
        fastpqa.pqa(a, sort_by=b.astype(str)).contiguity
        for a, b in [(TYPES, split), (split, TYPES)]
    )
    assert table.loc["split", "agreement"] == pytest.approx(2 / (1 / purity + 1 / wholeness))
    mixed = fastpqa.compare(TYPES, {"time": X[:, 0].round(1), "split": split}, rng=0)
    assert mixed["agreement"].isna().tolist() == [False, True]


def test_each_column_may_have_its_own_strata_and_a_paired_difference():
    donors, orders = np.arange(200) % 6, {"all": X, "one": X[:, :1], "graph": fastpqa.neighbors(X)}
    settings = {"strata": {"batch": "type"}, "replicates": donors, "baseline": "all", "rng": 0}
    table = fastpqa.compare(LABELS, orders, **settings).set_index(["labels", "order"])
    batch = fastpqa.pqa(LABELS["batch"], graph=orders["graph"], strata=TYPES, replicates=donors)
    row = table.loc["batch", "graph"]
    assert (row["contiguity_low"], row["contiguity_high"]) == batch.contiguity_interval
    assert row["contiguity_within"] == batch.contiguity_within
    types = table.loc["type"]
    assert (
        types["difference"].tolist() == (types["contiguity"] - types["contiguity"]["all"]).tolist()
    )
    assert types["difference_high"]["one"] < 0
    assert types["difference_pvalue"]["one"] < 0.01
    for change, message in (
        ({"baseline": "x"}, "one of 'all'"),
        ({"replicates": None}, "needs replicates"),
    ):
        with pytest.raises(ValueError, match=message):
            fastpqa.compare(LABELS, orders, **settings | change)
