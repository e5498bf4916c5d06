"""Invented files in the shapes of real ones. In sites.csv, w01 to w12 are in three habitats."""

import json
from pathlib import Path

import pytest

from fastpqa.cli._inputs import Source
from fastpqa.io.graphs import read_graph

CASES = Path(__file__).with_name("cases")
SITES = "sites.csv --labels habitat"
AS_SITES = {"n_items": 12, "n_classes": 3, "serial_correlation": 0.88157895}
AS_DISTANCES = {"n_items": 12, "serial_correlation": 0.73684211}


def in_place(line):
    return [CASES / word if (CASES / word).exists() else word for word in line.split()]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (SITES, AS_SITES),
        ("hash_headers.txt --labels HABITAT", AS_SITES),
        ("types_row.tsv --labels habitat --sort-by day", AS_SITES),
        ("commented_row.tsv --labels habitat", AS_SITES),
        ("three_header_rows.tab --labels habitat", AS_SITES),
        ("markdown.md --labels type", {"n_items": 6, "n_classes": 2}),
        ("repeated_header_one_column.csv --labels type", {"n_items": 6, "n_classes": 2}),
        ("r_names_empty_last.tsv --labels type", {"n_items": 210, "contiguity": 1}),
        ("lower_nan.csv --labels habitat", {"n_items": 10, "n_classes": 3}),
        ("excel_na.csv --labels habitat", {"n_items": 10, "n_classes": 3}),
        ("nanoseconds.csv --labels type --sort-by time", {"contiguity": 1}),
        ("tiny_numbers.csv --labels type --sort-by p", {"contiguity": 1}),
        ("ids_labels.parquet --labels type --cluster ids_matrix.parquet", {"contiguity": 1}),
        ("minus_one.parquet --labels type --missing -1", {"n_items": 8, "n_classes": 2}),
        (f"{SITES} --cluster distances.tsv", AS_DISTANCES),
        (f"{SITES} --cluster lower_triangle.phy --metric precomputed", AS_DISTANCES),
        (f"{SITES} --cluster pairs.tsv", AS_DISTANCES),
        (f"{SITES} --cluster names_last.csv --names name", {"serial_correlation": 0.40352069}),
        ("plain.ods --labels type", {"n_items": 6, "n_classes": 2}),
        (f"{SITES} --tree tree.nex", AS_SITES),
        (f"{SITES} --tree outgroup.nwk --prune", AS_SITES | {"n_missing": 0}),
        ("cells.h5mu --labels habitat", AS_SITES),
        ("na_codes.h5ad --labels habitat", {"n_items": 10, "n_classes": 3}),
        ("itol_strip.txt --no-header --labels 3 --tree tree.nwk", AS_SITES),
    ],
)
def test_scores(run, line, expected):
    result = json.loads(run("score", *in_place(line), "--seed", 0, "--format", "json").stdout)
    assert {key: result[key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("score second_header_swapped.csv --labels type", "Line 8, 'id,batch,type', looks like"),
        ("score comma_in_first_class.csv --labels type", "'c0,T cell, CD4,b0', has 4 fields"),
        ("score extra_field.csv --labels type", "Line 5, 'c3,a, x,T,', has 5 fields"),
        ("score repeated_header_one_column.csv", "a header that is repeated"),
        ("score stray_quotes.csv --labels type", "opens a quote"),
        ("score masked_dates.csv --labels habitat --sort-by when", "partial dates"),
        (f"score {SITES} --tree outgroup.nwk", "give --prune"),
        ("score cells.loom --labels habitat", "This is Loom"),
        (f"score {SITES} --tree tree.qza", "qiime tools export"),
        (f"score {SITES} --tree tree.xml", "This is phyloXML"),
        (f"score {SITES} --tree hclust.csv", "R's hclust"),
        ("score no_header.csv --labels 2", "give --no-header"),
        (f"score {SITES} --cluster portal_cluster.txt", "Column 'Zone'"),
        ("score table.gct --labels habitat", "is a row"),
        ("communities regulators.tsv --header", "give --source"),
        ("communities interactions.txt", "4: 'Official Symbol Interactor A'"),
        ("communities three_columns.txt", "give --source"),
        ("communities neighbours.graph", "This is METIS"),
    ],
)
def test_messages(run, line, message):
    assert message in run(*in_place(line), status=2).stderr


@pytest.mark.parametrize(
    ("name", "options", "size"),
    [
        ("out.bipartite", {}, (10, 12)),
        ("regulators.tsv", {"source": "3", "target": "5)regulatedName"}, (12, 31)),
        ("interactions.txt", {"source": "4", "target": "5"}, (12, 31)),
        ("three_columns.txt", {"source": "1", "target": "3"}, (12, 31)),
        ("edges_semicolon.csv", {}, (12, 31)),
        ("graph.net", {}, (12, 31)),
    ],
)
def test_graphs(name, options, size):
    graph = read_graph(CASES / name, **options)
    assert (graph.n_nodes, graph.n_edges, graph.weights) == (*size, None)


@pytest.mark.parametrize(
    ("line", "n_items"),
    [
        ("edges.txt --nodes groups.txt --labels 2 --no-header", 12),
        ("edges.txt --nodes groups.txt --labels 2", 12),
        ("defaults.graphml --labels type", 6),
    ],
)
def test_classes_of_nodes(run, line, n_items):
    output = run("communities", *in_place(line), "-k", 2, "--method", "danon", "--format", "json")
    result = json.loads(output.stdout)["pqa"]
    assert (result["n_items"], result["n_classes"]) == (n_items, 2)


@pytest.mark.parametrize(
    ("name", "column", "notes"),
    [
        ("sites.csv", "habitat", []),
        ("commented_row.tsv", "habitat", ["2 comment lines"]),
        ("three_header_rows.tab", "habitat", ["2 type rows"]),
        ("markdown.md", "type", ["1 ruled line"]),
        ("repeated_header_one_column.csv", "type", ["1 repeated header"]),
    ],
)
def test_what_was_skipped_is_counted(name, column, notes):
    path = CASES / name
    source = Source(path, [column], keys=[], joins=False, names_column=None, sheet=None, missing=())
    assert source.notes == [f"Skipped {note} in {path}." for note in notes]


def test_distances_in_compare_and_as_coordinates(run):
    line = [*in_place(f"{SITES} --cluster distances.tsv"), "--format", "json"]
    rho = json.loads(run("compare", *line).stdout)[0]["serial_correlation"]
    assert rho == pytest.approx(AS_DISTANCES["serial_correlation"])
    assert json.loads(run("score", *line, "--metric", "euclidean").stdout)["serial_correlation"] < 0
    mixed = json.loads(run("compare", *line, "--cluster", CASES / "names_last.csv").stdout)
    assert [row["serial_correlation"] for row in mixed] == pytest.approx([rho, 0.40352069])
