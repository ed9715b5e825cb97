"""Which function reduces which type of object.

A new pair is a function that gives the Python object's quantities, a line here, and a method of
`estimates` in r_scripts/bridge/estimates.R that gives R's under the same names. Types are named,
so that no library is imported to find out that an object is not its own.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.bridge.values import to_python
from pykit.bridge.values.tree import ATOMIC
from pykit.core.result import Quantity, Result
from pykit.parity.pairs import models, plots, scikit_learn, significance, tables

REDUCERS: dict[str, Callable[[Any], Mapping[str, Any] | None]] = {
    "pandas.DataFrame": tables.table,
    "plotnine.ggplot": plots.plot,
    "plotnine.Compose": plots.page,
    **{f"plotnine.{name}": plots.part for name in plots.PARTS},
    "pykit.SurveyDesign": lambda design: {"weights": design.weights[design.weights != 0]},
    "sklearn.PCA": scikit_learn.pca,
    "sklearn.KMeans": scikit_learn.kmeans,
    "sklearn.MiniBatchKMeans": scikit_learn.kmeans,
    "sklearn.LogisticRegression": scikit_learn.iterative_model,
    "sklearn._GeneralizedLinearRegressor": scikit_learn.iterative_model,
    "sklearn.LinearModel": scikit_learn.linear_model,
    "statsmodels.RegressionResults": models.least_squares,
    "statsmodels.GLMResults": models.generalised,
    "statsmodels.DiscreteResults": models.discrete,
    "statsmodels.MixedLMResults": models.mixed,
}

# Containers that hold what a frame, an array or a dict does.
_PLAIN: dict[str, Callable[[Any], Any]] = {
    "polars.DataFrame": lambda table: table.to_pandas(),
    "pandas.GroupBy": lambda groups: groups.obj,
    "polars.Series": lambda column: column.to_pandas(),
    "pyarrow._PandasConvertible": lambda table: table.to_pandas(),
    "pykit.Points": lambda points: {
        name: part
        for name in ("x", "y", "weights", "marks", "window")
        if (part := getattr(points, name)) is not None
    },
    "pykit.Window": lambda window: (
        np.array(window.bounds)
        if window.is_rectangle
        else {"bounds": window.bounds, "polygon": window.polygon}
    ),
    "scipy._spbase": lambda matrix: matrix.toarray(),
    "shapely.BaseGeometry": lambda shape: _coordinates(shape),
    "builtins.dict_keys": list,
    "builtins.dict_values": list,
    "pathlib.PurePath": str,
}


class Estimated:
    """An object that gives its own quantities, named as R's `estimates` names them."""

    def estimates(self) -> Mapping[str, Any]:
        raise NotImplementedError


@dataclasses.dataclass
class _Reduced(Estimated):
    found: Mapping[str, Any]

    def estimates(self) -> Mapping[str, Any]:
        return self.found


def as_now(value: Any) -> Any:
    """A plot looks up variables only when it is drawn, so it is reduced before they change."""
    reduce = _reducer(value)
    return _Reduced(reduce(value) or {}) if reduce and reduce in (plots.plot, plots.page) else value


def is_r_object(value: Any) -> bool:
    return "pykit.RObject" in _type_names(value)


def quantities_of(value: Any) -> dict[str, Quantity] | None:
    """An object's named quantities, the main one first; None for any other value."""
    if isinstance(value, Result):
        return value.quantities()
    found: Mapping[str, Any] | None = None
    if is_r_object(value):
        # Names that start with a dot are evidence for the hints.
        found = {name: x for name, x in (value.estimates or {}).items() if name[0] != "."}
    elif reduce := _reducer(value):
        found = reduce(value)
    if not found:
        return None
    given = {name: x for name, x in found.items() if x is not None}
    return {name: x if isinstance(x, Quantity) else Quantity(x) for name, x in given.items()}


def plain(value: Any) -> Any:
    """Another library's container as pandas', NumPy's or Python's own."""
    names = _type_names(value)
    if convert := next((_PLAIN[name] for name in names if name in _PLAIN), None):
        return convert(value)
    if is_r_object(value) and not value.estimates and value.value.type in ATOMIC:
        return to_python(value.value.of_class())  # numbers with a class, such as a time series
    if isinstance(value, Result | pd.DataFrame | type) or is_r_object(value) or _reducer(value):
        return value
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return value._asdict()
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.name[0] != "_"]
        return {name: getattr(value, name) for name in names}
    return value


def _reducer(value: Any) -> Callable[[Any], Mapping[str, Any] | None] | None:
    if isinstance(value, Estimated):
        return type(value).estimates
    names = _type_names(value)
    if "statsmodels.ResultsWrapper" in names:  # what adds pandas' labels to a fit
        names = _type_names(value._results)
    if any(name.startswith("scipy.") for name in names) and hasattr(value, "pvalue"):
        return significance.significance  # SciPy's results share no base class
    return next((REDUCERS[name] for name in names if name in REDUCERS), None)


def _type_names(value: Any) -> list[str]:
    return [f"{kind.__module__.partition('.')[0]}.{kind.__name__}" for kind in type(value).__mro__]


def _coordinates(shape: Any) -> np.ndarray:
    import shapely

    return shapely.get_coordinates(shapely.normalize(shape))
