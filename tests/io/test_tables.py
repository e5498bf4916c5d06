import gzip
import json
import re
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import fastpqa
from tests.naive import numbers_of

TABLE = pd.DataFrame(
    {
        "cell": [f"c{i}" for i in range(10)],
        "type": [
            "Müller",
            "B, naive",
            "Müller",
            None,
            "None",
            "B, naive",
            "01",
            "1.0",
            "01",
            "None",
        ],
        "time": [0.5, 2.25, 1.0, 3.0, 10.5, 2.5, 7.0, 8.0, 9.0, 11.0],
    }
)
CSV = TABLE.to_csv(index=False)
ORDER = "\n".join(TABLE.sort_values("time")["cell"])
EUROPEAN = TABLE.to_csv(index=False, sep=";", decimal=",")
R_STYLE = {"quoting": 2, "na_rep": "NA"}
SPELLINGS = {
    "clean": CSV,
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "semicolons and decimal commas": EUROPEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "BOM": CSV.encode("utf-8-sig"),
    "UTF-16": TABLE.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "Windows-1252": CSV.encode("cp1252"),
    "CR": CSV.replace("\n", "\r"),
    "CRLF": CSV.replace("\n", "\r\n"),
    "no last newline": CSV.strip(),
    "title rows": "Cell types, by hand\n\nExported 2024,,\n" + CSV,
    "a title that is a column's name": "type\n" + CSV,
    "a padded title that is a column's name": "type,,\n" + CSV,
    "the Single Cell Portal": CSV.replace("time\n", "time\nTYPE,group,numeric\n"),
    "names last": TABLE.iloc[:, ::-1].to_csv(index=False),
    "notes that end in a line break": TABLE.assign(note="a\n").to_csv(index=False),
    "blank rows": CSV.replace("\nc3", "\n\n,,\n  \nc3") + ",,\n\n",
    "repeated header": CSV.replace("\nc3", "\ncell,type,time\nc3"),
    "repeated BOM": "\ufeff" + CSV.replace("\nc3", "\n\ufeffcell,type,time\nc3"),
    "header case and spaces": CSV.replace("cell,type,time", " Cell , TYPE ,Time"),
    "spaces around cells": TABLE.to_csv(index=False, sep="\t").replace("\t", " \t "),
    "decomposed accents": CSV.replace("ü", "u\u0308", 1),
    "R's write.csv": TABLE.set_index("cell").to_csv(index_label="", **R_STYLE),
    "R's write.table": TABLE.set_index("cell").to_csv(sep=" ", index_label=False, **R_STYLE),
    "short header": TABLE.set_index("cell").to_csv(sep="\t", index_label=False),
    "unnamed columns": "".join(f",{line},,\n" for line in CSV.splitlines()),
    "trailing delimiters": CSV.replace("\n", ",\n").replace("time,", "time"),
}


@pytest.fixture(scope="module")
def by_time():
    return numbers_of(fastpqa.pqa(TABLE["type"], sort_by=TABLE["time"], rng=0).to_dict())


def save(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def figures(run, *arguments, **settings):
    output = run("score", *arguments, "--seed", 0, "--format", "json", **settings)
    return numbers_of(json.loads(output.stdout))


def test_a_gzipped_table_gives_the_same_answer(run):
    packed, plain = save("t.csv.GZ", gzip.compress(CSV.encode())), save("t.csv", CSV)
    assert figures(run, packed, "--labels", "type") == figures(run, plain, "--labels", "type")


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_of_a_table_gives_the_same_answer(run, by_time, name):
    path = save("t.csv", SPELLINGS[name])
    order = save("order.txt", ORDER)
    assert (by_time["n_classes"], by_time["n_missing"]) == (5, 1)
    assert figures(run, path, "--labels", "type", "--sort-by", "time") == by_time
    assert figures(run, path, "--labels", "type", "--order", order) == by_time
    assert "Müller" in run("score", path, "--labels", "type", "--table", "classes").stdout


def test_workbooks_and_parquet(run, by_time):
    order = save("order.txt", ORDER)
    with pd.ExcelWriter("t.xlsx") as workbook:
        pd.DataFrame({"About": ["notes"]}).to_excel(workbook, sheet_name="read me")
        TABLE.to_excel(workbook, sheet_name="cells", startrow=2, startcol=1, index=False)
    TABLE.to_parquet("plain.parquet")
    TABLE.set_index("cell").to_parquet("indexed.parquet")
    for path in ("t.xlsx", "plain.parquet", "indexed.parquet"):
        assert figures(run, path, "--labels", "Type", "--sort-by", "time") == by_time
        assert figures(run, path, "--labels", "type", "--order", order) == by_time


def test_two_fitting_sheets_need_a_choice(run):
    with pd.ExcelWriter("t.xlsx") as workbook:
        pd.DataFrame({"type": [1, 1, "1", 2, 2]}).to_excel(workbook, sheet_name="a")
        TABLE.to_excel(workbook, sheet_name="b")
    assert "--sheet" in run("score", "t.xlsx", "--labels", "type", status=2).stderr
    assert figures(run, "t.xlsx", "--labels", "type", "--sheet", "a")["n_classes"] == 2


def test_a_list_in_a_workbook(run):
    labels = pd.DataFrame({"type": list("AABBB")})
    labels.to_excel("t.xlsx", startrow=2, index=False)
    assert figures(run, "t.xlsx") == numbers_of(fastpqa.pqa(labels["type"], rng=0).to_dict())
    with pd.ExcelWriter("t.xlsx", mode="a") as workbook:
        labels[1:].to_excel(workbook, sheet_name="other", index=False)
    assert "--sheet" in run("score", "t.xlsx", status=2).stderr


def test_a_header_merged_down_two_rows_is_no_label(run):
    workbook = openpyxl.Workbook()
    for row in [["type", "UMAP"], [None, "x", "y"], *([label, 0.5, 1.5] for label in "AABB")]:
        workbook.active.append(row)
    workbook.active.merge_cells("A1:A2")
    workbook.save("t.xlsx")
    assert figures(run, "t.xlsx", "--labels", "type")["n_items"] == 4


def test_merged_cells_label_every_row_they_cover(run):
    table = pd.DataFrame({"type": list("AAABB"), "cell": list("vwxyz"), "n": 1})
    table.set_index(["type", "cell"]).to_excel("t.xlsx", startrow=1, startcol=2, merge_cells=True)
    result = figures(run, "t.xlsx", "--labels", "type")
    assert (result["n_items"], result["contiguity"]) == (5, 1)


def test_missing_replaces_the_list(run):
    path = save("t.csv", "id,type\n1,NA\n2,NA\n3,?\n4,B\n5,B\n6,\n")
    result = figures(run, path, "--labels", "type", "--missing", "?", "--missing", "")
    assert (result["n_classes"], result["n_missing"]) == (2, 2)
    pd.DataFrame({"type": [1, 1, -1, 2, 2, -1]}).to_parquet("t.parquet")
    result = figures(run, "t.parquet", "--labels", "type", "--missing", "-1")
    assert (result["n_classes"], result["n_missing"]) == (2, 2)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("cell,type\na,T\nb,T\nc,NK\nd,B\ne,NK\nf,B\n", "NK"),
        ("cell,type\na,1\nb,2\nc,1\nd,3\ne,3\nf,1\n", "2"),
        ("type\nT\nNK\nNK\nT\nB\nB\n", "NK"),
        ("id\tcell type\na\tCD4 T\nb\tCD8 T\nc\tnaive B\nd\tplasma B\n", "type"),
    ],
)
def test_a_value_or_half_a_name_is_not_a_column(run, text, column):
    assert "no column" in run("score", "-", "--labels", column, stdin=text, status=2).stderr


@pytest.mark.parametrize("gap", [" ", ", "])
def test_a_lone_column_is_not_split(run, gap):
    labels = [gap.join(x) for x in [("CD4", "T"), ("CD8", "T"), ("naive", "B")] * 2]
    result = figures(run, "-", "--labels", "type", stdin="\n".join(["type", *labels]))
    assert result == numbers_of(fastpqa.pqa(labels, rng=0).to_dict())


def test_a_table_without_a_header(run, by_time):
    path = save("t.tsv", TABLE.to_csv(index=False, header=False, sep="\t"))
    assert "--no-header" in run("score", path, status=2).stderr
    assert figures(run, path, "--no-header", "--labels", 2, "--sort-by", 3) == by_time


@pytest.mark.parametrize(
    "text",
    [
        "T, naive\nT, naive\nB cell\nNA\nB cell\nx\n",
        '"T, naive"\r\nT, naive \r\nB cell\r\n\r\nB cell\r\nx\r\n\r\n\r\n',
        "Cell type\nT\nT\nB\nNaN\nB\nx",
        pd.Series(["T", "T", "B", None, "B", "x"]).to_csv(index=False),
        '"T\n"T\nB\n\nB\nx"\n',
        "leiden\n1\n1\n2\nNA\n2\n01\n",
    ],
)
def test_one_label_a_line(run, text):
    expected = numbers_of(fastpqa.pqa(["T", "T", "B", None, "B", "x"], rng=0).to_dict())
    assert figures(run, save("labels.txt", text)) == figures(run, "-", stdin=text) == expected


def test_a_possible_header_is_not_guessed(run):
    path = save("labels.txt", "tissue\n" + "liver\nlung\n" * 15)
    assert "--no-header" in run("score", path, status=2).stderr
    assert figures(run, path, "--no-header")["n_classes"] == 3
    assert figures(run, path, "--labels", "tissue")["n_classes"] == 2


def test_a_title_above_a_list_is_no_label(run):
    path = save("labels.txt", "Run 3\n\ntissue\n" + "liver\nlung\n" * 15)
    assert "'Run 3', occurs only once" in run("score", path, status=2).stderr
    assert figures(run, path, "--labels", "tissue")["n_items"] == 30


def test_subclusters_are_text_not_numbers(run):
    table = pd.DataFrame({"type": list("AABBAB") * 2, "key": "0 1 2 3 4_0 4_1".split() * 2})
    result = figures(run, "-", "--labels", "type", "--sort-by", "key", stdin=table.to_csv())
    assert result == numbers_of(fastpqa.pqa(table["type"], sort_by=table["key"], rng=0).to_dict())


def test_npy_labels(run):
    np.save("labels.npy", np.array(list("AABBC")))
    assert figures(run, "labels.npy")["contiguity"] == 1
    np.save("objects.npy", np.array(list("AABBC"), object))
    assert "allow_pickle" in run("score", "objects.npy", status=2).stderr


def test_iso_dates_sort(run):
    path = save("t.csv", "type,day\nB,2024-03-01\nA,2023-12-31\nB,2024-02-01\nA,2024-01-15\nC,\n")
    result = figures(run, path, "--labels", "type", "--sort-by", "day")
    assert (result["contiguity"], result["n_unordered"], result["score_interval"]) == (1, 1, None)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["1", "2", "n/a", "4"], "holds numbers, but also 'n/a'"),
        (["999", "1,200", "3", "4"], "decimals or thousands"),
        (["1.5", "1,25", "3", "4"], "decimals or thousands"),
        (["01/02/2024", "02/01/2024", "03/01/2024", "04/01/2024"], "day or the month first"),
        (["999", "1.200", "3", "4"], "decimals or thousands"),
        (["0.5", "1.5", "n/a", "4"], "holds numbers, but also 'n/a'"),
        (["2024-01-02", "2024-01-03", "?", "2024-01-05"], "holds dates, but also '?'"),
        (["1 Jan 2024", "2-Feb-24", "March 3, 2024", "?"], "Save them as 2024-01-31"),
        (["9:30", "10:00", "10:30", "11:00"], "times such as"),
        (["5%", "10%", "15%", "20%"], "formatted numbers"),
    ],
)
def test_ambiguous_sort_keys(run, keys, message):
    pd.DataFrame({"type": list("AABB"), "key": keys}).to_csv("t.csv")
    assert message in run("score", "t.csv", "--labels", "type", "--sort-by", "key", status=2).stderr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "t.csv",
            CSV.replace("type", "kind"),
            "no column 'type'. The columns are: 'cell', 'kind', 'time'",
        ),
        ("t.csv", CSV.replace("time", "type"), "2 columns are named 'type'"),
        ("t.csv", CSV.replace('"', ""), "Line 3, 'c1,B, naive,2.25', has 4 fields"),
        ("t.csv", CSV[: CSV.index("naive")], "cut short"),
        ("t.csv", CSV[: CSV.index("c9") + 5], "cut short"),
        ("t.csv", "", "empty"),
        ("t.csv", "cell,type\n", "no rows"),
        ("t.csv", bytes(range(256)), "not text"),
        ("t.csv.gz", gzip.compress(CSV.encode(), mtime=0)[:60], "cut short"),
        ("t.h5ad.gz", gzip.compress(b"\x89HDF", mtime=0), "Unpack"),
        ("t.xlsx", CSV, "This is text"),
        ("t.parquet", CSV, "This is text"),
        ("t.h5ad", CSV, "This is text"),
        ("t.zarr", CSV, "This is text"),
    ],
)
def test_bad_files(run, name, content, message):
    error = run("score", save(name, content), "--labels", "type", status=2).stderr
    assert error.startswith(f"Error: {name}: ")
    assert message in error


def test_a_folder_of_parts_is_named_as_one(run):
    TABLE.to_parquet("t.parquet", partition_cols=["cell"])
    assert "parts of Parquet" in run("score", "t.parquet", "--labels", "type", status=2).stderr


def test_large_integers_beside_gaps_keep_their_order(run):
    times = pd.array([2**60 + 3, 2**60, None, 2**60 + 2, 2**60 + 1, -1], "Int64")
    pd.DataFrame({"type": list("ABCABC"), "time": times}).to_parquet("t.parquet")
    result = figures(run, "t.parquet", "--labels", "type", "--sort-by", "time", "--missing", -1)
    assert (result["n_items"], result["contiguity"], result["score_interval"]) == (4, 1, None)


def test_a_chart_sheet_is_passed_over(run):
    workbook = openpyxl.Workbook()
    workbook.create_chartsheet("chart", 0).add_chart(openpyxl.chart.BarChart())
    for label in ["type", *"AABB"]:
        workbook["Sheet"].append([label])
    workbook.save("t.xlsx")
    assert figures(run, "t.xlsx", "--labels", "type")["n_items"] == 4


def test_merged_cells_in_ods(run):
    cell = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p></table:table-cell>'
    merged, covered = 'table:number-rows-spanned="2"', "<table:covered-table-cell/>"
    labels = cell.format("", "type"), cell.format(merged, "A"), covered, cell.format(merged, "B")
    rows = "".join(
        f"<table:table-row>{cell.format('', f'c{i}')}{label}</table:table-row>"
        for i, label in enumerate([*labels, covered])
    )
    with ZipFile(Path(__file__).parent / "cases/plain.ods") as old, ZipFile("t.ods", "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            new.writestr(name, re.sub("(?s)<table:table-row.*</table:table-row>", rows, text))
    assert figures(run, "t.ods", "--labels", "type")["n_items"] == 4
