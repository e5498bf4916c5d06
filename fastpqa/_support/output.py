"""Write files whole or not at all, and keep users' text as text."""

import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, outputs that cannot be written or would replace an input."""
    taken = [path for path in inputs if path is not None and path.exists()]
    chosen = [path for path in outputs if path is not None]
    if len({path.resolve() for path in chosen}) < len(chosen):
        raise ValueError("Two outputs have the same name. Give each its own.")
    for path in chosen:
        target = path.resolve()
        if str(path) == "-":
            raise ValueError("This output cannot go to standard output. Give it a file name.")
        for other in taken:
            if (target.exists() and target.samefile(other)) or other.resolve() in target.parents:
                raise ValueError(
                    f"Writing {path} would change the input {other}. Choose another name."
                )
        if target.exists() and not target.is_file():
            raise ValueError(f"{path} is not a plain file. Give the name of a file to write.")
        if not target.parent.is_dir() or not os.access(target.parent, os.W_OK):
            raise ValueError(f"Cannot write {path}: its folder is missing or read-only.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if all goes well."""
    target = path.resolve()
    scratch = target.with_name(f".{secrets.token_hex(4)}{path.suffix}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def printable(value: object) -> str:
    """Text with its control characters spelled out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(value))


def as_csv(table: "pd.DataFrame") -> str:
    """CSV without the index. Text that a spreadsheet would run starts with an apostrophe."""

    def defuse(value: object) -> Any:
        if not isinstance(value, str):
            return value
        is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
        return "'" * (is_formula and not re.fullmatch(r"-[\d.]+", value)) + printable(value)

    return _map_text(table, defuse).to_csv(index=False, lineterminator="\n")


def as_plain_text(table: "pd.DataFrame") -> str:
    """Aligned columns for a terminal, without the index."""
    safe = _map_text(table, lambda value: printable(value) if isinstance(value, str) else value)
    return safe.to_string(index=False, float_format=lambda value: f"{value:.4g}", na_rep="-")


def as_records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """Rows for strict JSON."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _map_text(table: "pd.DataFrame", change: Any) -> "pd.DataFrame":
    table = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]).columns:
        table[name] = table[name].astype(object).map(change)
    return table.rename(columns=change)
