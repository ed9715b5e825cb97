"""Class breaks with their closure, and the levels that they give."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.core.result import Printable, Quantity, Result
from pykit.spatial.maps.levels.breaks import class_levels
from pykit.spatial.maps.palettes import level_colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Grading(Result):
    """Classes of values. Level 1 is the highest, and both end levels are open.

    Attributes
    ----------
    breaks : ndarray of shape (classes + 1,)
        Ascending.
    closure : str
        "left": a value on a break joins the class above it. "right": the class below.
    levels : ndarray
        The level of each value that was graded, in the same shape; 0 where it was missing.
    requested : int
        The number of classes asked for; `classes` is the number obtained.
    """

    breaks: np.ndarray
    closure: str
    levels: np.ndarray
    requested: int

    @property
    def classes(self) -> int:
        return len(self.breaks) - 1

    @property
    def counts(self) -> np.ndarray:
        """How many of the graded values are in each level, from level 1."""
        return np.bincount(self.levels.ravel(), minlength=self.classes + 1)[1:]

    def level(self, values: Any) -> Any:
        """The level of a number, or of each value of an array or surface; 0 for a missing one."""
        array = values_of(values)
        levels = np.where(np.isnan(array), 0, class_levels(array, self.breaks, self.closure))
        return levels if levels.ndim else int(levels)

    def lower(self, values: Any) -> Any:
        """The lower threshold of each value's level: −inf in the bottom level, which has none."""
        return np.concatenate([[np.nan], self.breaks[-2:0:-1], [-np.inf]])[self.level(values)]

    def labels(self, scale: float = 1.0) -> list[str]:
        """Each level's range in words, from level 1; `scale` changes the unit."""
        if self.classes == 1:
            return [" to ".join(dict.fromkeys(format_numbers(self.breaks * scale)))]
        inner = format_numbers(self.breaks[-2:0:-1] * scale)
        top, bottom = ("{} and over", "under {}")
        if self.closure == "right":
            top, bottom = ("over {}", "{} and under")
        middle = [f"{low} to {high}" for high, low in itertools.pairwise(inner)]
        return [top.format(inner[0]), *middle, bottom.format(inner[-1])]

    def headline(self) -> str:
        levels = f"{self.classes} level{'s' * (self.classes > 1)}"
        if self.classes != self.requested:
            levels += f" ({self.requested} asked for)"
        low, high = format_numbers(self.breaks[[0, -1]])
        side = "higher" if self.closure == "left" else "lower"
        return (
            f"{levels} from {low} to {high}, {self.settings['style']} breaks ({self.engine}); "
            f"a value on a break joins the {side} class"
        )

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "level": np.arange(1, self.classes + 1),
                "lower": self.breaks[-2::-1],
                "upper": self.breaks[:0:-1],
                "range": self.labels(),
                "count": self.counts,
            }
        )

    def summary(self) -> pd.DataFrame:
        return self.to_frame()[["level", "range", "count"]]

    def quantities(self) -> dict[str, Quantity]:
        return {"breaks": Quantity(self.breaks), "levels": Quantity(self.levels, "exact")}

    def plot(self, palette: str = "purple", *, ax: Axes | None = None) -> Axes:
        """Draw the number of values in each level."""
        from pykit.report.figures import drawing

        names = [f"{level}:  {label}" for level, label in enumerate(self.labels(), 1)]
        colours = level_colours(palette, self.classes)
        with drawing(ax, 6.5, 1.2 + 0.3 * min(self.classes, 40)) as axes:
            axes.bar_label(axes.barh(names, self.counts, color=colours, edgecolor="0.6"), padding=3)
            axes.set(xlabel="number of values", ylabel="level")
            axes.margins(x=0.12)
            axes.invert_yaxis()
        return axes


def values_of(source: Any) -> np.ndarray:
    """The numbers of an array, a surface or a district table; several are joined end to end."""
    if isinstance(source, Printable) and hasattr(source, "values"):
        source = source.values
    elif isinstance(source, list | tuple) and source and _is_set(source[0]):
        return np.concatenate([values_of(part).ravel() for part in source])
    try:
        if hasattr(source, "iloc"):
            return source.to_numpy(dtype=np.float64, na_value=np.nan)
        return np.ma.filled(np.asanyarray(source, dtype=np.float64), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"values must be numbers, a surface or a list of them: {error}") from None


def _is_set(item: Any) -> bool:
    return isinstance(item, Printable) or np.ndim(item) > 0


def format_numbers(numbers: Iterable[float], digits: int = 3) -> list[str]:
    """Short labels, with more than `digits` digits only where that tells the numbers apart."""
    numbers = list(numbers)
    for shown in range(digits, 18):
        labels = [_with_digits(number, shown) for number in numbers]
        if len(set(labels)) == len(set(numbers)):
            break
    return labels


def _with_digits(number: float, digits: int) -> str:
    if not 1e-4 <= abs(number) < 1e12:
        return f"{number + 0.0:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(number))))
    text = f"{number:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text
