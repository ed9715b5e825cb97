"""Numbers written for people, as the package scales writes them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pykit.base.text.elements import shaped_like
from pykit.base.values import floats


def _accuracy(values: np.ndarray) -> float:
    """Enough decimals to tell the two nearest values apart."""
    distinct = np.unique(values[np.isfinite(values)])
    if len(distinct) < 2 or (gap := np.diff(distinct).min()) < 1.5e-8:
        return 1
    step = 10.0 ** (math.floor(math.log10(gap)) - 1)
    return min(step if (np.round(distinct / step) % 10).any() else 10 * step, 1)


def number_label(
    x: Any,
    accuracy: float | None = None,
    scale: float = 1,
    prefix: str = "",
    suffix: str = "",
    big_mark: str = " ",
) -> Any:
    """Numbers times `scale`, rounded to multiples of `accuracy`, with their thousands marked."""
    values = floats(x)
    step = accuracy or _accuracy(values * scale)
    decimals = max(-math.floor(math.log10(step)), 0)

    def label(value: float) -> str | None:
        if not math.isfinite(value):
            return None if math.isnan(value) else "Inf" if value > 0 else "-Inf"
        digits = f"{abs(value):,.{decimals}f}".replace(",", big_mark)
        return f"{'-' * bool(value < 0)}{prefix}{digits}{suffix}"

    return shaped_like(x, [label(v) for v in np.round(values / (step / scale)) * step])


def percent_label(
    x: Any, accuracy: float | None = None, scale: float = 100, prefix: str = "", suffix: str = "%"
) -> Any:
    """Shares as percentages: 0.25 is "25%"."""
    return number_label(x, accuracy, scale, prefix, suffix)


def comma_label(
    x: Any, accuracy: float | None = None, scale: float = 1, prefix: str = "", suffix: str = ""
) -> Any:
    """Numbers with commas between their thousands."""
    return number_label(x, accuracy, scale, prefix, suffix, big_mark=",")


def dollar_label(
    x: Any, accuracy: float | None = None, scale: float = 1, prefix: str = "$", suffix: str = ""
) -> Any:
    """Sums of money, with cents if any has them and none is large."""
    amounts = floats(x) * scale
    amounts = amounts[np.isfinite(amounts)]
    has_cents = (amounts % 1).any() and np.abs(amounts).max() < 100_000
    return number_label(
        x, accuracy or (0.01 if has_cents else 1), scale, prefix, suffix, big_mark=","
    )


def rescale(x: Any, to: Any = (0, 1), from_: Any = None) -> Any:
    """Numbers moved from their own range to the range `to`."""
    values, (low, high) = floats(x), floats(to)
    known = values[np.isfinite(values)] if from_ is None else floats(from_)
    start, end = (
        (known[0], known[1])
        if from_ is not None
        else (known.min(initial=np.inf), known.max(initial=-np.inf))
    )
    shares = (values - start) / (end - start) if end != start else values * 0 + 0.5
    return shaped_like(x, list(low + shares * (high - low)), kind=float)
