"""Pieces of messages, and the checks of arguments that many functions share."""

from collections.abc import Callable, Collection
from itertools import islice
from typing import Any

import numpy as np


class Unclear(ValueError):
    """Input that could mean several things. `mends` says what each setting would settle."""

    def __init__(self, cause: str, **mends: str) -> None:
        super().__init__(cause)
        self.cause, self.mends = cause, mends

    def __str__(self) -> str:
        return self.worded(lambda setting: f"{setting}=")

    def worded(self, spell: Callable[[str], str]) -> str:
        """The message, with each setting spelled as the caller's interface has it."""
        mends = (f"{purpose}, give {spell(setting)}." for setting, purpose in self.mends.items())
        return " ".join([self.cause, *mends])


def examples(values: Collection[Any], most: int = 3) -> str:
    """The first few values, quoted so that users' text cannot steer a terminal."""
    shown = (x.item() if isinstance(x, np.generic) else x for x in islice(values, most))
    return ", ".join(repr(x)[:100] for x in shown) + (" and more" if len(values) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {examples(choices, 99)}, not {value!r}.")


def check_count(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, int | np.integer) or isinstance(value, bool):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if not least <= value <= most:
        raise ValueError(f"{name} must be between {least:,} and {most:,}, not {value:,}.")
    return int(value)
