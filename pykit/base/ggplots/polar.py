"""Polar coordinates, which plotnine lacks."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from plotnine.coords.coord import coord

from pykit.core.arguments import one_of

_STEPS = 300
_MARGIN, _LABELS_AT = 1.25, 1.12


class coord_polar(p9.coord_cartesian):
    """`theta` runs round from the top, clockwise unless `direction` is -1. Stacks make pies."""

    is_linear = False

    def __init__(self, theta: str = "x", start: float = 0, direction: int = 1) -> None:
        super().__init__()
        self.theta, self.start, self.direction = (
            one_of("theta", theta, ("x", "y")),
            start,
            direction,
        )

    def aspect(self, panel_params: Any) -> float:
        return 1

    def labels(self, cur_labels: Any) -> Any:
        if self.theta == "y":
            cur_labels.x, cur_labels.y = cur_labels.y, cur_labels.x
        return cur_labels

    def setup_panel_params(self, scale_x: Any, scale_y: Any) -> Any:
        views: Any = p9.coord_cartesian(expand=False).setup_panel_params(scale_x, scale_y)
        around, outward = (views.x, views.y) if self.theta == "x" else (views.y, views.x)
        views.turn, views.reach = around.range, outward.range
        if hasattr(around.scale, "drop"):  # the last level must not fall on the first
            views.turn = (0.5, len(around.limits) + 0.5)
        if hasattr(outward.scale, "drop") and not outward.scale._range_c.is_empty():
            views.reach = outward.scale._range_c.range
        views.ticks = dict(zip(around.breaks, around.labels, strict=False))
        outward.breaks = self._radius(np.asarray(outward.breaks, float), views)
        around.breaks, around.labels = [], []
        for view in (around, outward):
            view.range, view.minor_breaks = (-_MARGIN, _MARGIN), []
        views.x, views.y = around, outward
        return views

    def backtransform_range(self, panel_params: Any) -> Any:
        ranges = self.range(panel_params)
        ends = (panel_params.turn, panel_params.reach)
        ranges.x, ranges.y = ends if self.theta == "x" else ends[::-1]
        return ranges

    def distance(self, x: Any, y: Any, panel_params: Any) -> np.ndarray:
        angles = self._angle(np.asarray(x if self.theta == "x" else y, float), panel_params)
        return np.abs(np.diff(angles)) / (2 * np.pi) * _STEPS / 100

    def transform(self, data: pd.DataFrame, panel_params: Any, munch: bool = False) -> pd.DataFrame:
        if munch and len(data) > 1:
            data = coord.munch(self, data.reset_index(drop=True), panel_params)
        data = data.copy()
        for x, y in (("x", "y"), ("xend", "yend")):
            if x in data and y in data:
                around, outward = (data[x], data[y]) if self.theta == "x" else (data[y], data[x])
                angle, radius = (
                    self._angle(around, panel_params),
                    self._radius(outward, panel_params),
                )
                data[x], data[y] = radius * np.sin(angle), radius * np.cos(angle)
        return data

    def label_turn(self, ax: Any, panel_params: Any) -> None:
        """Write the values of the angle around the circle."""
        for at, text in panel_params.ticks.items():
            if len(panel_params.ticks) == 1 or at < panel_params.turn[1]:
                angle = self._angle(at, panel_params)
                place = _LABELS_AT * np.sin(angle), _LABELS_AT * np.cos(angle)
                ax.text(*place, text, ha="center", va="center", size=9, color="#4D4D4D")

    def _angle(self, values: Any, views: Any) -> Any:
        share = (values - views.turn[0]) / (np.ptp(views.turn) or 1)
        return self.direction * (self.start + 2 * np.pi * share)

    def _radius(self, values: Any, views: Any) -> Any:
        return (values - views.reach[0]) / (np.ptp(views.reach) or 1)
