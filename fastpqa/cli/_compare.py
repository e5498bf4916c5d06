"""`fastpqa compare`."""

from pathlib import Path
from typing import Any

import click

from fastpqa._assess.ordering import Ordering
from fastpqa._support.output import check_outputs
from fastpqa.cli import _figures, _options
from fastpqa.cli._printing import print_scored, tell

_SHOWN_AS_TEXT = [
    *("labels", "order", "agreement", "contiguity", "contiguity_low", "contiguity_high"),
    *("contiguity_within", "contiguity_zscore", "contiguity_qvalue", "score", "n_items"),
]
_SHOWN_WITH_BASELINE = [
    *("labels", "order", "contiguity"),
    *("difference", "difference_low", "difference_high", "difference_pvalue"),
]


@click.command(short_help="Rank many label columns in many layouts.")
@click.argument("file", type=_options.PATH)
@click.option("--labels", metavar="COLUMN", multiple=True, required=True, help="The classes.")
@_options.categorical
@_options.layouts(multiple=True)
@click.option(
    "--strata",
    metavar="[LABELS=]COLUMN",
    multiple=True,
    help="Shuffle only within these groups: for all the labels, or as in batch=cell_type.",
)
@_options.samples
@click.option("--baseline", metavar="LAYOUT", help="Give paired differences from this layout.")
@click.option("--ascending", is_flag=True, help="Rank the best mixed first, as for batches.")
@_options.null
@_options.scheduler
@_options.table_file
@_options.output_format
@_options.plot
def compare(
    file: Path,
    labels: tuple[str, ...],
    categorical: bool,
    strata: tuple[str, ...],
    units: str | None,
    replicates: str | None,
    scheduler: str | None,
    output_format: str,
    plot: Path | None,
    **others: Any,
) -> None:
    """Score each --labels column of FILE in each layout, and rank the pairs.

    Repeat --labels, --sort-by, --order, --tree, --cluster, --linkage, --graph and --near as often
    as you like. With no layout, the rows are taken as in order. CSV and JSON have every figure.
    """
    from fastpqa._studies import comparison
    from fastpqa.cli._inputs import Source
    from fastpqa.cli._layouts import Layouts

    layouts = Layouts.take(file, others, only_one=False)
    _figures.check(plot)
    check_outputs([plot], layouts.paths)
    settings = _options.take_null_settings(others)
    settings |= {name: others.pop(name) for name in ("baseline", "ascending")}
    strata_of = _strata_of(labels, strata)
    columns = [*labels, *strata_of.values(), units, None if replicates == "items" else replicates]
    source = Source(file, columns, keys=layouts.keys, joins=layouts.need_names, **others)
    orders = layouts.read(source)
    groups = {owner: source.column(name) for owner, name in strata_of.items()}
    with _options.connect(scheduler) as client:
        table = comparison.compare(
            {name: source.labels(name, categorical) for name in labels},
            orders or {"as given": Ordering()},
            linkage=layouts.linkages,
            strata={x: groups.get(x, groups.get(None)) for x in labels},
            units=source.column(units),
            replicates=source.replicates(replicates),
            executor=client,
            **settings,
        )
    for note in source.notes:
        tell(note)
    wanted = _SHOWN_AS_TEXT if settings["baseline"] is None else _SHOWN_WITH_BASELINE
    shown = [name for name in wanted if name in table and table[name].notna().any()]
    titles = table["labels"] + " in " + table["order"]
    print_scored(table, shown, titles, "seed", settings["rng"], output_format)
    if plot is not None:
        _figures.plot_ranking(plot, table)


def _strata_of(labels: tuple[str, ...], given: tuple[str, ...]) -> dict[str | None, str]:
    """The strata of each column of labels that has its own, and under None those of the rest."""
    found: dict[str | None, str] = {}
    for text in given:
        owner = next((name for name in labels if text.startswith(f"{name}=")), None)
        if owner in found:
            raise click.UsageError("Give --strata once, or once for each of the labels.")
        found[owner] = text if owner is None else text[len(owner) + 1 :]
    return found
