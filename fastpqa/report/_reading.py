"""What the page says after the library's headline. It goes by contiguity throughout."""

import math

from fastpqa._assess import summary
from fastpqa._assess.result import PQAResult
from fastpqa._assess.summary import LEVEL
from fastpqa._support.messages import examples
from fastpqa.pl._chance import name_of_shuffle
from fastpqa.pl._classes import rank_strata
from fastpqa.pl._text import format_q, typeset

# Fewer items or contacts than this are too few to single out.
_ENOUGH = 5
_LEAST_RANGE, _LEAST_OVERLAP = 0.1, 0.25


def reading(result: PQAResult) -> list[str]:
    """The paragraphs under the headline."""
    paragraphs = [_scale_and_test(result), _on_strata(result)]
    if result.contiguity_pvalue <= LEVEL:
        paragraphs.append([*_on_classes(result), *_on_pairs(result)])
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _scale_and_test(r: PQAResult) -> list[str]:
    if math.isnan(r.contiguity):
        return []
    best = "no edge joins two classes" if r.layout == "graph" else "each class forms one block"
    best = "they are fully grouped" if r.restriction else best
    pvalue = typeset(summary.format_pvalue(r.contiguity_pvalue, r))
    sentences = [
        f"Contiguity is 0 if the labels are as mixed as by chance, and 1 if {best}.",
        f"The test against the same labels {name_of_shuffle(r)} gives {pvalue}.",
    ]
    if r.contiguity_pvalue <= LEVEL and 0 < r.contiguity_noise < 1:
        within = " within strata" * (r.contiguity_within is not None)
        sentences.append(
            f"By contiguity{within}, the noise is {r.contiguity_noise:.1%}: fully grouped labels "
            "would look like these if that share of them were shuffled. It measures mixing, and "
            "does not count wrong labels."
        )
    return sentences


def _on_strata(r: PQAResult) -> list[str]:
    if "strata" not in r.roles:
        return []
    table = rank_strata(r)
    column = f" of {examples([r.titles['strata']])}" if "strata" in r.titles else ""
    n_grouped, top = int((table["contiguity_qvalue"] <= LEVEL).sum()), table.iloc[0]
    sentences = [
        *summary.headline(r)[1:],
        f"Taken one by one, the labels are grouped in {f'{n_grouped:,}' if n_grouped else 'none'} "
        f"of the {len(table):,} strata{column} (q ≤ {LEVEL}).",
    ]
    if n_grouped:
        sentences.append(
            f"The evidence is strongest in {_quote(top.name)}, with a contiguity of "
            f"{top.contiguity:z.2f} in {top.n_items:,} items ({format_q(top.contiguity_qvalue)})."
        )
    return sentences


def _on_classes(r: PQAResult) -> list[str]:
    table = r.by_class()
    values = table.loc[table["size"] >= _ENOUGH, "contiguity"].dropna()
    if not values.max() - values.min() >= _LEAST_RANGE:
        return []
    which = "classes" if len(values) == len(table) else f"classes of {_ENOUGH} or more items"
    return [
        f"Among the {which}, contiguity runs from {values.min():z.2f} for "
        f"{_quote(values.idxmin())} to {values.max():z.2f} for {_quote(values.idxmax())}."
    ]


def _on_pairs(r: PQAResult) -> list[str]:
    table = r.mixing()
    mixed = table[(table["observed"] >= _ENOUGH) & (table["overlap"] >= _LEAST_OVERLAP)]
    return [
        f"{_quote(pair.class_a)} and {_quote(pair.class_b)} mix the most. Their overlap is "
        f"{pair.overlap:.2f}, where 0 is a single border and 1 is two halves of one class."
        for pair in mixed.head(1 if r.n_classes > 2 else 0).itertuples()
    ]


def _quote(name: object) -> str:
    return f"“{name}”"
