import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fastpqa
from fastpqa._assess import ordering as _ordering

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "type": np.repeat(["=1+1", "[red]", "<script>"], 20),
        "batch": RNG.choice(["x", "y"], 60),
        "sample": np.arange(60) // 5,
        "time": RNG.random(60).round(6),
    }
)


@pytest.fixture(autouse=True)
def table_file(run):
    TABLE.to_csv("t.csv")
    np.save("points.npy", RNG.normal(size=(60, 2)))


def test_text_json_and_csv_agree_with_the_library(run):
    arguments = "score", "t.csv", "--labels", "type", "--strata", "batch", "--seed", 3
    expected = fastpqa.pqa(TABLE["type"], strata=TABLE["batch"], rng=3)
    assert run(*arguments).output == f"{expected}\n"
    assert json.loads(run(*arguments, "--format", "json").stdout) == expected.to_dict()
    row = pd.read_csv(io.StringIO(run(*arguments, "--format", "csv").stdout)).iloc[0]
    assert row["score"] == pytest.approx(expected.score)


def test_options_reach_the_library(run):
    output = run(
        *"score t.csv --labels type --units sample --null paper --resamples 50".split(),
        *"--seed 1 --format json".split(),
    )
    expected = fastpqa.pqa(
        TABLE["type"], units=TABLE["sample"], null="paper", n_resamples=50, rng=1
    )
    assert json.loads(output.stdout) == expected.to_dict()


def test_tables_keep_labels_as_text(run):
    arguments = "score", "t.csv", "--labels", "type", "--strata", "batch", "--table"
    assert "[red]" in run(*arguments, "classes").stdout
    assert "\n'=1+1," in run(*arguments, "classes", "--format", "csv").stdout
    assert json.loads(run(*arguments, "mixing", "--format", "json").stdout)[0]["observed"] == 1
    assert len(json.loads(run(*arguments, "strata", "--format", "json").stdout)) == 2


def test_a_long_exact_run_is_announced(run, monkeypatch):
    monkeypatch.setattr(_ordering, "expected_seconds", lambda *size: 1800)
    arguments = "score", "t.csv", "--labels", "type", "--cluster", "points.npy"
    assert "about 30 min. The linkage ward-approx" in run(*arguments).stderr
    output = run(*arguments, "--linkage", "ward-approx", "--format", "json")
    assert (json.loads(output.stdout)["linkage"], output.stderr) == ("ward-approx", "")


def test_compare(run):
    arguments = "compare t.csv --labels batch --labels type --labels time --sort-by sample".split()
    arguments += "--cluster points.npy --linkage ward --linkage single --seed 0".split()
    rows = json.loads(run(*arguments, "--format", "json").stdout)
    assert (len(rows), rows[0]["labels"], rows[0]["order"]) == (9, "type", "sample")
    assert "Not scored: time in sample, time in points.npy (ward)" in run(*arguments).stdout


def test_simulate(run):
    arguments = (
        "simulate --items 20,1e2 --classes 2..3 --noise 0.5,1 --repeats 7 --seed 0 --format csv"
    )
    rows = pd.read_csv(io.StringIO(run(*arguments.split(), "--rows").stdout))
    expected = fastpqa.simulate([20, 100], [2, 3], [0.5, 1], n_repeats=7, rng=0)
    assert rows["score"].tolist() == pytest.approx(expected["score"].tolist())
    summary = pd.read_csv(io.StringIO(run(*arguments.split()).stdout))
    assert summary["power"].tolist() == pytest.approx(fastpqa.power(expected)["power"].tolist())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score nowhere.csv", "no file 'nowhere.csv'"),
        ("score t.csv", "--labels"),
        ("score t.csv --labels time", "continuous"),
        ("score t.csv --labels type --strata type", "units"),
        ("score t.csv --labels type --resamples 0", "between 1 and"),
        ("score t.csv --labels type --sort-by time --cluster points.npy", "only one of"),
        ("score t.csv --labels type --cluster points.npy --linkage wards", "must be one of"),
        ("simulate --items 1,000 --classes 2", "Write 1000"),
        ("simulate --items 10", "n_classes"),
        ("simulate --items 10 --classes 2 --out t.csv", "Choose another file"),
        # No option is dropped in silence.
        ("score t.csv --labels a --linkage average", "need --cluster"),
        ("compare t.csv --labels a --metric cosine", "need --cluster"),
        ("score t.csv --labels a --labels b", "Give it once"),
        ("score t.csv --labels a --sort-by b --sort-by c", "Give it once"),
        ("simulate --sizes 5,5 --sizes 9,9", "Give it once"),
        ("simulate --sizes 5,5 --out -", "file name"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(run, arguments, message):
    outcome = run(*arguments.split(), status=2)
    assert message in outcome.stderr
    assert not outcome.stdout


def test_warnings_are_one_line_from_a_real_process():
    command = [sys.executable, "-m", "fastpqa", "score"]
    root = Path(fastpqa.__file__).parents[1]
    done = subprocess.run(
        command, input="T\nT\nt\nB\nB\n", capture_output=True, text=True, cwd=root
    )
    assert done.stdout.startswith("PQA of 5 items in 3 classes")
    assert done.stderr.startswith("Warning: Labels that differ only in letter case")
    assert done.stderr.count("\n") == 1


def test_lengths_that_cannot_be_scored_are_named(run):
    assert "Left out: --items 2," in run(*"simulate --items 2,50 --classes 5".split()).stderr
