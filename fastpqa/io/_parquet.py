"""Parquet."""

from pathlib import Path
from typing import Any

import pandas as pd

from fastpqa._support.extras import require
from fastpqa.io._matrix import find_names
from fastpqa.io._request import Request, find_column, no_column_chosen

SUFFIXES = (".parquet", ".pq")


def read_columns(path: Path, request: Request) -> pd.DataFrame:
    parquet = require("pyarrow.parquet", extra="parquet")
    schema = parquet.read_schema(path)
    titles, stored = schema.names, _stored_index(schema)
    columns = request.columns or [title for title in titles if title != str(stored)]
    if not request.columns and len(columns) > 1:
        raise no_column_chosen(titles)
    fields = {name: titles[find_column(name, titles)] for name in columns}
    names = titles[0] if stored is None and titles[0] not in fields.values() else stored
    if (chosen := request.names_column) and chosen != getattr(stored, "name", None):
        names = titles[find_column(chosen, titles)]
    names = names if request.with_names else None
    wanted = sorted({*fields.values(), *([names] if isinstance(names, str) else [])})
    table = parquet.read_table(path, columns=wanted).to_pandas(
        ignore_metadata=True,
        deduplicate_objects=False,
        integer_object_nulls=True,  # As floats, large ones would collide.
        categories=[x for x in set(fields.values()) if "string" in str(schema.field(x).type)],
    )
    index = pd.Index(table[names].to_numpy(), name=names) if isinstance(names, str) else names
    return pd.DataFrame({name: table[field].array for name, field in fields.items()}, index)


def read_matrix(path: Path, names_title: str | None) -> pd.DataFrame:
    stored = require("pyarrow.parquet", extra="parquet").read_table(path)
    table, index = stored.to_pandas(), _stored_index(stored.schema)
    if isinstance(index, pd.Index):
        return table.set_axis(index)
    columns = [list(map(str, column)) for _, column in table[:200].items()]
    place = find_names(list(map(str, table.columns)), columns, names_title)
    return table if index or place is None else table.set_index(table.columns[place])


def _stored_index(schema: Any) -> str | pd.Index | None:
    """The field of pandas' index or, for consecutive ids, which take no field, the index itself."""
    index = next(iter((schema.pandas_metadata or {}).get("index_columns", [])), None)
    if not isinstance(index, dict):
        return index
    name, start, stop, step = (index[key] for key in ("name", "start", "stop", "step"))
    are_ids = name is not None or (start, step) != (0, 1)
    return pd.Index(list(range(start, stop, step)), name=name) if are_ids else None
