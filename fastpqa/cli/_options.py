"""Options that several commands share."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import reduce
from pathlib import Path
from typing import Any, TypeAlias

import click

from fastpqa._null.options import METHODS, NULLS, check_options
from fastpqa._support.extras import require

Decorator: TypeAlias = Callable[[Callable[..., None]], Callable[..., None]]
PATH = click.Path(path_type=Path, allow_dash=True)


def _together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda x, decorate: decorate(x), reversed(decorators), command)


seed = click.option("--seed", "rng", type=int, help="Repeat a run. By default, one is drawn.")
resamples = click.option("--resamples", "n_resamples", default=1000, help="The number of shuffles.")
workers = click.option("--workers", type=int, help="Threads. By default, one for each core.")
output_format = click.option(
    "--format", "output_format", type=click.Choice(["text", "json", "csv"]), default="text"
)
plot = click.option("--plot", type=PATH, help="Write a plot: .png, .pdf or .svg.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")

# They arrive under the names of the library's arguments.
null = _together(
    resamples,
    click.option(
        "--null",
        type=click.Choice(NULLS),
        default="renumber",
        help="'paper' reproduces published figures, but makes random labels look grouped.",
    ),
    click.option("--method", type=click.Choice(METHODS), default="auto", help="The sampler."),
    seed,
    workers,
)

strata = click.option("--strata", metavar="COLUMN", help="Shuffle only within these groups.")
samples = _together(
    click.option("--units", metavar="COLUMN", help="Permute labels among these whole samples."),
    click.option(
        "--replicates", metavar="COLUMN", help="Give an interval over these donors, or 'items'."
    ),
)
categorical = click.option(
    "--categorical", is_flag=True, help="The labels are ids, though they look like counts."
)

sep = click.option(
    "--sep", metavar="CHARACTER", help="FILE's delimiter: a character, tab, space or none."
)

# They arrive under the names of `Source`'s arguments.
table_file = _together(
    click.option(
        "--names",
        "names_column",
        metavar="COLUMN",
        help="The item names, to join files by. By default, the row names or the first column.",
    ),
    click.option("--sheet", help="The sheet of a workbook."),
    click.option(
        "--missing",
        multiple=True,
        metavar="TEXT",
        help="A cell that means no value. Repeat it for more. Replaces: empty, NA, #N/A...",
    ),
    sep,
    click.option(
        "--no-header", is_flag=True, help="FILE has no header. Its columns go by number, from 1."
    ),
    click.option("--prune", is_flag=True, help="Leave out the leaves of --tree that FILE lacks."),
)


def edge_list(no_header: str = "--no-edge-header") -> Decorator:
    """They arrive under the names of `read_graph`'s arguments.

    Beside `table_file`, whose --no-header is for FILE, that of the edges needs another name.
    """
    return _together(
        click.option("--source", metavar="COLUMN", help="One end of each edge: title or number."),
        click.option("--target", metavar="COLUMN", help="The other end."),
        click.option("--weight", metavar="COLUMN", help="The weight of each edge."),
        click.option(f"--header/{no_header}", default=None, help="Whether the edges have one."),
    )


def once(ctx: click.Context, param: click.Parameter, given: tuple[object, ...]) -> object:
    """For an option with `multiple=True`, since click would keep only its last value."""
    if len(given) > 1:
        columns = ", with commas between columns" * (param.name in ("near", "cluster"))
        raise click.BadParameter(f"Give it once{columns}. `fastpqa compare` takes several.")
    return given[0] if given else None


def layouts(multiple: bool) -> Decorator:
    """They arrive as `Layouts.take` expects them."""

    def option(*names: str, **settings: Any) -> Decorator:
        return click.option(*names, multiple=True, callback=None if multiple else once, **settings)

    return _together(
        option("--sort-by", metavar="COLUMN", help="Order by this column. It may have ties."),
        option("--order", type=PATH, help="A file that lists item names, or positions."),
        option(
            "--tree", type=PATH, help="Newick, NEXUS, .cdt/.gtr/.atr or a SciPy linkage matrix."
        ),
        option(
            "--cluster",
            metavar="X,Y_OR_OBSM_KEY_OR_FILE",
            help="Build a tree from these coordinates, which have a row for each item.",
        ),
        option(
            "--linkage",
            default=["ward"],
            help="For --cluster: ward, ward-approx (for millions of items), or one of SciPy's.",
        ),
        click.option(
            "--metric", default="euclidean", help="For --cluster: one of SciPy's, or precomputed."
        ),
        option("--graph", metavar="FILE_OR_OBSP_KEY", help="A graph whose edges join neighbours."),
        edge_list(),
        option(
            "--near",
            metavar="X,Y_OR_OBSM_KEY_OR_FILE",
            help="Join each item to the nearest at these coordinates, within --strata if given.",
        ),
        click.option("--neighbors", "n_neighbors", default=6, help="For --near: how many."),
    )


def take_null_settings(given: dict[str, Any]) -> dict[str, Any]:
    """Remove the `null` options from `given`, and return them checked and with a definite seed."""
    settings = {x: given.pop(x) for x in ("n_resamples", "null", "method", "rng", "workers")}
    return settings | {"rng": check_options(**settings).seed}


def connect(address: str | None) -> AbstractContextManager[Any]:
    """A client of the Dask scheduler at `address`, or None."""
    if address is None:
        return nullcontext()
    return require("distributed", extra="dask").Client(address)
