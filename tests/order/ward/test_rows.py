import numpy as np
import pytest

from fastpqa.order._ward.rows import sort_rows


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(2, 1), (50, 1), (300, 3), (30_000, 6)])
@pytest.mark.parametrize("layout", ["C", "F"])
def test_rows_are_in_dictionary_order_with_their_runs(dtype, shape, layout):
    rng = np.random.default_rng(0)
    values = rng.choice([-3e30, -1.5, -0.0, 0.0, 1e-40, 2.0], shape).astype(dtype, order=layout)
    values[::7, 0] = rng.normal(size=len(values[::7]))
    order, starts = sort_rows(values, rng)
    distinct, counts = np.unique(values, axis=0, return_counts=True)
    assert sorted(order) == list(range(len(values)))
    np.testing.assert_array_equal(values[order], np.repeat(distinct, counts, axis=0))
    np.testing.assert_array_equal(starts, np.cumsum(counts) - counts)
