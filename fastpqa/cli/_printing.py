"""Results go to standard output, and all else to standard error."""

import json
from typing import TYPE_CHECKING

import click

from fastpqa._support.output import as_csv, as_json, as_plain_text, printable, writing
from fastpqa._support.version import __version__

if TYPE_CHECKING:
    import pandas as pd


def tell(message: str) -> None:
    click.echo(printable(message), err=True)


def show(result: object, *, nl: bool = True) -> None:
    with writing("standard output"):
        click.echo(result, nl=nl)


def print_json(value: object) -> None:
    show(json.dumps(value, indent=2, allow_nan=False, default=str))


def print_scored(
    table: "pd.DataFrame",
    shown: list[str],
    titles: "pd.Series",
    footer: str,
    seed: int,
    output_format: str,
) -> None:
    """Print a table with a `reason` column. Text has the `shown` columns, then the reasons."""
    if output_format != "text":
        print_table(table.assign(seed=seed, version=__version__), output_format)
        return
    is_scored = table["reason"] == ""
    if is_scored.any():
        print_table(table.loc[is_scored, shown], "text")
    for _, rows in table[~is_scored].groupby(table.columns[0], sort=False):
        show(printable(f"Not scored: {', '.join(titles[rows.index])}. {rows['reason'].iloc[0]}"))
    show(printable(f"{footer} {seed}, fastpqa {__version__}"))


def print_table(table: "pd.DataFrame", output_format: str) -> None:
    """Print the columns of `table`, without its index."""
    if output_format == "csv":
        show(as_csv(table).encode(), nl=False)  # It is data, so UTF-8 whatever the locale.
    else:
        show(as_json(table) if output_format == "json" else as_plain_text(table))
