import itertools

import numpy as np
import pandas as pd
import pytest

import fastpqa
from fastpqa._data.items import encode_items
from fastpqa._data.neighbours import Chain
from fastpqa._data.sample import Layout, Sample
from fastpqa._null.draws import along_chain
from fastpqa._null.models import choose_model
from fastpqa._null.options import Options
from tests import naive

# labels, strata, units
CASES = {
    "free": ("AABBABCC", None, None),
    "strata in blocks": ("AABCBBCAC", "sssstttuu", None),
    "interleaved strata": ("AABCBBCACD", "stsustusts", None),
    "a stratum of one": ("AAABCBBA", "ssstussu", None),
    "units": ("AABABCCBAAC", None, "uuvwvxxyuzx"),
    "a unit of one item": ("ABBBAA", None, "uvvvww"),
    "units within strata": ("AABABCCBAAC", "sssssttttts", "uuvwvxxyzzq"),
}


def enumerate_case(labels, strata, units):
    codes = naive.number(labels)
    if units:
        return list(naive.arrangements_among(codes, units, strata))
    return list(naive.arrangements_within(codes, strata or "s" * len(codes)))


def model_of(case):
    items = encode_items(*(None if column is None else list(column) for column in case))
    sample = Sample.of(items, Layout("row order", slice(None), Chain(len(case[0]))))
    return choose_model(sample, sample.neighbours)


@pytest.mark.parametrize("null", ["renumber", "paper"])
@pytest.mark.parametrize("name", CASES)
def test_draws_match_enumeration(name, null):
    options = Options(50_000, null, "auto", 0, None)
    draws = along_chain(model_of(CASES[name]), options, {}).values[:, :2]
    population = naive.outcomes(enumerate_case(*CASES[name]), null == "renumber")
    assert naive.chi_square_pvalue(draws, population) > 1e-4


@pytest.mark.parametrize("name", CASES)
def test_pairs_match_enumeration(name):
    model, vectors = model_of(CASES[name]), enumerate_case(*CASES[name])
    pairs = np.array(list(itertools.combinations_with_replacement(range(max(vectors[0])), 2)))
    counts = np.array([[naive.neighbours(x, a + 1, b + 1) for a, b in pairs] for x in vectors])
    left, right = pairs.T.copy()
    if "unit" not in name:
        assert model.moments_of_pairs(left, right)[0] == pytest.approx(counts.mean(axis=0))
    if name == "free":
        assert model.moments_of_pairs(left, right)[1] == pytest.approx(counts.var(axis=0))
    written = np.array([model.shuffled(0, i) + 1 for i in range(5000)])
    assert naive.chi_square_pvalue(written, vectors) > 1e-4


def test_score_and_contiguity_within_strata():
    labels, strata, _ = CASES["interleaved strata"]
    result = fastpqa.pqa(list(labels), strata=list(strata), rng=0)
    mean = result.null_distribution.mean()
    expected = np.mean([naive.joins(x) for x in enumerate_case(labels, strata, None)])
    assert result.score == pytest.approx(
        (result.serial_correlation - mean) / (result.perfect_correlation - mean)
    )
    assert result.contiguity == pytest.approx((2 - expected) / (10 - 4 - expected))
    assert np.isnan(result.noise)
    assert "undefined with strata" in str(result)
    with pytest.raises(ValueError, match="undefined with strata"):
        result.noise_curve()


def false_positive_rate(make_result, count):
    rng = np.random.default_rng(0)
    results = (make_result(rng) for _ in range(count))
    return np.mean([(r.pvalue <= 0.05, r.contiguity_pvalue <= 0.05) for r in results], axis=0)


@pytest.mark.parametrize(("n", "k"), [(300, 3), (1000, 30), (100, 25), (1000, 100)])
def test_five_percent_of_random_vectors_are_significant(n, k):
    def score(rng, null="renumber"):
        return fastpqa.pqa(rng.integers(k, size=n), n_resamples=199, null=null, rng=rng)

    by_rho, by_joins = false_positive_rate(score, 2000)
    assert 0.035 < by_rho < 0.065
    assert 0.02 < by_joins < 0.065  # Joins are whole numbers, and ties count against them.
    if k > 3:
        assert false_positive_rate(lambda rng: score(rng, "paper"), 300)[0] > 0.12


def test_strata_remove_what_batches_explain():
    batches = np.repeat(np.arange(6), 50)

    def score(rng, strata=batches):
        return fastpqa.pqa(
            batches + rng.integers(4, size=300), strata=strata, n_resamples=99, rng=rng
        )

    assert 0.03 < false_positive_rate(score, 1200)[0] < 0.07
    assert false_positive_rate(lambda rng: score(rng, None), 50)[1] > 0.9


def test_rare_classes_keep_their_false_positive_rate():
    labels = np.arange(2000) < 10
    rates = false_positive_rate(
        lambda rng: fastpqa.pqa(rng.permutation(labels), n_resamples=199, rng=rng), 600
    )
    assert max(rates) < 0.065


def test_units_clear_a_made_up_condition(shared_data):
    samples = pd.read_csv(shared_data / "cellbrowser_meta.tsv", sep="\t")["Name"].factorize()[0]

    def score(rng, units=samples):
        condition = rng.permutation(np.arange(samples.max() + 1) % 2)[samples]
        return fastpqa.pqa(condition, units=units, n_resamples=199, rng=rng)

    assert 0.025 < false_positive_rate(score, 800)[0] < 0.075
    assert min(false_positive_rate(lambda rng: score(rng, None), 20)) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"strata": list("ssttuu")}, "as units instead of strata"),
        ({"units": list("ststuu")}, "single label.*'s', 't'.*as strata"),
        ({"units": list("ssttuu"), "strata": list("xyxxxx")}, "single stratum"),
        ({"units": list("ssttuu"), "strata": list("xxyyzz")}, "units without strata"),
        ({"strata": list("stst")}, "6 items in the labels and 4 in strata"),
        ({"strata": [1, 2, 1, 2, None, 2]}, "no value for 1 labelled item"),
        ({"strata": list("ststst"), "method": "table"}, "cannot respect strata"),
    ],
)
def test_bad_restrictions(settings, message):
    with pytest.raises(ValueError, match=message):
        fastpqa.pqa(list("AABBCC"), **settings)


def test_an_item_without_a_label_needs_no_stratum():
    result = fastpqa.pqa([*"ABAB", None, *"AB"], strata=[1, 1, 2, 2, None, 1, 2], rng=0)
    clean = fastpqa.pqa(list("ABABAB"), strata=[1, 1, 2, 2, 1, 2], rng=0)
    assert (result.score, result.contiguity) == (clean.score, clean.contiguity)
