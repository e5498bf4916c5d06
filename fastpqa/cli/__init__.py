"""The `fastpqa` command. Each subcommand parses its options, calls the library and prints."""

import atexit
import gc
import io
import logging
import sys
import warnings
from typing import Any

import click

from fastpqa._support.messages import Unclear
from fastpqa._support.version import __version__
from fastpqa.cli._autocorrelation import autocorrelation
from fastpqa.cli._communities import communities
from fastpqa.cli._compare import compare
from fastpqa.cli._printing import tell
from fastpqa.cli._score import score
from fastpqa.cli._simulate import simulate


class _Commands(click.Group):
    """Turns the library's complaints about input into one line and exit status 2."""

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *args, **kwargs: tell(f"Warning: {message}")
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise  # click exits quietly, as `| head` expects.
            except Unclear as error:
                tell("Error: " + error.worded(lambda setting: "--" + setting.replace("_", "-")))
                ctx.exit(2)
            except (ValueError, TypeError, OSError, ModuleNotFoundError, MemoryError) as error:
                tell(f"Error: {str(error) or 'There is not enough memory.'}")
                ctx.exit(2)
            except (KeyboardInterrupt, SystemError) as error:
                if not _is_ctrl_c(error):
                    raise
                tell("Interrupted.")
                ctx.exit(130)


def _is_ctrl_c(error: BaseException | None) -> bool:
    """Numba wraps it in SystemErrors, if it comes during a kernel that returns several arrays."""
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)


@click.group(
    cls=_Commands,
    commands=[score, compare, autocorrelation, simulate, communities],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="fastpqa")
def main() -> None:
    """Partition Quantitative Assessment: how grouped are class labels, in order or on a graph?"""


def launch() -> None:
    """`main` as a process of its own."""
    # Imports make many lasting objects. Searching them for garbage took a third of a short run.
    gc.freeze()
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    logging.disable(logging.ERROR)  # Dask logs tracebacks for what `main` says in one line.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For labels that its encoding lacks.
    main(prog_name="fastpqa")
