"""`fastpqa simulate`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastpqa._support.messages import examples
from fastpqa._support.output import check_outputs
from fastpqa.cli import _figures, _options
from fastpqa.cli._printing import print_table, show, tell

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_AS_TEXT = [
    *("n_items", "n_classes", "imbalance", "mixing", "noise"),
    *("contiguity_power", "contiguity", "power", "score"),
]
_RANGE = re.compile(r"(\d{1,10})(?:\.\.|:)(\d{1,10})")
_LONGEST_RANGE = 1_000_000


def _numbers(
    ctx: click.Context, param: click.Parameter, given: tuple[str, ...]
) -> list[float] | None:
    if param.name == "sizes" and len(given) > 1:
        raise click.BadParameter("Give it once: a run has one list of sizes.")
    values: list[float] = []
    for word in (word.strip() for text in given for word in text.split(",")):
        if span := _RANGE.fullmatch(word):
            whole = range(int(span[1]), int(span[2]) + 1)
            if not 1 <= len(whole) <= _LONGEST_RANGE:
                raise click.BadParameter(f"{word} must rise, by less than {_LONGEST_RANGE:,}.")
            values += whole
        elif re.fullmatch(r"0\d+", word):
            raise click.BadParameter("Commas separate values. Write 1000, not 1,000.")
        else:
            values.append(click.FLOAT(word, param, ctx))
    return values or None


def _list_option(*names: str, **settings: Any) -> _options.Decorator:
    return click.option(*names, multiple=True, metavar="LIST", callback=_numbers, **settings)


@click.command(short_help="Score generated vectors over a grid of settings.")
@_list_option("--items", "n_items", help="The lengths of the vectors.")
@_list_option("--classes", "n_classes", help="The numbers of classes.")
@_list_option("--imbalance", default=["1"], help="The largest class over the smallest.")
@_list_option("--sizes", help="The size of each class, in place of the three options above.")
@_list_option("--noise", default=["0,0.25,0.5,0.75,1"], help="The shares of items to shuffle.")
@click.option(
    "--mixing",
    multiple=True,
    type=click.Choice(["anywhere", "neighbours"]),
    default=["anywhere"],
    help="Where the shuffled items may go.",
)
@click.option("--repeats", "n_repeats", default=100, help="Vectors for each cell.")
@_options.null
@_options.scheduler
@click.option("--out", type=_options.PATH, help="Write every row to this CSV file, or resume it.")
@click.option("--rows", is_flag=True, help="Print every row in place of the summary.")
@click.option(
    "--alpha",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.05,
    help="The level of the tests in the summary.",
)
@_options.output_format
@_options.plot
def simulate(
    scheduler: str | None,
    rows: bool,
    alpha: float,
    output_format: str,
    plot: Path | None,
    **settings: Any,
) -> None:
    """Plant noise in sorted vectors, score them, and print the power of each grid cell.

    A LIST is one number, or several with commas between them. 4..100 is every whole number from
    4 to 100. Noise 1 gives random vectors, and so the false-positive rate.
    """
    from fastpqa._studies.simulation import grid as grids
    from fastpqa._studies.simulation import run, summary

    _figures.check(plot)
    check_outputs([plot, settings["out"]], [])
    with _options.connect(scheduler) as client:
        if rows:
            table = run.simulate(executor=client, **settings)
            seed, cells = table.attrs["seed"], summary.power(table, alpha)
        else:
            axes = "n_items", "n_classes", "noise", "imbalance", "sizes", "mixing", "n_repeats"
            grid = grids.make_grid(*(settings[name] for name in axes))
            others = {name: value for name, value in settings.items() if name not in axes}
            with run.started(grid, executor=client, **others) as (seed, blocks):
                table = cells = summary.power_of_blocks(grid, blocks, alpha)
    if rows or output_format != "text":
        print_table(table, output_format)
    else:
        _print_summary(cells, alpha)
    for name, option in ("n_items", "--items"), ("n_classes", "--classes"):
        if unused := sorted(set(map(int, settings[name] or ())) - set(cells[name].unique())):
            tell(f"Left out: {option} {examples(unused)}, with which no cell can be scored.")
    tell(f"seed {seed}")
    if plot is not None:
        _figures.plot_grid(plot, cells, alpha)


def _print_summary(cells: "pd.DataFrame", alpha: float) -> None:
    usual = {"imbalance": 1, "mixing": "anywhere"}
    shown = [x for x in _SHOWN_AS_TEXT if x not in usual or (cells[x] != usual[x]).any()]
    print_table(cells[shown], "text")
    show(
        f"contiguity_power is the share of repeats with p <= {alpha:g}, which for random vectors\n"
        "is the false-positive rate. power and score are those of the serial correlation.\n"
        "The scores are medians. CSV and JSON have more figures."
    )
