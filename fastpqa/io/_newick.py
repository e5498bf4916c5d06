"""Newick trees, read without recursion."""

import re
from math import isfinite

import numpy as np

from fastpqa._data.tree import Tree
from fastpqa.io._cells import tidy

_GAP = r"(?:\s|\[[^\]]*+\])*+"  # Spaces and [comments]
# Everything up to the mark that ends a node: opening brackets, a name, a branch length.
_NODE = re.compile(
    rf"""{_GAP}(?P<opens>(?:\({_GAP})*+)
    (?:'(?P<quoted>(?:[^']|'')*+)'|"(?P<double>[^"]*+)"|(?P<bare>[^(),:;\[\]]*+)){_GAP}
    (?::{_GAP}(?P<length>[^(),:;\[\]]*+){_GAP}(?::[^(),;]*+)?)?
    (?P<mark>[,);]|\Z)""",
    re.VERBOSE,
)


def is_newick(text: str) -> bool:
    return bool(re.match(rf"{_GAP}\(", text))


def read_newick(text: str) -> Tree:
    names: list[str] = []
    children: list[int] = []  # Leaf i is i, and inner node i is ~i.
    ends: list[int] = []
    heights: list[float] = []
    lengths: list[float] = []
    waiting: list[int] = []  # Nodes whose parent has not been closed yet.
    starts: list[int] = []  # For each open bracket, where its children start in `waiting`,
    reach: list[float] = []  # and its longest path to a leaf so far.
    position, mark, branch = 0, ",", 1.0
    while mark in ",)" and mark:
        node = _NODE.match(text, position)
        if node is None or (mark == ")" and node["opens"]):
            raise _syntax_error(
                text, position, "Names with brackets, commas or colons need quotes."
            )
        opens, quoted, double, bare, length, next_mark = node.groups()
        if opens:
            count = (re.sub(r"\[[^\]]*\]", "", opens) if "[" in opens else opens).count("(")
            starts += [len(waiting)] * count
            reach += [0.0] * count
        if mark == ")":  # The name of an inner node, often a support value, is of no use here.
            children += waiting[starts[-1] :]
            waiting[starts.pop() :] = [~len(ends)]
            ends.append(len(children))
            heights.append(height := reach.pop())
        else:
            waiting.append(len(names))
            names.append(tidy(quoted.replace("''", "'") if quoted else double or bare or ""))
            height = 0.0
        mark, position = next_mark, node.end()
        if bool(starts) != (mark in (",", ")")):
            raise _syntax_error(text, position, "The brackets do not pair up. Is it cut short?")
        if starts:
            branch = _branch_length(length, text, position)
            reach[-1] = max(reach[-1], height + branch)
        lengths += [branch] * (len(ends) - len(lengths))
    if not re.compile(_GAP).fullmatch(text, position):
        raise _syntax_error(text, position, "The file must hold just one tree.")
    if "" in names:
        raise ValueError(
            f"Leaf {names.index('') + 1:,} has no name, so it cannot be matched to a label. "
            "Do the branch lengths have decimal commas?"
        )
    nodes = np.array(children, np.int64)
    return Tree(
        children=np.where(nodes < 0, len(names) + ~nodes, nodes).astype(np.uint32),
        ends=np.array(ends, np.int64),
        heights=np.array(heights),
        names=np.array(names, object),
        in_row_order=False,
        lengths=np.array(lengths),
    )


def _branch_length(length: str | None, text: str, position: int) -> float:
    try:
        value = float(length or 1)
    except ValueError:
        value = np.nan
    if not isfinite(value):
        raise _syntax_error(text, position, f"The branch length {length!r} is not a number.")
    return value


def _syntax_error(text: str, position: int, mend: str) -> ValueError:
    near = text[max(0, position - 20) : position + 20]
    return ValueError(f"The Newick tree goes wrong at character {position:,}, in {near!r}. {mend}")
