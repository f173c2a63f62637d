"""Eight numbers at a time, in compiled code. LLVM picks the instructions for the processor.

Lanes hold int32, float32, float64 or bool, and have Python's operators. A plain number beside
them stands for eight copies in their type.
"""

from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils

from vitacgen_cli.core.jit import inlined
from vitacgen_cli.render.lane_type import INDEX, LANES, LaneType, common, intrinsic, spread

Lanes: TypeAlias = Any


@intrinsic
def counting(_: Any) -> Any:
    """0 to 7."""
    kind = LaneType(types.int32)
    return kind(), lambda *_: kind.vector(list(range(LANES)))


@intrinsic
def cast(_: Any, value: Any, element: Any) -> Any:
    """Lanes of a NumPy type, from a number or from other lanes. Integers are cut toward zero."""
    kind = LaneType(element.instance_type)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> ir.Value:
        if not isinstance(value, LaneType):
            return spread(context, builder, values[0], value, kind)
        if value.element == types.boolean:
            return builder.select(values[0], kind.vector([1] * LANES), kind.vector([0] * LANES))
        if value.is_float and kind.is_float:
            resize = builder.fpext if kind.element > value.element else builder.fptrunc
            return resize(values[0], kind.vector)
        return (builder.sitofp if kind.is_float else builder.fptosi)(values[0], kind.vector)

    return kind(value, element), emit


@intrinsic
def bits(_: Any, value: Any) -> Any:
    """The int32 that have the same bits as these float32."""
    kind = LaneType(types.int32)
    return kind(value), lambda _, builder, __, values: builder.bitcast(values[0], kind.vector)


@intrinsic
def ceil(_: Any, value: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> ir.Value:
        name = f"llvm.ceil.v{LANES}f{value.element.bitwidth}"
        shape = ir.FunctionType(value.vector, [value.vector])
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)

    return value(value), emit


@intrinsic
def where(_: Any, condition: Any, first: Any, second: Any) -> Any:
    kind = common(first, second)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> ir.Value:
        assert kind
        given = zip(values[1:], (first, second), strict=True)
        return builder.select(values[0], *(spread(context, builder, *pair, kind) for pair in given))

    return kind and (kind(condition, first, second), emit)


@inlined
def minimum(first: Lanes, second: Lanes) -> Lanes:
    return where(first < second, first, second)


@inlined
def maximum(first: Lanes, second: Lanes) -> Lanes:
    return where(first > second, first, second)


@intrinsic
def marks(_: Any, condition: Any) -> Any:
    """An integer with a bit set for each lane that is true."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> ir.Value:
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), INDEX)

    return types.int64(condition), emit
