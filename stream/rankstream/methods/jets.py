"""Jets for kernels: a value and its derivatives, as one vector that stays in the processor's registers.

Arithmetic goes place by place, and a number stands for itself in every place. Loops over arrays, which numba cannot
prove apart, were several times as slow.
"""

import operator
from typing import TYPE_CHECKING, Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from rankstream.compiled import Floats, inlined

JET = 16  # places, of which the first is the value

_VECTOR, _INDEX = ir.VectorType(ir.DoubleType(), JET), ir.IntType(32)
_ZEROS = _VECTOR([0.0] * JET)

Jet = Any


class _JetType(types.Type):  # type: ignore[misc]
    pass


_JET = _JetType("Jet")
register_model(_JetType)(lambda manager, jet: models.PrimitiveModel(manager, jet, _VECTOR))


def _shuffled(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, JET)(places))


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


def _define(operation: Any, instruction: str) -> None:
    def typer(one: Any, other: Any) -> Any:
        return _JET if _JET in (one, other) and {one, other} <= {_JET, types.float64} else None

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        def spread(number: Any) -> Any:
            return _shuffled(builder, builder.insert_element(_ZEROS, number, _INDEX(0)), [0] * JET)

        return getattr(builder, instruction)(*(each if each.type == _VECTOR else spread(each) for each in arguments))

    type_callable(operation)(lambda _: typer)
    for operands in ((_JET, _JET), (_JET, types.float64), (types.float64, _JET)):
        lower_builtin(operation, *operands)(build)


for _operation, _instruction in ((operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul")):
    _define(_operation, _instruction)


def _load(_: Any, array: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments), align=8)

    return (_JET(array, types.intp), build) if array.layout == "C" else None


def _store(_: Any, array: Any, at: Any, jet: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=8)

    return (types.void(array, types.intp, _JET), build) if array.layout == "C" else None


def _only(_: Any, place: Any, number: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.insert_element(_ZEROS, arguments[1], arguments[0])

    return _JET(types.intp, types.float64), build


def _valued(_: Any, jet: Any, number: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.insert_element(*arguments, _INDEX(0))

    return _JET(_JET, types.float64), build


def _value(_: Any, jet: Any) -> Any:
    return types.float64(_JET), lambda _, builder, __, arguments: builder.extract_element(arguments[0], _INDEX(0))


def _total(_: Any, jet: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        vector, half = arguments[0], JET
        while half := half // 2:
            vector = builder.fadd(vector, _shuffled(builder, vector, [place ^ half for place in range(JET)]))
        return builder.extract_element(vector, _INDEX(0))

    return types.float64(_JET), build


if TYPE_CHECKING:

    def load(array: Floats, at: int) -> Jet:
        """The jet that starts at this index."""

    def store(array: Floats, at: int, jet: Jet) -> None: ...
    def only(place: int, number: float) -> Jet:
        """The number in one place, and 0 in the others."""

    def valued(jet: Jet, number: float) -> Jet:
        """The same derivatives, with another value."""

    def value(jet: Jet) -> float: ...
    def total(jet: Jet) -> float: ...
else:
    load, store, only, valued, value, total = map(intrinsic, (_load, _store, _only, _valued, _value, _total))


@inlined
def term(place: int, number: float, derivative: float) -> Jet:
    """A number that depends on one thing only."""
    return valued(only(place, derivative), number)


@inlined
def add(array: Floats, at: int, jet: Jet) -> None:
    store(array, at, load(array, at) + jet)
