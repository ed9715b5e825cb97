"""Arithmetic and rounding, as R does them."""

from __future__ import annotations

import functools
import operator
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.values import flat, floats, in_step, is_one, like, numbers, sort_of

_SIGNS: dict[str, Any] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.float_power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_OF_WHOLE = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_DIGITS = 15
LARGEST_INTEGER = 2**31 - 1


def calculate(a: Any, sign: str, b: Any) -> Any:
    """``a + b`` and its kin for any two values: by position, with the shorter one recycled."""
    if isinstance(a, (float, int)) and isinstance(b, (float, int)):
        return _SIGNS[sign](float(a), b)
    (left, right), shape = in_step(a, b)
    read = numbers if sign in "+-*" else floats
    return like(_SIGNS[sign](read(left), read(right)), shape)


def multiply_integers(a: Any, b: Any) -> Any:
    """``a * b``, which is NA beyond 2³¹ − 1 if both are R's integers."""
    return _of_integers(a, "*", b)


def add_integers(a: Any, b: Any) -> Any:
    """``a + b``, which is NA beyond 2³¹ − 1 if both are R's integers."""
    return _of_integers(a, "+", b)


def subtract_integers(a: Any, b: Any) -> Any:
    """``a - b``, which is NA beyond 2³¹ − 1 if both are R's integers."""
    return _of_integers(a, "-", b)


def _of_integers(a: Any, sign: str, b: Any) -> Any:
    if isinstance(a, (int, np.integer)) and isinstance(b, (int, np.integer)):
        found = _OF_WHOLE[sign](int(a), int(b))
        return np.int64(found) if abs(found) <= LARGEST_INTEGER else _overflowed(float(found), a, b)
    return _overflowed(calculate(a, sign, b), a, b)


def cumsum_integers(x: Any) -> Any:
    """Running sums, which for R's integers are NA from the first beyond 2³¹ − 1."""
    return _overflowed(accumulate(x, np.add), x, onward=True)


def are_integers(values: np.ndarray) -> bool:
    """New data may have made a column of integers one of other numbers."""
    return not ((values % 1 > 0) | (np.abs(values) > LARGEST_INTEGER)).any()


def _overflowed(result: Any, *operands: Any, onward: bool = False) -> Any:
    beyond = np.abs(flat(result)) > LARGEST_INTEGER
    if not (beyond.any() and all(are_integers(numbers(x)) for x in operands)):
        return result
    warnings.warn("NAs produced by integer overflow", stacklevel=3 if onward else 4)
    beyond = np.logical_or.accumulate(beyond) if onward else beyond
    return like(np.where(beyond, np.nan, flat(result)), result)


def _by_column(x: pd.DataFrame, change: Callable[[Any], Any]) -> pd.DataFrame:
    columns = {at: change(column.array) for at, (_, column) in enumerate(x.items())}
    return pd.DataFrame(columns, x.index).set_axis(x.columns, axis=1)


def round(x: Any, digits: Any = 0) -> Any:
    """To the nearer number with so many decimals, as R judges it; a tie goes to the even one."""
    if isinstance(x, pd.DataFrame):
        return _by_column(x, lambda column: round(column, digits))
    (values, places), shape = in_step(x, digits)
    if values.dtype.kind in "iu" and (places >= 0).all():
        return like(values.copy(), shape)
    return like(_rounded(floats(values), np.floor(floats(places) + 0.5)), shape)


def _rounded(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        size, scale = np.abs(values), 10.0**places
        steps = np.floor(size * scale)
        down, up = steps / scale, np.ceil(size * scale) / scale
        below, above = size - down, up - size
        nearer = np.where((below < above) | ((below == above) & (steps % 2 == 0)), down, up)
        exact = places + (np.frexp(size)[1] - 0.5) * np.log10(2) > _DIGITS
        return np.where(exact | np.isinf(values), values, np.sign(values) * nearer) + 0.0


def signif(x: Any, digits: Any = 6) -> Any:
    """Rounded to so many significant digits."""
    if isinstance(x, pd.DataFrame):
        return _by_column(x, lambda column: signif(column, digits))
    (values, places), shape = in_step(x, digits)
    values = floats(values)
    with np.errstate(all="ignore"):
        shift = np.maximum(floats(places), 1) - 1 - np.floor(np.log10(np.abs(values)))
        scale = 10.0 ** np.abs(shift)
        near = np.where(shift > 0, np.rint(values * scale) / scale, np.rint(values / scale) * scale)
    return like(np.where(np.isfinite(near), near, values), shape)


def accumulate(x: Any, step: np.ufunc) -> Any:
    """The running sums, products or extremes of any vector. All are NA from its first NA on."""
    if isinstance(x, pd.DataFrame):
        return _by_column(x, lambda column: accumulate(column, step))
    values = floats(x) if step is np.multiply else numbers(x)
    # R keeps the running value in extended precision.
    exact = np.longdouble if values.dtype.kind == "f" else None
    values = step.accumulate(values, dtype=exact).astype(values.dtype)
    return like(values, x) if is_one(x) or isinstance(x, pd.Series) else values


def _extremes(values: tuple[Any, ...], choose: np.ufunc) -> Any:
    parts, shape = in_step(*values)
    return like(functools.reduce(choose, map(numbers, parts)).copy(), shape)


def pmin(*values: Any, na_rm: bool = False) -> Any:
    """The least of these vectors at each position."""
    return _extremes(values, np.fmin if na_rm else np.minimum)


def pmax(*values: Any, na_rm: bool = False) -> Any:
    """The greatest of these vectors at each position."""
    return _extremes(values, np.fmax if na_rm else np.maximum)


def diff(x: Any, lag: Any = 1, differences: Any = 1) -> Any:
    """The differences between elements, or a matrix's rows, that are `lag` apart."""
    lag = int(lag)
    if getattr(x, "ndim", 0) == 2:
        values = floats(x).reshape(x.shape, order="F")
    else:
        values = flat(x) if sort_of(flat(x)) == "time" else numbers(x)
    for _ in range(int(differences)):
        values = values[lag:] - values[:-lag]
    if isinstance(x, pd.Series | pd.DataFrame):
        return like(values if x.ndim == 1 else flat(values), x.iloc[lag * int(differences) :])
    return values


def choose(n: Any, k: Any) -> Any:
    """Binomial coefficients, for any real `n`."""
    from scipy import special

    (top, count), shape = in_step(n, k)
    top, count = floats(top), np.round(floats(count))
    mirrored = (-1) ** count * special.binom(count - top - 1, count)
    found = np.where(count < 0, 0, np.where(top < 0, mirrored, special.binom(top, count)))
    return like(np.where(top == np.round(top), np.round(found), found), shape)
