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
from fastpqa.networks._net import Net, compact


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


def _singletons(graph: Graph, order: np.ndarray, normalised: bool) -> Groups:
    net, n, n_ends = Net.of(graph, graph.weights), graph.n_nodes, len(graph.indices)
    room = min(3 * n_ends, 2**32 - 1)
    others, links = np.empty(room, np.uint32), np.empty(room)
    others[:n_ends], links[:n_ends] = np.argsort(order)[graph.indices], net.links
    bounds = graph.indptr.astype(np.int64)
    return Groups(
        parents=np.arange(n, dtype=np.uint32),
        volumes=net.volumes[order],
        merged_at=np.zeros(n, np.int32),
        starts=bounds[order],
        stops=bounds[order + 1],
        others=others,
        links=links,
        slots=np.zeros(n, np.uint32),
        offers=np.full(n, -np.inf),
        pairs=np.zeros(n, np.int64),
        winners=np.tile(np.arange(n), 2),
        total=net.volumes.sum(),
        normalised=normalised,
    )


def _merge_linked(groups: Groups, n_merges: int) -> tuple[np.ndarray, np.ndarray]:
    merges, gains = np.empty((n_merges, 2), np.int32), np.empty(n_merges)
    step, end = 0, int(groups.stops.max())
    price_all(groups)
    with progress_bar("Merging", n_merges) as report:
        while step < n_merges:
            step = merge_greedily(groups, merges, gains, step, end)
            end = _repack(groups)
            report(step)
    return merges, gains


def _repack(groups: Groups) -> int:
    """Move the lists to the front of the pool, and return where they end."""
    lengths = groups.stops - groups.starts
    stops = lengths.cumsum()
    entries = np.repeat(groups.stops - stops, lengths) + np.arange(stops[-1])
    for column in (groups.others, groups.links):
        column[: stops[-1]] = column[entries]
    groups.starts[:], groups.stops[:] = stops - lengths, stops
    return int(stops[-1])
