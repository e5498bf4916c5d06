import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastpqa

codes_with_classes = st.lists(st.integers(0, 5), max_size=30).map(lambda x: [*x, 0, 1, 1, 0])


def as_text(codes):
    return [None if code is None else f"class {code}" for code in codes]


WITH_GAPS = [
    list,
    tuple,
    iter,
    as_text,
    lambda x: [np.nan if code is None else (code, "tuple") for code in x],
    lambda x: [pd.NA if code is None else code for code in x],
    lambda x: np.array(x, float),
    lambda x: np.ma.masked_invalid(np.array(x, float)),
    lambda x: np.ma.masked_equal([-1 if code is None else code for code in x], -1),
    lambda x: np.array(as_text(x), np.dtypes.StringDType(na_object=None)),
    lambda x: pd.array(x, "Int64"),
    lambda x: pd.Series(as_text(x), dtype="string[pyarrow]"),
    lambda x: pd.Index(as_text(x)),
    lambda x: pd.Series(pd.to_datetime(x, unit="D")),
    lambda x: pd.Categorical(x, categories=range(300, -1, -1)),
    lambda x: pd.Series(as_text(x), dtype="category"),
    pl.Series,
    lambda x: pl.Series([None if code is None else 2**62 + code for code in x]),
    lambda x: pl.Series(as_text(x)),
    lambda x: pl.Series(as_text(x), dtype=pl.Categorical),
    lambda x: pl.Series(as_text(x), dtype=pl.Enum(as_text(range(9)))),
    pa.array,
    lambda x: pa.array(as_text(x)).dictionary_encode(),
    lambda x: pa.chunked_array([as_text(x[:2]), as_text(x[2:])], pa.string()),
]
WITHOUT_GAPS = [
    lambda x: (np.array(x) * 51 - 128).astype(np.int8),
    lambda x: np.array(x, np.uint8) * 51,
    lambda x: np.array(x, ">i4"),
    lambda x: np.array(x) * -(10**17),
    lambda x: np.array(x, np.uint64) + np.uint64(2**64 - 6),
    lambda x: np.repeat(x, 2)[::2],
    lambda x: np.array(as_text(x)),
    lambda x: np.array(as_text(x), bytes),
    lambda x: [[1, "1", 2.5, "", (), "nan"][code] for code in x],
]


def figures(labels, **settings):
    result = fastpqa.pqa(labels, n_resamples=20, rng=0, **settings)
    return result.to_dict(), result.null_distribution.tolist()


@given(codes_with_classes, st.integers(1, 3))
def test_container_and_workers_change_nothing(codes, workers):
    expected = figures(np.array(codes))
    for container in WITH_GAPS + WITHOUT_GAPS:
        assert figures(container(codes), workers=workers) == expected


@given(codes_with_classes, st.permutations(range(6)), st.sampled_from(["renumber", "paper"]))
def test_renaming_changes_nothing(codes, names, null):
    def score(codes):
        groups = pd.Categorical(codes[::-1])
        return figures(codes, null=null), figures(codes, null=null, sort_by=groups)

    assert score([names[code] for code in codes]) == score(codes)


@pytest.mark.parametrize("container", WITH_GAPS)
def test_missing_labels_are_dropped_after_ordering(container):
    result = fastpqa.pqa(container([1, None, 0, 1, 0, None, 2]), order=[0, 1, 3, 5, 2, 4, 6], rng=0)
    assert (result.n_items, result.n_classes, result.n_missing) == (5, 3, 2)
    assert result.contiguity == 1


@pytest.mark.parametrize(
    "labels",
    [
        np.array([True, True, False, False]),
        np.array([127, 127, -128, -128], np.int8),
        ["b", "b", "a", "a"],
    ],
)
def test_classes_keep_their_values(labels):
    assert fastpqa.pqa(labels).classes.tolist() == [labels[0], labels[2]]


def test_labels_that_differ_in_case_stay_apart_with_a_warning():
    with pytest.warns(UserWarning, match="'T cell', 'T Cell'"):
        assert fastpqa.pqa(["T cell", "T cell", "B", "T Cell"]).n_classes == 3


@pytest.mark.parametrize(
    ("labels", "error", "message"),
    [
        ([], ValueError, "no labelled items"),
        (np.array([], int), ValueError, "no labelled items"),
        ([None, np.nan], ValueError, "no labelled items"),
        (list("AAAA"), ValueError, "only one class"),
        (list("AAAB"), ValueError, "one of them is a single item"),
        (list("ABCD"), ValueError, "its own class"),
        (np.zeros((4, 2)), ValueError, r"shape \(4, 2\)"),
        (pd.DataFrame({"type": list("AABB")}), ValueError, "single column"),
        ([[0, 1], [1, 0]], ValueError, "one-dimensional"),
        (np.r_[np.linspace(0, 1, 50), 0], ValueError, "continuous.*sort_by"),
        (np.r_[np.linspace(0, 1, 50), 0].astype(str), ValueError, "continuous"),
        (np.random.default_rng(0).normal(size=5000).round(2), ValueError, "continuous"),
        ((np.arange(20_000) % 4000 / 1000).astype(str), ValueError, "continuous"),
        (pl.Series([{"a": 1, "b": 2}] * 4), ValueError, "single value"),
        ("AABB", TypeError, r"list\(text\)"),
        ({"A", "B"}, TypeError, "not set"),
        (7, TypeError, "not int"),
        (np.broadcast_to(0, 3 * 10**9), ValueError, "limit is 2,000,000,000"),
    ],
)
def test_bad_labels(labels, error, message):
    with pytest.raises(error, match=message):
        fastpqa.pqa(labels)


def test_hundreds_of_subclusters_are_classes():
    labels = np.arange(5000) % 500 / 10
    assert fastpqa.pqa(labels).n_classes == fastpqa.pqa(labels.astype(str)).n_classes == 500


def test_nan_beside_na_is_missing():
    values = pa.array([0.0, 0.0, 1.0, 1.0, np.nan, None])
    result = fastpqa.pqa(pd.Series(pd.arrays.ArrowExtensionArray(values)))
    assert (result.n_classes, result.n_missing) == (2, 2)


def test_half_floats_are_labels():
    assert fastpqa.pqa(np.array([1, 1, 2, 2], np.float16)).by_class().index.tolist() == [1, 2]


def test_a_few_fractions_are_classes():
    assert fastpqa.pqa([0.5, 0.5, 2.5, 2.5, 0.1, 0.1]).n_classes == 3


@pytest.mark.parametrize("container", [np.asarray, lambda x: x * 10**12, pd.Categorical])
def test_extra_memory_is_eight_bytes_an_item_and_its_code(container):
    labels = container(np.random.default_rng(0).integers(300, size=2_000_000))
    fastpqa.pqa(labels, n_resamples=4, workers=1)
    tracemalloc.start()
    fastpqa.pqa(labels, n_resamples=4, workers=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (8 + 2) * len(labels) + 2.5e6  # The last is a buffer of a fixed size.


RNG = np.random.default_rng(0)
COUNTS = {
    "genes of a few cells": RNG.lognormal(7, 0.3, 700).astype(int),
    "genes of many cells, filtered": np.extract(
        (x := RNG.lognormal(7, 0.3, 10**5)) < 1500, x
    ).astype(int),
    "whole floats": RNG.negative_binomial(3, 0.002, 5000).astype(float),
}
IDS = {
    "clusters by size": np.repeat(np.arange(1, 201), np.arange(200, 0, -1)),
    "clonotypes, filtered": RNG.choice(
        RNG.permutation(9000)[:3000].repeat(RNG.zipf(2, 3000)), 1500
    ),
    "donors": RNG.choice(np.arange(1001, 1301), 9000),
    "donors of two sites": RNG.choice(np.r_[1001:1091, 90001:90011], 3000),
    "accessions": RNG.choice(RNG.integers(10**9, size=400), 3000),
}


@pytest.mark.parametrize("name", [*COUNTS, *IDS])
def test_a_column_that_looks_like_counts_is_a_question(name):
    column = pd.Series((COUNTS | IDS)[name], name="x")
    if name in COUNTS:
        with pytest.raises(ValueError, match="look like counts"):
            fastpqa.pqa(column)
    for labels in column.to_numpy(), column.astype("category"), *[column] * (name in IDS):
        assert fastpqa.pqa(labels, n_resamples=2).n_classes == column.nunique()
