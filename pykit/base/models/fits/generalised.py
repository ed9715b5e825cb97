"""Generalised linear models, which start and stop where R's do."""

from __future__ import annotations

import functools
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.models.curves import cubic_spline
from pykit.base.models.distributions import qnorm, qt
from pykit.base.models.fits.families import EPSILON, FAMILIES, LINKS, Link, log_likelihood
from pykit.base.models.fits.fit import Fit
from pykit.base.models.fits.least_squares import Solution, solve
from pykit.base.models.formulas.design import Design
from pykit.base.models.formulas.variables import numbers
from pykit.core.arguments import one_of
from pykit.core.errors import InputError
from pykit.parity.findings import Estimate

_SETTLED, _ALIASED = 1e-8, 1e-11
_PROFILE_STEPS = 10


def glm(
    formula: str,
    data: Any = None,
    family: str = "gaussian",
    link: str | None = None,
    *,
    max_iterations: int = 25,
    **options: Any,
) -> GeneralisedFit:
    """R's ``glm``. The options are those of `lm`, and `offset`.

    A binomial response is 0 or 1, a factor whose first level is failure, or
    ``cbind(successes, failures)``.
    """
    return GeneralisedFit(Design(formula, data, **options), family, link, max_iterations)


@dataclass(frozen=True)
class Scoring:
    """Where Fisher scoring stopped. `solution` and `weights` are those of its last step."""

    solution: Solution
    weights: np.ndarray
    eta: np.ndarray
    deviance: float
    iterations: int
    converged: bool


class GeneralisedFit(Fit):
    """A fit by iteratively reweighted least squares."""

    def __init__(self, design: Design, family: str, link: str | None, max_iterations: int) -> None:
        self.design, self._most = design, max_iterations
        self.family_name = one_of("family", family, FAMILIES)
        self._link = one_of("link", link or FAMILIES[family].usual_link, LINKS)
        self.has_scale = family not in ("binomial", "poisson")
        self.counts_scale = self.has_scale and not family.startswith("quasi")
        self.y, self._trials = _response(design, family)
        self.prior_weights = design.weights * self._trials
        self.scoring = found = self.score(design.matrix)
        self.solution, self.deviance = found.solution, found.deviance
        self.converged = found.converged
        self._mu = self.link.inverse(found.eta)
        self.df_resid = self.nobs - self.rank
        self.df_null = self.nobs - design.terms.intercept
        self.scale = 1.0
        if self.has_scale:
            squares = np.sum(found.weights * self.resid_working.to_numpy() ** 2)
            self.scale = squares / self.df_resid if self.df_resid else np.nan
        self._warn()

    def _in_statsmodels(self) -> Any:
        from pykit.base.models.fits.counterparts import generalised_results

        return generalised_results(self)

    @property
    def link(self) -> Link:
        return LINKS[self._link]

    def score(self, X: np.ndarray, offset: Any = 0.0, eta: np.ndarray | None = None) -> Scoring:
        """Fit its response to the columns `X`, with a further `offset`, starting from `eta`."""
        y, prior, link, offset = self.y, self.prior_weights, self.link, offset + self.design.offset
        if eta is None:
            eta = link.of_mean(self._start())
        mu, iterations, converged = link.inverse(eta), 0, False
        deviance = self._deviances(mu).sum()
        while iterations < self._most and not converged:
            slope = link.slope(eta)
            weights = prior * slope**2 / FAMILIES[self.family_name].variance(mu)
            solution = solve(X, eta - offset + (y - mu) / slope, weights, _ALIASED)
            eta = X[:, solution.kept] @ solution.coefficients + offset
            mu, before = link.inverse(eta), deviance
            low, high = (-np.inf, np.inf) if self.family_name == "gaussian" else (0, np.inf)
            if not ((low < mu) & (mu < (1 if self._is_binomial else high))).all():
                raise InputError(f"the fit left the range of the {self.family_name} family")
            deviance, iterations = self._deviances(mu).sum(), iterations + 1
            converged = abs(deviance - before) < _SETTLED * (abs(deviance) + 0.1)
        return Scoring(solution, weights, eta, deviance, iterations, converged)

    @property
    def _is_binomial(self) -> bool:
        return self.family_name.endswith("binomial")

    def _start(self) -> np.ndarray:
        if self._is_binomial:
            n = self._trials if self.design.response.ndim == 2 else self.prior_weights
            return (n * self.y + 0.5) / (n + 1)
        return self.y + 0.1 * self.family_name.endswith("poisson")

    def _deviances(self, mu: Any) -> np.ndarray:
        return self.prior_weights * FAMILIES[self.family_name].deviance(self.y, mu).clip(0)

    def _warn(self) -> None:
        if not self.converged:
            warnings.warn(f"the fit did not converge in {self._most} iterations", stacklevel=4)
        if self._is_binomial and np.minimum(self._mu, 1 - self._mu).min() < 10 * EPSILON:
            warnings.warn("some fitted probabilities are 0 or 1", stacklevel=4)

    def refit(self, design: Design) -> GeneralisedFit:
        return GeneralisedFit(design, self.family_name, self._link, self._most)

    @functools.cached_property
    def null_deviance(self) -> float:
        if not self.design.terms.intercept:
            return self._deviances(self.link.inverse(self.design.offset)).sum()
        if self.design.offset.any():
            return self.score(np.ones((self.nobs, 1)), eta=self.scoring.eta).deviance
        return self._deviances(np.average(self.y, weights=self.prior_weights)).sum()

    @property
    def llf(self) -> float:
        observed = self.y, self._mu, self.prior_weights, self._trials
        return log_likelihood(self.family_name, *observed, self.deviance)

    @property
    def fittedvalues(self) -> pd.Series:
        return self.by_row(self._mu)

    @property
    def resid_response(self) -> pd.Series:
        return self.by_row(self.y - self._mu)

    @property
    def resid_working(self) -> pd.Series:
        return self.resid_response / self.link.slope(self.scoring.eta)

    @property
    def resid_pearson(self) -> pd.Series:
        return self.resid_response * np.sqrt(
            self.prior_weights / FAMILIES[self.family_name].variance(self._mu)
        )

    @property
    def resid_deviance(self) -> pd.Series:
        return self.by_row(np.sign(self.y - self._mu) * np.sqrt(self._deviances(self._mu)))

    def predict(self, data: Any = None, *, which: str = "mean", se: bool = False) -> Any:
        """The "mean" or the "linear" predictor; with `se`, a dict that has its standard errors."""
        fit, errors = self._linear(data)
        if one_of("which", which, ("mean", "linear")) == "mean":
            errors = errors * np.abs(self.link.slope(fit.to_numpy()))
            fit = self.by_row(self.link.inverse(fit.to_numpy()), fit.index)
        if not se:
            return fit
        errors = pd.Series(errors, fit.index)
        return {"fit": fit, "se.fit": errors, "residual.scale": np.sqrt(self.scale)}

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Limits from the profile likelihood, interpolated as R's ``confint`` does."""
        limits = np.full((len(self.design.names), 2), np.nan)
        for at in self.solution.kept:
            values, roots = self._profile(at, alpha / 4)
            grid = np.linspace(values[0], values[-1], 3 * len(values))
            curve = cubic_spline(values, roots)(grid)
            order, wanted = np.argsort(curve), qnorm([alpha / 2, 1 - alpha / 2])
            limits[at] = np.interp(wanted, curve[order], grid[order], np.nan, np.nan)
        return self._limits(limits[:, 0], limits[:, 1], alpha)

    def _profile(self, at: int, alpha: float) -> np.ndarray:
        """Values of one coefficient, and the signed root of the deviance that each costs."""
        df = self.nobs - len(self.design.names) if self.has_scale else np.inf
        reach = qt(alpha / 2, df, upper=True)
        X, kept = self.design.matrix, self.solution.kept
        estimate, error = self.params.iloc[at], self.bse.iloc[at]
        points = [(estimate, 0.0)]
        for sign in (-1, 1):
            eta, root = self.scoring.eta, 0.0
            for step in range(1, _PROFILE_STEPS):
                if root < reach:
                    value = estimate + sign * step * reach / 5 * error
                    found = self.score(X[:, kept[kept != at]], X[:, at] * value, eta)
                    eta, cost = found.eta, max(found.deviance - self.deviance, 0)
                    root = np.sqrt(cost / self.scale)
                    points.append((value, sign * root))
        return np.array(sorted(points)).T

    def estimates(self) -> dict[str, Any]:
        deviances = {"deviance": self.deviance, "null_deviance": self.null_deviance}
        return super().estimates() | deviances | {"fitted": Estimate(self._mu, scale=1e-3)}

    def report(self) -> list[str]:
        return [
            f"Dispersion of the {self.family_name} family: {self.scale:.7g}",
            f"Null deviance: {self.null_deviance:.5g} on {self.df_null} degrees of freedom",
            f"Residual deviance: {self.deviance:.5g} on {self.df_resid} degrees of freedom",
            f"AIC: {self.aic:.5g}, after {self.scoring.iterations} iterations",
        ]

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), "", *self.report()])


def _response(design: Design, family: str) -> tuple[np.ndarray, Any]:
    """The response, as a share where it is binomial, and the number of trials."""
    given, trials, binomial = design.response, 1.0, family.endswith("binomial")
    if isinstance(given, pd.Categorical) and (
        binomial or list(given.categories) == ["FALSE", "TRUE"]
    ):
        y = (given.codes > 0).astype(float)
    elif binomial and given.shape[1:] == (2,):
        trials = numbers(given).sum(axis=1)
        y = numbers(given)[:, 0] / np.where(trials, trials, 1)
    elif isinstance(given, np.ndarray):
        y = given
    else:
        raise InputError(f"the response {design.terms.response} must be one column of numbers")
    lowest = 0 if binomial or family.endswith("poisson") else np.finfo(float).tiny
    if family != "gaussian" and ((y < lowest) | (binomial & (y > 1))).any():
        raise InputError(f"the response {design.terms.response} is outside its family's range")
    return y, trials
