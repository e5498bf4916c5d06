"""The timing study: python -m bench.study [--quick] [--out FOLDER]

Sweeps the length, the number of classes, the number of shuffles and the threads, for each sampler
and each baseline, and then the designs that users bring. Writes timings.csv and scaling.png.
"""

import platform
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import click
import cpuinfo
import numpy as np
import pandas as pd
import psutil
from matplotlib.figure import Figure

import fastpqa
from bench import baselines, designs
from bench.timing import best_time
from fastpqa._null.options import MAX_TABLE_CLASSES
from fastpqa._support.threads import count_workers

SAMPLERS = ("auto", "shuffle", "table")
PEERS = ("plain_numba", "numpy_loop", "scipy_permutation_test")
# SciPy computes n! before it starts, which would swamp its time on longer vectors.
_LONGEST = {"scipy_permutation_test": 10**5}


class Case(NamedTuple):
    sweep: str
    n_items: int = 10**6
    n_classes: int = 30
    n_resamples: int = 1000
    threads: int = 1
    design: str = ""


def cases(quick: bool) -> Iterator[Case]:
    yield from (Case("n_items", n_items=10**e) for e in (*range(2, 8 if quick else 9), 9))
    yield from (Case("n_classes", n_classes=k) for k in (2, 10, 100, 1000, 10**4, 10**5))
    yield from (Case("n_resamples", n_resamples=10**e) for e in range(2, 5 if quick else 6))
    for threads in range(1, count_workers(None) + 1):
        yield Case("threads", threads=threads)
        for name in designs.TARGETS:
            yield Case("design", n_items=10**5 if quick else 10**6, threads=threads, design=name)


def runners(case: Case) -> Iterator[tuple[str, Callable[[int], Any]]]:
    """Each method that can take this case, as a function of the number of shuffles."""
    _, n, k, _, threads, name = case
    if name:
        design = designs.make(name, n, is_strong=False)
        yield "auto", partial(design.ours, workers=threads)
        yield "plain_numba", partial(design.plain_numba(), workers=threads)
        return
    sizes = np.full(k, n // k) + (np.arange(k) < n % k)
    if case.sweep == "n_items":
        yield (
            "null_distribution",
            lambda count: fastpqa.null_distribution(sizes, count, workers=threads),
        )
    if n > 10**8:
        return
    labels = baselines.make_labels(n, k)
    codes = baselines.as_codes(labels)
    for name in SAMPLERS:
        if name != "table" or k <= MAX_TABLE_CLASSES:
            yield (
                name,
                lambda count, name=name: fastpqa.pqa(
                    labels, n_resamples=count, method=name, workers=threads
                ),
            )
    for name in PEERS:
        if n <= _LONGEST.get(name, n) and (threads == 1 or name == "plain_numba"):
            yield name, lambda count, name=name: getattr(baselines, name)(codes, count, threads)


def measure(case: Case, run: Callable[[int], Any], budget: float) -> dict[str, Any]:
    """Time all the shuffles if they fit the budget. Else time fewer, and extend the line."""
    few = case.threads
    run(few)
    tracemalloc.start()  # Sees NumPy's arrays, and Numba's where it allocates through Python.
    run(few)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    count, seconds = few, best_time(lambda: run(few), budget / 10, warm_up=False)
    first = seconds
    while count < case.n_resamples and (count == few or seconds < max(budget / 3, 2 * first)):
        count = min(case.n_resamples, 4 * count)
        seconds = best_time(partial(run, count), budget / 3, warm_up=False)
    seconds += (seconds - first) / (count - few) * (case.n_resamples - count)
    return {"seconds": seconds, "resamples_timed": count, "peak_bytes": peak}


def machine() -> dict[str, Any]:
    return {
        "cpu": cpuinfo.get_cpu_info().get("brand_raw", platform.machine()),
        "cores": count_workers(None),
        "memory_gb": round(psutil.virtual_memory().total / 1e9),
        "system": platform.system(),
        "python": platform.python_version(),
        **{name: version(name) for name in ("fastpqa", "numba", "numpy", "scipy")},
    }


def plot(table: pd.DataFrame) -> Figure:
    figure = Figure((12, 7), layout="constrained")
    colors = dict(
        zip(
            table["method"].unique(),
            ["k", "#0072B2", "#56B4E9", "#009E73", "#D55E00", "#E69F00", "#CC79A7"],
            strict=False,
        )
    )
    panels = [(x, "seconds") for x in table["sweep"].unique() if x != "design"] + [
        ("n_items", "peak_bytes")
    ]
    *axes, bars = figure.subplots(2, 3).flat
    for ax, (sweep, value) in zip(axes, panels, strict=True):
        for method, rows in table[table["sweep"] == sweep].groupby("method", sort=False):
            ax.plot(
                rows[sweep],
                rows[value],
                ".--" if method in PEERS else ".-",
                c=colors[method],
                label=method,
            )
        ax.set(
            xlabel=sweep,
            ylabel=value,
            xscale="linear" if sweep == "threads" else "log",
            yscale="log",
        )
    axes[3].xaxis.get_major_locator().set_params(integer=True)
    figure.legend(
        *axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=7, frameon=False
    )
    most = table[(table["sweep"] == "design") & (table["threads"] == table["threads"].max())]
    seconds = most.pivot(index="design", columns="method", values="seconds")
    ratios = (seconds["plain_numba"] / seconds["auto"]).sort_values()
    bars.barh(ratios.index, ratios, color="#0072B2", log=True)
    bars.set(xlabel="times faster, on all threads", xlim=(1, None))
    figure.suptitle("Unless swept: a million items, 30 equal classes, 1,000 shuffles, one thread")
    return figure


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="A few minutes, with lengths up to 1e7.")
@click.option("--out", type=click.Path(path_type=Path), default="timings", show_default=True)
def main(quick: bool, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    rows = []
    for case in cases(quick):
        for method, run in runners(case):
            rows.append(
                case._asdict() | {"method": method} | measure(case, run, 0.6 if quick else 4)
            )
            click.echo(" ".join(f"{name}={value}" for name, value in rows[-1].items()), err=True)
    table = pd.DataFrame(rows).assign(**machine())
    table.to_csv(out / "timings.csv", index=False)
    plot(table).savefig(out / "scaling.png", dpi=90)


if __name__ == "__main__":
    main()
