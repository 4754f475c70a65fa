"""Eight floats at a time, in a vector register.

LLVM does not vectorise a loop over five features, which is where a Hoeffding tree spends its time.
Lanes take the usual arithmetic and comparisons, also with plain numbers. Each function here is
written in NumPy, which says what it means and runs when the compiler is off, and then in LLVM.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from skewlearn.arrays import Floats

WIDTH = 8

Lanes = Any
Mask = Any


def padded(count: int) -> int:
    return -(-count // WIDTH) * WIDTH


def splat(value: float) -> Lanes:
    return np.full(WIDTH, value)


def load(array: Floats, start: int) -> Lanes:
    return array[start : start + WIDTH].copy()


def load_until(array: Floats, start: int, stop: int) -> Lanes:
    """Lanes at or past `stop` are NaN, and their memory is not touched."""
    return np.append(array[start:stop], splat(np.nan))[:WIDTH]


def store(array: Floats, start: int, lanes: Lanes) -> None:
    array[start : start + WIDTH] = lanes


def where(mask: Mask, if_true: Lanes, if_false: Lanes) -> Lanes:
    return np.where(mask, if_true, if_false)


def sqrt(lanes: Lanes) -> Lanes:
    return np.sqrt(lanes)


def total(lanes: Lanes) -> float:
    return float(lanes.sum())


def lane(lanes: Lanes, place: int) -> float:
    return float(lanes[place])


def any_of(mask: Mask) -> bool:
    return bool(mask.any())


def split_float(value: Lanes) -> tuple[Lanes, Lanes]:
    """A positive number, or lanes of them, as a fraction in [1, 2) and a power of two."""
    bits = np.asarray(value, float).view(np.int64)
    return np.asarray(bits & 2**52 - 1 | 1023 << 52).view(float), (bits >> 52) - 1023.0


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__(name)


_LANES, _MASK = _Vector("lanes"), _Vector("mask")
_FLOATS, _BITS = ir.VectorType(ir.DoubleType(), WIDTH), ir.VectorType(ir.IntType(1), WIDTH)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_ROW = types.Array(types.float64, 1, "C")

register_model(_Vector)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS if kind == _LANES else _BITS)
)


def _define(
    function: Any, result: Any, parameters: tuple[Any, ...], emit: Callable[..., Any]
) -> None:
    """Teach numba one signature. `emit` gets the LLVM builder and the arguments."""

    def fits(given: Any, wanted: Any) -> bool:
        return bool(
            given == wanted
            or (wanted == _LANES and isinstance(given, types.Number))
            or (wanted == types.int64 and isinstance(given, types.Integer))
        )

    def typed(*given: Any) -> Any:
        is_ours = function.__module__ == __name__ or any(
            isinstance(kind, _Vector) for kind in given
        )
        return (
            result
            if is_ours and len(given) == len(parameters) and all(map(fits, given, parameters))
            else None
        )

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = []
        for value, given, wanted in zip(values, signature.args, parameters, strict=True):
            if given == _ROW:
                value = context.make_array(given)(context, builder, value).data
            elif wanted == _LANES != given:
                value = _splat(builder, context.cast(builder, value, given, types.float64))
            elif given != wanted:
                value = context.cast(builder, value, given, wanted)
            arguments.append(value)
        made = emit(builder, *arguments)
        if isinstance(result, types.BaseTuple):
            return context.make_tuple(builder, result, made)
        return context.get_dummy_value() if result == types.none else made

    typers = [lambda a: typed(a), lambda a, b: typed(a, b), lambda a, b, c: typed(a, b, c)]
    type_callable(function)(lambda _: typers[len(parameters) - 1])
    options = [
        [_Vector, types.Number] if p == _LANES else [types.Integer if p == types.int64 else type(p)]
        for p in parameters
    ]
    for form in product(*options):
        if function.__module__ == __name__ or _Vector in form:
            lower_builtin(function, *form)(lower)


def _splat(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, _INT32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, WIDTH)(None))


def _call(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, name), arguments, **options
    )


def _address(builder: Any, data: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(data, [start]), _FLOATS.as_pointer())


def _load_until(builder: Any, data: Any, start: Any, stop: Any) -> Any:
    places = ir.VectorType(_INT64, WIDTH)(list(range(WIDTH)))
    inside = builder.icmp_signed("<", places, _splat(builder, builder.sub(stop, start)))
    arguments = _address(builder, data, start), _INT32(8), inside, _FLOATS([np.nan] * WIDTH)
    return _call(builder, f"llvm.masked.load.v{WIDTH}f64.p0", _FLOATS, *arguments)


def _split_float(builder: Any, value: Any) -> list[Any]:
    whole = ir.VectorType(_INT64, WIDTH) if value.type == _FLOATS else _INT64

    def number(constant: int) -> Any:
        return whole([constant] * WIDTH if value.type == _FLOATS else constant)

    bits = builder.bitcast(value, whole)
    fraction = builder.or_(builder.and_(bits, number(2**52 - 1)), number(1023 << 52))
    twos = builder.sub(builder.ashr(bits, number(52)), number(1023))
    return [builder.bitcast(fraction, value.type), builder.sitofp(twos, value.type)]


def _define_all() -> None:
    pair, index = (_LANES, _LANES), types.int64
    for name, instruction in {
        "add": "fadd",
        "sub": "fsub",
        "mul": "fmul",
        "truediv": "fdiv",
    }.items():
        for function in (getattr(operator, name), getattr(operator, f"i{name}")):
            _define(function, _LANES, pair, getattr(ir.IRBuilder, instruction))
    for name, sign in {"lt": "<", "le": "<=", "eq": "==", "ge": ">=", "gt": ">"}.items():
        _define(
            getattr(operator, name), _MASK, pair, lambda b, x, y, s=sign: b.fcmp_ordered(s, x, y)
        )
    _define(operator.and_, _MASK, (_MASK, _MASK), ir.IRBuilder.and_)
    _define(operator.or_, _MASK, (_MASK, _MASK), ir.IRBuilder.or_)
    _define(splat, _LANES, (_LANES,), lambda _, lanes: lanes)
    _define(load, _LANES, (_ROW, index), lambda b, data, at: b.load(_address(b, data, at), align=8))
    _define(load_until, _LANES, (_ROW, index, index), _load_until)
    _define(
        store,
        types.none,
        (_ROW, index, _LANES),
        lambda b, data, at, x: b.store(x, _address(b, data, at), align=8),
    )
    _define(where, _LANES, (_MASK, *pair), ir.IRBuilder.select)
    _define(sqrt, _LANES, (_LANES,), lambda b, x: _call(b, f"llvm.sqrt.v{WIDTH}f64", _FLOATS, x))
    _define(
        total,
        types.float64,
        (_LANES,),
        lambda b, x: _call(
            b,
            f"llvm.vector.reduce.fadd.v{WIDTH}f64",
            ir.DoubleType(),
            ir.DoubleType()(-0.0),
            x,
            fastmath=("reassoc",),
        ),
    )
    _define(lane, types.float64, (_LANES, index), ir.IRBuilder.extract_element)
    _define(
        any_of,
        types.boolean,
        (_MASK,),
        lambda b, x: _call(b, f"llvm.vector.reduce.or.v{WIDTH}i1", ir.IntType(1), x),
    )
    type_callable(split_float)(lambda _: lambda value: types.UniTuple(value, 2))
    lower_builtin(split_float, types.Any)(
        lambda context, b, signature, values: context.make_tuple(
            b, signature.return_type, _split_float(b, *values)
        )
    )


_define_all()
