"""Moves lanes to and from arrays, which are contiguous and indexed as if flat.

An array needs room for the lanes past its last useful entry. NUMBA_BOUNDSCHECK=1 checks that.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from vitacgen_cli.core.arrays import Array
from vitacgen_cli.core.jit import inlined
from vitacgen_cli.render.lane_type import INDEX, INT, LANES, LaneType, intrinsic, shuffle
from vitacgen_cli.render.lanes import Lanes, counting, marks


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> ir.Value:
    """To `count` entries of an array, as one vector."""
    assert kind.layout == "C"
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, INDEX(count - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())


def _read(context: Any, builder: Any, *place: Any) -> ir.Value:
    return builder.load(_pointer(context, builder, *place), align=4)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> ir.Value:
        return _read(context, builder, array, *values, LANES)

    return LaneType(array.dtype)(array, types.int64), emit


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        pointer = _pointer(context, builder, array, values[0], values[1], LANES)
        builder.store(values[2], pointer, align=4)

    return types.void(array, types.int64, LaneType(array.dtype)), emit


def _each(builder: Any, index: ir.Value) -> list[ir.Value]:
    """Each lane's index. Taking them out is much of a lookup's work, so they come two at a time."""
    doubled = builder.bitcast(index, ir.VectorType(INDEX, LANES // 2))
    twos = [builder.extract_element(doubled, INT(lane)) for lane in range(LANES // 2)]
    halves = [(builder.and_(two, INDEX(2**32 - 1)), builder.lshr(two, INDEX(32))) for two in twos]
    return [half for both in halves for half in both]


@intrinsic
def pairs(_: Any, array: Any, index: Any) -> Any:
    """`array[index]` and `array[index + 1]`."""
    kind = types.UniTuple(LaneType(array.dtype), 2)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> ir.Value:
        starts = _each(builder, values[1])
        runs = [_read(context, builder, array, values[0], start, 2) for start in starts]
        while len(runs) > 2:
            both = range(2 * runs[0].type.count)
            runs = [shuffle(builder, runs[i], runs[i + 1], both) for i in range(0, len(runs), 2)]
        return context.make_tuple(builder, kind, _alternate(builder, *runs))

    return kind(array, index), emit


@intrinsic
def unzipped(_: Any, array: Any, index: Any) -> Any:
    """Of the sixteen entries from `index` on: the first, third and so on, and the others."""
    kind = types.UniTuple(LaneType(array.dtype), 2)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> ir.Value:
        run = _read(context, builder, array, *values, 2 * LANES)
        return context.make_tuple(builder, kind, _alternate(builder, run, run))

    return kind(array, types.int64), emit


def _alternate(builder: Any, first: ir.Value, second: ir.Value) -> list[ir.Value]:
    return [shuffle(builder, first, second, range(start, 2 * LANES, 2)) for start in (0, 1)]


def _transposed(builder: Any, rows: Sequence[ir.Value]) -> list[ir.Value]:
    """Swaps blocks across the diagonal: those of side 4, then 2, then 1."""
    rows = list(rows)
    for side in (4, 2, 1):
        low = [LANES + lane - side if lane & side else lane for lane in range(LANES)]
        for i in (i for i in range(LANES) if not i & side):
            both = rows[i], rows[i + side]
            rows[i] = shuffle(builder, *both, low)
            rows[i + side] = shuffle(builder, *both, [pick + side for pick in low])
    return rows


@intrinsic
def load_rows(_: Any, array: Any, index: Any) -> Any:
    """The columns of eight rows of eight: those that lanes name, or those from a number on."""
    kind = types.UniTuple(LaneType(array.dtype), LANES)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> ir.Value:
        if isinstance(index, LaneType):
            numbers = _each(builder, values[1])
        else:
            numbers = [builder.add(values[1], INDEX(lane)) for lane in range(LANES)]
        starts = [builder.mul(number, INDEX(LANES)) for number in numbers]
        rows = [_read(context, builder, array, values[0], start, LANES) for start in starts]
        return context.make_tuple(builder, kind, _transposed(builder, rows))

    return kind(array, index if isinstance(index, LaneType) else types.int64), emit


@intrinsic
def _rows_of(_: Any, columns: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> ir.Value:
        rows = _transposed(builder, cgutils.unpack_tuple(builder, values[0]))
        return context.make_tuple(builder, columns, rows)

    return columns(columns), emit


@inlined
def store_rows(array: Array, first: int, columns: tuple[Lanes, ...]) -> None:
    """Eight rows of eight, from row `first` on."""
    rows = _rows_of(columns)
    for lane in range(LANES):
        store(array, LANES * (first + lane), rows[lane])


@intrinsic
def _picked(_: Any, value: Any, picks: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> ir.Value:
        result = values[0]
        for lane in map(INT, range(LANES)):
            entry = builder.extract_element(values[0], builder.extract_element(values[1], lane))
            result = builder.insert_element(result, entry, lane)
        return result

    return value(value, picks), emit


_MARKED = np.arange(1 << LANES)[:, None] >> np.arange(LANES) & 1
_MARKED_FIRST = np.argsort(-_MARKED, kind="stable") @ 8 ** np.arange(LANES)  # 3 bits for each lane
_MARKED_COUNT = _MARKED.sum(1)


@inlined
def append(array: Array, length: int, value: Lanes, condition: Lanes) -> int:
    """Write the lanes where `condition` holds after `length` entries. Returns the new length."""
    marked = np.uint64(marks(condition))
    store(array, length, _picked(value, (_MARKED_FIRST[marked] >> 3 * counting()) & 7))
    return length + _MARKED_COUNT[marked]
