"""Exact Ward against SciPy, and against the definition where ties leave a choice."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist

from fastpqa.order._ward import exact
from fastpqa.order.linkage import linkage


def noise(n, d, seed=0):
    return np.random.default_rng(seed).normal(size=(n, d))


def blobs(n, d, seed=0):
    return 4 * noise(12, d, seed + 1)[np.arange(n) % 12] + noise(n, d, seed)


def assert_same_merges(ours, theirs, rtol=1e-9):
    np.testing.assert_array_equal(np.sort(ours[:, :2]), theirs[:, :2])
    np.testing.assert_allclose(ours[:, 2:], theirs[:, 2:], rtol=rtol)


def assert_greedy(X, matrix):
    """Every merge costs what its height says, and no other pair would have cost less."""
    hierarchy.is_valid_linkage(matrix, throw=True)
    members = {item: [item] for item in range(len(X))}
    for node, (left, right, height, count) in enumerate(matrix, len(X)):
        names = list(members)
        centres = np.array([X[rows].mean(axis=0) for rows in members.values()])
        sizes = np.array([len(rows) for rows in members.values()])
        heights = cdist(centres, centres) * np.sqrt(2 / np.add.outer(1 / sizes, 1 / sizes))
        np.fill_diagonal(heights, np.inf)
        assert height == pytest.approx(heights[names.index(left), names.index(right)], abs=1e-9)
        assert height == pytest.approx(heights.min(), abs=1e-9)
        members[node] = members.pop(left) + members.pop(right)
        assert count == len(members[node])


@pytest.mark.parametrize("make", [noise, blobs])
@pytest.mark.parametrize(
    "shape", [(2, 1), (3, 2), (33, 5), (2000, 1), (3000, 2), (2000, 7), (2000, 50), (300, 2000)]
)
def test_merges_are_scipys(make, shape):
    X = make(*shape)
    assert_same_merges(linkage(X), hierarchy.ward(X))


@pytest.mark.parametrize("seed", range(40))
def test_merges_are_scipys_on_heavy_tails_and_uneven_columns(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.integers(2, 700), rng.integers(1, 40)
    X = rng.standard_cauchy((n, d)) * 10 ** rng.uniform(-3, 3, d)
    assert_same_merges(linkage(X), hierarchy.ward(X))


@pytest.mark.parametrize("offset", [1e9, -1e9])
def test_an_offset_costs_no_precision(offset):
    X = blobs(800, 5) + offset
    assert_same_merges(linkage(X), hierarchy.ward(X))


@pytest.mark.parametrize("scale", [2.0**-900, 1e-40, 1e40, 2.0**900])
def test_scale_changes_only_the_heights(scale):
    X = blobs(500, 4)
    assert_same_merges(linkage(X * scale) / [1, 1, scale, 1], hierarchy.ward(X))


@pytest.mark.parametrize(("scale", "shift"), [(1, 1e4), (1, 1e7), (1e-20, 0), (1e30, 0)])
@pytest.mark.parametrize("may_widen", [True, False])
def test_groups_that_float32_cannot_resolve(scale, shift, may_widen, monkeypatch):
    if not may_widen:
        monkeypatch.setattr(exact, "_float32_is_too_coarse", lambda *arguments: False)
    X = np.vstack([noise(600, 3), noise(600, 3, seed=1) * scale + shift])
    assert_same_merges(linkage(X), hierarchy.ward(X), rtol=1e-6)


def test_near_ties_are_settled_in_float64():
    grid = np.indices((25, 25)).reshape(2, -1).T
    X = grid + 1e-8 * noise(*grid.shape)
    ours, theirs = linkage(X), hierarchy.ward(X)
    np.testing.assert_allclose(hierarchy.cophenet(ours), hierarchy.cophenet(theirs), rtol=1e-12)


@pytest.mark.parametrize("X", [np.arange(1500.0) ** 2.1, 1.1 ** np.arange(1500)])
def test_chains(X):
    assert_same_merges(linkage(X[:, None]), hierarchy.ward(X[:, None]))


@pytest.mark.parametrize(
    "X",
    [
        np.ones((9, 3)),
        np.eye(70),
        np.arange(100.0)[:, None],
        np.indices((17, 17)).reshape(2, -1).T,
        noise(150, 12) > 1,
        noise(20, 3)[np.random.default_rng(0).integers(20, size=100)],
    ],
    ids=["one point", "simplex", "line", "grid", "binary", "copies"],
)
def test_ties_give_one_of_the_right_trees(X):
    assert_greedy(X, linkage(X))


def test_many_copies_make_a_shallow_tree():
    matrix = linkage(np.zeros((4096, 2)))
    depth = np.zeros(2 * 4096 - 1, int)
    for node, children in enumerate(matrix[:, :2].astype(int), 4096):
        depth[node] = 1 + depth[children].max()
    assert depth[-1] == 12


@pytest.mark.parametrize("X", [blobs(6000, 50), noise(5000, 60) > 1], ids=["blobs", "ties"])
def test_workers_change_nothing(X):
    np.testing.assert_array_equal(linkage(X, rng=0, workers=1), linkage(X, rng=0, workers=3))


def test_a_huge_stand_in_for_missing_is_named():
    X = noise(50, 2)
    X[7, 1] = 1e300
    with pytest.raises(ValueError, match=r"usual ones in 1 of 50 items \(counting from 0: 7\)"):
        linkage(X)


def test_heights_that_overflow_are_refused():
    with pytest.raises(ValueError, match="overflow"):
        linkage([[-1.7e308], [1.7e308]])


def test_an_older_processor_builds_the_same_trees():
    script = """
import zlib, numpy as np, fastpqa
from fastpqa.order._ward import approximate
tied = np.random.default_rng(0).integers(3, size=(1500, 43)) / 10
approximate._SMALL_BIN = approximate._LARGE_BIN = 400
for X in (tied, tied[:, :7]):
    print(*(zlib.crc32(fastpqa.linkage(X, m, rng=0)) for m in ("ward", "ward-approx")))
"""
    extensions = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    older = {"NUMBA_CPU_NAME": "generic", "NPY_DISABLE_CPU_FEATURES": " ".join(extensions)}
    here, there = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | x, text=True)
        for x in ({}, older)
    )
    assert len(set(here.split())) == 4
    assert there == here
