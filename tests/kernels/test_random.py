import numpy as np
import pytest
from scipy import stats

from fastpqa._kernels.arrange import shuffle_groups


def shuffled(length, seed, index=0):
    values = np.arange(length, dtype=np.uint32)
    shuffle_groups(values, np.array([length]), seed, index, None)
    return values


def test_neighbouring_seeds_and_indices_share_no_stream():
    orders = {shuffled(30, seed, index).tobytes() for seed in range(60) for index in range(60)}
    assert len(orders) == 3600


@pytest.mark.parametrize("size", [2, 3, 8, 9, 33])
def test_groups_are_shuffled_apart_and_uniformly(size):
    n = 60_000 * size
    values = np.arange(n, dtype=np.uint32)
    shuffle_groups(values, np.arange(size, n + 1, size), 0, 0, None)
    assert np.array_equal(values // size, np.arange(n) // size)
    rows = values.reshape(-1, size) % size
    for column in rows.T:
        assert stats.chisquare(np.bincount(column, minlength=size)).pvalue > 1e-5
    last_two = np.bincount(rows[:, -2] * size + rows[:, -1], minlength=size * size)
    assert stats.chisquare(last_two[~np.eye(size, dtype=bool).ravel()]).pvalue > 1e-5


def test_long_shuffles_are_uniform_where_picks_are_often_rejected():
    n = 5_000_000
    values = shuffled(n, 1).astype(np.int64)
    assert np.array_equal(np.sort(values), np.arange(n))
    for others in (np.arange(n), np.roll(values, 1)):
        table = np.bincount(values * 50 // n * 50 + others * 50 // n).reshape(50, 50)
        assert stats.chi2_contingency(table).pvalue > 1e-4
