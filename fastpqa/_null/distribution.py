"""The null distribution of given class sizes."""

import numpy as np

from fastpqa._data.columns import MAX_ITEMS, Values, as_vector
from fastpqa._data.labels import check_sizes
from fastpqa._null.options import MethodName, NullName, Options, check_options
from fastpqa._null.samplers import Sampler, choose_sampler
from fastpqa._support.executors import Executor, run_tasks
from fastpqa._support.messages import examples
from fastpqa._support.seeding import RngLike, derive_seed

# Nanoseconds of work in a task for an executor.
_REMOTE_TASK = 5e8


def null_distribution(
    sizes: Values,
    n_resamples: int = 1000,
    *,
    null: NullName = "renumber",
    method: MethodName = "auto",
    rng: RngLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> np.ndarray:
    """The serial correlation of `n_resamples` random arrangements of classes with these sizes.

    With `null="paper"`, the classes are numbered in the order of `sizes`. Empty classes are
    ignored. `executor`, a Dask client or a `concurrent.futures` executor, shares out the draws
    without changing them. The other arguments are those of `pqa`.

    >>> null_distribution([600_000_000, 400_000_000], rng=0).shape
    (1000,)
    """
    options = check_options(n_resamples, null, method, rng, workers)
    sizes = as_sizes(sizes)
    sampler = choose_sampler(sizes, options)
    if executor is None:
        return draw(sampler, options)[:, 0].copy()
    step = int(_REMOTE_TASK / sampler.cost) + 1
    starts = range(0, options.n_resamples, step)
    tasks = ((sizes, options, start, min(start + step, options.n_resamples)) for start in starts)
    return np.concatenate(list(run_tasks(_draw_remotely, tasks, executor)))


def draw(
    sampler: Sampler, options: Options, start: int = 0, stop: int | None = None, n_columns: int = 2
) -> np.ndarray:
    """A row for each draw from `start` to `stop`, which starts with rho and the joins."""
    out = np.empty(((options.n_resamples if stop is None else stop) - start, n_columns))
    sampler.fill(out, options.renumber, derive_seed(options.seed, "null"), start, options.workers)
    return out


def _draw_remotely(sizes: np.ndarray, options: Options, start: int, stop: int) -> np.ndarray:
    options = options._replace(workers=1)
    return draw(choose_sampler(sizes, options), options, start, stop)[:, 0].copy()


def as_sizes(data: Values) -> np.ndarray:
    """Checked class sizes, without the empty classes."""
    vector = data if isinstance(data, list | tuple) else as_vector(data, "sizes")
    try:
        sizes = np.asarray(vector, float)
    except (TypeError, ValueError):
        sizes = np.array([np.nan])
    if sizes.ndim != 1 or not np.all((sizes >= 0) & (sizes == np.trunc(sizes))):
        raise ValueError(
            f"sizes must list how many items each class has, as whole numbers of 0 or more, not "
            f"{examples(vector, 5)}."
        )
    if (n_items := sizes.sum()) > MAX_ITEMS:
        raise ValueError(f"The sizes add up to {n_items:,.0f} items. The limit is {MAX_ITEMS:,}.")
    sizes = sizes[sizes > 0].astype(np.int64)
    check_sizes(sizes, int(n_items))
    return sizes
