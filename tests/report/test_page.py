import re
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import fastpqa
from fastpqa import report
from fastpqa._assess import summary

HOSTILE = ["<script>alert(1)</script>", '"><img src=x>', "$x^$", "{{ 7 * 7 }}", "细胞", "&amp;"]


def read(result, folder, **settings):
    report.write(result, folder / "page.html", **settings)
    return BeautifulSoup((folder / "page.html").read_text(encoding="utf-8"), "html.parser")


def decoded(source):
    kind, data = source.split(",")
    assert kind == "data:image/svg+xml;base64"
    return b64decode(data).decode()


def rows(page, noun):
    found = page.select(f'[aria-label="Table of {noun}"] tbody tr')
    return [[cell.text for cell in row.select("td")] for row in found]


@pytest.fixture(scope="module")
def result():
    return fastpqa.pqa(np.repeat(HOSTILE * 2, 6), n_resamples=499, rng=987654)


@pytest.fixture(scope="module")
def page(result, tmp_path_factory):
    text = {"title": HOSTILE[0], "options": {HOSTILE[0]: HOSTILE[1]}, "command": HOSTILE[0]}
    return read(result, tmp_path_factory.mktemp("report"), **text)


def test_is_self_contained(page):
    assert not page.select("script, link, iframe, [href]")
    sources = [tag.get("src") or tag["srcset"] for tag in page.select("img, source")]
    assert len(sources) == 8
    for source in sources:
        assert not ElementTree.fromstring(decoded(source)).findall(".//{*}script")


def test_users_text_stays_text(page):
    assert {row[0] for row in rows(page, "classes")} == set(HOSTILE)
    assert page.title.text.startswith(HOSTILE[0])
    assert page.pre.text == HOSTILE[0]
    assert page.select_one(".options dd").text == HOSTILE[1]


def test_has_the_figures_and_what_repeats_them(page, result):
    assert page.h1.text == summary.headline(result)[0]
    assert f"{result.contiguity:.3f}{result.score:.3f}" in page.table.text
    assert [row[2] for row in rows(page, "pairs")] == [
        f"{x:.2f}" for x in result.mixing()["overlap"]
    ]
    assert page.blockquote.text == result.methods()
    assert summary.settings(result) in page.dl.text
    assert "Whether clusters are real" in page.text


def test_text_in_plots_can_be_read_on_a_phone(page):
    for picture in page.select("picture"):
        svg = decoded(picture.source["srcset"] if picture.source else picture.img["src"])
        scale = (390 - 32) / float(ElementTree.fromstring(svg).get("width").removesuffix("pt"))
        assert scale * min(map(float, re.findall(r"([\d.]+)px", svg))) > 9


def test_strata_go_by_evidence_and_the_first_is_named(tmp_path):
    labels = [*"AAAA", *"AABB", *"A" * 20, *"BA" * 3, *"B" * 20]
    strata = pd.Series(np.repeat(["pure", "lucky", "<b>large"], [4, 4, 46]), name="tissue")
    page = read(fastpqa.pqa(labels, strata=strata, rng=0), tmp_path)
    large, lucky, pure = rows(page, "strata")
    assert (large[0], large[2], lucky[:2]) == ("<b>large", "0.002", ["lucky", "1.000"])
    assert "only one class" in pure[-1]
    opening = page.select_one("#reading").text
    assert "1 of the 3 strata of 'tissue'" in opening
    assert "strongest in “<b>large”" in opening


@pytest.mark.parametrize("has_coordinates", [True, False])
def test_a_graph_leaves_out_the_papers_figures(has_coordinates, tmp_path):
    graph = fastpqa.neighbors(np.arange(60.0)[:, np.newaxis], 2)
    graph = graph if has_coordinates else graph.toarray()
    page = read(fastpqa.pqa(np.arange(60) // 20, graph=graph, rng=0), tmp_path)
    assert len(page.select("img")) == 3 + has_coordinates
    assert not re.search(r"serial|\bnan\b|runs", page.main.text, re.IGNORECASE)
    assert "Edges within" in page.text


def test_a_design_that_cannot_be_significant_says_so_first(tmp_path):
    units = np.arange(60) // 10
    tree = fastpqa.linkage(np.arange(60.0)[:, np.newaxis])
    page = read(
        fastpqa.pqa([*units[1:] // 3, None], tree=tree, units=[*units[1:], 0], rng=0), tmp_path
    )
    assert "too few units" in page.h1.text
    assert "cannot be significant" in page.select_one("#reading").text
    assert "White gaps" in page.figcaption.text


def test_long_tables_are_cut_and_say_so(tmp_path):
    page = read(fastpqa.pqa(np.arange(3000) // 3, n_resamples=19, rng=0), tmp_path)
    assert len(rows(page, "classes")) == 200
    assert "first 200 of 1,000 classes" in page.text


def test_a_missing_folder_is_refused(result, tmp_path):
    with pytest.raises(ValueError, match="folder is missing"):
        report.write(result, tmp_path / "nowhere" / "page.html")
