"""Colours by name, by number in the palette, and as codes."""

from __future__ import annotations

import functools
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.values import flat, sort_of
from pykit.base.vectors.conversions import as_numeric
from pykit.core.errors import InputError

DEFAULT_PALETTE = (
    "black",
    "#DF536B",
    "#61D04F",
    "#2297E6",
    "#28E2E5",
    "#CD0BBC",
    "#F5C710",
    "gray62",
)
# Matplotlib lacks these names, or means something much darker by them.
_NOT_IN_MATPLOTLIB = re.compile(r"\d|^(gr[ae]y|navyblue|violetred|lightslateblue|lightgoldenrod)$")
_palette = list(DEFAULT_PALETTE)


@functools.cache
def _codes() -> dict[str, str]:
    """The X11 colours. A line of the file has a name, its code, and those of its four shades."""
    codes = {"transparent": "FFFFFF00"}
    for line in Path(__file__).with_name("x11.txt").read_text(encoding="ascii").splitlines():
        name, *shades = line.split()
        codes |= {f"{name}{at or ''}": shade for at, shade in enumerate(shades)}
        if name in ("gray", "grey"):
            codes |= {
                f"{name}{share}": f"{int(share * 2.55 + 0.5):02X}" * 3 for share in range(101)
            }
    return codes


def color_names() -> np.ndarray:
    """The names of all R's colours, in its order."""
    return np.array([name for name in _codes() if name != "transparent"], object)


def palette(values: Any = None) -> np.ndarray:
    """The colours that numbers stand for, until now. With `values`, or "default", it sets them."""
    before = np.array(_palette, object)
    if values is not None:
        is_default = isinstance(values, str) and values in ("default", "R4")
        _palette[:] = DEFAULT_PALETTE if is_default else np.ravel(values)
    return before


def _spelled(colour: Any) -> str:
    """One colour as a name or a code, without its "#"."""
    if pd.isna(colour) or colour in ("NA", "none"):
        return "transparent"
    if not isinstance(colour, str) or re.fullmatch(r"\d+(\.\d*)?", colour):
        number = int(float(colour))
        return _spelled(_palette[(number - 1) % len(_palette)]) if number > 0 else "transparent"
    if re.fullmatch(r"#([0-9a-fA-F]{3,4}){1,2}", colour) and len(colour) != 8:
        return "".join(2 * digit for digit in colour[1:]) if len(colour) < 6 else colour[1:]
    if (name := colour.lower().replace(" ", "")) not in _codes():
        raise InputError(f"{colour!r} is not the name of a colour")
    return name


def _for_matplotlib(colour: Any) -> str:
    spelled = _spelled(colour)
    if spelled == "transparent":
        return "none"
    if spelled in _codes() and not _NOT_IN_MATPLOTLIB.search(spelled):
        return spelled
    return "#" + _codes().get(spelled, spelled)


def coded(values: Any) -> np.ndarray:
    """A vector's elements, with a factor's as the numbers of their levels."""
    found = flat(values)
    return as_numeric(found) if sort_of(found) in ("factor", "logical") else np.asarray(found)


def each(convert: Any, values: Any) -> Any:
    """`convert` of one value, or a list of it for the elements of a vector."""
    if np.isscalar(values) or values is None or values is pd.NA:
        return convert(values)
    codes, distinct = pd.factorize(coded(values), use_na_sentinel=False)
    converted = [convert(value) for value in distinct]
    return [converted[code] for code in codes]


def colors(values: Any) -> Any:
    """Matplotlib's colours for R's: names, numbers in the palette, or a factor's levels."""
    return each(_for_matplotlib, values)


def channels(values: Any) -> np.ndarray:
    """A row of red, green, blue and opacity for each colour, from 0 to 255."""
    spelled = each(_spelled, coded(values))
    codes = [_codes().get(name, name).ljust(8, "F") for name in spelled]
    return np.array([list(bytes.fromhex(code)) for code in codes], float).reshape(-1, 4)
