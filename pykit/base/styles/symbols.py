"""R's plotting symbols and line types."""

from __future__ import annotations

from typing import Any

import pandas as pd

from pykit.base.styles.colors import each

# By number. Those up to 14 are hollow, and those from 21 are filled with a second colour.
_MARKERS = "so^+xDvX*PhH8p<so^DooosD^v"
FIRST_SOLID, FIRST_BORDERED = 15, 21
_LINE_NAMES = ("blank", "solid", "dashed", "dotted", "dotdash", "longdash", "twodash")
_LINES = ("none", "-", "--", ":", "-.", (0, (7, 3)), (0, (2, 2, 6, 2)))


def marker_of(symbol: Any) -> tuple[str, int]:
    """Matplotlib's marker for one of R's symbols, and the symbol's number."""
    if pd.isna(symbol) or symbol == "":
        return "none", 0
    number = ord(symbol[0]) if isinstance(symbol, str) else int(symbol)
    if number < len(_MARKERS):
        return _MARKERS[number], number
    if chr(number).isascii() and chr(number).isalnum():
        return rf"$\mathrm{{{chr(number)}}}$", FIRST_SOLID
    return {"+": "+", "*": "*", "-": "_", "|": "|", " ": "none"}.get(chr(number), "."), FIRST_SOLID


def _line_style(kind: Any) -> Any:
    if pd.isna(kind):
        return "none"
    if not isinstance(kind, str):
        return _LINES[(int(kind) - 1) % 6 + 1 if kind else 0]
    if kind in _LINE_NAMES:
        return _LINES[_LINE_NAMES.index(kind)]
    return kind if kind in _LINES else (0, tuple(int(digit, 16) for digit in kind))


def line_styles(kinds: Any) -> Any:
    """Matplotlib's line styles for R's line types: numbers, names or patterns such as "44"."""
    if isinstance(kinds, tuple):
        return kinds
    return list(map(line_styles, kinds)) if isinstance(kinds, list) else each(_line_style, kinds)
