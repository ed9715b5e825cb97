"""Causes that two fits, tests or tables show."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pykit.parity.hints.arrays import other_reference
from pykit.parity.hints.case import agree
from pykit.parity.hints.conventions import POOLED, WELCH, continuity
from pykit.parity.names import listed, match_names, term
from pykit.parity.pairs.registry import is_r_object, quantities_of


@dataclass
class Objects:
    """A Python object and R's, with the quantities of each. R's include its evidence."""

    python: Any
    r: Any

    @cached_property
    def ours(self) -> dict[str, Any]:
        return _values(self.python)

    @cached_property
    def theirs(self) -> dict[str, Any]:
        return {**_values(self.r), **(self.r.estimates if is_r_object(self.r) else {})}

    def have(self, *names: str) -> bool:
        return all(name in self.ours and name in self.theirs for name in names)

    def agree_on(self, name: str, tolerance: float = 1e-9) -> bool:
        return self.have(name) and agree(self.ours[name], self.theirs[name], tolerance)

    def same_fit(self, tolerance: float = 1e-6) -> bool:
        measures = [name for name in ("fitted", "sigma", "deviance") if self.have(name)]
        return bool(measures) and self.agree_on(measures[0], tolerance)


def _values(owner: Any) -> dict[str, Any]:
    return {name: quantity.values for name, quantity in (quantities_of(owner) or {}).items()}


def pooled_or_welch(pair: Objects) -> str | None:
    method = str(pair.theirs.get(".method"))
    if "Two Sample t-test" not in method or not pair.have("df", "statistic"):
        return None
    if pair.agree_on("df") or not hasattr(pair.python, "confidence_interval"):
        return None
    from scipy import stats

    # The interval gives our difference of means, which must be R's for the data to be the same.
    df, t, welch = pair.ours["df"], pair.ours["statistic"], "Welch" in method
    (limit, *_) = [x for x in pair.python.confidence_interval(0.95) if np.isfinite(x)]
    reaches = [sign * stats.t.ppf(level, df) for sign in (-1, 1) for level in (0.95, 0.975)]
    difference = abs(pair.theirs["statistic"] * pair.theirs[".std_error"])
    same_data = any(agree(abs(t * limit / (t + reach)), difference, 1e-7) for reach in reaches)
    pooled, other = (df, pair.theirs["df"]) if welch else (pair.theirs["df"], df)
    if same_data and pooled % 1 == 0 and other < pooled:
        return WELCH if welch else POOLED
    return None


def continuity_correction(pair: Objects) -> str | None:
    from scipy import stats

    method = str(pair.theirs.get(".method"))
    corrected = "continuity correction" in method
    observed = pair.theirs.get(".observed", ())
    if np.shape(observed) == (2, 2) and pair.have("statistic") and not pair.agree_on("statistic"):
        other = stats.chi2_contingency(observed, correction=not corrected)
        if agree(other.statistic, pair.ours["statistic"]):
            return continuity("correction", corrected)
    if "Wilcoxon" in method and "exact" not in method and pair.have("p_value"):
        # The correction takes a half off a distance from the mean that is itself in halves.
        for tails in (2, 1):
            ours, theirs = (stats.norm.isf(x["p_value"] / tails) for x in (pair.ours, pair.theirs))
            plain, moved = (ours, theirs) if corrected else (theirs, ours)
            halves = plain / (plain - moved)
            if plain > moved and 1 <= abs(halves) < 1e5 and abs(halves - round(halves)) < 1e-6:
                signed = "signed" in method
                return continuity("correction" if signed else "use_continuity", corrected)
    return None


def sums_of_squares(pair: Objects) -> str | None:
    """Tables of one fit share the residual, and the last term is adjusted for all in each type."""
    if not pair.have("sum_sq") or not isinstance(pair.ours["sum_sq"], pd.Series):
        return None
    ours, theirs = (_by_term(side["sum_sq"]) for side in (pair.ours, pair.theirs))
    types = [_type(side) for side in (pair.ours, pair.theirs)]
    terms = [[name for name in side if name != ("Intercept",)] for side in (ours, theirs)]
    residual = ("Residual",)
    if set(terms[0]) != set(terms[1]) or residual not in ours:
        return None
    if not agree(ours[residual], theirs[residual]):
        return None
    if types == [1, 1]:
        if terms[0] == terms[1] or not agree(sum(ours.values()), sum(theirs.values())):
            return None
        return (
            "Both have sequential (type I) sums of squares, but of the terms in another order, "
            "as statsmodels puts factors first: give R that order, or use type II in both."
        )
    last = terms[types.index(1) if 1 in types else 1][-2]
    if not agree(ours[last], theirs[last]):
        return None
    if types == [3, 3]:
        return "Type III sums of squares depend on the contrasts: use C(x, Sum) and contr.sum."
    if types[0] == types[1]:
        return None
    mine, yours = ("I" * kind for kind in types)
    return f"Ours has type {mine} sums of squares and theirs type {yours}: pass typ={types[1]}."


def _by_term(column: pd.Series) -> dict[tuple[str, ...], float]:
    return {term(name): value for name, value in column.items()}


def _type(table: dict[str, Any]) -> int:
    """In both languages only type I has mean squares, and only type III an intercept."""
    return 1 if "mean_sq" in table else 3 if ("Intercept",) in _by_term(table["sum_sq"]) else 2


def other_coding(pair: Objects) -> str | None:
    if not pair.have("coefficients") or not pair.same_fit():
        return None
    ours, theirs = pair.ours["coefficients"], pair.theirs["coefficients"]
    if not isinstance(theirs, pd.Series):
        return None
    if theirs.isna().any():
        return (
            f"The same fit, but R drops {listed(theirs.index[theirs.isna()])} as a combination of "
            "other terms, where statsmodels shares the effect among them: leave it out."
        )
    if not isinstance(ours, pd.Series):
        return None
    found = match_names(ours.index, theirs.index)
    if agree(ours.iloc[found.ours], theirs.iloc[found.theirs], 1e-3) and not found.unmatched():
        return None
    if agree(np.sort(ours), np.sort(theirs), 1e-6):
        return f"The same coefficients under other names ({found.unmatched()}): rename ours."
    if any(name.endswith(".L") for name in found.only_theirs):
        return "The same fit with polynomial contrasts, R's for an ordered factor: use C(x, Poly)."
    levels = [name for name in found.only_ours if "[T." in name and len(term(name)) == 1]
    intercepts = [_by_term(side).get(("Intercept",), np.nan) for side in (ours, theirs)]
    if levels and agree(intercepts[0] + ours[levels].sum(), intercepts[1], 1e-5):
        return other_reference(levels)
    return (
        "The same fit with other contrasts or another basis: write C(x, Sum) for contr.sum, "
        "C(x, Helmert) for contr.helmert, or C(x, Treatment(level)) for a reference level."
    )


def t_or_normal(pair: Objects) -> str | None:
    if not pair.have("p_values", "residual_df") or not pair.agree_on("statistics", 1e-3):
        return None
    from scipy import stats

    sizes = np.abs(pair.theirs["statistics"])
    by_t = 2 * stats.t.sf(sizes, pair.theirs["residual_df"])
    if getattr(pair.python, "use_t", True) or not agree(by_t, pair.theirs["p_values"]):
        return None
    return (
        "R estimates the dispersion and so takes p-values from t, where ours are from the normal "
        "distribution: use .fit(use_t=True)."
    )


def observed_information(pair: Objects) -> str | None:
    model: Any = getattr(pair.python, "model", None)
    if type(model).__name__ != "Probit" or not pair.have("std_errors") or not pair.same_fit(1e-3):
        return None
    from scipy import stats

    X = model.exog
    linear = X @ np.asarray(pair.python.params)
    weights = stats.norm.pdf(linear) ** 2 / (stats.norm.cdf(linear) * stats.norm.sf(linear))
    errors = np.sqrt(np.diag(np.linalg.inv(X.T @ (X * weights[:, None]))))
    if not agree(np.sort(errors), np.sort(pair.theirs["std_errors"]), 1e-3):
        return None
    return (
        "Probit's errors come from the observed information and glm's from the expected: "
        "use sm.GLM with sm.families.Binomial(sm.families.links.Probit())."
    )


def uncentred_r_squared(pair: Objects) -> str | None:
    if not pair.have("r_squared", "fitted") or not pair.same_fit() or pair.agree_on("r_squared"):
        return None
    model = getattr(pair.python, "model", None)
    if model is None or not agree(
        1 - pair.python.ssr / pair.python.uncentered_tss, pair.theirs["r_squared"]
    ):
        return None
    return (
        "With no intercept R measures R² and F from zero, where statsmodels finds a constant among "
        "the terms: pass hasconst=False, or keep the intercept."
    )


def default_penalty(pair: Objects) -> str | None:
    """Ours maximises R's likelihood less its penalty, if a Newton step from it goes nowhere."""
    model, design = pair.python, pair.theirs.get(".design")
    logistic = hasattr(model, "C")
    if design is None or not (logistic or hasattr(model, "alpha")) or not pair.have("coefficients"):
        return None
    ours, theirs = pair.ours["coefficients"], pair.theirs["coefficients"]
    found = match_names(ours.index, theirs.index)
    if len(ours) != len(theirs):
        return None
    beta = ours.to_numpy() if found.unmatched() else ours.to_numpy()[found.ours]
    X, y = np.asarray(design), np.asarray(pair.theirs[".response"])
    mean = 1 / (1 + np.exp(-X @ beta)) if logistic else np.exp(X @ beta)
    weights = mean * (1 - mean) if logistic else mean
    information, score = X.T @ (X * weights[:, None]), X.T @ (y - mean)
    penalty = np.full(len(beta), 1 / model.C if logistic else model.alpha * len(y))
    if getattr(model, "penalty", "l2") is None:
        penalty[:] = 0
    if model.fit_intercept and model.solver != "liblinear":
        penalty[0] = 0
    step = np.linalg.lstsq(information + np.diag(penalty), score - penalty * beta)[0]
    gap = theirs.to_numpy() - beta

    def shrinks(rest: np.ndarray, share: float) -> bool:
        return bool(rest @ information @ rest < share**2 * (gap @ information @ gap))

    if penalty.any() and shrinks(step, 0.5):
        change = "C=np.inf" if logistic else "alpha=0"
        return (
            "scikit-learn applies an L2 penalty by default and glm has none: "
            f"pass {change}, and tol=1e-10 to let it converge."
        )
    if not penalty.any() and shrinks(gap - step, 0.05):
        return 'The solver stopped short of the optimum: pass solver="newton-cholesky", tol=1e-10.'
    return None


def scaled_components(pair: Objects) -> str | None:
    """The variances of scaled variables add up to their number."""
    if not pair.have("sdev", "rotation", "variance_share"):
        return None
    (ours, our_share), (theirs, their_share) = (
        (np.ravel(side["sdev"])[0] ** 2, np.ravel(side["variance_share"])[0])
        for side in (pair.ours, pair.theirs)
    )
    variables = len(pair.theirs["rotation"])
    scaled = agree(ours / our_share, variables), agree(theirs / their_share, variables)
    if scaled == (False, True) and not agree(our_share, their_share):
        return "R's variables have variance 1 and ours do not: fit on pk.standardise(X).values."
    return None
