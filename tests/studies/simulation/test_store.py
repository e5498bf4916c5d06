import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import fastpqa
from fastpqa._studies.simulation.grid import make_grid
from fastpqa._studies.simulation.run import started

GRID = {"n_items": [20, 30], "n_classes": 3, "noise": [0.5, 1], "n_repeats": 5}


def same(left, right):
    pd.testing.assert_frame_equal(left, right, check_exact=True)


def test_a_file_cut_anywhere_resumes_to_the_same_bytes(tmp_path):
    path = tmp_path / "rows.csv"
    whole = fastpqa.simulate(**GRID, out=path)
    data = path.read_bytes()
    for length in (0, 9, data.index(b"\n") + 1, 1000, len(data) - 1, len(data)):
        path.write_bytes(data[:length])
        same(fastpqa.simulate(**GRID, out=path, workers=1), whole)
        assert path.read_bytes() == data
    same(fastpqa.simulate(**GRID, rng=whole.attrs["seed"]), whole)


@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_stopped_run_resumes(tmp_path, stop):
    path = tmp_path / "rows.csv"
    grid = {"n_items": 50_000, "n_classes": 4, "noise": 0.5, "n_repeats": 1500}
    code = (
        "import fastpqa, fastpqa._studies.simulation.blocks as blocks; blocks._BLOCK = 1e3\n"
        f"fastpqa.simulate(**{grid}, rng=0, workers=1, out={str(path)!r})"
    )
    with subprocess.Popen([sys.executable, "-c", code]) as process:
        while process.poll() is None and not (path.exists() and path.stat().st_size > 3000):
            time.sleep(0.002)
        process.send_signal(getattr(signal, stop))
    assert 1 < path.read_text().count("\n") < 1500
    expected = fastpqa.simulate(**grid, rng=0)
    same(fastpqa.simulate(**grid, out=path), expected)
    assert path.read_text() == expected.to_csv(index=False, lineterminator="\n")


@pytest.mark.parametrize("change", [{"rng": 1}, {"n_repeats": 6}, {"null": "paper"}, {"noise": 1}])
def test_other_settings_are_refused(tmp_path, change):
    fastpqa.simulate(**GRID, rng=0, out=(path := tmp_path / "rows.csv"))
    before = path.read_bytes()
    with pytest.raises(ValueError, match="different settings"):
        fastpqa.simulate(**GRID | change, out=path)
    assert path.read_bytes() == before


def test_an_edited_file_is_refused(tmp_path):
    fastpqa.simulate(**GRID, out=(path := tmp_path / "rows.csv"))
    pd.read_csv(path).drop(3).to_csv(path, index=False)
    with pytest.raises(ValueError, match="was changed"):
        fastpqa.simulate(**GRID, out=path)


def test_output_of_format_1_opens_whole(tmp_path):
    for stored in Path(__file__).parent.glob("format_1.csv*"):
        (tmp_path / stored.name).write_bytes(stored.read_bytes())
    assert json.loads((tmp_path / "format_1.csv.json").read_text())["format_version"] == 1
    table = fastpqa.simulate(20, 3, [0.5, 1], n_repeats=2, out=tmp_path / "format_1.csv")
    stored = Path(__file__).with_name("format_1.csv").read_text()
    assert table.to_csv(index=False, lineterminator="\n") == stored


def test_a_run_with_no_rows_binds_no_settings(tmp_path):
    path = tmp_path / "rows.csv"
    with pytest.raises(ValueError, match="takes up to 2,000 classes"):
        fastpqa.simulate(10_000, [3, 3000], method="table", out=path)
    assert not list(tmp_path.iterdir())
    fastpqa.simulate(**GRID, rng=0, out=path)
    path.unlink()
    same(fastpqa.simulate(**GRID, rng=1, out=path), fastpqa.simulate(**GRID, rng=1))


def test_a_second_run_is_refused_while_the_first_is_writing(tmp_path):
    grid, path = make_grid(20, 2, 1, 1, None, "anywhere", 5), tmp_path / "rows.csv"
    with started(grid, 9, "renumber", "auto", 1, 1, None, path) as (_, blocks):
        with pytest.raises(ValueError, match="Another simulation is writing"):
            fastpqa.simulate(20, 2, 1, n_repeats=5, n_resamples=9, rng=2, out=path)
        assert sum(map(len, blocks)) == 5
    assert fastpqa.simulate(20, 2, 1, n_repeats=5, n_resamples=9, out=path).attrs["seed"] == 1
