"""Table 2 of Ibraheem and Al-Sarray (2025), and what "refined" makes of its networks."""

import pytest

from fastpqa import networks


@pytest.mark.parametrize(
    ("name", "method", "bic", "k"),
    [
        ("karate", "rcmm", 1517.7, 2),
        ("karate", "cmm", 1517.7, 2),
        ("karate", "spectral", 1511.9, 3),
        ("dolphins", "rcmm", 3355.5, 4),
        ("dolphins", "cmm", 3355.7, 4),
        ("football", "rcmm", 15450, 10),
        ("football", "cmm", 15450, 10),
        ("chesapeake", "cmm", 3926.2, 3),
    ],
)
def test_cells_that_any_seed_gives(published, name, method, bic, k):
    found = networks.select(published(name), method=method, criterion="bic", rng=0)
    assert (float(f"{found.scores['bic']:.5g}"), found.k) == (bic, k)


@pytest.mark.parametrize(
    ("name", "method", "bic", "k"),
    [
        ("karate", "danon", 1546.4, 4),
        ("dolphins", "danon", 3375.7, 4),
        ("dolphins", "newman", 3409.3, 4),
        ("football", "danon", 15662, 7),
        ("football", "newman", 15662, 7),
        ("chesapeake", "newman", 3929.4, 3),
    ],
)
def test_cells_that_depend_on_ties(published, name, method, bic, k):
    graph = published(name)
    runs = (networks.communities(graph, method=method, rng=seed) for seed in range(100))
    assert (bic, k) in ((float(f"{run.scores['bic']:.5g}"), run.k) for run in runs)


@pytest.mark.parametrize(
    ("name", "ceiling", "n_seeds"),
    [
        ("karate", 1505.4, 5),
        ("dolphins", 3344.5, 5),
        ("football", 15404.5, 5),
        ("chesapeake", 3798.7, 5),
        ("delaunay_n10", 81_400, 1),
    ],
)
def test_refined_beats_the_table(published, name, ceiling, n_seeds):
    graph = published(name)
    for seed in range(n_seeds):
        labels = networks.select(graph, criterion="bic", rng=seed).labels
        assert networks.bic(graph, labels) <= ceiling


@pytest.mark.parametrize(
    ("name", "k"), [("karate", 1), ("dolphins", 2), ("chesapeake", 1), ("football", 9)]
)
def test_k_by_description_length(published, name, k):
    assert networks.select(published(name), criterion="mdl", rng=0).k == k
