import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import fastpqa

RNG = np.random.default_rng(0)
POINTS = RNG.random((400, 2))
GRAPH = fastpqa.neighbors(POINTS)
DEPTH = POINTS[:, 0] + RNG.normal(size=400)


def test_every_container_gives_the_same_row():
    stages = np.digitize(DEPTH, [0, 0.5, 1])
    columns = {
        "numbers": stages,
        "list": stages.tolist(),
        "nullable": pd.array(stages, "Int64"),
        "huge": 1e300 + 1e299 * stages,
        "dates": pd.to_datetime(stages, unit="D"),
        "ordered": pd.Categorical.from_codes(
            np.minimum(2 * stages, 4) + (stages == 3), list("fedcba"), ordered=True
        ),
    }
    table = fastpqa.autocorrelation(columns, graph=GRAPH, rng=0)
    assert table["zscore"].tolist() == pytest.approx([table["zscore"]["numbers"]] * 6)


def test_missing_values_are_dropped_for_each_column_and_constants_get_a_reason():
    kept = np.flatnonzero(POINTS[:, 1] < 0.7)
    frame = pd.DataFrame(
        {
            "all": DEPTH,
            "some": np.where(POINTS[:, 1] < 0.7, DEPTH, np.nan),
            "one": 1,
            "none": np.nan,
        }
    )
    table = fastpqa.autocorrelation(frame, graph=GRAPH, rng=0)
    alone = fastpqa.autocorrelation(DEPTH[kept], graph=GRAPH[kept][:, kept], rng=0)
    assert table["autocorrelation"]["some"] == pytest.approx(alone["autocorrelation"].item())
    assert table["n_items"].tolist() == [400, kept.size, 400, 0]
    assert table["reason"].tolist() == [
        "",
        "",
        "The values are constant.",
        "Too few neighbours have values.",
    ]


def test_one_real_gene_among_many_passes_the_floor():
    genes = np.column_stack([DEPTH + 2 * POINTS[:, 0], RNG.poisson(0.2, (400, 200))])
    one, three = (fastpqa.autocorrelation(genes, graph=GRAPH, rng=0, workers=x) for x in (1, 3))
    assert one.equals(three)
    assert one["qvalue"][0] <= 0.01 < 0.05 < one["qvalue"][1:].min()


def test_a_sparse_matrix_is_never_dense_as_a_whole():
    genes = sparse.random_array((20_000, 300), density=0.002, format="csr", rng=0)
    fastpqa.autocorrelation(genes[:, :2], n_resamples=9)
    tracemalloc.start()
    table = fastpqa.autocorrelation(genes, n_resamples=99, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 300 * 8 / 5
    dense = fastpqa.autocorrelation(genes[:, [7]].toarray())
    assert table["zscore"][7] == pytest.approx(dense["zscore"].item())


def test_a_polytomy_of_many_leaves_is_counted_as_a_group():
    groups = RNG.integers(5, size=3000)
    values = RNG.normal(size=3000) + 0.05 * groups
    row = fastpqa.autocorrelation(
        values, sort_by=groups.astype(str), strata=np.arange(3000) % 2, rng=0
    )
    exact = fastpqa.autocorrelation(values, sort_by=groups.astype(str), rng=0)
    assert row["zscore"].item() == pytest.approx(exact["zscore"].item(), rel=0.12)
