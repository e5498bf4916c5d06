"""The settings of a null, checked once."""

from typing import Literal, NamedTuple, TypeAlias

from fastpqa._support.messages import check_choice, check_count
from fastpqa._support.seeding import RngLike, resolve_seed
from fastpqa._support.threads import check_workers

NullName: TypeAlias = Literal["renumber", "paper"]
MethodName: TypeAlias = Literal["auto", "shuffle", "table"]
NULLS = ("renumber", "paper")
METHODS = ("auto", "shuffle", "table")
MAX_RESAMPLES = 100_000_000
MAX_TABLE_CLASSES = 2000


class Options(NamedTuple):
    n_resamples: int
    null: NullName
    method: MethodName
    seed: int
    workers: int | None

    @property
    def renumber(self) -> bool:
        return self.null == "renumber"


def check_options(
    n_resamples: int, null: NullName, method: MethodName, rng: RngLike, workers: int | None
) -> Options:
    check_choice("null", null, NULLS)
    check_choice("method", method, METHODS)
    check_workers(workers)
    n_resamples = check_count("n_resamples", n_resamples, 1, MAX_RESAMPLES)
    return Options(n_resamples, null, method, resolve_seed(rng), workers)


def check_sampler(method: MethodName, n_classes: int = 0, *, is_restricted: bool = False) -> None:
    if method == "table" and is_restricted:
        raise ValueError('method="table" cannot respect strata or units. Use method="auto".')
    if method == "table" and n_classes > MAX_TABLE_CLASSES:
        raise ValueError(
            f'method="table" takes up to {MAX_TABLE_CLASSES:,} classes, not {n_classes:,}. '
            'Use method="auto".'
        )
