"""The search for blocks: split groups, let nodes move, merge groups, and keep what is better."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from fastpqa._data.graph import Graph
from fastpqa._support.progress import progress_bar
from fastpqa._support.seeding import derive_seed
from fastpqa._support.threads import map_threads
from fastpqa.networks._block_model import MAX_GROUPS, BlockModel
from fastpqa.networks._method import Method
from fastpqa.networks._move_kernels import Blocks
from fastpqa.networks._net import Net
from fastpqa.networks._splitting import (
    split_at_random,
    split_by_modularity,
    split_by_walks,
    split_off_fragments,
)


class _Style(NamedTuple):
    by_walks: bool
    roaming: float
    """The share of proposed moves that lead away from a node's neighbours."""


_CLEAR_GROUPS = _Style(by_walks=False, roaming=0.02)
_FAINT_GROUPS = _Style(by_walks=True, roaming=0.02)
_ROLES = _Style(by_walks=True, roaming=0.7)  # Such as regulators and their targets.
_STYLES = (_CLEAR_GROUPS, _FAINT_GROUPS, _ROLES)

_MOST_ROUNDS = 45
_SHORT_SWEEPS, _LAST_SWEEPS = 12, 80
_MOST_RESTARTS, _RESTART_EDGES = 200, 20_000
_RESTART_COOLING = np.geomspace(1.5, 0.1, 80)
_TABLE_WORK = 200_000
_POLISHED_EDGES = 20_000
_GENERATIONS, _PATIENCE = 6, 3
_POLISH_WORK = 30_000_000  # Edges x sweeps in one round.


class Refined(Method):
    """The best partition that the search finds, and those of other sizes derived from it.

    Only a `thorough` search restarts and anneals at length, which gains the last few nats.
    """

    most_groups = MAX_GROUPS

    def __init__(
        self,
        graph: Graph,
        criterion: str,
        allowed: Sequence[int] | None,
        seed: int,
        workers: int | None,
        *,
        degree_corrected: bool = True,
        thorough: bool = True,
    ) -> None:
        self._graph, self._seed, self._workers = graph, seed, workers
        self._model = BlockModel(graph, criterion, allowed, degree_corrected)
        self._best = self._search(thorough)
        self.labels = self._best.labels.astype(np.uint32)
        self.first_guess = len(self._best.sizes)

    def partitions(self, ks: Sequence[int]) -> Iterator[np.ndarray]:
        model, rng = self._model, self._rng(f"partitions {ks}")
        sweeps = min(200, _TABLE_WORK // self._graph.n_edges)
        blocks = self._best
        if max(ks) > self.first_guess:
            blocks = _split(model, blocks, _CLEAR_GROUPS, max(ks), rng)
        for k in sorted(ks, reverse=True):
            if k <= self.first_guess < len(blocks.sizes):
                blocks = self._best
            while len(blocks.sizes) > k:
                blocks = model.merge(blocks, rng, k)
                model.anneal(blocks, np.geomspace(1, 0.3, sweeps), 0.2, rng)
                model.climb(blocks, 1 + sweeps)
            yield blocks.labels.astype(np.uint32)

    def has_spare_group(self) -> bool:
        """Whether the criterion would rather have one group less than it was allowed."""
        model, best = self._model, self._best
        merged = model.merge(best, self._rng("spare"), max(self.first_guess - 1, 1))
        return model.cost(merged) < model.cost(best)

    def _search(self, thorough: bool) -> Blocks:
        best, style, settled = self._explore()
        if thorough:
            best = self._restart(best)
            if not settled and self._graph.n_edges <= _POLISHED_EDGES:
                best = self._polish(best, style)
        rng = self._rng("last")
        model, last, places = self._model.sorted_by(best)
        model.reheat(last, _LAST_SWEEPS, style.roaming, rng)
        best = min(best, last._replace(labels=last.labels[places]), key=model.cost)
        parted = self._model.count(split_off_fragments(self._graph, best.labels))
        return min(best, self._model.descend(parted, 0.0, rng), key=model.cost)

    def _explore(self) -> tuple[Blocks, _Style, bool]:
        """Keep to a style while it gains much, and stop once all have failed in turn.

        Return the best partition, its style, and whether the failures all led back to it.
        """
        model, styles = self._model, itertools.cycle(_STYLES)
        winner = style = next(styles)
        best = self._round(model.one_group, style, _SHORT_SWEEPS, "first")
        returns: list[bool] = []
        with progress_bar("Searching", _MOST_ROUNDS) as report:
            for done in range(_MOST_ROUNDS):
                found = self._round(best, style, _SHORT_SWEEPS, f"explore {done}")
                gain = model.cost(best) - model.cost(found)
                returns.append(_same_groups(best, found))
                if gain > 0:
                    best, winner = found, style
                if gain > 0.002 * abs(model.fit(best)) + 1e-6:
                    returns.clear()
                elif len(returns) == len(_STYLES):
                    break
                else:
                    style = next(styles)
                report(done + 1)
        return best, winner, all(returns)

    def _restart(self, best: Blocks) -> Blocks:
        """Try random starts, which find the odd optima of tiny graphs and cost little there."""
        model, rng = self._model, self._rng("restarts")
        for _ in range(min(_MOST_RESTARTS, _RESTART_EDGES // self._graph.n_edges)):
            k = max(len(best.sizes) + int(rng.integers(-1, 2)), model.fewest, 2)
            blocks = model.count(split_at_random(model.one_group.labels.astype(np.uint32), k, rng))
            model.anneal(blocks, _RESTART_COOLING, _ROLES.roaming, rng)
            best = min(best, model.descend(blocks, _ROLES.roaming, rng), key=model.cost)
        return best

    def _polish(self, best: Blocks, style: _Style) -> Blocks:
        """Run long rounds side by side from the best partition, until they stop improving it."""
        sweeps = min(10 * self._graph.n_nodes, _POLISH_WORK // self._graph.n_edges)
        n_failures = 0
        for generation in range(_GENERATIONS):
            rounds = map_threads(
                partial(self._round, best, style, sweeps),
                [f"polish {generation} {index}" for index in range(4)],
                workers=self._workers,
                description="Annealing",
            )
            found = min(best, *rounds, key=self._model.cost)
            n_failures = n_failures + 1 if found is best else 0
            best = found
            if n_failures == _PATIENCE:
                break
        return best

    def _round(self, start: Blocks, style: _Style, sweeps: int, name: str) -> Blocks:
        rng = self._rng(name)
        model, blocks, places = self._model.sorted_by(start)
        blocks = _split(model, blocks, style, model.fewest, rng)
        model.incubate(blocks, style.roaming, rng)
        blocks = model.descend(blocks, style.roaming, rng)
        model.reheat(blocks, sweeps, style.roaming, rng)
        blocks = model.descend(blocks, style.roaming, rng)
        return blocks._replace(labels=blocks.labels[places])

    def _rng(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self._seed, purpose))


def _split(
    model: BlockModel, blocks: Blocks, style: _Style, fewest: int, rng: np.random.Generator
) -> Blocks:
    """Cut the groups into at least `fewest` pieces."""
    graph, labels, k = model.graph, blocks.labels.astype(np.uint32), len(blocks.sizes)
    room = min(max(2 * math.isqrt(graph.n_edges), fewest), MAX_GROUPS)
    while True:
        if style.by_walks:
            n_cuts = max(1, min(4 if k < 4 else 2, (room // k).bit_length() - 1))
            labels = split_by_walks(graph, labels, n_cuts, rng)
        else:
            labels = split_by_modularity(Net.of(graph), labels, room, rng)
        if labels.max() + 1 == k < fewest:
            labels = split_at_random(labels, 2, rng)
        k = int(labels.max()) + 1
        if k >= fewest:
            return model.count(labels)


def _same_groups(a: Blocks, b: Blocks) -> bool:
    """Whether the groups pair up, each sharing most of its nodes with its partner."""
    k = len(a.sizes)
    if k != len(b.sizes):
        return False
    shared = np.bincount(a.labels * np.int64(k) + b.labels, minlength=k * k).reshape(k, k)
    return bool((2 * shared > np.maximum.outer(a.sizes, b.sizes)).any(axis=1).all())
