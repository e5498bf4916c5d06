"""`fastpqa score`."""

import dataclasses
from pathlib import Path
from typing import Any

import click

from fastpqa._assess.pqa import assess_columns
from fastpqa._assess.result import PQAResult
from fastpqa._data.items import encode_items
from fastpqa._null.options import check_options
from fastpqa._support.output import check_outputs
from fastpqa.cli import _figures, _options
from fastpqa.cli._printing import print_json, print_table
from fastpqa.order._ordering import Ordering


@click.command(short_help="Score one column of labels in one order.")
@click.argument("file", type=_options.PATH, default="-")
@click.option(
    "--labels",
    metavar="COLUMN",
    multiple=True,
    callback=_options.once,
    help="The classes. Not needed for one label a line.",
)
@_options.orderings(multiple=False)
@_options.restrictions
@_options.null
@_options.table_file
@click.option(
    "--table",
    type=click.Choice(["classes", "mixing", "strata"]),
    help="Print this table in place of the summary.",
)
@_options.output_format
@_options.plot
@click.option("--report", type=_options.PATH, help="Write a self-contained HTML page.")
def score(
    file: Path,
    labels: str | None,
    sort_by: str | None,
    order: Path | None,
    tree: Path | None,
    cluster: str | None,
    linkage: str,
    metric: str,
    strata: str | None,
    units: str | None,
    table: str | None,
    output_format: str,
    plot: Path | None,
    report: Path | None,
    **others: Any,
) -> None:
    """Say how grouped the labels in FILE are, how unlikely that is, and what share is noise.

    FILE is a table (CSV, TSV, xlsx, Parquet), AnnData (.h5ad, .zarr), a .npy vector, a list with
    one label a line, or - for standard input. Its rows are taken as in order, unless one of
    --sort-by, --order, --tree and --cluster is given.
    """
    from fastpqa.cli._inputs import Source, input_paths

    if sum(x is not None for x in (sort_by, order, tree, cluster)) > 1:
        raise click.UsageError("Give only one of --sort-by, --order, --tree and --cluster.")
    if labels is None and (sort_by or strata or units):
        raise click.UsageError("Say which column holds the classes with --labels.")
    if table == "strata" and strata is None:
        raise click.UsageError("--table strata needs --strata.")
    _options.check_clustering(cluster is not None)
    _figures.check(plot, report)
    check_outputs([plot, report], input_paths(file, order, tree, cluster))
    settings = _options.take_null_settings(others)
    joins = any(x is not None for x in (order, tree, cluster))
    source = Source(file, [labels, strata, units], keys=[sort_by], joins=joins, **others)
    column = source.table.iloc[:, 0]

    ordering = Ordering()
    if sort_by is not None:
        ordering = Ordering("sort_by", source.sort_key(sort_by))
    elif order is not None:
        ordering = source.order(order)
    elif tree is not None:
        ordering = Ordering("tree", source.tree(tree))
    elif cluster is not None:
        data, are_distances = source.matrix(cluster)
        ordering = Ordering("cluster", data, linkage, _options.choose_metric(metric, are_distances))
    items = encode_items(column, source.column(strata), source.column(units))
    items = items._replace(roll=items.roll._replace(place=f"{file} (see --names)"))
    (result,) = assess_columns({None: items}, ordering, check_options(**settings))
    result = dataclasses.replace(result, colors=source.colors.get(str(labels), {}))
    _print(result, table, output_format)
    if plot is not None:
        _figures.plot_result(plot, result, labels)
    if report is not None:
        _figures.write_report(report, result, labels)


def _print(result: PQAResult, table: str | None, output_format: str) -> None:
    import pandas as pd

    if table == "mixing":
        print_table(result.mixing(), output_format)
    elif table is not None:
        rows = result.by_class() if table == "classes" else result.by_stratum()
        print_table(rows.reset_index(), output_format)
    elif output_format == "json":
        print_json(result.to_dict())
    elif output_format == "csv":
        row = result.to_dict()
        row["score_low"], row["score_high"] = row.pop("score_interval") or (None, None)
        row["notes"] = " ".join(row.pop("notes"))
        print_table(pd.DataFrame([row]), "csv")
    else:
        click.echo(result)
