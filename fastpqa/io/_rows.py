"""Text split into rows, each with its number of fields and its kind."""

import csv
import io
import re
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd

from fastpqa._support.lazy import cached_property
from fastpqa._support.messages import counted
from fastpqa.io import _kernels
from fastpqa.io._request import MISSING

NO_DELIMITER = "\n"
_PIECE = 1 << 18  # NumPy counts lines faster than bytes.count, in pieces that fit the cache.
_RULE = re.compile(r"(?=.*(---|===|\|:?-|-:?\|))[-=+:|\s,;]*|```")


class Kind(IntEnum):
    """What a row is. A note counts the skipped ones by these names."""

    ITEM, BLANK, HEADER, MARKED = range(4)  # A marked row starts with # but could be an item.
    TITLE_LINE, COMMENT_LINE, RULED_LINE, TYPE_ROW, REPEATED_HEADER = range(4, 9)


class Rows:
    """Lines that start with one of `marks` are comments, unless they fit and most do so."""

    def __init__(
        self,
        data: bytes,
        delimiter: str,
        marks: str = "#",
        keeps_marked: bool = False,
        quote: str = '"',
    ) -> None:
        self.data, self.delimiter, self.marks = data, delimiter, marks
        self._text = np.frombuffer(data, np.uint8), ord(delimiter), ord(quote)
        pieces = np.array_split(self._text[0], 1 + len(data) // _PIECE)
        found = np.empty(sum(np.count_nonzero(x == ord("\n")) for x in pieces), _kernels.ROW)
        found = found[: _kernels.find_rows(*self._text, found)]
        self.starts, self.widths = np.append(found["start"], len(data)), found["width"].copy()
        self.is_broken, self.kinds = found["is_broken"].copy(), np.zeros(len(found), np.int8)
        odd = np.flatnonzero(found["is_odd"])
        self.kinds[odd] = [self._kind(self.line(row)) for row in odd.tolist()]
        is_item, is_marked = self.kinds == Kind.ITEM, self.kinds == Kind.MARKED
        counts = np.bincount(self.widths[is_item | is_marked], minlength=1)
        self.width = int(np.flatnonzero(counts == counts.max())[-1])  # The usual one
        if keeps_marked or np.sum(is_marked & (self.widths == self.width)) > is_item.sum():
            self.keep_marked(self.width)

    def keep_marked(self, width: int) -> None:
        self.kinds[(self.kinds == Kind.MARKED) & (self.widths == width)] = Kind.ITEM

    def _kind(self, line: str) -> Kind:
        line = line.lstrip(" ")
        if line.startswith(tuple(self.marks)) and not line.startswith(MISSING[1:]):
            is_plain = line[1:2] in (" ", line[0]) or line.startswith("#q2:")
            return Kind.COMMENT_LINE if is_plain else Kind.MARKED
        if not line.strip(' \t,;|"') and line != '""':  # pandas writes "" for a lone missing value.
            return Kind.BLANK
        return Kind.RULED_LINE if _RULE.fullmatch(line) else Kind.ITEM

    @property
    def items(self) -> np.ndarray:
        return np.flatnonzero(self.kinds == Kind.ITEM)

    @cached_property
    def evenness(self) -> float:
        """The share of rows that have the usual width. Titles come first, so count for less."""
        fits = self.widths[self.items] == self.width
        return max(fits.mean(), fits[fits.size // 2 :].mean()) if fits.size else 0

    def line(self, row: int) -> str:
        return self.data[self.starts[row] : self.starts[row + 1] - 1].decode()

    def shown(self, row: int) -> str:
        """The row as a message starts with it."""
        number = self.data.count(b"\n", 0, self.starts[row]) + 1
        return f"Line {number:,}, {self.line(row)[:80]!r},"

    def cells(self, row: int) -> list[str]:
        cells = self.cut(np.array([row]), range(self.widths[row]))[:-1].decode()
        return cells.split(chr(_kernels.FIELD_END))

    def repeats(self, row: int) -> np.ndarray:
        """The later rows that are just like this one."""
        start, end = self.starts[row : row + 2]
        found = row + 1 + np.flatnonzero(np.diff(self.starts[row + 1 :]) == end - start)
        for at in range(min(end - start, 1000)):
            found = found[self._text[0][self.starts[found] + at] == self.data[start + at]]
        return found

    def cut(self, rows: np.ndarray, fields: Sequence[int]) -> bytes:
        """These fields of these rows, with a mark after each."""
        wanted = np.zeros(max(fields) + 1, bool)
        wanted[fields] = True
        span = self.starts[rows[-1] + 1] - self.starts[rows[0]]
        out = np.empty(span + rows.size * len(fields), np.uint8)
        return out[: _kernels.cut(*self._text, self.starts[rows], wanted, out)].tobytes()

    def column(self, rows: np.ndarray, field: int) -> pd.Series:
        """The cells as categories. pandas' own would read 01 and 1 as one number, since 3.1."""
        cut = self.cut(rows, [field])
        codes, starts = np.empty(rows.size, np.int32), np.empty(rows.size, np.int64)
        slots = np.zeros(2 << rows.size.bit_length(), np.int32)
        count = _kernels.number_cells(np.frombuffer(cut, np.uint8), codes, starts, slots)
        cells = [
            cut[at : cut.index(_kernels.ROW_END, at)].decode() for at in starts[:count].tolist()
        ]
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(cells, dtype=object)))

    def skipped(self) -> list[str]:
        counts = np.bincount(self.kinds, minlength=len(Kind))
        counts[Kind.COMMENT_LINE] += counts[Kind.MARKED]
        nouns = {kind: kind.name.lower().replace("_", " ") for kind in Kind if kind > Kind.MARKED}
        return [counted(counts[kind], noun) for kind, noun in nouns.items() if counts[kind]]


def as_bytes(text: str) -> bytes:
    """Without the marks that `cut` writes, or the byte-order marks of files that were joined."""
    for mark in ("\ufeff", chr(_kernels.FIELD_END), chr(_kernels.ROW_END)):
        text = text.replace(mark, "") if mark in text else text
    return (text + "\n" * (not text.endswith("\n"))).encode()


def parse_numbers(
    cut: bytes, fields: Sequence[int], missing: Sequence[str], **options: Any
) -> pd.DataFrame:
    """The numbers that `Rows.cut` gave."""
    return pd.read_csv(
        io.BytesIO(cut),
        sep=chr(_kernels.FIELD_END),
        lineterminator=chr(_kernels.ROW_END),
        quoting=csv.QUOTE_NONE,
        names=sorted(fields),
        skip_blank_lines=False,
        keep_default_na=False,
        na_values=list(missing),
        **options,
    )
