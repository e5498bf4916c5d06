"""Vectors that stay in registers, which Numba's own loops cannot do.

They are LLVM's generic vectors, so they compile for any processor. In a kernel, `+`, `-`, `*`,
`&`, `==`, `!=` and `<=` work lane by lane, and the right operand may be a number. Integers are
unsigned and wrap around.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from fastpqa._kernels.intrinsics import intrinsic

WIDTH, DEPTH = 64, 16
_INDEX = ir.IntType(32)
# Each operator's instruction for integers, and for floats.
_ARITHMETIC = {
    operator.add: ("add", "fadd"),
    operator.sub: ("sub", "fsub"),
    operator.mul: ("mul", "fmul"),
    operator.and_: ("and_", "and_"),
}
_COMPARISONS = {operator.eq: "==", operator.ne: "!=", operator.le: "<="}


class Vector(types.Type):
    def __init__(self, dtype: types.Type, width: int = WIDTH) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype}, {width})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.width))


def address(context: Any, builder: Any, kind: Any, array: Any, index: Any, target: Any) -> Any:
    """A pointer to a value of type `target`, at a flat index of a contiguous array of this kind."""
    place = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    return builder.bitcast(place, context.get_value_type(target).as_pointer())


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """`WIDTH` values of a contiguous array, from this flat index on."""
    vector = Vector(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = address(context, builder, array, args[0], args[1], vector)
        return builder.load(place, align=1, typ=context.get_value_type(vector))

    return vector(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, start: Any, vector: Any) -> Any:
    """Write a vector, as the type of `array`, from this flat index on."""
    stored = Vector(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = _convert(context, builder, args[2], vector, stored)
        builder.store(value, address(context, builder, array, args[0], args[1], stored), align=1)

    return types.none(array, types.intp, vector), emit


@intrinsic
def as_lanes(typing: Any, value: Any, kind: Any) -> Any:
    """A vector or a number as a vector of a NumPy type, or of the type of an array."""
    vector = Vector(kind.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _convert(context, builder, args[0], value, vector)

    return vector(value, kind), emit


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, other: Any) -> Any:
    return chosen(mask, chosen, chosen), lambda context, builder, _, args: builder.select(*args)


@intrinsic
def bits(typing: Any, mask: Any) -> Any:
    """An integer with bit i set where lane i is true."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.width)), ir.IntType(64))

    return types.int64(mask), emit


@intrinsic
def pick(typing: Any, table: Any, rows: Any, depth: Any) -> Any:
    """`table[rows[i], i]` in each lane i, for a table of `2 ** len(depth)` rows of bytes.

    It is a tree of selects on the bits of `rows`, which beats looking each lane up.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = args[1].type

        def choose(first: int, level: int) -> Any:
            if not level:
                at = address(context, builder, table, args[0], ir.IntType(64)(first * WIDTH), rows)
                return builder.load(at, align=1)
            half = 1 << level - 1
            is_high = builder.icmp_unsigned("!=", builder.and_(args[1], kind(half)), kind(0))
            return builder.select(
                is_high, choose(first + half, level - 1), choose(first, level - 1)
            )

        return choose(0, len(depth))

    return rows(table, rows, depth), emit


@intrinsic
def transpose(typing: Any, array: Any, starts: Any, out: Any, stride: Any) -> Any:
    """`out[lane * stride + i] = array[starts[i] + lane]`, for each lane and i below `DEPTH`."""
    vector, piece = Vector(array.dtype), Vector(array.dtype, DEPTH)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def mingle(first: Any, second: Any, lanes: Any) -> Any:
            return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(lanes))(lanes))

        rows = []
        for i in range(DEPTH):
            at = address(context, builder, starts, args[1], ir.IntType(64)(i), starts.dtype)
            start = context.cast(builder, builder.load(at), starts.dtype, types.uintp)
            at = address(context, builder, array, args[0], start, vector)
            rows.append(builder.load(at, align=1))
        zipped = [lane + side for lane in range(WIDTH) for side in (0, WIDTH)]
        for _ in range(DEPTH.bit_length() - 1):
            pairs = zip(rows[: DEPTH // 2], rows[DEPTH // 2 :], strict=True)
            rows = [mingle(*x, half) for x in pairs for half in (zipped[:WIDTH], zipped[WIDTH:])]
        for lane in range(WIDTH):
            row, first = divmod(lane * DEPTH, WIDTH)
            at = address(
                context, builder, out, args[2], builder.mul(args[3], args[3].type(lane)), piece
            )
            builder.store(
                mingle(rows[row], rows[row], list(range(first, first + DEPTH))), at, align=1
            )

    return types.none(array, starts, out, types.intp), emit


def _convert(context: Any, builder: Any, value: Any, source: Any, target: Vector) -> Any:
    kind = context.get_value_type(target)
    if not isinstance(source, Vector):
        lane = context.cast(builder, value, source, target.dtype)
        first = builder.insert_element(kind(ir.Undefined), lane, _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, target.width)(None))
    is_wider = getattr(source.dtype, "bitwidth", 1) < getattr(target.dtype, "bitwidth", 1)
    if isinstance(source.dtype, types.Float):
        return (builder.fpext if is_wider else builder.fptrunc)(value, kind)
    if isinstance(target.dtype, types.Float):
        return builder.uitofp(value, kind)
    return (builder.zext if is_wider else builder.trunc)(value, kind)


def _define(operation: Callable[..., Any]) -> None:
    @type_callable(operation)
    def _type(context: Any) -> Any:
        def outcome(left: Any, right: Any) -> Any:
            if not isinstance(left, Vector):
                return None
            return Vector(types.boolean, left.width) if operation in _COMPARISONS else left

        return outcome

    @lower_builtin(operation, Vector, types.Any)
    def _emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (vector, other), (left, right) = signature.args, args
        right = right if other == vector else _convert(context, builder, right, other, vector)
        is_float = isinstance(vector.dtype, types.Float)
        if operation in _COMPARISONS:
            compare = builder.fcmp_ordered if is_float else builder.icmp_unsigned
            return compare(_COMPARISONS[operation], left, right)
        flags = ["contract"] * is_float  # A product and a sum may fuse.
        return getattr(builder, _ARITHMETIC[operation][is_float])(left, right, flags=flags)


for _operation in (*_ARITHMETIC, *_COMPARISONS):
    _define(_operation)
