import numba
import numpy as np
import pytest
from scipy import stats

from fastpqa._kernels.hypergeometric import LANES, _compare, enqueue, new_queue, settle
from fastpqa._kernels.random import open_stream


@numba.njit
def sample(good, total, drawn, count):
    stream, queue, out = np.empty(2, np.uint64), new_queue(), np.zeros(count, np.int64)
    open_stream(stream, good, drawn)
    waiting = 0
    for i in range(count):
        enqueue(queue, waiting, (good, total, drawn), 0, i)
        waiting = settle(stream, queue, waiting + 1, LANES - 1, out)
    settle(stream, queue, waiting, 0, out)
    return out


@pytest.mark.parametrize(
    ("good", "total", "drawn"),
    [
        (3, 10, 4),
        (2, 5, 2),
        (5, 10, 5),
        (9, 12, 10),
        (30, 1000, 33),
        (30, 1000, 35),
        (990, 1000, 400),
        (400, 1000, 990),
        (33_000, 10**6, 33_000),
        (3, 10**9, 5 * 10**8),
        (40_000, 10**9, 20_000),
        (40_000, 10**9, 200_000),
        (3 * 10**7, 10**9, 3 * 10**7),
        (5 * 10**8, 10**9, 5 * 10**8),
        (10**9 + 7, 2 * 10**9, 10**9 + 1),
    ],
)
def test_matches_scipy(good, total, drawn):
    draws = sample(good, total, drawn, 400_000)
    # SciPy's pmf is slow at this size, so it gives one value, and the exact ratios the rest.
    mean, sd = good * drawn / total, draws.std()
    low = max(0, good + drawn - total, int(mean - 8 * sd - 9))
    x = np.arange(low, min(good, drawn, int(mean + 8 * sd + 9)) + 1.0)
    ratios = (good - x) * (drawn - x) / ((x + 1) * (total - good - drawn + x + 1))
    pmf = np.r_[1, np.cumprod(ratios[:-1])]
    pmf /= pmf.sum()
    at = pmf.argmax()
    assert pmf[at] == pytest.approx(
        np.exp(stats.hypergeom.logpmf(x[at], total, good, drawn)), rel=1e-4
    )
    bins = np.unique(
        np.clip(np.floor((np.cumsum(pmf) - pmf / 2) * 200), 0, 199), return_inverse=True
    )[1]
    seen, expected = np.bincount(bins[draws - low], minlength=bins[-1] + 1), np.bincount(bins, pmf)
    assert stats.chisquare(seen, expected * draws.size).pvalue > 1e-4


@pytest.mark.parametrize(("urn", "count"), [((0, 9, 4), 0), ((9, 9, 4), 4), ((3, 9, 9), 3)])
def test_certain_outcomes(urn, count):
    assert set(sample(*urn, 100)) == {count}


@numba.njit
def compare(factors, height):
    return _compare(factors, height)


def test_the_series_is_never_sure_and_wrong():
    rng, n_sure = np.random.default_rng(0), 0
    for _ in range(20_000):
        steps = rng.integers(40)
        a, b, c, d = np.floor(10 ** rng.uniform(0, rng.choice([2, 9]), 4))
        i = np.arange(steps)
        exact = np.log((a + i) / (c + i) * (b + i) / (d + i)).sum()
        miss = rng.choice([-1, 1]) * 10 ** rng.uniform(-9, 0)
        if abs(exact) < 200:
            factors = float(steps), a + steps - 1, b + steps - 1, c, d
            excess, is_sure = compare(factors, np.exp((exact - miss) / 2))
            assert not is_sure or np.sign(excess) == np.sign(miss)
            n_sure += is_sure
    assert n_sure > 3000
