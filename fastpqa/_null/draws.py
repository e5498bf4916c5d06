"""Draw a model's null for each kind of neighbours, with the cheapest sampler that is exact."""

from functools import partial
from typing import TypeAlias

import numpy as np

from fastpqa._data.columns import narrowest
from fastpqa._data.hierarchy import Ties
from fastpqa._data.neighbours import Neighbours
from fastpqa._data.pairs import Pairs, count_pairs
from fastpqa._kernels import ties as tables
from fastpqa._kernels.arrange import gather, tabulate
from fastpqa._kernels.contacts import count_group_joins, count_joins
from fastpqa._kernels.contingency import tables_at_once
from fastpqa._kernels.restricted import UnitLayout, draw_by_units
from fastpqa._kernels.rotation import chain_by_rows, chain_by_selects
from fastpqa._kernels.vectors import DEPTH, WIDTH
from fastpqa._null import costs
from fastpqa._null.distribution import draw
from fastpqa._null.models import AmongUnits, NullModel
from fastpqa._null.options import Options
from fastpqa._null.rotation import Draws, Rotation
from fastpqa._null.samplers import Sampler, choose_sampler

# The draws of free nulls by their class sizes, for calls that have the same options.
KnownNulls: TypeAlias = dict[bytes, np.ndarray]

_MOST_SELECTED = 64
# Below this length, independent draws cost too little to give up sharing them between columns.
_LONG = 2000
# Items of one lane at a time, or more if it takes that to repay fetching the lane's codes.
_STRETCH = 16_384


def along_chain(model: NullModel, options: Options, known: KnownNulls) -> Draws:
    """Rho and the joins of the items in a strict order."""
    sample = model.sample
    codes, sizes, _ = sample.labels
    if isinstance(model, AmongUnits):
        units = model.units
        is_chain = model.neighbours is sample.neighbours.drawn
        links = (
            model.links
            if is_chain
            else sample.neighbours.drawn.pairs(units.codes, units.sizes.size)
        )
        return among_units(model, links, units.sizes, options)
    cost = costs.of_rotation(codes.size, sizes, _MOST_SELECTED)
    if sample.strata is None:
        sampler = choose_sampler(sizes, options)
        may_rotate = (
            options.method == "auto" and codes.size >= _LONG and sizes.size > _MOST_SELECTED
        )
        if not may_rotate or sampler.cost < cost:
            key = (np.sort(sizes) if options.renumber else sizes).tobytes()
            if key not in known:
                known[key] = draw(sampler, options)
            return Draws(known[key], sampler.method, sampler.cost)

    rotation = Rotation(model.grouping, options)
    offsets, pool = rotation.offsets, -1
    if sizes.size <= _MOST_SELECTED:
        codes, depth = codes.astype(np.uint8, copy=False), max(3, (sizes.size - 1).bit_length())

        def measure(buffer: np.ndarray, out: np.ndarray) -> None:
            chain_by_selects(buffer, offsets, sizes, options.renumber, (0,) * depth, out)

        return rotation.draw(codes, measure, 2, cost)
    if options.renumber and sizes.min() == 1:
        repeats, pool = sizes > 1, int(np.count_nonzero(sizes > 1))
        pooled = np.where(repeats, np.cumsum(repeats) - 1, pool).astype(codes.dtype)
        codes, sizes = gather(pooled, codes, np.empty_like(codes)), sizes[repeats]

    def measure_by_rows(buffer: np.ndarray, out: np.ndarray) -> None:
        stretch = min(codes.size, max(_STRETCH, min(2 * sizes.size, 8 * _STRETCH)))
        stretch += -stretch % DEPTH
        # The odd width keeps the rows from falling on the same lines of the cache.
        rows = np.empty((WIDTH, stretch + 2 * DEPTH), codes.dtype)
        chain_by_rows(buffer, offsets, sizes, options.renumber, pool, rows, out)

    return rotation.draw(codes, measure_by_rows, 2, cost)


def among_units(model: AmongUnits, links: Pairs, sizes: np.ndarray, options: Options) -> Draws:
    """Rho if `links` are those of an order, the joins, and the ordered pairs of one class.

    The last is from these `sizes` of the units.
    """
    codes, grouping = model.units.codes, model.grouping
    layout = UnitLayout(sizes, links.left, links.right, 1.0 * links.counts, int(codes[-1]))
    items = grouping.sort(model.codes)
    arguments = model.sample.labels.sizes.size, layout, items, grouping.ends, grouping.slots
    cost = 50 + 3 * sizes.size + 1.5 * links.counts.size
    sampler = Sampler("shuffle", draw_by_units, arguments, items.size, items.dtype, cost)
    return Draws(draw(sampler, options, n_columns=3), "shuffle", cost)


def over_contacts(model: NullModel, neighbours: Neighbours, options: Options) -> Draws:
    """The joins among the `contacts` of any neighbours."""
    contacts, k = neighbours.contacts, model.sample.labels.sizes.size
    rotation = Rotation(model.grouping, options, may_be_wide=not contacts.members.size)
    contacts = rotation.locate(contacts)

    def measure(buffer: np.ndarray, out: np.ndarray) -> None:
        count_joins(buffer, contacts, out.ravel())
        if contacts.members.size:
            count_group_joins(buffer, contacts, k, out.ravel())

    codes = model.codes.astype(narrowest(k - 1), copy=False)
    return rotation.draw(codes, measure, 1, 0.02 * len(contacts.pairs) + contacts.members.size)


def of_tables(model: NullModel, ties: Ties, options: Options) -> Draws:
    """The two statistics of the table of groups by classes, and the ordered pairs of one class."""
    (codes, sizes, _), n_groups = model.sample.labels, ties.group_sizes.size
    n, k = codes.size, sizes.size
    groups = tables.Groups(ties.group_sizes, ties.are_ordered, k, options.renumber)
    is_free = not (model.sample.strata or model.sample.units)
    is_dense = not model.sample.units and n_groups * k <= n / 2
    if options.method == "table" or is_dense:
        classes = np.tile(np.arange(k, dtype=codes.dtype), n_groups)
        ends, cost = k * np.arange(1, n_groups + 1), costs.of_counting(n, k, n_groups)
        table_cost = costs.of_tie_table(k, n_groups)
        if options.method == "table" or (
            is_free and options.method == "auto" and table_cost < cost
        ):
            table = tabulate(ties.groups, codes, np.zeros((n_groups, k), np.int64))
            tables.summarise(
                groups, classes, table.ravel().astype("u4"), ends, observed := np.empty(3)
            )
            arguments = groups, sizes, classes, ends
            urn, batch = (classes.size, np.uint32), tables_at_once.py_func(n_groups, k)  # type: ignore[attr-defined]
            sampler = Sampler("table", tables.draw_free_tables, arguments, *urn, table_cost, batch)
            return Draws(draw(sampler, options, n_columns=3), "table", table_cost, observed)
    rotation = Rotation(model.grouping, options)
    if is_dense:
        kernel, offsets, cells = tables.summarise_by_counts, rotation.offsets, classes
    elif isinstance(model, AmongUnits):
        group, unit, counts = count_pairs(
            ties.groups, model.units.codes, (n_groups, model.codes.size)
        )
        kernel = tables.summarise_by_cells
        offsets = rotation.offsets[unit]
        cells = counts.astype("u4")
        ends, cost = np.cumsum(np.bincount(group)), 4 * counts.size
    else:
        kernel, offsets, cells = tables.summarise_by_cells, rotation.offsets, np.ones(n, np.uint32)
        ends, cost = np.cumsum(ties.group_sizes), 4 * n
    return rotation.draw(model.codes, partial(kernel, groups, offsets, cells, ends), 3, cost)
