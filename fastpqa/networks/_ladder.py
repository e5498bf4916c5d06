"""Partitions at every resolution of modularity, and the one that lasts longest among them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import entr, rel_entr

from fastpqa.networks._net import Net, lift, overlay, shuffled_runs, singletons

_STEP = math.sqrt(2)
_LOWEST = 0.01
_FINE = 16  # Finer rungs are costly and their plateaus long, so they lie further apart.
_SCRAPS = 0.25  # Groups with a smaller share of the links are mere scraps.
_MANY_LINKS, _MANY_GROUPS = 100_000, 5000

# Differences in `Rung.place`. For nested partitions, d is an adjusted Rand index of 2 / (1 + e^d).
_SAME, _ALIKE, _APART = 0.1, 0.25, 0.5
_PLATEAU_STEPS, _PLATEAU_MODULARITY = 3, 0.2


class Rung(NamedTuple):
    labels: np.ndarray
    step: float
    """How many times the resolution has been lowered."""
    inside: float
    """The share of links inside groups."""
    modularity: float
    place: float
    """The log odds that two nodes share a group."""
    gain: float
    """The nats explained by one rate of links inside groups and one between them."""
    cost: float
    """The nats that the labels take. The first is free."""

    @property
    def saving(self) -> float:
        return self.gain - self.cost


class Ladder:
    """Lowers the resolution in steps, from groups of a few nodes to whole components."""

    def __init__(self, net: Net, rng: np.random.Generator) -> None:
        self._net, self._order = net, shuffled_runs(net.n_nodes, rng)
        self._total = net.volumes.sum()
        # Linked nodes repel each other above a resolution of n / mean degree.
        self._highest = max(net.n_nodes**2 / (2 * len(net.links)), _FINE) / _STEP ** rng.random()
        self._rungs = self._descend()
        steps, inside, modularity, places = np.transpose(
            [(rung.step, rung.inside, rung.modularity, rung.place) for rung in self._rungs]
        )
        every = np.arange(steps[-1] + 1)
        distances = abs(places[:, None] - np.interp(every, steps, places))
        # Noise has some modularity too, but keeps few links inside.
        votes = np.interp(every, steps, modularity.clip(0) * np.sqrt(inside))
        support = np.exp(-distances / _ALIKE) @ votes
        lasts = np.exp(-distances / _SAME).sum(axis=1) >= _PLATEAU_STEPS
        ranking = np.argsort(-support, kind="stable")
        self._ranked = [self._rungs[index] for index in ranking]
        self._plateaus = [
            self._rungs[index]
            for index in ranking
            if lasts[index] and modularity[index] > _PLATEAU_MODULARITY
        ]

    def most_stable(self) -> Rung:
        """Each rung votes for those like it. The winner yields to a finer plateau, if any."""
        winner = self._ranked[0]
        finer = (rung for rung in self._plateaus if rung.place < winner.place - _ALIKE)
        return self._improved(next(finer, winner))

    def most_modular(self) -> Rung:
        start = max(self._rungs, key=lambda rung: rung.modularity)
        return self._improved(self._improved(start._replace(step=math.log(self._highest, _STEP))))

    def levels(self, chosen: Rung, length: Callable[[np.ndarray], float]) -> list[np.ndarray]:
        """Nested partitions around `chosen`, from fine to coarse. They go finer for as long as
        that shortens the description `length`."""
        spaced = [chosen]
        for rung in self._ranked:
            is_new = all(abs(rung.place - other.place) > _APART for other in spaced)
            if is_new and rung.inside > min(_SCRAPS, chosen.inside):
                spaced.append(rung)
        spaced.sort(key=lambda rung: rung.place)
        first, shortest = sum(rung.place < chosen.place for rung in spaced), length(chosen.labels)
        for index in reversed(range(first)):
            if (now := length(spaced[index].labels)) < shortest:
                first, shortest = index, now
            elif index < first - 1:
                break
        pieces = chosen.labels
        if (finest := spaced[first]) is not chosen:
            pieces = overlay(finest.labels, pieces)
            self._net.within(chosen.labels).settle(pieces, self._price(finest.step), 3, self._order)
        levels, net = [pieces], self._net.between(pieces)
        for rung in spaced[first + 1 :]:
            if rung.place > chosen.place:
                merged = net.merge(self._price(rung.step))
            else:
                merged = lift(chosen.labels, levels[-1], net.n_nodes)
                if rung is not chosen:
                    merged = net.within(merged).merge(self._price(rung.step))
            k = int(merged.max()) + 1
            if k < net.n_nodes and (k > 1 or rung is chosen):
                net = net.between(merged, k)
                levels.append(merged[levels[-1]])
        return levels

    def cut(self, k: int) -> np.ndarray:
        """Exactly k groups: the k largest of the rung that comes nearest, joined by the others."""

        def nearness(rung: Rung) -> float:
            sizes = np.sort(np.bincount(rung.labels))[::-1]
            return sizes[k - 1] - sizes[k:].sum() if len(sizes) >= k else -math.inf

        rung = max(self._rungs, key=nearness)
        options = self._improved(rung).labels, rung.labels, singletons(self._net.n_nodes)
        labels = next(labels for labels in options if labels.max() >= k - 1)
        net = self._net.between(labels)
        groups = np.full(net.n_nodes, k, np.uint32)
        groups[np.argsort(-np.bincount(labels), kind="stable")[:k]] = np.arange(k)
        return net.attach(groups, k)[labels]

    def measure(self, labels: np.ndarray, step: float = 0, groups: Net | None = None) -> Rung:
        """`groups` is the net between them, if that is at hand."""
        inside, chance = (groups or self._net.between(labels)).shares()
        shares = np.bincount(labels) / len(labels)
        if len(shares) == 1:
            return Rung(labels, step, 1, 0, math.log(len(labels)) + 1, 0, 0)
        together = np.square(shares).sum()
        gain = rel_entr(inside, chance) + rel_entr(1 - inside, max(1 - chance, 1e-12))
        return Rung(
            labels=labels,
            step=step,
            inside=inside,
            modularity=inside - chance,
            place=math.log(together / (1 - together)),
            gain=gain * len(self._net.links) / 2,
            cost=entr(shares).sum() * (len(labels) - 1),
        )

    def _price(self, step: float) -> float:
        return self._highest / _STEP**step / self._total

    def _improved(self, rung: Rung) -> Rung:
        labels, price = rung.labels.copy(), self._price(rung.step)
        if _is_large(self._net):
            self._net.settle(labels, price, 10, self._order)
            labels = self._net.between(labels).merge(price)[labels]
        else:
            labels = self._net.improve(labels, price, self._order)
        return self.measure(labels, rung.step)

    def _descend(self) -> list[Rung]:
        """At each step, merge the groups of `top`, and then let the nodes of `base` move."""
        base = top = self._net
        order: np.ndarray | None = self._order
        atoms = labels = singletons(base.n_nodes)
        rungs: list[Rung] = []
        step, is_rough = 0, top.n_nodes > _MANY_GROUPS
        while (resolution := self._highest / _STEP**step) > _LOWEST:
            price, merged = self._price(step), singletons(top.n_nodes)
            k = top.settle(merged, price, 1 if is_rough else 3, order if top is base else None)
            if k == top.n_nodes and rungs:
                rungs.append(rungs[-1]._replace(step=step))
            else:
                labels = merged[labels]
                if resolution < _FINE / 2 and not _is_large(base):
                    labels = base.improve(labels, price, order)
                elif not is_rough or k <= _MANY_GROUPS:
                    base.settle(labels, price, 3, order)
                top = base.between(labels)
                rungs.append(self.measure(labels[atoms], step, top))
                # Small groups that hold most links of a large graph can move in place of nodes.
                if _is_large(base) and resolution > _FINE and 3 * len(top.links) < len(base.links):
                    base, order = top, None
                    atoms, labels = rungs[-1].labels, singletons(top.n_nodes)
            # Thousands of scraps cost as much as the graph and cannot win, so hurry past them.
            is_rough = top.n_nodes > _MANY_GROUPS and rungs[-1].inside < _SCRAPS and resolution > 4
            step += 4 if is_rough or resolution > _FINE else 1
            step += 4 * (rungs[-1].inside < _SCRAPS and resolution > _FINE**2)
        return rungs


def _is_large(net: Net) -> bool:
    return len(net.links) > _MANY_LINKS
