"""Results go to standard output, and all else to standard error."""

import json
from typing import TYPE_CHECKING

import click

from fastpqa._support.output import as_csv, as_plain_text, as_records, printable

if TYPE_CHECKING:
    import pandas as pd


def tell(message: str) -> None:
    click.echo(printable(message), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False, default=str))


def print_table(table: "pd.DataFrame", output_format: str) -> None:
    """Print the columns of `table`, without its index."""
    if output_format == "json":
        print_json(as_records(table))
    elif output_format == "csv":
        click.echo(as_csv(table), nl=False)
    else:
        click.echo(as_plain_text(table))
