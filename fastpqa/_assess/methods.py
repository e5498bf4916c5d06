"""A result as sentences for the methods section of a paper."""

from fastpqa._assess.figures import Figures
from fastpqa._assess.summary import subject
from fastpqa._support.messages import counted, examples

_CITATION = "Camacho-Hernández et al. 2021, doi:10.1101/2021.01.08.425967"


def methods(r: Figures) -> str:
    def named(role: str) -> str:
        return f"{role} ({examples([r.titles[role]])})" if role in r.titles else role

    if r.layout == "graph":
        pairs = f"the {counted(r.n_edges or 0, 'edge')}, without weights or directions,"
    else:
        over = "all drawings of the tree" if r.tree else "all ways to break ties"
        pairs = "consecutive pairs" + f", averaged over {over}," * bool(r.tree or r.has_ties)
    null = "shuffling the labels among " + (
        "whole " + named("units") if "units" in r.roles else "the items"
    )
    null += f" within {named('strata')}" * ("strata" in r.roles)
    sentences = [
        f"We assessed the grouping of {subject(r)} ({counted(r.n_items, 'item')} in "
        f"{counted(r.n_classes, 'class')}) with fastpqa {r.version}, an implementation of "
        f"Partition Quantitative Assessment ({_CITATION}).",
        f"Contiguity is the count of {pairs} that join two items of one class, scaled so that 0 is "
        "its expectation under the null and 1 its maximum.",
        f"The null was that of {null}.",
        _test(r),
    ]
    if nearest := r._sample.layout.nearest:
        where = " within its group" * nearest.is_within_groups
        others = counted(nearest.n_neighbors, "nearest neighbour")
        sentences.insert(1, f"The graph joined each item to its {others}{where}.")
    for count, lack in (r.n_unordered, "place in the layout"), (r.n_missing, "label"):
        sentences[1:1] = [f"We left out {counted(count, 'item')} with no {lack}."] * bool(count)
    if r.layout != "graph":
        rule = "numbered afresh in each" if r.null == "renumber" else "keeping their numbers"
        sentences.append(
            f"The serial correlation was tested against {_draws(r)}, with the classes {rule}."
        )
    if r.n_replicates:
        unit = "items" if r.titles.get("replicates") == "items" else named("replicates")
        sentences.append(
            f"The 95% interval is from a jackknife over the {unit} and Student's t, with "
            f"{counted(r.n_replicates - 1, 'degree')} of freedom."
        )
    return " ".join(sentences)


def _draws(r: Figures) -> str:
    return f"{counted(r.n_resamples, 'random arrangement')} (seed {r.seed})"


def _test(r: Figures) -> str:
    if not r._evaluation.has_exact_zscore:
        return f"Its Z and one-sided p-value are from {_draws(r)}."
    source = _draws(r) if r._evaluation.took_draws else "the bound of Cantelli's inequality"
    return f"Its Z is from the exact moments, and its one-sided p-value from {source}."
