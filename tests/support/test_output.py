import errno
import io
import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from fastpqa._support import cells
from fastpqa._support.output import (
    as_csv,
    as_json,
    as_plain_text,
    as_records,
    check_outputs,
    printable,
    replacing,
)
from fastpqa.cli._printing import print_table


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setattr(cells, "_ROWS_AT_ONCE", 70)
    rng = np.random.default_rng(0)
    edges = [0, -0.0, 1, 1e-4, 9.999e-5, 1e15, 1e16, 5e-324, 1e308, np.nan]
    columns = {
        "label": np.array(["T, naive", 'a "b"', "Ω", " 5%s", "", np.nan], object),
        "kind": pd.Categorical(["B", "NK", None]),
        "cluster": pd.Categorical([3, 10]),
        "mixed": np.array([1, True, 1.0, "1", np.int64(7), 0.123456], object),
        "a long name, 100%": np.array([0, -5, 2**62]),
        "x": rng.normal(size=200) * 10.0 ** rng.integers(-9, 20, 200),
        "edge": np.array(edges),
        "empty": np.array([np.nan]),
        "chosen": np.array([True, False]),
    }
    return pd.DataFrame({name: x[np.arange(200) % len(x)] for name, x in columns.items()})


def test_tables_look_as_pandas_writes_them(table):
    table["day"] = pd.date_range("2020-01-01", periods=len(table))
    table["single"] = np.float32(0.1)
    for part in (table, table[["label"]], table[:1]):
        assert as_csv(part) == part.to_csv(index=False, lineterminator="\n")
    plain = table.astype({"kind": object, "cluster": int})
    expected = plain.to_string(index=False, float_format="{:.4g}".format, na_rep="-")
    assert as_plain_text(table) == expected


@pytest.mark.parametrize("n_rows", [0, 1, 200])
def test_json_is_strict(table, n_rows):
    table = table.assign(count=pd.array([4, None] * 100), z=[np.inf, 2.0] * 100)[:n_rows]
    plain = table.astype(object).where(table.notna() & (table != np.inf).fillna(True), None)
    assert as_records(table) == plain.to_dict("records")
    assert as_json(table) == json.dumps(as_records(table), indent=2, allow_nan=False)


def test_every_character_becomes_valid_xml():
    text = printable("".join(map(chr, range(0x10100))))
    assert ElementTree.fromstring(f"<a><![CDATA[{text}]]></a>".encode()).text == text
    assert printable("Ω\uffff🙂") == r"Ω\uffff🙂"


def test_csv_is_utf_8_in_any_locale(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    print_table(pd.DataFrame({"type": ["Ω"]}), "csv")
    assert sys.stdout.buffer.getvalue().decode() == "type\nΩ\n"


def test_text_spells_out_what_the_locale_lacks():
    printed = subprocess.check_output(
        [sys.executable, *"-m fastpqa score - --labels type --table classes".split()],
        input="type\nΩ\nΩ\né\né\n".encode(),
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert {r"\u03a9", "é"} < set(printed.decode("cp1252").split())


def test_a_full_disk_names_the_file(tmp_path):
    message = r"^Cannot write .*plot.png: No space\.$"
    with pytest.raises(OSError, match=message) as caught, replacing(tmp_path / "plot.png"):
        raise OSError(errno.ENOSPC, "No space")
    assert caught.value.errno == errno.ENOSPC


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
