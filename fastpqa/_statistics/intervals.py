"""The jackknife over replicates: contiguity with each donor or sample left out in turn."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fastpqa._data.columns import narrowest
from fastpqa._data.hierarchy import Hierarchy, Ties
from fastpqa._data.neighbours import Drawn, Number
from fastpqa._data.pairs import Pairs, count_codes, count_pairs
from fastpqa._data.sample import Sample
from fastpqa._kernels.edges import tally_losses
from fastpqa._null import expectation
from fastpqa._null.models import Shuffles
from fastpqa._statistics.estimate import Estimate

LEVEL = 0.95
# A hierarchy that is not long is pruned anew for each replicate, up to this many items in all.
_MOST_PRUNED, _ITEMS_A_CALL = 20_000_000, 5000
# Within strata each replicate costs a table of strata by strata, so many are pooled into groups.
_MOST_CELLS, _FEWEST_GROUPS, _MOST_GROUPS, _MOST_GROUPS_OF_LONG, _LONG = 2e6, 20, 1000, 60, 100_000
# Ties are left out exactly from their tables, up to this many cells in all.
_MOST_TIE_CELLS, _MOST_OWNERS = 1e8, 10_000


class Jackknife(NamedTuple):
    value: float
    left_out: np.ndarray  # the value without each replicate, by its number in the input
    is_present: np.ndarray

    def __sub__(self, other: "Jackknife") -> "Jackknife":
        """The paired difference between two layouts of the same items."""
        is_present = self.is_present | other.is_present
        return Jackknife(self.value - other.value, self.left_out - other.left_out, is_present)

    @property
    def n_groups(self) -> int:
        return int(np.count_nonzero(self.is_present))

    @property
    def standard_error(self) -> float:
        return float(np.sqrt((self.n_groups - 1) * np.var(self.left_out[self.is_present])))

    @property
    def interval(self) -> tuple[float, float]:
        from scipy.special import stdtrit

        reach = float(stdtrit(self.n_groups - 1, (1 + LEVEL) / 2)) * self.standard_error
        return self.value - reach, self.value + reach

    @property
    def pvalue(self) -> float:
        """Two-sided, against a value of 0."""
        from scipy.special import stdtr

        t = abs(self.value) / max(self.standard_error, 1e-12)
        return float(2 * stdtr(self.n_groups - 1, -t))


def check_replicates(sample: Sample) -> None:
    if sample.replicates and (count := sample.replicates.sizes.size) < 3:
        raise ValueError(
            f"An interval needs three replicates or more, and the items have {count}. If they are "
            'independent, give "items" as the replicates.'
        )


def jackknife(sample: Sample, contiguity: float) -> Jackknife:
    owners, n_owners = _owners(sample)
    neighbours, is_present = sample.neighbours, count_codes(owners, n_owners) > 0
    n_strata = sample.by_stratum.ends.size
    strata = sample.strata.codes if sample.strata else np.zeros(sample.size, np.uint8)
    columns, shape = (sample.labels.codes, strata, owners), (n_owners + 1, n_strata, n_strata, 2)
    n_pruned = np.count_nonzero(is_present) * (sample.size + _ITEMS_A_CALL)
    if n_owners * n_strata**2 > 10 * _MOST_CELLS:
        return _by_pruning(sample, contiguity, owners, is_present)
    if isinstance(neighbours, Ties) and _has_small_tables(neighbours, sample, n_owners):
        left = _left_of_ties(neighbours, columns, shape)
    elif not isinstance(neighbours, Hierarchy):
        left = _what_is_left(neighbours.drawn, [columns], shape)
    elif sample.size <= _LONG and n_pruned <= _MOST_PRUNED:
        return _by_pruning(sample, contiguity, owners, is_present)
    else:  # Pruning a random drawing gives a random drawing of the pruned tree.
        drawings = [[x[order] for x in columns] for order in neighbours.drawings(most=16)]
        left = _what_is_left(neighbours.drawn, drawings, shape) / len(drawings)
    *found, whole = _contiguities(sample, strata, owners, left)
    return Jackknife(contiguity, contiguity + (np.array(found) - whole), is_present)


def _owners(sample: Sample) -> tuple[np.ndarray, int]:
    """Each item's replicate, or group of them, in numbers that every layout shares."""
    items, n_groups = sample.items, _MOST_OWNERS
    assert sample.replicates is not None
    assert items.replicates is not None
    numbers, count = sample.replicates.values, int(items.replicates.values.max()) + 1
    if items.strata:
        most = _MOST_GROUPS if items.roll.size < _LONG else _MOST_GROUPS_OF_LONG
        n_groups = int(np.clip(_MOST_CELLS / items.strata.values.size**2, _FEWEST_GROUPS, most))
    if count > n_groups:
        group_of = np.random.default_rng(0).permutation(count) % n_groups
        numbers, count = group_of.astype(numbers.dtype)[numbers], n_groups
    return numbers[sample.replicates.codes], count


def _by_pruning(
    sample: Sample, contiguity: float, owners: np.ndarray, is_present: np.ndarray
) -> Jackknife:
    values = np.full(is_present.size, contiguity)
    for owner in np.flatnonzero(is_present):
        places = np.flatnonzero(owners != owner)
        values[owner] = _contiguity(sample.part(places, sample.neighbours.among(places), "strata"))
    return Jackknife(contiguity, values, is_present)


def _contiguity(sample: Sample) -> float:
    if sample.size < 3:
        return np.nan
    model = Shuffles(sample, sample.neighbours)
    joins = sample.neighbours.joins(model.codes)
    return Estimate(joins, model.most_joins(), model.expected_joins()).score


def _what_is_left(
    drawn: Drawn, drawings: Sequence[Sequence[np.ndarray]], shape: tuple
) -> np.ndarray:
    """The pairs without each replicate, and last with all, as `tally_losses` sorts them."""
    lost, edges = np.zeros(shape, np.int64), drawn.edges
    for columns in drawings:
        tally_losses(edges, *columns, drawn.is_line, lost)
    left = lost[-1] - lost
    left[-1] = lost[-1]
    return left


def _has_small_tables(ties: Ties, sample: Sample, n_owners: int) -> bool:
    n_cells = ties.group_sizes.size * (sample.labels.sizes.size + sample.by_stratum.ends.size)
    return n_cells <= sample.size and n_cells * n_owners <= _MOST_TIE_CELLS


def _left_of_ties(ties: Ties, columns: Sequence[np.ndarray], shape: tuple) -> np.ndarray:
    """As `_what_is_left`, over all tie-breaks. A few would be far noisier than large groups are."""
    (labels, strata, owners), left = columns, np.zeros(shape)
    tables = (_tables_without(ties, x, owners, len(left)) for x in (labels, strata))
    for row, by_class, by_stratum in zip(left, *tables, strict=True):
        joins = _mean_touching(by_class, ties.are_ordered, lambda x, y: np.sum(x * y))
        row[..., 0] = _mean_touching(by_stratum, ties.are_ordered, lambda x, y: x.T @ y)
        row[..., 0] -= np.diag((by_stratum / by_stratum.sum(axis=1, keepdims=True)).sum(axis=0))
        joins -= len(by_class)  # As on that diagonal, each item was counted beside itself.
        row[0, 0] += -joins, joins
    return left


def _tables_without(
    ties: Ties, codes: np.ndarray, owners: np.ndarray, n_rows: int
) -> Iterator[np.ndarray]:
    """The counts by group and code without each owner in turn, and without empty groups."""
    width = int(codes.max()) + 1
    cells, n_cells = ties.groups * np.uint32(width) + codes, ties.group_sizes.size * width
    owner, cell, gone = count_pairs(owners, cells, (n_rows, n_cells))
    whole, starts = np.bincount(cell, gone, n_cells), np.searchsorted(owner, np.arange(n_rows + 1))
    for start, stop in pairwise(starts):
        table = (whole - np.bincount(cell[start:stop], gone[start:stop], n_cells)).reshape(
            -1, width
        )
        yield table[table.any(axis=1)]


def _mean_touching(
    table: np.ndarray, are_ordered: bool, product: Callable[[np.ndarray, np.ndarray], Number]
) -> Number:
    """The `product` of the codes of neighbours, and of each item with itself, by their weights."""
    shares = table / table.sum(axis=1, keepdims=True)
    if are_ordered:
        return product(shares, table) + product(shares[:-1], shares[1:])
    return product(shares, table + (shares.sum(axis=0) - shares) / max(1, len(table)))


def _contiguities(
    sample: Sample, strata: np.ndarray, owners: np.ndarray, left: np.ndarray
) -> np.ndarray:
    n_rows, n_strata = left.shape[:2]
    members, neighbours, k = sample.members, sample.neighbours, sample.labels.sizes.size
    cells = sample.labels.codes
    if sample.strata:
        cells = cells.astype(narrowest(k * n_strata)) * narrowest(k * n_strata)(n_strata) + strata
    owner, cell, gone = count_pairs(owners, cells, (n_rows, k * n_strata))
    joins, links = left[..., 1].sum(axis=(1, 2)), left.sum(axis=3)
    totals = links.sum(axis=(1, 2))
    if sample.strata is None:
        sizes, a = sample.labels.sizes, sample.labels.sizes[cell]
        same = sizes @ (sizes - 1) - np.bincount(owner, gone * (2.0 * a - gone - 1), n_rows)
        size = np.maximum(sample.size - np.bincount(owner, gone, n_rows), 2)
        most = neighbours.most_joins(totals, k - np.bincount(owner, gone == a, n_rows))
        return Estimate(joins, most, expectation.expected_free_joins(totals, size, same)).score
    places = np.searchsorted(members.left * n_strata + members.right, cell)
    starts, most, expected = np.searchsorted(owner, np.arange(n_rows + 1)), [], []
    for row, table in enumerate(links):
        counts, own = members.counts.copy(), slice(starts[row], starts[row + 1])
        counts[places[own]] -= gone[own]
        rest = Pairs(members.left, members.right, counts).take(counts > 0)
        sizes = np.bincount(rest.right, rest.counts, n_strata)
        expected.append(expectation.expected_joins(rest, sizes, Pairs.of_table(table)))
        n_runs = expectation.fewest_runs(rest, totals[row] - table.trace())
        most.append(neighbours.most_joins(totals[row], n_runs))
    return Estimate(joins, np.array(most), np.array(expected)).score
