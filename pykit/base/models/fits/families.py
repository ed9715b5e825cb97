"""R's families of generalised linear models, and their links."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from pykit.base.models.distributions import dbinom, dgamma, dnorm, dpois

EPSILON = np.finfo(float).eps
Curve = Callable[[Any], Any]


class Link(NamedTuple):
    """`slope` is the derivative of `inverse`. `in_statsmodels` names its class there."""

    of_mean: Curve
    inverse: Curve
    slope: Curve
    in_statsmodels: str


class Family(NamedTuple):
    """`deviance` is that of one row of weight 1, from its response and its mean."""

    usual_link: str
    variance: Curve
    deviance: Callable[[Any, Any], Any]
    in_statsmodels: str


def _logistic(eta: np.ndarray) -> np.ndarray:
    """Flat beyond 30, as R's is, which decides where a separated fit stops."""
    odds = np.where(eta < -30, EPSILON, np.where(eta > 30, 1 / EPSILON, np.exp(eta.clip(max=30))))
    return odds / (1 + odds)


def _for_shares(quantile: Curve, chance: Curve, density: Curve, name: str) -> Link:
    """The link of a distribution, which keeps the means off 0 and 1."""
    return Link(
        quantile,
        lambda eta: chance(eta).clip(EPSILON, 1 - EPSILON),
        lambda eta: np.maximum(density(eta), EPSILON),
        name,
    )


def _positive_exp(eta: np.ndarray) -> np.ndarray:
    return np.maximum(np.exp(eta), EPSILON)


LINKS = {
    "identity": Link(np.positive, np.positive, np.ones_like, "Identity"),
    "log": Link(np.log, _positive_exp, _positive_exp, "Log"),
    "logit": Link(
        lambda mu: np.log(mu / (1 - mu)),
        _logistic,
        lambda eta: np.where(np.abs(eta) > 30, EPSILON, special.expit(eta) * special.expit(-eta)),
        "Logit",
    ),
    "probit": _for_shares(special.ndtri, special.ndtr, dnorm, "Probit"),
    "cloglog": _for_shares(
        lambda mu: np.log(-np.log1p(-mu)),
        lambda eta: -np.expm1(-np.exp(eta.clip(max=700))),
        lambda eta: np.exp(eta - np.exp(eta.clip(max=700))),
        "CLogLog",
    ),
    "cauchit": _for_shares(
        lambda mu: np.tan(np.pi * (mu - 0.5)),
        lambda eta: 0.5 + np.arctan(eta) / np.pi,
        lambda eta: 1 / (np.pi * (1 + eta**2)),
        "Cauchy",
    ),
    "sqrt": Link(np.sqrt, np.square, lambda eta: 2 * eta, "Sqrt"),
    "inverse": Link(np.reciprocal, np.reciprocal, lambda eta: -(eta**-2), "InversePower"),
    "1/mu^2": Link(
        lambda mu: mu**-2, lambda eta: eta**-0.5, lambda eta: -(eta**-1.5) / 2, "InverseSquared"
    ),
}
FAMILIES = {
    "gaussian": Family("identity", np.ones_like, lambda y, mu: (y - mu) ** 2, "Gaussian"),
    "binomial": Family(
        "logit",
        lambda mu: mu * (1 - mu),
        lambda y, mu: 2 * (special.rel_entr(y, mu) + special.rel_entr(1 - y, 1 - mu)),
        "Binomial",
    ),
    "poisson": Family("log", np.positive, lambda y, mu: 2 * special.kl_div(y, mu), "Poisson"),
    "Gamma": Family(
        "inverse", np.square, lambda y, mu: 2 * ((y - mu) / mu - np.log(y / mu)), "Gamma"
    ),
    "inverse.gaussian": Family(
        "1/mu^2", lambda mu: mu**3, lambda y, mu: (y - mu) ** 2 / (y * mu**2), "InverseGaussian"
    ),
}
FAMILIES |= {f"quasi{name}": FAMILIES[name] for name in ("binomial", "poisson")}


def log_likelihood(
    name: str, y: np.ndarray, mu: np.ndarray, weights: np.ndarray, trials: Any, deviance: float
) -> float:
    """As R has it: a scale is the deviance over n, and a quasi-likelihood has none."""
    scale = deviance / weights.sum()
    match name:
        case "gaussian":
            return (
                np.log(weights).sum() - len(y) * (np.log(2 * np.pi * deviance / len(y)) + 1)
            ) / 2
        case "binomial":
            n = trials if np.any(trials > 1) else weights
            return np.sum(weights / n * dbinom(np.round(n * y), np.round(n), mu, log=True))
        case "poisson":
            return np.sum(weights * dpois(y, mu, log=True))
        case "Gamma":
            return np.sum(weights * dgamma(y, 1 / scale, 1 / (mu * scale), log=True))
        case "inverse.gaussian":
            return -np.sum(weights * (np.log(2 * np.pi * scale) + 1 + 3 * np.log(y))) / 2
    return np.nan
