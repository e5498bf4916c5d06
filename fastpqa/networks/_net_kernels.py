"""Kernels on a `Net`: Louvain's local moves, and the graphs between and within groups.

Links are positive, so a sum of 0 marks a group that has not been seen yet. The caller allocates
what is large, because NumPy asks for huge pages and Numba does not.
"""

import numpy as np

from fastpqa._kernels.intrinsics import prefetch
from fastpqa._kernels.jit import helper, kernel

_FIRST = np.uint64(0)
_NEAR, _FAR = np.uint64(16), np.uint64(48)  # How many links ahead to prefetch.
_CACHED_NODES = 50_000


@kernel
def gather(
    indptr: np.ndarray,
    indices: np.ndarray,
    links: np.ndarray,
    volumes: np.ndarray,
    repulsion: np.ndarray,
    order: np.ndarray,
    labels: np.ndarray,
    tallies: np.ndarray,
    sweeps: int,
    thorough: bool,
) -> int:
    """Move nodes to the neighbouring group that most raises modularity, until under 1% move.
    Number the groups without gaps, and count them.

    Joining a group of volume v earns the node's links to it, less `repulsion[node] * v`. Unless
    `thorough`, a node is visited again only after a neighbour has gone to another group.
    `tallies` starts as zeros, and holds side by side the links to each group and its volume.
    """
    n = len(labels)
    seen, asleep = np.empty(n + 1, np.uint32), np.zeros(n, np.uint8)
    horizon = np.uint64(len(indices) if n > _CACHED_NODES else 0)
    for node in range(n):
        tallies[labels[node], 1] += volumes[node]
    for _ in range(sweeps):
        n_moves = 0
        for node in order:
            if asleep[node]:
                continue
            asleep[node], n_seen = not thorough, _FIRST
            for edge in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                if edge + _FAR < horizon:
                    prefetch(labels, indices[edge + _FAR])
                    prefetch(tallies, 2 * labels[indices[edge + _NEAR]])
                group = labels[indices[edge]]
                seen[n_seen] = group
                n_seen += np.uint64(tallies[group, 0] == 0)
                tallies[group, 0] += links[edge]
            best = labels[node]
            tallies[best, 1] -= volumes[node]
            best_gain = tallies[best, 0] - repulsion[node] * tallies[best, 1]
            for position in range(n_seen):
                group = seen[position]
                gain = tallies[group, 0] - repulsion[node] * tallies[group, 1]
                tallies[group, 0] = 0
                if gain > best_gain:
                    best, best_gain = group, gain
            tallies[best, 1] += volumes[node]
            if best != labels[node]:
                labels[node] = best
                n_moves += 1
                for edge in range(indptr[node], indptr[node + 1]):
                    asleep[indices[edge]] &= labels[indices[edge]] == best
        if 100 * n_moves < n:
            break
    return _close_gaps(labels, seen)


@helper
def _close_gaps(labels: np.ndarray, names: np.ndarray) -> int:
    for group in range(len(labels)):
        names[group] = 0
    for group in labels:
        names[group] = 1
    k = 0
    for group in range(len(labels)):
        names[group], k = k, k + names[group]
    for node in range(len(labels)):
        labels[node] = names[labels[node]]
    return k


@kernel
def contract(
    indptr: np.ndarray,
    indices: np.ndarray,
    links: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
    targets: np.ndarray,
    between: np.ndarray,
) -> None:
    """Fill the last three, of which `starts` is zeros, with the links between groups.

    The links are first sorted by group and then pooled, so that both passes read them in order.
    """
    k = len(starts) - 1
    for node in range(len(labels)):
        starts[labels[node] + 1] += indptr[node + 1] - indptr[node]
    stops, sums = np.empty(k, np.uint32), np.zeros(k)
    for group in range(k):
        stops[group] = starts[group]
        starts[group + 1] += starts[group]
    for node in range(len(labels)):
        if node + 16 < len(labels):
            prefetch(stops, labels[node + 16])
            prefetch(targets, stops[labels[node + 8]])
            prefetch(between, stops[labels[node + 8]])
            prefetch(between, stops[labels[node + 8]] + 8)
        group = labels[node]
        end = np.uint64(stops[group])
        for edge in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            if edge + _FAR < np.uint64(len(indices)):
                prefetch(labels, indices[edge + _FAR])
            targets[end], between[end] = labels[indices[edge]], links[edge]
            end += np.uint64(1)
        stops[group] = end
    end = first = _FIRST
    for group in range(k):
        sums[group] = 1
        for edge in range(first, np.uint64(stops[group])):
            if edge + _FAR < np.uint64(len(indices)):
                prefetch(sums, targets[edge + _FAR])
            other = targets[edge]
            targets[end] = other
            end += np.uint64(sums[other] == 0)
            sums[other] += between[edge]
        sums[group], starts[group + 1], first = 0, end, np.uint64(stops[group])
        for edge in range(starts[group], starts[group + 1]):
            between[edge], sums[targets[edge]] = sums[targets[edge]], 0


@kernel
def contract_to_few(
    indptr: np.ndarray,
    indices: np.ndarray,
    links: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
    targets: np.ndarray,
    between: np.ndarray,
) -> None:
    """`contract` in one pass, through a table of k by k sums. It needs room for that many links."""
    k = len(starts) - 1
    table = np.zeros((k, k))
    for node in range(len(labels)):
        group = labels[node]
        row, end = table[group], np.uint64(group * k + starts[group + 1])
        row[group] = 1
        for edge in range(indptr[node], indptr[node + 1]):
            other = labels[indices[edge]]
            targets[end] = other
            end += np.uint64(row[other] == 0)
            row[other] += links[edge]
        starts[group + 1] = np.int64(end) - group * k
    for group in range(k):
        for place in range(starts[group + 1]):
            other = targets[group * k + place]
            targets[starts[group] + place] = other
            between[starts[group] + place] = table[group, other]
        starts[group + 1] += starts[group]


@kernel
def keep_inner_links(
    indptr: np.ndarray,
    indices: np.ndarray,
    links: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
    targets: np.ndarray,
    kept: np.ndarray,
) -> None:
    """Fill the last three with the positive links inside groups."""
    end = _FIRST
    for node in range(len(labels)):
        for edge in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            if edge + _FAR < np.uint64(len(indices)):
                prefetch(labels, indices[edge + _FAR])
            targets[end], kept[end] = indices[edge], links[edge]
            end += np.uint64((labels[indices[edge]] == labels[node]) & (links[edge] > 0))
        starts[node + 1] = end
