import pandas as pd
import pytest

from fastpqa._support.output import as_csv, as_plain_text, check_outputs, replacing


def test_formulas_and_escapes_stay_text():
    table = pd.DataFrame({"=name": ["=1+1", "@x", "-1", "CD4-", "\x1b[31m"], "z": [-1.5] * 5})
    assert as_csv(table).replace(",-1.5", "").split() == [
        "'=name,z",
        "'=1+1",
        "'@x",
        "-1",
        "CD4-",
        r"\x1b[31m",
    ]
    assert "\x1b" not in as_plain_text(table)


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")

    def fail_midway():
        with replacing(path) as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail_midway()
    assert [(x.name, x.read_text()) for x in tmp_path.iterdir()] == [("a.txt", "old")]


def test_outputs_never_replace_inputs(tmp_path):
    (source := tmp_path / "in.csv").touch()
    (link := tmp_path / "link.png").symlink_to(source)
    (store := tmp_path / "cells.zarr").mkdir()
    for output in (source, link, store / "plot.png"):
        with pytest.raises(ValueError, match="would change the input"):
            check_outputs([output], [source, store])
    with pytest.raises(ValueError, match="folder is missing"):
        check_outputs([tmp_path / "no" / "plot.png"], [])
