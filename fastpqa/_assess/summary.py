"""A result in words, for a terminal or a notebook."""

import html
import math
import textwrap

from fastpqa._assess.figures import Figures
from fastpqa._support.messages import counted

_DISAGREEMENT = 0.2
_LEVEL = 0.05


def as_text(result: Figures) -> str:
    table = [f"{name:<10}{left:>20}{right:>14}" for name, left, right in rows(result)]
    remarks = [textwrap.fill(note, 80) for note in notes(result)]
    return "\n".join([title(result), "", *table, "", *remarks, settings(result)])


def as_html(result: Figures) -> str:
    head, *body = ([html.escape(cell) for cell in row] for row in rows(result))
    table = "<tr><th>{}</th><th>{}</th><th>{}</th></tr>".format(*head) + "".join(
        "<tr><th>{}</th><td>{}</td><td>{}</td></tr>".format(*row) for row in body
    )
    remarks = "".join(f"<p>{html.escape(text)}</p>" for text in [*notes(result), settings(result)])
    return f"<div><p><strong>{title(result)}</strong></p><table>{table}</table>{remarks}</div>"


def title(result: Figures) -> str:
    return f"PQA of {counted(result.n_items, 'item')} in {counted(result.n_classes, 'class')}"


def rows(r: Figures) -> list[tuple[str, str, str]]:
    """The paper's figures beside the contiguity figures."""
    return [
        ("", "serial correlation", "contiguity"),
        ("score", _number(r.score, ".3f"), _number(r.contiguity, ".3f")),
        ("Z", _number(r.zscore, ".1f"), _number(r.contiguity_zscore, ".1f")),
        ("p-value", format_pvalue(r.pvalue, r), format_pvalue(r.contiguity_pvalue, r)),
        ("noise", _number(r.noise, ".1%"), _number(r.contiguity_noise, ".1%")),
    ]


def format_pvalue(pvalue: float, result: Figures) -> str:
    if pvalue * (result.n_resamples + 1) < 1.5:  # No draw reached the observed value.
        return f"p <= {1 / result.n_resamples:.3g}"
    return f"p = {pvalue:.3g}"


def settings(r: Figures) -> str:
    where = {"strata": " within strata", "units": " among units", None: ""}[r.restriction]
    tree = f", {r.linkage} linkage" if r.linkage else ""
    return f'{counted(r.n_resamples, "shuffle")}{where}, null="{r.null}"{tree}, seed {r.seed}'


def notes(r: Figures) -> list[str]:
    found = []
    if r.n_missing:
        found.append(f"Left out: {counted(r.n_missing, 'item')} with no label.")
    if r.n_unordered:
        found.append(f"Left out: {counted(r.n_unordered, 'item')} with no place in the order.")
    if r.score_interval and not math.isnan(r.score):
        orders = "Flipping the tree's branches" if r.tree else "Breaking ties another way"
        found.append(
            "{} gives scores from {:.2f} to {:.2f} (95%).".format(orders, *r.score_interval)
        )
    if r.score_interval and not r.tree and r.contiguity_pvalue > _LEVEL:
        found.append(
            "With ties, Z and p are those of an average tie-break, which is cautious. A test of "
            "the labels against the sort key itself, such as chi-square, finds weaker links."
        )
    found += _disagreement(r)
    if math.isnan(r.score) or math.isnan(r.contiguity):
        found.append("A score is undefined: the shuffles are as grouped as the sorted labels.")
    if math.isnan(r.zscore) or math.isnan(r.contiguity_zscore):
        found.append(
            "A Z is undefined: every shuffle gave the same value. The p-value still holds."
        )
    if math.isnan(r.noise):
        found.append(why_no_noise(r))
    if r.null == "paper":
        found.append("With many classes, the paper's null makes random labels look grouped.")
    return found


def why_no_noise(result: Figures) -> str:
    if result.restriction:
        return (
            f"Noise from serial correlation is undefined with {result.restriction}, because its "
            "curve shuffles items freely."
        )
    return (
        "Noise from serial correlation is undefined: its curve is flat, since these classes "
        "correlate hardly more when sorted than when shuffled."
    )


def _disagreement(r: Figures) -> list[str]:
    # Short vectors can score above 1.
    gap = min(r.score, 1) - r.contiguity
    is_significant, is_contiguous = r.pvalue <= _LEVEL, r.contiguity_pvalue <= _LEVEL
    if gap > _DISAGREEMENT and is_significant:
        cause = "the score barely notices mixing between classes that sit side by side"
    elif gap < -_DISAGREEMENT and is_contiguous:
        cause = "the score depends on the order in which the classes first appear"
    elif is_significant != is_contiguous:
        cause = "only one is significant at 5%, and contiguity is the stronger test"
    else:
        return []
    return [f"The two measures disagree: {cause}. Go by contiguity."]


def _number(value: float, spec: str) -> str:
    return "undefined" if math.isnan(value) else format(value, "z" + spec)
