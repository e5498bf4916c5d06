"""How well a partition fits a graph."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaln, xlogy

from fastpqa._data.columns import Values
from fastpqa._data.graph import Graph, GraphLike
from fastpqa._data.names import Roll, match, names_of
from fastpqa._support.messages import examples
from fastpqa.io.graphs import as_graph
from fastpqa.networks._net import Net, positive_part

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


def description_length(graph: GraphLike, labels: Values, *, degree_corrected: bool = True) -> float:
    """The nats that describe the labels, the edge counts between groups and then the graph,
    up to a constant. Lower is better. Isolated nodes cost nothing."""
    return _score_labels(graph, labels, degree_corrected).mdl


def modularity(graph: GraphLike, labels: Values, *, weighted: bool = True) -> float:
    """The share of weight inside groups, less the share that the degrees alone would put there.
    A negative weight counts as no edge."""
    return _score_labels(graph, labels, weighted=weighted).modularity


class Scorer:
    """Gives every score of a partition whose groups are numbered from 0 without gaps."""

    def __init__(self, graph: Graph, degree_corrected: bool, weighted: bool) -> None:
        self._graph, self._degree_corrected = graph, degree_corrected
        self._plain = self._weighted = Net.of(graph)
        if weighted and graph.weights is not None:
            positive = positive_part(graph)
            self._weighted = Net.of(positive, positive.weights)

    def __call__(self, codes: np.ndarray) -> Scores:
        n, m, codes = self._graph.n_nodes, self._graph.n_edges, codes.astype(np.uint32)
        groups = self._plain.between(codes)
        k, volumes = groups.n_nodes, groups.volumes
        links = np.concatenate([groups.links, volumes - groups.recounted().volumes])
        sizes = np.bincount(codes, self._graph.degrees > 0)
        scales = (volumes, volumes) if self._degree_corrected else (np.bincount(codes), sizes)
        likelihood, of_linked = xlogy(links, links).sum() - 2 * xlogy(volumes, scales).sum(axis=1)
        label_cost = -xlogy(sizes, sizes / sizes.sum()).sum()
        if self._weighted is not self._plain:
            groups = self._weighted.between(codes, k)
        return Scores(
            mdl=float(-of_linked / 2 + label_cost + penalty("mdl", k, n, m)),
            bic=float(-2 * likelihood + penalty("bic", k, n, m)),
            aic=float(-2 * likelihood + penalty("aic", k, n, m)),
            log_likelihood=float(likelihood),
            modularity=float(np.subtract(*groups.shares())),
        )


def penalty(criterion: str, k: int | np.ndarray, n_nodes: int, n_edges: int) -> np.ndarray:
    """What a criterion charges for having k groups."""
    n_rates = np.multiply(k, k + 1) / 2
    if criterion == "mdl":
        return gammaln(n_edges + n_rates) - gammaln(n_rates) - gammaln(n_edges + 1)
    return (3 * n_rates + 2) * np.log(n_nodes) if criterion == "bic" else 2 * n_rates


def graph_with_edges(graph: GraphLike) -> Graph:
    simple = as_graph(graph)
    if not simple.n_edges:
        raise ValueError("The graph has no edges between different nodes, so it has no groups.")
    return simple


def _score_labels(
    graph: GraphLike, labels: Values, degree_corrected: bool = True, weighted: bool = False
) -> Scores:
    simple = graph_with_edges(graph)
    return Scorer(simple, degree_corrected, weighted)(_encode(simple, labels))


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
