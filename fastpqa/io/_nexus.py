"""The tree of a NEXUS file."""

import dataclasses
import re

import numpy as np

from fastpqa._data.tree import Tree
from fastpqa.io._cells import tidy
from fastpqa.io._newick import read_newick

_QUOTED = r"""'(?:[^']|'')*+'|"[^"]*+\""""
_COMMENT = r"\[(?:[^\[\]]++|\[[^\]]*+\])*+\]"
# A quote within a word, as in 5'UTR or a row of characters, opens nothing.
_PIECE = re.compile(rf"(?<![\w.?-])(?:{_QUOTED})|{_COMMENT}|;")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_TREE = re.compile(rf"(?:{_QUOTED}|[^=])*+=(.*)", re.DOTALL)


def is_nexus(text: str) -> bool:
    return bool(re.match(r"\s*(#nexus|begin\s+\w+\s*;)", text, re.IGNORECASE))


def read_nexus(text: str) -> Tree:
    """Leaves go by their names in `translate`, or by their numbers in `taxlabels`."""
    commands, trees = {"translate": "", "taxlabels": ""}, []
    bare = _PIECE.sub(lambda x: {"[": "", ";": "\0"}.get(x[0][0], x[0]), text)
    *whole, rest = bare.split("\0")
    for command in whole:
        word, arguments, *_ = *command.split(maxsplit=1), "", ""
        commands[word.lower()] = arguments
        if word.lower() in ("tree", "utree") and (found := _TREE.match(arguments)):
            trees.append(found[1])
    if rest.strip().lower() not in ("", "end"):
        raise ValueError("The last NEXUS command has no semicolon. Is the file cut short?")
    if len(trees) != 1:
        raise ValueError(
            f"The NEXUS file holds {len(trees):,} trees. Save just one, such as their consensus."
        )
    tree, words = read_newick(trees[0]), _words(commands["translate"])
    assert tree.names is not None
    if len(words) % 2:
        raise ValueError("Each entry of translate needs a key and a name. Quote names with spaces.")
    taxa = _words(commands["taxlabels"])
    numbered = {} if set(tree.names) <= set(taxa) else {str(i): x for i, x in enumerate(taxa, 1)}
    names = numbered | dict(zip(words[::2], words[1::2], strict=True))
    return dataclasses.replace(tree, names=np.array([names.get(x, x) for x in tree.names], object))


def _words(text: str) -> list[str]:
    words = _WORD.findall(text)
    return [tidy(x[1:-1].replace("''", "'") if x[0] in "'\"" else x) for x in words]
