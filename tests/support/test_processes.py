"""Threads, forks, read-only installs and Ctrl-C."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import fastpqa

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def score(seed):
    labels = np.random.default_rng(seed).integers(5 + 200 * (seed % 2), size=20_000)
    return fastpqa.pqa(labels, rng=seed, workers=2).to_dict()


def test_four_threads_at_once():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(score, range(8))) == list(map(score, range(8)))


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_after_use_in_the_parent():
    expected = [score(0), score(1)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(score, [0, 1]).get(60) == expected


def test_with_nowhere_to_keep_compiled_code(tmp_path):
    # Files stand where the cache folders would go, which stops even root.
    package = Path(fastpqa.__file__).parent
    shutil.copytree(package, tmp_path / "fastpqa", ignore=shutil.ignore_patterns("__pycache__"))
    for module in (tmp_path / "fastpqa").rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    (home := tmp_path / "home").touch()
    env = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    code = "import fastpqa; print(fastpqa.__file__, fastpqa.pqa([0, 0, 1, 1]).serial_correlation)"
    output = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=env | {"HOME": str(home)}, text=True
    )
    assert output.split() == [str(tmp_path / "fastpqa" / "__init__.py"), "0.5"]
    assert not list(tmp_path.rglob("*.nbi"))


@posix_only
def test_ctrl_c_stops_a_long_run():
    code = (
        "import fastpqa; draw = lambda count: fastpqa.null_distribution([1000] * 3000, count)\n"
        "draw(1); print(flush=True); draw(10**6)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as process:
        process.stdout.readline()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        try:  # The whole run would take a quarter of an hour. bench/ times the delay.
            assert b"KeyboardInterrupt" in process.communicate(timeout=30)[1]
        finally:
            process.kill()


def test_importing_loads_nothing_heavy():
    code = "import sys, fastpqa; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    heavy = {"pandas", "matplotlib", "sklearn", "scipy.stats", "scipy.sparse", "rich", "click"}
    assert "numba" in loaded
    assert not loaded & heavy
