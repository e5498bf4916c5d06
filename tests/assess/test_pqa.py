import dataclasses
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fastpqa
from tests import naive


@pytest.mark.parametrize("method", ["shuffle", "table"])
@pytest.mark.parametrize(
    ("labels", "null", "exact", "sampled"),
    [
        ("AABB", "renumber", (0.5, 0.5, 1), (1.666667, 1.336306, 0.333333)),
        ("AABB", "paper", (0.5, 0.5, 1), (1.666667, 1.336306, 0.333333)),
        ("AABBABCC", "renumber", (0.540062, 0.810093, 0.384615), (0.687664, 1.533921, 0.092857)),
        ("AABBABCC", "paper", (0.540062, 0.810093, 0.384615), (0.842050, 1.905336, 0.042857)),
        ("CCAABBBA", "renumber", (0.665133, 0.810093, 0.692308), (0.842056, 1.878311, 0.028571)),
        ("CCAABBBA", "paper", (0.665133, 0.810093, 0.692308), (0.996441, 2.254683, 0.017857)),
    ],
)
def test_figures_match_enumeration(labels, null, method, exact, sampled):
    r = fastpqa.pqa(list(labels), null=null, method=method, n_resamples=400_000, rng=0)
    assert (r.serial_correlation, r.perfect_correlation, r.contiguity) == pytest.approx(
        exact, abs=1e-6
    )
    assert (r.score, r.zscore) == pytest.approx(sampled[:2], abs=0.01)
    assert r.pvalue == pytest.approx(sampled[2], rel=0.04)
    assert r.method == method


def test_figures_follow_from_the_draws():
    r = fastpqa.pqa(naive.plant([30, 20, 10], 0.7, np.random.default_rng(0)), rng=1)
    null, rho = r.null_distribution, r.serial_correlation
    assert r.score == pytest.approx((rho - null.mean()) / r.perfect_correlation)
    assert r.zscore == pytest.approx((rho - null.mean()) / null.std())
    assert r.pvalue == (1 + np.sum(null >= rho - 1e-13)) / 1001
    assert r.log10_pvalue_normal == pytest.approx(np.log10(stats.norm.sf(r.zscore)))
    assert r.contiguity_noise == pytest.approx(1 - np.sqrt(r.contiguity))


def test_contiguity_tests_match_enumeration():
    joins = np.array([naive.joins(x) for x in naive.arrangements("AABBABCC")])
    r = fastpqa.pqa(list("AABBABCC"), n_resamples=200_000, rng=0)
    assert r.contiguity_zscore == pytest.approx((3 - joins.mean()) / joins.std(), abs=0.01)
    assert r.contiguity_pvalue == pytest.approx(np.mean(joins >= 3), abs=0.005)


def test_real_cells_in_file_order(shared_data):
    labels = pd.read_csv(shared_data / "cellbrowser_meta.tsv", sep="\t")["WGCNAcluster"]
    r, paper = (fastpqa.pqa(labels, null=null, rng=0) for null in ("renumber", "paper"))
    assert (r.n_items, r.n_classes, r.n_missing) == (4129, 47, 132)
    assert r.serial_correlation == pytest.approx(0.91288146, abs=1e-8)
    assert (r.score, paper.score) == pytest.approx((0.908, 0.913), abs=0.002)


def test_the_normal_tail_does_not_underflow():
    r = fastpqa.pqa(naive.sorted_vector([50_000, 50_000]), rng=0)
    assert -3e4 < r.log10_pvalue_normal < -1e4
    assert "p <= 0.001" in str(r)


def test_mixed_neighbours_fool_the_score_and_the_summary_says_so():
    labels = np.repeat(np.arange(10) * 2, 200) + np.random.default_rng(0).integers(2, size=2000)
    r = fastpqa.pqa(labels, rng=0)
    assert r.score > 0.97
    assert r.contiguity == pytest.approx(0.47, abs=0.03)
    assert "disagree" in str(r)
    assert "disagree" not in str(fastpqa.pqa(np.sort(labels), rng=0))


def test_equal_draws_leave_z_undefined_but_not_score_or_p():
    r = fastpqa.pqa([0, 0, 0, 1, 1, 1], units=[0, 0, 0, 1, 1, 1], rng=0)
    assert np.isnan(r.zscore)
    assert r.pvalue == 1
    r = fastpqa.pqa(np.r_[1, 1, np.zeros(10**6, int)], n_resamples=50, rng=0)
    assert np.isnan(r.zscore)
    assert (r.pvalue, r.score) == pytest.approx((1 / 51, 1), abs=1e-4)
    assert "every shuffle gave the same value" in str(r).replace("\n", " ")
    assert json.loads(json.dumps(r.to_dict(), allow_nan=False))["zscore"] is None


def test_the_seed_of_a_result_repeats_it():
    labels = np.random.default_rng(0).integers(5, size=200)
    for rng in (None, np.random.default_rng(1), 2**100):
        first = fastpqa.pqa(labels, sort_by=labels // 2, rng=rng)
        assert fastpqa.pqa(labels, sort_by=labels // 2, rng=first.seed).to_dict() == first.to_dict()
    assert fastpqa.pqa(labels).seed != fastpqa.pqa(labels).seed


def test_a_result_is_immutable_and_pickles():
    labels = list("AABBABCCAC")
    r = fastpqa.pqa(labels, tree=fastpqa.linkage(np.arange(10.0)[:, None] ** 2), rng=0)
    copy = pickle.loads(pickle.dumps(r))
    assert copy.to_dict() == r.to_dict()
    assert copy.by_class().equals(r.by_class())
    for name in ("score", "noise"):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(r, name, 1)
    with pytest.raises(ValueError, match="read-only"):
        copy.null_distribution[0] = 1
    assert f"<td>{r.contiguity:.3f}</td>" in r._repr_html_()


def test_the_callers_arrays_are_neither_changed_nor_kept():
    rng = np.random.default_rng(0)
    labels, strata, key = rng.integers(1, 4, size=(3, 99), dtype=np.uint8)
    before = [x.copy() for x in (labels, strata, key)]
    r = fastpqa.pqa(labels, strata=strata, sort_by=key, rng=0)
    assert np.array_equal(before, [labels, strata, key])
    labels[:] = strata[:] = key[:] = 0
    again = fastpqa.pqa(before[0], strata=before[1], sort_by=before[2], rng=0)
    assert r.to_dict() == again.to_dict()
    assert r.by_stratum().equals(again.by_stratum())
