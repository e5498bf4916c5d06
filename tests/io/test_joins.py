"""A table of labels with a second file: a matrix to cluster, an order or a linkage matrix."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import fastpqa

RNG = np.random.default_rng(0)
NAMES = [f"AAAC-{i}" for i in range(30)]
LABELS = pd.Series(RNG.choice(list("ABC"), 30), NAMES, name="type")
POINTS = pd.DataFrame(RNG.normal(size=(30, 3)).round(4), NAMES, list("xyz"))
MIXED = POINTS.sample(frac=1, random_state=0)
ORDER = RNG.permutation(30)


@pytest.fixture
def rho(run):
    LABELS.to_csv("meta.csv", index_label="cell")

    def rho(option, content, *others, name="other.txt", status=0):
        if content is not None:
            Path(name).write_text(content)
        arguments = "--labels", "type", option, name, "--format", "json", *others
        outcome = run("score", "meta.csv", *arguments, status=status)
        return outcome.stderr if status else json.loads(outcome.stdout)["serial_correlation"]

    return rho


def lines(values, head=""):
    return head + "".join(f"{value}\n" for value in values)


@pytest.mark.parametrize(
    "text",
    [
        MIXED.to_csv(),
        MIXED.to_csv(header=False),
        MIXED.reset_index().to_csv(),
        MIXED.to_csv(sep=";", decimal=",", index_label="cell"),
        MIXED.to_csv(sep=" ", index_label=False, quoting=2),
        MIXED.set_axis(range(3), axis=1).to_csv(),
        MIXED.set_axis(range(3), axis=1).to_csv(index_label="cell"),
        "UMAP of run 3\n\n" + MIXED.to_csv(sep="\t"),
        "UMAP of run 3,,,\n" + MIXED.set_axis(range(3), axis=1).to_csv(),
        MIXED.set_axis([0, 30, 60], axis=1).to_csv(index_label="gene"),
        POINTS.to_csv(index=False),
        "UMAP of run 3,,\n" + POINTS.to_csv(index=False, header=False),
        "# " + POINTS.to_csv(index=False, sep=" "),
        POINTS.reset_index(drop=True).to_csv(header=False),
        POINTS.to_csv(index=False, header=False),
        POINTS.to_csv(index=False, header=False, sep=" "),
        POINTS.to_string(index=False),
        POINTS.set_axis(range(3), axis=1).to_csv(index=False),
        POINTS.reset_index(drop=True).to_csv(),
        POINTS.set_axis(range(1, 31)).to_csv(quoting=2),
    ],
)
def test_every_spelling_of_a_matrix(rho, text):
    assert (
        rho("--cluster", text)
        == fastpqa.pqa(LABELS, tree=fastpqa.linkage(POINTS)).serial_correlation
    )


def test_binary_matrices_and_linkage_files(rho):
    matrix = fastpqa.linkage(POINTS)
    np.save("points.npy", POINTS)
    np.save("tree.npy", matrix)
    np.savetxt("tree.txt", matrix)
    pd.DataFrame(matrix).to_csv("tree.csv")
    pd.DataFrame(matrix, columns=list("abhn")).to_csv("tree.tsv", index=False, float_format="%g")
    MIXED.to_parquet("points.parquet")
    POINTS.reset_index(drop=True).reset_index().to_parquet("points.pq")
    MIXED.to_excel("points.xlsx")
    rhos = [rho("--cluster", None, name=f"points.{x}") for x in ("npy", "parquet", "pq", "xlsx")]
    rhos += [rho("--tree", None, name=f"tree.{x}") for x in ("npy", "txt", "csv", "tsv")]
    assert set(rhos) == {fastpqa.pqa(LABELS, tree=matrix).serial_correlation}


def test_extra_rows_in_the_metadata_are_left_out(rho):
    expected = fastpqa.pqa(LABELS[:20], tree=fastpqa.linkage(POINTS[:20]))
    assert rho("--cluster", POINTS[:20].to_csv()) == expected.serial_correlation
    assert rho("--order", lines(NAMES[:20])) == fastpqa.pqa(LABELS[:20]).serial_correlation


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (POINTS.to_csv().replace("AAAC-", "AAAC."), "30 of the 30 names"),
        (POINTS.to_csv().replace("AAAC-", "AAAC."), "check.names"),
        (POINTS.to_csv().replace("AAAC-2,", "AAAC-1,"), "repeats 1 name: 'AAAC-1'"),
        (POINTS.mask(POINTS.iloc[7, 0] == POINTS).to_csv(), "AAAC-7"),
        (POINTS.mask(POINTS.iloc[0, 0] == POINTS).to_csv(na_rep="n/a"), "but has 'n/a'"),
        (POINTS[1:].reindex(NAMES).to_csv(), "AAAC-0"),
        (POINTS[1:].reindex(NAMES).to_csv(na_rep="NA"), "AAAC-0"),
        (pd.DataFrame({"a": "1,200", "b": 950}, NAMES).to_csv(), "decimals or thousands"),
        (POINTS.assign(kind="T").to_csv(), "Column 'kind' should hold numbers"),
        (POINTS[:9].to_csv(index=False), "9 items in the matrix"),
    ],
)
def test_matrices_that_do_not_join(rho, text, message):
    assert message in rho("--cluster", text, status=2)


@pytest.mark.parametrize(
    "text",
    [
        lines(ORDER),
        lines(ORDER + 1),
        lines(ORDER + 1, "x\n"),
        lines(f"{x:e}" for x in ORDER),
        lines(" ".join(map(str, row)) for row in ORDER.reshape(-1, 5) + 1),
        pd.Series(ORDER + 1, range(1, 31), name="x").to_csv(quoting=2),
        pd.Series(ORDER + 1, map(str, range(1, 31)), name="x").to_csv(
            quoting=2, sep=" ", index_label=False
        ),
        pd.Series(ORDER).to_csv(),
        pd.Series(ORDER).to_csv(index=False),
        lines(LABELS.index[ORDER]),
        lines(LABELS.index[ORDER], "anything\n"),
        pd.Series(LABELS.index[ORDER], name="x").to_csv(quoting=2),
        pd.Series(ORDER, name="leaves").to_csv(),
        pd.Series(LABELS.index[ORDER], name="obs_names").to_csv(),
        pd.Series(LABELS.index[ORDER]).to_csv(header=False),
        pd.Series(LABELS.index[ORDER], range(1, 31), name="cell").to_csv(index_label="rank"),
        pd.Series(range(30), LABELS.index[ORDER], name="rank").to_csv(),
        POINTS.iloc[ORDER].reset_index().to_csv(),
        POINTS.iloc[ORDER].to_csv(),
        POINTS.iloc[ORDER].to_csv(index_label="cell"),
    ],
)
def test_every_spelling_of_an_order(rho, text):
    assert rho("--order", text) == fastpqa.pqa(LABELS, order=ORDER).serial_correlation


@pytest.mark.parametrize("items", [NAMES, range(30)])
def test_a_table_of_ranks_is_not_an_order(rho, items):
    text = pd.Series(ORDER, items, name="order").to_csv(index_label="item")
    assert "--sort-by" in rho("--order", text, status=2)


def test_an_order_on_one_line(rho):
    assert "a line of its own" in rho("--order", ",".join(NAMES), status=2)


def test_a_format_that_an_option_does_not_take(rho):
    assert "Save the data as text" in rho("--order", "", name="order.parquet", status=2)


def test_numbers_that_could_be_names_or_positions(rho):
    LABELS.set_axis(range(1, 31)).to_csv("meta.csv")
    assert rho("--order", lines(ORDER + 1)) == fastpqa.pqa(LABELS, order=ORDER).serial_correlation
    LABELS.set_axis(range(30, 0, -1)).to_csv("meta.csv")
    assert "positions or item names" in rho("--order", lines(ORDER + 1), status=2)


def test_names_chooses_the_column_to_join_by(rho):
    LABELS.rename_axis("barcode").reset_index().assign(n=range(30))[
        ["n", "type", "barcode"]
    ].to_csv("meta.csv", index=False)
    assert "--names" in rho("--cluster", MIXED.to_csv(), status=2)
    expected = fastpqa.pqa(LABELS, tree=fastpqa.linkage(POINTS)).serial_correlation
    assert rho("--cluster", MIXED.to_csv(), "--names", "barcode") == expected


def test_a_name_that_ends_like_a_title_keeps_its_row(rho):
    names = ["myeloid", *NAMES[1:]]
    LABELS.set_axis(names).to_csv("meta.csv")
    expected = fastpqa.pqa(LABELS, tree=fastpqa.linkage(POINTS)).serial_correlation
    assert rho("--cluster", POINTS.set_axis(names).to_csv(header=False)) == expected


def test_names_that_go_unused_get_a_warning(run):
    LABELS.to_csv("meta.csv", index=False)
    MIXED.to_csv("points.csv")
    assert "matched by position" in run("score", "meta.csv", "--cluster", "points.csv").stderr


def test_accents_match_however_they_are_stored(rho):
    names = [f"Mu\u0308ller{i}" for i in range(30)]
    LABELS.set_axis(names).to_csv("meta.csv")
    assert (
        rho("--tree", "(" * 29 + f"{names[0]},{'),'.join(names[1:])});")
        == fastpqa.pqa(LABELS).serial_correlation
    )


def test_real_files_in_different_row_orders(run, shared_data):
    meta, coords = (shared_data / f"cellbrowser_{x}.tsv" for x in ("meta", "tsne.coords"))
    labels, points = (pd.read_csv(path, sep="\t", index_col=0) for path in (meta, coords))
    expected = fastpqa.pqa(
        labels["WGCNAcluster"][points.index], tree=fastpqa.linkage(points, rng=0), rng=0
    )
    output = run(
        "score",
        meta,
        "--labels",
        "WGCNAcluster",
        "--cluster",
        coords,
        "--seed",
        0,
        "--format",
        "json",
    )
    assert json.loads(output.stdout) == expected.to_dict() | {"source": str(coords)}


DISTANCES = pd.DataFrame(squareform(pdist(MIXED)), MIXED.index, MIXED.index)


def phylip(part, wrap=99):
    rows = (part(list(map(str, row)), i) for i, row in enumerate(DISTANCES.to_numpy()))
    cells = ([x + "\n" * (j % wrap == wrap - 1) for j, x in enumerate(row)] for row in rows)
    return lines((" ".join([x, *row]) for x, row in zip(MIXED.index, cells, strict=True)), " 30\n")


@pytest.mark.parametrize(
    "text",
    [
        DISTANCES[NAMES].to_csv(),
        DISTANCES.to_csv(sep="\t", index_label="snp-dists 0.8.2"),
        DISTANCES.to_csv(sep="\t", index_label="#query"),
        DISTANCES.rename(columns=lambda name: name.replace("-", ".")).to_csv(),
        DISTANCES.to_csv(index=False),
        DISTANCES.loc[NAMES, NAMES].to_csv(index=False, header=False),
        DISTANCES.where(np.tri(30, dtype=bool)).to_csv(),
        DISTANCES.stack().to_csv(),
        DISTANCES.stack().to_csv(sep=";", decimal=",", header=False),
        phylip(lambda row, i: row, wrap=7),
        phylip(lambda row, i: row[:i]),
        phylip(lambda row, i: row[: i + 1]),
        phylip(lambda row, i: row[i + 1 :]),
    ],
    ids=lambda text: text[:20],
)
def test_every_spelling_of_distances(rho, text):
    tree = fastpqa.linkage(DISTANCES, metric="precomputed")
    assert rho("--cluster", text) == fastpqa.pqa(LABELS, tree=tree).serial_correlation


def test_distances_that_are_not_whole(rho):
    assert "cut short" in rho("--cluster", phylip(lambda row, i: row)[:-99], status=2)
    assert "29 rows and 30 columns" in rho("--cluster", DISTANCES[:-1].to_csv(), status=2)
    assert "lists pairs" in rho("--cluster", (1 - DISTANCES).stack().to_csv(), status=2)


def test_tiny_coordinates_keep_their_digits(rho):
    expected = fastpqa.pqa(LABELS, tree=fastpqa.linkage(POINTS)).serial_correlation
    assert rho("--cluster", (MIXED * 1e-20).to_csv(float_format="%.25f")) == expected


def test_whole_numbers_under_the_title_of_the_names_are_names(rho):
    counts = (POINTS * 10**4).astype(int).set_axis(range(100, 130))
    LABELS.set_axis(counts.index).to_csv("meta.csv", index_label="plot")
    expected = fastpqa.pqa(LABELS.to_numpy(), tree=fastpqa.linkage(counts.to_numpy()))
    assert rho("--cluster", counts[::-1].to_csv(index_label="plot")) == expected.serial_correlation


def test_consecutive_ids_of_labels_in_parquet(run):
    ids = pd.RangeIndex(101, 131, name="id")
    LABELS.set_axis(ids).to_frame().to_parquet("meta.parquet")
    POINTS.set_axis(ids)[::-1].to_csv("points.csv")
    output = run("score", "meta.parquet", "--cluster", "points.csv", "--format", "json")
    expected = fastpqa.pqa(LABELS, tree=fastpqa.linkage(POINTS)).serial_correlation
    assert json.loads(output.stdout)["serial_correlation"] == expected
