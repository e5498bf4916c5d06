"""Users' text in a plot: as typed, short enough to fit, and never the same for two names."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any
from unicodedata import east_asian_width

import matplotlib as mpl
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

from fastpqa._support.output import printable

# For scripts that matplotlib's own font lacks: the usual fonts of Linux, macOS and Windows.
_FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai", "WenQuanYi Zen Hei"),
    *("Droid Sans Fallback", "Arial Unicode MS", "Hiragino Sans"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
)
_LETTER, _LINE = 0.57, 1.25  # In ems.
_FEWEST_LETTERS, _MOST_LETTERS = 12, 36  # On a line of a name.


def em() -> float:
    """The size of small text, in inches."""
    return FontProperties(size="small").get_size_in_points() / 72


def text_width(text: str) -> float:
    """About how many inches small text takes."""
    return max(map(_letters_wide, text.split("\n"))) * _LETTER * em()


def text_height(texts: Iterable[str]) -> float:
    """The inches that the tallest of these takes, as small text."""
    return (1 + max((text.count("\n") for text in texts), default=0)) * _LINE * em()


def wrap(text: str, width: float) -> str:
    """Small text on lines of at most this many inches."""
    letters = int(width / (_LETTER * em()))
    return "\n".join(_wrap(line, letters) for line in text.split("\n"))


def fit_names(values: Iterable[object], width: float, n_lines: float = 2.2) -> list[str]:
    """Names on lines of about this many inches. What is cut is never what tells two apart."""
    letters = min(max(round(width / (_LETTER * em())), _FEWEST_LETTERS), _MOST_LETTERS)
    longest = int(n_lines * letters)
    texts = [printable(value) for value in values]
    names = [shorten(text, longest) for text in texts]
    twins = defaultdict(list)
    for index, name in enumerate(names):
        twins[name].append(index)
    for group in twins.values():
        shared = _count_shared([texts[index] for index in group])
        for index in group:
            text, part = texts[index], _letters_in(texts[index], longest) // 4
            if len(group) > 1 and names[index] != text and shared > 2 * part:
                names[index] = f"{text[:part]}…{shorten(text[shared - part :], 3 * longest // 4)}"
    return _numbered([_wrap(name, letters) if n_lines > 1 else name for name in names])


def shorten(value: object, longest: int = 30) -> str:
    """One name on one line. The middle goes, since long names often differ at the end."""
    text = printable(value)
    longest = _letters_in(text, longest)
    if len(text) <= longest:
        return text
    return f"{text[: longest // 2]}…{text[longest // 2 + 1 - longest :]}"


def literal(texts: Iterable[str]) -> dict[str, Any]:
    """The Text properties that show these texts as typed, with no mathtext or TeX."""
    properties: dict[str, Any] = {"parse_math": False, "usetex": False}
    font = get_font(findfont(FontProperties()))
    if not all(font.get_char_index(ord(letter)) for letter in set("".join(texts)) - {"\n"}):
        installed = set(fontManager.get_font_names())
        fallbacks = [name for name in _FALLBACK_FONTS if name in installed]
        properties["fontfamily"] = [*mpl.rcParams["font.family"], *fallbacks]
    return properties


def typeset(words: str) -> str:
    """The library's words with the sign that it spares terminals."""
    return words.replace("p <= ", "p ≤ ")


def format_chance(value: float) -> str:
    """A p- or q-value of a table. The digits of a far tail mean little."""
    return "< 0.001" if value < 0.001 else f"{value:.3f}" if value < 0.1 else f"{value:.2f}"


def format_q(qvalue: float) -> str:
    return f"q = {format_chance(qvalue)}".replace("= <", "<")


def _count_shared(texts: Sequence[str]) -> int:
    """The length of the start that they all have."""
    are_same = (len(set(letters)) == 1 for letters in zip(*texts, strict=False))
    return sum(takewhile(bool, are_same))


def _letters_wide(text: str) -> int:
    """About how many small letters would take the same room."""
    are_double = (letter in "MW" or east_asian_width(letter) in "WF" for letter in text)
    return len(text) + sum(are_double) + sum(map(str.isupper, text)) // 4


def _letters_in(text: str, room: int) -> int:
    """How many letters like those of this text take the room of so many small ones."""
    return max(room * len(text) // max(_letters_wide(text), 1), 1)


def _wrap(text: str, letters: int) -> str:
    return textwrap.fill(text, _letters_in(text, letters))


def _numbered(names: Sequence[str]) -> list[str]:
    """Numbers tell apart what nothing else does, such as 1 and "1", or "a" and "a "."""
    looks = [" ".join(name.split()) for name in names]
    counts, seen = Counter(looks), Counter[str]()
    numbered = []
    for name, look in zip(names, looks, strict=True):
        seen[look] += 1
        numbered.append(f"{name} [{seen[look]}]" if counts[look] > 1 else name)
    return numbered if len(counts) == len(names) else _numbered(numbered)
