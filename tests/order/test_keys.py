import datetime

import anndata
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fastpqa
from fastpqa._data.names import Roll
from fastpqa.order._keys import order_by_key
from tests import naive

LABELS = list("BABACC")
RANKS = [3, 0, 2, 1, 5, 4]


@pytest.mark.parametrize(
    "key",
    [
        RANKS,
        np.array(RANKS) / 7 - 1,
        np.array(RANKS, np.uint8),
        pd.array(RANKS, "Float64"),
        pl.Series(RANKS),
        [datetime.date(2020, 1, 1 + rank) for rank in RANKS],
        pd.Series(pd.to_datetime(RANKS, unit="D", utc=True)),
        pd.Categorical.from_codes(RANKS, list("zyxwvu"), ordered=True),
    ],
)
def test_ordered_keys_sort(key):
    result = fastpqa.pqa(LABELS, sort_by=key, rng=0)
    assert result.classes[result.codes].tolist() == list("AABBCC")
    assert result.score_interval is None


@pytest.mark.parametrize("container", [list, np.array, lambda x: pd.array(x, "Float64")])
def test_items_without_a_finite_key_are_counted(container):
    key = container([*RANKS, np.nan, np.inf, -np.inf])
    result = fastpqa.pqa([*LABELS, "A", None, "B"], sort_by=key, rng=0)
    assert (result.n_items, result.n_unordered, result.n_missing, result.contiguity) == (6, 3, 0, 1)


@pytest.mark.parametrize("container", [np.asarray, pd.Categorical, lambda x: x.astype(str)])
@pytest.mark.parametrize("null", ["renumber", "paper"])
def test_ties_do_not_leak_the_row_order(container, null):
    labels, clusters = np.repeat(np.arange(6), 300), np.random.default_rng(0).integers(8, size=1800)
    result = fastpqa.pqa(labels, sort_by=container(clusters), null=null, rng=0)
    assert max(abs(result.score), abs(result.contiguity)) < 0.03
    assert result.pvalue > 0.05


@pytest.mark.parametrize(
    ("key", "orders"),
    [
        ([1, 0, 1, 2], ["1023", "1203"]),
        (list("bab"), ["102", "120", "021", "201"]),
    ],
)
def test_every_tie_break_is_equally_likely(key, orders):
    draws = np.array([order_by_key(key, Roll("labels", len(key)), i).rows for i in range(2000)])
    assert naive.chi_square_pvalue(draws, [list(map(int, x)) for x in orders]) > 1e-3


def test_two_seeds_agree_and_the_interval_shows_the_lottery(shared_data, recwarn):
    obs = anndata.read_h5ad(shared_data / "pbmc68k_reduced.h5ad").obs
    results = [fastpqa.pqa(obs["bulk_labels"], sort_by=obs["louvain"], rng=i) for i in range(8)]
    assert np.ptp([r.score for r in results]) < 0.03
    assert results[0].score_interval == pytest.approx((0.5, 0.88), abs=0.06)


def test_ties_and_strata_together_score_chance_as_chance():
    rng = np.random.default_rng(0)
    batches = rng.integers(5, size=3000)
    labels = batches + rng.integers(2, size=3000)
    result = fastpqa.pqa(labels, sort_by=batches.astype(str), strata=batches, rng=0)
    assert max(abs(result.score), abs(result.contiguity)) < 0.08
    assert result.null_distribution.shape == (1000,)
    assert fastpqa.pqa(labels, sort_by=batches.astype(str), rng=0).contiguity > 0.3


def test_workers_change_nothing():
    labels, key = np.random.default_rng(0).integers(9, size=(2, 60_000))
    one, three = (fastpqa.pqa(labels, sort_by=key, rng=0, workers=x).to_dict() for x in (1, 3))
    assert one == three


def test_bad_keys():
    with pytest.raises(ValueError, match="6 items in the labels and 2 in sort_by"):
        fastpqa.pqa(LABELS, sort_by=[1, 2])
    with pytest.raises(ValueError, match="no finite value"):
        fastpqa.pqa(LABELS, sort_by=[np.nan] * 6)
    with pytest.raises(ValueError, match="only one of"):
        fastpqa.pqa(LABELS, sort_by=RANKS, order=RANKS)


@pytest.mark.parametrize(
    "key",
    [
        np.linspace(0, 1, 600).astype(str),
        (np.arange(600) // 3 / 7).astype(str),
        pd.Categorical(np.arange(600)),
        pd.date_range("2024", periods=600).astype(str),
    ],
)
def test_a_key_whose_order_would_be_lost_is_refused(key):
    with pytest.raises(ValueError, match="no order"):
        fastpqa.pqa(np.arange(600) // 200, sort_by=key)


def test_intervals_are_in_order():
    assert fastpqa.pqa(np.arange(60) // 20, sort_by=pd.interval_range(0, 60)).contiguity == 1


def test_an_ordered_arrow_dictionary_keeps_its_order():
    key = pa.DictionaryArray.from_arrays(pa.array(RANKS), pa.array(list("zyxwvu")), ordered=True)
    assert (
        fastpqa.pqa(LABELS, sort_by=pd.Series(key, dtype=pd.ArrowDtype(key.type))).contiguity == 1
    )


@pytest.mark.parametrize("kind", [int, str])
def test_contiguity_is_free_of_the_seed(kind):
    labels, key = np.random.default_rng(0).integers(7, size=(2, 500))
    results = [fastpqa.pqa(labels, sort_by=key.astype(kind), rng=seed) for seed in range(5)]
    assert len({r.contiguity for r in results}) == 1


def test_a_long_key_with_few_ties_is_tested_on_one_tie_break():
    rng = np.random.default_rng(0)
    key = rng.integers(10**6, size=30_000)
    labels = np.where(rng.random(key.size) < 0.15, key // 250_000, rng.integers(4, size=key.size))
    tied, strict = (
        fastpqa.pqa(labels, sort_by=x, rng=0) for x in (key, key + rng.random(key.size))
    )
    assert (tied.has_ties, strict.has_ties) == (True, False)
    for name, tolerance in ("score", 0.005), ("contiguity", 0.002), ("contiguity_zscore", 0.4):
        assert getattr(tied, name) == pytest.approx(getattr(strict, name), abs=tolerance)
    assert tied.contiguity_pvalue < 0.01
