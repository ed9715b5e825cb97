"""Colours made from numbers, with R's own codes."""

from __future__ import annotations

import colorsys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from pykit.base.styles.colors import channels
from pykit.core.errors import InputError

_DIVERGING = ("BrBG", "PiYG", "PRGn", "PuOr", "RdBu", "RdGy", "RdYlBu", "RdYlGn", "Spectral")
_QUALITATIVE = ("Accent", "Dark2", "Paired", "Pastel1", "Pastel2", "Set1", "Set2", "Set3")


def rgb(red: Any, green: Any, blue: Any, alpha: Any = None, *, most: float = 1) -> Any:
    """Codes such as "#FF8000", from intensities between 0 and `most`."""
    given = [red, green, blue] + ([] if alpha is None else [alpha])
    count = max(map(np.size, given)) if all(map(np.size, given)) else 0
    parts = np.array([np.resize(np.asarray(part, float), count) for part in given]).T
    if not ((parts >= 0) & (parts <= most + 1e-9)).all():
        raise InputError(f"the intensities of a colour must be between 0 and {most}")
    parts = parts if most == 255 else 255 * (parts / most) + 0.5
    codes = ["#" + bytes(row.tolist()).hex().upper() for row in parts.astype(int)]
    return codes[0] if count == 1 else np.array(codes, object)


def gray(level: Any, alpha: Any = None) -> Any:
    """Greys, from black at 0 to white at 1."""
    return rgb(level, level, level, alpha)


def hsv(h: Any = 1, s: Any = 1, v: Any = 1, alpha: Any = None) -> Any:
    """Colours by hue, saturation and value."""
    rows = zip(*np.broadcast_arrays(*map(np.atleast_1d, (h, s, v))), strict=True)
    parts = np.reshape([colorsys.hsv_to_rgb(*row) for row in rows], (-1, 3))
    return rgb(parts[:, 0], parts[:, 1], parts[:, 2], alpha)


def _runs(alpha: Any, *runs: tuple[int, Any, Any, Any], skip: int | None = None) -> Any:
    """Each run is a count, and the ends of its hues, saturations and values."""
    parts = np.hstack(
        [
            [np.linspace(np.ravel(e)[0], np.ravel(e)[-1], max(n, 0)) for e in ends]
            for n, *ends in runs
        ]
    )
    h, s, v = parts if skip is None else np.delete(parts, skip, axis=1)
    return hsv(h, s, v, alpha)


def rainbow(
    n: Any, s: Any = 1, v: Any = 1, start: float = 0, end: float | None = None, alpha: Any = None
) -> Any:
    """`n` hues, evenly spaced."""
    n = int(np.ravel(n)[0])
    end = max(1, n - 1) / max(n, 1) if end is None else end
    return hsv(np.linspace(start, end + (start > end), n) % 1, s, v, alpha)


def heat_colors(n: float, alpha: Any = None) -> Any:
    """From red through yellow towards white."""
    pale = int(n) // 4
    edge = 1 / (2 * max(pale, 1))
    return _runs(alpha, (int(n) - pale, (0, 1 / 6), 1, 1), (pale, 1 / 6, (1 - edge, edge), 1))


def terrain_colors(n: float, alpha: Any = None) -> Any:
    """From green through sand to white."""
    low = int(n) // 2
    lower = (low, (4 / 12, 2 / 12), 1, (0.65, 0.9))
    return _runs(alpha, lower, (int(n) - low + 1, (2 / 12, 0), (1, 0), (0.9, 0.95)), skip=low)


def topo_colors(n: float, alpha: Any = None) -> Any:
    """From blue through green to yellow."""
    third = int(n) // 3
    sea = (int(n) - 2 * third, (43 / 60, 31 / 60), 1, 1)
    land = (third, (23 / 60, 11 / 60), 1, 1)
    return _runs(alpha, sea, land, (third, (10 / 60, 6 / 60), (1, 0.3), 1))


def cm_colors(n: float, alpha: Any = None) -> Any:
    """From cyan through white to magenta."""
    half, even = int(n) // 2, int(n) % 2 == 0
    cyan = (half + 1 - even, 6 / 12, (0.5, 0.5 / half if even and half else 0), 1)
    return _runs(alpha, cyan, (half + 1, 10 / 12, (0, 0.5), 1), skip=cyan[0])


def gray_colors(
    n: float, start: float = 0.3, end: float = 0.9, gamma: float = 2.2, alpha: Any = None
) -> Any:
    """Greys that look evenly spaced."""
    return gray(np.linspace(start**gamma, end**gamma, int(n)) ** (1 / gamma), alpha)


def color_ramp(colors: Any) -> Callable[[float], Any]:
    """A function that gives any number of colours, from the first of `colors` to the last."""
    stops = channels(colors)[:, :3] / 255

    def ramp(n: float) -> Any:
        knots, at = np.linspace(0, 1, len(stops)), np.linspace(0, 1, int(n))
        left = np.clip(np.searchsorted(knots, at, "right") - 1, 0, len(stops) - 1)
        right = np.minimum(left + 1, len(stops) - 1)
        share = (at - knots[left]) / np.where(right > left, knots[right] - knots[left], 1)
        mixed = stops[left] + (stops[right] - stops[left]) * share[:, None]
        red, green, blue = np.clip(mixed, 0, 1).T * 255
        return rgb(red, green, blue, most=255)

    return ramp


def fade(colors: Any, alpha: float = 1) -> Any:
    """These colours with their opacity multiplied by `alpha`."""
    red, green, blue, opacity = channels(colors).T / 255
    return rgb(red, green, blue, np.minimum(opacity * alpha, 1))


def brewer_kind(name: Any) -> str | None:
    """ColorBrewer's type of a palette that is not sequential."""
    return "div" if name in _DIVERGING else "qual" if name in _QUALITATIVE else None


def brewer(n: float, name: str) -> np.ndarray:
    """A ColorBrewer palette of `n` colours, or as near to `n` as it comes."""
    from mizani.palettes import brewer_pal

    with warnings.catch_warnings(action="ignore"):
        found = brewer_pal(brewer_kind(name) or "seq", name)(max(int(n), 3))  # type: ignore[arg-type]
    return np.array([code for code in found if code], object)


def shades(n: float, name: str = "viridis") -> list[str]:
    """`n` colours along one of matplotlib's colour maps."""
    from matplotlib import colormaps

    return list(np.ravel(rgb(*colormaps[name](np.linspace(0, 1, int(n)))[:, :3].T)))
