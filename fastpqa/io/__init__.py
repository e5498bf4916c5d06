"""Read files. Each format has a module, which returns data or raises the cause."""

from fastpqa._support.extras import on_first_use

__getattr__ = on_first_use(__name__, ["graphs"])
