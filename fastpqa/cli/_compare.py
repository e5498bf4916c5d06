"""`fastpqa compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastpqa._support.output import check_outputs, printable
from fastpqa.cli import _figures, _options
from fastpqa.cli._printing import print_table

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_AS_TEXT = [
    *("labels", "order", "contiguity", "contiguity_zscore", "contiguity_qvalue"),
    *("score", "zscore", "qvalue", "noise", "n_items", "n_classes"),
]


@click.command(short_help="Rank many label columns in many orders.")
@click.argument("file", type=_options.PATH)
@click.option("--labels", metavar="COLUMN", multiple=True, required=True, help="The classes.")
@_options.orderings(multiple=True)
@_options.restrictions
@click.option("--ascending", is_flag=True, help="Rank the best mixed first, as for batches.")
@_options.null
@_options.scheduler
@_options.table_file
@_options.output_format
@_options.plot
def compare(
    file: Path,
    labels: tuple[str, ...],
    sort_by: tuple[str, ...],
    order: tuple[Path, ...],
    tree: tuple[Path, ...],
    cluster: tuple[str, ...],
    strata: str | None,
    units: str | None,
    scheduler: str | None,
    output_format: str,
    plot: Path | None,
    **others: Any,
) -> None:
    """Score each --labels column of FILE in each order, and rank the pairs by contiguity.

    Repeat --labels, --sort-by, --order, --tree, --cluster and --linkage as often as you like.
    With no ordering, the rows are taken as in order. CSV and JSON output have every figure.
    """
    from fastpqa._studies import comparison
    from fastpqa.cli._inputs import Source, input_paths

    _options.check_clustering(bool(cluster))
    _figures.check(plot)
    check_outputs([plot], input_paths(file, *order, *tree, *cluster))
    settings = _options.take_null_settings(others)
    settings |= {name: others.pop(name) for name in ("linkage", "metric", "ascending")}
    joins = bool(order or tree or cluster)
    source = Source(file, [*labels, strata, units], keys=sort_by, joins=joins, **others)
    orders: dict[str, Any] = {name: {"sort_by": source.sort_key(name)} for name in sort_by}
    orders |= {str(path): dict([source.order(path)[:2]]) for path in order}
    orders |= {str(path): {"tree": source.tree(path)} for path in tree}
    matrices = {name: source.matrix(name) for name in cluster}
    orders |= {name: {"cluster": matrix.data} for name, matrix in matrices.items()}
    are_distances = (matrix.holds_distances for matrix in matrices.values())
    settings["metric"] = _options.choose_metric(settings["metric"], *are_distances)
    with _options.connect(scheduler) as client:
        table = comparison.compare(
            source.table[list(dict.fromkeys(labels))],
            orders or {"as given": None},
            strata=source.column(strata),
            units=source.column(units),
            executor=client,
            **settings,
        )
    _print(table, settings["rng"], output_format)
    if plot is not None:
        _figures.plot_ranking(plot, table)


def _print(table: "pd.DataFrame", seed: int, output_format: str) -> None:
    if output_format != "text":
        print_table(table.assign(seed=seed), output_format)
        return
    is_scored = table["reason"] == ""
    if is_scored.any():
        print_table(table.loc[is_scored, _SHOWN_AS_TEXT], "text")
    for name, rows in table[~is_scored].groupby("labels", sort=False):
        where = ", ".join(rows["order"])
        click.echo(printable(f"Not scored: {name} in {where}. {rows['reason'].iloc[0]}"))
    click.echo(f"seed {seed}")
