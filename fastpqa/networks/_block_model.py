"""A graph's block model, and the steps that a search can take on it."""

import copy
import math
from collections.abc import Sequence

import numpy as np
from scipy.special import xlogy

from fastpqa._data.graph import Graph
from fastpqa.networks._coarse_kernels import count_links, follow_merges, renumber
from fastpqa.networks._merge_kernels import merge_blocks
from fastpqa.networks._move_kernels import Blocks, Model, anneal, climb, measure_fit
from fastpqa.networks._net import compact
from fastpqa.networks._scores import penalty

MAX_GROUPS = 2000  # The edge counts between groups are a dense table.

_EDGE_VISITS_PER_CALL = 10**7  # Keeps Ctrl-C prompt.
_SWEEPS_PER_CHECK = 6
_MOST_CHECKS = 40
_STALLED_NATS_PER_EDGE = 0.002
_STALLED_SHARE = 0.005
_MELTED_SHARE = 0.02


class BlockModel:
    """Partitions of a graph without isolated nodes, judged by one criterion.

    Fits and costs are in nats. The steps change `blocks` in place unless they return new ones.
    """

    def __init__(
        self, graph: Graph, criterion: str, allowed: Sequence[int] | None, degree_corrected: bool
    ) -> None:
        self.graph = graph
        counts = np.arange(2 * graph.n_edges + 1.0)
        self._model = Model(
            *graph.unsigned,
            xlogy(counts, counts),
            float(criterion == "mdl"),
            bool(degree_corrected),
        )
        self._scale = 1 if criterion == "mdl" else 4  # BIC and AIC count each nat four times.
        self._criterion = criterion
        self._allowed = np.array(allowed or range(1, MAX_GROUPS + 1))
        self.fewest = int(self._allowed.min())
        self.one_group = self.count(np.zeros(graph.n_nodes, int))
        self._plain_fit = measure_fit(self._model, self.one_group)

    def count(self, labels: np.ndarray) -> Blocks:
        sizes, labels = np.bincount(labels).astype(np.uint32), labels.astype(np.uint16)
        links = count_links(*self.graph.unsigned, labels, len(sizes))
        return Blocks(labels, links, links.sum(axis=1, dtype=np.uint32), sizes)

    def sorted_by(self, blocks: Blocks) -> tuple["BlockModel", Blocks, np.ndarray]:
        """The model and the blocks with each group's nodes side by side, and each node's place.

        On large graphs, that spares most cache misses.
        """
        order = np.argsort(blocks.labels, kind="stable")
        places = np.empty(len(order), np.uint32)
        places[order] = np.arange(len(order))
        starts = np.append(0, self.graph.degrees[order].cumsum()).astype(np.int32)
        model = copy.copy(self)
        model.graph = Graph(starts, renumber(*self.graph.unsigned, places, starts).view(np.int32))
        indptr, indices = model.graph.unsigned
        model._model = self._model._replace(indptr=indptr, indices=indices)
        return model, blocks._replace(labels=blocks.labels[order]), places

    def fit(self, blocks: Blocks) -> float:
        """What the groups explain that a single group does not."""
        return measure_fit(self._model, blocks) - self._plain_fit

    def cost(self, blocks: Blocks) -> float:
        return self._penalty(len(blocks.sizes)) - self.fit(blocks)

    def anneal(
        self, blocks: Blocks, temperatures: np.ndarray, roaming: float, rng: np.random.Generator
    ) -> None:
        if len(blocks.sizes) == 1:
            return
        step = max(1, _EDGE_VISITS_PER_CALL // self.graph.n_edges)
        for start in range(0, len(temperatures), step):
            anneal(self._model, blocks, temperatures[start : start + step], roaming, _seed(rng))

    def incubate(self, blocks: Blocks, roaming: float, rng: np.random.Generator) -> None:
        """Sample at the model's own temperature, where noise melts and real groups grow, for as
        long as the fit rises. The cost of the labels would starve small groups, so it is off."""
        model = self._model._replace(size_weight=0.0)
        explained = max(self.fit(blocks), 0)
        stalled = _STALLED_NATS_PER_EDGE * self.graph.n_edges + _STALLED_SHARE * explained
        fit = -math.inf
        for _ in range(_MOST_CHECKS):
            for _ in range(_SWEEPS_PER_CHECK):
                anneal(model, blocks, np.ones(1), roaming, _seed(rng))
            before, fit = fit, measure_fit(model, blocks)
            if fit - before < stalled:
                break

    def reheat(self, blocks: Blocks, sweeps: int, roaming: float, rng: np.random.Generator) -> None:
        """Raise the temperature until the borders of the groups are loose, and cool slowly."""
        loose, hot = (1 - _MELTED_SHARE) * self.fit(blocks), 1.0
        while True:
            self.anneal(blocks, np.full(2, hot), roaming, rng)
            if self.fit(blocks) <= loose or hot > self.graph.degrees.mean():
                break
            hot *= 1.4
        cooling = np.geomspace(hot, max(hot / 3, 0.5), sweeps), np.geomspace(1, 0.25, sweeps // 4)
        self.anneal(blocks, np.concatenate(cooling), roaming, rng)
        self.climb(blocks)

    def climb(self, blocks: Blocks, passes: int = 20) -> None:
        """Make the best move of each node until none helps."""
        awake = np.ones(self.graph.n_nodes, bool)
        for _ in range(passes):
            if not climb(self._model, blocks, awake):
                break

    def merge(self, blocks: Blocks, rng: np.random.Generator, target: int | None = None) -> Blocks:
        """Merge up to half of the groups away: towards `target`, or as the criterion prefers."""
        k = len(blocks.sizes)
        n_merges = k - max(k // 2, target or self.fewest)
        pairs, gains = np.empty((n_merges, 2), np.int32), np.empty(n_merges)
        spare = Blocks(blocks.labels, *(counts.copy() for counts in blocks[1:]))
        merge_blocks(self._model, spare, pairs, gains, _seed(rng))
        left = k - np.arange(n_merges + 1)
        allowed = np.flatnonzero(np.isin(left, self._allowed, kind="table"))
        if target is None and len(allowed):
            costs = self._penalty(left) - np.append(0, gains.cumsum())
            n_merges = allowed[costs[allowed].argmin()]
        if not n_merges:
            return blocks
        return self.count(compact(follow_merges(pairs[:n_merges], k))[blocks.labels])

    def descend(self, blocks: Blocks, roaming: float, rng: np.random.Generator) -> Blocks:
        """Merge in stages, and let the nodes settle after each."""
        while (merged := self.merge(blocks, rng)) is not blocks:
            blocks = merged
            self.anneal(blocks, np.array([1.0, 0.7, 0.4]), roaming, rng)
            self.climb(blocks, 1)
        return blocks

    def _penalty(self, k: int | np.ndarray) -> np.ndarray:
        return penalty(self._criterion, k, self.graph.n_nodes, self.graph.n_edges) / self._scale


def _seed(rng: np.random.Generator) -> int:
    return rng.bit_generator.random_raw() >> 1
