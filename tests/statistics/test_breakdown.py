import numpy as np
import pandas as pd
import pytest

import fastpqa
from tests import naive

LABELS, STRATA = list("AAABCBBCAD"), list("ssstsutust")


def test_by_class_matches_enumeration():
    labels = "AAABCBBCD"
    table = fastpqa.pqa(list(labels), rng=0).by_class()
    assert table.index.tolist() == list("ABCD")
    assert table[["size", "runs", "longest_run"]].to_numpy().tolist() == [
        [3, 1, 3], [3, 2, 2], [2, 2, 1], [1, 1, 1]
    ]  # fmt: skip
    joins = np.array([naive.neighbours(x, "B", "B") for x in naive.arrangements(labels)])
    assert table.loc["B", ["expected_runs", "contiguity", "zscore"]].tolist() == pytest.approx(
        [
            3 - joins.mean(),
            (1 - joins.mean()) / (2 - joins.mean()),
            (1 - joins.mean()) / joins.std(),
        ]
    )
    assert table.loc["A", "contiguity"] == 1
    assert table.loc["D", ["contiguity", "zscore"]].isna().all()


def test_both_tables_respect_strata():
    result = fastpqa.pqa(LABELS, strata=STRATA, rng=0)
    vectors = list(naive.arrangements_within(LABELS, STRATA))
    for row in result.mixing().itertuples():
        counts = [naive.neighbours(x, row.class_a, row.class_b) for x in vectors]
        assert row.observed == naive.neighbours(LABELS, row.class_a, row.class_b)
        assert row.expected == pytest.approx(np.mean(counts))
        assert row.zscore == pytest.approx((row.observed - row.expected) / np.std(counts), rel=0.2)
    joins = [naive.neighbours(x, "A", "A") for x in vectors]
    assert result.by_class().loc["A", "expected_runs"] == pytest.approx(4 - np.mean(joins))


def test_tables_respect_units():
    labels, units = list("AAABBBAABBAB"), list("uuuvvvwwxxyz")
    result = fastpqa.pqa(labels, units=units, rng=0)
    counts = [naive.neighbours(x, "A", "B") for x in naive.arrangements_among(labels, units)]
    assert result.mixing()["expected"].item() == pytest.approx(np.mean(counts), abs=0.3)


def test_mixing_finds_the_mixed_pair_among_ten_thousand_classes():
    labels = np.repeat(np.arange(10_000), 30)
    labels[3000:3060] = np.tile([100, 101], 30)
    table = fastpqa.pqa(labels, n_resamples=2, rng=0).mixing()
    assert len(table) == 9999
    assert table.loc[0, ["class_a", "class_b", "observed"]].tolist() == [100, 101, 59]


@pytest.mark.parametrize("key", [None, "ties", "few ties", "categories"])
def test_by_stratum_is_pqa_of_each_stratum(key):
    rng = np.random.default_rng(0)
    types = np.array([*rng.choice(["T", "B"], 400), "rare", "rare"])
    batches = np.where(types == "T", np.arange(402) // 135, rng.integers(3, size=402))
    batches[-2:] = 0
    steps = np.arange(402) // 40
    key = {
        "ties": steps,
        "few ties": np.arange(402) * 9 // 10,
        "categories": steps.astype(str),
    }.get(key)
    table = fastpqa.pqa(batches, strata=types, sort_by=key, rng=1).by_stratum()
    for name in "TB":
        alone = fastpqa.pqa(
            batches[types == name], sort_by=None if key is None else key[types == name], rng=1
        )
        assert table.loc[name, ["score", "contiguity"]].tolist() == pytest.approx(
            [alone.score, alone.contiguity], abs=0 if key is None else 0.03
        )
    assert table.loc["T", "contiguity"] > 0.8 > 0.2 > table.loc["B", "contiguity"]
    assert "only one class" in table.loc["rare", "reason"]
    assert pd.isna(table.loc["rare", "score"])


def test_by_stratum_needs_strata():
    with pytest.raises(ValueError, match="strata="):
        fastpqa.pqa(LABELS).by_stratum()


def test_a_mixed_pair_outranks_a_single_contact():
    rng = np.random.default_rng(0)
    labels = np.r_[rng.integers(2, size=4000), [2] * 3000, 3, 3, 4, 4]
    table = fastpqa.pqa(labels, n_resamples=2).mixing()
    assert (sorted(table.iloc[0, :2]), table["overlap"][0]) == ([0, 1], pytest.approx(1, abs=0.05))
    assert table["overlap"][1:].eq(0).all()


@pytest.mark.parametrize("layout", ["sort_by", "graph"])
def test_mixing_by_stratum_stacks_the_tables_of_each(layout):
    rng = np.random.default_rng(0)
    points, labels, strata = rng.random((600, 2)), rng.integers(4, size=600), np.arange(600) % 3
    labels[strata == 2] = 0
    graph = fastpqa.neighbors(points)
    r = fastpqa.pqa(labels, **{layout: graph if layout == "graph" else points[:, 0]}, strata=strata)
    table = r.mixing(by_stratum=True)
    assert set(table["stratum"]) == {0, 1}
    rows = np.flatnonzero(strata == 1)
    alone = fastpqa.pqa(
        labels[rows], **{layout: graph[rows][:, rows] if layout == "graph" else points[rows, 0]}
    )
    ours, theirs = (
        {frozenset([x.class_a, x.class_b]): x.pvalue for x in frame.itertuples()}
        for frame in (table[table["stratum"] == 1], alone.mixing())
    )
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("layout", ["order", "ties", "graph"])
def test_by_item_counts_each_items_neighbours(layout):
    rng = np.random.default_rng(0)
    points = rng.random((200, 2))
    labels = pd.Series(rng.choice([*"ABCD", None], 200), [f"c{i}" for i in range(200)])
    ranks = pd.Series(points[:, 0]).where(labels.notna().to_numpy()).rank().to_numpy()
    key, graph = points[:, 0].round(1), fastpqa.neighbors(points)
    settings, is_beside = {
        "order": ({"sort_by": points[:, 0]}, abs(ranks - ranks[:, None]) <= 10),
        "ties": ({"sort_by": key}, key == key[:, None]),
        "graph": ({"graph": graph}, graph.toarray() > 0),
    }[layout]
    table = fastpqa.pqa(labels, **settings).by_item()
    assert table.index.equals(labels.index)
    assert table[labels.isna()].isna().all(axis=None)
    for i, row in enumerate(table.itertuples()):
        shares = labels[is_beside[i] & (np.arange(200) != i)].value_counts(normalize=True)
        if labels.iloc[i] is not None and len(shares) > 1:
            own, others = shares.get(row.label, 0), shares.drop(row.label, errors="ignore")
            assert (row.label, others[row.suggested]) == (labels.iloc[i], others.max())
            assert (row.agreement, row.margin) == pytest.approx((own, others.max() - own))


@pytest.mark.parametrize("layout", ["tree", "graph"])
def test_swapped_digits_stand_out(layout):
    from sklearn.datasets import load_digits
    from sklearn.metrics import roc_auc_score

    (X, digits), rng = load_digits(return_X_y=True), np.random.default_rng(0)
    is_swapped = rng.random(digits.size) < 0.05
    labels = (digits + is_swapped * rng.integers(1, 10, digits.size)) % 10
    neighbours = fastpqa.linkage(X, rng=0) if layout == "tree" else fastpqa.neighbors(X, 15)
    table = fastpqa.pqa(labels, **{layout: neighbours}, rng=0).by_item()
    assert roc_auc_score(is_swapped, table["margin"]) > 0.98
