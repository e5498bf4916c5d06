"""Vectors of as many floats as suit a search, which gives each query a lane."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen

from fastpqa._kernels.intrinsics import aligned, intrinsic
from fastpqa._kernels.jit import inline, kernel
from fastpqa._kernels.vectors import Vector, address, bits

# Four running sums of this width fit the registers.
LANES = 32 if "+avx512f" in codegen.get_host_cpu_features() else 16
_FIRST_DIMENSIONS = 10  # Summed before the first chance to stop early.


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """One row of a C-ordered array with `LANES` columns."""
    vector = Vector(array.dtype, LANES)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.mul(args[1], args[1].type(LANES))
        return builder.load(address(context, builder, array, args[0], start, vector), align=4)

    return vector(array, types.intp), emit


@intrinsic
def sqrt(typing: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = f"llvm.sqrt.v{LANES}f{vector.dtype.bitwidth}"
        kind = ir.FunctionType(args[0].type, [args[0].type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return vector(vector), emit


@kernel
def new_rows(count: int, like: np.ndarray) -> np.ndarray:
    return aligned(np.empty((count + 1) * LANES, like.dtype))[: count * LANES].reshape(-1, LANES)


@inline
def near_lanes(columns: np.ndarray, rows: np.ndarray, four: Any, bounds: Any, lanes: int) -> Any:
    """For each of four rows, those of `lanes` whose squared distance is within its bound.

    Four sums keep the processor busy. They stop early once no lane is left, which the first
    few principal components often decide.
    """
    a, b, c, d = four
    to_a = to_b = to_c = to_d = load(columns, 0) * 0
    start = 0
    while True:
        stop = 2 * start + _FIRST_DIMENSIONS
        if stop + _FIRST_DIMENSIONS > len(columns):
            stop = len(columns)
        for k in range(np.uint64(start), np.uint64(stop)):
            column = load(columns, k)
            to_a = _add_square(to_a, column - rows[a, k])
            to_b = _add_square(to_b, column - rows[b, k])
            to_c = _add_square(to_c, column - rows[c, k])
            to_d = _add_square(to_d, column - rows[d, k])
        near = (
            lanes & bits(to_a <= bounds[0]),
            lanes & bits(to_b <= bounds[1]),
            lanes & bits(to_c <= bounds[2]),
            lanes & bits(to_d <= bounds[3]),
        )
        if stop == len(columns) or not near[0] | near[1] | near[2] | near[3]:
            return near
        start = stop


@inline
def _add_square(total: Any, difference: Any) -> Any:
    return total + difference * difference
