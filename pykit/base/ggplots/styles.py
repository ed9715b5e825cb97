"""Values for plotnine's mappings and scales."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import pandas as pd

from pykit.base.styles.colors import each
from pykit.base.styles.symbols import marker_of
from pykit.base.text.elements import texts_of
from pykit.base.values import flat, names_of


def column(name: str) -> Any:
    """For ``aes``: the column of this name, which plotnine then never reads as an expression."""
    from plotnine import stage

    return stage(f"Q({str(name)!r})")


def markers(symbols: Any) -> Any:
    """Matplotlib's markers for R's symbols, by number or by name."""
    names = {"square": 15, "circle": 16, "triangle": 17, "diamond": 18, "plus": 3, "cross": 4}

    def marker(symbol: Any) -> str:
        if isinstance(symbol, str) and len(symbol) > 1:
            symbol = int(symbol) if symbol.isdigit() else names.get(symbol.split()[0], 16)
        return "" if pd.isna(symbol) else marker_of(symbol)[0]

    return each(marker, symbols)


def by_level(values: Any, convert: Callable[[Any], Any] = list) -> Any:
    """The values of a manual scale: a dict if they have names, and otherwise a list."""
    converted = convert([values] if pd.api.types.is_scalar(values) else values)
    names = names_of(values)
    return converted if names is None else dict(zip(names, converted, strict=True))


def tick_labels(label: Callable[..., Any], **options: Any) -> Callable[[Any], list[str]]:
    """For a scale's `labels`: a function of a vector of breaks, whose result is made text."""
    return lambda breaks: [text or "" for text in texts_of(label(flat(list(breaks)), **options))]


def limited(axis: str, limits: Any) -> Any:
    """A continuous scale that drops what is beyond `limits`, and runs backward if they fall."""
    import plotnine

    first, last = map(float, limits)
    scale = getattr(plotnine, f"scale_{axis}_{'reverse' if first > last else 'continuous'}")
    return scale(limits=tuple(None if pd.isna(end) else end for end in (first, last)))
