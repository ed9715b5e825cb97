"""Box plots with Tukey's hinges, and strip charts."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.frames.columns import as_factor
from pykit.base.graphics.pages import plotting
from pykit.base.graphics.series import name_of, names_of, numbers, recycled, scatter, texts
from pykit.base.styles.colors import colors
from pykit.base.vectors.statistics import fivenum


def boxplot_stats(x: Any, whis: float = 1.5) -> dict[str, Any]:
    """The five "stats" of a box, "n", the notch's ends as "conf", and the outliers as "out".

    The whiskers reach the last values within `whis` boxes of the box, or at 0 the extremes.
    """
    values = numbers(x)
    n, stats, outside = int(np.sum(~np.isnan(values))), fivenum(values), np.zeros(len(values), bool)
    spread = stats[3] - stats[1]
    if n and whis:
        outside = (values < stats[1] - whis * spread) | (values > stats[3] + whis * spread)
        stats[[0, 4]] = np.nanmin(values[~outside]), np.nanmax(values[~outside])
    conf = stats[2] + np.array([-1.58, 1.58]) * spread / np.sqrt(max(n, 1))
    out = x[outside] if isinstance(x, pd.Series) and names_of(x) else values[outside]
    return {"stats": stats, "n": n, "conf": conf, "out": out}


def _groups(samples: tuple[Any, ...], by: Any) -> tuple[list[str], list[Any]]:
    """Names and values: of several vectors, a list, the columns of a table, or `by` factors."""
    x = samples[0]
    if by is not None:
        factors = [as_factor(f) for f in (by if isinstance(by, list) else [by])]
        codes, values = np.array([f.codes for f in factors]).T, numbers(x)
        # The first factor changes fastest.
        cells = [
            c[::-1] for c in itertools.product(*(range(len(f.categories)) for f in factors[::-1]))
        ]
        names = [
            ".".join(f.categories[at] for f, at in zip(factors, cell, strict=True))
            for cell in cells
        ]
        return names, [values[(codes == cell).all(axis=1)] for cell in cells]
    if isinstance(x, Mapping | pd.DataFrame) and (isinstance(x, Mapping) or names_of(x, 1)):
        return [str(name) for name in x], [values for _, values in x.items()]
    parts = x if isinstance(x, list) else np.asarray(x).T if np.ndim(x) == 2 else samples
    return texts(np.arange(1, len(parts) + 1)), list(parts)


def _axis_labels(x: Any, by: Any, horizontal: bool) -> dict[str, Any]:
    groups = " : ".join(filter(None, map(name_of, by if isinstance(by, list) else [by])))
    labels = (name_of(x), groups) if horizontal else (groups, name_of(x))
    return dict(zip(("xlabel", "ylabel"), labels, strict=True))


def boxplot(
    *samples: Any,
    by: Any = None,
    labels: Any = None,
    whis: float = 1.5,
    horizontal: bool = False,
    notch: bool = False,
    showfliers: bool = True,
    varwidth: bool = False,
    positions: Any = None,
    width: Any = None,
    rotation: float | None = None,
    draw: bool = True,
    **options: Any,
) -> dict[str, Any]:
    """A box for each sample, each column of a table, or each level of the factors `by`.

    Returns the parts of `boxplot_stats` with a column for each box, their "names", and the
    "group" of each outlier.
    """
    names, groups = _groups(samples, by)
    names = names if labels is None else texts(labels)
    boxes, count = [boxplot_stats(values, whis) for values in groups], len(groups)
    found = {
        part: np.array([box[part] for box in boxes], float).T for part in ("stats", "n", "conf")
    }
    outliers = [box["out"] for box in boxes if len(box["out"])]
    named = outliers and all(isinstance(part, pd.Series) for part in outliers)
    out = pd.concat(outliers) if named else np.concatenate([[], *outliers])
    group = np.repeat(np.arange(1.0, count + 1), [len(box["out"]) for box in boxes])
    if draw:
        at = np.arange(1.0, count + 1) if positions is None else numbers(positions)
        if width is None:
            width = 0.8 * (np.quantile(np.diff(np.sort(at)), 0.1) if count > 1 else 1)
        shares = np.sqrt(found["n"] / found["n"].max()) if varwidth else 1 if count > 1 else 0.5
        widths = np.resize(numbers(width), count) * shares
        span = {"ylim" if horizontal else "xlim": (at.min() - 0.5, at.max() + 0.5)}
        with plotting(options, **span, **_axis_labels(samples[0], by, horizontal)) as ax:
            how = {"shownotches": notch, "showfliers": showfliers, "manage_ticks": False}
            how["orientation"] = "horizontal" if horizontal else "vertical"  # type: ignore[assignment]
            _draw_boxes(ax, boxes, at, widths, how, **options)
            ticks: Any = (at, recycled(names, count)) if count > 1 else ([], [])
            (ax.yaxis if horizontal else ax.xaxis).set_ticks(*ticks, rotation=rotation)
    return found | {"out": out, "group": group, "names": np.array(names, object)}


def _draw_boxes(
    ax: Any,
    boxes: list[Any],
    at: Any,
    widths: Any,
    how: Any,
    color: Any = "lightgray",
    edgecolor: Any = "black",
) -> None:
    fills, edges = (colors(recycled(shade, len(boxes))) for shade in (color, edgecolor))
    for box, place, width, fill, edge in zip(boxes, at, widths, fills, edges, strict=True):
        if not box["n"]:
            continue
        parts = ("whislo", "q1", "med", "q3", "whishi", "cilo", "cihi", "fliers")
        ax.bxp(
            [dict(zip(parts, [*box["stats"], *box["conf"], numbers(box["out"])], strict=True))],
            [place],
            widths=[width],
            patch_artist=True,
            boxprops={"facecolor": fill, "edgecolor": edge},
            medianprops={"color": edge, "linewidth": 2.5},
            whiskerprops={"color": edge, "linestyle": "--"},
            capprops={"color": edge},
            flierprops={"markeredgecolor": edge},
            **how,
        )


def stripchart(
    x: Any,
    *,
    by: Any = None,
    labels: Any = None,
    vertical: bool = False,
    positions: Any = None,
    jitter: float = 0.1,
    rng: Any = None,
    **options: Any,
) -> None:
    """Each sample's values along a line. With a random stream `rng` they are jittered."""
    names, groups = _groups((x,), by)
    count, is_new = len(groups), not options.get("add")
    at = np.arange(1.0, count + 1) if positions is None else numbers(positions)
    span = {"xlim" if vertical else "ylim": (at.min() - 0.5, at.max() + 0.5)}
    with plotting(options, **span, **_axis_labels(x, by, not vertical)) as ax:
        styles = {name: recycled(v, count) for name, v in ({"symbol": 0} | options).items()}
        for number, values in enumerate(map(numbers, groups)):
            values = values if by is None else values[~np.isnan(values)]
            across = np.full(len(values), at[number])
            if rng is not None:
                across += rng.runif(len(values), -jitter, jitter)
            style = {name: each[number] for name, each in styles.items()}
            scatter(ax, *((across, values) if vertical else (values, across)), **style)
        if is_new:
            ticks: Any = (at, names if labels is None else texts(labels)) if count > 1 else ([], [])
            (ax.xaxis if vertical else ax.yaxis).set_ticks(*ticks)


def jitter(rng: Any, x: Any, factor: float = 1, amount: float | None = None) -> Any:
    """`x` with uniform noise of up to `amount`: by default a fifth of its smallest gap."""
    values = numbers(x)
    if not len(finite := values[np.isfinite(values)]):
        return values
    span = np.ptp(finite) or abs(finite[0]) or 1
    if amount is None:
        distinct = np.unique(finite.round(3 - int(np.floor(np.log10(span)))))
        gap = np.diff(distinct).min() if len(distinct) > 1 else (abs(distinct[0]) or span) / 10
        amount = factor / 5 * gap
    amount = amount or factor * span / 50
    return x + np.reshape(rng.runif(len(values), -amount, amount), np.shape(x), order="F")
