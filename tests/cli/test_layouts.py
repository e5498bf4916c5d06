"""Graphs, coordinates, intervals and numbers through the commands."""

import io
import json
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy.io import mmwrite

import fastpqa

RNG = np.random.default_rng(0)
CELLS = pd.DataFrame(RNG.random((300, 2)).round(5), [f"c{i}" for i in range(300)], ["x", "y"])
CELLS = CELLS.assign(
    type=np.where(CELLS["x"] + 0.2 * RNG.random(300) > 0.6, "T", "B"),
    donor=RNG.choice(list("pqrs"), 300),
    depth=np.exp(7 + 0.3 * RNG.normal(size=300) + 0.5 * CELLS["y"]).astype(int),
)
GRAPH = fastpqa.neighbors(CELLS[["x", "y"]])
EXPECTED = fastpqa.pqa(CELLS["type"], graph=GRAPH)


@pytest.fixture(autouse=True)
def files(run):
    CELLS.to_csv("cells.csv")
    CELLS[["x", "y"]].iloc[::-1].to_csv("xy.csv")
    pd.DataFrame(
        CELLS.index.to_numpy()[np.transpose(GRAPH.nonzero())], columns=["from", "to"]
    ).to_csv("edges.csv", index=False)
    mmwrite("graph.mtx", GRAPH)
    obsm = {"spatial": CELLS[["x", "y"]].to_numpy()}
    anndata.AnnData(obs=CELLS.copy(), obsm=obsm, obsp={"near": GRAPH}).write_h5ad("cells.h5ad")


def as_json(run, line):
    return json.loads(run(*line.split(), "--format", "json").stdout)


@pytest.mark.parametrize(
    "layout",
    [
        "csv --near x,y",
        "csv --near xy.csv",
        "csv --graph edges.csv",
        "csv --graph graph.mtx",
        "h5ad --graph near",
        "h5ad --near spatial",
        "h5ad --near x,y",
    ],
)
def test_every_way_to_give_a_graph(run, layout):
    found = as_json(run, f"score cells.{layout} --labels type")
    assert found["contiguity"] == pytest.approx(EXPECTED.contiguity)
    assert (found["column"], found["layout"], found["source"]) == (
        "type",
        "graph",
        layout.split()[-1],
    )


def test_the_summary_says_what_was_scored(run):
    text = run("score", "cells.h5ad", "--labels", "type").stdout
    assert "'type' in row order" in text
    assert f"fastpqa {fastpqa.__version__}" in text


def test_a_folder_gets_every_table(run):
    run(
        *"score cells.csv --labels type --near x,y --neighbors 4 --strata donor".split(),
        *"--replicates donor --out out".split(),
    )
    graph = fastpqa.neighbors(CELLS[["x", "y"]], 4, within=CELLS["donor"])
    expected = fastpqa.pqa(
        CELLS["type"], graph=graph, strata=CELLS["donor"], replicates=CELLS["donor"]
    )
    summary = json.loads(Path("out/summary.json").read_text())
    assert summary["contiguity_interval"] == list(expected.contiguity_interval)
    items = pd.read_csv("out/items.csv", index_col="item")
    assert items["margin"].to_dict() == pytest.approx(expected.by_item()["margin"].to_dict())
    assert len(pd.read_csv("out/strata-mixing.csv")) == len(pd.read_csv("out/strata.csv")) == 4
    assert "within strata ('donor')" in Path("out/methods.txt").read_text()


@pytest.mark.parametrize("suffix", ["csv", "h5ad"])
def test_counts_as_labels_are_a_question_with_two_answers(run, suffix):
    message = run("score", f"cells.{suffix}", "--labels", "depth", status=2).stderr
    assert "autocorrelation" in message
    assert "--categorical" in message
    assert as_json(run, f"score cells.{suffix} --labels depth --categorical")["n_classes"] > 200
    depth, kind = as_json(
        run, f"autocorrelation cells.{suffix} --values depth --values type --near x,y"
    )
    expected = fastpqa.autocorrelation(CELLS["depth"], graph=GRAPH)
    assert depth["zscore"] == pytest.approx(expected["zscore"].item())
    assert "neither numbers" in kind["reason"]


def test_compare_with_a_baseline(run):
    line = "compare cells.h5ad --labels type --labels donor --strata donor=type --graph near"
    line += " --cluster spatial"
    text = run(*line.split(), *"--replicates items --baseline near --format csv".split()).stdout
    table = pd.read_csv(io.StringIO(text), index_col=["labels", "order"]).sort_index()
    assert table["difference_pvalue"].notna().tolist() == [False, True, False, True]
    assert table["contiguity_within"].notna().tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--neighbors 3", "need --near"),
        ("--source a", "need --graph"),
        ("--near x,type", "not numeric: 'type'"),
        ("--near x,y --out cells.csv", "needs a folder"),
        ("--table strata-mixing", "needs --strata"),
        ("--near x,y --method table", "a graph has none"),
    ],
)
def test_bad_options(run, options, message):
    assert (
        message in run("score", "cells.csv", "--labels", "type", *options.split(), status=2).stderr
    )


def test_compare_finds_neighbours_within_each_columns_own_strata(run):
    table = as_json(
        run, "compare cells.csv --labels type --labels donor --near x,y --strata type=donor"
    )
    assert {row["labels"]: row["contiguity"] for row in table} == {
        name: as_json(run, f"score cells.csv --labels {name} --near x,y {more}")["contiguity"]
        for name, more in [("type", "--strata donor"), ("donor", "")]
    }


def test_columns_can_be_clustered(run):
    by_columns, by_file = (
        as_json(run, f"score cells.csv --labels type --cluster {x}") for x in ("x,y", "xy.csv")
    )
    assert by_columns["contiguity"] == by_file["contiguity"] > 0.5


def test_anndata_in_row_order_points_to_its_layouts(run):
    assert "--near X_pca" in as_json(run, "score cells.h5ad --labels type")["notes"][0]
    assert as_json(run, "score cells.h5ad --labels type --near spatial")["notes"] == []


def test_autocorrelation_fails_if_nothing_is_scored(run):
    assert (
        "neither numbers"
        in run(*"autocorrelation cells.csv --values type".split(), status=2).stderr
    )
