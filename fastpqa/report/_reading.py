"""A result in plain words. It goes by contiguity, the stronger of the two measures."""

import math

import pandas as pd

from fastpqa._assess.result import PQAResult
from fastpqa._support.messages import counted
from fastpqa.pl._style import shorten

_LEVEL = 0.05
_GRADES = (0.8, "strongly"), (0.4, "moderately"), (0.1, "weakly"), (-math.inf, "only slightly")
_CLEAR_Z = 3
# Fewer items or contacts than this are too few to single out.
_ENOUGH = 5
_SHUFFLES = {
    None: "of the same labels",
    "strata": "of the labels within each stratum",
    "units": "of the labels among whole units",
}


def verdict(result: PQAResult) -> str:
    if math.isnan(result.contiguity):
        return "These labels cannot be told from their shuffles."
    if 1 / (result.n_resamples + 1) > _LEVEL:
        return "There were too few shuffles to test the grouping."
    beyond = f", given the {result.restriction}" if result.restriction else ""
    if result.contiguity_pvalue <= _LEVEL:
        grade = next(word for least, word in _GRADES if result.contiguity >= least)
        return f"The classes are {grade} grouped{beyond}."
    if result.contiguity_zscore < -_CLEAR_Z:
        return f"The classes alternate more than chance would have them{beyond}."
    return f"The grouping is within what chance gives{beyond}."


def reading(result: PQAResult) -> list[str]:
    """The sentences that follow the verdict."""
    n_reached = round(result.contiguity_pvalue * (result.n_resamples + 1)) - 1
    sentences = [
        f"Of {counted(result.n_resamples, 'random shuffle')} {_SHUFFLES[result.restriction]}, "
        f"{f'{n_reached:,}' if n_reached else 'none'} put items of one class side by side as often."
    ]
    if math.isnan(result.contiguity):
        return sentences
    sentences.insert(
        0,
        f"Contiguity is {result.contiguity:z.2f}, on a scale where 0 is chance and 1 is every "
        "class in one unbroken block.",
    )
    if result.contiguity_pvalue <= _LEVEL and result.contiguity < 1 and not result.restriction:
        sentences.append(
            f"Sorting the labels and then shuffling {result.contiguity_noise:.1%} of them would "
            "leave about this much grouping. That share is the noise; it does not count wrong "
            "labels."
        )
    return sentences


def standouts(result: PQAResult, classes: pd.DataFrame, mixing: pd.DataFrame) -> list[str]:
    """The class and the pair that spoil the grouping most, if there is any to spoil."""
    if result.contiguity_pvalue > _LEVEL:
        return []
    sentences = []
    values = classes.loc[classes["size"] >= _ENOUGH, "contiguity"].dropna()
    if values.max() - values.min() >= 0.1:
        which = "class" if len(values) == len(classes) else f"class of {_ENOUGH} or more items"
        sentences.append(
            f"The most scattered {which} is {_quote(values.idxmin())}, with a contiguity of "
            f"{values.min():z.2f}."
        )
    # The highest Z among many pairs is high by chance alone, by about this much.
    least_z = _CLEAR_Z + math.sqrt(2 * math.log(len(mixing)))
    mixed = mixing[(mixing["zscore"] > least_z) & (mixing["observed"] >= _ENOUGH)]
    for pair in mixed.head(1).itertuples():
        sentences.append(
            f"{_quote(pair.class_a)} and {_quote(pair.class_b)} are mixed with each other: they "
            f"are neighbours {pair.ratio:,.1f} times as often as chance gives."
        )
    return sentences


def _quote(name: object) -> str:
    return f"“{shorten(name, 80)}”"
