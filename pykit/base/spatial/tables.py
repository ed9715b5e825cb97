"""Spatial results as the tables and summaries that R makes of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.spatial.images import pixel_values
from pykit.base.tables.cutting import cut
from pykit.core.notices import warn
from pykit.core.result import Quantity
from pykit.parity.pairs.registry import Estimated
from pykit.spatial.geometry.points import Points
from pykit.spatial.geometry.window import Window

# spatstat's names for the columns of a summary function, in its order.
COLUMNS = {"r": "r", "obs": "observed", "theo": "theoretical", "un": "uncorrected"}
COLUMNS |= {"bord.modif": "modified_border", "border": "border", "trans": "translation"}
COLUMNS |= {"iso": "isotropic", "lo": "lower", "hi": "upper"}


@dataclass(frozen=True, repr=False)
class SpatialSummary(Estimated):
    """The main figures of a window, a pattern or a surface."""

    text: str
    figures: Mapping[str, Any]

    def estimates(self) -> Mapping[str, Any]:
        return self.figures

    def __repr__(self) -> str:
        return self.text


def spatial_summary(x: Any) -> SpatialSummary:
    """Area and extent, with a pattern's intensity and types or a surface's range and integral."""
    window = x if isinstance(x, Window) else x.window
    figures = {"area": window.area, "xrange": window.bounds[::2], "yrange": window.bounds[1::2]}
    lines = [repr(x), f"Area of the window: {window.area:.7g}"]
    if isinstance(x, Points):
        figures = {"n": len(x), "intensity": len(x) / window.area, **figures}
        lines.append(f"Average intensity: {figures['intensity']:.7g} points per unit area")
        if (types := x.summary()) is not None:
            figures["counts"] = types["points"].to_numpy()
        elif x.marks is not None:
            lines.append(pd.DataFrame(x.marks).describe().add_prefix("marks ").to_string())
    elif not isinstance(x, Window):
        values = pixel_values(x)
        figures = {
            "range": Quantity([values.min(), values.max()], "surface"),
            "mean": values.mean(),
            "integral": x.mass,
        }
        lines[1] = f"Mean: {values.mean():.7g}; integral: {x.mass:.7g}"
    return SpatialSummary("\n".join(lines), figures)


def quadrat_table(quadrats: Any, of: str = "counts") -> Any:
    """Its `counts`, `expected`, `residuals` or `intensity`: top row first, or by tile's name."""
    values, inside = getattr(quadrats, of)[::-1], quadrats.areas[::-1] > 0
    if not inside.all():
        names = [f"Tile row {row + 1}, col {column + 1}" for row, column in np.argwhere(inside)]
        return pd.Series(values[inside], pd.Index(names, name="tile"))
    x, y = (
        pd.Index(pd.Categorical(cut(ends, ends, include_lowest=True)).categories, name=name)
        for name, ends in (("x", quadrats.xbreaks), ("y", quadrats.ybreaks))
    )
    return pd.DataFrame(values, y[::-1], x)


def by_quadrat(quadrats: Any, of: str) -> np.ndarray:
    """Those values as one vector, row by row from the top."""
    return np.ravel(quadrat_table(quadrats, of))


def curve_table(curves: Any) -> pd.DataFrame:
    """A K function, its kin or an envelope, under spatstat's names for the columns."""
    found = {name: getattr(curves, field, None) for name, field in COLUMNS.items()}
    return pd.DataFrame({name: values for name, values in found.items() if values is not None})


def curve_function(curves: Any) -> Callable[[Any], Any]:
    """The best estimate as a function of distance: straight between the distances, NaN beyond."""
    return lambda r: np.interp(r, curves.r, curves.values, np.nan, np.nan)


def contour_levels(
    density: Any, percent: Any = None, *, below: Any = None, approx: bool = True
) -> Any:
    """The heights that hold `percent` of the points, or that have the share `below` under them."""
    shares = np.atleast_1d(100 - np.asarray(percent) if below is None else 100 * np.asarray(below))
    heights = density.contour_levels(100 - shares, approx=approx)
    return pd.Series(heights, [f"{share:.7g}%" for share in shares])


def class_numbers(grading: Any) -> np.ndarray:
    """Each graded value's class, from 1 for the lowest; NaN for a missing one."""
    levels = grading.levels.ravel(order="F")
    return np.where(levels > 0, grading.classes + 1 - levels, np.nan)


def clark_evans_indices(points: Points) -> pd.Series:
    """The index under each correction that suits the window."""
    from pykit.spatial.neighbours.clark_evans import clark_evans

    names = {"naive": "none", "Donnelly": "donnelly", "cdf": "cdf"}
    if not points.window.is_rectangle:
        del names["Donnelly"]
    tests = (clark_evans(points, correction=name, engine="native") for name in names.values())
    return pd.Series([test.statistic for test in tests], list(names))


def nearest_table(points: Points, to: Points | None = None, *, k: int = 1) -> pd.DataFrame:
    """Each point's `dist` to its neighbour, and `which` that is, from 1. Ties bring a warning."""
    from pykit.spatial.neighbours.distances import nearest_neighbours

    ranks = range(max(k - 1, 1), k + 2)
    found = {rank: nearest_neighbours(points, to, k=rank, engine="native") for rank in ranks}
    own = found.pop(k)
    tied = np.isfinite(own.values) & np.any(
        [np.isclose(own.values, other.values, 1e-12, 0) for other in found.values()], axis=0
    )
    if tied.any():
        warn(f"{tied.sum():,} points have equally near neighbours, of which R may name another")
    which = own.neighbours + 1
    return pd.DataFrame(
        {"dist": own.values, "which": which if which.all() else np.where(which, which, np.nan)}
    )


def risk_with_errors(risk: Any) -> dict[str, Any]:
    """A relative risk and its standard errors, under R's names."""
    return {"estimate": risk, "SE": risk.standard_errors()}
