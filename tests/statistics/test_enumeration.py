"""Every layout with every null, against all the arrangements of eight items."""

import itertools

import numpy as np
import pytest

import fastpqa
from tests import naive
from tests.layouts import CASES, N, named

each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
STRATA, UNITS = list("ssttsstt"), list("uvuwxxyz")
MANY = {"n_resamples": 40_000, "rng": 0}


@pytest.mark.parametrize(
    ("name", "labels", "contiguity", "zscore", "pvalue"),
    [
        ("tree", "AABBBACC", 0.384615, 1.651684, 3 / 35),
        ("ordered ties", "AAAABBCC", 2 / 3, 2 / 0.692171, 1 / 35),
        ("unordered ties", "AAAABBCC", 17 / 27, 17 / 9 / 0.680457, 1 / 35),
        ("graph", "AAABBBCC", 0.6, 3.631260, 1 / 280),
    ],
)
def test_reference_values(name, labels, contiguity, zscore, pvalue):
    r = fastpqa.pqa(named(labels), **CASES[name].arguments, n_resamples=200_000, rng=0)
    assert (r.contiguity, r.contiguity_zscore) == pytest.approx((contiguity, zscore), rel=2e-6)
    assert r.contiguity_pvalue == pytest.approx(pvalue, rel=0.12)


@each_case
@pytest.mark.parametrize("strata", [None, STRATA], ids=["free", "strata"])
def test_contiguity_and_its_null(case, strata):
    labels, weights = "AABABCCB", case.weights()
    r = fastpqa.pqa(named(labels), **case.arguments, strata=strata, **MANY)
    null = naive.weighted_joins(weights, list(naive.arrangements_within(labels, strata or [0] * N)))
    observed = naive.weighted_joins(weights, list(labels))
    assert r.contiguity == pytest.approx(case.contiguity(labels, strata=strata))
    assert r.contiguity_zscore == pytest.approx((observed - null.mean()) / null.std(), abs=0.03)
    assert r.contiguity_pvalue == pytest.approx(np.mean(null > observed - 1e-9), abs=0.01)
    draws = r._evaluation.joins_draws.values[:, 0]
    assert naive.chi_square_pvalue(draws, null) > 1e-4


@each_case
def test_unlabelled_items_are_taken_out_first(case):
    for kept in [0, 1, 2, 4, 6, 7], [0, 2, 3, 4, 5]:
        labels = named("AABABCCB").where([i in kept for i in range(N)])
        r = fastpqa.pqa(labels, **case.arguments, n_resamples=9)
        assert r.contiguity == pytest.approx(case.contiguity("AABABCCB", kept))
        assert sorted(r.rows) == kept
        assert labels[r.names].tolist() == r.classes[r.codes].tolist()


@each_case
def test_each_stratum_alone(case):
    labels, strata = "AABBABAB", "sssststt"
    r = fastpqa.pqa(named(labels), **case.arguments, strata=list(strata), rng=0)
    table, excess, room = r.by_stratum(), 0, 0
    for name in "st":
        kept = [i for i in range(N) if strata[i] == name]
        own, weights = [labels[i] for i in kept], case.weights(kept)
        expected = naive.weighted_joins(weights, naive.arrangements(own)).mean()
        excess += naive.weighted_joins(weights, own) - expected
        room += case.most_joins(weights, own) - expected
    assert r.contiguity_within == pytest.approx(excess / room)
    assert r.contiguity_noise == pytest.approx(1 - np.sqrt(max(0, excess / room)))
    assert table.loc["s", "contiguity"] == pytest.approx(case.contiguity(labels, [0, 1, 2, 3, 5]))


@each_case
@pytest.mark.parametrize("strata", [None, list("ssssttst")], ids=["free", "strata"])
def test_each_draw_of_units_has_its_own_scale(case, strata):
    labels, weights = "AAABBBAA", case.weights()

    def scaled(vector):
        expected = naive.weighted_joins(weights, naive.arrangements(vector)).mean()
        return (naive.weighted_joins(weights, list(vector)) - expected) / (
            case.most_joins(weights, vector) - expected
        )

    null = np.array([scaled(x) for x in naive.arrangements_among(labels, UNITS, strata)])
    r = fastpqa.pqa(named(labels), **case.arguments, units=UNITS, strata=strata, **MANY)
    observed, mean = scaled(labels), null.mean()
    assert r.contiguity == pytest.approx((observed - mean) / (1 - mean), abs=0.01)
    if case.kind == "graph":  # There the test counts an item by its degree.
        masses = (weights + weights.T).sum(axis=0) * N / (2 * weights.sum())
        vectors = np.array([list(labels), *naive.arrangements_among(labels, UNITS, strata)])
        sizes = np.array([(vectors == a) @ masses for a in "AB"])
        expected = weights.sum() * np.sum(sizes * (sizes - 1), axis=0) / (N * (N - 1))
        scores = (naive.weighted_joins(weights, vectors) - expected) / (weights.sum() - expected)
        observed, null = scores[0], scores[1:]
    assert r.contiguity_zscore == pytest.approx((observed - null.mean()) / null.std(), abs=0.04)
    assert r.contiguity_pvalue == pytest.approx(np.mean(null > observed - 1e-9), abs=0.01)
    assert np.isnan(r.contiguity_noise)


@pytest.mark.parametrize("name", ["ordered ties", "few ties", "unordered ties"])
@pytest.mark.parametrize("null", ["renumber", "paper"])
@pytest.mark.parametrize(
    "settings", [{}, {"method": "table"}, {"strata": STRATA}, {"units": UNITS}], ids=str
)
def test_the_correlation_of_a_table_of_ties(name, null, settings):
    case, labels = CASES[name], "AAABCCBA"
    r = fastpqa.pqa(named(labels), **case.arguments, **settings, null=null, **MANY)
    key, codes = case.arguments["sort_by"][r.rows], r.codes.tolist()
    groups = np.array(naive.number(key)) - 1
    if "units" in settings:
        vectors = naive.arrangements_among(codes, [UNITS[i] for i in r.rows])
    else:
        vectors = naive.arrangements_within(
            codes, [settings.get("strata", [0] * N)[i] for i in r.rows]
        )
    observed, *rhos = (
        naive.table_correlation(groups, x, case.kind == "ordered", null == "renumber")
        for x in [codes, *vectors]
    )
    assert r.tested_correlation == pytest.approx(observed)
    assert naive.chi_square_pvalue(r.null_distribution, rhos) > 1e-4
    assert r.pvalue == pytest.approx(np.mean(np.array(rhos) > observed - 1e-9), abs=0.01)


def test_the_reference_correlation_of_ties():
    r = fastpqa.pqa(list("AAAABBCC"), **CASES["ordered ties"].arguments, **MANY)
    assert (r.tested_correlation, r.pvalue) == pytest.approx((0.506494, 1 / 70), abs=2e-3)


@pytest.mark.parametrize("name", ["ordered ties", "unordered ties"])
def test_the_score_of_ties_is_a_mean_over_tie_breaks(name):
    case, labels = CASES[name], "AABABCCB"
    r = fastpqa.pqa(list(labels), **case.arguments, rng=0)
    orders = [x for x, _ in naive.drawings(case.shape, case.kind == "ordered")]
    vectors = [naive.number([labels[i] for i in order]) for order in orders]
    rho, perfect = (np.mean([naive.rho(f(x)) for x in vectors]) for f in (list, sorted))
    chance = np.mean([naive.rho(naive.number(x)) for x in naive.arrangements(labels)])
    assert (r.serial_correlation, r.score) == pytest.approx(
        (rho, (rho - chance) / perfect), abs=0.04
    )


@pytest.mark.parametrize("strata", [None, list("sssttttt"), STRATA], ids=["free", "apart", "mixed"])
def test_tables_on_a_graph(strata):
    labels, weights = "AABABCCB", CASES["graph"].weights()
    if strata and strata != STRATA:
        weights *= np.equal.outer(strata, strata)
    r = fastpqa.pqa(list(labels), graph=weights, strata=strata, rng=0)
    vectors = np.array([list(labels), *naive.arrangements_within(labels, strata or [0] * N)])
    pairs, classes = r.mixing().set_index(["class_a", "class_b"]), r.by_class()
    for a, b in itertools.combinations_with_replacement("ABC", 2):
        counts = np.einsum(
            "vi,ij,vj->v", vectors == a, weights + weights.T * (a != b), vectors == b
        )
        observed, mean, sd = counts[0], counts[1:].mean(), counts[1:].std()
        if a == b:
            row = classes.loc[a, ["joins", "expected_joins", "zscore"]]
        elif observed or mean >= 1:
            row = pairs.loc[(a, b), ["observed", "expected", "zscore"]]
        else:
            assert (a, b) not in pairs.index
            continue
        assert row.iloc[:2].tolist() == pytest.approx([observed, mean])
        if sd:
            assert row.iloc[2] == pytest.approx(
                (observed - mean) / sd, rel=0.3 if strata == STRATA else 1e-6
            )


@each_case
@pytest.mark.parametrize("strata", [None, STRATA], ids=["free", "strata"])
def test_the_jackknife_leaves_each_replicate_out(case, strata):
    labels, donors = "AABBABAB", [1, 2, 3, 1, 4, 4, 2, 3]
    r = fastpqa.pqa(
        named(labels), **case.arguments, strata=strata, replicates=donors, n_resamples=9
    )
    rest = [[i for i in range(N) if donors[i] != donor] for donor in range(1, 5)]
    error = np.sqrt(3 * np.var([case.contiguity(labels, kept, strata) for kept in rest]))
    reach = 3.182446 * error
    assert r.contiguity_interval == pytest.approx((r.contiguity - reach, r.contiguity + reach))


@each_case
@pytest.mark.parametrize("strata", [None, STRATA], ids=["free", "strata"])
def test_autocorrelation(case, strata):
    values, weights = np.array([0, 0.5, 3, 0, 7, 2, 2, -1]), case.weights()
    z = (values - values.mean()) / values.std()
    vectors = np.array([z, *naive.arrangements_within(z.tolist(), strata or [0] * N)])
    observed, *null = np.einsum("vi,ij,vj->v", vectors, weights, vectors) / weights.sum()
    row = fastpqa.autocorrelation(named(values), **case.arguments, strata=strata, **MANY).iloc[0]
    assert (row["autocorrelation"], row["expected"]) == pytest.approx((observed, np.mean(null)))
    zscore = (observed - np.mean(null)) / np.std(null)
    assert row["zscore"] == pytest.approx(zscore, abs=0.03 if strata else 1e-9)
    assert row["pvalue"] == pytest.approx(np.mean(np.array(null) > observed - 1e-9), abs=0.01)
