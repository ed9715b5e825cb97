"""scikit-learn's estimators, as R's prcomp, kmeans, lm and glm report them."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.core.result import Quantity
from pykit.parity.findings import Estimate
from pykit.parity.values import NotComparable

SOLVER_TOLERANCE = 5e-3
SOLVER_REASON = "scikit-learn's solver stops once the gradient is under its `tol`, 1e-4 by default"


def pca(model: Any) -> dict[str, Any]:
    names = getattr(_fitted(model, "components_"), "feature_names_in_", None)
    loadings = pd.DataFrame(model.components_.T, index=names)
    deviations = np.sqrt(model.explained_variance_)
    return {
        "rotation": Estimate(loadings, "surface", components=True, leading=True),
        "sdev": Estimate(deviations, leading=True),
        "variance_share": Estimate(model.explained_variance_ratio_, "surface", leading=True),
    }


def kmeans(model: Any) -> dict[str, Any]:
    labels = _fitted(model, "labels_").labels_
    return {
        "labels": Quantity(labels, "labels"),
        "centres": Quantity(model.cluster_centers_, by_cluster=True),
        "sizes": Quantity(np.bincount(labels), "exact", by_cluster=True),
        "tot_withinss": model.inertia_,
    }


def linear_model(model: Any) -> dict[str, Any]:
    return {"coefficients": _coefficients(model)}


def iterative_model(model: Any) -> dict[str, Any]:
    found = _coefficients(model)
    # Without standard errors, a coefficient near zero is judged against a typical one.
    scale = np.quantile(np.abs(found), 0.5, method="lower")
    how = {"tolerance": SOLVER_TOLERANCE, "reason": SOLVER_REASON, "scale": scale}
    return {"coefficients": Estimate(found, **how)}


def _coefficients(model: Any) -> pd.Series:
    slopes = np.atleast_2d(_fitted(model, "coef_").coef_)
    if len(slopes) > 1:
        raise NotComparable("this model has several responses or classes: compare its `coef_`")
    first = np.ravel(model.intercept_).tolist() if model.fit_intercept else []
    names = getattr(model, "feature_names_in_", None)
    index = None if names is None else ["Intercept"] * len(first) + list(names)
    return pd.Series([*first, *slopes[0]], index)


def _fitted(model: Any, attribute: str) -> Any:
    if not hasattr(model, attribute):
        raise NotComparable(f"this {type(model).__name__} is not fitted yet")
    return model
