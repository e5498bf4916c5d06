"""Sums over the dimensions that round alike on every processor.

Their last bits settle ties, and so the tree. A loop that LLVM may reorder adds in an order that
depends on the width of the registers, so here the order is spelled out, with no fused operations.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from fastpqa._kernels.intrinsics import intrinsic
from fastpqa._kernels.jit import inline

_WIDTH = 8


@inline
def squared_distance(points: np.ndarray, i: int, others: np.ndarray, j: int) -> float:
    total, done = _sum_blocks((points[i], others[j]))
    for k in range(done, np.uint64(points.shape[1])):
        total += (points[i, k] - others[j, k]) ** 2
    return total


@inline
def project(points: np.ndarray, row: int, poles: np.ndarray) -> float:
    """The height of a point above poles[1], along the axis poles[0]."""
    total, done = _sum_blocks((points[row], poles[1], poles[0]))
    for k in range(done, np.uint64(points.shape[1])):
        total += (points[row, k] - poles[1, k]) * poles[0, k]
    return total


@intrinsic
def _sum_blocks(typing: Any, rows: Any) -> Any:
    """The sum of (a - b) * c over whole blocks of contiguous rows, and how many terms it has.

    With only two rows, c is a - b.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        arrays = [
            context.make_array(rows.dtype)(context, builder, row)
            for row in cgutils.unpack_tuple(builder, args[0])
        ]
        block = ir.VectorType(context.get_value_type(rows.dtype.dtype), _WIDTH)
        width = arrays[0].nitems.type(_WIDTH)
        n_blocks = builder.udiv(arrays[0].nitems, width)
        running = cgutils.alloca_once_value(builder, block(None))
        with cgutils.for_range(builder, n_blocks) as loop:
            starts = (builder.bitcast(array.data, block.as_pointer()) for array in arrays)
            a, b, *c = (builder.load(builder.gep(x, [loop.index]), align=4) for x in starts)
            gap = builder.fsub(a, b)
            terms = builder.fmul(gap, c[0] if c else gap)
            builder.store(builder.fadd(builder.load(running), terms), running)
        sums = builder.load(running)
        for step in (4, 2, 1):
            swap = ir.VectorType(cgutils.int32_t, _WIDTH)([i ^ step for i in range(_WIDTH)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, swap))
        results = builder.extract_element(sums, cgutils.int32_t(0)), builder.mul(n_blocks, width)
        return context.make_tuple(builder, signature.return_type, results)

    is_contiguous = isinstance(rows, types.UniTuple) and rows.dtype.layout == "C"
    return (types.Tuple([rows.dtype.dtype, types.uint64])(rows), emit) if is_contiguous else None
