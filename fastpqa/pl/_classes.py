"""Which classes and which strata are grouped."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fastpqa._assess.result import PQAResult
from fastpqa._support.messages import check_count
from fastpqa.pl import _style
from fastpqa.pl._bars import draw_bars, why_unscored
from fastpqa.pl._sources import Source, check_source, classes_of, table_of
from fastpqa.pl._text import format_q

MAX_CLASSES = 24


def by_class(result: Source, *, max_classes: int = MAX_CLASSES, ax: Axes | None = None) -> Axes:
    """The contiguity of each class, from a result or from its entry in `.uns`.

    Of more than `max_classes`, those at both ends are shown.
    """
    check_source(result)
    most = check_count("max_classes", max_classes, 2, 1000)
    return _style.show(partial(draw_classes, result, most=most), ax, 5.6)


def by_stratum(result: PQAResult, *, max_strata: int = MAX_CLASSES, ax: Axes | None = None) -> Axes:
    """The contiguity and q-value of each stratum alone, with the strongest evidence first."""
    _style.check_result(result)
    most = check_count("max_strata", max_strata, 1, 1000)
    return _style.show(partial(draw_strata, rank_strata(result), most=most), ax, 6.4)


def rank_strata(result: PQAResult) -> pd.DataFrame:
    """By evidence, because the highest contiguity is often the luck of a small stratum."""
    keys = ["contiguity_pvalue", "contiguity_zscore"]
    return result.by_stratum().sort_values(keys, ascending=[True, False], kind="stable")


def draw_classes(source: Source, ax: Axes, *, most: int = MAX_CLASSES) -> float:
    (classes, colors), table = classes_of(source), table_of(source, "by_class")
    contiguity = table["contiguity"].to_numpy()
    codes = np.argsort(-contiguity, kind="stable")
    if codes.size > most and (n_defined := np.isfinite(contiguity).sum()):
        codes = codes[:n_defined]
    gap = most // 2 if codes.size > most else codes.size
    codes = np.delete(codes, slice(gap, gap + max(0, codes.size - most)))
    names = _style.row_names(classes[codes], ax)
    values, remarks = contiguity[codes], {}
    if n_hidden := len(table) - codes.size:
        names.insert(gap, "⋮")
        codes, values = np.insert(codes, gap, 0), np.insert(values, gap, np.nan)
        remarks[gap] = f"{n_hidden:,} more"
    qvalues, title = table["qvalue"].to_numpy()[codes], "Contiguity by class"
    is_hierarchy = isinstance(source, PQAResult) and (source.tree or source.has_ties)
    title += ", as drawn" * bool(is_hierarchy)
    return draw_bars(ax, names, values, qvalues, title=title, colors=colors[codes], remarks=remarks)


def draw_strata(ranked: pd.DataFrame, ax: Axes, *, most: int = MAX_CLASSES) -> float:
    shown = ranked.head(most)
    values, qvalues = (shown[x].to_numpy(float) for x in ("contiguity", "contiguity_qvalue"))
    details = list(map(format_q, qvalues))
    title = "Contiguity by stratum"
    title += f"\nfirst {len(shown)} of {len(ranked):,}" * (len(shown) < len(ranked))
    names = _style.row_names(shown.index, ax, 0.38)
    remarks = why_unscored(shown)
    return draw_bars(ax, names, values, qvalues, title=title, remarks=remarks, details=details)
