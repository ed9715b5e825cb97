"""Plots that check a distribution, a fit or principal components."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from scipy import special

from pykit.base.graphics.additions import abline, annotate, arrows, segments
from pykit.base.graphics.bars import barplot
from pykit.base.graphics.pages import overlay, plotting
from pykit.base.graphics.plots import lines, plot, points
from pykit.base.graphics.series import coordinates, names_of, numbers, recycled, texts
from pykit.base.models.distributions import ppoints
from pykit.base.models.smoothing import lowess

_QUARTILES = np.array([0.25, 0.75])
_GUIDE = {"color": "gray", "linestyle": ":", "linewidth": 1}


def _scores(values: np.ndarray, quantile: Callable[..., Any] = special.ndtri) -> np.ndarray:
    known, scores = ~np.isnan(values), np.full(len(values), np.nan)
    ranks = np.argsort(np.argsort(values[known], kind="stable"))
    scores[known] = quantile(ppoints(len(ranks)))[ranks]
    return scores


def qqnorm(y: Any, *, datax: bool = False, draw: bool = True, **options: Any) -> dict[str, Any]:
    """A sample's quantiles against the normal's. Returns them as "x" and "y"."""
    step = -1 if datax else 1
    sample = y.copy() if isinstance(y, pd.Series) else numbers(y)
    x, y = (_scores(numbers(y)), sample)[::step]
    if draw:
        given = (
            options.pop("xlabel", "Theoretical Quantiles"),
            options.pop("ylabel", "Sample Quantiles"),
        )
        xlabel, ylabel = given[::step]
        plot(x, y, xlabel=xlabel, ylabel=ylabel, **{"title": "Normal Q-Q Plot"} | options)
    return {"x": x, "y": y}


def qqline(
    y: Any, *, datax: bool = False, quantile: Callable[..., Any] = special.ndtri, **style: Any
) -> None:
    """The line through the quartiles of a sample and of a distribution, by default the normal."""
    ends = (numbers(quantile(_QUARTILES)), np.nanquantile(numbers(y), _QUARTILES))
    x, y = ends[::-1] if datax else ends
    with np.errstate(all="ignore"):
        slope = (y[1] - y[0]) / (x[1] - x[0])
        abline(y[0] - slope * x[0], slope, **style)


def qqplot(x: Any, y: Any, *, draw: bool = True, **options: Any) -> dict[str, np.ndarray]:
    """The quantiles of two samples against each other. Returns them as "x" and "y"."""
    samples = [np.sort(values[~np.isnan(values)]) for values in map(numbers, (x, y))]
    count = min(map(len, samples))
    x, y = (np.interp(np.linspace(0, len(s) - 1, count), np.arange(len(s)), s) for s in samples)
    if draw:
        plot(x, y, **options)
    return {"x": x, "y": y}


def smoothed_points(x: Any, y: Any, *, iterations: int = 3, **style: Any) -> None:
    """Add points, and a `lowess` line through them."""
    points(x, y, **style)
    x, y, _ = coordinates(x, y)
    if (known := np.isfinite(x) & np.isfinite(y)).any():
        lines(lowess(_with_ties(x[known]), y[known], iterations=iterations), color=2)


def _with_ties(x: np.ndarray) -> np.ndarray:
    """Values that differ only by rounding, as fitted ones do, made equal."""
    distinct, which = np.unique(x, return_inverse=True)
    starts = np.r_[True, np.diff(distinct) > 1e-12 * np.abs(distinct).max()]
    return distinct[starts][np.cumsum(starts) - 1][which]


def plot_fit(fit: Any, which: Any = (1, 2, 3, 5), *, labelled: float = 3, **options: Any) -> None:
    """R's diagnostic plots of a linear or generalised fit, with the most extreme rows labelled.

    1 is residuals against fitted values, 2 their quantiles, 3 scale against location, 4 Cook's
    distances and 5 residuals against leverage.
    """
    from pykit.base.models.fits.influence import cooks_distance, hatvalues, rstandard

    is_glm, rows = hasattr(type(fit), "resid_deviance"), hatvalues(fit).index
    names = np.array(texts(rows + 1 if rows.dtype.kind == "i" else rows))
    fitted = numbers(fit.predict(which="linear") if is_glm else fit.fittedvalues)
    residuals = numbers(fit.resid_pearson if is_glm else fit.resid)
    standard, cook = numbers(rstandard(fit, "pearson")), numbers(cooks_distance(fit))
    along, up = "Predicted values" if is_glm else "Fitted values", "Standardized residuals"
    heading = options.pop("title", None)

    def panel(x: Any, y: Any, size: Any, *labels: str, kind: str = "smooth") -> None:
        title = "\n".join([*filter(None, texts(heading)), labels[0]])
        style = dict(options)
        with plotting(style, title=title, xlabel=labels[1], ylabel=labels[2]):
            if kind == "smooth":
                smoothed_points(x, y, iterations=0 if is_glm else 3, **style)
            else:
                points(x, y, kind=kind, **style)
        extreme = np.argsort(-np.abs(size), kind="stable")[: int(labelled)]
        side = np.where(x[extreme] > np.mean(plt.xlim()), 2, 4)
        annotate(x[extreme], y[extreme], names[extreme], side=side, fontsize="x-small")

    for number in np.unique(numbers(which)):
        if number == 1:
            panel(fitted, residuals, residuals, "Residuals vs Fitted", along, "Residuals")
            plt.axhline(0, **_GUIDE)  # type: ignore[arg-type]
        elif number == 2:
            y = np.abs(numbers(rstandard(fit))) if is_glm else standard
            quantile = (lambda p: special.ndtri((1 + p) / 2)) if is_glm else special.ndtri
            labels = ("Q-Q Residuals", "Theoretical Quantiles", f"|{up}|" if is_glm else up)
            panel(_scores(y, quantile), y, y, *labels, kind="points")
            qqline(y, quantile=quantile, **_GUIDE)  # type: ignore[arg-type]
        elif number == 3:
            panel(fitted, np.sqrt(np.abs(standard)), standard, "Scale-Location", along, f"√|{up}|")
        elif number == 4:
            order = np.arange(1, len(cook) + 1)
            panel(order, cook, cook, "Cook's distance", "Row", "Cook's distance", kind="spikes")
        elif np.ptp(leverage := numbers(hatvalues(fit))) < 1e-10 * leverage.mean():
            panel(fitted, standard, standard, "Constant Leverage", along, up)
            plt.axhline(0, **_GUIDE)  # type: ignore[arg-type]
        else:
            panel(leverage, standard, cook, "Residuals vs Leverage", "Leverage", up)
            _cook_contours(fit.rank)


def _cook_contours(rank: int) -> None:
    plt.xlim(left=0)
    abline(h=0, v=0, **_GUIDE)
    leverage = np.linspace(0, min(plt.xlim()[1], 1), 101)[1:]
    for distance in (0.5, 1):
        height = np.sqrt(distance * rank * (1 - leverage) / leverage)
        plt.plot(leverage, np.c_[height, -height], color="gray", linestyle="--", linewidth=1)


def plot_intervals(intervals: Any, **style: Any) -> None:
    """Tukey's intervals, in a plot for each term."""
    for term, table in intervals.items():
        rows, title = (
            np.arange(len(table), 0, -1),
            f"{100 * intervals.level:g}% family-wise confidence level",
        )
        with plotting({}, title=title, xlabel=f"Differences in mean levels of {term}") as ax:
            for row in rows.tolist():
                ax.axhline(row, color="lightgray", linewidth=0.5)
            ax.axvline(0, linestyle="--", linewidth=0.5)
            segments(table["lwr"], rows, table["upr"], rows, **style)
            for column in ("lwr", "diff", "upr"):
                segments(table[column], rows - 0.1, table[column], rows + 0.1, **style)
            ax.set_yticks(rows, texts(table.index))


def screeplot(components: Any, count: float = 10, *, as_line: bool = False, **options: Any) -> None:
    """The variances of the first `count` principal components."""
    variances = numbers(components.sdev)[: int(count)] ** 2
    order = np.arange(1, len(variances) + 1)
    names = (names_of(components.sdev) or texts(order))[: len(order)]
    options = {"ylabel": "Variances"} | options
    if as_line:
        plot(order, variances, kind="both", **options)
        plt.xticks(order, names)
    else:
        barplot(variances, labels=names, **options)


def biplot(
    components: Any,
    choices: Any = (1, 2),
    *,
    scale: float = 1,
    labels: Any = None,
    color: Any = (1, 2),
    fontsize: Any = 9,
    **options: Any,
) -> None:
    """Rows as labels and variables as arrows, in the plane of two components numbered from 1."""
    chosen = numbers(choices).astype(int) - 1
    stretch = (numbers(components.sdev)[chosen] * np.sqrt(components.n)) ** scale
    rows = components.scores.iloc[:, chosen] / stretch
    columns = components.rotation.iloc[:, chosen] * stretch
    if labels is None:
        labels = names_of(rows) or rows.index + 1
    (row_color, color), sizes = recycled(list(np.ravel(color)), 2), recycled(fontsize, 2)
    reach = np.array([min(rows.min()), max(rows.max())]) * 1.05
    ratio = max(min(columns.min()) / reach[0], max(columns.max()) / reach[1]) * 1.05
    limits = {name: numbers(options.get(name, reach)) for name in ("xlim", "ylim")}
    plot(rows, kind="none", **limits | options)
    annotate(rows, labels=labels, color=row_color, fontsize=sizes[0])
    overlay()
    plot(columns, kind="none", xlabel="", ylabel="", **{n: ratio * v for n, v in limits.items()})
    plt.gca().tick_params(bottom=False, left=False, labelbottom=False, labelleft=False)
    plt.gca().tick_params(top=True, right=True, labeltop=True, labelright=True)
    variables = names_of(columns) or [f"Var {at + 1}" for at in range(len(columns))]
    annotate(columns, labels=variables, color=color, fontsize=sizes[1])
    arrows(0, 0, *(0.8 * columns.to_numpy().T), color=color)
