"""Which classes are scattered, which pairs of classes are mixed, and which items stand out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from fastpqa._data.names import as_index
from fastpqa._data.neighbours import Drawn
from fastpqa._data.pairs import Pairs, count_either_way, sort_stably
from fastpqa._data.sample import Sample
from fastpqa._kernels.edges import vote
from fastpqa._null.models import NullModel, choose_model
from fastpqa._null.options import Options
from fastpqa._statistics.counts import against_chance
from fastpqa._statistics.discoveries import qvalues
from fastpqa._statistics.estimate import ratio

# Within strata, pairs that never touch are looked for among this many of the largest classes.
_MOST_COMPARED = 1000


def class_table(model: NullModel, options: Options) -> pd.DataFrame:
    sample = model.sample
    (codes, sizes, values), drawn = sample.labels, sample.neighbours.drawn
    classes, (one, other) = np.arange(sizes.size), drawn.ends_of(codes)
    joins = np.bincount(one[one == other], minlength=sizes.size)
    expected, zscore, pvalue = against_chance(model, Pairs(classes, classes, joins), options)
    if drawn.is_line:
        starts, longest = np.flatnonzero(np.append(True, one != other)), np.zeros_like(sizes)
        np.maximum.at(longest, codes[starts], np.diff(starts, append=codes.size))
        counts = {"runs": sizes - joins, "expected_runs": sizes - expected, "longest_run": longest}
    else:
        counts = {"joins": joins, "expected_joins": expected}
    most = drawn.most_joins_by_class(codes, sizes)
    figures = {"contiguity": ratio(joins - expected, most - expected, 1e-9), "zscore": zscore}
    columns = {"size": sizes, **counts, **figures, "pvalue": pvalue, "qvalue": qvalues(pvalue)}
    return pd.DataFrame(columns, as_index(values, "class"))


class _Mixing(NamedTuple):
    columns: dict[str, np.ndarray]
    n_tests: int


def mixing_table(model: NullModel, options: Options) -> pd.DataFrame:
    columns, n_tests = _mixing(model, options)
    return _as_frame(columns | {"qvalue": qvalues(columns["pvalue"], n_tests)}, model.sample)


def mixing_table_by_stratum(model: NullModel, options: Options) -> pd.DataFrame:
    """Each stratum alone. The q-values are over the whole table."""
    sample = model.sample
    assert sample.strata is not None
    found, strata = [], []
    for stratum, (places, part) in enumerate(split_by_stratum(sample)):
        columns, n_tests = _mixing(choose_model(part, part.neighbours), options)
        outer = np.empty(part.labels.sizes.size, np.int64)
        outer[part.labels.codes] = sample.labels.codes[places]
        # A pair is named the same way round in every stratum.
        a, b = outer[columns["class_a"]], outer[columns["class_b"]]
        found.append(
            _Mixing(columns | {"class_a": np.minimum(a, b), "class_b": np.maximum(a, b)}, n_tests)
        )
        strata += [stratum] * a.size
    columns = {name: np.concatenate([x.columns[name] for x in found]) for name in found[0].columns}
    columns["qvalue"] = qvalues(columns["pvalue"], sum(x.n_tests for x in found))
    table = _as_frame(columns, sample)
    table.insert(0, "stratum", as_index(sample.strata.values)[strata])
    return table


def split_by_stratum(sample: Sample) -> Iterator[tuple[np.ndarray, Sample]]:
    """The places of each stratum's items, and those items laid out alone."""
    assert sample.strata is not None
    grouping = sample.by_stratum
    parts = sample.neighbours.split(sample.strata, grouping)
    for places, neighbours in zip(grouping.split(np.arange(sample.size)), parts, strict=True):
        yield places, sample.part(places, neighbours, "units")


def item_table(sample: Sample) -> pd.DataFrame:
    (codes, sizes, _), (roll, _, column, *_) = sample.labels, sample.items
    voters, spans, hold_self = sample.neighbours.ballots(codes)
    votes = np.empty((3, sample.size), np.int64)
    vote(codes, voters, spans, hold_self, sizes.size, votes)
    shares, suggested = np.full((2, roll.size), np.nan), np.full(roll.size, -1)
    shares[:, sample.rows] = ratio(votes[::2], spans[1] - spans[0] - hold_self)
    suggested[sample.rows] = votes[1]
    classes = as_index(column.values)
    id_of = np.empty(sizes.size, np.int64)
    id_of[codes] = column.ids[sample.rows].astype(np.int64) - 1
    is_used = np.bincount(column.ids, minlength=classes.size + 1)[1:] > 0
    code_of = np.append(np.cumsum(is_used) - 1, -1)
    kind = pd.CategoricalDtype(classes[is_used])
    columns = {
        "label": pd.Categorical.from_codes(code_of[column.ids.astype(np.int64) - 1], dtype=kind),
        "agreement": shares[0],
        "suggested": pd.Categorical.from_codes(
            code_of[np.append(id_of, -1)[suggested]], dtype=kind
        ),
        "margin": shares[1] - shares[0],
    }
    return pd.DataFrame(columns, roll.names)


def _mixing(model: NullModel, options: Options) -> _Mixing:
    sample = model.sample
    sizes, drawn, pairs = sample.labels.sizes, sample.neighbours.drawn, sample.touching
    degrees = np.add(*(np.bincount(side, pairs.counts, sizes.size) for side in pairs[:2]))
    pairs = pairs.take(pairs.left != pairs.right)
    if not drawn.is_line:
        pairs = _with_untouched(pairs, sample, drawn)
    expected, zscore, pvalue = against_chance(model, pairs, options)
    a, b = degrees[pairs.left], degrees[pairs.right]
    overlap = (pairs.counts - 1) / np.maximum(1, a * b / np.maximum(a + b, 1) - 1)
    columns = {
        "class_a": pairs.left,
        "class_b": pairs.right,
        "observed": pairs.counts,
        "expected": expected,
        "ratio": ratio(pairs.counts, expected),
        "overlap": overlap,
        "zscore": zscore,
        "pvalue": pvalue,
    }
    listed = np.flatnonzero((pairs.counts > 0) | (expected >= 1 - 1e-9))
    # Single contacts all have an overlap of 0, and go by their ratio.
    key = np.where(overlap == 0, 1e-12 * np.arctan(columns["ratio"]), overlap)
    order = listed[sort_stably(-key[listed])[0]]
    return _Mixing(
        {name: x[order] for name, x in columns.items()}, sizes.size * (sizes.size - 1) // 2
    )


def _with_untouched(pairs: Pairs, sample: Sample, drawn: Drawn) -> Pairs:
    """Add the pairs that chance may well have touch, since avoidance is a finding."""
    sizes, n = sample.labels.sizes, sample.size
    classes = np.argsort(-sizes, kind="stable")
    least = n * (n - 1) / max(2 * drawn.total, 1) / sizes[classes] * (1 - 1e-9)
    n_partners = np.searchsorted(-sizes[classes], -least, "right")
    if sample.strata or sample.units:
        n_partners[:_MOST_COMPARED] = np.maximum(n_partners[:_MOST_COMPARED], _MOST_COMPARED)
    n_partners = np.minimum(n_partners, np.arange(sizes.size))  # Each pair once, from its smaller.
    a = classes.repeat(n_partners)
    b = classes[np.arange(a.size) - (np.cumsum(n_partners) - n_partners).repeat(n_partners)]
    counts = np.r_[pairs.counts, np.full(a.size, 0.5)]  # A count of 0 would not be listed.
    found = count_either_way(np.r_[pairs.left, a], np.r_[pairs.right, b], sizes.size, counts)
    return found._replace(counts=found.counts.astype(np.int64))


def _as_frame(columns: dict[str, np.ndarray], sample: Sample) -> pd.DataFrame:
    classes = as_index(sample.labels.values)
    return pd.DataFrame(columns | {name: classes[columns[name]] for name in ("class_a", "class_b")})
