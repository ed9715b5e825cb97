"""The places where plotnine's plot would look unlike ggplot2's, or could not be drawn at all."""

from __future__ import annotations

import dataclasses
import itertools
import re
from typing import Any

import pandas as pd
import plotnine as p9
from mizani.palettes import gradient_n_pal
from plotnine.scales.scales import Scales

from pykit.base.ggplots.aesthetics import MISSING, caption

# How what is missing is drawn. A point with no shape or size is not.
_MISSING = {"color": "#7F7F7F", "fill": "#7F7F7F", "alpha": 1.0}
_MISSING |= {"shape": "", "linetype": "none", "size": 0.0}
_LINES = ("solid", "dashed", "dotted", "dashdot")
_SMOOTHER_BLUE = "#3366FF"
_BLUES = ("#132B43", "#22496C", "#336A98", "#448DC6", "#56B1F7")


class BlueScales(Scales):
    """Numbers that are given no colours go from dark to light blue, as in ggplot2."""

    def append(self, sc: Any) -> None:
        if re.fullmatch("scale_(colou?r|fill)_continuous", type(sc).__name__):
            sc.palette = gradient_n_pal(_BLUES)
        super().append(sc)


def set_captions(plot: Any) -> None:
    """The labels that the plot was not given come from its mappings."""
    known = {field.name for field in dataclasses.fields(plot.labels)}
    for mapping in [plot.mapping, *(layer.mapping for layer in plot.layers)]:
        for name in known & mapping.keys():
            given, usual = mapping[name], getattr(mapping.labels, name)
            text = getattr(given, "after_stat", None) or getattr(given, "start", given)
            if isinstance(text, str) and getattr(plot.labels, name) in (None, usual):
                setattr(plot.labels, name, caption(text))


def complete_palette(scale: Any, *, has_missing: bool) -> None:
    if type(scale).__name__ in ("scale_linetype", "scale_linetype_discrete"):
        scale.palette = lambda count: list(itertools.islice(itertools.cycle(_LINES), count))
    if has_missing and hasattr(scale, "drop"):
        _style_missing(scale)


def _style_missing(scale: Any) -> None:
    """Give the last level, which is NA, its own style and not one from the palette."""
    palette, style = scale.palette, _MISSING.get(scale.aesthetics[0])

    def with_missing(count: int) -> Any:
        found = palette(max(count - 1, 1))
        if isinstance(found, dict):
            return found | {MISSING: style}
        return pd.Series([*list(found)[: count - 1], style], dtype=object).to_numpy()

    if scale.limits is None:
        scale.palette = with_missing


def complete_labels(scale: Any) -> None:
    if scale.name == "":
        scale.name = " "  # plotnine would take an empty one for none, and write the mapping
    if hasattr(scale, "drop") and isinstance(scale.labels, list):
        given = scale.labels
        scale.labels = lambda levels: [*given, *[MISSING] * len(levels)][: len(levels)]
    elif scale.labels is False:
        scale.labels = lambda breaks: [""] * len(breaks)
    elif isinstance(scale, p9.scale_x_datetime | p9.scale_y_datetime) and scale.labels is True:
        scale.labels = _dates


def _dates(breaks: Any) -> list[str]:
    times = pd.DatetimeIndex(list(breaks))
    if not times.is_normalized:
        return list(times.strftime("%b %d %H:%M"))
    by_month = "%Y" if times.is_year_start.all() else "%b %Y"
    return list(times.strftime(by_month if times.is_month_start.all() else "%b %d"))


def set_defaults(plot: Any) -> None:
    for layer in plot.layers:
        if isinstance(layer.geom, p9.geom_smooth):
            layer.geom.DEFAULT_AES = layer.geom.DEFAULT_AES | {"color": _SMOOTHER_BLUE}
    if plot.theme.getp(("plot_title", "ha")) is None and not plot.theme.T.is_blank("plot_title"):
        plot.theme += p9.theme(plot_title=p9.element_text(ha="left"))
