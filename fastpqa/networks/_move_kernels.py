"""Kernels that raise a block model's fit by moving nodes.

With f(x) = x ln x, the fit is sum f(links) / 2 - sum f(volumes) + size_weight * sum f(sizes).
That is half the log-likelihood, less the cost of the labels if `size_weight` is 1. The plain
model has volume * ln(size) in place of f(volume).
"""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.jit import helper, inline, kernel
from fastpqa._kernels.random import HALF, LOW_HALF, below, next_word, open_stream, uniform

_TINY = 1e-7
_FEW_GROUPS = 8


class Model(NamedTuple):
    indptr: np.ndarray
    indices: np.ndarray
    xlogx: np.ndarray
    size_weight: float
    degree_corrected: bool


class Blocks(NamedTuple):
    labels: np.ndarray  # 16 bits each: reading them at random is most of the work.
    links: np.ndarray  # Edge ends between each pair of groups.
    volumes: np.ndarray
    sizes: np.ndarray


@inline
def bulk(model: Model, volume: int, size: int) -> float:
    """What a group's volume takes from the fit."""
    return model.xlogx[volume] if model.degree_corrected else volume * model.xlogx[size] / size


@kernel
def measure_fit(model: Model, blocks: Blocks) -> float:
    f, fit = model.xlogx, 0.0
    for r in range(len(blocks.sizes)):
        size = blocks.sizes[r]
        fit += model.size_weight * f[size] - bulk(model, blocks.volumes[r], size)
        fit += f[blocks.links[r, r]] / 2
        for s in range(r):
            fit += f[blocks.links[r, s]]
    return fit


@kernel
def anneal(
    model: Model, blocks: Blocks, temperatures: np.ndarray, roaming: float, seed: int
) -> None:
    """One Metropolis sweep at each temperature. A node tries the group of a random neighbour
    or, with probability `roaming`, that of a node that it need not be linked to."""
    counts, seen, stream = scratch(len(blocks.sizes), seed)
    _anneal(model, blocks, temperatures, np.uint64(roaming * 2**32), counts, seen, stream)


@helper
def _anneal(
    model: Model,
    blocks: Blocks,
    temperatures: np.ndarray,
    roaming: np.uint64,
    counts: np.ndarray,
    seen: np.ndarray,
    stream: np.ndarray,
) -> None:
    labels = blocks.labels
    for temperature in temperatures:
        for node in range(len(labels)):
            word = next_word(stream)
            other = _neighbour(model, node, word)
            target = labels[other]
            if word & LOW_HALF < roaming:
                target = _distant_group(model, blocks, other, stream)
            if target == labels[node] or blocks.sizes[labels[node]] == 1:
                continue
            n_seen = _tally(model, labels, node, counts, seen)
            gain = _move_gain(model, blocks, node, target, counts, seen[:n_seen])
            if gain > -12 * temperature and gain > temperature * np.log(uniform(stream)):
                _move(model, blocks, node, target, counts, seen[:n_seen])
            _clear(counts, seen[:n_seen])


@kernel
def climb(model: Model, blocks: Blocks, awake: np.ndarray) -> int:
    """Give each awake node its best move, and wake the neighbours of those that moved."""
    counts, seen, _ = scratch(len(blocks.sizes), np.int64(0))
    labels, k = blocks.labels, len(blocks.sizes)
    n_moves = 0
    for node in range(len(labels)):
        if not awake[node] or blocks.sizes[labels[node]] == 1:
            continue
        awake[node] = False
        n_seen = _tally(model, labels, node, counts, seen)
        most = 0
        for group in seen[:n_seen]:
            most = max(most, counts[group])
        best, best_gain = labels[node], _TINY
        for position in range(k if k <= _FEW_GROUPS else n_seen):
            target = position if k <= _FEW_GROUPS else seen[position]
            if target != labels[node] and (k <= _FEW_GROUPS or 2 * counts[target] >= most):
                gain = _move_gain(model, blocks, node, target, counts, seen[:n_seen])
                if gain > best_gain:
                    best, best_gain = target, gain
        if best != labels[node]:
            _move(model, blocks, node, best, counts, seen[:n_seen])
            n_moves += 1
            for edge in range(model.indptr[node], model.indptr[node + 1]):
                awake[model.indices[edge]] = True
        _clear(counts, seen[:n_seen])
    return n_moves


@kernel
def scratch(k: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    stream = np.empty(2, np.uint64)
    open_stream(stream, seed, 0)
    return np.zeros(k, np.uint32), np.empty(k + 1, np.uint32), stream


@inline
def _neighbour(model: Model, node: int, word: np.uint64) -> int:
    start = model.indptr[node]
    degree = np.uint64(model.indptr[node + 1] - start)
    return model.indices[start + ((word >> HALF) * degree >> HALF)]


@inline
def _distant_group(model: Model, blocks: Blocks, neighbour: int, stream: np.ndarray) -> np.uint32:
    word = next_word(stream)
    if word & np.uint64(3):
        return blocks.labels[_neighbour(model, neighbour, word)]
    return np.uint32(below(stream, len(blocks.sizes)))


@inline
def _tally(
    model: Model, labels: np.ndarray, node: int, counts: np.ndarray, seen: np.ndarray
) -> np.uint64:
    """Count the node's neighbours by group, and list the groups that have any."""
    n_seen = np.uint64(0)
    for edge in range(model.indptr[node], model.indptr[node + 1]):
        group = labels[model.indices[edge]]
        seen[n_seen] = group
        n_seen += np.uint64(counts[group] == 0)
        counts[group] += 1
    return n_seen


@inline
def _clear(counts: np.ndarray, seen: np.ndarray) -> None:
    for group in seen:
        counts[group] = 0


@inline
def _shift(f: np.ndarray, source: int, target: int, amount: int) -> float:
    """The change in f(source) + f(target) when `amount` passes from one to the other."""
    return f[source - amount] - f[source] + f[target + amount] - f[target]


@inline
def _move_gain(
    model: Model, blocks: Blocks, node: int, s: int, counts: np.ndarray, seen: np.ndarray
) -> float:
    f, links, r = model.xlogx, blocks.links, blocks.labels[node]
    to_r, to_s = counts[r], counts[s]
    gain = f[links[r, r] - to_r - to_r] - f[links[r, r]]
    gain += f[links[s, s] + to_s + to_s] - f[links[s, s]]
    gain = gain / 2 + f[links[r, s] + to_r - to_s] - f[links[r, s]]
    for t in seen:
        gain += _shift(f, links[r, t], links[s, t], counts[t] * np.uint32((t != r) & (t != s)))
    degree = model.indptr[node + 1] - model.indptr[node]
    volumes, sizes, one = blocks.volumes, blocks.sizes, np.uint32(1)
    gain -= (
        bulk(model, volumes[r] - degree, sizes[r] - one)
        - bulk(model, volumes[r], sizes[r])
        + bulk(model, volumes[s] + degree, sizes[s] + one)
        - bulk(model, volumes[s], sizes[s])
    )
    return gain + model.size_weight * _shift(f, sizes[r], sizes[s], one)


@inline
def _move(
    model: Model, blocks: Blocks, node: int, s: int, counts: np.ndarray, seen: np.ndarray
) -> None:
    links, r = blocks.links, blocks.labels[node]
    for t in seen:
        links[r, t] -= counts[t]
        links[t, r] -= counts[t]
        links[s, t] += counts[t]
        links[t, s] += counts[t]
    degree = model.indptr[node + 1] - model.indptr[node]
    blocks.volumes[r] -= degree
    blocks.volumes[s] += degree
    blocks.sizes[r] -= 1
    blocks.sizes[s] += 1
    blocks.labels[node] = s
