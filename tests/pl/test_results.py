import io
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import fastpqa
from fastpqa import pl
from fastpqa.pl._export import render

PLOTS = [pl.strip, pl.null_distribution, pl.noise_curve, pl.by_class, pl.mixing]
HOSTILE = ["<script>", "$x^$", "_hidden", "[red]", "=1+1", r"\$a$", "细胞", "Ελλάδα"]


def noisy(n, k, share=0.2):
    rng = np.random.default_rng(0)
    codes = np.arange(n) * k // n
    moved = rng.choice(n, int(share * n), replace=False)
    codes[moved] = codes[rng.permutation(moved)]
    return codes


def names(axis):
    return [text.get_text() for text in axis.get_ticklabels()]


def svg_texts(draw):
    root = ElementTree.fromstring(render(draw, "svg"))
    return [element.text for element in root.iterfind(".//{*}text")]


@pytest.fixture(scope="module")
def result():
    return fastpqa.pqa(np.array(list("ABCD"))[noisy(200, 4)], rng=0)


@pytest.mark.parametrize("plot", PLOTS)
def test_draws_where_it_is_told_and_changes_no_setting(plot, result):
    figure, ax = plt.subplots()
    settings = dict(mpl.rcParams)
    assert plot(result, ax=ax) is ax
    assert ax.has_data()
    assert plt.get_fignums() == [figure.number]
    assert plot(result).figure is not figure
    assert dict(mpl.rcParams) == settings


@pytest.mark.parametrize("plot", [*PLOTS, pl.summary])
def test_needs_a_result(plot):
    with pytest.raises(TypeError, match="not list"):
        plot(list("AABB"))


def test_histogram_holds_every_draw_and_marks_the_observed_value(result):
    ax = pl.null_distribution(result)
    assert ax.patches[0].get_data().values.sum() == 1000
    assert ax.lines[0].get_xdata()[0] == result.serial_correlation


@pytest.mark.parametrize(("labels", "side"), [(noisy(50_000, 3), 1), (np.arange(50_000) % 2, 0)])
def test_an_arrow_points_to_a_far_observed_value(labels, side):
    result = fastpqa.pqa(labels, n_resamples=99, rng=0)
    ax = pl.null_distribution(result)
    arrow, words = ax.texts
    assert np.ptp(ax.get_xlim()) < 0.1
    assert arrow.xy[0] == side
    assert f"observed {result.serial_correlation:.3f}" in words.get_text()


def test_the_point_lies_on_the_noise_curve(result):
    curve, point, interval, _ = pl.noise_curve(result).lines
    assert point.get_xydata().tolist() == [[result.noise, result.zscore]]
    assert np.interp(result.noise, *curve.get_data()) == pytest.approx(result.zscore, rel=0.01)
    assert tuple(interval.get_xdata()) == result.noise_curve().interval


@pytest.mark.parametrize(
    ("settings", "reason"),
    [({"strata": np.arange(40) % 2}, "with strata"), ({"n_resamples": 1}, "Z is undefined")],
)
def test_without_a_noise_curve(settings, reason):
    result = fastpqa.pqa(noisy(40, 3), rng=0, **settings)
    with pytest.raises(ValueError, match=reason):
        pl.noise_curve(result)
    figure = pl.summary(result)
    figure.savefig(io.BytesIO())
    assert len(figure.axes) == 3


def test_bars_match_the_table(result):
    ax = pl.by_class(result)
    shown = dict(zip(names(ax.yaxis), (bar.get_width() for bar in ax.patches), strict=True))
    assert list(shown.items()) == list(result.by_class()["contiguity"].nlargest(4).items())


def test_many_classes_show_both_ends_and_pass_over_single_items():
    result = fastpqa.pqa(np.r_[noisy(4000, 200, 0.5), 998, 999], n_resamples=9, rng=0)
    ax = pl.by_class(result, max_classes=6)
    ranked = result.by_class()["contiguity"].dropna().sort_values(ascending=False).tolist()
    assert [bar.get_width() for bar in ax.patches] == [*ranked[:3], 0, *ranked[-3:]]
    assert "196 more" in [text.get_text() for text in ax.texts]


def test_heat_map_matches_the_table(result):
    ax = pl.mixing(result)
    shown = pd.DataFrame(ax.images[0].get_array(), names(ax.yaxis), names(ax.xaxis))
    for pair in result.mixing().itertuples():
        assert shown.loc[pair.class_a, pair.class_b] == pair.ratio
        assert shown.loc[pair.class_b, pair.class_a] == pair.ratio


def test_heat_map_of_many_classes_keeps_the_mixed_pair():
    labels = np.arange(4000) // 20
    labels[3000:3040] = [150, 151] * 20
    ax = pl.mixing(fastpqa.pqa(labels, n_resamples=9, rng=0), max_classes=5)
    assert {"150", "151"} < set(names(ax.xaxis))
    assert "5 of 200" in ax.get_title("left")


@pytest.mark.parametrize("plot", [pl.strip, pl.by_class, pl.mixing])
def test_labels_stay_text(plot):
    result = fastpqa.pqa([*HOSTILE, "a\nb\x1b", "\udc80"] * 3, rng=0)
    texts = svg_texts(lambda figure: plot(result, ax=figure.add_subplot()))
    assert {*HOSTILE, r"a\nb\x1b", r"\udc80"} <= set(texts)


@pytest.mark.parametrize("letter", ["W", "细"])
def test_long_names_leave_room_for_the_plots(letter):
    result = fastpqa.pqa([f"{letter * 500}{i}" for i in noisy(300, 30)], rng=0)
    figures = []
    texts = svg_texts(lambda x: figures.append(pl.summary(result, title="$x^$", figure=x)))
    assert len({text for text in texts if "…" in text}) == 30
    assert "$x^$: PQA of 300 items in 30 classes" in texts
    assert min(ax.bbox.width / figures[0].bbox.width for ax in figures[0].axes) > 0.15


@pytest.mark.parametrize(
    "labels", [[1, 1, "1", "1", "a"], [(1, 2), (1, 2), (3, 4), (3, 4)], [True, False] * 2]
)
def test_classes_of_any_type(labels):
    result = fastpqa.pqa(pd.Series(labels), rng=0)
    assert names(pl.mixing(result).xaxis) == [str(x) for x in dict.fromkeys(labels)]
    assert len(pl.strip(result).get_legend().get_texts()) == result.n_classes


def test_a_character_with_no_font_gives_one_warning():
    result = fastpqa.pqa(["\U00013000", "\U00013001"] * 3, rng=0)
    with pytest.warns(UserWarning, match="no font") as caught:
        render(lambda figure: pl.strip(result, ax=figure.add_subplot()), "png")
    assert len(caught) == 1
