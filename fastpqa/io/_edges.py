"""A graph as a table: a list of edges, or an adjacency matrix."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from fastpqa._data.graph import Graph, from_edges, to_graph
from fastpqa._support.messages import Unclear, examples
from fastpqa.io import _matrix
from fastpqa.io._cells import is_fraction, is_number, is_number_or_gap, tidy
from fastpqa.io._layout import Layout, Sample, find_layout, guess_layout, starts_with_header
from fastpqa.io._request import MISSING, find_column, plain

# By preference: "source" often names a database.
_END_TITLES = [
    *(
        (f"{noun}{gap}{first}", f"{noun}{gap}{second}")
        for noun, gap, (first, second) in product(
            ("node", "gene", "protein"), ("", "_"), (("1", "2"), ("a", "b"))
        )
    ),
    *((first, "target") for first in ("tf", "regulator", "source")),
    ("from", "to"),
]
_WEIGHT_TITLES = ("weight", "weights", "w", "strength", "combined_score", "score", "count", "value")
_NETWORKX_DATA = re.compile(r"([ \t,])\{(?:.*?'weight': (?:np\.\w+\()?([-+.\de]+))?.*\}$", re.M)
_NUMBER = r"(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE]\+?\d\d?)?"
_LEAST_YEAR = 1000


class Choices(NamedTuple):
    header: bool | None = None
    source: str | None = None
    target: str | None = None
    weight: str | None = None
    sep: str | None = None


def read_edges(text: str, given: Choices) -> Graph:
    if (given.source is None) != (given.target is None):
        raise Unclear("An edge has two ends.", source="For one", target="For the other")
    if "{" in text:
        is_weighted = "'weight':" in text
        text = _NETWORKX_DATA.sub(lambda x: (x[1] + (x[2] or "1")) * is_weighted, text)
        given = given._replace(weight=given.weight or ("3" if is_weighted else None))
    layout, notes = _find_layout(text, given), list[str]()
    if given.source is None and _is_matrix(layout):
        graph = _from_matrix(_matrix.find_layout(text, given.sep))
    else:
        fields = _find_ends(layout, given)
        if layout.read(fields[1]).cat.categories.str.startswith("#").any():  # Such as hashtags
            layout.rows.keep_marked(len(layout.header))
            layout = layout._replace(body=layout.rows.items)
        cells = np.column_stack([layout.read(field) for field in fields])
        if given.header is None and not any(layout.header):
            _check_first_edge(layout, cells)
        if re.match(r"%\s*bip\b", text):  # KONECT numbers each side from 1.
            cells = np.array(["left ", "right "], object) + cells
        weights, notes = _find_weights(layout, fields, given.weight)
        graph = _from_names(layout, cells, weights)
    notes += [f"Skipped {lines}." for lines in layout.rows.skipped()]
    return replace(graph, notes=(*notes, *graph.notes))


def _find_layout(text: str, given: Choices) -> Layout:
    def has_header(sample: Sample) -> bool:
        return bool(_titled_ends(sample[0], sample[1:])) or starts_with_header(sample)

    titles = [x for x in (given.source, given.target, given.weight) if x and not x.isdecimal()]
    if titles and given.header is not False:
        return find_layout(text, titles, given.sep, "#%")
    return guess_layout(text, has_header if given.header is None else given.header, given.sep, "#%")


def _titled_ends(header: list[str], sample: Sample) -> list[int]:
    """The two fields with well-known titles, unless those are just the names of two nodes."""
    titles, names = list(map(plain, header)), {plain(cell) for row in sample for cell in row[:20]}
    pairs = (pair for pair in _END_TITLES if set(pair) <= set(titles) and names.isdisjoint(pair))
    return [titles.index(title) for title in next(pairs, ())]


def _is_matrix(layout: Layout) -> bool:
    """Whether the columns are named as the rows, or are many and about as many, or mostly 0."""
    first, *fields = layout.fields_in_use()
    cells = [cell for field in fields[:50] for cell in layout.column(field)]
    if _titled_ends(layout.header, layout.sample) or _matrix.are_words(cells):
        return False
    if len(fields) < 4:
        is_symmetric = layout.sample == list(map(list, zip(*layout.sample, strict=True)))
        is_named_alike = [layout.header[field] for field in fields] == layout.column(first)
        return len(fields) > 1 and (is_symmetric or is_named_alike)
    n_zeros = sum(cell in ("0", "0.0") for cell in cells)
    return abs(len(fields) - layout.body.size) <= 2 or 2 * n_zeros > len(cells)


def _from_matrix(layout: Layout) -> Graph:
    try:
        return to_graph(_matrix.read_matrix(layout).rename(columns=str))
    except ValueError as error:
        raise Unclear(
            "This looks like an adjacency matrix, but not a square one of numbers. Is it cut "
            "short, or has it an extra row or column?",
            source="If it lists edges, for one end",
            target="For the other",
        ) from error


def _field(layout: Layout, name: str) -> int:
    is_place = name.isdecimal() and 0 < int(name) <= len(layout.header)
    titles = [title or str(i) for i, title in enumerate(layout.header, 1)]
    return int(name) - 1 if is_place else find_column(name, titles)


def _find_ends(layout: Layout, given: Choices) -> list[int]:
    if given.source is not None and given.target is not None:
        return [_field(layout, given.source), _field(layout, given.target)]
    if titled := _titled_ends(layout.header, layout.sample):
        return titled
    fields = [x for x in layout.fields_in_use() if layout.header[x] or not any(layout.header)]
    if len(fields) < 2:
        raise ValueError("Each line needs two node names, parted by a tab, a comma or a space.")
    if not _has_one_reading(layout, fields[:2], fields[2:]):
        shown = layout.header if any(layout.header) else layout.sample[0]
        listing = ", ".join(f"{x + 1}: {examples([shown[x]])}" for x in fields[:60])
        raise Unclear(
            f"It is not clear which two columns hold the ends of the edges. They are {listing}.",
            source="For one end, by title or number",
            target="For the other",
        )
    return fields[:2]


def _has_one_reading(layout: Layout, ends: list[int], others: list[int]) -> bool:
    """Whether no other column could hold nodes, or only the first two have nodes in common."""
    if any(all(re.fullmatch(r"-?0[.,]\d+", x) for x in layout.column(end)) for end in ends):
        return False  # Weights, not nodes
    is_numbered = not all(_matrix.are_words(layout.column(end)) for end in ends)
    rivals = [
        field
        for field in others
        if plain(layout.header[field]) not in _WEIGHT_TITLES
        and not any(map(is_fraction, cells := layout.column(field)))
        and (is_numbered or _matrix.are_words(cells))
    ]
    if not rivals:
        return True
    columns = [layout.read(field).astype(object) for field in [*ends, *rivals]]
    first, second, *rest = (set(column.unique()) - set(MISSING) for column in columns)
    if first.isdisjoint(second) or (columns[0] == columns[1]).mean() > 0.5:
        return False
    if is_numbered:  # Small numbers meet by chance, so beware only of the edges' own ids.
        return not len(second | rest[0]) < len(first) == layout.body.size
    return all(2 * len(names & (first | second)) <= len(names) for names in rest)


def _check_first_edge(layout: Layout, cells: np.ndarray) -> None:
    first, rest = cells[0], cells[1:]
    counts_edges = len(cells) > 10 and first[0].isdecimal() and first[1] == str(len(rest))
    is_wordy = not any(map(is_number_or_gap, layout.sample[0]))
    is_unmatched = is_wordy and not any(end in rest for end in first)
    if is_unmatched or counts_edges:
        raise Unclear(
            f"The first line, {examples(first)}, may be a header or an edge.",
            header="To say whether there is a header",
        )


def _find_weights(
    layout: Layout, ends: list[int], name: str | None
) -> tuple[np.ndarray | None, list[str]]:
    """The weights, or else a note on the numbers that were not taken for them."""
    titles = list(map(plain, layout.header))
    numeric = [x for x in layout.fields_in_use() if x > max(ends) or titles[x]]
    numeric = [x for x in numeric if x not in ends and any(map(is_number, layout.column(x)))]
    titled = [x for title in _WEIGHT_TITLES for x in numeric if titles[x] == title]
    third = [x for x in numeric[:1] if not any(titles) and x == max(ends) + 1]
    for field in [_field(layout, name)] if name else (titled or third)[:1]:
        column = layout.read(field).cat
        codes, cells = column.codes.to_numpy(), column.categories
        values = pd.to_numeric(cells.str.replace(",", ".").str.rstrip(";"), errors="coerce")
        weights = values.to_numpy(float)[codes]
        if not np.isfinite(weights).all():
            if name or titles[field] == "weight":
                row = layout.rows.shown(layout.body[np.isfinite(weights).argmin()])
                raise ValueError(f"{row} has no number for its weight. Give it one, or remove it.")
            continue
        are_ids = values.size == weights.size > 10 and np.all(weights % 1 == 0)
        if name or titled or (0 < weights.min() < _LEAST_YEAR and not are_ids):
            return weights, []
    shown = examples([layout.header[field] or field + 1 for field in numeric])
    return None, [f"No column was taken for weights. These hold numbers: {shown}."] * bool(numeric)


def _from_names(layout: Layout, cells: np.ndarray, weights: np.ndarray | None) -> Graph:
    """Nodes stand in order of appearance or, if all are whole numbers, in rising order."""
    if all(cell.endswith((";", ",")) for cell in cells[:, 1]):  # It ends the line, not the name.
        cells[:, 1] = [cell[:-1] for cell in cells[:, 1]]
    codes, spellings = pd.factorize(cells.ravel())
    merged, names = pd.factorize(pd.Index([tidy(cell) for cell in spellings], dtype=object))
    ends, is_gap = merged[codes].reshape(-1, 2), names.isin(MISSING)
    are_numbers = names[~is_gap].str.fullmatch(_NUMBER).all()
    gaps = (is_gap & (are_numbers | (names != "nan")))[ends]  # Flies have a gene named nan.
    if (halves := layout.body[gaps[:, 0] != gaps[:, 1]]).size:
        raise ValueError(
            f"{layout.rows.shown(halves[0])} has only one end. Each line needs two node names. "
            "Start any other line with #."
        )
    used, ends = np.unique(ends[~gaps[:, 0]], return_inverse=True)
    names = names[used]
    if are_numbers:
        # R writes 100000 as 1e+05, and NumPy every number in that way.
        numbers = list(map(Decimal, names))
        if all(number < 10**18 and number % 1 == 0 for number in numbers):
            ranks, names = pd.factorize(pd.Index(map(int, numbers)), sort=True)
            ends = ranks[ends]
    weights = None if weights is None else weights[~gaps[:, 0]]
    return from_edges(ends.reshape(-1, 2), pd.DataFrame(index=names), weights)
