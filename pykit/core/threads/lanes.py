"""Eight numbers at a time in a kernel, for loops that LLVM does not vectorise by itself.

Lanes take ``+ - * /``, comparisons and ``&``, also with a plain number. LLVM narrows them to what
the processor has. Arrays must be C-ordered float64. Places count through the whole array, and no
bounds are checked.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target

LANES = 8

# Untyped, because numba's annotation wrongly asks callers for the first argument, `typing`.
intrinsic: Any = extending.intrinsic

_WORD = ir.IntType(32)
_NUMBERS, _WORDS = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(_WORD, LANES)
_HALF = LANES // 2
# For each set of flags of half the lanes, the 32-bit words that bring the flagged to the front.
_FRONTS = [
    2 * lane + word
    for bits in range(1 << _HALF)
    for lane in sorted(range(_HALF), key=lambda lane: not bits >> lane & 1)
    for word in (0, 1)
]


class _Lanes(types.Type):
    pass


_numbers, _flags = _Lanes("pykit.numbers"), _Lanes("pykit.flags")


@extending.register_model(_Lanes)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        element = ir.DoubleType() if kind == _numbers else ir.IntType(1)
        super().__init__(manager, kind, ir.VectorType(element, LANES))


def _function(answer: Any, *kinds: Any) -> Callable[[Callable[..., Any]], Any]:
    """Makes ``build(builder, *values)`` a function for kernels. None in `kinds` is an array."""

    def made(build: Callable[..., Any]) -> Any:
        def called(*_: Any) -> Any:
            raise TypeError(f"{build.__name__} runs only in a kernel")

        called.__name__, called.__doc__ = build.__name__, build.__doc__
        _define(called, build, answer, kinds, [types.Any] * len(kinds))
        return called

    return made


def _define(name: Any, build: Callable[..., Any], answer: Any, kinds: Any, given: Any) -> None:
    def typer(*found: Any) -> Any:
        is_ours = all(isinstance(a, b) for a, b in zip(found, given, strict=True) if b != types.Any)
        return answer if is_ours else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = []
        for value, found, kind in zip(arguments, signature.args, kinds, strict=True):
            if kind is None:
                value = context.make_array(found)(context, builder, value).data
            elif kind == _numbers != found:
                value = _spread(builder, context.cast(builder, value, found, types.float64))
            else:
                value = context.cast(builder, value, found, kind)
            values.append(value)
        return build(builder, *values) or context.get_dummy_value()

    # numba counts the typer's arguments.
    names = [Parameter(f"value{k}", Parameter.POSITIONAL_OR_KEYWORD) for k in range(len(kinds))]
    typer.__signature__ = Signature(names)  # type: ignore[attr-defined]
    extending.type_callable(name)(lambda _: typer)
    extending.lower_builtin(name, *given)(lower)


def _operator(name: Any, build: Callable[..., Any], answer: Any, kind: Any = _numbers) -> None:
    for given in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        _define(name, build, answer, (kind, kind), given)


for _name, _build in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    _operator(getattr(operator, _name), getattr(ir.IRBuilder, _build), _numbers)
for _name, _sign in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="), ("eq", "==")):
    _operator(getattr(operator, _name), lambda b, x, y, s=_sign: b.fcmp_ordered(s, x, y), _flags)
_operator(operator.and_, ir.IRBuilder.and_, _flags, _flags)


@_function(_numbers, None, types.intp)
def load(builder: Any, data: Any, at: Any) -> Any:
    return builder.load(_place(builder, data, at, _NUMBERS), align=8)


@_function(types.void, None, types.intp, _numbers)
def store(builder: Any, data: Any, at: Any, values: Any) -> None:
    builder.store(values, _place(builder, data, at, _NUMBERS), align=8)


@_function(types.void, None, types.intp, _numbers)
def store_whole(builder: Any, data: Any, at: Any, values: Any) -> None:
    """Rounded towards 0, into an array of 32-bit integers."""
    builder.store(builder.fptosi(values, _WORDS), _place(builder, data, at, _WORDS), align=4)


@_function(types.void, None, types.intp, _numbers, _flags)
def store_flagged(builder: Any, data: Any, at: Any, values: Any, flags: Any) -> None:
    """The flagged lanes, end to end. It may overwrite all eight places."""
    if "+avx2" not in cpu_target.target_context.codegen().magic_tuple()[2]:
        for lane in map(_WORD, range(LANES)):
            builder.store(builder.extract_element(values, lane), builder.gep(data, [at]))
            at = builder.add(at, builder.zext(builder.extract_element(flags, lane), at.type))
        return
    fronts = ir.Constant(ir.ArrayType(_WORD, len(_FRONTS)), _FRONTS)
    table = cgutils.global_constant(builder, builder.module.get_unique_name("fronts"), fronts)
    for first in (0, _HALF):
        half = ir.Constant(ir.VectorType(_WORD, _HALF), list(range(first, first + _HALF)))
        words = builder.bitcast(builder.shuffle_vector(values, values, half), _WORDS)
        bits = builder.lshr(_bits(builder, flags), at.type(first))
        bits = builder.and_(bits, at.type((1 << _HALF) - 1))
        order = builder.gep(builder.bitcast(table, _WORDS.as_pointer()), [bits])
        moved = _call(builder, "x86.avx2.permd", words, builder.load(order, align=4))
        builder.store(moved, _place(builder, data, at, _WORDS), align=8)
        at = builder.add(at, builder.ctpop(bits))


@_function(_numbers, _numbers)
def spread(builder: Any, value: Any) -> Any:
    """A number in every lane."""
    return value


@_function(_numbers, _numbers)
def counting(builder: Any, first: Any) -> Any:
    """first, first + 1, and so on."""
    return builder.fadd(first, ir.Constant(_NUMBERS, list(map(float, range(LANES)))))


@_function(_numbers, _flags, _numbers, _numbers)
def where(builder: Any, flags: Any, yes: Any, no: Any) -> Any:
    return builder.select(flags, yes, no)


@_function(_numbers, _numbers, _numbers)
def lesser(builder: Any, first: Any, second: Any) -> Any:
    """The second, if either is NaN."""
    return _lesser(builder, first, second)


@_function(_numbers, _numbers, _numbers)
def greater(builder: Any, first: Any, second: Any) -> Any:
    """The second, if either is NaN."""
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


@_function(types.float64, _numbers)
def least(builder: Any, values: Any) -> Any:
    return _folded(builder, _lesser, values)


@_function(types.float64, _numbers)
def total(builder: Any, values: Any) -> Any:
    return _folded(builder, ir.IRBuilder.fadd, values)


@_function(types.intp, _flags)
def flagged(builder: Any, flags: Any) -> Any:
    """How many are."""
    return builder.ctpop(_bits(builder, flags))


@_function(types.intp, _flags)
def first_flagged(builder: Any, flags: Any) -> Any:
    return builder.cttz(_bits(builder, flags), cgutils.true_bit)


@intrinsic(prefer_literal=True)
def scratch(typing: Any, size: Any) -> Any:
    """An uninitialised float64 array of constant `size` on the stack. Never return it."""
    array_type = types.float64[::1]

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(array_type)(context, builder)
        data = cgutils.alloca_once(builder, ir.DoubleType(), size.literal_value)
        length, step = (context.get_constant(types.intp, n) for n in (size.literal_value, 8))
        layout = {"shape": [length], "strides": [step], "itemsize": step, "meminfo": None}
        context.populate_array(array, data=data, **layout)
        return array._getvalue()

    return array_type(size), build


root, size, floor = (
    _function(_numbers, _numbers)(lambda b, x, name=name: _call(b, f"{name}.v{LANES}f64", x))
    for name in ("sqrt", "fabs", "floor")
)


def _call(builder: Any, name: str, *values: Any) -> Any:
    kind = ir.FunctionType(values[0].type, [value.type for value in values])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), values
    )


def _place(builder: Any, data: Any, at: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(data, [at]), kind.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(_NUMBERS, None), value, _WORD(0))
    return builder.shuffle_vector(first, first, ir.Constant(_WORDS, None))


def _bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))


def _folded(builder: Any, combine: Callable[..., Any], values: Any) -> Any:
    for reach in (4, 2, 1):
        partners = ir.Constant(_WORDS, [lane ^ reach for lane in range(LANES)])
        values = combine(builder, builder.shuffle_vector(values, values, partners), values)
    return builder.extract_element(values, _WORD(0))


def _lesser(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", first, second), first, second)
