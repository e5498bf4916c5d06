"""Kernels that merge linked groups, best pair first.

Each group lists its links in a shared pool, under the names that its neighbours had when it last
looked. A pair is priced by whichever end merged more recently, so a merge reprices one list only.
"""

from typing import NamedTuple

import numpy as np

from fastpqa._kernels.jit import helper, inline, kernel


class Groups(NamedTuple):
    """A group is named by its lowest node."""

    parents: np.ndarray
    volumes: np.ndarray
    merged_at: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    others: np.ndarray  # The pool: neighbours, and the links to them.
    links: np.ndarray
    slots: np.ndarray  # Scratch: where each neighbour stands in the list being tidied.
    offers: np.ndarray  # The best gain among the pairs that a group prices; never too low.
    pairs: np.ndarray  # That pair as low << 32 | high, which breaks ties.
    winners: np.ndarray  # A tournament over the offers: entry 1 is the best.
    total: float
    normalised: bool


@kernel
def merge_greedily(
    groups: Groups, merges: np.ndarray, gains: np.ndarray, step: int, end: int
) -> int:
    """Fill `merges` and `gains` from `step` on, for a short while or until the pool, which is free
    from `end`, runs out. Return the new step."""
    work = 0
    while step < len(merges) and work < 5 * 10**7:
        group = groups.winners[1]
        low, high = groups.pairs[group] >> 32, groups.pairs[group] & 0xFFFFFFFF
        partner = low + high - group
        stale = groups.merged_at[partner] > groups.merged_at[group]
        if stale or groups.parents[partner] != partner:
            work += _price(groups, group)
            continue
        first, second = (high, low) if groups.stops[high] == end else (low, high)
        n_first = groups.stops[first] - groups.starts[first]
        n_second = groups.stops[second] - groups.starts[second]
        if end + n_first + n_second > len(groups.others):
            break
        start = groups.starts[first]
        if groups.stops[first] != end:
            start, end = end, _append(groups, first, end)
        end = _append(groups, second, end)
        merges[step, 0], merges[step, 1], gains[step] = low, high, groups.offers[group]
        if groups.normalised:
            gains[step] *= _divisor(gains[step], groups.volumes[low], groups.volumes[high])
        step += 1
        groups.parents[high] = low
        groups.volumes[low] += groups.volumes[high]
        groups.merged_at[low] = step
        groups.starts[low], groups.stops[low] = start, end
        groups.starts[high] = groups.stops[high] = 0
        work += _price(groups, high) + _price(groups, low)
        end = groups.stops[low]
    return step


@kernel
def price_all(groups: Groups) -> None:
    for group in range(len(groups.parents)):
        _price(groups, group)


@helper
def _append(groups: Groups, group: int, end: int) -> int:
    for entry in range(groups.starts[group], groups.stops[group]):
        groups.others[end], groups.links[end] = groups.others[entry], groups.links[entry]
        end += 1
    return end


@helper
def _price(groups: Groups, group: int) -> int:
    """Renew the group's list and offer, and return a measure of the work."""
    _tidy(groups, group)
    volume, now = groups.volumes[group], groups.merged_at[group]
    best, partner = -np.inf, np.uint32(0)
    for entry in range(groups.starts[group], groups.stops[group]):
        other = groups.others[entry]
        gain = groups.total * groups.links[entry] - volume * groups.volumes[other]
        if groups.normalised:
            gain /= _divisor(gain, volume, groups.volumes[other])
        if gain >= best and groups.merged_at[other] <= now and (gain > best or other < partner):
            best, partner = gain, other
    groups.offers[group] = best
    groups.pairs[group] = min(group, int(partner)) << 32 | max(group, int(partner))
    _replay(groups, group)
    return 20 + groups.stops[group] - groups.starts[group]


@inline
def _divisor(gain: float, volume: float, other_volume: float) -> float:
    """The volume that makes Danon's ratio the larger."""
    return min(volume, other_volume) if gain > 0 else max(volume, other_volume)


@inline
def _tidy(groups: Groups, group: int) -> None:
    """Rename the neighbours that have merged, and pool their entries."""
    others, links, parents, slots = groups.others, groups.links, groups.parents, groups.slots
    start = end = np.uint32(groups.starts[group])
    for entry in range(start, np.uint32(groups.stops[group])):
        other, link = others[entry], links[entry]
        while parents[other] != other:
            parents[other] = parents[parents[other]]
            other = parents[other]
        slot = slots[other]
        if start <= slot < end and others[slot] == other:
            links[slot] += link
        elif other != group:
            others[end], links[end], slots[other] = other, link, end
            end += np.uint32(1)
    groups.stops[group] = end


@inline
def _replay(groups: Groups, group: int) -> None:
    offers, pairs, winners = groups.offers, groups.pairs, groups.winners
    match = (group + len(offers)) // 2
    while match:
        a, b = winners[2 * match], winners[2 * match + 1]
        a_wins = offers[a] > offers[b] or (offers[a] == offers[b] and pairs[a] < pairs[b])
        winners[match] = a if a_wins else b
        match //= 2
