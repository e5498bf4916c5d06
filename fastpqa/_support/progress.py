"""Progress bars: on standard error, on a terminal only, and only once work turns out long."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_QUIET_SECONDS = 1.0
_one_bar_at_a_time = threading.Lock()


@contextmanager
def progress_bar(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the number of steps done so far."""
    started = time.monotonic()
    show: Callable[[int], None] | None = None

    def report(done: int) -> None:
        nonlocal show
        is_due = show is None and time.monotonic() - started > _QUIET_SECONDS and _on_terminal()
        if is_due and _one_bar_at_a_time.acquire(blocking=False):
            cleanup.callback(_one_bar_at_a_time.release)
            show = _open_bar(description, total, cleanup)
        if show is not None:
            show(done)

    with ExitStack() as cleanup:
        yield report


def _on_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def _open_bar(description: str, total: int, cleanup: ExitStack) -> Callable[[int], None]:
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(
        console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
    )
    task = cleanup.enter_context(bar).add_task(description, total=total)
    return lambda done: bar.update(task, completed=done)
