"""Find communities, and choose how many."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fastpqa._data.graph import Graph, GraphLike, check_incomplete
from fastpqa._support.messages import check_choice
from fastpqa._support.seeding import RngLike, resolve_seed
from fastpqa._support.threads import check_workers
from fastpqa.networks._block_model import MAX_GROUPS
from fastpqa.networks._convex import SOLVERS, Convex
from fastpqa.networks._greedy import Greedy, as_linkage
from fastpqa.networks._method import Method
from fastpqa.networks._refined import Refined
from fastpqa.networks._result import Communities
from fastpqa.networks._scores import CRITERIA, Scores, graph_with_edges, score_codes
from fastpqa.networks._spectral import Spectral

METHODS: dict[str, type[Method]] = {
    "refined": Refined,
    "rcmm": Convex,
    "cmm": Convex,
    "danon": Greedy,
    "newman": Greedy,
    "spectral": Spectral,
}

_EVERY_K_UP_TO = 8
_WIDENING = 1.3


def communities(
    graph: GraphLike,
    k: int | None = None,
    *,
    method: str = "refined",
    solver: str = "auto",
    rng: RngLike = None,
    workers: int | None = None,
) -> Communities:
    """Split a graph into `k` groups, or without `k` into as many as `select` chooses.

    The other arguments are those of `select`.
    """
    if isinstance(k, Iterable):
        raise TypeError("k must be one whole number. To choose among several, use select().")
    return select(graph, k, method=method, solver=solver, rng=rng, workers=workers)


def select(
    graph: GraphLike,
    k: int | Iterable[int] | None = None,
    *,
    method: str = "refined",
    criterion: str = "mdl",
    solver: str = "auto",
    rng: RngLike = None,
    workers: int | None = None,
) -> Communities:
    """Find a partition for each number of groups, and keep the one with the best criterion.

    Parameters
    ----------
    graph
        An adjacency matrix, a NetworkX or igraph graph, or a file. See `as_graph`.
    k
        The numbers of groups to try. By default the range widens until the best is inside it;
        "newman" and "danon" instead stop at their highest modularity.
    method
        "refined", "rcmm", "cmm", "danon", "newman" or "spectral".
    criterion
        "mdl" (description length), "bic", "aic", or "modularity", which gives coarse groups.
        All but the first find groups in random graphs.
    solver
        For "cmm" and "rcmm": "admm", "lowrank", or "auto", which is ADMM up to 300 nodes.
    rng
        A seed or NumPy Generator. A seed gives the same result for any `workers`.
    workers
        The number of threads; all cores by default.
    """
    check_choice("method", method, METHODS)
    check_choice("criterion", criterion, CRITERIA)
    check_choice("solver", solver, SOLVERS)
    if solver != "auto" and METHODS[method] is not Convex:
        raise ValueError(f"Only the methods 'cmm' and 'rcmm' have a solver, not {method!r}.")
    check_workers(workers)
    seed, whole = resolve_seed(rng), graph_with_edges(graph)
    linked = whole.without_isolated_nodes()
    limit = min(linked.n_nodes, METHODS[method].most_groups)
    ks = None if k is None else _check_ks(k, linked.n_nodes, method)

    finder = _prepare(linked, method, criterion, solver, ks, seed, workers)
    contest, notes = _Contest(whole, criterion), list(whole.notes)
    if whole.weights is not None:
        check_incomplete(whole.n_nodes, whole.n_edges)
        notes.append("Weights were ignored.")
    if ks:
        contest.enter(finder.partitions(ks))
        if contest.k not in ks:
            notes.append(f"Some groups came out empty, which left {contest.k:,}.")
        elif len(ks) > 1 and contest.k == ks[-1] < limit:
            notes.append("The best K is the largest tried, so a larger one may be better.")
    elif isinstance(finder, Greedy):
        contest.enter(finder.partitions([finder.first_guess]))
        notes.append("K is where modularity peaks. Give a range of K for the criterion to choose.")
    else:
        _widen(contest, finder, limit)
        if contest.k == finder.most_groups:
            notes.append(f"The method {method!r} tries at most {limit:,} groups.")
        peak = max(contest.rows, key=lambda k: contest.rows[k].modularity)
        if 2 * peak < contest.k and contest.rows[peak].modularity > 0.3:
            notes.append(f"For coarser groups, use the criterion 'modularity' (K near {peak}).")
    if (n_components := linked.components.max() + 1) > contest.k:
        notes.append(f"There are {n_components:,} separate components, so some share a group.")
    if linked is not whole:
        notes.append(f"Isolated nodes put in group 0: {whole.n_nodes - linked.n_nodes:,}.")

    tree = None if finder.merges is None else as_linkage(finder.merges, whole.degrees > 0, seed)
    table = pd.DataFrame(contest.rows.values(), pd.Index(contest.rows, name="k")).sort_index()
    return Communities(
        labels=contest.labels,
        k=contest.k,
        nodes=whole.nodes.index,
        table=table,
        method=method,
        criterion=criterion,
        seed=seed,
        notes=tuple(notes),
        tree=tree,
        objective=finder.objective,
    )


class _Contest:
    """The best scores for each K so far, and the labels of the best K."""

    def __init__(self, graph: Graph, criterion: str) -> None:
        self._graph, self._criterion = graph, criterion
        self.rows: dict[int, Scores] = {}
        self.k, self.labels = 0, np.empty(0, np.int64)

    def enter(self, partitions: Iterable[np.ndarray]) -> None:
        for found in partitions:
            sizes = np.bincount(found)
            labels = np.zeros(self._graph.n_nodes, np.int64)
            labels[self._graph.degrees > 0] = np.argsort(np.argsort(-sizes, kind="stable"))[found]
            scores = score_codes(self._graph, labels)
            if self._beats(scores, self.k):
                self.k, self.labels = len(sizes), labels
            if self._beats(scores, len(sizes)):
                self.rows[len(sizes)] = scores

    def _beats(self, scores: Scores, k: int) -> bool:
        if k not in self.rows:
            return True
        new, old = getattr(scores, self._criterion), getattr(self.rows[k], self._criterion)
        return new > old if self._criterion == "modularity" else new < old


def _prepare(
    graph: Graph,
    method: str,
    criterion: str,
    solver: str,
    ks: Sequence[int] | None,
    seed: int,
    workers: int | None,
) -> Method:
    if method in ("cmm", "rcmm"):
        return Convex(graph, method == "rcmm", solver, ks, seed, workers)
    if method in ("newman", "danon"):
        return Greedy(graph, method == "danon", seed)
    if method == "spectral":
        return Spectral(graph, seed, workers)
    if criterion == "modularity":
        # Search for the finest groups that are real; the table's rows then merge them.
        return Refined(graph, "mdl", ks and range(ks[0], MAX_GROUPS + 1), seed, workers)
    finder = Refined(graph, criterion, ks, seed, workers)
    if criterion == "mdl" and ks and len(ks) == 1 and finder.has_spare_group():
        # Description length would fill the quota with tiny groups, whose labels cost least.
        return Refined(graph, "bic", ks, seed, workers)
    return finder


def _widen(contest: _Contest, finder: Method, limit: int) -> None:
    """Try a ladder of K that reaches past the best one, and close in on that from both sides."""
    tried: set[int] = set()
    best = finder.first_guess
    while True:
        ladder = list(range(1, _EVERY_K_UP_TO + 1))
        while ladder[-1] < 1.15 * best:
            ladder.append(round(_WIDENING * ladder[-1]))
        below = max((k for k in tried if k < best), default=best)
        above = min((k for k in tried if k > best), default=best)
        near = [*range(max(best - 2, 1), best + 3), (below + best) // 2, (best + above) // 2]
        ks = sorted({min(k, limit) for k in ladder + near} - tried)
        if ks:
            contest.enter(finder.partitions(ks))
        elif best == contest.k:
            return
        tried.update(ks)
        best = contest.k


def _check_ks(k: Any, n_linked: int, method: str) -> list[int]:
    ks = set()
    for value in k if isinstance(k, Iterable) else [k]:
        if isinstance(value, bool) or not isinstance(value, int | np.integer):
            raise TypeError(f"k must be a whole number, or several as in range(2, 9), not {k!r}.")
        if not 1 <= value <= n_linked:
            raise ValueError(
                f"k must lie between 1 and {n_linked:,}, the number of nodes with edges, "
                f"not {value}."
            )
        if value > (most := METHODS[method].most_groups):
            raise ValueError(
                f"The method {method!r} finds at most {most:,} groups, not {value:,}. "
                "The methods 'newman' and 'danon' have no limit."
            )
        ks.add(int(value))
    if not ks:
        raise ValueError("k is empty. Give at least one number of groups, or None.")
    return sorted(ks)
