"""A file or standard input as text."""

import gzip
import sys
from pathlib import Path

from fastpqa.io._formats import refuse_known

STANDARD_INPUT = Path("-")
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


def suffix_of(path: Path) -> str:
    """The suffix that names the format, in lower case and before any .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_text(path: Path) -> str:
    """The text, with \\n for every kind of line end."""
    from bs4.dammit import UnicodeDammit

    data = sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes()
    data = gzip.decompress(data) if path.suffix.lower() == ".gz" else data
    refuse_known(data=data)
    # It would log a complaint about no bytes at all.
    text = UnicodeDammit(data or b" ", user_encodings=_ENCODINGS).unicode_markup
    if not text or text.isspace():
        raise ValueError("The file is empty.")
    if "\0" in text:
        raise ValueError("The file is not text, nor any format that is read. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
