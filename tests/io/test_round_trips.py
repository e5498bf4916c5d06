"""What a library writes is read back, and what is cut short is refused."""

import csv
import gzip
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastpqa.io import _delimited as delimited
from fastpqa.io import _lists as lists
from fastpqa.io import _matrix as matrix
from fastpqa.io._newick import read_newick
from fastpqa.io._request import Request

WORDS = st.text("aé1 ,;|\t\"'():[]", max_size=5).map(lambda text: f"w{text}w")
QUOTINGS = st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC])
NUMBERS = st.integers(-(10**6), 10**6).map(lambda i: (2 * i + 1) / 32)


@given(st.lists(st.tuples(WORDS, NUMBERS), min_size=1), st.sampled_from(",;\t"), QUOTINGS)
def test_tables(rows, delimiter, quoting):
    table = pd.DataFrame(rows, [f"c{i}" for i in range(len(rows))], ["type", "time"])
    text = table.to_csv(sep=delimiter, quoting=quoting, lineterminator="\n\n")
    found = delimited.read_columns(text, Request(["type", "time"], True, keys=["time"]))
    assert found.to_dict() == table.to_dict()


@given(
    st.lists(st.tuples(NUMBERS, NUMBERS), min_size=2),
    st.sampled_from([",.", ";,", "\t.", "\t,", " ."]),
    st.booleans(),
    st.booleans(),
)
def test_matrices(rows, marks, has_header, has_names):
    table = pd.DataFrame(rows, [f"c{i}" for i in range(len(rows))], ["x", "y"])
    text = table.to_csv(
        sep=marks[0], decimal=marks[1], header=has_header, index=has_names, index_label="cell"
    )
    found = matrix.read_matrix(matrix.find_layout(text))
    assert found.to_numpy().tolist() == table.to_numpy().tolist()
    assert found.index.equals(table.index) == has_names


@given(st.lists(WORDS, min_size=1), QUOTINGS)
def test_lists(labels, quoting):
    text = pd.Series(labels).to_csv(index=False, header=False, quoting=quoting)
    assert lists.read_labels(text, Request(no_header=True))["labels"].tolist() == labels


@given(st.lists(st.recursive(WORDS, lambda nodes: st.lists(nodes, min_size=1)), min_size=1))
def test_newick(root):
    def written(node):
        if isinstance(node, str):
            return "'" + node.replace("'", "''") + "':1"
        return f"({' , '.join(map(written, node))})[(a,b)]"

    def read(node):
        if node < tree.n_leaves:
            return tree.names[node]
        return [read(child) for child in families[node - tree.n_leaves]]

    tree = read_newick(written(root) + ";")
    families = np.split(tree.children, tree.ends[:-1])
    assert read(tree.children.size) == root


@pytest.mark.parametrize("suffix", ["csv.gz", "xlsx", "parquet", "npy", "h5ad"])
def test_a_file_that_is_cut_short_is_refused(run, suffix):
    table = pd.DataFrame({"type": np.arange(300) % 3}, map(str, range(300)))
    path = Path(f"t.{suffix}")
    {
        "csv.gz": lambda: path.write_bytes(gzip.compress(table.to_csv().encode())),
        "xlsx": lambda: table.to_excel(path),
        "parquet": lambda: table.to_parquet(path),
        "npy": lambda: np.save(path, table["type"]),
        "h5ad": lambda: anndata.AnnData(obs=table).write_h5ad(path),
    }[suffix]()
    arguments = ["score", path, *([] if suffix == "npy" else ["--labels", "type"])]
    assert "300 items" in run(*arguments).stdout
    data = path.read_bytes()
    for size in (5, len(data) // 2, len(data) - 5):
        path.write_bytes(data[:size])
        assert "cut short" in run(*arguments, status=2).stderr
