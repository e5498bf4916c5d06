"""Small layouts of each kind, each with its weights from the definition."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fastpqa.io._newick import read_newick
from tests import naive

N = 8
EDGES = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5), (5, 6), (6, 7), (1, 7)]


class Case(NamedTuple):
    kind: str
    shape: tuple | list  # nested tuples of items, or edges

    @property
    def arguments(self):
        if self.kind == "graph":
            return {"graph": self.weights()}
        if self.kind == "tree":
            return {"tree": read_newick(str(self.shape).replace(",)", ")"))}
        key = np.empty(N, int)
        for group, members in enumerate(self.shape):
            key[list(members)] = group
        return {"sort_by": key if self.kind == "ordered" else key.astype(str)}

    def weights(self, kept=range(N)):
        kept = list(kept)
        if self.kind != "graph":
            return naive.weights_of(
                naive.pruned(self.shape, kept), len(kept), self.kind == "ordered"
            )
        weights = np.zeros((N, N))
        weights[tuple(np.transpose(self.shape))] = 1
        return weights[np.ix_(kept, kept)]

    def most_joins(self, weights, labels):
        return weights.sum() - (len(set(labels)) - 1) * (self.kind != "graph")

    def contiguity(self, labels, kept=range(N), strata=None):
        labels, weights = [labels[i] for i in kept], self.weights(kept)
        strata = [strata[i] if strata else 0 for i in kept]
        expected = naive.weighted_joins(
            weights, list(naive.arrangements_within(labels, strata))
        ).mean()
        most = self.most_joins(weights, labels)
        if self.kind != "graph":
            n_cells = len(set(zip(labels, strata, strict=True)))
            most = min(
                most, len(labels) - n_cells + weights.sum() - naive.weighted_joins(weights, strata)
            )
        return (naive.weighted_joins(weights, labels) - expected) / (most - expected)


CASES = {
    "order": Case("ordered", tuple((i,) for i in (2, 0, 1, 3, 4, 7, 5, 6))),
    "tree": Case("tree", (((0, 1), 2), (3, 4, 5), (6, 7))),
    "ladder": Case("tree", (7, ((5, (((0, (1, 2)), 3), (4,))), 6))),
    "ordered ties": Case("ordered", ((0, 1, 2), (3, 4, 5), (6, 7))),
    "few ties": Case("ordered", ((3,), (0, 1), (2,), (4,), (5, 6, 7))),
    "unordered ties": Case("unordered", ((0, 1, 2), (3, 4, 5), (6, 7))),
    "graph": Case("graph", EDGES),
}


def named(values):
    return pd.Series(list(values), map(str, range(len(values))))
