"""A damaged cache, a full disk, Ctrl-C and a fork, while Numba compiles."""

import errno
import multiprocessing
import os
import signal
import threading
import time
import weakref

import click
import numba
import pytest
from numba.core import caching, event

from fastpqa._kernels import jit
from fastpqa._support.lazy import cached_property
from fastpqa.cli import main


@pytest.fixture
def new_kernel(tmp_path, monkeypatch):
    """Makes one kernel again and again, as each new process would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def make():
        def double(x):
            return 2 * x

        return jit.kernel(double)

    return make


def during_compilation(action):
    class Once(event.Listener):
        is_due = True

        def on_start(self, event):
            if self.is_due:
                self.is_due = False
                action()

        def on_end(self, event):
            pass

    return event.install_listener("numba:compile", Once())


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda x: b"", lambda x: x[: len(x) // 2], lambda x: x[:100] + bytes(200) + x[300:]],
    ids=["empty", "cut short", "a hole"],
)
def test_a_damaged_cache_is_rebuilt(new_kernel, tmp_path, suffix, damage):
    new_kernel()(1)
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    for n_hits in (0, 1):
        double = new_kernel()
        assert double(4) == 8
        assert len(double.stats.cache_hits) == n_hits


def test_a_full_disk_leaves_no_wrong_code_in_the_cache(new_kernel, tmp_path, monkeypatch):
    def fail(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    new_kernel()(1)
    next(tmp_path.rglob("*.nbi")).unlink()  # The code for integers stays, in the first slot.
    monkeypatch.setattr(caching.IndexDataCacheFile, "_save_data", fail)
    assert new_kernel()(0.25) == new_kernel()(0.25) == 0.5


def test_ctrl_c_in_a_finaliser_is_not_lost(new_kernel):
    def interrupt():
        doomed = set()
        watcher = weakref.ref(doomed, lambda _: signal.raise_signal(signal.SIGINT))
        del doomed
        assert watcher() is None

    double = new_kernel()
    with during_compilation(interrupt), pytest.raises(KeyboardInterrupt):
        double(4)
    assert not double.signatures  # It did not wait for the end.
    assert double(4) == 8
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_the_command_knows_ctrl_c_in_numbas_wrapping(run, monkeypatch):
    def interrupted():
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    monkeypatch.setitem(main.commands, "wait", click.Command("wait", callback=interrupted))
    assert run("wait", status=130).stderr == "Interrupted.\n"


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_while_another_thread_compiles(new_kernel):
    double, is_compiling = new_kernel(), threading.Event()

    class Sample:
        size = cached_property(lambda self: (double(1), time.sleep(0.1)))

    thread = threading.Thread(target=lambda: Sample().size)
    child = multiprocessing.get_context("fork").Process(target=lambda: double(Sample().size[0] / 3))
    with during_compilation(lambda: (is_compiling.set(), time.sleep(0.1))):
        thread.start()
        assert is_compiling.wait(30)
        child.start()
    child.join(30)
    child.kill()
    thread.join()
    assert child.exitcode == 0
