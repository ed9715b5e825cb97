"""What the clustering kernels need from LLVM and numba does not offer."""

from __future__ import annotations

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import make_array, populate_array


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
