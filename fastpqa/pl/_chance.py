"""The observed value against chance, and against planted noise."""

import math
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fastpqa._assess import summary
from fastpqa._assess.result import PQAResult
from fastpqa._support.messages import check_choice, counted
from fastpqa.pl import _style
from fastpqa.pl._style import BLUE, GREY, ORANGE
from fastpqa.pl._text import typeset

# In widths of the histogram. Any further, and drawing to scale would leave it a hairline.
_FARTHEST = 10
_N_BINS = 30
# Of each measure's row. Its words stand above.
_BARS = 0.56


class _Test(NamedTuple):
    draws: np.ndarray
    observed: float
    zscore: float
    pvalue: float
    interval: tuple[float, float] | None = None


def null_distribution(
    result: PQAResult,
    *,
    measure: Literal["contiguity", "serial correlation"] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The histogram of each measure over the shuffles, or of one `measure`, and its observed value.

    An arrow points to an observed value that is too far off to draw to scale.
    """
    _style.check_result(result)
    if measure is not None:
        check_choice("measure", measure, ["contiguity", "serial correlation"])
    if measure == "serial correlation" and result.layout == "graph":
        raise ValueError("A graph has no order, and so no serial correlation.")
    return _style.show(partial(draw_null, result, measure=measure), ax, 4.4)


def noise_curve(result: PQAResult, *, ax: Axes | None = None) -> Axes:
    """The Z of serial correlation by the share of sorted items shuffled, and the observed Z.

    Raises ValueError where there is no curve, as on a graph, or with strata or units.
    """
    _style.check_result(result)
    if reason := why_no_curve(result):
        raise ValueError(reason)
    return _style.show(partial(draw_noise_curve, result), ax, 4.4)


def name_of_shuffle(result: PQAResult) -> str:
    where = {None: "", "strata": " within strata", "units": " among units"}
    return f"shuffled{where[result.restriction]}"


def why_no_curve(result: PQAResult) -> str | None:
    if math.isnan(result.noise):
        return summary.why_no_noise(result)
    if math.isnan(result.zscore):
        return "There is no noise curve, because Z is undefined: every shuffle gave the same value."
    return None


def draw_null(result: PQAResult, ax: Axes, *, measure: str | None = None) -> float:
    _style.frame(ax, "bottom")
    tests = _tests(result, measure)
    low, high = _limits(list(tests.values()))
    for floor, (name, test) in zip(range(len(tests))[::-1], tests.items(), strict=True):
        value = "undefined" if math.isnan(test.observed) else f"{test.observed:z.3f}"
        value += " (95%: {:z.3f} to {:z.3f})".format(*test.interval) if test.interval else ""
        zscore = "Z undefined" if math.isnan(test.zscore) else f"Z = {test.zscore:z,.1f}"
        chance = typeset(f"{zscore}, {summary.format_pvalue(test.pvalue, result)}")
        value = "r = " * (name != "contiguity" and not math.isnan(test.observed)) + value
        _style.write(
            ax, f"{name} {value}\n{chance}", high, floor + _BARS + 0.03, ha="right", va="bottom"
        )
        if not math.isnan(test.observed):
            _draw_test(test, floor, low, high, ax)
    ax.set(xlim=(low, high), ylim=(0, len(tests) - 0.25 * (len(tests) == 1)), yticks=[])
    ax.xaxis.set_major_locator(MaxNLocator(5))
    ax.xaxis.get_offset_text().set_fontsize("small")
    title = f"Against {counted(result.n_resamples, 'shuffle')}"
    key = f"{' or '.join(tests)}\ngrey: shuffled, orange: observed"
    return 0.7 + 0.65 * len(tests) + _style.entitle(ax, title, key)


def draw_noise_curve(result: PQAResult, ax: Axes) -> float:
    _style.frame(ax, "left", "bottom")
    curve = result.noise_curve()
    noise, zscore = result.noise, curve.observed
    band = ax.fill_between(curve.noise, curve.lower, curve.upper, color=BLUE, alpha=0.25, lw=0)
    (mean,) = ax.plot(curve.noise, curve.zscore, color=BLUE)
    (point,) = ax.plot(noise, zscore, "o", color=ORANGE, clip_on=False, zorder=3)
    ax.plot(curve.interval, [zscore, zscore], color=ORANGE, linewidth=2)
    floor = ax.get_ylim()[0]
    ax.plot([0, noise, noise], [zscore, zscore, floor], ":", color=ORANGE, linewidth=1)
    ax.set(xlim=(0, 1), ylim=(floor, ax.get_ylim()[1]))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    names = ["mean, 95% band", "{:.1%} ({:.1%} to {:.1%})".format(noise, *curve.interval)]
    ax.legend([(band, mean), point], names, loc="best", fontsize="small", frameon=False)
    title, xlabel = "Noise by serial correlation", "share of sorted items shuffled"
    return 2 + _style.entitle(ax, title, xlabel, "Z of serial correlation")


def _tests(r: PQAResult, measure: str | None) -> dict[str, _Test]:
    tests = {}
    if measure != "serial correlation":
        interval = r.contiguity_interval
        tests["contiguity"] = _Test(
            r.contiguity_null_distribution,
            r.contiguity,
            r.contiguity_zscore,
            r.contiguity_pvalue,
            interval if interval and not math.isnan(interval[0]) else None,
        )
    if measure != "contiguity" and r.layout != "graph":
        name = "serial correlation" + " of the ties" * r.has_ties
        tests[name] = _Test(r.null_distribution, r.tested_correlation, r.zscore, r.pvalue)
    return tests


def _limits(tests: list[_Test]) -> tuple[float, float]:
    """An x axis that holds every draw, and each observed value that is near enough to its own."""
    values = [0.0]
    for test in (test for test in tests if not math.isnan(test.observed)):
        low, high = test.draws.min(), test.draws.max()
        distance = max(test.observed - high, low - test.observed)
        values += [low, high]
        if high - low < 1e-9 or distance <= _FARTHEST * (high - low):
            values += [test.observed, *(test.interval or ())]
    margin = 0.06 * np.ptp(values) if np.ptp(values) > 1e-9 else 0.1
    return min(values) - margin, max(values) + margin


def _draw_test(test: _Test, floor: int, low: float, high: float, ax: Axes) -> None:
    first, last, least = test.draws.min(), test.draws.max(), (high - low) / 150
    n_bins = int(np.clip((last - first) / least, 1, _N_BINS))
    counts, edges = np.histogram(test.draws, n_bins, (first - least / 2, last + least / 2))
    ax.stairs(floor + _BARS * counts / counts.max(), edges, baseline=floor, fill=True, color=GREY)
    ax.axhline(floor, color=GREY, linewidth=0.8)
    middle = floor + 0.75 * _BARS
    if low < test.observed < high:
        ax.plot([test.observed] * 2, [floor, floor + _BARS], color=ORANGE, linewidth=2)
        if test.interval:
            ax.plot(test.interval, [middle] * 2, "|-", color=ORANGE, linewidth=1)
    else:
        tip, other = (high, low) if test.observed >= high else (low, high)
        arrow = {"arrowstyle": "-|>", "color": ORANGE, "linewidth": 2}
        tail = tip + 0.18 * (other - tip), middle
        ax.annotate("", (tip, middle), tail, arrowprops=arrow, annotation_clip=False)
