"""Parquet."""

from pathlib import Path
from typing import Any

import pandas as pd

from fastpqa._support.extras import require
from fastpqa.io._request import Request, find_column, no_column_chosen


def read_columns(path: Path, request: Request) -> pd.DataFrame:
    parquet = require("pyarrow.parquet", extra="parquet")
    schema = parquet.read_schema(path)
    if not request.columns and len(schema.names) > 1:
        raise no_column_chosen(schema.names)
    fields = {
        x: schema.names[find_column(x, schema.names)] for x in request.columns or schema.names
    }
    names = _names_field(schema, request.names_column) if request.with_names else None
    names = None if names in fields.values() and not request.names_column else names
    wanted = sorted({*fields.values(), *([names] if names else [])})
    table = parquet.read_table(path, columns=wanted).to_pandas(
        ignore_metadata=True,
        deduplicate_objects=False,
        categories=[x for x in wanted if x != names and "string" in str(schema.field(x).type)],
    )
    index = pd.Index(table[names]) if names else None
    return pd.DataFrame({name: table[field].array for name, field in fields.items()}, index)


def read_matrix(path: Path) -> pd.DataFrame:
    table = require("pyarrow.parquet", extra="parquet").read_table(path).to_pandas()
    first, *others = (dtype.kind for dtype in table.dtypes)
    are_ids = first in "iu" and "f" in others and table.iloc[:, 0].is_unique
    if isinstance(table.index, pd.RangeIndex) and (are_ids or first not in "fiu"):
        return table.set_index(table.columns[0])
    return table


def _names_field(schema: Any, chosen: str | None) -> str:
    if chosen:
        return schema.names[find_column(chosen, schema.names)]
    stored = (schema.pandas_metadata or {}).get("index_columns", [])
    return next((field for field in stored if isinstance(field, str)), schema.names[0])
