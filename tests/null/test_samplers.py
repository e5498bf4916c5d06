import numpy as np
import pytest
from scipy import stats

import fastpqa
from fastpqa._kernels import lanes
from fastpqa._kernels.piles import draw_by_piles, urn_length
from fastpqa._kernels.shuffle import draw_by_copies
from fastpqa._kernels.table import draw_by_table
from fastpqa._null.distribution import draw
from fastpqa._null.options import Options
from fastpqa._null.samplers import choose_sampler
from tests import naive

SMALL = [(2, 2), (2, 3, 4), (1, 6, 1), (1, 1, 2, 1, 2), (7, 5), (3, 1, 3, 2), (1, 12, 2)]
SMALL += [(9, 1, 2, 1)]  # Enough of one class that the others come in stretches of their own.
N_DRAWS = 60_000


def by_copies(sizes, renumber, out):
    items = naive.sorted_vector(sizes).astype(np.uint8)
    draw_by_copies(sizes, items, sizes[0], np.empty_like(items), renumber, 1, 0, out)


def in_lanes(urn_type):
    def sampler(sizes, renumber, out):
        lanes.draw_in_lanes(
            sizes, np.empty(lanes.urn_length(sizes.size), urn_type), renumber, 1, 7, out
        )

    return sampler


def by_piles(grain):
    def sampler(sizes, renumber, out):
        classes, urn = np.argsort(-sizes).astype(np.uint32), urn_length(sizes.size, grain)
        draw_by_piles(sizes, classes, grain, np.empty(urn, np.uint8), renumber, 1, 0, out)

    return sampler


def by_table(room):
    def sampler(sizes, renumber, out):
        classes = np.argsort(-sizes).astype(np.uint32)
        draw_by_table(sizes, classes, np.empty(room, np.int64), renumber, 1, 0, out)

    return sampler


# A grain of 1 forces halving.
BRANCHES = {
    "copies": by_copies,
    "narrow lanes": in_lanes(np.uint8),
    "wide lanes": in_lanes(np.uint16),
    "whole piles": by_piles(128),
    "halved piles": by_piles(1),
    "table": by_table(99),
    "table that outgrows its notes": by_table(2),
}


@pytest.mark.parametrize("renumber", [True, False])
@pytest.mark.parametrize("sizes", SMALL)
def test_every_branch_matches_enumeration(sizes, renumber):
    population = naive.outcomes(naive.arrangements(naive.sorted_vector(sizes).tolist()), renumber)
    out = np.empty((N_DRAWS, 2))
    for name, sampler in BRANCHES.items():
        sampler(np.array(sizes), renumber, out)
        assert naive.chi_square_pvalue(out, population) > 1e-4, name


def test_the_check_tells_the_two_nulls_apart():
    population = naive.outcomes(naive.arrangements([0, 0, 1, 1, 2, 2, 2]), renumber=True)
    biased = [x for x in population for _ in range(250 + 30 * (x[1] > 2))]
    assert naive.chi_square_pvalue(np.array(biased), population) < 1e-4


@pytest.mark.parametrize("null", ["renumber", "paper"])
@pytest.mark.parametrize(
    "sizes",
    [
        np.geomspace(20, 20_000, 12).astype(int),
        np.array([30_000, 1, 1, 9000, 3, 40, 1]),
        np.r_[np.full(260, 135), 2, 1],
    ],
)
def test_the_samplers_match_each_other_on_large_skewed_classes(sizes, null):
    options = [
        Options(3000, null, method, i, None) for i, method in enumerate(["shuffle", "table"])
    ]
    shuffled, tabled = (draw(choose_sampler(sizes, x), x) for x in options)
    for column in (0, 1):
        assert stats.ks_2samp(shuffled[:, column], tabled[:, column], method="asymp").pvalue > 1e-4
    expected = (sizes * (sizes - 1)).sum() / sizes.sum()
    assert stats.ttest_1samp(np.r_[shuffled, tabled][:, 1], expected).pvalue > 1e-4


@pytest.mark.parametrize("renumber", [True, False])
@pytest.mark.parametrize(
    "sizes", [[253, 2], [2, *[1] * 253], [2] * 128, [65_530, 4, 1], [257] * 255]
)
def test_lanes_match_copies_at_the_edges_of_their_types(sizes, renumber):
    sizes, (ours, theirs) = np.array(sizes), np.empty((2, 1000, 2))
    in_lanes(np.min_scalar_type(sizes.sum()))(sizes, renumber, ours)
    by_copies(sizes, renumber, theirs)
    assert stats.ks_2samp(ours.round(12), theirs.round(12), method="asymp").pvalue.min() > 1e-3


def test_a_billion_items_have_the_known_moments():
    rhos = fastpqa.null_distribution([10**9 // 30] * 30, 4000, rng=0)
    assert stats.kstest(rhos * np.sqrt(1e9), "norm").pvalue > 1e-3


@pytest.mark.parametrize("method", ["shuffle", "table"])
@pytest.mark.parametrize("sizes", [[40, 30, 5], [9000, 4000, 3]])
def test_a_draw_depends_on_neither_workers_nor_count(sizes, method):
    one = fastpqa.null_distribution(sizes, 9000, method=method, rng=5, workers=1)
    many = fastpqa.null_distribution(sizes, 7001, method=method, rng=5, workers=3)
    assert np.array_equal(one[:7001], many)


def test_pqa_draws_the_null_of_its_sizes():
    result = fastpqa.pqa(list("ABBCCCBCD"), rng=3)
    assert np.array_equal(
        result.null_distribution, fastpqa.null_distribution([4, 0, 1, 1, 3], rng=3)
    )


def test_auto_takes_the_table_for_large_classes_only():
    options = Options(1000, "renumber", "auto", 0, None)
    assert choose_sampler(np.full(30, 33_000), options).method == "table"
    assert choose_sampler(np.full(1000, 1000), options).method == "shuffle"


@pytest.mark.parametrize(
    ("sizes", "settings", "message"),
    [
        ([5, -1], {}, "whole numbers"),
        ([2.5, 3], {}, "whole numbers"),
        (["A", "B"], {}, "whole numbers"),
        ([5], {}, "only one class"),
        ([10**12, 10**12], {}, "limit is 2,000,000,000"),
        ([5, 5], {"n_resamples": 10**12}, "between 1 and 100,000,000"),
        ([2] * 3000, {"method": "table"}, "up to 2,000 classes"),
        ([5, 5], {"null": "fixed"}, "'renumber', 'paper'"),
        ([5, 5], {"workers": 0}, "workers must be"),
        ([5, 5], {"rng": -1}, "0 or more"),
    ],
)
def test_bad_requests(sizes, settings, message):
    with pytest.raises(ValueError, match=message):
        fastpqa.null_distribution(sizes, **settings)
