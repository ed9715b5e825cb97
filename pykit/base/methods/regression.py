"""Checks of a linear model that car, MASS and their kin offer."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from scipy import special

from pykit.base.graphics.additions import abline, annotate, polygon
from pykit.base.graphics.diagnostics import qqline
from pykit.base.graphics.plots import plot
from pykit.base.graphics.series import names_of, numbers, texts
from pykit.base.models.curves import spline
from pykit.base.models.distributions import dnorm, pf, ppoints, pt
from pykit.base.models.fits.anova import partial_anova
from pykit.base.models.fits.influence import rstudent
from pykit.base.models.fits.linear import LinearFit
from pykit.base.models.formulas.design import NAMED_BY_ROW
from pykit.base.models.printing import Parts
from pykit.core.errors import InputError

if TYPE_CHECKING:
    from pykit.core.random.stream import RandomStream

_GUIDE = {"color": "black", "linestyle": ":", "linewidth": 1}


def quantile_plot(x: Any, *, line_color: Any = "blue", **options: Any) -> Any:
    """car's ``qqPlot``, with a 95% band. Returns the positions, from 1, of two extreme values."""
    values = numbers(x)
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    y, shares = values[order], ppoints(len(order))
    z, quartiles = special.ndtri(shares), np.quantile(y, [0.25, 0.75])
    slope = np.diff(quartiles)[0] / (2 * special.ndtri(0.75))
    line = quartiles.mean() + slope * z
    reach = special.ndtri(0.975) * slope / dnorm(z) * np.sqrt(shares * (1 - shares) / len(y))
    plot(z, y, **{"xlabel": "norm quantiles"} | options)
    qqline(y, color=line_color, linewidth=2)
    polygon(np.r_[z, z[::-1]], np.r_[line + reach, (line - reach)[::-1]], edgecolor=line_color)
    extreme = np.argsort(-np.abs(y - y.mean()), kind="stable")[:2]
    positions, names = order[extreme] + 1, names_of(x)
    if NAMED_BY_ROW in getattr(x, "attrs", ()):
        names = names or texts(x.index + 1)
    labels = np.array(names)[positions - 1] if names else texts(positions)
    annotate(z[extreme], y[extreme], labels, side=np.where(z[extreme] > 0, 2, 4))
    return pd.Series(positions, labels) if names else positions


def boxcox(fit: LinearFit, powers: Any = None, *, draw: bool = True) -> dict[str, np.ndarray]:
    """MASS's ``boxcox``: the log-likelihood "y" of each power "x" of the response.

    A plot of fewer than 100 powers is drawn, and returned, as a spline through them.
    """
    y, q = numbers(fit.design.response), fit.solution.q
    if (y <= 0).any() or "(weights)" in fit.design.frame:
        raise InputError("a Box-Cox plot needs a response above 0, and no weights")
    x = np.arange(-20, 21) / 10 if powers is None else numbers(powers)
    logs = np.log(y)[:, None] - np.log(y).mean()
    # Near a power of 0, by the first terms of the series, as Venables and Ripley do.
    t = logs * x
    ratios = np.where(np.abs(x) > 1 / 50, special.exprel(t), 1 + t / 2 + t**2 / 6 + t**3 / 24)
    changed = logs * ratios
    found = {
        "x": x,
        "y": -len(y) / 2 * np.log(np.sum((changed - q @ (q.T @ changed)) ** 2, axis=0)),
    }
    if draw:
        found = spline(x, found["y"], 100) if len(x) < 100 else found
        plot(found, kind="line", xlabel="λ", ylabel="log-Likelihood")
        limit = found["y"].max() - special.chdtri(1, 0.05) / 2
        sides = np.flatnonzero(np.diff(found["y"] > limit))
        ends = (
            found["x"][sides]
            + (limit - found["y"][sides]) * (np.diff(found["x"]) / np.diff(found["y"]))[sides]
        )
        abline(h=limit, v=np.r_[ends, found["x"][found["y"].argmax()]], **_GUIDE)
        plt.annotate("95%", (found["x"][0], limit), va="bottom")
    return found


def linear_hypothesis(fit: LinearFit, hypothesis: Any, values: Any = 0) -> pd.DataFrame:
    """car's ``linearHypothesis``: equations such as "a = 2 * b", or weights and `values`."""
    if np.asarray(hypothesis).dtype.kind in "UO":
        rows = np.array([_equation(text, list(fit.params.index)) for text in np.ravel(hypothesis)])
        hypothesis, values = rows[:, :-1], -rows[:, -1]
    weights = np.atleast_2d(np.asarray(hypothesis, float))
    gaps, count = weights @ fit.params.to_numpy() - np.ravel(values), len(weights)
    f = gaps @ np.linalg.solve(weights @ fit.cov_params().to_numpy() @ weights.T, gaps) / count
    added = f * count * fit.scale
    columns = {
        "Res.Df": [fit.df_resid + count, fit.df_resid],
        "RSS": [fit.deviance + added, fit.deviance],
    }
    test = {
        "Df": count,
        "Sum of Sq": added,
        "F": f,
        "Pr(>F)": pf(f, count, fit.df_resid, upper=True),
    }
    return pd.DataFrame(columns | {name: [np.nan, x] for name, x in test.items()})


def _equation(text: str, names: list[str]) -> np.ndarray:
    """The weights of the coefficients, and a constant, that sum to 0."""
    bare = [name.replace(" ", "") for name in names]
    choices = "|".join(map(re.escape, sorted(bare, key=len, reverse=True)))
    term = re.compile(rf"(=?)([-+]?)([\d.]*)\*?({choices})?")
    weights, side, rest = np.zeros(len(names) + 1), 1, text.replace(" ", "")
    while rest:
        if not (found := term.match(rest)) or not (found[3] or found[4]):
            raise InputError(f"{text!r} is no linear equation in {', '.join(names)}")
        side, rest = -1 if found[1] else side, rest[found.end() :]
        weights[bare.index(found[4]) if found[4] else -1] += side * float(
            found[2] + (found[3] or "1")
        )
    return weights


def outlier_test(fit: LinearFit) -> Parts:
    """car's ``outlierTest``: up to ten residuals past Bonferroni's limit, or the largest."""
    residuals = rstudent(fit).dropna()
    if residuals.index.dtype.kind == "i":
        residuals.index = pd.Index(texts(residuals.index + 1))
    residuals = residuals.iloc[np.argsort(-residuals.abs().to_numpy(), kind="stable")]
    p = pd.Series(2 * pt(residuals.abs(), fit.df_resid - 1, upper=True), residuals.index)
    adjusted, count = p * len(p), np.clip(np.sum(p * len(p) <= 0.05), 1, 10)
    return Parts(
        rstudent=residuals[:count], p=p[:count], bonf_p=adjusted.where(adjusted <= 1)[:count]
    )


def resampled_durbin_watson(rng: RandomStream, fit: LinearFit, times: int = 1000) -> Parts:
    """car's ``durbinWatsonTest``, with a two-sided `p` from resampled residuals."""
    own, q = fit.resid.to_numpy(), fit.solution.q
    drawn = own[rng.sample(len(own), len(own) * times, replace=True)].reshape(times, -1).T
    residuals = np.c_[own, drawn - q @ (q.T @ drawn)]
    d = np.sum(np.diff(residuals, axis=0) ** 2, axis=0) / np.sum(residuals**2, axis=0)
    above = np.mean(d[0] < d[1:])
    return Parts(r=own[1:] @ own[:-1] / (own @ own), dw=d[0], p=2 * min(above, 1 - above))


def column_vif(fit: LinearFit) -> pd.Series:
    """faraway's ``vif``: for each column of the design, where car's is for each term."""
    columns = fit.design_matrix.iloc[:, 1:]
    return pd.Series(np.diag(np.linalg.inv(columns.corr())), columns.columns)


def eta_squared(fit: LinearFit) -> pd.DataFrame:
    """lsr's ``etaSquared``: each term's share of all variation, and of its own with the error."""
    sums, total = partial_anova(fit)["Sum Sq"].iloc[:-1], fit.explained + fit.deviance
    return pd.DataFrame({"eta.sq": sums / total, "eta.sq.part": sums / (sums + fit.deviance)})


def logit(p: Any, percents: bool | None = None, adjust: float | None = None) -> Any:
    """car's ``logit``, of shares that are first squeezed to lie `adjust` from 0 and 1.

    By default they are `percents` if any is above 1, and `adjust` is 0.025 if any is 0 or 1.

    >>> logit(np.array([0, 0.5])).round(3)
    array([-3.664,  0.   ])
    """
    p = p / 100 if (np.any(p > 1) if percents is None else percents) else p
    if np.any((p < 0) | (p > 1)):
        raise InputError("shares must lie between 0 and 1, and percentages between 0 and 100")
    if adjust is None:
        adjust = 0.025 * np.any((p == 0) | (p == 1))
    return special.logit(0.5 + (1 - 2 * adjust) * (p - 0.5))
