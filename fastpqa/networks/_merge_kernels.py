"""Kernels that merge a block model's groups at the least cost to its fit."""

import numpy as np

from fastpqa._kernels.jit import helper, inline, kernel
from fastpqa._kernels.random import below
from fastpqa.networks._move_kernels import Blocks, Model, bulk, scratch

_PARTNER_DRAWS = 12


@kernel
def merge_blocks(
    model: Model, blocks: Blocks, pairs: np.ndarray, gains: np.ndarray, seed: int
) -> None:
    """Fill `pairs` with (kept, absorbed) groups, least harmful first, and `gains` with what
    each merge adds to the fit. The counts in `blocks` are used up."""
    k = len(blocks.sizes)
    partners, seen, stream = scratch(k, seed)
    offers = np.full(k, np.inf)
    priced_at = np.full(k, -1)
    for step in range(len(pairs)):
        # Merges elsewhere change a group's best offer little, so it is renewed only on top.
        r = argmax(offers)
        while priced_at[r] != step:
            partners[r], offers[r] = _best_partner(
                model, blocks, r, np.int64(partners[r]), seen, stream
            )
            priced_at[r] = step
            r = argmax(offers)
        s = partners[r]
        pairs[step, 0], pairs[step, 1], gains[step] = r, s, offers[r]
        _absorb(blocks, r, s)
        offers[r], offers[s] = np.inf, -np.inf


@helper
def argmax(values: np.ndarray) -> int:
    best, highest = 0, values[0]
    for position in range(len(values)):
        if values[position] > highest:
            best, highest = position, values[position]
    return best


@helper
def _best_partner(
    model: Model, blocks: Blocks, r: int, last: int, seen: np.ndarray, stream: np.ndarray
) -> tuple[int, float]:
    links, k = blocks.links, len(blocks.sizes)
    n_seen, lightest = 0, -1
    for t in range(k):
        seen[n_seen] = t
        n_seen += links[r, t] > 0
        if (
            t != r
            and blocks.sizes[t]
            and (lightest < 0 or blocks.volumes[t] < blocks.volumes[lightest])
        ):
            lightest = t
    best, best_gain = 0, -np.inf
    exhaustive = k <= 4 * _PARTNER_DRAWS
    for draw in range(k if exhaustive else _PARTNER_DRAWS + 2):
        if exhaustive:
            s = draw
        elif draw < 2:
            s = lightest if draw else last
        else:
            # Groups that are alike link to the same groups, so a walk of two steps finds them.
            s = _step(blocks, _step(blocks, r, -1, stream), r, stream)
        if s != r and blocks.sizes[s]:
            gain = _merge_gain(model, blocks, r, s, seen[:n_seen])
            if gain > best_gain:
                best, best_gain = s, gain
    return best, best_gain


@helper
def _step(blocks: Blocks, group: int, barred: int, stream: np.ndarray) -> int:
    """The group at the end of a random edge from `group` that does not lead to `barred`."""
    row = blocks.links[group]
    total = np.int64(blocks.volumes[group]) - (np.int64(row[barred]) if barred >= 0 else 0)
    if total:
        left = below(stream, total)
        for other in range(len(row)):
            left -= np.int64(row[other]) * (other != barred)
            if left < 0:
                return other
    return group


@inline
def _pooled(f: np.ndarray, a: int, b: int) -> float:
    return f[a + b] - f[a] - f[b]


@inline
def _merge_gain(model: Model, blocks: Blocks, r: int, s: int, seen: np.ndarray) -> float:
    f, links = model.xlogx, blocks.links
    inner = links[r, r] + links[s, s] + links[r, s] + links[r, s]
    gain = (f[inner] - f[links[r, r]] - f[links[s, s]]) / 2 - f[links[r, s]]
    for t in seen:
        if t != r and t != s:
            gain += _pooled(f, links[r, t], links[s, t])
    volumes, sizes = blocks.volumes, blocks.sizes
    whole = bulk(model, volumes[r] + volumes[s], sizes[r] + sizes[s])
    gain -= whole - bulk(model, volumes[r], sizes[r]) - bulk(model, volumes[s], sizes[s])
    return gain + model.size_weight * _pooled(f, sizes[r], sizes[s])


@helper
def _absorb(blocks: Blocks, r: int, s: int) -> None:
    links = blocks.links
    links[r, r] += links[s, s] + links[r, s] + links[r, s]
    links[r, s] = links[s, r] = links[s, s] = 0
    for t in range(len(links)):
        if links[s, t]:
            links[r, t] += links[s, t]
            links[t, r] = links[r, t]
            links[s, t] = links[t, s] = 0
    blocks.volumes[r] += blocks.volumes[s]
    blocks.sizes[r] += blocks.sizes[s]
    blocks.volumes[s] = blocks.sizes[s] = 0
