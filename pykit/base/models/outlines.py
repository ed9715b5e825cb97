"""What R calls a result and its parts, which scripts print to see what it holds."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

_LM = "rank fitted.values assign qr df.residual na.action contrasts xlevels call terms model"
_WEIGHTED = "coefficients residuals fitted.values effects weights " + _LM.replace(
    " fitted.values", ""
)
# By Python's class, the special ahead of the general: R's classes, and its parts if known.
OUTLINES = {
    "GeneralisedFit": (
        "glm lm",
        "coefficients residuals fitted.values effects R rank qr family linear.predictors deviance "
        "aic null.deviance iter weights prior.weights df.residual df.null y converged boundary "
        "model na.action call formula terms data offset control method contrasts xlevels",
    ),
    "VarianceFit": ("aov lm", f"coefficients residuals effects {_LM}"),
    "LinearFit": ("lm", f"coefficients residuals effects {_LM}"),
    "VarianceSummary": ("summary.aov listof", ""),
    "GeneralisedFit summary": (
        "summary.glm",
        "call terms family deviance aic contrasts df.residual null.deviance df.null iter "
        "na.action deviance.resid coefficients aliased dispersion df cov.unscaled cov.scaled",
    ),
    "LinearFit summary": (
        "summary.lm",
        "call terms residuals coefficients aliased sigma df r.squared adj.r.squared fstatistic "
        "cov.unscaled na.action",
    ),
    "ChiSquaredResult": (
        "htest",
        "statistic parameter p.value method data.name observed expected residuals stdres",
    ),
    "t test": (
        "htest",
        "statistic parameter p.value conf.int estimate null.value stderr alternative method "
        "data.name",
    ),
    "TestResult": ("htest", ""),
    "princomp": ("princomp", "sdev loadings center scale n.obs scores call"),
    "ComponentSummary": ("summary.prcomp", "sdev rotation center scale x importance"),
    "Components": ("prcomp", "sdev rotation center scale x"),
    "Density": ("density", ""),
    "KMeans": ("kmeans", "cluster centers totss withinss tot.withinss betweenss size iter ifault"),
    "Dendrogram": ("dendrogram", ""),
    "BannerTree": ("", ""),
    "Tree": ("hclust", "merge height order labels method call dist.method"),
}


def outline_of(result: Any) -> tuple[list[str], list[str]]:
    kinds = [kind.__name__ for kind in type(result).__mro__ if kind.__module__.startswith("pykit.")]
    if "Summary" in kinds:
        kinds += [f"{kind.__name__} summary" for kind in type(result.fit).__mro__]
    if "TestResult" in kinds and result.method.endswith("t-test"):
        kinds.append("t test")
    if "Components" in kinds and isinstance(result.sdev, pd.Series):
        kinds.append("princomp")
    classes, parts = next((found for kind, found in OUTLINES.items() if kind in kinds), ("", ""))
    if design := getattr(getattr(result, "fit", result), "design", None):
        parts = _WEIGHTED if "(weights)" in design.frame and "lm" in classes.split()[:1] else parts
        coded = any(isinstance(x, pd.Categorical) for x in design.frame.values())
        parts = parts if design.dropped else parts.replace("na.action", "")
        parts = parts if coded or "glm" in classes else parts.replace("contrasts", "")
    return classes.split(), parts.split()


def part_names(result: Any) -> np.ndarray:
    """R's ``names`` for the parts of a fit, a test or a clustering."""
    return np.array(outline_of(result)[1], object)
