"""Find communities, and choose how many."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fastpqa._data.graph import Graph, GraphLike, check_incomplete
from fastpqa._support.messages import check_choice
from fastpqa._support.seeding import RngLike, resolve_seed
from fastpqa._support.threads import check_workers
from fastpqa.networks._contest import Contest
from fastpqa.networks._convex import SOLVERS, Convex
from fastpqa.networks._greedy import Greedy
from fastpqa.networks._held_out import weigh_edges
from fastpqa.networks._method import Method
from fastpqa.networks._net import Net, positive_part
from fastpqa.networks._refined import Refined
from fastpqa.networks._result import Communities
from fastpqa.networks._scores import CRITERIA, Scorer, graph_with_edges
from fastpqa.networks._spectral import Spectral
from fastpqa.networks._stable import Stable
from fastpqa.networks._trees import as_linkage

METHODS: dict[str, type[Method]] = {
    "refined": Refined,
    "rcmm": Convex,
    "cmm": Convex,
    "danon": Greedy,
    "newman": Greedy,
    "spectral": Spectral,
}

_BLOCK_CRITERIA = ("mdl", "bic", "aic")


def communities(
    graph: GraphLike,
    k: int | None = None,
    *,
    method: str = "refined",
    solver: str = "auto",
    weighted: bool | None = None,
    degree_corrected: bool = True,
    rng: RngLike = None,
    workers: int | None = None,
) -> Communities:
    """Split a graph into `k` groups, or without `k` into as many as `select` chooses.

    The other arguments are those of `select`.
    """
    if isinstance(k, Iterable):
        raise TypeError("k must be one whole number. To choose among several, use select().")
    return select(
        graph,
        k,
        method=method,
        solver=solver,
        weighted=weighted,
        degree_corrected=degree_corrected,
        rng=rng,
        workers=workers,
    )


def select(
    graph: GraphLike,
    k: int | Iterable[int] | None = None,
    *,
    method: str = "refined",
    criterion: str = "auto",
    solver: str = "auto",
    weighted: bool | None = None,
    degree_corrected: bool = True,
    rng: RngLike = None,
    workers: int | None = None,
) -> Communities:
    """Find the groups of a graph, and how many there are.

    Parameters
    ----------
    graph
        An adjacency matrix, a NetworkX or igraph graph, or a file. See `as_graph`.
    k
        The numbers of groups to choose from. By default, any.
    method
        "refined", "rcmm", "cmm", "danon", "newman" or "spectral".
    criterion
        "auto" takes the groups that are most stable across resolutions. For the methods other
        than "refined" it means "mdl", or "modularity" where weights are used. "mdl" (description
        length), "bic" and "aic" judge a block model, and count edges without their weights.
    solver
        For "cmm" and "rcmm": "admm", "lowrank", or "auto", which is ADMM up to 300 nodes.
    weighted
        Whether to use the weights. By default, they are used if they carry groups.
    degree_corrected
        False selects the plain block model, by "mdl" unless "bic" or "aic" is asked for.
    rng
        A seed or NumPy Generator. A seed gives the same result for any `workers`.
    workers
        The number of threads; all cores by default.
    """
    check_choice("method", method, METHODS)
    check_choice("criterion", criterion, ("auto", *CRITERIA))
    check_choice("solver", solver, SOLVERS)
    if solver != "auto" and METHODS[method] is not Convex:
        raise ValueError(f"Only the methods 'cmm' and 'rcmm' have a solver, not {method!r}.")
    check_workers(workers)
    if criterion == "auto" and not degree_corrected:
        criterion = "mdl"
    seed, whole = resolve_seed(rng), graph_with_edges(graph)
    by_rank = method == "refined" and criterion == "auto"
    used, notes = _weigh(whole, criterion, weighted, by_rank, k is not None, seed)
    weighted = used.weights is not None
    if criterion == "auto" and method != "refined":
        criterion = "modularity" if weighted else "mdl"
    linked, is_linked = used.without_isolated_nodes(), used.degrees > 0
    ks = None if k is None else _check_ks(k, linked.n_nodes, method)

    finder = _prepare(linked, method, criterion, solver, degree_corrected, ks, seed, workers)
    has_positive_weights = whole.weights is not None and whole.weights.max() > 0
    scorer = Scorer(whole, degree_corrected, weighted and has_positive_weights)
    contest = Contest(finder, criterion, scorer, is_linked)
    notes += contest.run(ks)
    may_pool = not contest.levels or contest.k == 1
    if may_pool and (n_components := linked.components.max() + 1) > contest.k:
        notes.append(f"There are {n_components:,} separate components, so some share a group.")
    if linked is not used:
        notes.append(f"Isolated nodes put in group 0: {whole.n_nodes - linked.n_nodes:,}.")

    return Communities(
        labels=contest.labels,
        k=contest.k,
        nodes=whole.nodes.index,
        table=contest.table,
        method=method,
        criterion=criterion,
        degree_corrected=degree_corrected,
        weighted=weighted,
        seed=seed,
        notes=(*whole.notes, *notes),
        objective=finder.objective,
        _levels=contest.levels or [contest.labels],
        _linkage=None if finder.merges is None else as_linkage(finder.merges, is_linked, seed),
    )


def _weigh(
    graph: Graph, criterion: str, weighted: bool | None, by_rank: bool, must_split: bool, seed: int
) -> tuple[Graph, list[str]]:
    """The graph to search, with positive weights or none, and a note on what became of them."""
    if weighted and criterion in _BLOCK_CRITERIA:
        raise ValueError(
            f"The criterion {criterion!r} counts edges, so it cannot use weights. Use 'auto' or "
            "'modularity', with degree correction."
        )
    if graph.weights is None:
        return graph, []
    plain = replace(graph, weights=None)
    if criterion in _BLOCK_CRITERIA or weighted is False:
        check_incomplete(graph.n_nodes, graph.n_edges)
        return plain, ["Weights were ignored."]
    if not weighted:
        worth = weigh_edges(graph.without_isolated_nodes(), graph.weights, seed)
        if worth is not None and by_rank:
            return replace(graph, weights=worth), []
        # A complete matrix has nothing else to be split by.
        is_complete = graph.degrees.min() == graph.n_nodes - 1
        if worth is None and not (must_split and is_complete):
            return plain, ["Weights were ignored: heavy edges mark groups no better than light."]
    n_negative = np.count_nonzero(graph.weights < 0) // 2
    return positive_part(graph), [f"Negative edges dropped: {n_negative:,}."] if n_negative else []


def _prepare(
    graph: Graph,
    method: str,
    criterion: str,
    solver: str,
    degree_corrected: bool,
    ks: Sequence[int] | None,
    seed: int,
    workers: int | None,
) -> Method:
    if method in ("cmm", "rcmm"):
        return Convex(Net.of(graph, graph.weights), method == "rcmm", solver, ks, seed, workers)
    if method in ("newman", "danon"):
        return Greedy(graph, method == "danon", seed)
    if method == "spectral":
        return Spectral(graph, seed, workers)
    if criterion in ("auto", "modularity"):
        stable = Stable(graph, criterion == "modularity", seed)
        if not (ks and stable.is_overruled):
            return stable
        criterion = "mdl"
    finder = Refined(graph, criterion, ks, seed, workers, degree_corrected=degree_corrected)
    if criterion == "mdl" and ks and len(ks) == 1 and finder.has_spare_group():
        # Description length would fill the quota with tiny groups, whose labels cost least.
        return Refined(graph, "bic", ks, seed, workers, degree_corrected=degree_corrected)
    return finder


def _check_ks(k: int | Iterable[int], n_linked: int, method: str) -> list[int]:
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
