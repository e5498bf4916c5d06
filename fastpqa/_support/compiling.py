"""Keep Numba's compiler working through a bad cache, Ctrl-C and forks."""

import gc
import os
import pickle
import signal
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numba.core import caching, event, serialize
from numba.core.compiler_lock import global_compiler_lock

# A child would inherit the lock of a thread that it does not have, so a fork waits its turn.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


class _CheckedCode(caching.CompileResultCacheImpl):
    """Stored with zlib's checksum, because damaged machine code would crash the process."""

    def reduce(self, cres: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(cres)), level=0)

    def rebuild(self, target_context: Any, payload: bytes) -> Any:
        return super().rebuild(target_context, pickle.loads(zlib.decompress(payload)))


class ForgivingCache(caching.FunctionCache):
    """What cannot be read is compiled again, and what cannot be written is not kept."""

    _impl_class: Any = _CheckedCode

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise anything.
            self._forget()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError:
            self._forget()  # The index is written first, and may now name another signature's code.

    def _forget(self) -> None:
        try:
            Path(self._cache_file._index_path).unlink(missing_ok=True)
        except OSError:
            self.disable()


@contextmanager
def without_collecting() -> Iterator[None]:
    """Searching the compiler's many objects for garbage takes a tenth of its time."""
    with global_compiler_lock:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_enabled:
                gc.enable()


@contextmanager
def interrupting_safely() -> Iterator[None]:
    """Hold Ctrl-C back until the compiler is between two passes, or done.

    Elsewhere it may land in a finaliser or a callback from LLVM, which loses it or crashes.
    """
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or not _on_main_thread():
        yield
        return
    held = _HeldSignal(handler)
    signal.signal(signal.SIGINT, held.hold)
    try:
        with event.install_listener("numba:run_pass", held):
            yield
    finally:
        signal.signal(signal.SIGINT, handler)
        held.deliver()


class _HeldSignal(event.Listener):
    def __init__(self, handler: Callable[..., object]) -> None:
        self.handler = handler
        self.arguments: tuple = ()

    def hold(self, *arguments: object) -> None:
        self.arguments = arguments

    def deliver(self, compiler_event: object = None) -> None:
        if self.arguments and _on_main_thread():
            arguments, self.arguments = self.arguments, ()
            self.handler(*arguments)

    on_start = on_end = deliver


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
