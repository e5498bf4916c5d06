"""The one place that owns the JIT options."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np

from fastpqa._support.compiling import ForgivingCache, interrupting_safely, without_collecting

# Kernels are serial and release the GIL. `parallel=True` would abort under two calling
# threads or kill a forked child, depending on Numba's threading layer.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# Start a count with this if it is passed on. A literal 0 would compile the callee twice.
ZERO: Any = np.int64(0)


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile an entry point that Python calls, and cache it on disk where that is possible."""
    # Numba's cache misses edits to a helper in another file, but it is keyed by this name.
    folders = {Path(__file__).parent, Path(function.__code__.co_filename).parent}
    function.__qualname__ += f"_{sum(map(_checksum, folders)):x}"
    compiled: Any = numba.njit(**_OPTIONS, **options)(function)
    compiled.compile = interrupting_safely()(without_collecting()(compiled.compile))
    with suppress(RuntimeError):  # No folder is writable, so every process compiles.
        compiled._cache = ForgivingCache(function)  # As `enable_caching` does.
    return compiled


def helper(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile a function that only kernels call. It may not allocate arrays.

    Without Numba's runtime, passing an array costs no atomic reference count.
    """
    options |= {"_nrt": False, "no_cpython_wrapper": True}
    return numba.njit(**_OPTIONS, **options)(function)


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a small `helper` into each of its callers."""
    return helper(function, forceinline=True)


def paste(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a large `helper` as part of its only caller, and not first on its own."""
    return helper(function, inline="always")


@cache
def _checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
