import numpy as np
import pytest
from distributed import Client, LocalCluster

import fastpqa
from bench.baselines import as_codes, make_labels, plain_numba, planted_vectors
from bench.designs import SPREAD
from bench.timing import best_time, report

THREADS = pytest.mark.parametrize("threads", [1, 2])
WHO = pytest.mark.parametrize("who", ["fastpqa", "plain numba"])


@WHO
@THREADS
def test_the_papers_grid(race, who, threads):
    cells = [(n, k) for n in range(4, 101) for k in range(2, n)]
    if who == "fastpqa":
        rows = race(fastpqa.simulate, range(4, 101), range(2, 100), 0, n_repeats=1, workers=threads)
    else:
        vectors = [as_codes(np.arange(n) * k // n) for n, k in cells]
        rows = race(lambda: [plain_numba(codes, 1000, threads) for codes in vectors])
    assert len(rows) == len(cells)


@THREADS
@pytest.mark.parametrize(
    ("n", "noise", "floor"),
    [
        (10**6, 1, 150),
        (1000, 1, 5),
        *((10**6, x, 15) for x in (0.25, 0.5, 0.75)),
        (10**7, 0.5, 100),
    ],
)
def test_against_a_loop_that_shares_its_null(n, noise, floor, threads):
    codes, n_repeats = np.sort(as_codes(make_labels(n, 30, SPREAD))), 5000 if n > 1000 else 50_000
    timed = min(n_repeats, 10**8 // n)

    def ours():
        table = fastpqa.simulate(
            sizes=np.bincount(codes), noise=noise, n_repeats=n_repeats, workers=threads
        )
        return str(fastpqa.power(table))

    null = best_time(lambda: plain_numba(codes, timed, threads)) * 1000 / timed
    vectors = best_time(lambda: planted_vectors(codes, noise, timed, threads)) * n_repeats / timed
    assert (
        report(f"{n:,} items, noise {noise}, {threads} threads", best_time(ours), null + vectors)
        >= floor
    )


@pytest.mark.parametrize("who", [1, 2], ids=["one worker", "two workers"])
def test_dask_on_a_minutes_work(race, who):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=who, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        grid = [20_000, 50_000], [100, 300]
        rows = race(
            fastpqa.simulate,
            *grid,
            n_repeats=20_000,
            executor=client,
            rounds=1,
            warm_up=lambda: client.run(lambda: fastpqa.simulate(*grid, n_repeats=2).size),
        )
    assert len(rows) == 400_000
