import io
import json
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import fastpqa
from fastpqa.cli._communities import communities
from fastpqa.networks._convex import SOLVERS
from fastpqa.networks._scores import CRITERIA
from fastpqa.networks._selection import METHODS


@pytest.fixture
def graph(tmp_path):
    """Three clear groups, saved as caves.gml and caves.txt."""
    graph = nx.connected_caveman_graph(3, 10)
    nx.set_node_attributes(graph, {node: "abc"[node // 10] for node in graph}, "cave")
    graph = nx.relabel_nodes(graph, lambda node: f"g{node}" if node else "=1+1")
    nx.write_gml(graph, tmp_path / "caves.gml")
    nx.write_edgelist(graph, tmp_path / "caves.txt")
    return graph


def test_labels_are_written_and_the_table_is_printed(run, graph):
    outcome = run("communities", "caves.gml", "--seed", 1, "--labels", "cave", "--plot", "k.svg")
    written = pd.read_csv("caves.communities.csv")
    assert written["node"].tolist() == ["'=1+1", *list(graph)[1:]]
    assert written["community"].tolist() == fastpqa.networks.select(graph, rng=1).labels.tolist()
    assert [line.split()[0] for line in outcome.stdout.splitlines() if "*" in line] == ["3"]
    assert "PQA of 30 items in 3 classes" in outcome.stdout
    assert "Modularity" in Path("k.svg").read_text()


def test_json_with_classes_from_a_table(run, graph):
    rows = [f"{node},{cave}\n" for node, cave in graph.nodes(data="cave")]
    Path("genes.csv").write_text("gene,cave\nother,a\n" + "".join(sorted(rows[:-2])))
    arguments = "--nodes", "genes.csv", "--labels", "cave", "--format", "json"
    report = json.loads(run("communities", "caves.txt", *arguments).stdout)
    assert (report["k"], report["pqa"]["n_items"], report["pqa"]["n_missing"]) == (3, 28, 2)
    assert report["pqa"]["contiguity"] == pytest.approx(1)


def test_csv_from_standard_input(run, graph):
    arguments = "-k", "2-4,6", "--method", "danon", "--format", "csv", "-o", "out.csv"
    outcome = run("communities", "-", *arguments, stdin=Path("caves.txt").read_text())
    table = pd.read_csv(io.StringIO(outcome.stdout), index_col="k")
    assert table["chosen"].to_dict() == {2: False, 3: True, 4: False, 6: False}
    assert len(pd.read_csv("out.csv")) == 30


def test_one_group_is_not_scored(run, graph):
    outcome = run("communities", "caves.gml", "-k", 1, "--labels", "cave")
    assert "no order to score" in outcome.stderr
    assert "PQA" not in outcome.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["caves.gml", "--labels", "club"], "'cave'"),
        (["caves.txt", "--labels", "cave"], "--nodes"),
        (["caves.gml", "--nodes", "caves.txt"], "--labels"),
        (["caves.gml", "-k", "5-2"], "2-10"),
        (["caves.gml", "-k", "31"], "between 1 and 30"),
        (["caves.gml", "-o", "caves.gml"], "would change the input"),
        (["caves.gml", "--plot", "k.docx"], "docx"),
        (["lost.gml"], "no file"),
    ],
)
def test_mistakes_are_explained_before_anything_is_written(run, graph, arguments, message):
    assert message in run("communities", *arguments, status=2).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["caves.gml", "caves.txt"]


def test_the_choices_are_the_librarys():
    choices = {x.name: set(getattr(x.type, "choices", ())) for x in communities.params}
    criteria = ("auto", *CRITERIA)
    for name, expected in [("method", METHODS), ("criterion", criteria), ("solver", SOLVERS)]:
        assert choices[name] == set(expected)
