"""How well a partition fits a graph."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaln, xlogy

from fastpqa._data.columns import Values
from fastpqa._data.graph import Graph, GraphLike
from fastpqa._data.names import Roll, match, names_of
from fastpqa._support.messages import examples
from fastpqa.io.graphs import as_graph
from fastpqa.networks._coarse_kernels import contract, count_links

CRITERIA = ("mdl", "bic", "aic", "modularity")


class Scores(NamedTuple):
    mdl: float
    bic: float
    aic: float
    log_likelihood: float
    modularity: float


def log_likelihood(graph: GraphLike, labels: Values, *, degree_corrected: bool = True) -> float:
    """Karrer and Newman's block-model objective: twice the Poisson profile log-likelihood,
    without its constants. Higher is better.

    `labels` gives each node's group, in node order or as a dict or Series keyed by node name.
    """
    return _score_labels(graph, labels, degree_corrected).log_likelihood


def bic(graph: GraphLike, labels: Values, *, degree_corrected: bool = True) -> float:
    """Ibraheem and Al-Sarray's BIC, -2 L + K (K + 1) / 2 ln n^3 + 2 ln n. Lower is better."""
    return _score_labels(graph, labels, degree_corrected).bic


def aic(graph: GraphLike, labels: Values, *, degree_corrected: bool = True) -> float:
    """-2 L + K (K + 1). Lower is better."""
    return _score_labels(graph, labels, degree_corrected).aic


def description_length(graph: GraphLike, labels: Values) -> float:
    """The nats that describe the labels, the edge counts between groups and then the graph,
    up to a constant. Lower is better. The labels of isolated nodes cost nothing."""
    return _score_labels(graph, labels).mdl


def modularity(graph: GraphLike, labels: Values) -> float:
    """The share of edges inside groups, less the share that the degrees alone would put there."""
    return _score_labels(graph, labels).modularity


def score_codes(graph: Graph, codes: np.ndarray, degree_corrected: bool = True) -> Scores:
    """Every score of a partition whose groups are numbered from 0 without gaps."""
    n, m, k = graph.n_nodes, graph.n_edges, int(codes.max()) + 1
    links, inner = _links(graph, codes, k)
    volumes = np.bincount(codes, graph.degrees)
    scales = volumes if degree_corrected else np.bincount(codes)
    likelihood = float(xlogy(links, links).sum() - 2 * xlogy(volumes, scales).sum())
    sizes = np.bincount(codes[graph.degrees > 0])
    label_cost = -xlogy(sizes, sizes / sizes.sum()).sum()
    return Scores(
        mdl=float(-likelihood / 2 + label_cost + penalty("mdl", k, n, m)),
        bic=float(-2 * likelihood + penalty("bic", k, n, m)),
        aic=float(-2 * likelihood + penalty("aic", k, n, m)),
        log_likelihood=likelihood,
        modularity=float(inner / (2 * m) - np.square(volumes / (2 * m)).sum()),
    )


def _links(graph: Graph, codes: np.ndarray, k: int) -> tuple[np.ndarray, int]:
    """The edge ends between each pair of groups that has any, and their sum inside groups."""
    if k * k <= 4 * graph.n_edges:
        table = count_links(*graph.unsigned, codes.astype(np.uint16), k)
        return table[table > 0], table.trace()
    starts, targets, links = contract(
        graph.indptr, graph.indices, graph.unit_weights, codes.astype(np.int32), k
    )
    return links, links[targets == np.repeat(np.arange(k), np.diff(starts))].sum()


def penalty(criterion: str, k: Any, n_nodes: int, n_edges: int) -> Any:
    """What a criterion charges for having k groups."""
    n_rates = k * (k + 1) / 2
    if criterion == "mdl":
        return gammaln(n_edges + n_rates) - gammaln(n_rates) - gammaln(n_edges + 1)
    return (3 * n_rates + 2) * np.log(n_nodes) if criterion == "bic" else 2 * n_rates


def graph_with_edges(graph: GraphLike) -> Graph:
    simple = as_graph(graph)
    if not simple.n_edges:
        raise ValueError("The graph has no edges between different nodes, so it has no groups.")
    return simple


def _score_labels(graph: GraphLike, labels: Values, degree_corrected: bool = True) -> Scores:
    simple = graph_with_edges(graph)
    return score_codes(simple, _encode(simple, labels), degree_corrected)


def _encode(graph: Graph, labels: Values) -> np.ndarray:
    names = graph.nodes.index
    if isinstance(labels, Mapping):
        labels = [labels.get(name) for name in names]
    column = pd.Series(labels)
    given = Roll("the labels", len(column), names_of(labels))
    codes, _ = pd.factorize(column.iloc[match(Roll("the graph", graph.n_nodes, names), given)])
    if codes.min() < 0:
        raise ValueError(
            f"Every node needs a label. None is given for {examples(names[codes < 0])}."
        )
    return codes
