"""Pajek networks. NetworkX's reader fails on unlisted vertices and on a second section of links."""

import re

import numpy as np
import pandas as pd

from fastpqa._data.graph import Graph, from_edges
from fastpqa.io._cells import is_number, tidy

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_LINKS = ("*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix")


def is_pajek(text: str) -> bool:
    return bool(re.match(r"(?:\s*+%.*+)*+\s*+\*(network|vertices)\b", text, re.IGNORECASE))


def read_pajek(text: str) -> Graph:
    """The nodes have their names as the attribute `name`."""
    names: dict[int, str] = {}
    links: list[tuple[int, int, float]] = []
    section, size, n_first_mode, row, is_directed = "", 0, 0, 0, False
    for number, line in enumerate(text.split("\n"), 1):
        words = [quoted or bare for quoted, bare in _WORD.findall(line)]
        if not words or words[0].startswith("%"):
            continue
        try:
            if words[0].startswith("*"):
                section, row = words[0].lower(), 0
                if size and section not in _LINKS:
                    break  # A project goes on with partitions and other networks.
                if section == "*vertices":
                    size, n_first_mode = int(words[1]), int([*words, "0"][2])
                continue
            if words[0].endswith(":") and section != "*vertices":  # The number of a relation
                del words[0]
            row += 1
            if section == "*vertices":
                names[int(words[0])], found = tidy(words[:2][-1]), []
            elif section == "*matrix":
                columns = range(n_first_mode + 1, size + 1)
                found = [
                    (row, i, float(x)) for i, x in zip(columns, words, strict=True) if float(x)
                ]
            elif section.endswith("list"):
                found = [(int(words[0]), int(word), 1.0) for word in words[1:]]
            else:
                weight = float(words[2]) if words[2:] and is_number(words[2]) else 1.0
                found = [(int(words[0]), int(words[1]), weight)]
            if not all(0 < end <= size for link in found for end in link[:2]):
                raise IndexError
        except (ValueError, IndexError):
            raise ValueError(
                f"Line {number:,}, {line[:80]!r}, does not fit Pajek's {section} section with "
                f"{size:,} vertices. Correct it. Or is the file cut short?"
            ) from None
        links += found
        is_directed |= bool(found) and not section.startswith("*edges")
    if not links or size > 100 * len(text):
        raise ValueError("The Pajek file has few or no edges for its vertices. Is it cut short?")
    ids, table = range(1, size + 1), np.array(links)
    nodes = pd.DataFrame({"name": [names.get(i, str(i)) for i in ids]} if names else {}, list(ids))
    directed = None if is_directed else False
    return from_edges(table[:, :2].astype(np.int64) - 1, nodes, table[:, 2], directed=directed)
