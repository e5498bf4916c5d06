"""Any container with a value for each item -> small integers."""

import sys
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set, Sized
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastpqa._kernels.arrange import number
from fastpqa._support.messages import examples

MAX_ITEMS = 2_000_000_000
_CHUNK = 1 << 16

# A list, an array, or a pandas, polars or Arrow column.
Values: TypeAlias = Iterable[Any]


class Column(NamedTuple):
    """Item i has the value `values[ids[i] - 1]`, or none if its id is 0."""

    ids: np.ndarray
    values: np.ndarray

    def take(self, positions: np.ndarray | slice) -> "Column":
        return Column(self.ids[positions], self.values)


class Numbered(NamedTuple):
    """A column without its missing items, numbered from 0 by first appearance."""

    codes: np.ndarray
    sizes: np.ndarray  # int64, by code
    values: np.ndarray  # by code


def narrowest(largest: int) -> type[np.unsignedinteger]:
    return np.uint8 if largest < 2**8 else np.uint16 if largest < 2**16 else np.uint32


def number_column(column: Column) -> Numbered:
    ids, values = column
    codes = np.empty(ids.size, ids.dtype)
    id_of, sizes = np.empty(values.size, np.uint32), np.zeros(values.size, np.int64)
    length, n_classes = number(ids, codes, id_of, sizes)
    return Numbered(codes[:length], sizes[:n_classes], values[id_of[:n_classes] - 1])


def encode(data: Values, role: str) -> Column:
    """Encode one value an item. `role` is the name of the argument, for messages."""
    vector = as_vector(data, role)
    if isinstance(vector, np.ndarray) and vector.dtype.kind in "iub":
        return _encode_integers(vector)
    import pandas as pd

    if isinstance(vector, pd.Categorical):
        return _from_codes(vector.codes, vector.categories.to_numpy())
    try:
        codes, values = pd.factorize(vector)
    except TypeError as error:
        raise ValueError(
            f"{role} must be one-dimensional, with a single value for each item ({error})."
        ) from None
    return _from_codes(codes, np.asarray(values))


def as_vector(data: Any, role: str) -> Any:
    """`data` as a one-dimensional NumPy array or pandas extension array, copied only if need be."""
    if isinstance(data, str | bytes | Set | Mapping) or not hasattr(data, "__iter__"):
        mend = " Pass the column itself, or list(text) for its letters." * isinstance(data, str)
        raise TypeError(
            f"{role} must be a list, array or column with one value for each item, "
            f"not {type(data).__name__}.{mend}"
        )
    if isinstance(data, Iterator):
        data = list(data)
    shape = getattr(data, "shape", None) or (len(data),)
    if len(shape) != 1:
        raise ValueError(
            f"{role} must be one-dimensional, but has shape {tuple(shape)}. Pass a single column."
        )
    if shape[0] > MAX_ITEMS:
        raise ValueError(f"{role} has {shape[0]:,} items. The limit is {MAX_ITEMS:,}.")
    if type(data) is np.ndarray:
        return _in_a_usual_type(data)
    vector = _unwrap(data)
    if vector.ndim != 1:
        raise ValueError(f"{role} must have a single value for each item.")
    return _in_a_usual_type(vector) if isinstance(vector, np.ndarray) else vector


def named_columns(data: Any, role: str) -> dict[Hashable, Any]:
    """The columns of a data frame or dict, or a single column under its name."""
    if not isinstance(data, Mapping) and not hasattr(data, "columns"):
        data = {getattr(data, "name", None) or role: data}
    names = list(data if isinstance(data, Mapping) else getattr(data, "column_names", data.columns))
    if not names or len(set(names)) < len(names):
        raise ValueError(f"{role} needs columns with distinct names, not [{examples(names, 20)}].")
    columns = {name: data[name] for name in names}
    return {name: x if isinstance(x, Sized) else as_vector(x, role) for name, x in columns.items()}


def _in_a_usual_type(array: np.ndarray) -> np.ndarray:
    """pandas and Numba take neither half floats nor a foreign byte order."""
    if array.dtype == np.float16:
        return array.astype(np.float32)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _unwrap(data: Any) -> Any:
    import pandas as pd

    library = type(data).__module__.partition(".")[0]
    if library == "polars":
        return _from_polars(data)
    if library == "pyarrow":
        is_text = "string" in str(data.type)  # Encoding first makes no Python strings.
        data = (data.dictionary_encode() if is_text else data).to_pandas(integer_object_nulls=True)
    if isinstance(data, np.ma.MaskedArray):
        values = data.data.astype(object)
        values[np.ma.getmaskarray(data)] = None
        return values
    if isinstance(data, pd.Series | pd.Index):
        data = data.to_numpy() if isinstance(data.dtype, np.dtype) else data.array
    if isinstance(data, pd.api.extensions.ExtensionArray):
        # Nullable floats can hold NaN beside NA, and both are missing.
        return data.to_numpy(float, na_value=np.nan) if data.dtype.kind == "f" else data
    if hasattr(data, "__array__"):
        return np.asarray(data)
    # As objects, since NumPy would turn [1, "a", nan] into text.
    return np.fromiter(data, object, len(data))


def _from_polars(series: Any) -> Any:
    import pandas as pd

    polars = sys.modules["polars"]
    is_ordered = series.dtype == polars.Enum
    if series.dtype in (polars.String, polars.Categorical):
        series = series.cast(polars.Enum(series.unique().drop_nulls().cast(polars.String)))
    if series.dtype == polars.Enum:
        codes = series.to_physical().cast(polars.Int32).fill_null(-1).to_numpy()
        return pd.Categorical.from_codes(codes, series.dtype.categories.to_list(), is_ordered)
    if series.dtype.is_integer() and series.has_nulls():  # As floats, large ids would collide.
        return pd.arrays.IntegerArray(series.fill_null(0).to_numpy(), series.is_null().to_numpy())
    return series.to_numpy()


def _encode_integers(integers: np.ndarray) -> Column:
    low, high = (int(integers.min()), int(integers.max())) if integers.size else (0, 0)
    if high - low <= integers.size // 8 + 1024:
        # Narrowing wraps around, and so does the subtraction, which undoes it.
        ids = integers.astype(narrowest(high - low + 1))
        ids -= ids.dtype.type((low - 1) % 256**ids.itemsize)
        wide = np.uint64 if integers.dtype.kind == "u" else np.int64
        return Column(ids, (np.arange(high - low + 1, dtype=wide) + low).astype(integers.dtype))
    import pandas as pd

    # In chunks, because pandas.factorize would take 8 bytes an item.
    chunks = [slice(start, start + _CHUNK) for start in range(0, integers.size, _CHUNK)]
    values = pd.Index(pd.unique(np.concatenate([pd.unique(integers[chunk]) for chunk in chunks])))
    ids = np.empty(integers.size, narrowest(values.size))
    for chunk in chunks:
        ids[chunk] = values.get_indexer(integers[chunk]) + 1
    return Column(ids, values.to_numpy())


def _from_codes(codes: np.ndarray, values: np.ndarray) -> Column:
    ids = codes.astype(narrowest(values.size))
    ids += 1
    return Column(ids, values)
