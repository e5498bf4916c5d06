"""Vectors of `LANES` floats that stay in registers, which Numba's own loops cannot do.

They are LLVM's generic vectors, so they compile for any processor. In a kernel, `+`, `-` and
`*` work lane by lane, and the right operand may be a number.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import models, overload, register_model

# Four running sums of this width fit the registers.
LANES = 32 if "+avx512f" in codegen.get_host_cpu_features() else 16

# Callers leave out an intrinsic's first argument, which type checkers do not know.
intrinsic: Any = extending.intrinsic
first_lane: Any = trailing_zeros  # The lowest lane in a result of `at_most`.


class Vector(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, LANES))


@intrinsic
def load(typing: Any, array: Any, row: Any) -> Any:
    """One row of a C-ordered array with `LANES` columns."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        data = context.make_array(array)(context, builder, args[0]).data
        rows = builder.bitcast(data, vector.as_pointer())
        return builder.load(builder.gep(rows, [args[1]]), align=4, typ=vector)

    return Vector(array.dtype)(array, types.intp), emit


@intrinsic
def sqrt(typing: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = f"llvm.sqrt.v{LANES}f{vector.dtype.bitwidth}"
        kind = ir.FunctionType(args[0].type, [args[0].type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return vector(vector), emit


@intrinsic
def at_most(typing: Any, left: Any, right: Any) -> Any:
    """An integer with bit i set where left[i] <= right[i]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<=", *args), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(left, right), emit


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            vector, other = args
            if right != left:
                first = builder.insert_element(vector, other, ir.IntType(32)(0))
                everywhere = ir.VectorType(ir.IntType(32), LANES)(None)
                other = builder.shuffle_vector(first, first, everywhere)
            return getattr(builder, instruction)(vector, other, flags=["contract"])

        return left(left, left if right == left else left.dtype), emit

    @overload(operation)
    def _choose(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if isinstance(left, Vector) else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
