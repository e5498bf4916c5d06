import io
import sys

import pytest

from fastpqa._support import progress


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_bar_shows_on_a_terminal_only(monkeypatch, capsys, is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", -1)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress_bar("Outer", 2) as outer, progress.progress_bar("Inner", 2) as inner:
        outer(1)
        inner(1)
    assert ("Outer" in stream.getvalue()) == is_terminal
    assert "Inner" not in stream.getvalue()
    assert not capsys.readouterr().out
