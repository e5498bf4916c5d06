"""The whole `pqa` call beside what a user would write, with 1,000 shuffles unless said."""

import numpy as np
import pytest

import fastpqa
from bench import baselines

THREADS = pytest.mark.parametrize("threads", [1, 2])
WHO = pytest.mark.parametrize("who", ["fastpqa", "plain numba"])


def run(race, who, labels, threads, n_resamples=1000, method="auto"):
    rounds = int(np.clip(2e9 // (labels.size * n_resamples), 1, 30))
    if who == "fastpqa":
        settings = {"n_resamples": n_resamples, "method": method}
        result = race(fastpqa.pqa, labels, workers=threads, rounds=max(3, rounds), **settings)
        assert abs(result.zscore) < 6
        return
    peer = baselines.plain_loop(baselines.as_codes(labels))
    assert race(peer, n_resamples, threads, rounds=rounds, warm_up=lambda: peer(1, 1)).std() > 0


@WHO
@THREADS
@pytest.mark.parametrize(
    ("n", "k"),
    [
        (10**4, 10),
        (10**4, 1000),
        (10**5, 100),
        (10**5, 10**4),
        (10**6, 30),
        (10**6, 10**4),
        (10**7, 10),
        (10**7, 10**4),
    ],
)
def test_shuffle_sampler(race, who, n, k, threads):
    run(
        race, who, baselines.make_labels(n, k), threads, min(1000, 2 * 10**9 // n), method="shuffle"
    )


@pytest.mark.parametrize("who", ["fastpqa", "plain_numba", "numpy_loop", "scipy_permutation_test"])
@pytest.mark.parametrize(("n", "k"), [(250, 5), (10**4, 10)])
def test_short_vectors(race, who, n, k):
    labels = baselines.make_labels(n, k)
    if who == "fastpqa":
        assert race(fastpqa.pqa, labels, workers=1, rounds=100).n_items == n
    else:
        draws = race(getattr(baselines, who), baselines.as_codes(labels), 1000, 1, rounds=10)
        assert np.std(getattr(draws, "null_distribution", draws)) > 0


@pytest.mark.parametrize("who", [1, 2], ids=["one thread", "two threads"])
@pytest.mark.parametrize(("method", "count"), [("shuffle", 1000), ("table", 20_000)])
def test_threads(race, who, method, count):
    rhos = race(fastpqa.null_distribution, [33_333] * 30, count, method=method, workers=who)
    assert rhos.size == count


@pytest.mark.parametrize("who", [10**6, 10**9])
@pytest.mark.parametrize("spread", [1, 1000])
def test_cost_of_a_billion(race, who, spread):
    shares = np.geomspace(spread, 1, 30)
    sizes = (shares / shares.sum() * who).astype(int)
    assert race(fastpqa.null_distribution, sizes, workers=1, rounds=20).size == 1000


@pytest.mark.parametrize("who", ["auto", "shuffle", "table"])
@pytest.mark.parametrize("spread", [1, 1000])
@pytest.mark.parametrize(
    ("n", "k"), [(3000, 4), (8000, 8), (40_000, 25), (150_000, 60), (600_000, 150)]
)
def test_auto_near_the_crossover(race, who, n, k, spread):
    labels = baselines.make_labels(n, k, spread)
    assert race(fastpqa.pqa, labels, method=who, workers=1).n_classes == k
