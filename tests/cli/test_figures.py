import os
import shlex
import subprocess
import sys
from pathlib import Path

import anndata
import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

COMMANDS = {
    "score": ["score", "my cells.csv", "--labels", "$type^$"],
    "compare": ["compare", "my cells.csv", "--labels", "$type^$", "--labels", "flat"],
    "simulate": ["simulate", "--items", "30", "--classes", "3", "--repeats", "5"],
}


@pytest.fixture(autouse=True)
def _cells(run):
    table = {"$type^$": list("AAAABABBBBCCCC?C"), "flat": "x", "time": np.arange(16) // 2}
    pd.DataFrame(table).to_csv("my cells.csv", index=False)


def files():
    return {path.name for path in Path().iterdir()} - {"my cells.csv"}


@pytest.mark.parametrize(
    ("command", "name", "start"),
    [
        ("score", "a.PNG", b"\x89PNG"),
        ("compare", "a.pdf", b"%PDF"),
        ("simulate", "a.svg", b"<?xml"),
    ],
)
def test_plot_is_written_and_changes_nothing_else(run, command, name, start):
    words = *COMMANDS[command], "--seed", "1"
    with mpl.rc_context({"text.usetex": True, "font.size": 90}):
        settings = dict(mpl.rcParams)
        assert run(*words, "--plot", name).stdout == run(*words).stdout
        assert dict(mpl.rcParams) == settings
    assert files() == {name}
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["figure.docx", "figure", "-"])
def test_an_unknown_suffix_is_refused_before_the_work(run, command, name):
    outcome = run(*COMMANDS[command], "--plot", name, status=2)
    assert ".png, .pdf or .svg" in outcome.stderr
    assert not outcome.stdout
    assert not files()


def test_a_report_must_be_html(run):
    assert ".html" in run(*COMMANDS["score"], "--report", "page.pdf", status=2).stderr


@pytest.mark.parametrize(
    ("module", "output"), [("matplotlib", ["--plot", "a.png"]), ("jinja2", ["--report", "a.html"])]
)
def test_a_missing_extra_is_refused_before_the_work(run, module, output, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    outcome = run(*COMMANDS["score"], *output, status=2)
    assert "'plot' extra" in outcome.stderr
    assert not outcome.stdout


def test_a_failed_write_leaves_the_old_file(run, monkeypatch):
    def fill_the_disk(path, data):
        path.write_text("half")
        raise OSError("No space left on device")

    Path("a.svg").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    assert "No space" in run(*COMMANDS["compare"], "--plot", "a.svg", status=2).stderr
    assert files() == {"a.svg"}
    assert Path("a.svg").read_text() == "old"


def test_the_command_on_the_page_repeats_a_run_that_had_no_seed(run):
    others = "--sort-by", "time", "--missing", "?", "--missing", "", "--resamples", "99"
    first = run(*COMMANDS["score"], *others, "--report", "page.html")
    page = Path("page.html").read_bytes()
    Path("page.html").unlink()
    program, *words = shlex.split(BeautifulSoup(page, "html.parser").pre.text)
    assert program == "fastpqa"
    assert run(*words).stdout == first.stdout
    assert Path("page.html").read_bytes() == page


def test_the_page_spells_a_flag_that_was_turned_off(run):
    Path("edges.txt").write_text("".join(f"{i} {i + 1}\n" for i in range(15)))
    others = "--graph", "edges.txt", "--no-edge-header", "--report", "page.html"
    first = run(*COMMANDS["score"], *others)
    page = BeautifulSoup(Path("page.html").read_bytes(), "html.parser")
    assert run(*shlex.split(page.pre.text)[1:]).stdout == first.stdout
    assert page.find("dt", string="--no-edge-header").find_next("dd").text == "True"


def test_anndata_colours_reach_the_figure(run):
    obs = pd.DataFrame({"type": pd.Categorical(list("BBBAAA"))}, list("uvwxyz"))
    anndata.AnnData(obs=obs, uns={"type_colors": ["#123456", "#abcdef"]}).write_h5ad("a.h5ad")
    run("score", "a.h5ad", "--labels", "type", "--plot", "a.svg")
    figure = Path("a.svg").read_text(encoding="utf-8")
    assert "#123456" in figure
    assert "#abcdef" in figure


def test_needs_no_display():
    environment = {name: x for name, x in os.environ.items() if "DISPLAY" not in name}
    Path("matplotlibrc").write_text("backend: qtagg\nbackend_fallback: False\n")
    command = [sys.executable, "-m", "fastpqa", *COMMANDS["score"], "--plot", "a.png"]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    assert Path("a.png").stat().st_size > 10_000
