import anndata
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

import fastpqa
from fastpqa import pl
from tests.pl.reading import names, noisy, texts


@pytest.fixture(scope="module")
def result():
    return fastpqa.pqa(np.array(list("ABCD"))[noisy(200, 4)], rng=0)


def cells(ax):
    """The colour and note of each pair, by the names on the diagonal."""
    image, k = ax.images[0], len(ax.images[0].get_array())
    notes = {text.get_position()[::-1]: text.get_text() for text in ax.texts[:-k]}
    colors, diagonal = image.to_rgba(image.get_array()), texts(ax)[-k:]
    return {
        frozenset([diagonal[i], diagonal[j]]): (colors[i, j, :3], notes.get((i, j)))
        for i in range(k)
        for j in range(i)
    }


def test_bars_match_the_table(result):
    ax = pl.by_class(result)
    shown = dict(zip(names(ax.yaxis), (bar.get_width() for bar in ax.patches), strict=True))
    assert list(shown.items()) == list(result.by_class()["contiguity"].nlargest(4).items())


def test_many_classes_show_both_ends_and_pass_over_single_items():
    result = fastpqa.pqa(np.r_[noisy(4000, 200, 0.5), 998, 999], n_resamples=9, rng=0)
    ax = pl.by_class(result, max_classes=6)
    ranked = result.by_class()["contiguity"].dropna().sort_values(ascending=False).tolist()
    assert [bar.get_width() for bar in ax.patches] == [*ranked[:3], 0, *ranked[-3:]]
    assert "196 more" in texts(ax)


def test_strata_go_by_evidence():
    labels = np.r_[[0, 0, 1, 1], noisy(200, 2, 0.5), [0, 0, 0]]
    strata = np.repeat(["lucky", "large", "pure"], [4, 200, 3])
    ax = pl.by_stratum(fastpqa.pqa(labels, strata=strata, rng=0))
    assert names(ax.yaxis) == ["large", "lucky", "pure"]
    large, lucky, _ = ax.patches
    assert large.get_width() < lucky.get_width()
    assert (large.get_facecolor()[3], lucky.get_facecolor()[3]) == (1, 0)
    assert texts(ax)[1] == "q = 0.002"
    assert texts(ax)[-1] == "Not scored: There is only one class"


def test_heat_map_matches_the_table(result):
    shown = cells(pl.mixing(result))
    assert len(shown) == len(result.mixing()) == 6
    for pair in result.mixing().itertuples():
        ratio, _, stars = shown[frozenset([pair.class_a, pair.class_b])][1].partition("\n")
        assert float(ratio) == pytest.approx(pair.ratio, abs=0.005)
        assert len(stars) == sum(pair.qvalue <= cut for cut in (0.05, 0.01, 0.001))


def test_the_scale_diverges_from_chance(result):
    entry = {"format_version": 2, "contiguity": 0, "by_class": {"class": list("ABCD")}}
    entry["mixing"] = result.mixing().assign(ratio=[0.95, 0.2, 4, 17, 1, 1], observed=9)
    shown = cells(pl.mixing(entry))
    chance, rare, often, very = (
        shown[frozenset(pair)][0] for pair in result.mixing().to_numpy()[:4, :2]
    )
    assert chance.min() > 0.9
    assert rare[2] > rare[0]
    assert often[0] > often[2]
    assert often.mean() - very.mean() > 0.3


def test_classes_that_never_touch_do_not_look_like_chance():
    color, note = cells(pl.mixing(fastpqa.pqa(np.arange(90) // 30, rng=0)))[frozenset("02")]
    assert color[2] - color[0] > 0.4
    assert note == "\N{EN DASH}"


def test_heat_map_of_many_classes_keeps_the_mixed_pair():
    labels = np.arange(4000) // 20
    labels[3000:3040] = [150, 151] * 20
    ax = pl.mixing(fastpqa.pqa(labels, n_resamples=9, rng=0), max_classes=5)
    assert frozenset(["150", "151"]) in cells(ax)
    assert "5 of 200" in ax.get_title("left")


def test_an_entry_from_a_file_gives_the_same_plots(tmp_path):
    obs = pd.DataFrame({"type": pd.Categorical(noisy(90, 3)), "t": range(90)}, map(str, range(90)))
    adata = anndata.AnnData(obs=obs, uns={"type_colors": ["#123456", "#abcdef", "#ff0000"]})
    result = fastpqa.tl.pqa(adata, "type", sort_by="t", rng=0)
    adata.write_h5ad(tmp_path / "a.h5ad")
    stored = anndata.read_h5ad(tmp_path / "a.h5ad").uns["pqa"]
    for plot in pl.mixing, pl.by_class:
        fresh, again = plot(result), plot(stored["type"])
        assert (texts(fresh), names(fresh.yaxis)) == (texts(again), names(again.yaxis))
    assert "#123456" in [to_hex(bar.get_facecolor()) for bar in again.patches]
    with pytest.raises(TypeError, match=r"one entry.*'type'"):
        pl.by_class(stored)


@pytest.mark.parametrize("plot", [pl.by_class, pl.mixing])
def test_an_entry_of_format_1_has_no_tables(plot):
    with pytest.raises(ValueError, match=r"no tables.*format 1"):
        plot({"format_version": 1, "contiguity": 0.5})
