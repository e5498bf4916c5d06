import dataclasses

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from scipy.cluster import hierarchy

import fastpqa
from fastpqa import pl
from fastpqa.pl._colors import PALETTE
from tests.pl.reading import cut_off, key, names, texts


def read(ax):
    """The strips as a reader would name them by the legend, with "-" for a blank."""
    named = {
        color: x for legend in [ax.get_legend(), *ax.artists] for color, x in key(legend).items()
    }
    return [
        "".join(named[to_hex(pixel)] if pixel[3] else "-" for pixel in image.get_array().data[0])
        for image in ax.images
    ]


def test_observed_sorted_and_shuffled():
    labels = "CAAABBABCCCC"
    observed, in_blocks, shuffled = read(pl.strip(fastpqa.pqa(list(labels), rng=0)))
    assert (observed, in_blocks) == (labels, "AAAABBBCCCCC")
    assert sorted(shuffled) == sorted(labels)
    assert shuffled not in (observed, in_blocks)


def test_leaves_without_a_label_stay_under_their_branch():
    labels = np.array([None, "A", "B", None, "A", "B", "B", "A", None], object)
    matrix = hierarchy.linkage(np.random.default_rng(1).normal(size=(9, 2)))
    ax = pl.strip(fastpqa.pqa(labels, tree=matrix, rng=0))
    assert read(ax)[0] == "".join(x or "-" for x in labels[hierarchy.leaves_list(matrix)])
    assert len(ax.collections[0].get_segments()) == 16
    assert "no label (3)" in key(ax.get_legend()).values()


def test_the_shuffle_keeps_to_strata_and_units():
    result = fastpqa.pqa(list("AAAABBBBCCCCDDDD"), strata=np.arange(16) // 8, rng=0)
    assert sorted(read(pl.strip(result))[2][:8]) == list("AAAABBBB")
    shuffled = read(
        pl.strip(fastpqa.pqa(list("A" * 10 + "B" * 10), units=np.arange(20) // 2, rng=0))
    )[2]
    assert shuffled[::2] == shuffled[1::2]


def test_a_long_alternating_strip_does_not_look_like_a_block():
    ax = pl.strip(fastpqa.pqa(np.arange(168_000) % 2, n_resamples=9, rng=0))
    observed = ax.images[0].get_array()
    assert observed.shape[0] * observed.shape[1] < 20_000
    assert np.mean(observed[..., 0] == PALETTE[0, 0]) == pytest.approx(0.5, abs=0.02)


def test_with_thousands_of_classes_sorted_still_differs_from_shuffled():
    ax = pl.strip(fastpqa.pqa(np.arange(30_000) // 10, n_resamples=9, rng=0))
    _, smooth, rough = (np.abs(np.diff(image.get_array(), axis=1)).mean() for image in ax.images)
    assert rough > 10 * smooth
    assert "3,000 classes" in ax.get_legend().get_texts()[0].get_text()


def test_a_class_keeps_its_colour_in_any_order():
    labels = ["c10", "c10", "c2", "c2", "c1"]
    first, second = (
        key(pl.strip(fastpqa.pqa(x, rng=0)).get_legend()) for x in (labels, labels[::-1])
    )
    assert first == second
    assert list(first.values()) == ["c1", "c2", "c10"]


@pytest.mark.parametrize(
    ("colors", "expected"),
    [
        ({"A": "red", "B": "#00ff00", "unused": "blue"}, ["#ff0000", "#00ff00"]),
        ({"A": "red", "B": "no such colour"}, ["#ff0000", to_hex(PALETTE[1])]),
        ({"A": "#808080", "B": "#808080"}, [to_hex(PALETTE[0]), to_hex(PALETTE[1])]),
    ],
)
def test_own_colours(colors, expected):
    result = dataclasses.replace(fastpqa.pqa(list("BBAA"), rng=0), colors=colors)
    assert list(key(pl.strip(result).get_legend())) == expected


def test_blanks_are_explained_where_classes_are_too_many_to_name():
    labels = [*range(40), *range(40), None]
    ax = pl.strip(fastpqa.pqa(labels, tree=hierarchy.linkage(np.arange(81.0)[:, None]), rng=0))
    entries = [text.get_text() for text in ax.get_legend().get_texts()]
    assert entries == ["40 classes: colours repeat", "no label (1)"]


@pytest.fixture
def on_a_tree(tmp_path):
    (tmp_path / "tree.nwk").write_text("(((d,'$b^$'),a),((e,c),f));")
    labels = pd.Series([*"AABAB", None], ["a", "$b^$", "c", "d", "e", "f"], name="type")
    return fastpqa.pqa(labels, tree=fastpqa.read_tree(tmp_path / "tree.nwk"), rng=0)


def test_tracks_follow_the_tree_by_name_or_by_position(on_a_tree):
    by_name = pd.Series([*"vwxy", None], ["e", "d", "c", "$b^$", "a"])
    ax = pl.strip(on_a_tree, tracks={"named": by_name, "$x^$": list("123456")})
    assert read(ax)[:3] == ["AAABB-", "wy-vx-", "42153-"]
    assert names(ax.yaxis) == ["type", "named", "$x^$", "sorted", "shuffled"]
    assert not cut_off(ax.figure)
    first, second = (legend.get_window_extent() for legend in ax.artists)
    assert first.y0 >= second.y1 - 1


def test_a_track_needs_every_item(on_a_tree):
    with pytest.raises(ValueError, match="5 in the track 'batch'"):
        pl.strip(on_a_tree, tracks={"batch": list("xyxyx")})
    with pytest.raises(ValueError, match="'length' has measurements"):
        pl.strip(on_a_tree, tracks={"length": np.arange(6) / 7})
    with pytest.raises(ValueError, match="cannot be found in the track 'batch'"):
        pl.strip(on_a_tree, tracks=pd.Series(list("xy"), list("ac"), name="batch"))


def test_tips_are_named_where_there_is_room(on_a_tree):
    assert texts(pl.strip(on_a_tree)) == ["d", "$b^$", "a", "e", "c", "f"]
    assert not texts(pl.strip(on_a_tree, tip_names=False))
    assert not texts(pl.strip(on_a_tree, ax=plt.subplots(figsize=(9, 1))[1]))
    many = pd.Series(np.arange(200) // 50, [f"cell{i}" for i in range(200)])
    assert not texts(pl.strip(fastpqa.pqa(many, rng=0)))
    assert not texts(pl.strip(fastpqa.pqa(pd.Series(list("AABB")), rng=0)))
