"""Graph files: GML, GraphML, Matrix Market, AnnData's neighbours, and lists of edges."""

import io
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import compress, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import mmread

from fastpqa._data.graph import Graph, GraphLike, from_edges, to_graph
from fastpqa._support.extras import require
from fastpqa._support.messages import Unclear, examples
from fastpqa.io import _annotated, _delimited, _excel
from fastpqa.io._cells import is_number, is_number_or_gap, tidy
from fastpqa.io._files import reading
from fastpqa.io._layout import NO_DELIMITER, Layout, find_layout
from fastpqa.io._request import MISSING, Request, plain
from fastpqa.io._text import read_text, suffix_of

# By preference: "source" often names a database.
_END_TITLES = [
    *(
        (f"{noun}{gap}{first}", f"{noun}{gap}{second}")
        for noun, gap, (first, second) in product(
            ("node", "gene", "protein"), ("", "_"), (("1", "2"), ("a", "b"))
        )
    ),
    *((first, "target") for first in ("tf", "regulator", "source")),
    ("from", "to"),
]
_OTHER_FORMATS = (".dot", ".gexf", ".gv", ".net", ".sif", ".xgmml")
_COMMENT = re.compile(r"^[ \t]*[#%].*\n?", re.MULTILINE)
_NETWORKX_DATA = re.compile(r"[ \t,]\{.*\}$", re.MULTILINE)
_SAMPLE_ROWS = 100
_FRACTION = r"-?0[.,]\d+"
_NUMBER = r"(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE]\+?\d\d?)?"
_NOT_SQUARE = (
    "This looks like an adjacency matrix, but not a square one of numbers. Is it cut short, or has "
    "it an extra row or column? If it lists edges, title their ends source and target."
)


def read_graph(
    path: str | os.PathLike[str],
    *,
    header: bool | None = None,
    attributes: Sequence[str] | None = None,
) -> Graph:
    """Read a .gml, .graphml, .mtx or .h5ad file. Any other is taken for a list of edges.

    `header` says whether such a list starts with column names, where that cannot be told.
    `attributes` names the columns of AnnData's `obs` to read, by default all of them.
    """
    path = Path(path)
    suffix = suffix_of(path)
    with reading(path):
        if suffix in _OTHER_FORMATS:
            raise ValueError("This format is not read. Save the graph as GraphML or as edges.")
        if suffix in _annotated.SUFFIXES:
            columns = _annotated.column_names(path) if attributes is None else attributes
            request = Request(columns, with_names=True)
            graph = to_graph(_annotated.read_pairwise(path, "connectivities"))
            return replace(graph, nodes=_annotated.read_columns(path, request))
        text = (
            _excel.sheet_as_text(path, Request()) if suffix in _excel.SUFFIXES else read_text(path)
        )
        if suffix == ".mtx" or text.startswith("%%MatrixMarket"):
            graph = to_graph(mmread(io.StringIO(text.strip() + "\n"), spmatrix=False))
            return replace(graph, nodes=graph.nodes.set_axis(graph.nodes.index + 1))
        if suffix in (".gml", ".graphml"):
            return _named(to_graph(_parse_with_networkx(text, suffix)))
        return _read_table(text, header)


def as_graph(graph: GraphLike) -> Graph:
    """Reduce a matrix, a NetworkX or igraph graph, or a file to a simple undirected graph."""
    return read_graph(graph) if isinstance(graph, str | os.PathLike) else to_graph(graph)


def _parse_with_networkx(text: str, suffix: str) -> Any:
    networkx = require("networkx", extra="networks")
    if suffix == ".graphml":
        return networkx.parse_graphml(text.strip())
    # NetworkX refuses repeated edges unless the file announces them.
    if not re.search(r"\bmultigraph\s+1", text):
        text = re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    return networkx.parse_gml(text, label="id")


def _named(graph: Graph) -> Graph:
    """Most programs write running numbers as ids, and the real names as an attribute."""
    for key in ("name", "label"):
        names = graph.nodes.get(key)
        if names is not None and names.notna().all() and names.is_unique:
            return replace(graph, nodes=graph.nodes.set_axis(pd.Index(names.to_numpy())))
    return graph


def _read_table(text: str, header: bool | None) -> Graph:
    had_weights = "{'weight'" in text
    text = _NETWORKX_DATA.sub("", text) if "{" in text else text
    text = _COMMENT.sub("", text).strip("\n")
    if "\n" not in text:
        raise ValueError("A list of edges needs a line for each edge, and at least two lines.")
    layout = find_layout(text, [title for pair in _END_TITLES for title in pair])
    if _is_square(layout, text):
        matrix = _delimited.read_matrix(text)
        if len(matrix) != len(matrix.columns):
            raise ValueError(_NOT_SQUARE)
        return to_graph(matrix)
    titled = [] if header is False else _titled_ends(layout)
    cells, fields = (_parse(layout), titled) if titled else _parse_untitled(text, layout, header)
    first_rows = cells.head(_SAMPLE_ROWS)
    if any(first_rows[field].str.fullmatch(_FRACTION).all() for field in fields):
        raise ValueError("Weights stand in place of node names. Put each edge's two ends first.")
    weighted = had_weights or any(
        is_number(cell) and cell.strip() != "1" and (field > min(fields) or not cell.isdigit())
        for field, column in first_rows.drop(columns=fields).items()
        for cell in column
    )
    graph = _from_names(cells[fields].to_numpy(), weighted)
    if not titled and first_rows.any().sum() > 2 and cells[fields[0]].is_unique:
        doubt = "The first column never repeats. If it holds no nodes, title two source and target."
        return replace(graph, notes=(*graph.notes, doubt))
    return graph


def _titled_ends(layout: Layout) -> list[int]:
    """The two fields with well-known titles, unless those are just the names of two nodes."""
    titles = list(map(plain, layout.header))
    names = {plain(cell) for row in layout.sample for cell in row}
    pairs = (pair for pair in _END_TITLES if set(pair) <= set(titles) and names.isdisjoint(pair))
    return [titles.index(title) for title in next(pairs, ())]


def _is_square(layout: Layout, text: str) -> bool:
    """Whether this is an adjacency matrix: about as many numbers in a row as there are rows."""
    row = layout.sample[-1][0].split() if layout.delimiter == NO_DELIMITER else layout.sample[-1]
    row = list(filter(None, row))
    return len(row) > 4 and abs(len(row) - text.count("\n")) <= 1 and all(map(is_number, row[1:]))


def _parse(layout: Layout) -> pd.DataFrame:
    fields = list(range(len(layout.header)))
    return _delimited.parse(layout, fields, dtype=object, na_filter=False)


def _parse_untitled(
    text: str, guess: Layout, header: bool | None
) -> tuple[pd.DataFrame, list[int]]:
    """The cells, and the two fields that hold the ends, where no known titles point to them."""
    delimiter, width = guess.delimiter, max(map(len, guess.sample))
    if delimiter == NO_DELIMITER:
        delimiter, width = " ", max(len(row[0].split()) for row in guess.sample)
        text = text.replace("\t", " ")
    cells = _parse(Layout(delimiter, [""] * (width + 1), text, []))
    in_use = [field for field in cells if cells[field].head(_SAMPLE_ROWS).any()]
    if len(in_use) < 2:
        raise ValueError("Each line needs two node names, parted by a tab, a comma or a space.")
    if len(in_use) > 4 and cells[in_use[1]][1:].str.fullmatch(r"[01](\.0*)?").mean() > 0.7:
        raise ValueError(_NOT_SQUARE)
    if header or (header is None and _starts_with_header(cells[in_use])):
        layout = find_layout(text, [title for title in cells.iloc[0] if title])
        fields = [i for i, title in enumerate(layout.header) if title]
        if len(fields) < 2:
            raise ValueError("The header must name two columns, for the two ends of each edge.")
        return _parse(layout), fields[:2]
    return cells, in_use[:2]


def _starts_with_header(cells: pd.DataFrame) -> bool:
    first, rest = [cell.strip() for cell in cells.iloc[0]], cells.iloc[1:]
    numeric = rest.head(_SAMPLE_ROWS).map(is_number).to_numpy()
    over_numbers = compress(first, numeric.all(axis=0))
    if not first[0] or (first[:2] == ["0", "1"] and not numeric[:, :2].any()):  # From pandas.
        return True
    if any(map(is_number, first[:2])):
        return False
    if not all(map(is_number_or_gap, over_numbers)):
        return True
    recurs = any(rest[field].str.strip().isin(first[:2]).any() for field in rest.columns[:2])
    if recurs or any(map(is_number, first)):
        return False
    raise Unclear(
        f"The first line, {examples(first[:2])}, may be a header or an edge. Title the columns "
        "source and target.",
        header="Or, to say whether there is a header",
    )


def _from_names(cells: np.ndarray, weighted: bool) -> Graph:
    """Nodes stand in order of appearance or, if all are whole numbers, in rising order."""
    codes, spellings = pd.factorize(cells.ravel())
    merged, names = pd.factorize(pd.Index([tidy(cell) for cell in spellings], dtype=object))
    ends = merged[codes].reshape(-1, 2)
    gaps = names.isin(MISSING)[ends]
    if (halves := np.flatnonzero(gaps[:, 0] != gaps[:, 1])).size:
        raise ValueError(
            f"Edge {halves[0] + 1:,} has only one end: {examples(cells[halves[0]])}. Each line "
            "needs two node names. Start any other line with #."
        )
    used, ends = np.unique(ends[~gaps[:, 0]], return_inverse=True)
    names = names[used]
    if names.str.fullmatch(_NUMBER).all():
        # R writes 100000 as 1e+05, and NumPy every number in that way.
        numbers = list(map(Decimal, names))
        if all(number < 10**18 and number % 1 == 0 for number in numbers):
            ranks, names = pd.factorize(pd.Index(map(int, numbers)), sort=True)
            ends = ranks[ends]
    graph = from_edges(ends.reshape(-1, 2), pd.DataFrame(index=names))
    return replace(graph, notes=("Weights were ignored.",) * weighted + graph.notes)
