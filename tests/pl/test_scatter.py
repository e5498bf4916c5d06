import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

import fastpqa
from fastpqa import pl
from tests.pl.reading import cut_off, key, texts

POINTS = np.random.default_rng(0).random((120, 2))
LABELS = np.where(POINTS[:, 0] < 0.5, "left", "right")
SECTIONS = np.repeat(["s1", "s2", "s3"], 40)


@pytest.fixture(scope="module")
def result():
    return fastpqa.pqa(LABELS, graph=fastpqa.neighbors(POINTS), rng=0)


def from_left(ax, tile):
    """The classes of a tile's dots, as a reader would name them by the legend."""
    dots, names = ax.collections[tile], key(ax.get_legend())
    return [names[to_hex(x)] for x in dots.get_facecolors()[np.argsort(dots.get_offsets()[:, 0])]]


def test_dots_have_their_place_and_class_beside_a_shuffle(result):
    ax = pl.scatter(result)
    assert texts(ax) == ["observed", "shuffled"]
    assert from_left(ax, 0) == sorted(LABELS) == sorted(from_left(ax, 1)) != from_left(ax, 1)
    width, height = np.ptp(ax.collections[0].get_offsets().data, axis=0) / np.ptp(POINTS, axis=0)
    assert width == pytest.approx(height)
    assert not cut_off(ax.figure)


def test_given_coordinates_are_matched_by_name():
    labels = pd.Series(LABELS, [f"cell{i}" for i in range(120)]).where(np.arange(120) > 4)
    ax = pl.scatter(
        fastpqa.pqa(labels, order=np.arange(120)[::-1], rng=0),
        coordinates=pd.DataFrame(POINTS, labels.index).sample(frac=1, random_state=0),
    )
    assert from_left(ax, 0) == sorted(LABELS[5:])


@pytest.mark.parametrize("points", [POINTS[:, :1], POINTS * (1, 0), POINTS * 1e-30])
def test_flat_or_tiny_coordinates(points, result):
    assert from_left(pl.scatter(result, coordinates=points), 0) == sorted(LABELS)


def test_says_when_items_are_not_drawn(result, monkeypatch):
    lacking = np.where(POINTS[:, 1:] < 0.5, POINTS, np.nan)
    n_placed = np.sum(POINTS[:, 1] < 0.5)
    assert f"{n_placed} of 120 items are drawn." in texts(pl.scatter(result, coordinates=lacking))
    monkeypatch.setattr("fastpqa.pl._scatter._MOST_DOTS", 50)
    assert "50 of 120 items are drawn." in texts(pl.scatter(result))


def test_sections_get_a_frame_each(result):
    ax = pl.scatter(result, sections=SECTIONS)
    assert texts(ax) == ["s1", "s2", "s3", *["shuffled"] * 3]
    assert from_left(ax, 1) == sorted(LABELS[40:80])
    many = texts(pl.scatter(result, sections=np.minimum(np.arange(120) // 10, 9)))
    assert "9" in many
    assert many[-1].startswith("The largest 4 of 10 sections.")


@pytest.mark.parametrize(
    ("shift", "within", "n_tiles"), [(0, SECTIONS, 6), (1, SECTIONS, 2), (0, None, 2)]
)
def test_strata_are_parted_if_they_overlap_unjoined(shift, within, n_tiles):
    points = POINTS + shift * (np.arange(120) // 40)[:, np.newaxis]
    graph = fastpqa.neighbors(points, within=within)
    ax = pl.scatter(fastpqa.pqa(LABELS, graph=graph, strata=SECTIONS, n_resamples=9, rng=0))
    assert len(ax.collections) == n_tiles


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"coordinates": POINTS[1:]}, "120 items in the labels and 119 in coordinates"),
        ({"coordinates": POINTS[:, 0]}, "a row for each item"),
        ({"coordinates": POINTS * np.nan}, "no coordinates"),
        ({"sections": [None] * 120}, "no value for any item"),
    ],
)
def test_refusals(settings, message, result):
    with pytest.raises(ValueError, match=message):
        pl.scatter(result, **settings)
