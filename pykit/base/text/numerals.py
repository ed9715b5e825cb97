"""Numbers and other single values as text, in R's layout."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

SETTINGS = {"digits": 7, "scipen": 0}
FULL_DIGITS = 15


def options(*, digits: int | None = None, scipen: int | None = None) -> None:
    """Set the significant digits of `cat` and `format`, and the bias against exponents."""
    given = {"digits": digits, "scipen": scipen}
    SETTINGS.update({name: int(value) for name, value in given.items() if value is not None})


def numerals(
    values: Iterable[float], digits: int, *, decimals: int = 0, scipen: int | None = None
) -> list[str]:
    """Numbers in one layout: the fewest digits that show each to `digits`, unpadded.

    Fixed notation is used unless it is wider than an exponent, and then has at least `decimals`.
    """
    values = [float(value) for value in values]
    needs = [_needs(value, digits) for value in values if math.isfinite(value)] or [(0, 1, 0)]
    after = max(max(count - power - 1, 0) for _, count, power in needs)
    fixed = max(sign + max(power, 0) + 1 for sign, _, power in needs) + after + (after > 0)
    mantissa = max(count for _, count, _ in needs) - 1
    exponent = 5 if max(abs(power) for _, _, power in needs) >= 100 else 4
    scientific = max(sign for sign, _, _ in needs) + 1 + mantissa + (mantissa > 0) + exponent
    is_fixed = fixed <= scientific + (SETTINGS["scipen"] if scipen is None else scipen)
    layout = f".{max(after, decimals)}f" if is_fixed else f".{mantissa}e"
    return [
        format(value + 0.0, layout) if math.isfinite(value) else special(value) for value in values
    ]


def _needs(value: float, digits: int) -> tuple[int, int, int]:
    """Whether it has a sign, its significant digits, and its power of ten."""
    mantissa, _, power = f"{abs(value):.{max(digits, 1) - 1}e}".partition("e")
    return int(value < 0), max(len(mantissa.replace(".", "").rstrip("0")), 1), int(power)


def special(value: float) -> str:
    return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"


def text_of(value: Any, digits: int = FULL_DIGITS) -> str | None:
    """One value as text; None if it is missing."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, np.integer) or (isinstance(value, int) and value % 100_000):
        return str(value)
    if value is None or pd.isna(value):
        return None
    if isinstance(value, pd.Timedelta):
        value = value / pd.Timedelta(days=1)
    if isinstance(value, int | float | np.floating):
        return numerals([float(value)], digits)[0]
    if isinstance(value, pd.Timestamp | np.datetime64):
        return str(pd.Timestamp(value).tz_localize(None).floor("s")).removesuffix(" 00:00:00")
    return str(value)
