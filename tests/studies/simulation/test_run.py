import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fastpqa
from fastpqa._kernels.piles import urn_length
from fastpqa._kernels.planting import plant_by_piles, plant_noise
from fastpqa._studies.simulation import blocks, summary
from fastpqa._studies.simulation.grid import Design, make_grid
from fastpqa._studies.simulation.run import started
from tests import naive


@pytest.mark.parametrize("null", ["renumber", "paper"])
def test_rows_are_distributed_as_pqa_of_planted_vectors(null):
    rng, sizes = np.random.default_rng(0), [30, 4, 12, 2]
    table = fastpqa.simulate(
        sizes=sizes, noise=0.6, n_repeats=500, n_resamples=4000, null=null, rng=0
    )
    results = [fastpqa.pqa(naive.plant(sizes, 0.6, rng), null=null, rng=rng) for _ in range(500)]
    for name in ["score", "contiguity", "perfect_correlation", "null_mean", "estimated_noise"]:
        values = [getattr(result, name.removeprefix("estimated_")) for result in results]
        assert table[name].mean() == pytest.approx(np.mean(values), abs=0.03), name


def test_power_and_false_positive_rates():
    table = fastpqa.simulate(1000, 30, [0.85, 1], n_repeats=3000, n_resamples=10_000, rng=0)
    weak, random = fastpqa.power(table).to_dict("records")
    assert (weak["power"], weak["contiguity_power"]) == pytest.approx((0.22, 0.95), abs=0.03)
    assert weak["false_positive_rate"] == random["power"] == pytest.approx(0.05, abs=0.012)
    assert weak["contiguity_false_positive_rate"] == pytest.approx(0.045, abs=0.015)
    assert fastpqa.power(table[:10])["false_positive_rate"].isna().all()


@pytest.mark.parametrize(("k", "contiguity"), [(20, 0.47), (3, 0), (2, 0)])
def test_mixing_between_neighbours(k, contiguity):
    table = fastpqa.simulate(6000, k, 1, mixing="neighbours", n_repeats=20, rng=0)
    assert table["contiguity"].mean() == pytest.approx(contiguity, abs=0.02)


def test_only_cells_that_can_be_scored_are_run():
    table = fastpqa.simulate(range(2, 6), range(2, 6), 0, n_repeats=1, rng=0)
    assert table[["n_items", "n_classes"]].to_numpy().tolist() == [
        [4, 2],
        [4, 3],
        [5, 2],
        [5, 3],
        [5, 4],
    ]
    assert set(table["estimated_noise"]) == {0}


@pytest.mark.parametrize("n", [7, 50, 10_000])
@pytest.mark.parametrize("imbalance", [1, 1.5, 100, 1e6])
def test_sizes_add_up_and_fall(n, imbalance):
    sizes = Design(n, 6, imbalance).sizes()
    assert (sizes.size, sizes.sum()) == (6, n)
    assert np.all(np.diff(sizes) <= 0)
    assert sizes[-1] >= 1
    if n > 50 * imbalance:
        assert sizes[0] / sizes[-1] == pytest.approx(imbalance, rel=0.05)


@pytest.mark.parametrize("null", ["renumber", "paper"])
def test_a_row_depends_on_neither_workers_nor_blocks_nor_the_rest_of_the_grid(monkeypatch, null):
    settings = {"noise": [0.3, 1], "n_resamples": 200, "null": null, "rng": 0}
    whole = fastpqa.simulate(range(30, 40), [2, 3], n_repeats=70, workers=3, **settings)
    monkeypatch.setattr(blocks, "_MOST_ROWS_IN_A_BLOCK", 9)
    part = fastpqa.simulate(34, 3, n_repeats=20, workers=1, **settings)
    same = whole.query("n_items == 34 and n_classes == 3 and repeat < 20").reset_index(drop=True)
    pd.testing.assert_frame_equal(part, same, check_exact=True)


@pytest.mark.parametrize("null", ["renumber", "paper"])
def test_many_short_designs_at_once_give_the_same_rows(monkeypatch, null):
    grid = {
        "n_items": [12, 24, 36, 252],
        "n_classes": [2, 3, 4, 6, 12],
        "noise": [0, 0.5],
        "mixing": ["anywhere", "neighbours"],
    }
    calls, kernel = [], blocks.score_designs
    monkeypatch.setattr(blocks, "score_designs", lambda *args: calls.append(kernel(*args)))
    at_once = fastpqa.simulate(**grid, n_repeats=3, null=null, rng=0)
    assert calls
    monkeypatch.setattr(blocks, "SHORT", 0)
    pd.testing.assert_frame_equal(
        at_once, fastpqa.simulate(**grid, n_repeats=3, null=null, rng=0), check_exact=True
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"noise": 50}, "noise must be a number from 0 to 1"),
        ({"n_classes": 100}, "No cell of this grid"),
        ({"n_classes": []}, "needs 1 to"),
        ({"sizes": [3, 4]}, "either sizes"),
        ({"mixing": "near"}, "'anywhere', 'neighbours'"),
        ({"n_repeats": 4 * 10**7}, "limit is 50,000,000"),
        ({"n_items": range(10**9)}, "needs 1 to"),
    ],
)
def test_bad_grids(settings, message):
    with pytest.raises(ValueError, match=message):
        fastpqa.simulate(**{"n_items": 100, "n_classes": 3} | settings)


def every_planting(sizes, ends, share):
    """Each group's choice of places, and each order of the labels in them."""
    labels, groups = naive.sorted_vector(sizes), []
    for start, end in itertools.pairwise([0, *ends]):
        chosen = itertools.combinations(range(start, end), int(share * (end - start) + 0.5))
        groups.append([(list(x), list(y)) for x in chosen for y in itertools.permutations(x)])
    for moves in itertools.product(*groups):
        vector = labels.copy()
        for places, sources in moves:
            vector[places] = labels[sources]
        yield naive.number(vector)


@pytest.mark.parametrize("cell_cost", [0.0, 99.0], ids=["tables", "dealt"])
@pytest.mark.parametrize(
    ("sizes", "ends", "share"),
    [([7, 2, 1], [10], 0.3), ([2, 6, 2], [10], 0.4), ([3, 2, 1, 2], [5, 8], 0.6)],
)
def test_blocks_as_piles_match_enumeration(sizes, ends, share, cell_cost):
    out, urn = np.empty((40_000, 1, 3)), np.empty(urn_length(4, 128), np.uint8)
    arguments = np.array(sizes), np.array(ends), share, np.empty((0, 0), np.int32), 0
    plant_by_piles(*arguments, 128, cell_cost, 2, urn, True, 0, 0, out)
    vectors = every_planting(sizes, ends, share)
    population = [(naive.rho(x), naive.joins(x), naive.rho(sorted(x))) for x in vectors]
    assert naive.chi_square_pvalue(out[:, 0], population) > 1e-4


def test_more_blocks_than_tables_at_once_match_planting_by_items():
    sizes, (by_items, by_piles) = np.geomspace(900, 1, 40).astype(int), np.empty((2, 2000, 1, 3))
    ends, no_codes = np.array([sizes.sum()]), np.empty((0, 0), np.int32)
    urn = np.empty(urn_length(40, 128), np.uint8)
    plant_noise(sizes, ends, np.array([0.4]), no_codes, 0, urn[: ends[0]], True, 0, 0, by_items)
    plant_by_piles(sizes, ends, 0.4, no_codes, 0, 128, 0.0, 2, urn, True, 1, 0, by_piles)
    assert stats.ks_2samp(by_items, by_piles, method="asymp").pvalue.min() > 1e-3


@pytest.mark.parametrize("n_items", [300, 3000, 10**5, 10**9])
def test_long_vectors_have_the_noise_that_was_planted(n_items):
    table = fastpqa.simulate(n_items, 4, [0.4, 1], imbalance=5, n_repeats=600, rng=0)
    planted, random = fastpqa.power(table).itertuples()
    assert (planted.estimated_noise, planted.contiguity_noise) == pytest.approx(
        (0.4, 0.4), abs=0.02
    )
    assert random.power == pytest.approx(0.05, abs=0.03)
    assert table["perfect_correlation"].between(1 - 20 / n_items, 1).all()


@pytest.mark.parametrize("n_repeats", [70, 3001])
def test_a_summary_of_blocks_is_that_of_the_whole_table(n_repeats, monkeypatch):
    monkeypatch.setattr(summary, "_MOST_HELD", 500)
    monkeypatch.setattr(blocks, "_MOST_ROWS_IN_A_BLOCK", 333)
    grid = make_grid([6, 40], 3, [0, 0.5, 1], 1, None, "anywhere", n_repeats)
    with started(grid, 99, "renumber", "auto", 0, 1, None, None) as (_, rows):
        found = summary.power_of_blocks(grid, rows, 0.05)
    table = fastpqa.simulate([6, 40], 3, [0, 0.5, 1], n_repeats=n_repeats, n_resamples=99, rng=0)
    pd.testing.assert_frame_equal(found, fastpqa.power(table))
