"""Each design from the call to the printed summary, beside plain Numba. Run with -s."""

import tracemalloc

import numpy as np
import pytest

import fastpqa
from bench import designs
from bench.timing import best_time, report

N = 10**6


def race(name, n, threads):
    """The lower ratio of weak and strong labels. The baseline's time is linear in its shuffles."""
    weak, strong = (designs.make(name, n, is_strong) for is_strong in (False, True))
    loop, timed = weak.plain_numba(), int(np.clip(10**8 // weak.labels.size, 10, 1000))
    theirs = best_time(lambda: loop(timed, threads)) * 1000 / timed
    return min(
        report(
            f"{name}, {n:,}, {kind}, {threads} threads",
            best_time(lambda x=x: x.ours(1000, threads)),
            theirs,
        )
        for kind, x in [("weak", weak), ("strong", strong)]
    )


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", designs.TARGETS)
def test_a_million_items(name, threads):
    assert race(name, N, threads) >= designs.TARGETS[name][0]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("name", "n"),
    [("graph", 10**5), ("graph and sections", 10**5), ("free", 10**7), ("ties and strata", 10**7)],
)
def test_other_lengths(name, n, threads):
    assert race(name, n, threads) >= designs.TARGETS[name][0]


@pytest.mark.parametrize("is_strong", [False, True])
@pytest.mark.parametrize("n_donors", [8, 300])
@pytest.mark.parametrize(
    "name", ["free", "40 strata", "ties", "tree", "tree and strata", "graph", "graph and sections"]
)
def test_an_interval_at_most_triples_the_call(name, n_donors, is_strong):
    design = designs.make(name, N, is_strong)
    more = design._replace(arguments=design.arguments | {"replicates": designs.groups(N, n_donors)})
    without, with_them = (best_time(lambda x=x: x.ours(1000, 2), 0.7) for x in (design, more))
    assert report(f"{name}, {n_donors} donors, strong {is_strong}", without, with_them) <= 3


@pytest.mark.parametrize("name", ["free", "ties", "tree", "graph", "clonotypes"])
def test_by_item_takes_under_a_second(name):
    labels, arguments = designs.make(name, N, True)
    seconds = best_time(fastpqa.pqa(labels, **arguments).by_item)
    print(f"\nby_item, {name}: {seconds:.2f} s")
    assert seconds < 1


def test_by_stratum_costs_about_one_more_call():
    labels, strata = designs.clonotypes(N), designs.groups(N, 300)
    call = best_time(lambda: str(fastpqa.pqa(labels, strata=strata)))
    both = best_time(lambda: fastpqa.pqa(labels, strata=strata).by_stratum())
    assert report("a call, and one with by_stratum", call, both) <= 3


def test_ten_million_cells_take_at_most_twice_the_matrix():
    design = designs.make("graph", 10**7, False)
    graph = design.arguments["graph"]
    seconds = best_time(lambda: design.ours(1000, 2))
    tracemalloc.start()
    design.ours(1000, 2)
    share = tracemalloc.get_traced_memory()[1] / (graph.data.nbytes + graph.indices.nbytes)
    tracemalloc.stop()
    print(f"\n1e7 cells: {seconds:.1f} s, and {share:.2f} times the matrix")
    assert share <= 2
