import numpy as np
import pytest
from scipy import stats

import fastpqa
from fastpqa._statistics import noise
from fastpqa._statistics.noise import planting_sampler
from tests import naive


def planted(sizes, share, count):
    rng = np.random.default_rng(0)
    return [
        fastpqa.pqa(naive.plant(sizes, share, rng), n_resamples=300, rng=rng) for _ in range(count)
    ]


def equal_sizes(n, k):
    return np.bincount(np.arange(n) % k)


@pytest.mark.parametrize("share", [0.05, 0.25, 0.5, 0.75])
@pytest.mark.parametrize(("n", "k", "count"), [(242, 5, 400), (5000, 20, 50), (1000, 200, 150)])
def test_the_median_estimate_is_within_two_points(n, k, count, share):
    results = planted(equal_sizes(n, k), share, count)
    assert np.median([r.noise for r in results]) == pytest.approx(share, abs=0.02)
    assert np.median([r.contiguity_noise for r in results]) == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize("sizes", [[40_000] * 8, [200_000, 90_000, *[40] * 60]])
def test_long_vectors(sizes):
    assert np.median([r.noise for r in planted(sizes, 0.3, 15)]) == pytest.approx(0.3, abs=0.025)


@pytest.mark.parametrize(
    ("sizes", "share"),
    [
        (equal_sizes(242, 5), 0.05),
        (equal_sizes(242, 5), 0.75),
        ([5] * 200, 0.3),
        ([14_000] * 5, 0.4),
    ],
)
def test_the_interval_covers_the_truth(sizes, share):
    # One curve serves all the vectors, since their class sizes are the same.
    results = planted(sizes, share, 200)
    curve = results[0].noise_curve()
    low, high = (np.interp(share, curve.noise, edge) for edge in (curve.lower, curve.upper))
    zscores = np.array([r.zscore * r.null_sd for r in results]) / results[0].null_sd
    assert 0.9 <= np.mean((low <= zscores) & (zscores <= high)) < 1
    intervals = [r.noise_curve().interval for r in results[:20]]
    assert sum(a <= share <= b for a, b in intervals) >= 17


@pytest.mark.parametrize("place", [0, 25, 50])
def test_the_interval_covers_wherever_the_large_class_was_sorted(place, monkeypatch):
    monkeypatch.setattr(noise, "_BAND_NANOSECONDS", 2e7)
    intervals = [
        r.noise_curve().interval for r in planted(np.insert([4] * 50, place, 2000), 0.3, 40)
    ]
    assert np.mean([low <= 0.3 <= high for low, high in intervals]) >= 0.9


@pytest.mark.parametrize("sizes", [[2, 2], [50, 3, 40], [2] * 300, [10_000] * 3])
def test_a_sorted_vector_has_no_noise(sizes):
    result = fastpqa.pqa(naive.sorted_vector(sizes), rng=0)
    assert (result.noise, result.contiguity_noise) == (0, 0)
    curve = result.noise_curve()
    assert curve.interval[0] == 0
    assert np.all(np.diff(curve.to_frame()[["zscore", "lower", "upper"]], axis=0) <= 0)
    assert curve.zscore[0] == pytest.approx(result.zscore)


def test_less_grouped_than_chance_is_all_noise():
    result = fastpqa.pqa([0, 1] * 50, rng=0)
    assert (result.noise, result.contiguity_noise) == (1, 1)


def test_a_flat_curve_gives_no_estimate_and_the_reason():
    result = fastpqa.pqa(naive.sorted_vector([1, 998, 1]), rng=0)
    assert np.isnan(result.noise)
    assert "flat" in str(result)


def test_planted_vectors_match_the_definition():
    sizes, shares, out = np.array([9, 4, 7]), np.array([0.25, 0.6]), np.empty((4000, 2, 3))
    planting_sampler(sizes, np.array([20]), shares, np.empty((0, 0), np.int32), 0).fill(
        out, True, 0, 0, 1
    )
    rng = np.random.default_rng(0)
    for level, share in enumerate(shares):
        vectors = [naive.number(naive.plant(sizes, share, rng)) for _ in range(4000)]
        expected = np.array([(naive.rho(x), naive.joins(x), naive.rho(sorted(x))) for x in vectors])
        test = stats.ks_2samp(out[:, level].round(9), expected.round(9), method="asymp")
        assert test.pvalue.min() > 1e-3
