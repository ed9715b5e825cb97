"""The native engine of the survey estimates: Taylor linearisation, group by group."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from scipy import special

from pykit.core.quantiles import weighted_quantile
from pykit.survey.design.design import SurveyDesign
from pykit.survey.estimates.domains import require_room, rows_by_group

INTERVALS = ("logit", "beta", "wilson", "asin", "mean")


def estimates(
    design: SurveyDesign, statistic: str, values: np.ndarray, codes: np.ndarray, **options: Any
) -> dict[str, np.ndarray]:
    """Each part has a row for each group."""
    groups = list(rows_by_group(codes))
    require_room(max(map(len, groups)), values.shape[1], copies=4)
    with np.errstate(divide="ignore", invalid="ignore"):
        found = [_STATISTICS[statistic](design, rows, values[rows], **options) for rows in groups]
    return {name: np.array([one[name] for one in found]) for name in found[0]}


def _mean(
    design: SurveyDesign, rows: np.ndarray, values: np.ndarray, total: bool = False
) -> dict[str, Any]:
    weights, n = design.weights[rows], len(rows)
    size = weights.sum()
    mean = weights @ values / size
    centred = values - mean
    covariance = design.covariance(rows, weights[:, None] * (values if total else centred / size))
    # What a simple random sample of as many rows would give, drawn without replacement.
    simple = weights @ centred**2 / size / np.float64(n - 1) * (size - n) / size
    simple = simple * size**2 if total else simple
    return {
        "estimates": mean * size if total else mean,
        "covariance": covariance,
        "design_effects": np.diag(covariance) / simple if size > n else np.full(len(mean), np.nan),
    }


def _ratio(design: SurveyDesign, rows: np.ndarray, values: np.ndarray) -> dict[str, Any]:
    """Of each column to the last."""
    weighted = design.weights[rows, None] * values
    totals = weighted.sum(axis=0)
    ratios = totals[:-1] / totals[-1]
    scores = (weighted[:, :-1] - ratios * weighted[:, -1:]) / totals[-1]
    return {"estimates": ratios, "covariance": design.covariance(rows, scores)}


def _proportion(
    design: SurveyDesign, rows: np.ndarray, values: np.ndarray, interval: str, level: float
) -> dict[str, Any]:
    found = _mean(design, rows, values)
    p, variance, tail = found["estimates"], np.diag(found["covariance"]), (1 - level) / 2
    t = special.stdtrit(design.degrees_of_freedom(rows), 1 - tail)
    reach, n = np.array([[-1], [1]]) * t * np.sqrt(variance), p * (1 - p) / variance
    if interval == "logit":
        limits = special.expit(special.logit(p) + reach / (p * (1 - p)))
    elif interval == "asin":
        limits = np.sin(np.arcsin(np.sqrt(p)) + reach / (2 * np.sqrt(p * (1 - p)))) ** 2
    elif interval == "beta":  # Korn and Graubard (1998)
        n = n * (special.stdtrit(design.size_of(rows) - 1, 1 - tail) / t) ** 2
        low = special.betaincinv(n * p, n * (1 - p) + 1, tail)
        limits = [low, special.betaincinv(n * p + 1, n * (1 - p), 1 - tail)]
    elif interval == "wilson":
        half = np.array([[-1], [1]]) * t * np.sqrt(4 * n * p * (1 - p) + t**2) / (2 * n)
        limits = (p + t**2 / (2 * n) + half) / (1 + t**2 / n)
    else:
        limits = p + reach
    return found | {"lower": limits[0], "upper": limits[1]}


def _quantile(
    design: SurveyDesign, rows: np.ndarray, values: np.ndarray, probs: np.ndarray, level: float
) -> dict[str, Any]:
    """Woodruff (1952): the interval of the share at or below it, taken back to the values."""
    parts, t = [], special.stdtrit(design.degrees_of_freedom(rows), (1 + level) / 2)
    for column in values.T:
        order = np.argsort(column, kind="stable")  # once, for both look-ups
        at = functools.partial(
            weighted_quantile, column[order], weights=design.weights[rows][order]
        )
        share = _mean(design, rows, (column[:, None] <= (middle := at(probs))).astype(float))
        ends = share["estimates"] + np.array([[-t], [t]]) * np.sqrt(np.diag(share["covariance"]))
        parts.append([middle, *np.where((ends >= 0) & (ends <= 1), at(ends), np.nan)])
    found, lower, upper = np.hstack(parts)
    covariance = np.diag(((upper - lower) / (2 * t)) ** 2)
    return {"estimates": found, "covariance": covariance, "lower": lower, "upper": upper}


_STATISTICS: dict[str, Any] = {
    "mean": _mean,
    "total": lambda design, rows, values: _mean(design, rows, values, total=True),
    "ratio": _ratio,
    "proportion": _proportion,
    "quantile": _quantile,
}
