"""Reading large text tables, beside pandas reading the same columns and checking nothing."""

import csv

import numpy as np
import pandas as pd
import pytest

from fastpqa.io._files import read_matrix, read_table
from fastpqa.io._request import Request

N_ROWS = 10**6
REQUESTS = {
    "labels": (Request(["type"]), {"usecols": ["type"]}),
    "sort key": (Request(["type", "time"], keys=["time"]), {"usecols": ["type", "time"]}),
    "names": (Request(["type"], with_names=True), {"usecols": [0, 1], "index_col": 0}),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("tables"), np.random.default_rng(0)
    names = pd.Index([f"AAACCTGAGC{i:08}-1" for i in range(N_ROWS)], name="cell")
    types = rng.choice([f"CD{i}+ cell" for i in range(30)], N_ROWS)
    table = pd.DataFrame({"type": types, "time": rng.random(N_ROWS)}, names)
    table = table.assign(donor="donor1", genes=rng.integers(9999, size=N_ROWS))
    table[["mito", "ribo", "doublet"]] = rng.random((N_ROWS, 3)).round(4)
    table.to_csv(folder / "plain.csv")
    table.to_csv(folder / "quoted.csv", quoting=csv.QUOTE_NONNUMERIC)
    points = rng.normal(size=(N_ROWS // 5, 30)).astype(np.float32)
    pd.DataFrame(points, names[: len(points)]).to_csv(folder / "matrix.csv")
    return folder


@pytest.mark.parametrize("who", ["fastpqa", "pandas"])
@pytest.mark.parametrize("columns", REQUESTS)
@pytest.mark.parametrize("style", ["plain", "quoted"])
def test_a_million_rows(race, folder, style, columns, who):
    path, (request, options) = folder / f"{style}.csv", REQUESTS[columns]
    if who == "fastpqa":
        table = race(read_table, path, request)
    else:
        table = race(pd.read_csv, path, **options)
    assert (len(table), table["type"].nunique()) == (N_ROWS, 30)


@pytest.mark.parametrize("who", ["fastpqa", "pandas"])
def test_a_matrix(race, folder, who):
    path = folder / "matrix.csv"
    table = race(read_matrix, path) if who == "fastpqa" else race(pd.read_csv, path, index_col=0)
    assert table.shape == (N_ROWS // 5, 30)
