"""Column sums in x86's extended precision, with the bits of NumPy's long double and of R.

NumPy stores every term and partial sum in that format, which takes several times as long.
"""

from __future__ import annotations

import platform
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.datamodel import models, register_default

from pykit.core.threads import kernel
from pykit.core.threads.lanes import intrinsic

AVAILABLE = np.finfo(np.longdouble).nmant == 63 and platform.machine() == "x86_64"
# Rows at a time, which stay in the cache while each group of columns passes over them.
_BLOCK = 256


class _X87(ir.Type):
    def _to_string(self) -> str:
        return "x86_fp80"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _X87)

    def __hash__(self) -> int:
        return hash(_X87)


class _Extended(types.Type):
    pass


@register_default(_Extended)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _X87())


_EXTENDED = _Extended("extended")


@intrinsic
def _plus(typing: Any, total: Any, term: Any) -> Any:
    """The extended sum of a double, or an extended number, and a double."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(*(builder.fpext(number, _X87()) for number in arguments))

    return _EXTENDED(total, types.float64), build


@intrinsic
def _rounded(typing: Any, total: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fptrunc(arguments[0], ir.DoubleType())

    return types.float64(total), build


@kernel
def add_columns(terms: np.ndarray, sums: np.ndarray) -> None:
    """Add the rows to `sums`, which is (p, 2) and holds each as two doubles.

    Four columns are added at once, since each addition waits for the one before.
    """
    last = terms.shape[1] - 1
    for start in range(0, len(terms), _BLOCK):
        for first in range(0, last + 1, 4):
            i, j, k, m = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
            a, b = _plus(sums[i, 0], sums[i, 1]), _plus(sums[j, 0], sums[j, 1])
            c, d = _plus(sums[k, 0], sums[k, 1]), _plus(sums[m, 0], sums[m, 1])
            for row in range(start, min(start + _BLOCK, len(terms))):
                a, b = _plus(a, terms[row, i]), _plus(b, terms[row, j])
                c, d = _plus(c, terms[row, k]), _plus(d, terms[row, m])
            for column, total in ((i, a), (j, b), (k, c), (m, d)):
                sums[column, 0] = _rounded(total)
                sums[column, 1] = _rounded(_plus(total, -sums[column, 0]))
