import io

import numpy as np
import pandas as pd
import pytest

import fastpqa
from fastpqa import pl
from tests.pl.reading import cut_off, names, noisy


def simulate(*grid, **settings):
    return fastpqa.simulate(*grid, n_repeats=10, n_resamples=39, rng=0, **settings)


@pytest.fixture(scope="module")
def comparison():
    labels = {"flat": [0] * 60, "$x^$": np.arange(60) // 20, "batch": np.arange(60) % 3}
    return fastpqa.compare(labels, {"rows": None}, rng=0)


@pytest.mark.parametrize("via_csv", [False, True])
def test_ranking(comparison, via_csv):
    table = pd.read_csv(io.StringIO(comparison.to_csv())) if via_csv else comparison
    ax = pl.ranking(table)
    ax.figure.savefig(io.BytesIO())
    assert [name.split()[0] for name in names(ax.yaxis)] == ["$x^$", "batch", "flat"]
    assert [bar.get_width() for bar in ax.patches] == table["contiguity"].fillna(0).tolist()
    np.testing.assert_array_equal(ax.lines[-1].get_xdata(), table["score"])
    assert ax.patches[0].get_facecolor() != ax.patches[1].get_facecolor()
    assert ax.texts[-1].get_text() == "Not scored: There is only one class"


def test_ranking_says_when_it_is_cut(comparison):
    ax = pl.ranking(comparison, max_rows=2)
    assert (len(ax.patches), ax.get_title("left")) == (2, "First 2 of 3")


def test_ranking_with_nothing_scored():
    ax = pl.ranking(fastpqa.compare({"flat": [0] * 6}, {"rows": None}))
    ax.figure.savefig(io.BytesIO())
    assert "only one class" in ax.texts[0].get_text()


def test_ranking_follows_agreement_and_shows_intervals():
    orders = {"split": np.arange(120) // 4, "true": noisy(120, 3, 0.1)}
    table = fastpqa.compare(np.arange(120) // 40, orders, replicates=np.arange(120) % 4, rng=0)
    ax = pl.ranking(table)
    assert table["contiguity"].is_monotonic_increasing
    assert [bar.get_width() for bar in ax.patches] == table["agreement"].tolist()
    np.testing.assert_array_equal(ax.lines[-1].get_xdata(), table["contiguity"])
    ends = np.array(ax.collections[0].get_segments())[..., 0]
    np.testing.assert_array_equal(ends, table[["contiguity_low", "contiguity_high"]])
    assert not cut_off(ax.figure)
    assert "contiguity" in pl.ranking(table.iloc[[0, 1, 0]]).get_title("left")


@pytest.fixture(scope="module")
def embeddings():
    labels = {"batch": np.arange(120) // 20 % 2, "$type^$": np.arange(120) // 40}
    orders = {"raw": None, "mixed": np.arange(120) // 40 + np.random.default_rng(0).random(120)}
    others = {"strata": {"batch": "$type^$"}, "replicates": np.arange(120) % 5}
    return fastpqa.compare(labels, orders, n_resamples=99, rng=0, **others)


@pytest.mark.parametrize("given", [{}, {"mixing": "batch"}, {"conservation": "$type^$"}])
def test_integration(given, embeddings):
    ax = pl.integration(embeddings, **given)
    figures = embeddings.set_index(["order", "labels"]).filter(regex="^contiguity(_low|_high)?$")
    legend = [text.get_text() for text in ax.get_legend().get_texts()]
    assert sorted(legend) == ["mixed", "raw"]
    for name, cross, point in zip(legend, ax.lines[:-1:2], ax.lines[1::2], strict=True):
        (x, *xs), (y, *ys) = 1 - figures.loc[name, "batch"], figures.loc[name, "$type^$"]
        assert point.get_xydata().tolist() == [[x, y]]
        assert (list(cross.get_xdata()[:2]), list(cross.get_ydata()[3:])) == (xs, ys)
    assert not cut_off(ax.figure)


def test_integration_asks_when_it_cannot_tell(embeddings, comparison):
    for table, given in [
        (embeddings.assign(contiguity_within=np.nan), {}),
        (embeddings, {"mixing": "donor"}),
        (embeddings, {"mixing": "batch", "conservation": "batch"}),
        (comparison, {"mixing": "batch"}),
    ]:
        with pytest.raises(ValueError, match=r"conservation=.*mixing=.*'batch'"):
            pl.integration(table, **given)


def test_integration_says_what_was_not_scored(comparison):
    legend = pl.integration(comparison, conservation="flat", mixing="batch").get_legend()
    assert legend.get_texts()[0].get_text() == "rows (not scored)"


def test_one_setting_gives_a_line():
    table = simulate(60, 3, [1, 0, 0.5])
    ax = pl.grid(table, "zscore")
    expected = table.groupby("noise")["zscore"].median().reset_index()
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), expected)


def test_two_settings_give_a_heat_map_with_gaps():
    table = simulate([10, 40], [2, 5, 20], 0.5)
    ax = pl.grid(table, x="n_items")
    assert (names(ax.xaxis), names(ax.yaxis)) == (["10", "40"], ["2", "5", "20"])
    is_found = table["contiguity_pvalue"] <= 0.05
    expected = pd.crosstab(table["n_classes"], table["n_items"], is_found, aggfunc="mean")
    np.testing.assert_array_equal(ax.images[0].get_array().filled(np.nan), expected)
    assert not ax.yaxis_inverted()


def test_a_table_from_power_keeps_its_level():
    cells = fastpqa.power(simulate(60, 3, [0.5, 1]), alpha=0.9)
    assert pl.grid(cells, "power").lines[0].get_ydata().tolist() == cells["power"].tolist()


@pytest.mark.parametrize(
    ("grid", "settings", "n_panels"),
    [
        ((30, 3, 0.5), {}, 3),
        ((30, 4, 0.5), {"mixing": ["anywhere", "neighbours"]}, 3),
        (([30, 60], 3), {}, 4),
        (([30, 60, 90], [2, 4]), {}, 8),
    ],
)
def test_any_grid_has_a_summary(grid, settings, n_panels):
    figure = pl.grid_summary(simulate(*grid, **settings))
    figure.savefig(io.BytesIO(), dpi=30)
    assert sum(bool(ax.get_title("left")) for ax in figure.axes) == n_panels


def test_a_summary_says_when_it_is_cut():
    table = simulate([20, 30, 40], [2, 3, 4], [0, 0.5, 1], imbalance=[1, 2, 3])
    assert "first 8 of 9" in pl.grid_summary(table).get_suptitle()


def test_refusals(comparison):
    table = simulate([30, 60], [2, 3])
    with pytest.raises(ValueError, match="'n_classes' also changes"):
        pl.grid(table)
    with pytest.raises(ValueError, match="value must be one of"):
        pl.grid(table, "speed")
    with pytest.raises(ValueError, match="both 'noise'"):
        pl.grid(table, x="noise", y="noise")
    with pytest.raises(ValueError, match="not a table from simulate"):
        pl.grid(comparison)
    with pytest.raises(ValueError, match=r"from fastpqa\.compare"):
        pl.ranking(table)
