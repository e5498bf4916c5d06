"""Find the communities of a graph, choose how many there are, and compare graphs."""

from fastpqa._data.graph import Graph
from fastpqa.io.graphs import as_graph
from fastpqa.networks._d_measure import dissimilarity, dissimilarity_matrix
from fastpqa.networks._result import Communities
from fastpqa.networks._scores import aic, bic, description_length, log_likelihood, modularity
from fastpqa.networks._selection import communities, select

__all__ = [
    "Communities",
    "Graph",
    "aic",
    "as_graph",
    "bic",
    "communities",
    "description_length",
    "dissimilarity",
    "dissimilarity_matrix",
    "log_likelihood",
    "modularity",
    "select",
]
