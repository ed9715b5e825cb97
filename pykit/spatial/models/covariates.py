"""A model's covariates as the columns of its design."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.core.resources import require_memory
from pykit.spatial.geometry.points import Points
from pykit.spatial.maps.districts import district_of
from pykit.spatial.maps.surface import Surface, values_near
from pykit.spatial.summaries.districts import districts_in

MARKS = "marks"
Columns = dict[str, np.ndarray]
_BYTES_A_ROW, _BYTES_A_CELL = 330, 56  # measured at a fit's peak, with statsmodels' copies


@dataclass(frozen=True, eq=False)
class _District:
    """The factor of the district that holds a location."""

    shapes: dict[str, Any]

    def __call__(self, x: np.ndarray, y: np.ndarray) -> pd.Categorical:
        codes = district_of(x, y, np.array(list(self.shapes.values())))
        return pd.Categorical.from_codes(codes, pd.Index(list(self.shapes)))


def as_terms(covariates: Any, points: Points) -> dict[str, tuple[Any, ...]]:
    """By name, the covariates whose product each term is."""
    if not isinstance(covariates, Mapping):
        listed = [covariates] if isinstance(covariates, str) else covariates
        if not (isinstance(listed, list | tuple) and all(isinstance(z, str) for z in listed)):
            raise InputError("covariates must be a dict, which gives each its name")
        covariates = {name: tuple(name.split(":")) for name in listed}
    return {
        name: tuple(
            _checked(name, z, points) for z in (term if isinstance(term, tuple) else [term])
        )
        for name, term in covariates.items()
    }


def _checked(name: Any, source: Any, points: Points) -> Any:
    if isinstance(source, Surface):
        if source.crs is not None and source.crs != points.crs:
            raise InputError(f"covariate {name} is in another CRS than the points")
    elif isinstance(source, Mapping) or hasattr(source, "geometry") or hasattr(source, "shapes"):
        return _District(districts_in(source, points))
    elif not (callable(source) or (isinstance(source, str) and source in ("x", "y", MARKS))):
        raise InputError(
            f"covariate {name} must be a Surface, a function of x and y, districts, "
            '"x", "y" or "marks"'
        )
    return source


def columns_of(
    terms: Mapping[str, tuple[Any, ...]], x: np.ndarray, y: np.ndarray, types: Any, count: int = 0
) -> Columns:
    """A factor gives a column for each level but its first, named as in R.

    For a fit, the first `count` locations are the data's.
    """
    found: Columns = {}
    for name, sources in terms.items():
        labels = str(name).split(":")
        if len(labels) != len(sources):
            labels = [str(name), *[""] * (len(sources) - 1)]
        product: Columns = {"": np.ones(len(x))}
        for label, source in zip(labels, sources, strict=True):
            values = _values(source, x, y, types)
            if count:
                more = len(values.categories) - 1 if isinstance(values, pd.Categorical) else 1
                require_room(len(x), 1 + len(found) + len(product) * more)
            own = _coded(values, name, count)
            product = {
                ":".join(filter(None, [before, label + level])): earlier * column
                for level, column in own.items()
                for before, earlier in product.items()
            }
        if twice := found.keys() & product.keys():
            raise InputError(f"two terms would be named {min(twice)}; rename a covariate")
        found |= product
    return found


def require_room(rows: int, columns: int) -> None:
    require_memory(
        rows * (_BYTES_A_ROW + _BYTES_A_CELL * columns),
        f"a fit of {columns:,} coefficients at {rows:,} locations",
        "use fewer tiles, covariates or levels of a factor",
    )


def _coded(values: Any, name: str, count: int) -> Columns:
    if not isinstance(values, pd.Categorical):
        return {"": values}
    if len(values.categories) < 2:
        raise InputError(f"covariate {name} has only one level")
    if count and not (values.codes[:count] == 0).any():
        raise InputError(
            f"no point has {values.categories[0]!r}, the first level of {name}, so the others' "
            "effects have no finite estimate"
        )
    codes = np.where(values.codes < 0, np.nan, values.codes)
    return {
        str(level): (codes == at) + 0 * codes for at, level in enumerate(values.categories) if at
    }


def _values(source: Any, x: np.ndarray, y: np.ndarray, types: Any) -> Any:
    if isinstance(source, str):
        return {"x": x, "y": y, MARKS: types}[source]
    if isinstance(source, Surface):
        return pixels_near(source, x, y)
    values = source(x, y)
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        return pd.Categorical(values)
    if np.asarray(values).dtype.kind in "OSUT":
        raise InputError("a function must give numbers, or a pandas.Categorical with fixed levels")
    return values_near(values, x, y)


def pixels_near(surface: Surface, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Midway between two pixels, ``ppm`` takes the even one, counting from 0."""
    grid, on = surface.grid, surface.grid.cell_of(x, y) >= 0

    def centre(at: np.ndarray, centres: np.ndarray, step: float) -> np.ndarray:
        nearest = np.rint((at - centres[0]) / step).clip(0, len(centres) - 1).astype(int)
        return np.where(on, centres[nearest], at)

    return values_near(surface, centre(x, grid.x, grid.dx), centre(y, grid.y, grid.dy))


def check_design(columns: Columns, count: int) -> None:
    """The first `count` rows are the data's."""
    for name, column in columns.items():
        if not np.isfinite(column).all():
            share = 1 - np.isfinite(column).mean()
            raise InputError(f"covariate {name} has no value in {share:.2%} of the window's places")
        if not np.ptp(column):
            raise InputError(f"covariate {name} is the same everywhere")
        if not column[:count].any() and column.min() == 0:
            raise InputError(
                f"no point lies where {name} is above 0, so its effect has no finite estimate"
            )
        if column[:count].min() == column.max() or column[:count].max() == column.min():
            raise InputError(
                f"all points lie at one extreme of {name}, so its effect has no finite estimate"
            )
    if len(columns) > 1 and np.linalg.eigvalsh(np.corrcoef(list(columns.values())))[0] < 1e-14:
        raise InputError(f"one of the covariates {', '.join(columns)} follows from the others")
