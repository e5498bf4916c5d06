"""The one place that sends work to a Dask client or a concurrent.futures executor."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice, starmap
from typing import Any, Protocol, TypeVar

Outcome = TypeVar("Outcome")

# Tasks handed over ahead of the one awaited: enough for a large cluster, and a bound on memory.
_AHEAD = 1024


class Executor(Protocol):
    def submit(self, function: Callable[[], Any], /) -> Any: ...


def run_tasks(
    function: Callable[..., Outcome], tasks: Iterable[tuple], executor: Executor | None
) -> Iterator[Outcome]:
    """Yield `function(*task)` for each task in order, computed by `executor` if there is one."""
    if executor is None:
        yield from starmap(function, tasks)
        return
    if not hasattr(executor, "submit"):
        raise TypeError(
            f"executor must be a Dask Client or a concurrent.futures executor, not {executor!r}."
        )
    # Dask would look inside the arguments for tasks of its own, and hash them.
    is_dask = hasattr(executor, "scheduler_info")
    options = {"pure": False} if is_dask else {}
    futures = (executor.submit(_Call(function, task), **options) for task in tasks)
    pending: deque[Any] = deque()
    try:
        pending.extend(islice(futures, _AHEAD))
        while pending:
            yield pending[0].result()
            pending.popleft()
            pending.extend(islice(futures, 1))
    except Exception as error:
        if is_dask and _is_cut_off(executor, error):
            raise ConnectionError(
                "The connection to the Dask scheduler is lost. Check that it runs, and try again."
            ) from error
        raise
    finally:
        with suppress(Exception):  # It must not hide the reason for stopping.
            for future in pending:
                future.cancel()


def _is_cut_off(client: Any, error: BaseException) -> bool:
    """Dask's error depends on the step that it was at, and the client may have reconnected."""
    return client.status != "running" or str(getattr(error, "reason", "")).startswith("scheduler")


class _Call:
    def __init__(self, function: Callable[..., Any], arguments: tuple) -> None:
        self.function, self.arguments, self.__name__ = function, arguments, function.__name__

    def __call__(self) -> Any:
        return self.function(*self.arguments)
