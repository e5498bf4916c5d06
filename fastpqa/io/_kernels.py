"""Delimited text as bytes that end in a line break. pandas does not say how many fields a row had.

A space as the delimiter stands for any run of spaces and tabs, and a line break for no delimiter.
"""

import numpy as np

from fastpqa._kernels.jit import ZERO, inline, kernel

ROW = np.dtype([("start", "i8"), ("width", "i4"), ("is_odd", "?"), ("is_broken", "?")])
FIELD_END, ROW_END = 31, 30
_TAB, _BREAK, _SPACE, _HASH = b"\t\n #"
_SCATTER = 0x2545F4914F6CDD1D
_PUNCTUATION, _ODD = 0, 2  # Letters and digits are 1.
_SIGNS = np.array([_ODD if x in b"\n#%" else x > 127 or chr(x).isalnum() for x in range(256)])


@inline
def _byte(data: np.ndarray, at: int) -> int:
    return data[np.uint64(at)]  # Unsigned, to skip the check for a negative index.


@inline
def _is_space(byte: int, delimiter: int) -> bool:
    return byte == _SPACE or (byte == _TAB and delimiter == _SPACE)


@inline
def _field(
    data: np.ndarray, at: int, delimiter: int, quote: int, lead: int
) -> tuple[int, int, int, int, bool]:
    """Its start, its closing quote, its end, the next start or -1, and whether it spans lines."""
    while _is_space(_byte(data, at), delimiter):
        at += 1
    start, close, is_broken = at, -1, False
    while _byte(data, at) == quote:  # Once more for each doubled quote
        at += 1
        while _byte(data, at) != quote:
            if _byte(data, at) == _BREAK:
                if at == data.size - 1 or lead == _HASH:
                    return start, at, at, -1, True
                is_broken = True
            at += 1
        close, at = at, at + 1
    if delimiter != _SPACE:
        while _byte(data, at) != delimiter and _byte(data, at) != _BREAK:
            at += 1
        return start, close, at, -1 if _byte(data, at) == _BREAK else at + 1, is_broken
    while not _is_space(_byte(data, at), delimiter) and _byte(data, at) != _BREAK:
        at += 1
    while _is_space(_byte(data, at), delimiter):
        at += 1
    return start, close, at, -1 if _byte(data, at) == _BREAK else at, is_broken


@kernel
def find_rows(data: np.ndarray, delimiter: int, quote: int, rows: np.ndarray) -> int:
    """Fill `rows`, and count them. An odd row starts with # or %, or has no letter or digit."""
    at = n_rows = ZERO
    while at < data.size:
        row, lead, is_broken, width, end = rows[n_rows], _byte(data, at), False, 0, at
        while _SIGNS[_byte(data, end)] == _PUNCTUATION:
            end += 1
        row["start"], row["is_odd"] = at, _SIGNS[_byte(data, end)] == _ODD
        while at >= 0:
            _, _, end, at, spans = _field(data, at, delimiter, quote, lead)
            width, is_broken = width + 1, is_broken | spans
        row["width"], row["is_broken"] = width, is_broken
        at, n_rows = end + 1, n_rows + 1
    return n_rows


@kernel
def cut(
    data: np.ndarray,
    delimiter: int,
    quote: int,
    starts: np.ndarray,
    wanted: np.ndarray,
    out: np.ndarray,
) -> int:
    """Copy the wanted fields of the rows at `starts`, without quotes or outer spaces."""
    size = 0
    for at in starts:
        lead = _byte(data, at)
        for is_wanted in wanted:
            start = close = end = 0
            if at >= 0:
                start, close, end, at, _ = _field(data, at, delimiter, quote, lead)
            if not is_wanted:
                continue
            start += close >= 0
            while start < end and (_byte(data, start) <= _SPACE or start == close):
                start += 1
            while start < end and (_byte(data, end - 1) <= _SPACE or end - 1 == close):
                end -= 1
            while start <= close and start < end:
                if _byte(data, start) == quote:  # The closing one, or the first of two
                    start += 1
                    if start > close:
                        break
                out[np.uint64(size)] = _byte(data, start)
                size, start = size + 1, start + 1
            for i in range(end - start):
                out[np.uint64(size + i)] = _byte(data, start + i)
            size += max(end - start, 0) + 1
            out[np.uint64(size - 1)] = FIELD_END
        out[size - 1] = ROW_END
    return size


@kernel
def number_cells(
    cells: np.ndarray, codes: np.ndarray, starts: np.ndarray, slots: np.ndarray
) -> int:
    """Number a cut column by first appearance. `slots` is 2^k zeros, with some to spare."""
    at = n_distinct = 0
    for row in range(codes.size):
        start, digest = at, 0
        while _byte(cells, at) != ROW_END:
            digest, at = 33 * digest + _byte(cells, at), at + 1
        at, slot = at + 1, (digest * _SCATTER >> 31) & (slots.size - 1)
        while slots[slot]:
            other, same = starts[slots[slot] - 1], 0
            while same < at - start and _byte(cells, other + same) == _byte(cells, start + same):
                same += 1
            if same == at - start:
                break
            slot = (slot + 1) & (slots.size - 1)
        if not slots[slot]:
            starts[n_distinct], n_distinct = start, n_distinct + 1
            slots[slot] = n_distinct
        codes[row] = slots[slot] - 1
    return n_distinct
