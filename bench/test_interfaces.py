"""What it costs to reach the kernels: containers, files, the command, and the first compilation."""

import os
import signal
import subprocess
import sys
import time

import anndata
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import fastpqa
from bench import baselines
from fastpqa.cli import main

CODES = baselines.make_labels(10**6, 30)
NAMES = np.array([f"CD{i}+ cell type" for i in range(30)], object)
CONTAINERS = {
    "integers": lambda: CODES,
    "categorical": lambda: pd.Categorical.from_codes(CODES, NAMES),
    "strings": lambda: NAMES[CODES],
    "list": lambda: NAMES[CODES].tolist(),
    "polars": lambda: pl.Series(NAMES[CODES].tolist()),
    "arrow": lambda: pa.array(NAMES[CODES]),
}


def python(*arguments, **variables):
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables  # As after any installation.
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=env)


@pytest.mark.parametrize("who", [*CONTAINERS, "pandas.factorize alone"])
def test_a_million_labels(race, who):
    if who in CONTAINERS:
        assert race(fastpqa.pqa, CONTAINERS[who](), workers=1, rounds=15).n_classes == 30
    else:
        assert race(pd.factorize, NAMES[CODES], rounds=15)[1].size == 30


@pytest.mark.parametrize("who", ["call", "call and noise"])
@pytest.mark.parametrize(
    ("n", "k", "spread"), [(250, 5, 1), (5000, 200, 1), (10**6, 30, 10**4), (10**6, 10**4, 1)]
)
def test_reading_noise(race, who, n, k, spread):
    labels = baselines.make_labels(n, k, spread)
    labels[: n // 2].sort()
    name = "noise" if "noise" in who else "score"
    assert 0 < race(lambda: getattr(fastpqa.pqa(labels), name)) < 1


@pytest.mark.parametrize("who", ["fastpqa score", "import numba and pandas"])
def test_start_of_the_command(race, who):
    score = "-m", "fastpqa", "score", "examples/digits.csv", "--labels", "digit"
    arguments = score if "score" in who else ("-c", "import numba, pandas")
    assert not race(python, *arguments, rounds=9).stderr


FIRST_CALLS = {
    "the README's": ["-m", "fastpqa", "score", "examples/digits.csv", "--labels", "digit"],
    **{
        name: ["-c", f"import fastpqa, numpy as np; x = np.arange({n}); print(fastpqa.pqa({call}))"]
        for name, n, call in [
            ("short", 250, "x // 9 % 47"),
            ("a million", 10**6, "x // 9 % 47"),
            ("strata", 10**4, "x // 9 % 47, strata=x % 5"),
            ("graph", 10**4, "x * x % 47, graph=fastpqa.neighbors(np.c_[x % 100, x // 100])"),
            ("Ward's tree", 10**4, "x // 9 % 47, tree=fastpqa.linkage(np.c_[x % 100, x // 100])"),
        ]
    },
}


@pytest.mark.parametrize("who", FIRST_CALLS)
def test_first_call_ever(race, who, tmp_path):
    run = race(python, *FIRST_CALLS[who], NUMBA_CACHE_DIR=str(tmp_path), rounds=1, warm_up=list)
    assert b"noise" in run.stdout


@pytest.mark.parametrize(
    "call",
    [
        "null_distribution([999] * 9999, count)",
        "simulate(2 * 10**8, 30, 0.5, n_repeats=count, n_resamples=2)",
        "simulate(min(count * 10**6, 2 * 10**8), 3000, 0.5, n_repeats=count, n_resamples=2)",
    ],
)
def test_delay_after_ctrl_c(race, call):
    code = f"import fastpqa\nfor count in 1, 10**6: fastpqa.{call}; print()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", code], **pipes) as process:
        process.stdout.readline()
        time.sleep(1)
        assert race(
            lambda: process.send_signal(signal.SIGINT) or process.wait(), rounds=1, warm_up=list
        )


@pytest.fixture(scope="module")
def atlas(tmp_path_factory):
    """A million cells with 200 counts each: 1.6 GB."""
    n, per_cell = CODES.size, 200
    columns = np.tile(np.arange(per_cell, dtype=np.int32), n)
    counts = sparse.csr_matrix(
        (np.ones(columns.size, np.float32), columns, np.arange(n + 1) * per_cell)
    )
    obs = pd.DataFrame({"type": CONTAINERS["categorical"]()}, [f"cell{i}" for i in range(n)])
    anndata.AnnData(counts, obs).write_h5ad(path := tmp_path_factory.mktemp("atlas") / "atlas.h5ad")
    yield path
    path.unlink()


@pytest.mark.parametrize("who", ["fastpqa", "read_h5ad and plain numba"])
@pytest.mark.parametrize("start", ["same process", "new process"])
def test_one_column_of_a_large_h5ad(race, who, start, atlas):
    arguments = ["score", str(atlas), "--labels", "type"]
    code = (
        "import anndata; from bench.baselines import *\n"
        f"labels = anndata.read_h5ad({str(atlas)!r}).obs['type'].cat.codes.to_numpy()\n"
        "assert plain_numba(as_codes(labels), 1000, numba.get_num_threads()).size == 1000"
    )
    if start == "new process":
        race(
            python, *(["-m", "fastpqa", *arguments] if who == "fastpqa" else ["-c", code]), rounds=3
        )
    elif who == "fastpqa":
        assert not race(main, arguments, standalone_mode=False)
    else:
        race(exec, code, {}, rounds=3)
