"""R's families of generalised linear models, as statsmodels' own."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import special, stats
from statsmodels.genmod import families
from statsmodels.genmod.families import links

from pykit.core.arguments import one_of

EPSILON = np.finfo(float).eps


class _Logit(links.Logit):
    """Flat beyond 30, as R's is, which decides where a separated fit stops."""

    def inverse(self, z: np.ndarray) -> np.ndarray:
        odds = np.where(z < -30, EPSILON, np.where(z > 30, 1 / EPSILON, np.exp(np.minimum(z, 30))))
        return odds / (1 + odds)

    def inverse_deriv(self, z: np.ndarray) -> np.ndarray:
        return np.where(np.abs(z) > 30, EPSILON, special.expit(z) * special.expit(-z))


class _Probit(links.Probit):
    def inverse(self, z: np.ndarray) -> np.ndarray:
        return special.ndtr(z).clip(EPSILON, 1 - EPSILON)

    def inverse_deriv(self, z: np.ndarray) -> np.ndarray:
        return np.maximum(stats.norm.pdf(z), EPSILON)


LINKS = {
    "identity": links.Identity,
    "log": links.Log,
    "logit": _Logit,
    "probit": _Probit,
    "cloglog": links.CLogLog,
    "cauchit": links.Cauchy,
    "sqrt": links.Sqrt,
    "inverse": links.InversePower,
    "1/mu^2": links.InverseSquared,
}
FAMILIES = {
    "gaussian": (families.Gaussian, "identity"),
    "binomial": (families.Binomial, "logit"),
    "quasibinomial": (families.Binomial, "logit"),
    "poisson": (families.Poisson, "log"),
    "quasipoisson": (families.Poisson, "log"),
    "Gamma": (families.Gamma, "inverse"),
    "inverse.gaussian": (families.InverseGaussian, "1/mu^2"),
}


def family_of(name: str, link: str | None) -> Any:
    kind, usual = FAMILIES[one_of("family", name, FAMILIES)]
    return kind(LINKS[one_of("link", link or usual, LINKS)](), check_link=False)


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
            return np.sum(weights / n * stats.binom.logpmf(np.round(n * y), np.round(n), mu))
        case "poisson":
            return np.sum(weights * stats.poisson.logpmf(y, mu))
        case "Gamma":
            return np.sum(weights * stats.gamma.logpdf(y, 1 / scale, scale=mu * scale))
        case "inverse.gaussian":
            return -np.sum(weights * (np.log(2 * np.pi * scale) + 1 + 3 * np.log(y))) / 2
    return np.nan
