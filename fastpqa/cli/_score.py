"""`fastpqa score`."""

import dataclasses
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastpqa._assess.pqa import assess_columns
from fastpqa._assess.result import PQAResult
from fastpqa._data.items import encode_items
from fastpqa._null.options import check_options
from fastpqa._support.output import as_csv, check_outputs, replacing, writing
from fastpqa.cli import _figures, _options
from fastpqa.cli._printing import print_json, print_table, show

if TYPE_CHECKING:
    import pandas as pd

_TABLES: dict[str, Callable[[PQAResult], "pd.DataFrame"]] = {
    "classes": lambda result: result.by_class().reset_index(),
    "mixing": lambda result: result.mixing(),
    "items": lambda result: _with_names(result.by_item()),
    "strata": lambda result: result.by_stratum().reset_index(),
    "strata-mixing": lambda result: result.mixing(by_stratum=True),
}
_TEXTS: dict[str, Callable[[PQAResult], str]] = {
    "summary.txt": str,
    "summary.json": lambda result: json.dumps(result.to_dict(), indent=2, allow_nan=False),
    "methods.txt": PQAResult.methods,
}


@click.command(short_help="Score one column of labels in one layout.")
@click.argument("file", type=_options.PATH, default="-")
@click.option(
    "--labels",
    metavar="COLUMN",
    multiple=True,
    callback=_options.once,
    help="The classes. Not needed for one label a line.",
)
@_options.categorical
@_options.layouts(multiple=False)
@_options.strata
@_options.samples
@_options.null
@_options.table_file
@click.option(
    "--table", type=click.Choice(list(_TABLES)), help="Print this table in place of the summary."
)
@_options.output_format
@click.option("--out", type=_options.PATH, help="Write the summary and every table to this folder.")
@_options.plot
@click.option("--report", type=_options.PATH, help="Write a self-contained HTML page.")
def score(
    file: Path,
    labels: str | None,
    categorical: bool,
    strata: str | None,
    units: str | None,
    replicates: str | None,
    table: str | None,
    output_format: str,
    out: Path | None,
    plot: Path | None,
    report: Path | None,
    **others: Any,
) -> None:
    """Say how grouped the labels in FILE are, how unlikely that is, and what share is noise.

    FILE is a table (CSV, TSV, xlsx, Parquet), AnnData (.h5ad, .zarr), a .npy vector, a list with
    one label a line, or - for standard input. Its rows are taken as in order, unless one of
    --sort-by, --order, --tree, --cluster, --graph and --near is given.
    """
    from fastpqa.cli._inputs import Source
    from fastpqa.cli._layouts import Layouts

    layouts = Layouts.take(file, others, only_one=True)
    if labels is None and (layouts.keys or strata or units or replicates not in (None, "items")):
        raise click.UsageError("Say which column holds the classes with --labels.")
    tables = [name for name in _TABLES if strata is not None or not name.startswith("strata")]
    if table is not None and table not in tables:
        raise click.UsageError(f"--table {table} needs --strata.")
    _figures.check(plot, report)
    _check_outputs([plot, report], out, tables, layouts.paths)
    settings = check_options(**_options.take_null_settings(others))
    joins = layouts.need_names or (labels is not None and (table == "items" or out is not None))
    columns = [labels, strata, units, None if replicates == "items" else replicates]
    source = Source(file, columns, keys=layouts.keys, joins=joins, **others)
    column = source.labels(labels, categorical)
    within = source.column(strata)
    items = encode_items(column, within, source.column(units), source.replicates(replicates))
    items = items._replace(roll=items.roll._replace(place=f"{file} (see --names)"))
    (result,) = assess_columns({None: items}, layouts.read_one(source, within), settings)
    result = dataclasses.replace(
        result, colors=source.colors.get(str(labels), {}), remarks=source.notes
    )
    _print(result, table, output_format)
    if out is not None:
        _write_folder(out, result, tables)
    if plot is not None:
        _figures.plot_result(plot, result, labels)
    if report is not None:
        _figures.write_report(report, result, labels)


def _check_outputs(
    files: list[Path | None], folder: Path | None, tables: list[str], inputs: list[Path]
) -> None:
    if folder is not None and folder.is_dir():
        files = [*files, *(folder / name for name in (*_TEXTS, *(f"{x}.csv" for x in tables)))]
    elif folder is not None and folder.exists():
        raise ValueError(f"--out needs a folder, and {folder} is a file.")
    else:
        files = [*files, folder]
    check_outputs(files, inputs)


def _print(result: PQAResult, table: str | None, output_format: str) -> None:
    import pandas as pd

    if table is not None:
        print_table(_TABLES[table](result), output_format)
    elif output_format == "json":
        print_json(result.to_dict())
    elif output_format == "csv":
        row = result.to_dict()
        for name in "score", "contiguity":
            row[f"{name}_low"], row[f"{name}_high"] = row.pop(f"{name}_interval") or (None, None)
        row["notes"] = " ".join(row.pop("notes"))
        print_table(pd.DataFrame([row]), "csv")
    else:
        show(result)


def _write_folder(folder: Path, result: PQAResult, tables: list[str]) -> None:
    texts = {name: f"{text_of(result)}\n" for name, text_of in _TEXTS.items()}
    texts |= {f"{name}.csv": as_csv(_TABLES[name](result)) for name in tables}
    with writing(folder):
        folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        with replacing(folder / name) as scratch:
            scratch.write_text(text, encoding="utf-8")


def _with_names(table: "pd.DataFrame") -> "pd.DataFrame":
    """Items without names go by their row, from 1."""
    import pandas as pd

    if isinstance(table.index, pd.RangeIndex) and table.index.name is None:
        return table.set_axis(table.index + 1).reset_index(names="row")
    return table.reset_index(names="item")
