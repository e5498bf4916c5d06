"""A result in words, for a terminal or a notebook."""

import html
import math
import textwrap

from fastpqa._assess.figures import Figures
from fastpqa._support.messages import counted, examples

LEVEL = 0.05
_DISAGREEMENT, _CLEAR_Z = 0.2, 3
_GRADES = (0.8, "strongly"), (0.4, "moderately"), (0.1, "weakly"), (-math.inf, "only slightly")


def as_text(r: Figures) -> str:
    table = [
        f"{name:<12}" + f"{left:>12}" + "".join(f"{x:>21}" for x in rest)
        for name, left, *rest in rows(r)
    ]
    lead, remarks = (
        [textwrap.fill(text, 80) for text in part]
        for part in (headline(r), [*notes(r), *settings(r).splitlines()])
    )
    return "\n".join([title(r), *lead, "", *table, "", *remarks])


def as_html(r: Figures) -> str:
    def tagged(tag: str, texts: list[str]) -> str:
        return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

    head, *body = rows(r)
    cells = [tagged("th", head), *(tagged("th", x[:1]) + tagged("td", x[1:]) for x in body)]
    lead = f"<p>{tagged('strong', [title(r)])}</p>{tagged('p', headline(r))}"
    table = f"<table><tr>{'</tr><tr>'.join(cells)}</tr></table>"
    return f"<div>{lead}{table}{tagged('p', [*notes(r), settings(r)])}</div>"


def title(r: Figures) -> str:
    return f"PQA of {counted(r.n_items, 'item')} in {counted(r.n_classes, 'class')} ({subject(r)})"


def subject(r: Figures) -> str:
    """Which column was scored in which layout."""
    labels = examples([r.column]) if r.column else "labels"
    source = examples([r.source]) if r.source else None
    place = {
        "row order": "in row order",
        "order": f"in the order of {source}" if source else "in the order given",
        "sort key": f"sorted by {source or 'a key'}",
        "tree": f"on a {(r.linkage or 'given').replace('ward', 'Ward')} tree"
        + f" from {source}" * bool(source),
        "graph": "on a graph" + f" from {source}" * bool(source),
    }
    return f"{labels} {place[r.layout]}"


def headline(r: Figures) -> list[str]:
    """The figure to go by, and what it says."""
    if math.isnan(r.contiguity):
        return [f"Contiguity is undefined: {verdict(r)}."]
    interval = ""
    if r.contiguity_interval and not math.isnan(r.contiguity_interval[0]):
        interval = " (95% interval {:z.3f} to {:z.3f})".format(*r.contiguity_interval)
    lines = [f"Contiguity {r.contiguity:z.3f}{interval}: {verdict(r)}."]
    if r.contiguity_within not in (None, r.contiguity):
        how = "without the edges between them" if r.layout == "graph" else "each laid out alone"
        lines.append(f"Contiguity within strata, {how}: {_number(r.contiguity_within, '.3f')}.")
    return lines


def verdict(r: Figures) -> str:
    """What contiguity and its test say, as a phrase."""
    beyond = f", given the {r.restriction}" if r.restriction else ""
    if math.isnan(r.contiguity):
        return "the shuffles are as grouped as sorted labels"
    if r.least_pvalue > LEVEL:
        return (
            "too few "
            + ("units" if r.least_pvalue > 1 / (r.n_resamples + 1) else "shuffles")
            + " to test"
        )
    if r.contiguity_within is not None and r.contiguity_within > r.contiguity + _DISAGREEMENT:
        return f"{grade(r.contiguity_within)} grouped within strata, but less so across them"
    if r.contiguity_pvalue <= LEVEL:
        return f"{grade(r.contiguity)} grouped{beyond}"
    if r.contiguity_zscore < -_CLEAR_Z:
        return f"more evenly mixed than by chance{beyond}"
    return f"no more grouped than by chance{beyond}"


def grade(contiguity: float) -> str:
    return next(word for least, word in _GRADES if contiguity >= least)


def rows(r: Figures) -> list[list[str]]:
    """The figures of contiguity, beside the paper's where there is an order."""
    table = [
        ["", "contiguity", "serial correlation"],
        ["score", _number(r.contiguity, ".3f"), _number(r.score, ".3f")],
        ["Z", _number(r.contiguity_zscore, ",.1f"), _number(r.zscore, ",.1f")],
        ["p-value", format_pvalue(r.contiguity_pvalue, r), format_pvalue(r.pvalue, r)],
        [
            "noise" if r.contiguity_within is None else "noise within",
            _number(r.contiguity_noise, ".1%"),
            _number(r.noise, ".1%"),
        ],
    ]
    return [
        row[: 2 if r.layout == "graph" else 3]
        for row in table[: 4 if r.restriction == "units" else 5]
    ]


def format_pvalue(pvalue: float, r: Figures) -> str:
    if pvalue * (r.n_resamples + 1) < 1.5:  # No draw reached the observed value.
        return f"p <= {1 / r.n_resamples:.3g}"
    return f"p = {pvalue:.2g}"


def settings(r: Figures) -> str:
    where = "".join(
        f" {words} {examples([r.titles[role]]) if role in r.titles else role}"
        for role, words in (("units", "among"), ("strata", "within"))
        if role in r.roles
    )
    draws = f"{counted(r.n_resamples, 'shuffle')}{where}"
    if r.layout != "graph":
        draws += f', null="{r.null}"'
    elif r.method == "bound":
        draws = f"Exact Z and a bound on p{where and ' for shuffles' + where}"
    nearest = f" to {counted(r.n_neighbors, 'nearest neighbour')}" if r.n_neighbors else ""
    edges = f"{counted(r.n_edges, 'edge')}{nearest}.\n" if r.n_edges else ""
    return f"{edges}{draws}, seed {r.seed}, fastpqa {r.version}"


def notes(r: Figures) -> list[str]:
    found = list(r.remarks)
    place = "node in the graph" if r.layout == "graph" else "place in the order"
    for count, lack in (r.n_missing, "label"), (r.n_unordered, place):
        found += [f"Left out: {counted(count, 'item')} with no {lack}."] * bool(count)
    if r.n_isolated:
        found.append(f"Isolated: {counted(r.n_isolated, 'item')} with no edge to a labelled item.")
    if r.least_pvalue > max(LEVEL, 1 / (r.n_resamples + 1)):
        found.append(
            "This design cannot be significant: with so few units, the least possible p-value is "
            f"{r.least_pvalue:.3g}."
        )
    if r.contiguity_interval and math.isnan(r.contiguity_interval[0]):
        found.append(
            "The interval is undefined: without some replicate, nothing is left to measure."
        )
    if r._labels_are_of_replicates:
        found.append(
            "Each replicate has a single label. If labels belong to whole samples, as a treatment "
            "does, this p-value is far too small: give the samples as units instead."
        )
    if r.contiguity_noise > 0.5:
        found.append("Noise measures mixing, so for batch labels more of it is better.")
    if math.isnan(r.contiguity_zscore) or (math.isnan(r.zscore) and r.layout != "graph"):
        found.append(
            "A Z is undefined: every shuffle gave the same value. The p-value still holds."
        )
    if r.restriction == "units":
        found.append("Noise is undefined with units, because it is a share of single items.")
    return found if r.layout == "graph" else found + notes_on_correlation(r)


def why_no_noise(r: Figures) -> str:
    if r.layout == "graph":
        return "Noise from serial correlation is undefined on a graph, which has no order."
    if r.restriction:
        return f"Noise from serial correlation is undefined with {r.restriction}."
    return (
        "Noise from serial correlation is undefined: its curve is flat, since these classes "
        "correlate hardly more when sorted than when shuffled."
    )


def notes_on_correlation(r: Figures) -> list[str]:
    found = []
    if math.isnan(r.score):
        found.append("A score is undefined: the shuffles are as grouped as the sorted labels.")
    elif r.score_interval and len({f"{end:z.2f}" for end in r.score_interval}) > 1:
        orders = "flip the tree's branches" if r.tree else "break the ties"
        span = "between {:z.2f} and {:z.2f}".format(*r.score_interval)
        found.append(f"95% of the ways to {orders} give a serial correlation score {span}.")
    # Short vectors can score above 1.
    gap, cause = min(r.score, 1) - r.contiguity, None
    is_significant, is_contiguous = r.pvalue <= LEVEL, r.contiguity_pvalue <= LEVEL
    if gap > _DISAGREEMENT and is_significant:
        cause = "serial correlation barely notices mixing between classes that sit side by side"
    elif gap < -_DISAGREEMENT and is_contiguous:
        cause = "serial correlation depends on the order in which the classes first appear"
    elif is_significant != is_contiguous:
        cause = "only one is significant at 5%, and contiguity is the stronger test"
    found += [f"The two measures disagree: {cause}. Go by contiguity."] * bool(cause)
    if math.isnan(r.noise) and r.restriction != "units":
        found.append(why_no_noise(r))
    if r.null == "paper":
        found.append("With many classes, the paper's null makes random labels look grouped.")
    return found


def _number(value: float, spec: str) -> str:
    return "undefined" if math.isnan(value) else format(value, "z" + spec)
