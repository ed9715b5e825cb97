"""What the clustering kernels need from LLVM and numba does not offer."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import make_array, populate_array

LANES = 8


@intrinsic(prefer_literal=True)
def scratch(typing: Any, size: Any) -> Any:
    """An uninitialised float64 array of constant `size` on the stack. Never return it."""
    array_type = types.float64[::1]

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = make_array(array_type)(context, builder)
        data = cgutils.alloca_once(
            builder, context.get_data_type(types.float64), size.literal_value
        )
        length, step = (context.get_constant(types.intp, n) for n in (size.literal_value, 8))
        populate_array(array, data, shape=[length], strides=[step], itemsize=step, meminfo=None)
        return array._getvalue()

    return array_type(size), build


@intrinsic
def eight_squares(typing: Any, values: Any, row: Any, panels: Any, panel: Any, out: Any) -> Any:
    """Squared distances from ``values[row]`` to the 8 columns of ``panels[panel]``.

    They go to ``out[8 * panel:]``. `panels` is (any, p, 8) and all arrays are C-ordered. Each
    sum runs over the p coordinates in order and without fused steps, so it is R's to the bit.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        points, centres, sums = (
            make_array(signature.args[n])(context, builder, arguments[n]) for n in (0, 2, 4)
        )
        row, panel = (
            context.cast(builder, arguments[n], signature.args[n], types.intp) for n in (1, 3)
        )
        width = builder.extract_value(points.shape, 1)
        vector = ir.VectorType(ir.DoubleType(), LANES)
        zeros = ir.Constant(vector, None)
        everywhere = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)

        def lanes(array: Any, index: Any) -> Any:
            first = builder.gep(array.data, [builder.mul(index, index.type(LANES))])
            return builder.bitcast(first, vector.as_pointer())

        point = builder.gep(points.data, [builder.mul(row, width)])
        total = cgutils.alloca_once(builder, vector)
        builder.store(zeros, total)
        with cgutils.for_range(builder, width) as loop:
            value = builder.load(builder.gep(point, [loop.index]))
            spread = builder.insert_element(zeros, value, ir.IntType(32)(0))
            spread = builder.shuffle_vector(spread, zeros, everywhere)
            at = builder.add(builder.mul(panel, width), loop.index)
            step = builder.fsub(spread, builder.load(lanes(centres, at), align=8))
            builder.store(builder.fadd(builder.load(total), builder.fmul(step, step)), total)
        builder.store(builder.load(total), lanes(sums, panel), align=8)
        return context.get_dummy_value()

    return types.void(values, row, panels, panel, out), build
