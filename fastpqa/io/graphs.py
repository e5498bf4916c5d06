"""Graph files: GML, GraphML, Pajek, Matrix Market, AnnData's neighbours, and lists of edges."""

import io
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.io import mmread

from fastpqa._data.graph import Graph, GraphLike, to_graph
from fastpqa._support.extras import require
from fastpqa.io import _annotated, _edges, _pajek
from fastpqa.io._files import as_text, reading
from fastpqa.io._request import Request
from fastpqa.io._text import suffix_of

# Outside strings. NetworkX knows only INF and NAN, and takes 1e-05 for 1 and a key.
_GML_NUMBER = re.compile(
    r'"[^"]*"|(?<=\s)([-+]?(?:Inf|inf|NaN|nan)\b)|(?<=\s)(-?\d+)(?=[eE][-+\d])'
)


def read_graph(
    path: str | os.PathLike[str],
    *,
    header: bool | None = None,
    source: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    sep: str | None = None,
    key: str = "connectivities",
    attributes: Sequence[str] | None = None,
) -> Graph:
    """Read GML, GraphML, Pajek, Matrix Market, AnnData or MuData, or else a list of edges.

    In such a list, `source`, `target` and `weight` are columns, by title or by number from 1.
    `header` says whether it starts with titles, and `sep` is its delimiter.
    Of AnnData, `key` names the matrix in `obsp`, and `attributes` the columns of `obs` to read,
    by default all of them.
    """
    path = Path(path)
    suffix = suffix_of(path)
    with reading(path):
        if suffix in _annotated.SUFFIXES:
            columns = _annotated.column_names(path) if attributes is None else attributes
            request = Request(columns, with_names=True)
            graph = to_graph(_annotated.read_pairwise(path, key))
            return replace(graph, nodes=_annotated.read_columns(path, request))
        text = as_text(path, Request())
        if suffix == ".mtx" or text.startswith("%%MatrixMarket"):
            graph = to_graph(mmread(io.StringIO(text.strip() + "\n"), spmatrix=False))
            return replace(graph, nodes=graph.nodes.set_axis(graph.nodes.index + 1))
        if suffix == ".graphml" or "<graphml" in text[:1000]:
            return _named(to_graph(_parse_graphml(text)))
        if suffix == ".gml":
            return _named(to_graph(_parse_gml(text)))
        if _pajek.is_pajek(text):
            return _named(_pajek.read_pajek(text))
        if suffix == ".sif" and source is None and target is None:
            source, target, header = "1", "3", bool(header)
        return _edges.read_edges(text, _edges.Choices(header, source, target, weight, sep))


def as_graph(graph: GraphLike) -> Graph:
    """Reduce a matrix, a NetworkX or igraph graph, or a file to a simple undirected graph."""
    return read_graph(graph) if isinstance(graph, str | os.PathLike) else to_graph(graph)


def _parse_graphml(text: str) -> Any:
    graph = require("networkx", extra="networks").parse_graphml(text.strip())
    for kind, members in [("node", graph.nodes), ("edge", graph.edges)]:
        for *_, values in members(data=True):  # NetworkX keeps the defaults apart.
            values.update(graph.graph.get(f"{kind}_default", {}) | values)
    return graph


def _parse_gml(text: str) -> Any:
    text = _GML_NUMBER.sub(lambda x: x[1].upper() if x[1] else x[0] + ".0" * bool(x[2]), text)
    # NetworkX refuses repeated edges unless the file announces them.
    if not re.search(r"\bmultigraph\s+1", text):
        text = re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    graph = require("networkx", extra="networks").parse_gml(text, label="id")
    for *_, values in graph.edges(data=True):
        values.setdefault("weight", values.get("value", 1))  # As Newman's files have it
    return graph


def _named(graph: Graph) -> Graph:
    """Most programs write running numbers as ids, and the real names as an attribute."""
    for key in ("name", "label"):
        names = graph.nodes.get(key)
        if names is not None and names.notna().all() and names.is_unique:
            return replace(graph, nodes=graph.nodes.set_axis(pd.Index(names.to_numpy())))
    return graph
