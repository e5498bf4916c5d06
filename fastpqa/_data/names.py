"""The one place that matches items: by name where both sides have names, else by position."""

import re
import sys
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from fastpqa._support.messages import counted, examples

if TYPE_CHECKING:
    import pandas as pd

Names: TypeAlias = "pd.Index"


class Roll(NamedTuple):
    """The items that one input lists."""

    place: str  # What a message calls that input.
    size: int
    names: "Names | None" = None


class NamedArray(np.ndarray):
    """An array that refers to items by number, and keeps their names through copies and pickles."""

    names: "Names | None" = None

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, NamedArray) and source.shape == self.shape:  # Not a part of it.
            vars(self).update(vars(source))

    def __reduce__(self) -> tuple:
        return np.ndarray.view, (np.asarray(self), type(self)), vars(self)

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array.view(np.ndarray)


def match(wanted: Roll, known: Roll) -> np.ndarray | slice:
    """The row in `known` of each of the items `wanted`. If matched by name, it may have others."""
    if (rows := _locate_if_named(wanted.names, known.names, wanted.place, known.place)) is not None:
        return rows
    if wanted.size != known.size:
        raise ValueError(
            f"There are {counted(wanted.size, 'item')} in {wanted.place} and {known.size:,} in "
            f"{known.place}. Without names on both sides they are matched by position, so give "
            "one for each."
        )
    return slice(None)


def match_built(built: Roll, known: Roll) -> np.ndarray | slice:
    """`match` for a tree, graph or matrix, whose row numbers may come from a bare array."""
    if built.names is not None and are_row_numbers(built.names):
        numbers = None if known.names is None else _as_integers(known.names)
        if (
            numbers is not None
            and not are_row_numbers(numbers)
            and are_row_numbers(np.sort(numbers))
        ):
            raise ValueError(
                f"The items of {built.place} have row numbers but no names, and {known.place} have "
                "those numbers in another order. To match by position, pass labels.to_numpy(). To "
                "match by row number, put the labels back in that order."
            )
        built = built._replace(names=None)
    return match(built, known)


def match_nodes(nodes: Roll, known: Roll, is_from_file: bool) -> np.ndarray | slice:
    """`match` for a graph, whose nodes may be listed in the order that its edges name them."""
    import pandas as pd

    names: Names = nodes.names
    if isinstance(names, pd.RangeIndex) and (
        names.start == 0
        or not are_saved_names(nodes._replace(names=pd.Index(names.to_numpy(), name="node")), known)
    ):
        return match_built(nodes._replace(names=pd.RangeIndex(nodes.size)), known)
    are_numbers = names.dtype.kind in "iu"
    if known.names is None and not (
        names.is_monotonic_increasing if are_numbers else not is_from_file
    ):
        raise ValueError(
            f"The nodes of {nodes.place} have names ({examples(names)}), and {known.place} have "
            "none. Pass the labels as a pandas Series indexed by node."
        )
    return match_names(nodes, known) if is_from_file and not are_numbers else match(nodes, known)


def match_names(wanted: Roll, known: Roll) -> np.ndarray:
    """`match` for items that have no order of their own, so that only names will do."""
    assert wanted.names is not None
    if known.names is None:
        raise ValueError(
            f"The items of {wanted.place} have names ({examples(wanted.names)}), but {known.place} "
            "have none. Pass the labels as a pandas Series indexed by those names."
        )
    return locate(wanted.names, known.names, wanted.place, known.place)


def are_saved_names(saved: Roll, known: Roll) -> bool:
    """False for the row numbers that pandas and R write, unless `known` goes by them too."""
    import pandas as pd

    names: Names = saved.names
    first = str(names[0])
    if isinstance(names, pd.RangeIndex) or first not in ("0", "1"):
        return not isinstance(names, pd.RangeIndex)
    if not pd.RangeIndex(int(first), int(first) + saved.size).astype(str).equals(names.astype(str)):
        return True
    if (
        known.names is None
        or isinstance(known.names, pd.RangeIndex)
        or (rows := find(names, known.names, known.place)).max() < 0
    ):
        return False
    if names.name is None and rows.min() >= 0 and np.any(np.diff(rows) != 1):
        raise ValueError(
            f"{saved.place} has row numbers but no names, and {known.place} has those numbers in "
            "another order. To match by them, give their column a title such as id. To match by "
            "position, save the matrix without them."
        )
    return True


def names_of(data: object) -> "Names | None":
    """The index of a pandas Series or DataFrame, or None."""
    pandas = sys.modules.get("pandas")
    is_named = pandas and isinstance(data, pandas.Series | pandas.DataFrame)
    return data.index if is_named else None  # type: ignore[attr-defined]


def as_index(values: np.ndarray, name: str | None = None) -> Names:
    """Users' values as they are: pandas would split tuples, and refuse some text."""
    import pandas as pd

    dtype = object if values.dtype.kind in "OSUT" else None
    return pd.Index(values, dtype, name=name, tupleize_cols=False)


def are_row_numbers(names: Names) -> bool:
    """Whether this is the index that pandas gives to rows that have no names."""
    return names.dtype.kind in "iu" and np.array_equal(names, np.arange(len(names)))


def locate(wanted: Names, known: Names, wanted_in: str, known_in: str) -> np.ndarray:
    """The position in `known` of each of the names `wanted`. `known` may have others too."""
    positions = find(wanted, known, known_in)
    if positions.size and positions.min() < 0:
        lost = as_index(np.asarray(wanted, object)[positions < 0])
        raise ValueError(
            f"{len(lost):,} of the {counted(len(wanted), 'name')} in {wanted_in} cannot be found "
            f"in {known_in}: {examples(lost)}. Names there look like {examples(known)}."
            f"{_punctuation_hint(lost[0], known)}"
        )
    if np.bincount(positions, minlength=1).max() > 1:
        _refuse_repeats(as_index(np.asarray(wanted, object)), wanted_in)
    return positions


def find(wanted: Names, known: Names, known_in: str) -> np.ndarray:
    """As `locate`, with -1 for a name that is not known."""
    import pandas as pd

    wanted, known = (x if isinstance(x, pd.Index) else pd.Index(x) for x in (wanted, known))
    if wanted.nlevels > 1 and None not in wanted.names and set(wanted.names) == set(known.names):
        wanted = wanted.reorder_levels(known.names)
    if wanted.nlevels != known.nlevels:
        wanted, known = wanted.to_flat_index(), known.to_flat_index()
    if (wanted.dtype.kind in "iu") != (known.dtype.kind in "iu"):  # Files hold numbers as text.
        wanted, known = wanted.astype(str), known.astype(str)
    _refuse_repeats(known, known_in)
    return known.get_indexer(wanted)


def _locate_if_named(
    wanted: Names, known: Names, wanted_in: str, known_in: str
) -> np.ndarray | None:
    """`locate`, or None where two indexes say no more than the positions do."""
    if wanted is None or known is None:
        return None
    if wanted.equals(known) and (wanted.nlevels == 1 or wanted.names == known.names):
        return None
    if not (are_row_numbers(wanted) or are_row_numbers(known)):
        return locate(wanted, known, wanted_in, known_in)
    # Row numbers do name the rows of a table that was since sorted or filtered.
    wanted, known = _as_integers(wanted), _as_integers(known)
    if wanted is None or known is None:
        return None
    default, other = (wanted, known) if are_row_numbers(wanted) else (known, wanted)
    keeps_order = len(other) == len(default) and other.is_monotonic_increasing and other.is_unique
    if keeps_order or are_row_numbers(other) or other.min() >= len(default):
        return None
    try:
        return locate(wanted, known, wanted_in, known_in)
    except ValueError as error:
        raise ValueError(f"{error} To match by position, pass a plain array.") from None


def _as_integers(names: Names) -> "Names | None":
    """The index as whole numbers, such as AnnData's default "0", "1", "2", or else None."""
    if names.dtype.kind in "iu":
        return names
    try:
        numbers = names.astype(float)
    except (TypeError, ValueError):
        return None
    values = numbers.to_numpy()
    are_whole = np.all((abs(values) < 2**53) & (values == np.trunc(values)))
    return numbers.astype(np.int64) if are_whole else None


def _refuse_repeats(names: Names, place: str) -> None:
    if not names.is_unique:
        repeated = names[names.duplicated()].unique()
        raise ValueError(
            f"Items cannot be matched by name, because {place} repeats "
            f"{counted(len(repeated), 'name')}: {examples(repeated)}. Make the names unique."
        )


def _punctuation_hint(lost: object, known: Names) -> str:
    pattern = "X?" + r"[\W_]".join(map(re.escape, re.split(r"[\W_]", str(lost).removeprefix("X"))))
    is_twin = re.compile(pattern, re.IGNORECASE).fullmatch
    twin = next((name for name in known if is_twin(str(name))), None)
    if twin is None:
        return ""
    return (
        f" {lost!r} is spelled {twin!r} there. R rewrites names unless check.names = FALSE, and "
        "Newick writers turn spaces into underscores."
    )
