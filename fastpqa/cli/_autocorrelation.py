"""`fastpqa autocorrelation`."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import click

from fastpqa._data.columns import Values
from fastpqa._null.options import check_options
from fastpqa.cli import _options
from fastpqa.cli._printing import print_scored, tell


@click.command(short_help="Test whether neighbours have similar numbers.")
@click.argument("file", type=_options.PATH)
@click.option(
    "--values", metavar="COLUMN", multiple=True, required=True, help="Numbers, or ordered stages."
)
@_options.layouts(multiple=False)
@_options.strata
@_options.resamples
@_options.seed
@_options.workers
@_options.table_file
@_options.output_format
def autocorrelation(
    file: Path,
    values: tuple[str, ...],
    strata: str | None,
    n_resamples: int,
    rng: int | None,
    workers: int | None,
    output_format: str,
    **others: Any,
) -> None:
    """Give Moran's I of each --values column of FILE, with its Z, p-value and q-value.

    Repeat --values as often as you like. With no layout, the rows are taken as in order. For the
    genes of AnnData, use fastpqa.tl.autocorrelation in Python.
    """
    from fastpqa._assess.autocorrelation import correlate
    from fastpqa._data.names import Roll
    from fastpqa.cli._inputs import Source
    from fastpqa.cli._layouts import Layouts

    layouts = Layouts.take(file, others, only_one=True)
    settings = check_options(n_resamples, "renumber", "auto", rng, workers)
    source = Source(
        file, [strata], keys=[*values, *layouts.keys], joins=layouts.need_names, **others
    )
    columns: dict[Hashable, Values] = {name: source.numbers(name) for name in values}
    roll = Roll(f"{file} (see --names)", len(source.table), source.table.index)
    within = source.column(strata)
    ordering = layouts.read_one(source, within)
    table = correlate(columns, list(columns), roll, ordering, within, settings).reset_index()
    if (table["reason"] != "").all():
        raise ValueError(f"In the column {values[0]!r}: {table['reason'].iloc[0]}")
    for note in source.notes:
        tell(note)
    shown = [name for name in table if name != "reason" and (strata or name != "expected")]
    layout = f"by {ordering.source!r}" if ordering.source else "in row order"
    print_scored(
        table, shown, table["column"], f"Laid out {layout}, seed", settings.seed, output_format
    )
