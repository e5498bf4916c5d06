"""Vectors of as many floats as suit Ward's search, which gives each query a lane."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen

from fastpqa._kernels.intrinsics import intrinsic
from fastpqa._kernels.vectors import Vector, address

# Four running sums of this width fit the registers.
LANES = 32 if "+avx512f" in codegen.get_host_cpu_features() else 16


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
