import _thread
import threading

import numpy as np
import pytest
from scipy.cluster import hierarchy

from fastpqa.order._ward import approximate
from fastpqa.order.linkage import linkage

RNG = np.random.default_rng(0)
LABELS = RNG.integers(8, size=6000)
CELLS = 1.2 * RNG.normal(size=(8, 12))[LABELS] + RNG.normal(size=(6000, 12))


@pytest.fixture
def small_bins(monkeypatch):
    """Two rounds of bins on a few thousand cells."""
    monkeypatch.setattr(approximate, "_SMALL_BIN", 700)
    monkeypatch.setattr(approximate, "_LARGE_BIN", 700)


def share_of_like_neighbours(matrix):
    ordered = LABELS[hierarchy.leaves_list(matrix)]
    return np.mean(ordered[1:] == ordered[:-1])


def test_small_input_gets_the_exact_tree():
    np.testing.assert_array_equal(linkage(CELLS, "ward-approx"), linkage(CELLS))


@pytest.mark.usefixtures("small_bins")
class TestInBins:
    def test_classes_are_as_grouped_as_in_the_exact_tree(self):
        rough, exact = linkage(CELLS, "ward-approx"), linkage(CELLS)
        assert not np.array_equal(rough, exact)
        expected = share_of_like_neighbours(exact)
        assert 0.5 < expected < 0.99
        assert share_of_like_neighbours(rough) == pytest.approx(expected, abs=0.02)

    def test_heights_rise_and_account_for_the_sum_of_squares(self):
        X = np.vstack([CELLS, CELLS[:500]])
        matrix = linkage(X, "ward-approx")
        hierarchy.is_valid_linkage(matrix, throw=True)
        assert hierarchy.is_monotonic(matrix)
        assert matrix[-1, 3] == len(X)
        assert (matrix[:, 2] ** 2).sum() / 2 == pytest.approx(len(X) * X.var(0).sum(), rel=0.005)

    @pytest.mark.parametrize("X", [CELLS, np.round(CELLS[:, :5])], ids=["distinct", "tied"])
    def test_row_order_and_workers_change_nothing(self, X):
        shuffled = np.random.default_rng(1).permutation(X)
        first = hierarchy.leaves_list(linkage(X, "ward-approx", workers=1))
        second = hierarchy.leaves_list(linkage(shuffled, "ward-approx", workers=3))
        np.testing.assert_array_equal(X[first], shuffled[second])

    def test_ctrl_c_stops_the_bins_of_other_threads(self, monkeypatch):
        both_started, cancelled = threading.Barrier(2, timeout=30), threading.Event()

        def endless(points, sizes, workers, report):
            if both_started.wait() == 0:
                _thread.interrupt_main()
            try:
                for _ in range(3000):
                    cancelled.wait(0.01)
                    report(0)
            except approximate._CancelledError:
                cancelled.set()
                raise

        monkeypatch.setattr(approximate, "exact_merges", endless)
        with pytest.raises(KeyboardInterrupt):
            linkage(CELLS, "ward-approx", workers=2)
        assert cancelled.is_set()
