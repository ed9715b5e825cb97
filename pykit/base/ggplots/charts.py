"""Whole charts of the packages that extend ggplot2."""

from __future__ import annotations

import dataclasses
import itertools
import warnings
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
import scipy
from matplotlib import ticker
from matplotlib.axes import Axes
from mizani.palettes import hue_pal

from pykit import base
from pykit.base.ggplots import aesthetics
from pykit.base.ggplots.plot import ggplot
from pykit.base.ggplots.statistics import ByGroup, normal_scores, quartile_line
from pykit.base.graphics.pages import new_page
from pykit.base.models.kernel_density import density
from pykit.core.errors import InputError
from pykit.parity.pairs.registry import Estimated

_LEAST_P = 2.2e-16
_INK = "#222222"
_STARS = {"***": 0.001, "**": 0.01, "*": 0.05, ".": 0.1}


def ggqqplot(values: Any, level: float = 0.95) -> ggplot:
    """A normal Q-Q plot, with the line through the quartiles and its confidence band."""
    sample = np.sort(pd.Series(values, dtype=float).dropna())
    z = normal_scores(len(sample))
    slope, intercept = quartile_line(sample)
    share, line = base.pnorm(z), intercept + slope * z
    error = slope / base.dnorm(z) * np.sqrt(share * (1 - share) / len(z))
    reach = base.qnorm((1 + level) / 2) * error
    rows = pd.DataFrame({"Theoretical": z, "Sample": sample, "line": line, "reach": reach})
    return (
        ggplot(rows, p9.aes("Theoretical", "Sample"))
        + p9.geom_point()
        + p9.geom_line(p9.aes(y="line"))
        + p9.geom_ribbon(p9.aes(ymin="line - reach", ymax="line + reach"), alpha=0.2)
        + p9.theme_classic()
    )


class _Correlations(ByGroup):
    """Each group's label, and the line below the panel's top on which it stands."""

    REQUIRED_AES = {"x", "y"}  # noqa: RUF012
    DEFAULT_PARAMS = {  # noqa: RUF012
        "geom": "text",
        "position": "identity",
        "na_rm": False,
        "method": "pearson",
        **dict.fromkeys(("label_x", "label_y", "r_accuracy", "p_accuracy")),
    }
    CREATES = {"label", "line"}  # noqa: RUF012

    def compute_panel(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        try:
            return super().compute_panel(data, scales)
        except InputError as reason:
            warnings.warn(f"no correlation is shown: {reason}", stacklevel=2)
            return data.iloc[:0]

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        if data["x"].nunique() < 2:
            return pd.DataFrame()
        line = max(int(data["group"].iloc[0]), 1) - 1
        found: dict[str, Any] = {"x": scales.x.dimension()[0], "y": scales.y.dimension()[1]}
        for axis in "xy":
            if (given := self.params[f"label_{axis}"]) is not None:
                found[axis] = np.ravel(given)[line if line < np.size(given) else 0]
        found["line"] = line if self.params["label_y"] is None else 0
        return pd.DataFrame([found | {"label": self._label(data)}])

    def _label(self, data: pd.DataFrame) -> str:
        def written(number: float, accuracy: float | None) -> str:
            if accuracy is None:
                return base.as_text(base.signif(number, 2))
            return base.number_label(number, accuracy=accuracy)

        test = base.cor_test(data["x"], data["y"], method=self.params["method"])
        step = self.params["p_accuracy"]
        if test.pvalue < (step or _LEAST_P):
            chance = f" < {base.as_text(step or _LEAST_P)}"
        elif step and test.pvalue > 1 - step:
            chance = f">{written(1 - step, step)}"
        else:
            chance = f" = {written(test.pvalue, step)}"
        return f"R = {written(test.estimate, self.params['r_accuracy'])}, p{chance}"


class _geom_lines_of_text(p9.geom_text):
    def draw_layer(self, data: pd.DataFrame, *args: Any) -> None:
        lowered = [
            "\n" * int(line) + text for line, text in zip(data["line"], data["label"], strict=True)
        ]
        super().draw_layer(data.assign(label=lowered), *args)


def stat_cor(mapping: Any = None, data: Any = None, **options: Any) -> Any:
    """A layer that writes each group's correlation and its p-value at the top left.

    It takes `method`, the places `label_x` and `label_y`, `r_accuracy` and `p_accuracy` in place of
    two significant digits, and the styles of ``geom_text``.
    """
    usual = {"ha": "left", "va": "center" if "label_y" in options else "top", "show_legend": False}
    return _geom_lines_of_text(mapping, data, stat=_Correlations, **usual | options)


def in_order_met(values: Any) -> Any:
    """A factor of text with its levels as they first occur, and of anything else in order."""
    values = pd.Series(values)
    is_text = values.dtype.kind == "O" and values.dtype != "category"
    levels = list(values.dropna().unique()) if is_text else aesthetics.levels_of([values])
    return aesthetics.as_levels(values, levels)


@dataclasses.dataclass(frozen=True, eq=False)
class PairPlots(Estimated):
    """Each column against each: points below, distributions along, correlations above."""

    data: pd.DataFrame
    color: pd.Series | None = None
    title: str | None = None

    def estimates(self) -> dict[str, Any]:
        def plain(values: pd.Series) -> Any:
            discrete = aesthetics.is_discrete(values)
            return np.asarray(_levels(values), str) if discrete else values.to_numpy(float)

        found = {f"column {n}": plain(values) for n, (_, values) in enumerate(self.data.items(), 1)}
        colour = np.array([""]) if self.color is None else plain(self.color)
        return {"columns": list(self.data.columns), "colour": colour, **found}

    def __add__(self, other: Any) -> PairPlots:
        """It takes a title from `labs`, and passes over a theme."""
        if not isinstance(other, p9.labs | p9.theme):
            return NotImplemented
        return dataclasses.replace(self, title=getattr(other, "title", None) or self.title)

    def jittered(self) -> list[Any]:
        return []

    def show(self, rng: Any = None) -> None:
        """Draw it on the next page."""
        columns = [values.reset_index(drop=True) for _, values in self.data.items()]
        side = min(3 + 1.2 * len(columns), 14)
        figure = new_page(size=(side, side))
        axes = figure.subplots(len(columns), len(columns), sharex="col", squeeze=False)
        groups = _levels(pd.Series("", columns[0].index) if self.color is None else self.color)
        names = groups.cat.categories
        shades = [_INK] if self.color is None else hue_pal()(len(names))
        for (i, y), (j, x) in itertools.product(enumerate(columns), repeat=2):
            ax, lines = axes[i, j], []
            for name, shade in zip(names, shades, strict=True):
                rows = (groups == name).to_numpy()
                if i == j:
                    _distribution(ax, _placed(x)[rows], aesthetics.is_discrete(x), shade)
                elif i > j or aesthetics.is_discrete(x) or aesthetics.is_discrete(y):
                    ax.plot(_placed(x)[rows], _placed(y)[rows], ".", color=shade, markersize=3)
                else:
                    lines += [(f"{name}: {_correlation(x[rows], y[rows])}", shade)] * bool(name)
            if i < j and not (aesthetics.is_discrete(x) or aesthetics.is_discrete(y)):
                _write(ax, [(f"Corr: {_correlation(x, y)}", _INK), *lines])
            for axis, values in ((ax.xaxis, x), (ax.yaxis, y))[: 1 if i == j else 2]:
                if aesthetics.is_discrete(values):
                    levels = _levels(values).cat.categories
                    axis.set_ticks(range(len(levels)), levels)
                else:
                    axis.set_major_locator(ticker.MaxNLocator(3))
            ax.tick_params(labelsize=7, left=not j, labelleft=not j)
            ax.set(xlabel=x.name if i == len(columns) - 1 else "", ylabel="" if j else y.name)
        if self.title:
            figure.suptitle(self.title)


def ggpairs(data: pd.DataFrame, color: Any = None, title: str | None = None) -> PairPlots:
    """Every column against every other, in a colour for each value of `color`."""
    return PairPlots(data.copy(deep=False), None if color is None else pd.Series(color), title)


def _levels(values: pd.Series) -> pd.Series:
    levels = aesthetics.levels_of([values])
    return aesthetics.as_levels(values, levels, keep_missing=values.hasnans)


def _placed(values: pd.Series) -> np.ndarray:
    if not aesthetics.is_discrete(values):
        return values.to_numpy(float)
    return _levels(values).cat.codes.to_numpy() + np.random.default_rng(0).uniform(
        -0.2, 0.2, len(values)
    )


def _distribution(ax: Axes, x: np.ndarray, discrete: bool, shade: str) -> None:
    x = x[np.isfinite(x)]
    if discrete:
        places, counts = np.unique(x.round(), return_counts=True)
        bars: list[Any] = list(ax.patches)
        below = [
            sum(b.get_height() for b in bars if round(b.get_center()[0]) == at) for at in places
        ]
        ax.bar(places, counts, bottom=below, color=shade)
    elif len(x) > 1:
        curve = density(x, cut=0)
        ax.plot(curve.x, curve.y, color=shade, linewidth=1)


def _write(ax: Axes, lines: list[tuple[str, str]]) -> None:
    for at, (text, shade) in enumerate(lines, 1):
        height = 1 - at / (len(lines) + 1)
        ax.text(0.5, height, text, color=shade, ha="center", size=8, transform=ax.transAxes)


def _correlation(x: pd.Series, y: pd.Series) -> str:
    both = x.notna() & y.notna()
    if both.sum() < 3 or x[both].nunique() < 2 or y[both].nunique() < 2:
        return aesthetics.MISSING
    r, p = scipy.stats.pearsonr(x[both], y[both])
    return f"{r:.3f}" + next((stars for stars, below in _STARS.items() if p < below), "")
