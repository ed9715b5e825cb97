"""Histograms with R's breaks."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.graphics.bars import bar_style, mosaicplot
from pykit.base.graphics.pages import plotting
from pykit.base.graphics.series import name_of, numbers, recycled, texts
from pykit.base.styles.palettes import gray_colors
from pykit.base.tables.counting import table
from pykit.base.values import is_factor
from pykit.core import pretty as rounding
from pykit.core.arguments import one_of
from pykit.core.errors import InputError

_FUZZ = 1e-7
_MOST_BINS = 10**6


def pretty(x: Any, n: float = 5) -> np.ndarray:
    """About `n` + 1 evenly spaced round numbers that cover `x`."""
    values = numbers(x)
    values = values[np.isfinite(values)]
    return (
        rounding.pretty(values.min(), values.max(), int(n), int(n) // 3) if len(values) else values
    )


def bin_count(x: Any, rule: str = "sturges") -> int:
    """The number of bins by the rule of "sturges", "scott" or "fd" (Freedman and Diaconis)."""
    values = numbers(x)
    if one_of("rule", rule, ("sturges", "scott", "fd")) == "sturges":
        return math.ceil(math.log2(len(values)) + 1)
    width = 0.0
    if rule == "fd":
        rounded = np.array([float(f"{number:.4e}") for number in values])
        for tail in 0.5 ** np.arange(2, 10):
            spread = np.ptp(np.quantile(rounded, [tail, 1 - tail]))
            width = width or spread / (1 - 2 * tail)
    width = width or 3.5 * np.std(values, ddof=1)
    return max(math.ceil(np.ptp(values) / width * len(values) ** (1 / 3)), 1) if width > 0 else 1


def histogram(x: Any, bins: Any = "sturges", *, right: bool = True) -> dict[str, np.ndarray]:
    """The "breaks", "counts", "density" and "mids" of a histogram, without drawing it.

    `bins` is the breaks, a rule for `bin_count`, or a number of bins, which is only a guide since
    the breaks are round numbers. Each bin includes its right end, or else its left.
    """
    values = numbers(x)
    values = values[np.isfinite(values)]
    if np.size(bins) > 1:
        breaks = np.sort(numbers(bins))
    elif not len(values):
        raise InputError("a histogram needs at least one finite number")
    else:
        if isinstance(bins, str):
            bins = bin_count(values, bins.lower().replace("freedman-diaconis", "fd"))
        wanted = min(int(numbers(bins)[0]), _MOST_BINS)
        breaks = rounding.pretty(values.min(), values.max(), wanted, 1)
    widths = np.diff(breaks)
    # A value that misses a break only by rounding counts as lying on it.
    spread = np.ptp(values) if len(values) else 0
    unit = (
        np.median(widths)
        if len(breaks) > 5
        else spread
        if len(breaks) <= 3
        else widths[widths > 0].min()
    )
    shifts = np.full(len(breaks), 1.0 if right else -1.0)
    shifts[[0, -1]] = -1, 1
    edges = breaks + _FUZZ * unit * shifts
    if ((values < edges[0]) | (values > edges[-1])).any():
        raise InputError("the breaks of the histogram do not span its values")
    places = np.searchsorted(edges[1:-1], values, "left" if right else "right")
    counts = np.bincount(places, minlength=len(widths))
    with np.errstate(invalid="ignore"):
        density = counts / (len(values) * widths)
    return {
        "breaks": breaks,
        "counts": counts,
        "density": density,
        "mids": breaks[:-1] + widths / 2,
    }


def hist(
    x: Any, bins: Any = "sturges", *, right: bool = True, **options: Any
) -> dict[str, np.ndarray]:
    """Draw and return the `histogram` of `x`. The options are those of `plot_histogram`."""
    found = histogram(x, bins, right=right)
    options.setdefault("xlabel", name_of(x))
    plot_histogram(found, **options)
    return found


def plot_histogram(
    found: dict[str, Any], *, density: bool | None = None, labels: Any = False, **options: Any
) -> None:
    """Bars of counts, or of densities if asked or if the bins differ in width."""
    breaks = numbers(found["breaks"])
    widths = np.diff(breaks)
    if density is None:
        density = np.ptp(widths) >= _FUZZ * np.ptp(breaks)
    heights = numbers(found["density" if density else "counts"])
    limits = {"xlim": breaks[[0, -1]], "ylim": (0, np.nanmax([*heights, 0]))}
    with plotting(options, ylabel="Density" if density else "Frequency", **limits) as ax:
        style = bar_style(len(widths), **{"color": "lightgray"} | options)
        ax.bar(breaks[:-1], heights, widths, align="edge", **style)
        if labels is not False:
            written = texts(heights.round(3) if labels is True else labels)
            for at, middle in enumerate(breaks[:-1] + widths / 2):
                ax.text(middle, heights[at], written[at % len(written)], ha="center", va="bottom")


def spineplot(x: Any, y: Any, *, bins: Any = "sturges", **options: Any) -> None:
    """The shares of the factor `y` at each level of `x`, or in each of its `bins`."""
    down, values = pd.Categorical(y), numbers(x)
    if is_factor(x):
        across = pd.Categorical(x)
    else:
        breaks = histogram(values[down.codes >= 0], bins)["breaks"]
        names = [f"{low:g}–{high:g}" for low, high in itertools.pairwise(breaks)]
        across = pd.cut(values, breaks, labels=names, include_lowest=True)
    counts = table(across, down, names=[name_of(x), name_of(y)])
    shades = recycled(options.pop("color", gray_colors(counts.shape[1])), counts.shape[1])
    mosaicplot(counts, gap=0, color=shades[::-1], **options)
