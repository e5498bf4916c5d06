"""What is stored in `.uns`: plain values only, and no None, which older anndata cannot write.

docs/anndata.md has the format.
"""

from typing import Any

import numpy as np
import pandas as pd

from fastpqa._assess.result import PQAResult
from fastpqa._support.version import __version__

FORMAT_VERSION = 2


def as_key(name: str) -> str:
    """A slash of either kind would start a nested group in the file."""
    return name.replace("/", "|").replace("\\", "|")


def entry_of_result(result: PQAResult, params: dict[str, Any]) -> dict[str, Any]:
    entry = {name: getattr(result, name) for name in result.to_dict()}
    for name in "score_interval", "contiguity_interval":
        entry[name] = np.array(entry[name] or (np.nan, np.nan))
    entry |= {
        "notes": "\n".join(result.notes),
        "null_distribution": result.null_distribution.copy(),
        "by_class": _as_arrays(result.by_class().reset_index()),
        "mixing": _as_arrays(result.mixing()),
    }
    if result.colors:
        entry["by_class"]["color"] = np.array(
            [result.colors.get(x, "") for x in result.classes], object
        )
    return _stamped(entry, params | {x: entry[x] for x in ("n_resamples", "null", "seed")})


def entry_of_table(table: pd.DataFrame, params: dict[str, Any]) -> dict[str, Any]:
    return _stamped({"table": _as_arrays(table.reset_index())}, params | table.attrs)


def _as_arrays(table: pd.DataFrame) -> dict[str, np.ndarray]:
    """Names become text, so that any label can be written."""

    def as_text(column: pd.Series) -> np.ndarray:
        codes, names = pd.factorize(column)
        return np.array(list(map(str, names)), object)[codes]

    is_text = {name: name.startswith("class") or name in ("column", "reason") for name in table}
    return {
        name: as_text(x) if is_text[name] else x.to_numpy(copy=True) for name, x in table.items()
    }


def _stamped(entry: dict[str, Any], params: dict[str, Any]) -> dict[str, Any]:
    params = {name: value for name, value in params.items() if value is not None}
    entry = entry | {"params": params, "version": __version__, "format_version": FORMAT_VERSION}
    return {name: value for name, value in entry.items() if value is not None}
