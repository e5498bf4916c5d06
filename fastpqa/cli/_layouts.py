"""The options that lay the items out, as orderings."""

import dataclasses
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import pandas as pd
from click.core import ParameterSource

from fastpqa._assess.ordering import Ordering, picture_key
from fastpqa._data.names import are_row_numbers, find, locate
from fastpqa._data.tree import Tree
from fastpqa._support.messages import Unclear, examples
from fastpqa.cli._inputs import Source
from fastpqa.io import _annotated, _files, _treeview
from fastpqa.io._text import suffix_of

_KINDS = ("sort_by", "order", "tree", "cluster", "graph", "near")
# Each option that means nothing without another.
_NEEDS = {"linkage": "cluster", "metric": "cluster", "n_neighbors": "near", "prune": "tree"}
_OF_EDGES = ("source", "target", "weight", "header")


class Layouts(NamedTuple):
    file: Path
    given: list[tuple[str, str]]  # each kind with its text
    linkages: tuple[str, ...]
    metric: str
    n_neighbors: int
    of_edges: dict[str, Any]

    @classmethod
    def take(cls, file: Path, options: dict[str, Any], *, only_one: bool) -> "Layouts":
        """Remove the options of `_options.layouts` from `options`."""
        texts = {kind: _as_texts(options.pop(kind)) for kind in _KINDS}
        given = [(kind, text) for kind in _KINDS for text in texts[kind]]
        if only_one and len(given) > 1:
            raise click.UsageError(
                "Give only one of --sort-by, --order, --tree, --cluster, --graph and --near."
            )
        flags = {x.name: x.opts[0] for x in click.get_current_context().command.params}
        for name, kind in (_NEEDS | dict.fromkeys(_OF_EDGES, "graph")).items():
            if _is_given(name) and not texts[kind]:
                raise click.UsageError(f"Options such as {flags[name]} need {flags[kind]}.")
        return cls(
            file,
            given,
            linkages=_as_texts(options.pop("linkage")),
            metric=options.pop("metric"),
            n_neighbors=options.pop("n_neighbors"),
            of_edges={name: options.pop(name) for name in _OF_EDGES},
        )

    @property
    def keys(self) -> list[str]:
        """The columns of FILE that they read."""
        return [name for kind, text in self.given for name in self._columns(kind, text)]

    @property
    def need_names(self) -> bool:
        return any(not self._columns(kind, text) for kind, text in self.given)

    @property
    def paths(self) -> list[Path]:
        """Every file that may be read."""
        paths = [self.file, *(Path(text) for _, text in self.given)]
        trees = [path for path in paths if suffix_of(path) in _treeview.SUFFIXES]
        return paths + [path.with_suffix(suffix) for path in trees for suffix in _treeview.SUFFIXES]

    def read(self, source: Source) -> dict[str, Ordering]:
        texts, found = [text for _, text in self.given], {}
        for kind, text in self.given:
            title = text if texts.count(text) == 1 else f"{text} ({kind.replace('_', ' ')})"
            found[title] = self._read(kind, text, source)._replace(source=text)
        return found

    def read_one(self, source: Source, within: pd.Series | None) -> Ordering:
        if not self.given and suffix_of(self.file) in _annotated.SUFFIXES:
            source.notes.append(
                "This is the order of the file's rows. To use an embedding or a graph, give one "
                "such as --near X_pca or --graph connectivities."
            )
        ordering = next(iter(self.read(source).values()), Ordering())
        return ordering._replace(linkage=self.linkages[0], within=within)

    def _columns(self, kind: str, text: str) -> list[str]:
        if kind in ("near", "cluster") and "," in text and not Path(text).is_file():
            return text.split(",")
        return [text] * (kind == "sort_by")

    def _read(self, kind: str, text: str, source: Source) -> Ordering:
        if kind == "sort_by":
            return Ordering("sort_by", source.sort_key(text))
        if kind == "order":
            return _read_order(source, Path(text))
        if kind == "tree":
            return Ordering("tree", _read_tree(source, Path(text)))
        if kind == "graph":
            return self._read_graph(source, text)
        if columns := self._columns(kind, text):
            data, are_distances = pd.DataFrame({x: source.numbers(x) for x in columns}), False
        else:
            data, are_distances = source.matrix(text)
        if kind == "cluster":
            is_precomputed = are_distances and not _is_given("metric")
            return Ordering(
                "cluster", data, metric="precomputed" if is_precomputed else self.metric
            )
        if are_distances:
            raise ValueError(
                f"{text} holds distances, and --near needs coordinates. Use --cluster."
            )
        return Ordering("near", data, n_neighbors=self.n_neighbors)

    def _read_graph(self, source: Source, text: str) -> Ordering:
        from fastpqa.io.graphs import read_graph

        if source.has_entry(text):
            with _files.reading(self.file):
                matrix = _annotated.read_pairwise(self.file, text)
                return Ordering("graph", matrix, coordinates=_points_to_draw(self.file, text))
        graph = read_graph(text, attributes=(), **self.of_edges)
        if not (isinstance(graph.nodes.index, pd.RangeIndex) or are_row_numbers(graph.nodes.index)):
            source.require_names(Path(text))
        return Ordering("graph", graph)


def _as_texts(value: object) -> tuple[str, ...]:
    """What an option was given, whether or not it may be repeated."""
    values = value if isinstance(value, tuple) else [value]
    return tuple(str(x) for x in values if x is not None)


def _points_to_draw(file: Path, graph: str) -> np.ndarray | None:
    options = click.get_current_context().params
    is_drawn = options.get("plot") or options.get("report")
    key = is_drawn and picture_key(_annotated.embedding_names(file), graph)
    return np.asarray(_annotated.read_embedding(file, key), float)[:, :2] if key else None


def _is_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT


def _read_order(source: Source, path: Path) -> Ordering:
    names = source.table.index
    order, skipped = _files.read_order(path, names)
    source.note_skipped(path, skipped)
    if not isinstance(order, pd.Index):
        return Ordering("order", order)
    source.require_names(path)
    return Ordering("rows", locate(order, names, str(path), str(source.path)))


def _read_tree(source: Source, path: Path) -> Tree:
    tree, names = _files.read_tree(path), source.table.index
    if tree.names is None:
        return tree
    source.require_names(path)
    is_known = find(tree.names, names, str(source.path)) >= 0
    if is_known.all() or is_known.sum() < 2:
        return tree
    if not source.prunes:
        try:
            locate(tree.names, names, str(path), str(source.path))
        except ValueError as error:
            raise Unclear(str(error), prune="To leave those leaves out") from None
    lost = np.asarray(tree.names)[~is_known]
    source.notes.append(
        f"Left out {lost.size:,} of the {tree.n_leaves:,} leaves of {path}, which "
        f"{source.path} does not list: {examples(lost)}."
    )
    return _pruned(tree, is_known)


def _pruned(tree: Tree, keeps_leaf: np.ndarray) -> Tree:
    """The same drawing with only these leaves, and the inner nodes above them."""
    before = np.append(0, np.cumsum(keeps_leaf[tree.leaves]))
    kept = before[tree.places + tree.leaf_counts] > before[tree.places]
    keeps_child, keeps_inner = kept[tree.children], kept[tree.n_leaves :]
    return dataclasses.replace(
        tree,
        children=(np.cumsum(kept) - 1)[tree.children[keeps_child]].astype(np.uint32),
        ends=np.cumsum(keeps_child)[tree.ends[keeps_inner] - 1],
        heights=tree.heights[keeps_inner],
        lengths=None if tree.lengths is None else tree.lengths[keeps_inner],
        names=np.asarray(tree.names)[keeps_leaf],
    )
