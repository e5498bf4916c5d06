"""Write files whole or not at all, and keep users' text as text."""

import json
import math
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastpqa._support.cells import Speller, in_brief, in_full, native

if TYPE_CHECKING:
    import pandas as pd

# What steers a terminal or turns text around, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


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
def writing(target: Path | str) -> Iterator[None]:
    """Name `target` in the errors of this block. A full disk's own error names no file."""
    try:
        yield
    except OSError as error:
        named = type(error)(f"Cannot write {target}: {error.strerror or error}.")
        named.errno = error.errno
        raise named from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if all goes well."""
    target = path.resolve()
    scratch = target.with_name(f".{secrets.token_hex(4)}{path.suffix}")
    with writing(path):
        try:
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def printable(value: object) -> str:
    """Text with its control characters, and all that XML forbids, spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(value))


def as_csv(table: "pd.DataFrame") -> str:
    """CSV without the index. Text that a spreadsheet would run starts with an apostrophe."""
    missing = '""' if table.shape[1] == 1 else ""  # Readers skip an empty line.

    def field(value: object) -> str:
        text = printable(value)
        is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        text = "'" * (is_formula and not re.fullmatch(r"-[\d.]+", text)) + text
        if "," in text or '"' in text:
            return '"' + text.replace('"', '""') + '"'
        return text or missing

    line = ",".join(["%s"] * table.shape[1]) + "\n"
    rows = Speller(field, in_full, missing).rows(table, line)
    return "".join([line % tuple(map(field, table)), *rows])


def as_plain_text(table: "pd.DataFrame") -> str:
    """Aligned columns for a terminal, without the index."""

    def field(value: object) -> str:
        return f"{value:.4g}" if isinstance(value, float) else printable(value)

    columns, speller = [], Speller(field, in_brief, "-")
    for name, column in table.items():
        values = getattr(column.dtype, "categories", column)
        is_numeric = values.infer_objects().dtype.kind in "biuf"
        columns.append([" " * is_numeric + printable(name), *speller.cells(column)])
    line = " ".join(f"%{max(map(len, cells))}s" for cells in columns)
    return "\n".join(map(line.__mod__, zip(*columns, strict=True)))


def as_json(table: "pd.DataFrame") -> str:
    """The text of `json.dumps(as_records(table), indent=2)`, without making the records."""
    field = json.JSONEncoder(allow_nan=False, default=str).encode
    keys = (field(str(name)).replace("%", "%%") for name in table)
    record = "\n  {" + ",".join(f"\n    {key}: %s" for key in keys) + "\n  },"
    rows = list(Speller(field, in_full, "null").rows(_finite(table), record))
    return "".join(["[", *rows[:-1], rows[-1].removesuffix(","), "\n]"]) if rows else "[]"


def as_records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """Rows for strict JSON."""
    names, columns = list(table), [native(column) for _, column in _finite(table).items()]
    return list(map(dict, map(zip, repeat(names), zip(*columns, strict=True))))


def _finite(table: "pd.DataFrame") -> "pd.DataFrame":
    """JSON has no infinity."""
    table = table.copy(deep=False)
    for name, column in table.select_dtypes("floating").items():
        table[name] = column.mask(column.abs() == math.inf)
    return table
