"""The tables of the page. Each has its names first and its main figure next, for a phone."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from fastpqa._assess.result import PQAResult
from fastpqa.pl._classes import rank_strata
from fastpqa.pl._text import format_chance

_MOST_ROWS = 200
_COUNT, _MEAN, _SCORE = "{:,.0f}".format, "{:z,.1f}".format, "{:z.3f}".format
# Each column that is shown, in order, with its heading and format. Text has no format.
_Columns = dict[str, tuple[str, Callable[[float], str] | None]]
_TEST: _Columns = {
    "qvalue": ("q", format_chance),
    "pvalue": ("p", format_chance),
    "zscore": ("Z", _MEAN),
}
_OF_CLASSES: _Columns = {
    "class": ("Class", None),
    "contiguity": ("Contiguity", _SCORE),
    **_TEST,
    "size": ("Items", _COUNT),
    "runs": ("Runs", _COUNT),
    "expected_runs": ("Runs by chance", _MEAN),
    "longest_run": ("Longest run", _COUNT),
    "joins": ("Edges within", _COUNT),
    "expected_joins": ("Edges by chance", _MEAN),
}
_OF_PAIRS: _Columns = {
    "class_a": ("Class", None),
    "class_b": ("Neighbour", None),
    "overlap": ("Overlap", "{:z.2f}".format),
    "ratio": ("Ratio", "{:,.2f}".format),
    **_TEST,
    "observed": ("Times neighbours", _COUNT),
    "expected": ("By chance", _MEAN),
}
_OF_STRATA: _Columns = {
    "stratum": ("Stratum", None),
    "contiguity": ("Contiguity", _SCORE),
    **{f"contiguity_{name}": column for name, column in _TEST.items()},
    "n_items": ("Items", _COUNT),
    "n_classes": ("Classes", _COUNT),
    "reason": ("Why not scored", None),
}


class Table(NamedTuple):
    headings: list[str]
    are_numbers: list[bool]
    rows: list[list[str]]
    n_rows: int  # before the cut


def tables(result: PQAResult) -> dict[str, Table]:
    classes = result.by_class().sort_values("contiguity", kind="stable").reset_index()
    found = {"classes": _table(classes, _OF_CLASSES), "mixing": _table(result.mixing(), _OF_PAIRS)}
    if "strata" in result.roles:
        strata = rank_strata(result).reset_index()
        strata = strata if any(strata["reason"]) else strata.drop(columns="reason")
        found["strata"] = _table(strata, _OF_STRATA)
    return found


def _table(frame: pd.DataFrame, columns: _Columns) -> Table:
    names = [name for name in columns if name in frame]
    headings, formats = zip(*(columns[name] for name in names), strict=True)
    rows = [
        [
            str(value) if not spell else "n/a" if pd.isna(value) else spell(value)
            for value, spell in zip(row, formats, strict=True)
        ]
        for row in frame[names].head(_MOST_ROWS).itertuples(index=False)
    ]
    return Table(list(headings), [bool(spell) for spell in formats], rows, len(frame))
