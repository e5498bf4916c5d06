import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import fastpqa
from fastpqa import pl
from fastpqa.pl._export import render
from tests.pl.reading import cut_off, names, noisy, svg_texts, texts

PLOTS = [pl.strip, pl.null_distribution, pl.noise_curve, pl.by_class, pl.mixing]
HOSTILE = ["<script>", "$x^$", "_hidden", "[red]", "=1+1", r"\$a$", "细胞", "Ελλάδα"]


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
    own = plot(result).figure
    assert own is not figure
    assert not cut_off(own)
    assert dict(mpl.rcParams) == settings


@pytest.mark.parametrize("plot", [*PLOTS, pl.scatter, pl.by_stratum, pl.summary])
def test_needs_a_result(plot):
    with pytest.raises(TypeError, match="not list"):
        plot(list("AABB"))


@pytest.mark.parametrize("settings", [{}, {"sort_by": np.arange(60) // 6}], ids=["order", "ties"])
def test_each_measure_is_set_against_its_own_draws(settings):
    result = fastpqa.pqa(noisy(60, 3, 0.6), rng=0, **settings)
    ax = pl.null_distribution(result)
    tests = [
        ("contiguity", result.contiguity, result.contiguity_null_distribution),
        ("serial correlation", result.tested_correlation, result.null_distribution),
    ]
    for (name, value, draws), bars, line, words in zip(
        tests, ax.patches, ax.lines[1::2], texts(ax), strict=True
    ):
        heights, edges, floor = bars.get_data()
        counts = np.histogram(draws, edges)[0]
        np.testing.assert_allclose(
            (heights - floor) / np.max(heights - floor), counts / max(counts)
        )
        assert (counts.sum(), line.get_xdata()[0]) == (1000, value)
        assert words.startswith(name)


def test_one_measure_with_its_interval():
    result = fastpqa.pqa(noisy(60, 3, 0.4), replicates="items", rng=0)
    ax = pl.null_distribution(result, measure="contiguity")
    (words,) = texts(ax)
    assert "{:.3f} to {:.3f}".format(*result.contiguity_interval) in words
    assert tuple(ax.lines[-1].get_xdata()) == result.contiguity_interval


def test_a_graph_has_no_serial_correlation():
    result = fastpqa.pqa(noisy(60, 3), graph=np.eye(60, k=1), rng=0)
    assert "serial" not in " ".join(svg_texts(lambda figure: pl.summary(result, figure=figure)))
    with pytest.raises(ValueError, match="no order"):
        pl.null_distribution(result, measure="serial correlation")


@pytest.mark.parametrize(("labels", "side"), [(noisy(50_000, 3), 1), (np.arange(50_000) % 2, 0)])
def test_an_arrow_points_to_a_far_observed_value(labels, side):
    result = fastpqa.pqa(labels, n_resamples=99, rng=0)
    ax = pl.null_distribution(result, measure="contiguity")
    words, arrow = ax.texts
    assert np.ptp(ax.get_xlim()) < 0.1
    assert arrow.xy[0] == ax.get_xlim()[side]
    assert f"contiguity {result.contiguity:.3f}" in words.get_text()


def test_the_point_lies_on_the_noise_curve(result):
    curve, point, interval, _ = pl.noise_curve(result).lines
    assert point.get_xydata().tolist() == [[result.noise, result.zscore]]
    assert np.interp(result.noise, *curve.get_data()) == pytest.approx(result.zscore, rel=0.01)
    assert tuple(interval.get_xdata()) == result.noise_curve().interval


def test_no_noise_curve_without_a_zscore():
    with pytest.raises(ValueError, match="Z is undefined"):
        pl.noise_curve(fastpqa.pqa(noisy(40, 3), n_resamples=1, rng=0))


@pytest.mark.parametrize("plot", [pl.strip, pl.by_class, pl.mixing])
def test_labels_stay_text(plot):
    result = fastpqa.pqa([*HOSTILE, "a\nb\x1b", "\udc80"] * 3, rng=0)
    shown = svg_texts(lambda figure: plot(result, ax=figure.add_subplot()))
    assert {*HOSTILE, r"a\nb\x1b", r"\udc80"} <= set(shown)


def test_the_names_of_columns_stay_text():
    labels, strata = pd.Series(noisy(40, 2), name="$x^$"), pd.Series(HOSTILE * 5, name="$y^$")
    result = fastpqa.pqa(labels, strata=strata, n_resamples=9, rng=0)
    shown = svg_texts(lambda figure: pl.summary(result, title="$x^$", figure=figure))
    assert "PQA of 40 items in 2 classes ('$x^$' in row order)" in shown
    assert set(HOSTILE) <= set(shown)
    assert "within '$y^$'" in " ".join(shown)


@pytest.mark.parametrize("letter", ["W", "细"])
def test_long_names_leave_room_for_the_plots(letter):
    result = fastpqa.pqa([f"{letter * 500}{i}" for i in noisy(300, 30)], rng=0)
    figures = []
    shown = svg_texts(lambda x: figures.append(pl.summary(result, title="$x^$", figure=x)))
    assert len({text.get_text() for text in figures[0].axes[0].get_legend().get_texts()}) == 30
    assert "$x^$: PQA of 300 items in 30 classes (labels in row order)" in shown
    assert min(ax.bbox.width / figures[0].bbox.width for ax in figures[0].axes) > 0.15


@pytest.mark.parametrize(
    "labels", [[1, 1, "1", "1", "a"], [(1, 2), (1, 2), (3, 4), (3, 4)], [True, False] * 2]
)
def test_classes_of_any_type(labels):
    result = fastpqa.pqa(pd.Series(labels), rng=0)
    shown = set(names(pl.by_class(result).yaxis))
    assert len(shown) == result.n_classes
    assert {name.split(" [")[0] for name in shown} == set(map(str, labels))
    assert shown <= set(texts(pl.mixing(result)))
    assert len(pl.strip(result).get_legend().get_texts()) == result.n_classes


def test_a_character_with_no_font_gives_one_warning():
    result = fastpqa.pqa(["\U00013000", "\U00013001"] * 3, rng=0)
    with pytest.warns(UserWarning, match="no font") as caught:
        render(lambda figure: pl.strip(result, ax=figure.add_subplot()), "png")
    assert len(caught) == 1
