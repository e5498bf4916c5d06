"""The observed value against chance, and against planted noise."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fastpqa._assess.result import PQAResult
from fastpqa._assess.summary import format_pvalue, why_no_noise
from fastpqa._support.messages import counted
from fastpqa.pl._style import BLUE, GREY, ORANGE, axes, check_result, entitle

# In widths of the histogram. Any further, and drawing to scale would leave it a hairline.
_FARTHEST = 10


def null_distribution(result: PQAResult, *, ax: Axes | None = None) -> Axes:
    """The histogram of the shuffles' serial correlations, with the observed value.

    An arrow points to an observed value that is too far off to draw to scale.
    """
    check_result(result)
    ax = axes(ax, 4.4, 3.2, ["left", "bottom"])
    draws, observed = result.null_distribution, result.serial_correlation
    low, high = draws.min(), draws.max()
    n_bins = 30
    if high - low < 1e-9:
        half = max(abs(observed - low), 0.1) / 15
        low, high, n_bins = low - half, high + half, 1
    is_near = max(observed - high, low - observed) <= _FARTHEST * (high - low)
    counts, edges = np.histogram(draws, n_bins, (low, high))
    ax.stairs(counts, edges, fill=True, color=GREY)
    ax.set_ylim(0, 1.4 * counts.max())

    figures = format_pvalue(result.pvalue, result).replace("<=", "≤")
    zscore = "Z undefined" if math.isnan(result.zscore) else f"Z = {result.zscore:z,.1f}"
    words = f"observed {observed:z.3f}\n{zscore}, {figures}"
    is_right = observed >= (low + high) / 2
    side, step = ("right", -1) if is_right else ("left", 1)
    if is_near:
        ax.axvline(observed, color=ORANGE, linewidth=2)
        ax.margins(x=0.06)
    else:
        x = float(is_right)
        arrow = {"arrowstyle": "-|>", "color": ORANGE, "linewidth": 2}
        ax.annotate("", (x, 0.8), (x + 0.2 * step, 0.8), "axes fraction", arrowprops=arrow)
    ax.annotate(
        words,
        (observed, 0.97) if is_near else (x, 0.97),
        (6 * step, 0),
        ax.get_xaxis_transform() if is_near else "axes fraction",
        "offset points",
        ha=side,
        va="top",
        fontsize="small",
    )
    ax.xaxis.set_major_locator(MaxNLocator(5))
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    entitle(ax, f"Against {counted(result.n_resamples, 'shuffle')}", "serial correlation", "count")
    return ax


def noise_curve(result: PQAResult, *, ax: Axes | None = None) -> Axes:
    """Z against the share of sorted items that are shuffled, and where the observed Z falls.

    Raises ValueError where there is no curve, as with strata or units.
    """
    check_result(result)
    if reason := why_no_curve(result):
        raise ValueError(reason)
    curve, noise, zscore = result.noise_curve(), result.noise, result.zscore
    ax = axes(ax, 4.4, 3.2, ["left", "bottom"])
    band = ax.fill_between(curve.noise, curve.lower, curve.upper, color=BLUE, alpha=0.25, lw=0)
    (mean,) = ax.plot(curve.noise, curve.zscore, color=BLUE)
    ax.plot(noise, zscore, "o", color=ORANGE, clip_on=False, zorder=3)
    ax.plot(curve.interval, [zscore, zscore], color=ORANGE, linewidth=2)
    floor = ax.get_ylim()[0]
    ax.plot([0, noise, noise], [zscore, zscore, floor], ":", color=ORANGE, linewidth=1)
    ax.set(xlim=(0, 1), ylim=(floor, ax.get_ylim()[1]))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.legend([(band, mean)], ["mean, 95% band"], loc="best", fontsize="small", frameon=False)
    title = "Noise {:.1%} ({:.1%} to {:.1%})".format(noise, *curve.interval)
    entitle(ax, title, "share of sorted items shuffled", "Z")
    return ax


def why_no_curve(result: PQAResult) -> str | None:
    if math.isnan(result.noise):
        return why_no_noise(result)
    if math.isnan(result.zscore):
        return "There is no noise curve, because Z is undefined: every shuffle gave the same value."
    return None
