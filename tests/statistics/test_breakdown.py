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
