"""Greedy merging on modularity: Newman's method (2004), and that of Danon et al. (2006), which
divides each gain by a group's volume so that small groups are not swallowed first."""

from collections.abc import Iterator, Sequence

import numpy as np

from fastpqa._data.graph import Graph
from fastpqa._support.progress import progress_bar
from fastpqa._support.seeding import derive_seed
from fastpqa.networks._coarse_kernels import follow_merges
from fastpqa.networks._greedy_kernels import Groups, merge_greedily, price_all
from fastpqa.networks._method import Method
from fastpqa.networks._splitting import compact


class Greedy(Method):
    """`first_guess` is the stage with the highest modularity."""

    most_groups = 2**31
    merges: np.ndarray

    def __init__(self, graph: Graph, normalised: bool, seed: int) -> None:
        # Ties go to the lowest nodes, so the order of the input must not decide which those are.
        order = np.random.default_rng(derive_seed(seed, "ties")).permutation(graph.n_nodes)
        groups = _singletons(graph, order, normalised)
        n_components = int(graph.components.max()) + 1
        merges, gains = _merge_linked(groups, graph.n_nodes - n_components)
        self.first_guess = graph.n_nodes - int(np.append(0, gains.cumsum()).argmax())
        components = np.flatnonzero(groups.parents == np.arange(graph.n_nodes))
        rising = components[np.argsort(groups.volumes[components], kind="stable")]
        joins = np.column_stack([rising[1:], rising[:-1]])
        self.merges = order[np.vstack([merges, joins])].astype(np.int32)

    def partitions(self, ks: Sequence[int]) -> Iterator[np.ndarray]:
        n = len(self.merges) + 1
        return (compact(follow_merges(self.merges[: n - k], n)) for k in ks)


def as_linkage(merges: np.ndarray, linked: np.ndarray, seed: int) -> np.ndarray:
    """The SciPy linkage matrix of merges among the `linked` nodes. The other nodes join last,
    and a merge's height is its rank."""
    n, joined = len(linked), np.flatnonzero(linked)[merges].tolist()
    rng = np.random.default_rng(derive_seed(seed, "isolated"))
    joined += [[joined[-1][0], node] for node in rng.permutation(np.flatnonzero(~linked))]
    clusters, sizes, rows = list(range(n)), [1] * n, []
    for step, (kept, absorbed) in enumerate(joined):
        sizes[kept] += sizes[absorbed]
        rows.append((clusters[kept], clusters[absorbed], step + 1, sizes[kept]))
        clusters[kept] = n + step
    return np.array(rows, dtype=np.float64)


def _singletons(graph: Graph, order: np.ndarray, normalised: bool) -> Groups:
    n, n_ends = graph.n_nodes, len(graph.indices)
    pool = np.ones((min(3 * n_ends, 2**32 - 1), 2), np.uint32)
    pool[:n_ends, 0] = np.argsort(order)[graph.indices]
    bounds = graph.indptr.astype(np.int64)
    return Groups(
        parents=np.arange(n, dtype=np.uint32),
        volumes=graph.degrees[order],
        merged_at=np.zeros(n, np.int32),
        starts=bounds[order],
        stops=bounds[order + 1],
        pool=pool,
        slots=np.zeros(n, np.uint32),
        offers=np.full(n, -np.inf),
        pairs=np.zeros(n, np.int64),
        winners=np.tile(np.arange(n), 2),
        n_ends=n_ends,
        normalised=normalised,
    )


def _merge_linked(groups: Groups, n_merges: int) -> tuple[np.ndarray, np.ndarray]:
    merges, gains = np.empty((n_merges, 2), np.int32), np.empty(n_merges)
    step, end = 0, groups.n_ends
    price_all(groups)
    with progress_bar("Merging", n_merges) as report:
        while step < n_merges:
            step, end = merge_greedily(groups, merges, gains, step, end)
            end = _repack(groups)
            report(step)
    return merges, gains


def _repack(groups: Groups) -> int:
    """Move the lists to the front of the pool, and return where they end."""
    lengths = groups.stops - groups.starts
    stops = lengths.cumsum()
    entries = np.repeat(groups.stops - stops, lengths) + np.arange(stops[-1])
    rows = groups.pool.view(np.uint64).ravel()
    rows[: stops[-1]] = rows[entries]
    groups.starts[:], groups.stops[:] = stops - lengths, stops
    return int(stops[-1])
