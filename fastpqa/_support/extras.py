"""Optional dependencies and heavy modules, imported where they are used."""

import importlib
from collections.abc import Callable, Collection
from types import ModuleType
from typing import Any


def require(module: str, *, extra: str) -> ModuleType:
    """Import `module`, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This needs {module.partition('.')[0]}, which comes with fastpqa's '{extra}' extra. "
            f'In your copy of fastpqa, run: pip install ".[{extra}]"'
        ) from error


def on_first_use(package: str, modules: Collection[str], **home_of: str) -> Callable[[str], Any]:
    """A package's `__getattr__`, which imports these modules, or a name from its home."""

    def find(name: str) -> Any:
        if name in modules:
            return importlib.import_module(f"{package}.{name}")
        if name in home_of:
            return getattr(importlib.import_module(f"{package}.{home_of[name]}"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
