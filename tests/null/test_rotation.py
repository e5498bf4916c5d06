"""The rotation sampler, on every branch and through every kernel that reads its windows."""

import numpy as np
import pytest
from scipy import stats

import fastpqa
from fastpqa._data.hierarchy import Hierarchy
from fastpqa._data.pairs import Grouping
from fastpqa._kernels.rotation import Cycles, fill_block, place_items, put_in_lane
from fastpqa._null import draws, rotation
from fastpqa._null.options import Options
from tests import naive

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("size", [3, 50, 70], ids=["by selects", "lane by lane", "rotated"])
def test_each_lane_is_a_uniform_shuffle_within_strata(size):
    items, ends = np.r_[np.zeros(size - 2), 1, 2, 3, 4].astype(np.uint8), np.array([size, size + 2])
    lengths = [size + 64 if size >= 64 else size * 64, 2 * 64]
    cycles = Cycles(ends, np.append(0, np.cumsum(lengths)), 64, 64)
    offsets, buffer, seen = np.empty(size + 2, np.uint32), np.empty(sum(lengths), np.uint8), []
    place_items(cycles, offsets)
    for block in range(6000):
        fill_block(cycles, items, 0, block, buffer)
        labels = buffer[offsets + block % 64]
        seen.append([np.argmax(labels == 1), np.argmax(labels == 2) % 2, labels[-1]])
        put_in_lane(cycles, offsets, items, block % 64, buffer)
        lanes = buffer[offsets + np.arange(64)[:, None]]
        assert np.array_equal(lanes[block % 64], items)
        assert np.all(np.sum(lanes[:, :size] ** 2, axis=1) == 5)
    population = [(i, j % 2, last) for i, j in np.argwhere(1 - np.eye(size)) for last in (3, 4)]
    assert naive.chi_square_pvalue(np.array(seen), population) > 1e-4


@pytest.mark.parametrize("n_resamples", [19, 99])
def test_the_observed_rank_is_uniform_even_where_draws_are_dependent(n_resamples):
    """A sum over a long stretch of a cycle hardly changes from one rotation to the next."""
    ranks = []
    for seed in range(1500):
        sampler = rotation.Rotation(
            Grouping.whole(200), Options(n_resamples, "renumber", "auto", seed, 1)
        )
        sampler.offsets = np.arange(200, dtype=np.uint32)

        def measure(buffer, out):
            out[:, 0] = np.convolve(buffer, np.ones(60), "valid")[:64]

        found = sampler.draw(RNG.normal(size=200), measure, 1, 1)
        ranks.append(np.sum(found.values > found.observed))
    assert stats.chisquare(np.bincount(ranks, minlength=n_resamples + 1)).pvalue > 1e-3


@pytest.fixture
def windows(monkeypatch):
    """Each block's rows beside the labels that they were measured from, a row for each lane."""
    found, draw = [], rotation.Rotation.draw

    def spy(self, values, measure, *others):
        def both(buffer, out):
            measure(buffer, out)
            found.append((buffer[self.offsets + np.arange(len(out))[:, None]], out))

        return draw(self, values, both, *others)

    monkeypatch.setattr(rotation.Rotation, "draw", spy)
    return found


def strata_of_all_sizes(n):
    return RNG.permutation(np.minimum(np.arange(n) ** 0.5 // 2, 6))


@pytest.mark.parametrize("null", ["renumber", "paper"])
@pytest.mark.parametrize("k", [3, 40, 200, 700])
def test_along_a_chain(windows, monkeypatch, k, null):
    monkeypatch.setattr(draws, "_STRETCH", 1040)
    labels = np.r_[np.arange(k), RNG.integers(k // 2 + 1, size=2500 - k)]
    r = fastpqa.pqa(labels, strata=strata_of_all_sizes(2500), null=null, n_resamples=9, rng=0)
    ((lanes, rows),) = windows
    if null == "renumber" and k > 64:  # Single items share one code, but are classes of their own.
        lanes = np.where(lanes == lanes.max(), -1 - np.arange(2500), lanes)
    assert rows[::9] == pytest.approx(
        np.array(naive.outcomes(lanes[::9].tolist(), null == "renumber"))
    )
    assert np.isclose(rows[:, 0], r.serial_correlation, rtol=1e-13, atol=1e-15).any()


@pytest.mark.parametrize(
    ("n", "k", "n_resamples", "lanes"), [(900, 300, 9, 64), (20_000, 4, 512, 256)]
)
def test_on_a_graph(windows, n, k, n_resamples, lanes):
    graph = fastpqa.neighbors(RNG.random((n, 2)))
    fastpqa.pqa(RNG.integers(k, size=n), graph=graph, n_resamples=n_resamples, rng=0)
    (labels, rows), (a, b) = windows[0], graph.nonzero()
    assert len(rows) == lanes
    assert np.array_equal(2 * rows[:, 0], np.sum(labels[:, a] == labels[:, b], axis=1))


@pytest.mark.parametrize(("k", "n_groups"), [(6, 3), (130, 4), (300, 2), (9, 900)])
def test_in_ties(windows, k, n_groups):
    labels, key = RNG.integers(k, size=2000), RNG.integers(n_groups, size=2000)
    r = fastpqa.pqa(labels, sort_by=key, strata=strata_of_all_sizes(2000), n_resamples=9, rng=0)
    ((lanes, rows),), groups = windows, np.unique(key[r.rows], return_inverse=True)[1]
    for labels, (rho, joins, _) in zip(lanes[::9], rows[::9], strict=True):
        assert rho == pytest.approx(naive.table_correlation(groups, labels.astype(int), True))
        assert joins == pytest.approx(r._sample.neighbours.joins(labels))


@pytest.mark.parametrize("k", [3, 900])
@pytest.mark.parametrize("rounding", [9, 1], ids=["binary", "polytomies"])
def test_the_heavy_pairs_of_a_tree_follow_all_its_pairs(windows, rounding, k):
    tree = fastpqa.linkage(RNG.normal(size=(20_000, 2)).round(rounding), rng=0)
    r = fastpqa.pqa(RNG.integers(k, size=20_000), tree=tree, n_resamples=63, rng=0)
    lanes, rows = windows[-1]
    assert isinstance(r._sample.neighbours, Hierarchy)
    whole = [r._sample.neighbours.joins(labels) for labels in lanes]
    assert np.corrcoef(whole, rows[:, 0])[0, 1] > 0.99
    assert np.std(rows) == pytest.approx(np.std(whole), rel=0.03)


@pytest.mark.parametrize("size", [40, 130, 600])
def test_draws_are_as_precise_as_independent_ones(size):
    strata = np.arange(2400) // size
    points = RNG.random((2400, 2))
    graph, errors = fastpqa.neighbors(points, within=strata), []
    for seed in range(40):
        r = fastpqa.pqa(points[:, 0] // 0.25, graph=graph, strata=strata, rng=seed)
        z = r.contiguity_null_distribution * r.contiguity_zscore / r.contiguity
        errors.append([z.mean(), z.std() - 1])
    assert np.all(np.sqrt(np.mean(np.square(errors), axis=0)) < 1.35 / np.sqrt([1000, 2000]))


def test_many_free_classes_rotate_unless_asked_not_to():
    labels = RNG.integers(1000, size=40_000)
    quick, plain = (fastpqa.pqa(labels, method=x, rng=0) for x in ("auto", "shuffle"))
    assert (quick.method, plain.method) == ("rotation", "shuffle")
    assert stats.ks_2samp(quick.null_distribution, plain.null_distribution).pvalue > 1e-3


@pytest.mark.parametrize("layout", ["order", "sort_by", "tree", "graph"])
def test_workers_change_nothing(layout):
    points, (labels, strata, donors) = RNG.random((25_000, 2)), RNG.integers(5, size=(3, 25_000))
    layouts = {
        "order": lambda: np.argsort(points[:, 0]),
        "sort_by": lambda: points[:, 0].round(1),
        "tree": lambda: fastpqa.linkage(points),
        "graph": lambda: fastpqa.neighbors(points),
    }
    settings = {layout: layouts[layout](), "strata": strata, "replicates": donors, "rng": 0}
    one, three = (fastpqa.pqa(labels, **settings, workers=x) for x in (1, 3))
    assert one.to_dict() == three.to_dict()
    assert one.mixing().equals(three.mixing())
    assert one.by_stratum().equals(three.by_stratum())
