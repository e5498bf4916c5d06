"""The one place that runs work on threads."""

import operator
import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import numba

from fastpqa._support.progress import progress_bar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# In nanoseconds: long enough to repay starting a thread, and short enough for Ctrl-C.
_SHORTEST_TASK, _LONGEST_TASK = 2.5e5, 1e8


def check_workers(workers: int | None) -> None:
    if workers is not None and (operator.index(workers) < -1 or workers == 0):
        raise ValueError(f"workers must be 1 or more, or None or -1 for all cores, not {workers}.")


def count_workers(workers: int | None) -> int:
    """The number of threads that `workers` asks for."""
    check_workers(workers)
    return _usable_cores() if workers is None or workers == -1 else int(workers)


def split_work(count: int, cost: float, workers: int | None) -> list[slice]:
    """Cut `count` steps of about `cost` nanoseconds each into tasks for `map_threads`.

    The tasks shrink toward the end, so that all threads finish together.
    """
    if count * cost < 2 * _SHORTEST_TASK:
        return [slice(0, count)]
    least, most = int(_SHORTEST_TASK / cost) + 1, int(_LONGEST_TASK / cost) + 1
    n_threads = count_workers(workers)
    parts, start = [], 0
    while start < count:
        share = count if n_threads == 1 else max(least, (count - start) // (2 * n_threads))
        parts.append(slice(start, min(count, start + min(most, share))))
        start = parts[-1].stop
    return parts


def map_steps(
    function: Callable[[slice], Outcome],
    count: int,
    cost: float,
    workers: int | None,
    description: str,
) -> list[Outcome]:
    """`map_threads` over the parts of `split_work`."""
    parts, are_long = split_work(count, cost, workers), cost > _LONGEST_TASK
    return map_threads(function, parts, workers=workers, description=description, are_long=are_long)


def map_threads(
    function: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    *,
    workers: int | None,
    description: str,
    are_long: bool = False,
) -> list[Outcome]:
    """`[function(task) for task in tasks]` on threads, with a progress bar if it takes long.

    The calling thread works too, unless the tasks `are_long` enough to keep Ctrl-C waiting. The
    others last for this call only, which makes forking safe.
    """
    if len(tasks) <= 1 and not are_long:
        check_workers(workers)
        return [function(task) for task in tasks]
    pending = deque(enumerate(tasks))
    outcomes: list[Any] = [None] * len(tasks)
    failures: list[BaseException] = []

    def work(report: Callable[[int], None] = lambda done: None) -> None:
        try:
            while not failures and (job := _take(pending)):
                outcomes[job[0]] = function(job[1])
                report(len(tasks) - len(pending))
        except BaseException as failure:
            failures.append(failure)

    n_threads = min(count_workers(workers), len(tasks))
    others = [threading.Thread(target=work, daemon=True) for _ in range(n_threads - (not are_long))]
    try:
        for thread in others:
            thread.start()
        with progress_bar(description, len(tasks)) as report:
            if not are_long:
                work(report)
            for thread in others:
                while thread.is_alive():
                    thread.join(0.1)
                    report(len(tasks) - len(pending))
    finally:
        pending.clear()
    if failures:
        raise failures[0]
    return outcomes


def _take(pending: deque[Task]) -> Task | None:
    try:
        return pending.popleft()
    except IndexError:
        return None


@cache
def _usable_cores() -> int:
    from joblib import cpu_count  # Unlike Numba's count, this one reads cgroup quotas.

    return min(cpu_count(), numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
