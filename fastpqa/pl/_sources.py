"""The tables of classes and pairs, from a result or from what `tl.pqa` stored of one."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from fastpqa._assess.result import PQAResult
from fastpqa._support.messages import examples
from fastpqa.pl._colors import class_colors
from fastpqa.pl._style import check_result

Source: TypeAlias = PQAResult | Mapping[str, Any]


def check_source(source: Source) -> None:
    if not isinstance(source, Mapping):
        check_result(source)
    elif "format_version" not in source or "contiguity" not in source:
        raise TypeError(
            'This needs a result, or one entry such as adata.uns["pqa"][column], not a dict with '
            f"the keys [{examples(source)}]."
        )
    elif "by_class" not in source:
        raise ValueError(
            f"This entry has no tables, because it was stored in format {source['format_version']}"
            ". Run fastpqa.tl.pqa again with its params."
        )


def classes_of(source: Source) -> tuple[np.ndarray, np.ndarray]:
    """The classes, as the rows of `by_class` have them, and their colours."""
    if isinstance(source, PQAResult):
        return source.classes, class_colors(source.classes, source.colors)
    classes = np.asarray(source["by_class"]["class"], object)
    own = dict(zip(classes, source["by_class"].get("color", ()), strict=False))
    return classes, class_colors(classes, own)


def table_of(source: Source, name: Literal["by_class", "mixing"]) -> pd.DataFrame:
    if isinstance(source, PQAResult):
        return getattr(source, name)()
    return pd.DataFrame(dict(source[name]))
