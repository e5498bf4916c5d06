"""Every plot of a result, in every layout and under every null."""

import numpy as np
import pytest

import fastpqa
from fastpqa import pl
from tests.pl.reading import cut_off

N = 72
POINTS = np.random.default_rng(0).normal(size=(N, 2)) + (np.arange(N) // 24)[:, np.newaxis]
LABELS = np.array(["ant", "bee", "wasp"])[np.arange(N) // 24]
LAYOUTS = {
    "order": lambda: {},
    "ties": lambda: {"sort_by": POINTS[:, 0].round()},
    "tree": lambda: {"tree": fastpqa.linkage(POINTS)},
    "graph": lambda: {"graph": fastpqa.neighbors(POINTS)},
    "bare graph": lambda: {"graph": fastpqa.neighbors(POINTS).toarray()},
}
NULLS = {
    "free": {"replicates": np.arange(N) % 4},
    "strata": {"strata": np.arange(N) % 2},
    "units": {"units": np.arange(N) // 6},
}


@pytest.mark.parametrize("null", NULLS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_summary_has_each_plot_that_is_not_refused(layout, null):
    result = fastpqa.pqa(LABELS, n_resamples=99, rng=0, **LAYOUTS[layout](), **NULLS[null])
    is_graph = "graph" in layout
    refusals = {
        pl.strip: is_graph and "no order",
        pl.scatter: layout != "graph" and "no coordinates",
        pl.by_stratum: null != "strata" and "strata=",
        pl.noise_curve: "on a graph" if is_graph else null != "free" and f"with {null}",
    }
    for plot, reason in refusals.items():
        if reason:
            with pytest.raises(ValueError, match=reason):
                plot(result)
    figure = pl.summary(result)
    n_always = 4  # The null, the classes, and the pairs with their scale.
    assert len(figure.axes) == n_always + sum(not reason for reason in refusals.values())
    assert not cut_off(figure)


@pytest.mark.parametrize(
    ("labels", "settings"),
    [
        ("AABB", {"units": [0, 0, 1, 1]}),
        ("AABBA", {"n_resamples": 1}),
        ("AABB", {"graph": np.kron(np.eye(2), [[0, 1], [0, 0]]) * [1, 1, 0, 0]}),
    ],
    ids=["no contiguity", "one shuffle", "no pairs"],
)
def test_what_is_undefined_is_left_out_or_said(labels, settings):
    figure = pl.summary(fastpqa.pqa(list(labels), rng=0, **settings))
    assert not cut_off(figure)
    assert not [text for ax in figure.axes for text in ax.texts if "nan" in text.get_text()]
