"""`fastpqa communities`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastpqa._assess.pqa import pqa
from fastpqa._assess.result import PQAResult
from fastpqa._data.columns import encode, number_column
from fastpqa._data.labels import check_labels
from fastpqa._data.names import find
from fastpqa._support.messages import Unclear
from fastpqa._support.output import as_csv, as_records, check_outputs, replacing
from fastpqa.cli import _figures, _options
from fastpqa.cli._printing import print_json, print_table, show, tell

if TYPE_CHECKING:
    import pandas as pd

    from fastpqa.networks import Communities, Graph


def _parse_k(ctx: click.Context, param: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    ks: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", part.strip())
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise click.BadParameter("Give a number, a range or a list: 4, 2-10 or 5,10,20.")
        ks += range(int(match[1]), int(match[2] or match[1]) + 1)
    return ks


@click.command(short_help="Find the communities of a graph, and how many there are.")
@click.argument("file", type=_options.PATH)
@click.option(
    "-k",
    "--k",
    metavar="K",
    callback=_parse_k,
    help="The numbers of groups to try: 4, 2-10 or 5,10,20. By default, any.",
)
@click.option(
    "--method",
    type=click.Choice(["refined", "rcmm", "cmm", "danon", "newman", "spectral"]),
    default="refined",
)
@click.option(
    "--criterion",
    type=click.Choice(["auto", "mdl", "bic", "aic", "modularity"]),
    default="auto",
    help="What chooses K. All but auto and mdl find groups in random graphs.",
)
@click.option("--weighted/--unweighted", default=None, help="By default, if weights carry groups.")
@click.option("--degree-corrected/--plain", default=True, help="The kind of block model.")
@click.option(
    "--solver",
    type=click.Choice(["auto", "admm", "lowrank"]),
    default="auto",
    help="For cmm and rcmm.",
)
@click.option("--labels", metavar="ATTRIBUTE", help="Score these known classes with PQA.")
@click.option("--nodes", type=_options.PATH, help="A table of node names, with --labels in it.")
@_options.edge_list("--no-header")
@_options.sep
@click.option("--graph", "key", default="connectivities", help="The key in AnnData's obsp.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="The CSV file for each node's group. By default, NAME.communities.csv in this folder.",
)
@_options.output_format
@_options.plot
@_options.seed
@_options.workers
def communities(
    file: Path,
    labels: str | None,
    nodes: Path | None,
    output: Path | None,
    output_format: str,
    plot: Path | None,
    **settings: Any,
) -> None:
    """Split the graph in FILE into groups, write each node's group, and print the scores by K.

    FILE is .gml, .graphml, Pajek, .mtx, AnnData or MuData with a neighbour graph, a list of edges
    with two node names a line, or - for standard input.
    """
    from fastpqa.io.graphs import read_graph
    from fastpqa.networks import select

    if nodes is not None and labels is None:
        raise click.UsageError("Say which column of --nodes holds the classes with --labels.")
    stem = Path(file.name.removesuffix(".gz")).stem.lstrip("-") or "graph"
    output = output or Path(f"{stem}.communities.csv")
    check_outputs([output, plot], [file, nodes])
    _figures.check(plot)
    choices = {x: settings.pop(x) for x in ("header", "source", "target", "weight", "sep", "key")}
    graph = read_graph(file, attributes=[labels] if labels and not nodes else [], **choices)
    classes = None if labels is None else _classes(graph, labels, nodes, choices["header"])

    found = select(graph, **settings)
    groups = found.nodes.to_frame(index=False, name="node").assign(community=found.labels)
    if found.levels.shape[1] > 1:
        groups = groups.join(found.levels.add_prefix("k").reset_index(drop=True))
    with replacing(output) as scratch:
        scratch.write_text(as_csv(groups), encoding="utf-8")
    tell(f"Wrote each node's group to {output}.")
    score = None if classes is None else _score(classes, graph, found, settings["workers"])
    _print(found, score, output_format)
    if plot is not None:
        _figures.plot_selection(plot, found)


def _classes(graph: "Graph", name: str, table: Path | None, header: bool | None) -> "pd.Series":
    import pandas as pd

    from fastpqa.io._request import find_column

    if table is not None:
        column = _read_classes(table, name, no_header=header is False and name.isdecimal())
        names, is_named = graph.nodes.index, not isinstance(column.index, pd.RangeIndex)
        if not is_named or (rows := find(names.astype(str), column.index, str(table))).max() < 0:
            raise ValueError(f"The first column of {table} must name nodes, such as {names[0]!r}.")
        classes = column.iloc[rows].where(rows >= 0)
    elif graph.nodes.columns.empty:
        raise ValueError("The nodes have no attributes. Give a table of them with --nodes.")
    else:
        keys = list(map(str, graph.nodes.columns))
        classes = graph.nodes.iloc[:, find_column(name, keys, "node attribute")]
    check_labels(number_column(encode(classes, "labels")))  # Fail before the search.
    return classes.reset_index(drop=True)


def _read_classes(table: Path, name: str, no_header: bool) -> "pd.Series":
    from fastpqa.io._files import read_table
    from fastpqa.io._request import Request

    try:
        return read_table(table, Request([name], with_names=True, no_header=no_header))[name]
    except Unclear as error:
        if "no_header" not in error.mends:
            raise ValueError(error.cause) from None  # The other options are for FILE.
    # A number that is no title counts the columns. If there is a header, it matches no node.
    return _read_classes(table, name, no_header=True)


def _score(
    classes: "pd.Series", graph: "Graph", found: "Communities", workers: int | None
) -> PQAResult | None:
    if found.k == 1:
        tell("One group gives the classes no order to score. Ask for more with -k.")
        return None
    groups = found.to_series().where(graph.degrees > 0).array
    return pqa(classes, sort_by=groups, rng=found.seed, workers=workers)


def _print(found: "Communities", score: PQAResult | None, output_format: str) -> None:
    table = found.table.assign(chosen=found.table.index == found.k).reset_index()
    if output_format == "json":
        keys = "k", "method", "criterion", "degree_corrected", "weighted", "seed", "notes"
        settings = {key: getattr(found, key) for key in keys}
        print_json(settings | {"table": as_records(table), "pqa": score and score.to_dict()})
        return
    if output_format == "text":
        # Close criteria differ beyond the four digits that tables show.
        table = table.round(dict.fromkeys(found.table.columns, 1) | {"modularity": 3}).astype(str)
        table["chosen"] = table["chosen"].map({"True": "*", "False": ""})
    print_table(table, output_format)
    for summary in filter(None, (found, score)):
        if output_format == "csv":
            click.echo(f"\n{summary}", err=True)
        else:
            show(f"\n{summary}")
