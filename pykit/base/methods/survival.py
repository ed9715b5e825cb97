"""Times to an event: Kaplan and Meier's curves, the log-rank test and Cox's regression."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pykit.base.models.formulas.design import Design
from pykit.base.models.printing import Parts, shown_p, shown_table
from pykit.base.values import floats
from pykit.base.vectors.factors import factor
from pykit.core.errors import InputError

_Z, _SETTLED, _MOST_STEPS, _ROUNDING = special.ndtri(0.975), 1e-9, 20, 1.5e-8


def surv(time: Any, event: Any) -> pd.DataFrame:
    """R's ``Surv``: an event is 1 and censoring 0, or else they are 2 and 1."""
    status = pd.Series(floats(event))
    status = status - (status.max() == 2)
    return pd.DataFrame({"time": floats(time), "status": status.where(status.isin([0, 1]))})


def _times(design: Design) -> tuple[np.ndarray, np.ndarray]:
    """Times that differ only by rounding are tied."""
    time, status = design.response.to_numpy(float).T
    distinct, which = np.unique(time, return_inverse=True)
    starts = np.r_[True, np.diff(distinct) > _ROUNDING * max(np.abs(distinct).mean(), 1)]
    return distinct[starts][np.cumsum(starts) - 1][which], status


def _counts(formula: str, data: Any, variables: Any) -> tuple[pd.DataFrame, ...]:
    """The rows at risk, with an event and ending, by time and by group."""
    design = Design(formula, data, variables=variables)
    keys = {name: factor(x) for name, x in design.frame.items() if name != design.terms.response}
    rows = pd.DataFrame(keys).assign(
        **dict(zip(("(time)", "(event)"), _times(design), strict=True))
    )
    events, ends = {}, {}
    for levels, part in rows.groupby(list(keys), observed=True) if keys else [((), rows)]:
        name = ", ".join(f"{key}={level}" for key, level in zip(keys, levels, strict=True))
        by_time = part.groupby("(time)")["(event)"]
        events[name], ends[name] = by_time.sum(), by_time.size()
    dying, ending = (pd.DataFrame(counts).sort_index().fillna(0) for counts in (events, ends))
    return ending[::-1].cumsum()[::-1], dying, ending


def survfit(formula: str, data: Any = None, *, variables: Any = None) -> SurvivalCurves:
    """R's ``survfit`` of a formula such as "times ~ group", with 95% limits on the log scale."""
    at_risk, events, ends = _counts(formula, data, variables)
    curves = {}
    for name in ends:
        n, d, seen = at_risk[name], events[name], ends[name] > 0
        share, spread = (1 - d / n).cumprod(), np.sqrt((d / (n * (n - d))).cumsum())
        columns = {"n_risk": n, "n_event": d, "surv": share, "std_err": share * spread}
        limits = {
            "lower": share * np.exp(-_Z * spread),
            "upper": (share * np.exp(_Z * spread)).clip(0, 1),
        }
        curves[name] = pd.DataFrame(columns).join(pd.DataFrame(limits).where(share > 0))[seen]
    return SurvivalCurves(pd.concat(curves, names=["strata", "time"]).reset_index("time"))


class SurvivalCurves(Parts):
    """The groups' curves, one after another."""

    def __init__(self, table: pd.DataFrame) -> None:
        super().__init__(**{name: table[name].to_numpy() for name in table if name != "std_err"})
        self._table = table

    def life_table(self, times: Any = None) -> LifeTable:
        """The curves and their standard errors at the events, or at the `times` that they reach."""
        if times is None:
            table = self._table[self._table["n_event"] > 0]
        else:
            curves = self._table.groupby(level=0, sort=False)
            parts = {name: _at_times(curve, floats(times)) for name, curve in curves}
            table = pd.concat(parts, names=["strata", None]).droplevel(1)
        return LifeTable(**{name: table[name].to_numpy() for name in table}, _table=table)

    def plot(
        self, *, limits: bool | None = None, color: Any = 1, linestyle: Any = "-", **options: Any
    ) -> None:
        """Steps, by default with confidence `limits` if there is only one curve."""
        from pykit.base.graphics.pages import plotting
        from pykit.base.graphics.plots import lines
        from pykit.base.graphics.series import recycled

        curves = [curve for _, curve in self._table.groupby(level=0, sort=False)]
        styles = (recycled(style, len(curves)) for style in (color, linestyle))
        with plotting(options, ylim=(0, 1)):
            for curve, own, dashes in zip(curves, *styles, strict=True):
                shown = len(curves) == 1 if limits is None else limits
                for name in ("surv", "lower", "upper")[: 3 if shown else 1]:
                    style = {"color": own, "linestyle": dashes if name == "surv" else "--"}
                    known = curve.dropna(subset=name)
                    x, y = np.r_[0, known["time"]], np.r_[1, known[name]]
                    if len(x) > 1 and x[1] <= 0:  # the curve has its own start
                        x, y = x[1:], y[1:]
                    corners = np.r_[True, np.diff(y)[:-1] != 0, True][: len(y)]
                    lines(x[corners], y[corners], kind="steps", **style, **options)

    def __repr__(self) -> str:
        rows = {
            name: [curve["n_risk"].iloc[0], curve["n_event"].sum()]
            + [
                _median(curve["time"].to_numpy(), curve[part].to_numpy())
                for part in ("surv", "lower", "upper")
            ]
            for name, curve in self._table.groupby(level=0, sort=False)
        }
        return shown_table(pd.DataFrame(rows, ["n", "events", "median", "0.95LCL", "0.95UCL"]).T)


def _at_times(curve: pd.DataFrame, times: np.ndarray) -> pd.DataFrame:
    """Each time counts the events since the one before."""
    if (np.diff(times) < 0).any():
        raise InputError("the times must be in increasing order")
    times = times[times <= curve["time"].max()]
    passed = np.searchsorted(curve["time"], times, "right")
    start = {"surv": 1, "std_err": 0, "lower": 1, "upper": 1}
    return pd.DataFrame(
        {
            "time": times,
            "n_risk": curve["n_risk"].to_numpy()[np.searchsorted(curve["time"], times)],
            "n_event": np.diff(np.r_[0, curve["n_event"].cumsum()][passed], prepend=0),
            **{name: np.r_[first, curve[name]][passed] for name, first in start.items()},
        }
    )


def _median(times: np.ndarray, shares: np.ndarray) -> float:
    """Midway along a stretch on which the curve is at one half."""
    ends = [*times[shares < 0.5 + _ROUNDING][:1], *times[shares < 0.5 - _ROUNDING][:1]]
    return float(np.mean(ends)) if ends else np.nan


class LifeTable(Parts):
    def __repr__(self) -> str:
        return self._table.round(4).to_string()


def survdiff(formula: str, data: Any = None, *, variables: Any = None) -> Parts:
    """R's ``survdiff``: the log-rank test, with each group's observed and expected events."""
    at_risk, events, _ = _counts(formula, data, variables)
    n, d = at_risk.sum(axis=1).to_numpy(), events.sum(axis=1).to_numpy()
    shares, weights = at_risk.to_numpy() / n[:, None], d * (n - d) / np.maximum(n - 1, 1)
    observed, expected = events.sum().to_numpy(), d @ shares
    covariance = np.diag(weights @ shares) - shares.T * weights @ shares
    kept = np.flatnonzero(expected > 0)[1:]
    gaps = (observed - expected)[kept]
    statistic = gaps @ np.linalg.solve(covariance[np.ix_(kept, kept)], gaps)
    p = special.chdtrc(len(kept), statistic)
    return Parts(groups=list(events), obs=observed, exp=expected, chisq=statistic, pvalue=p)


def coxph(formula: str, data: Any = None, *, variables: Any = None) -> CoxFit:
    """R's ``coxph``: Efron's likelihood, by Newton's steps that stop where R's stop."""
    design = Design(formula, data, variables=variables)
    time, status = _times(design)
    order = np.lexsort((status, -time))
    x, time, died = design.matrix[order][:, design.assign > 0], time[order], status[order] > 0
    x, dead = x - x.mean(axis=0), np.flatnonzero(died)
    if not len(dead) or np.linalg.matrix_rank(x) < x.shape[1]:
        raise InputError("Cox's regression needs an event, and columns that are not collinear")
    # The tied events of a time are the rows `first` to `last`; each leaves a share of them out.
    last = np.searchsorted(-time, -time[dead], "right")
    first = dead[np.searchsorted(-time[dead], -time[dead])]
    share = ((dead - first) / (last - first))[:, None]
    powers = np.c_[np.ones(len(x)), x, (x[:, :, None] * x[:, None]).reshape(len(x), -1)]

    def likelihood(b: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        running = np.vstack([0 * powers[0], np.cumsum(np.exp(x @ b)[:, None] * powers, axis=0)])
        sums = (1 - share) * running[last] + share * running[first]
        means, squares = np.split(sums[:, 1:] / sums[:, :1], [len(b)], axis=1)
        information = squares.sum(axis=0).reshape(len(b), -1) - means.T @ means
        return (
            np.sum(x[dead] @ b - np.log(sums[:, 0])),
            np.sum(x[dead] - means, axis=0),
            information,
        )

    b = np.zeros(x.shape[1])
    null, score, information = likelihood(b)
    best, step, halved = null, np.linalg.solve(information, score), False
    for _ in range(_MOST_STEPS):
        found, score, information = likelihood(tried := b + step)
        if abs(1 - best / found) <= _SETTLED and not halved:
            break
        if halved := not found >= best:
            step = step / 2
        else:
            b, best, step = tried, found, np.linalg.solve(information, score)
    coefficients = pd.Series(tried, np.array(design.names)[design.assign > 0])
    fit = {"var": np.linalg.inv(information), "loglik": np.array([null, found])}
    return CoxFit(coefficients=coefficients, **fit, n=len(x), nevent=len(dead))


class CoxFit(Parts):
    """`var` is the coefficients' covariance, and `loglik` is without and with them."""

    def tests(self) -> CoxSummary:
        """Each coefficient's test, and its hazard ratio with 95% limits."""
        b, errors = self.coefficients, np.sqrt(np.diag(self.var))
        table = {"coef": b, "exp(coef)": np.exp(b), "se(coef)": errors, "z": b / errors}
        table["Pr(>|z|)"] = 2 * special.ndtr(-np.abs(b / errors))
        ratios = {
            "exp(coef)": b,
            "exp(-coef)": -b,
            "lower .95": b - _Z * errors,
            "upper .95": b + _Z * errors,
        }
        shared = {name: getattr(self, name) for name in ("loglik", "n", "nevent")}
        return CoxSummary(
            coefficients=pd.DataFrame(table), conf_int=np.exp(pd.DataFrame(ratios)), **shared
        )

    def __repr__(self) -> str:
        return repr(self.tests())


class CoxSummary(Parts):
    def __repr__(self) -> str:
        ratio, df = 2 * np.diff(self.loglik)[0], len(self.coefficients)
        test = f"Likelihood ratio {ratio:.4g} on {df} df, p = {shown_p(special.chdtrc(df, ratio))}"
        tables = map(shown_table, (self.coefficients, self.conf_int))
        return "\n\n".join([f"n = {self.n}, events = {self.nevent}", *tables, test])
