"""LLVM's vectors as a Numba type, with Python's operators."""

import operator
from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 8
INT, INDEX = ir.IntType(32), ir.IntType(64)

# Each is given its arguments' types, and returns its signature and a function that emits its code.
intrinsic: Any = extending.intrinsic

_ELEMENTS: dict[Any, ir.Type] = {
    types.boolean: ir.IntType(1),
    types.int32: INT,
    types.float32: ir.FloatType(),
    types.float64: ir.DoubleType(),
}
_ARITHMETIC = {  # the instructions for floats and for integers
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "truediv": ("fdiv", None),
    "and": (None, "and_"),
    "or": (None, "or_"),
    "lshift": (None, "shl"),
    "rshift": (None, "ashr"),
}
_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


class LaneType(types.Type):
    def __init__(self, element: Any) -> None:
        super().__init__(f"Lanes({element})")
        self.element, self.vector = element, ir.VectorType(_ELEMENTS[element], LANES)
        self.is_float = isinstance(element, types.Float)


def shuffle(builder: Any, first: ir.Value, second: ir.Value, picks: Sequence[int]) -> ir.Value:
    """`picks` count through the first vector, and on through the second."""
    return builder.shuffle_vector(first, second, ir.VectorType(INT, len(picks))(list(picks)))


def spread(context: Any, builder: Any, value: ir.Value, given: Any, kind: LaneType) -> ir.Value:
    """A number in every lane. Lanes stay as they are."""
    if given == kind:
        return value
    number = context.cast(builder, value, given, kind.element)
    first = builder.insert_element(kind.vector(ir.Undefined), number, INT(0))
    return shuffle(builder, first, first, [0] * LANES)


def common(*operands: Any) -> LaneType | None:
    """The type of the lanes among the operands, if the rest can be taken as that type."""
    kind = next((operand for operand in operands if isinstance(operand, LaneType)), None)
    numbers = types.Number if kind and kind.is_float else types.Integer
    return kind if all(o == kind or isinstance(o, numbers) for o in operands) else None


def _define(function: Any, instructions: Sequence[str | None], sign: str | None = None) -> None:
    def typer(first: Any, second: Any) -> LaneType | None:
        kind = common(first, second)
        if kind is None or not instructions[not kind.is_float]:
            return None
        return LaneType(types.boolean) if sign else kind

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        kind = common(*signature.args)
        assert kind
        given = zip(values, signature.args, strict=True)
        operands = [spread(context, builder, value, own, kind) for value, own in given]
        emit = getattr(builder, str(instructions[not kind.is_float]))
        if sign:
            return emit(sign, *operands)
        # Not all of fast maths: its approximate division differs between processors.
        return emit(*operands, flags=("nsz", "contract") * kind.is_float)

    type_callable(function)(lambda _: typer)
    for pair in ((LaneType, LaneType), (LaneType, types.Number), (types.Number, LaneType)):
        lower_builtin(function, *pair)(lower)


register_model(LaneType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))
for _name, _instructions in _ARITHMETIC.items():
    _define(getattr(operator, f"__{_name}__"), _instructions)
    _define(getattr(operator, f"__i{_name}__"), _instructions)
for _name, _sign in _COMPARISONS.items():
    _define(getattr(operator, _name), ("fcmp_ordered", "icmp_signed"), _sign)
