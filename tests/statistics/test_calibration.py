"""Size, power and coverage, by seeded simulation."""

import itertools

import numpy as np
import pytest

import fastpqa
from fastpqa._data import hierarchy
from fastpqa._statistics import intervals
from tests import calibration, naive

LAYOUTS = ["order", "unordered ties", "tree", "graph"]


@pytest.mark.parametrize(
    ("layout", "null"), list(itertools.product(calibration.LAYOUTS, calibration.NULLS))
)
def test_size_and_power(layout, null):
    assert np.nanmax(calibration.rejections(layout, null, 0, 120)) < 0.12
    assert calibration.rejections(layout, null, 1, 30)[0] > 0.15


@pytest.mark.parametrize("sizes", [[1500, *[5] * 30], [2000, 10, 10], [100] * 10], ids=len)
@pytest.mark.parametrize("layout", ["order", "graph", "graph with hubs"])
def test_tables_of_random_layouts_seldom_find_anything(layout, sizes):
    rng, labels = np.random.default_rng(0), naive.sorted_vector(sizes)
    settings = calibration.LAYOUTS[layout](rng.random((labels.size, 2)), rng)
    results = [fastpqa.pqa(rng.permutation(labels), **settings, n_resamples=1) for _ in range(120)]
    found = [
        [table["qvalue"].min() <= 0.05 for table in (r.by_class(), r.mixing())] for r in results
    ]
    assert np.mean(found, axis=0).max() < 0.1


@pytest.mark.parametrize(
    "null", ["2 strata of 150", "75 strata of 4", "12 units, 4 times the yield"]
)
def test_tables_hold_their_size_and_have_power_under_restrictions(null):
    rng, rates = np.random.default_rng(0), []
    for effect, n_runs in (0, 50), (2, 8):
        found = []
        for _ in range(n_runs):
            labels, points, settings = calibration.NULLS[null](rng, effect)
            r = fastpqa.pqa(
                labels, graph=fastpqa.neighbors(points), **settings, n_resamples=99, rng=rng
            )
            found.append([table["qvalue"].min() <= 0.05 for table in (r.by_class(), r.mixing())])
        rates.append(np.mean(found, axis=0))
    assert rates[0].max() <= 0.1
    assert rates[1].min() > 0.5


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("n_donors", "has_strata"), [(4, False), (12, True)])
def test_intervals_cover_and_paired_tests_hold_their_size(layout, n_donors, has_strata):
    coverage, size = calibration.coverage(layout, n_donors, has_strata, 150)
    assert coverage >= 0.86
    assert size <= 0.12


@pytest.mark.parametrize("layout", ["unordered ties", "tree"])
def test_large_hierarchies_come_close_to_the_exact_figures(layout, monkeypatch):
    rng = np.random.default_rng(0)
    labels, (points, _), donors, strata = calibration.donors(rng, 30, 6000)
    settings = calibration.LAYOUTS[layout](points, rng) | {"replicates": donors, "strata": strata}
    exact = fastpqa.pqa(labels, **settings, n_resamples=1)
    expected = exact.contiguity, *exact.contiguity_interval
    monkeypatch.setattr(intervals, "_MOST_PRUNED", 0)
    monkeypatch.setattr(intervals, "_MOST_TIE_CELLS", 0)
    monkeypatch.setattr(hierarchy, "_MOST_CODES", 0)
    rough = fastpqa.pqa(labels, **settings, n_resamples=1)
    assert (rough.contiguity, *rough.contiguity_interval) == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("has_strata", [False, True])
@pytest.mark.parametrize("layout", ["ordered ties", "unordered ties"])
def test_tables_of_ties_give_the_jackknife_of_pruning(layout, has_strata, monkeypatch):
    rng = np.random.default_rng(0)
    labels, (points, _), donors, strata = calibration.donors(rng, 9, 500)
    points[donors == 0, 0] /= 9
    points[np.flatnonzero(donors == 0)[:5], 0] = 4.9  # This group goes with its donor.
    settings = calibration.LAYOUTS[layout](points, rng) | {"strata": strata if has_strata else None}
    by_tables = fastpqa.pqa(labels, **settings, replicates=donors).contiguity_interval
    monkeypatch.setattr(intervals, "_MOST_TIE_CELLS", 0)
    pruned = fastpqa.pqa(labels, **settings, replicates=donors).contiguity_interval
    assert by_tables == pytest.approx(pruned)


def test_a_weak_effect_in_long_ties_keeps_its_narrow_interval():
    rng, n = np.random.default_rng(0), 200_000
    groups = rng.integers(4, size=n)
    labels = np.where(rng.random(n) < 0.05, groups, rng.integers(4, size=n))
    low, high = fastpqa.pqa(labels, sort_by=groups, replicates="items").contiguity_interval
    # Contiguity is the square of the share, whose SD is that of a mean of matches.
    assert high - low == pytest.approx(2 * 1.96 * 2 * 0.05 * (3 * n) ** -0.5, rel=0.15)


def test_z_holds_where_thousands_of_strata_nearly_fix_the_labels():
    rng, n = np.random.default_rng(0), 100_000
    strata = np.arange(n) % 5000
    labels = (rng.random(n) < 0.05) ^ (rng.random(5000) < 0.5)[strata]
    settings = {"sort_by": rng.integers(5, size=n), "strata": strata, "rng": 0}
    assert abs(fastpqa.pqa(labels, **settings).contiguity_zscore) < 4
    assert abs(fastpqa.autocorrelation(labels, **settings)["zscore"].item()) < 4


def test_many_units_on_a_tree_have_few_links():
    tree = fastpqa.linkage(np.random.default_rng(0).random((4000, 2)))
    r = fastpqa.pqa(np.arange(4000) % 2, tree=tree, units=np.arange(4000) % 2000, n_resamples=9)
    assert r._evaluation.model.links.counts.size < 20 * 4000


def test_many_replicates_within_many_strata_are_pooled(monkeypatch):
    labels, (points, _), donors, _ = calibration.donors(np.random.default_rng(0), 100, 4000)
    settings = {"sort_by": points[:, 0], "strata": donors, "replicates": donors, "n_resamples": 1}
    widths = [np.ptp(fastpqa.pqa(labels, **settings).contiguity_interval)]
    for cells in 2e5, 1e3:  # The second leaves no room for a table of strata by strata.
        monkeypatch.setattr(intervals, "_MOST_CELLS", cells)
        r = fastpqa.pqa(labels, **settings)
        widths.append(np.ptp(r.contiguity_interval))
        assert r.n_replicates == 20
    assert widths[1] == pytest.approx(widths[2])
    assert widths[1] == pytest.approx(widths[0], rel=0.4)


def test_the_reference_jackknife_and_too_few_replicates():
    r = fastpqa.pqa(list("AAABABBB"), replicates=list("12312312"))
    assert r.contiguity_interval == pytest.approx(1 / 3 + 4.302653 * np.array([-2 / 3, 2 / 3]))
    with pytest.raises(ValueError, match="three replicates or more"):
        fastpqa.pqa(list("AAABABBB"), replicates=list("12121212"))
    with pytest.raises(ValueError, match="no interval with units"):
        fastpqa.pqa(list("AAABABBB"), replicates="items", units=list("uuvwxyyz"))


@pytest.mark.parametrize(
    ("labels", "strata", "least"),
    [("AAABBB", None, 0.1), ("AB" * 5, list("0011223344"), 0.0625), ("AAAABBBB", None, 1 / 35)],
)
def test_a_design_that_cannot_be_significant_says_so(labels, strata, least):
    n = len(labels)
    r = fastpqa.pqa(
        np.repeat(list(labels), 9),
        units=np.arange(n).repeat(9),
        strata=strata and np.repeat(strata, 9),
    )
    assert r.least_pvalue == pytest.approx(least)
    assert ("cannot be significant" in str(r)) == (least > 0.05)


@pytest.mark.parametrize("share", [0.1, 0.5])
def test_noise_within_sections_that_share_a_frame(share):
    rng = np.random.default_rng(0)
    labels = np.concatenate(
        [rng.permutation(5)[naive.plant([20] * 5, share, rng)] for _ in range(40)]
    )
    r = fastpqa.pqa(
        labels, sort_by=np.arange(4000) % 100 + rng.random(4000), strata=np.arange(4000) // 100
    )
    assert abs(r.contiguity) < 0.05
    assert r.contiguity_noise == pytest.approx(share, abs=0.03)
    assert f"{r.contiguity_within:.3f}" in str(r)


def test_a_rare_class_that_holds_a_hub_by_chance_is_no_finding():
    rng = np.random.default_rng(0)
    graph = calibration.with_hubs(rng.random((1860, 2)), rng)
    hub = graph.sum(axis=0).argmax()
    labels = rng.permutation(naive.sorted_vector([900, 900, *[3] * 20]))
    other = np.flatnonzero(labels == 5)[0]
    labels[[hub, other]] = labels[[other, hub]]
    top = fastpqa.pqa(labels, graph=graph).mixing().nlargest(1, "zscore").iloc[0]
    assert top["zscore"] > 8
    assert 0.001 < top["pvalue"] < 0.05  # One of its 3 items is one of 5 hubs in 0.8% of shuffles.
