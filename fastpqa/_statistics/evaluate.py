"""Measure a sample, and set it against its null."""

from typing import NamedTuple, TypeAlias

import numpy as np

from fastpqa._data.labels import check_labels
from fastpqa._data.sample import Sample
from fastpqa._kernels.tally import measure
from fastpqa._null.distribution import draw
from fastpqa._null.models import Free, NullModel, choose_model
from fastpqa._null.options import Options
from fastpqa._statistics.estimate import Chance, Estimate
from fastpqa._statistics.redraws import measure_tie_breaks
from fastpqa._support.progress import progress_bar

# The draws of free nulls by their class sizes, for calls that have the same options.
KnownNulls: TypeAlias = dict[bytes, np.ndarray]


class Evaluation(NamedTuple):
    correlation: Estimate
    joins: Estimate
    rhos: np.ndarray
    method: str
    cost: float  # of a draw


def null_model(sample: Sample, options: Options) -> NullModel:
    """Refuses a sample that cannot be scored in any order."""
    check_labels(sample.labels)
    return choose_model(sample, options)


def evaluate(sample: Sample, options: Options, known: KnownNulls) -> Evaluation:
    model, (codes, sizes, _) = null_model(sample, options), sample.labels
    sampler, is_free, n_tie_breaks = model.sampler(options), isinstance(model, Free), 1
    if sample.neighbours.has_ties:
        observed = measure_tie_breaks(sample, options)
        n_tie_breaks, (rho, joins, perfect) = len(observed), observed.mean(axis=0).tolist()
    else:
        rho, joins, perfect = measure(codes, sizes)

    if n_tie_breaks > 1 and not (is_free and options.renumber):
        draws, expected = _pool_over_tie_breaks(sample, options, n_tie_breaks)
    else:
        key = (np.sort(sizes) if options.renumber else sizes).tobytes()
        known = known if is_free else {}
        if key not in known:
            known[key] = draw(sampler, options)
        draws, expected = known[key], model.expected_joins()
    chance = Chance.of_draws(rho, draws[:, 0])
    return Evaluation(
        Estimate(rho, perfect, chance.mean, chance, is_free),
        Estimate(
            joins,
            codes.size - sizes.size,
            float(draws[:, 1].mean()) if expected is None else expected,
            Chance.of_draws(joins, draws[:, 1]),
        ),
        draws[:, 0].copy(),
        sampler.method,
        sampler.cost,
    )


def _pool_over_tie_breaks(
    sample: Sample, options: Options, count: int
) -> tuple[np.ndarray, float | None]:
    """Draws and expected joins, where each tie-break has a null of its own."""
    draws, expected = [], []
    with progress_bar("Shuffling", count) as report:
        for index in range(count):
            model = choose_model(Sample(sample.items, sample.layout, options.seed, index), options)
            start, stop = (i * options.n_resamples // count for i in (index, index + 1))
            draws.append(draw(model.sampler(options), options, start, stop))
            expected.append(model.expected_joins())
            report(index + 1)
    known = [value for value in expected if value is not None]
    return np.concatenate(draws), float(np.mean(known)) if known else None
