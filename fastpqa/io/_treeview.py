"""Cluster 3.0 and TreeView: a .cdt table beside a .gtr tree of its rows or .atr of its columns."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fastpqa._data.names import locate
from fastpqa._data.tree import Tree
from fastpqa._support.messages import examples
from fastpqa.io._cells import is_number, tidy
from fastpqa.io._request import plain
from fastpqa.io._text import read_text, suffix_of

SUFFIXES = (".cdt", ".gtr", ".atr")


def read_treeview(path: Path) -> Tree:
    """The tree that `path` names. A .cdt stands for its rows' tree, or else its columns'."""
    merges_path = path if suffix_of(path) != ".cdt" else _beside(path, ".gtr", ".atr")
    leaves_of = _row_leaves if suffix_of(merges_path) == ".gtr" else _column_leaves
    ids, names = leaves_of(_rows(_beside(path, ".cdt")))
    merges = [list(map(tidy, row)) for row in _rows(merges_path) if plain(row[0]) != "nodeid"]
    if len(merges) != len(ids) - 1 or not all(len(x) > 3 and is_number(x[3]) for x in merges):
        raise ValueError(
            f"{merges_path.name} should have {len(ids) - 1:,} rows, each with three ids and a "
            "number between tabs, to match its .cdt. Is one cut short, or from another run?"
        )
    nodes = [*ids, *(row[0] for row in merges)]
    joined = locate([x for row in merges for x in row[1:3]], nodes, merges_path.name, "the .cdt")
    # The table has the drawn order. The tree file may list either child first.
    pairs, first_leaf = joined.reshape(-1, 2).tolist(), list(range(len(nodes)))
    for node, pair in enumerate(pairs, len(ids)):
        pair.sort(key=first_leaf.__getitem__)
        first_leaf[node] = first_leaf[pair[0]]
    heights = 1 - np.array([float(row[3].replace(",", ".")) for row in merges])
    drawn = Tree.from_linkage(np.column_stack([pairs, heights, heights]))
    if not np.array_equal(drawn.leaves, np.arange(len(ids))):
        raise ValueError(
            f"The .cdt is not in the order of {merges_path.name}. Was it sorted since?"
        )
    return Tree(drawn.children, drawn.ends, heights, np.array(names, object), in_row_order=False)


def _beside(path: Path, *suffixes: str) -> Path:
    if suffix_of(path) in suffixes:
        return path
    stem = Path(path.name.removesuffix(".gz")).stem
    for suffix in suffixes:
        for ending in (suffix, suffix.upper(), f"{suffix}.gz"):
            if (other := path.with_name(stem + ending)).exists():
                return other
    raise ValueError(f"It needs {' or '.join(stem + x for x in suffixes)} in the same folder.")


def _rows(path: Path) -> Iterator[list[str]]:
    reader = csv.reader(read_text(path).split("\n"), delimiter="\t")
    return (row for row in reader if any(map(str.strip, row)))


def _row_leaves(table: Iterator[list[str]]) -> tuple[list[str], list[str]]:
    header = next(table, [""])
    if plain(header[0]) != "gid":
        raise ValueError(f"The .cdt should start with a GID column, not {examples(header)}.")
    rows = [row[:2] for row in table if len(row) > 1 and plain(row[0]) not in ("aid", "eweight")]
    return [tidy(x) for x, _ in rows], [tidy(name) for _, name in rows]


def _column_leaves(table: Iterator[list[str]]) -> tuple[list[str], list[str]]:
    header = next(table, [""])
    ids = next((row for row in table if plain(row[0]) == "aid"), None)
    if ids is None:
        raise ValueError("The .cdt has no AID row, so its columns were not clustered.")
    leaves = [(x, name) for x, name in zip(ids[1:], header[1:], strict=False) if tidy(x)]
    return [tidy(x) for x, _ in leaves], [tidy(name) for _, name in leaves]
