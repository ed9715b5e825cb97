"""What the clustering kernels need from LLVM and numba does not offer.

With plain loops in their place, Lloyd's k-means and PAM take 1.8 times the CPU time and
silhouettes 1.4 times, and Lloyd's misses its target in docs/performance.md.

The vector code takes C-ordered float64 arrays and checks no bounds. Each sum runs over the
coordinates in order and without fused steps, so that it is R's to the bit. LLVM narrows the
vectors to what the processor has.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

# Untyped, because numba's annotation wrongly asks callers for the first argument, `typing`.
intrinsic: Any = extending.intrinsic

LANES = 8
# Four vectors of sums at a time keep the adders busy.
RUN = 4 * LANES

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_POSITIONS = ir.VectorType(ir.IntType(32), LANES)
_ZEROS, _ONES = ir.Constant(_VECTOR, None), ir.Constant(_VECTOR, [1.0] * LANES)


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


@intrinsic
def eight_squares(typing: Any, values: Any, row: Any, panels: Any, panel: Any, out: Any) -> Any:
    """Squared distances from ``values[row]`` to the 8 columns of ``panels[panel]``.

    `panels` is (any, p, 8), and the answers go to ``out[8 * panel:]``.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, row, panels, panel, out = _unpacked(context, builder, signature, arguments)
        width, first = builder.extract_value(values.shape, 1), builder.mul(panel, panel.type(LANES))
        point = builder.gep(values.data, [builder.mul(row, width)])
        others = builder.gep(panels.data, [builder.mul(first, width)])
        (total,) = _sums(builder, point, row.type(1), others, row.type(LANES), width, 1, _square)
        builder.store(total, _lanes(builder, out.data, first), align=8)
        return context.get_dummy_value()

    return types.void(values, types.intp, panels, types.intp, out), build


@intrinsic
def two_least(typing: Any, squares: Any, panel: Any) -> Any:
    """(position, value, position, value) of the least two of ``squares[8 * panel:][:8]``.

    The first wins a tie, and NaN counts as infinity. No step branches on the values.
    """
    answer = types.Tuple([types.intp, types.float64] * 2)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        squares, panel = _unpacked(context, builder, signature, arguments)
        first = builder.mul(panel, panel.type(LANES))
        left = builder.load(_lanes(builder, squares.data, first), align=8)
        endless, bits, found = ir.Constant(_VECTOR, [float("inf")] * LANES), ir.IntType(LANES), []
        left = _lesser(builder, left, endless)
        for _ in range(2):
            least = left
            for reach in (4, 2, 1):
                partners = ir.Constant(_POSITIONS, [lane ^ reach for lane in range(LANES)])
                least = _lesser(builder, builder.shuffle_vector(least, least, partners), least)
            equal = builder.fcmp_ordered("==", left, least)
            flags = builder.bitcast(equal, bits)
            lane = builder.zext(builder.cttz(flags, cgutils.true_bit), panel.type)
            found += [builder.add(first, lane), builder.extract_element(least, bits(0))]
            taken = builder.bitcast(builder.and_(flags, builder.neg(flags)), equal.type)
            left = builder.select(taken, endless, left)
        return context.make_tuple(builder, answer, found)

    return answer(squares, types.intp), build


@intrinsic(prefer_literal=True)
def run_of_distances(
    typing: Any, origin: Any, row: Any, columns: Any, start: Any, out: Any, euclidean: Any
) -> Any:
    """Distances from ``origin[:, row]`` to ``columns[:, start:start + RUN]``, into `out`.

    `euclidean` is a constant: True, or False for Manhattan distance.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        *run, _ = _unpacked(context, builder, signature, arguments)
        if euclidean.literal_value:
            _run(builder, run, _square, lambda total: _each(builder, "sqrt", total))
        else:
            _run(builder, run, _absolute, lambda total: total)
        return context.get_dummy_value()

    return types.void(origin, types.intp, columns, types.intp, out, euclidean), build


@intrinsic
def run_of_gower(
    typing: Any, origin: Any, row: Any, columns: Any, start: Any, out: Any, weights: Any, whole: Any
) -> Any:
    """The same for Gower's distance with no gaps. `whole` is the sum of the columns' `weights`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        *run, weights, whole = _unpacked(context, builder, signature, arguments)

        def term(builder: Any, gap: Any, column: Any) -> Any:
            weight = _spread(builder, builder.load(builder.gep(weights.data, [column])))
            size = _absolute(builder, gap, column)
            return builder.fmul(weight, _lesser(builder, size, _ONES))

        _run(builder, run, term, lambda total: builder.fdiv(total, _spread(builder, whole)))
        return context.get_dummy_value()

    return types.void(origin, types.intp, columns, types.intp, out, weights, types.float64), build


def _run(builder: Any, arguments: list[Any], term: Any, finish: Any) -> None:
    origin, row, columns, start, out = arguments
    width, stride = cgutils.unpack_tuple(builder, columns.shape)
    point, step = builder.gep(origin.data, [row]), builder.extract_value(origin.shape, 1)
    others = builder.gep(columns.data, [start])
    totals = _sums(builder, point, step, others, stride, width, RUN // LANES, term)
    for number, total in enumerate(totals):
        builder.store(finish(total), _lanes(builder, out.data, row.type(number * LANES)), align=8)


def _sums(
    builder: Any, point: Any, step: Any, others: Any, stride: Any, width: Any, count: int, term: Any
) -> list[Any]:
    """`count` vectors of summed terms. Coordinates lie `step` and `stride` apart."""
    totals = [cgutils.alloca_once_value(builder, _ZEROS) for _ in range(count)]
    with cgutils.for_range(builder, width) as loop:
        value = _spread(builder, builder.load(builder.gep(point, [builder.mul(loop.index, step)])))
        line = builder.gep(others, [builder.mul(loop.index, stride)])
        for number, total in enumerate(totals):
            theirs = builder.load(_lanes(builder, line, width.type(number * LANES)), align=8)
            added = term(builder, builder.fsub(value, theirs), loop.index)
            builder.store(builder.fadd(builder.load(total), added), total)
    return [builder.load(total) for total in totals]


def _square(builder: Any, gap: Any, column: Any) -> Any:
    return builder.fmul(gap, gap)


def _absolute(builder: Any, gap: Any, column: Any) -> Any:
    return _each(builder, "fabs", gap)


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_ZEROS, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, _ZEROS, ir.Constant(_POSITIONS, None))


def _unpacked(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    return [
        context.make_array(kind)(context, builder, value)
        if isinstance(kind, types.Array)
        else value
        for kind, value in zip(signature.args, arguments, strict=True)
    ]


def _lanes(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _VECTOR.as_pointer())


def _lesser(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", first, second), first, second)


def _each(builder: Any, name: str, vector: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, [vector])
