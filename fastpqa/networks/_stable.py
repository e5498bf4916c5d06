"""The default partition: the most stable groups, unless they are noise or hide roles."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from fastpqa._data.graph import Graph
from fastpqa._support.seeding import derive_seed
from fastpqa.networks._held_out import has_groups
from fastpqa.networks._ladder import Ladder, Rung
from fastpqa.networks._method import Method
from fastpqa.networks._net import Net, compact, overlay
from fastpqa.networks._refined import Refined

# Groups are clear if they explain this many times what they cost, or hold this share of links.
_AMPLE, _TIGHT = 1.5, 0.75


class Stable(Method):
    """`groups` are the most stable, or with `modular` those of highest modularity."""

    most_groups = Refined.most_groups

    def __init__(self, graph: Graph, modular: bool, seed: int) -> None:
        self._graph, self._seed = graph, seed
        self._rng = np.random.default_rng(derive_seed(seed, "ladder"))
        self._ladder = Ladder(Net.of(graph, graph.weights), self._rng)
        self._rung = self._ladder.most_modular() if modular else self._ladder.most_stable()
        # Weights that are used have already been found to carry groups, or were asked for.
        blocks = None if modular or graph.weights is not None else self._second_opinion()
        self.is_overruled = blocks is not None
        self.groups = self._rung.labels if blocks is None else blocks
        self.first_guess = int(self.groups.max()) + 1

    def levels(self, length: Callable[[np.ndarray], float]) -> list[np.ndarray]:
        return [self.groups] if self.is_overruled else self._ladder.levels(self._rung, length)

    def partitions(self, ks: Sequence[int]) -> Iterator[np.ndarray]:
        return (self.groups if k == self.first_guess else self._ladder.cut(k) for k in ks)

    def _second_opinion(self) -> np.ndarray | None:
        """The block model's groups, if they are better. It is slower, so clear groups skip it."""
        graph, rung = self._graph, self._rung
        if rung.inside == 1 and rung.modularity >= 0.5:  # Components, and no giant among them.
            return None
        are_real = cache(lambda: rung.saving > 0 or has_groups(graph, self._seed))
        are_clear = rung.gain > _AMPLE * rung.cost or (rung.inside > _TIGHT and are_real())
        sides = self._find_sides()
        if are_clear and sides is None:
            return None
        blocks = Refined(graph, "mdl", None, self._seed, 1, thorough=False).labels
        if sides is not None and not blocks.any() and sides.gain > _AMPLE * sides.cost:
            blocks = sides.labels
        if not blocks.any():
            overrule = not (rung.labels.any() and are_real())
        else:
            overrule = _are_roles(graph, blocks) or (
                not are_clear and self._ladder.measure(blocks).saving > rung.saving
            )
        return _part_components(graph, blocks) if overrule else None

    def _find_sides(self) -> Rung | None:
        """A cut that most edges cross, if it pays for its labels. Modularity cannot see one."""
        graph = self._graph
        signal = self._rng.normal(size=graph.n_nodes)
        # Walks leave the signals that last and those that alternate. Differences keep the latter.
        for _ in range(round(math.log(graph.n_nodes)) + 2):
            signal = graph.adjacency @ signal / graph.degrees
        for _ in range(2):
            signal -= graph.adjacency @ signal / graph.degrees
        cut = self._ladder.measure(compact((signal > 0).astype(np.uint32)))
        return cut if cut.modularity < 0 < cut.saving else None


def _are_roles(graph: Graph, blocks: np.ndarray) -> bool:
    """Whether most edges end in blocks that link inside less than by chance."""
    net = Net.of(graph).between(blocks)
    shares = net.volumes / net.volumes.sum()
    inside = 1 - net.recounted().volumes / net.volumes
    return bool(shares[inside < shares].sum() > 0.5)


def _part_components(graph: Graph, blocks: np.ndarray) -> np.ndarray:
    """Keep separate components apart, except for the fragments that any sparse random graph has:
    those with one cycle at most, beside a giant."""
    components = graph.components
    if not blocks.any():
        sizes, ends = np.bincount(components), np.bincount(components, graph.degrees)
        is_fragment = (ends <= 2 * sizes) & (3 * sizes < sizes.max())
        components = np.where(is_fragment[components], sizes.argmax(), components)
    return overlay(components, blocks)
