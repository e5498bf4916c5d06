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


def check_sampler(
    method: MethodName,
    n_classes: int = 0,
    is_restricted: bool = False,
    is_line: bool = True,
    n_groups: int | None = None,
) -> None:
    """Refuse the table sampler where it does not reach. A table of ties has `n_groups` rows."""
    if method != "table":
        return
    if is_restricted:
        cause = "cannot respect strata or units"
    elif not is_line:
        cause = "needs an order, and a graph has none"
    elif n_groups is None and n_classes > MAX_TABLE_CLASSES:
        cause = f"takes up to {MAX_TABLE_CLASSES:,} classes, not {n_classes:,}"
    elif n_groups is not None and n_groups * n_classes > MAX_TABLE_CLASSES**2:
        cause = f"takes up to {MAX_TABLE_CLASSES**2:,} cells, not {n_groups * n_classes:,}"
    else:
        return
    raise ValueError(f'method="table" {cause}. Use method="auto".')
