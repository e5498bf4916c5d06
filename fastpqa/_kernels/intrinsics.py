"""Low-level operations that Numba does not offer. All work on every processor."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic as _intrinsic

from fastpqa._kernels.jit import kernel

CACHE_LINE = 64

# Callers do not pass the typing context, which a type checker cannot know.
intrinsic: Any = _intrinsic
lowest_bit: Any = trailing_zeros


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    """The number of set bits in a 64-bit word."""
    return types.int64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


@intrinsic
def rarely(typing_context: Any, condition: Any) -> Any:
    """`condition`, with a hint that moves the code it guards out of the hot loop."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bit = cgutils.false_bit.type
        function_type = cgutils.ir.FunctionType(bit, [bit, bit])
        expect = builder.module.declare_intrinsic("llvm.expect", [bit], function_type)
        return builder.call(expect, [args[0], cgutils.false_bit])

    return types.boolean(types.boolean), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start to load `array[index]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # Read, keep close, data.
        kind = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [x.type for x in (address, *flags)])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(prefetch, [address, *flags])

    return types.void(array, types.uint64), generate


@kernel
def aligned(array: np.ndarray) -> np.ndarray:
    """`array` from its first cache line on. Vectors that straddle two lines take twice as long."""
    return array[-np.int64(array.ctypes.data) % CACHE_LINE // array.itemsize :]
