"""The designs that users bring, at any size, each with its hand-written rival."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import fastpqa
from bench import baselines
from bench.baselines import as_codes, make_labels

SPREAD = 1000  # of the heavy-tailed classes, from the largest to the smallest


class Design(NamedTuple):
    labels: np.ndarray
    arguments: dict[str, Any]

    def ours(self, n_resamples: int, workers: int) -> str:
        """From the call to the printed summary. On a graph, the pairs of classes too."""
        result = fastpqa.pqa(
            self.labels, **self.arguments, n_resamples=n_resamples, workers=workers
        )
        return str(result) + (str(len(result.mixing())) if "graph" in self.arguments else "")

    def plain_numba(self) -> Callable[[int, int], np.ndarray]:
        """Its input is put in order beforehand, which fastpqa is timed for."""
        labels = self.labels
        strata = self.arguments.get("strata")
        graph = self.arguments.get("graph")
        order = np.arange(labels.size)
        if "tree" in self.arguments:
            order = fastpqa.Tree.from_linkage(self.arguments["tree"]).leaves
        elif "sort_by" in self.arguments:
            order = np.argsort(self.arguments["sort_by"], kind="stable")
        return baselines.plain_loop(
            as_codes(labels[order]), None if strata is None else strata[order], graph
        )


@cache
def points(n: int) -> np.ndarray:
    return np.random.default_rng(1).random((n, 2))


@cache
def tree(n: int) -> np.ndarray:
    return np.array(fastpqa.linkage(points(n), rng=0))


@cache
def graph(n: int, n_neighbors: int, n_sections: int = 1) -> Any:
    return fastpqa.neighbors(points(n), n_neighbors, within=groups(n, n_sections))


def groups(n: int, count: int) -> np.ndarray:
    return np.random.default_rng(count).integers(count, size=n)


def clonotypes(n: int) -> np.ndarray:
    """A class for each twenty items. Four in five have one item, and the rest follow Zipf."""
    k = n // 20
    shares = 1 / np.arange(1, k // 5 + 1)
    rng = np.random.default_rng(0)
    return rng.permutation(
        np.r_[np.arange(k), rng.choice(shares.size, n - k, p=shares / shares.sum())]
    )


def grouped(labels: np.ndarray, key: np.ndarray) -> np.ndarray:
    """The same labels along `key`, with each class mixed into the next and a tenth shuffled."""
    rng, n = np.random.default_rng(2), labels.size
    in_order = np.sort(labels)
    in_order = in_order[np.lexsort((rng.random(n), in_order // 2))]
    moved = rng.choice(n, n // 10, replace=False)
    in_order[moved] = rng.permutation(in_order[moved])
    return in_order[np.argsort(np.argsort(key, kind="stable"))]


def make(name: str, n: int, is_strong: bool) -> Design:
    def heavy_tailed() -> np.ndarray:
        return make_labels(n, 30, SPREAD)

    def on_graph(k: int, n_sections: int = 1) -> dict[str, Any]:
        strata = {"strata": groups(n, n_sections)} if n_sections > 1 else {}
        return {"graph": graph(n, k, n_sections), **strata}

    recipes: dict[str, Callable[[], tuple[np.ndarray, dict[str, Any]]]] = {
        "free": lambda: (heavy_tailed(), {}),
        "free, 20 single items": lambda: (
            np.insert(heavy_tailed(), n // 20 * np.arange(20), 30 + np.arange(20)),
            {},
        ),
        "40 strata": lambda: (heavy_tailed(), {"strata": groups(n, 40)}),
        "ties": lambda: (heavy_tailed(), {"sort_by": groups(n, 60)}),
        "ties and strata": lambda: (
            heavy_tailed(),
            {"sort_by": groups(n, 60), "strata": groups(n, 40)},
        ),
        "tree": lambda: (heavy_tailed(), {"tree": tree(n)}),
        "tree and strata": lambda: (heavy_tailed(), {"tree": tree(n), "strata": groups(n, 40)}),
        "clonotypes": lambda: (clonotypes(n), {}),
        "classes of 10": lambda: (make_labels(n // 10, n // 100), {}),
        "classes of 233": lambda: (make_labels(7 * n // 10, 3 * n // 1000), {}),
        "graph": lambda: (heavy_tailed(), on_graph(6)),
        "graph and sections": lambda: (heavy_tailed(), on_graph(6, 10)),
        "graph, 15 neighbours": lambda: (heavy_tailed(), on_graph(15)),
        "graph, 1,000 classes": lambda: (make_labels(n, 1000), on_graph(6)),
    }
    labels, arguments = recipes[name]()
    if is_strong:
        key = arguments.get("sort_by", np.arange(labels.size))
        labels = grouped(labels, points(n)[:, 0] if {"tree", "graph"} & set(arguments) else key)
    return Design(labels, arguments)


# Each design's floor and goal, as ratios to plain Numba at a million items.
TARGETS = {
    "free": (250, 400),
    "free, 20 single items": (250, 400),
    "40 strata": (20, 40),
    "ties": (40, 100),
    "ties and strata": (12, 30),
    "tree": (12, 25),
    "tree and strata": (8, 20),
    "clonotypes": (8, 16),
    "classes of 10": (10, 16),
    "classes of 233": (10, 16),
    "graph": (50, 100),
    "graph and sections": (50, 100),
    "graph, 15 neighbours": (30, 60),
    "graph, 1,000 classes": (20, 50),
}
