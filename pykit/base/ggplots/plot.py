"""The plot itself, and how it is shown and saved."""

from __future__ import annotations

import copy
import re
import warnings
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import plotnine as p9
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from plotnine.layer import Layers
from plotnine.mapping._env import Environment
from plotnine.mapping.aes import aes_to_scale

from pykit import base
from pykit.base.ggplots import aesthetics, looks
from pykit.base.ggplots.layers import ROW, Layer
from pykit.base.ggplots.polar import coord_polar
from pykit.base.graphics import book, pages
from pykit.core.errors import InputError
from pykit.report.figures import keep_labels_literal

_SIZE = (7, 5.5)
_LARGEST_SEED = 2**31 - 1
_JITTERS = (p9.position_jitter, p9.position_jitterdodge)
_latest = SimpleNamespace(plot=None)


class Shown:
    """A plot or a page of them, which goes where the other plots of `pykit.base` go."""

    def show(self, rng: Any = None) -> None:
        """Draw it on the next page. Jitter takes its seed from `rng`, as R's does from R's."""
        page: Any = copy.deepcopy(self)
        for layer in page.jittered() if rng else ():
            seed = int(rng.sample(_LARGEST_SEED, 1)[0])
            layer.position.params["random_state"] = np.random.RandomState(seed)
        figure = page.sized(book.current.devices[-1].size or _SIZE).draw()
        # plotnine has taken the figure away from pyplot.
        pages.new_page(plt.figure(FigureClass=lambda *_, **__: figure))  # type: ignore[arg-type]
        _latest.plot = self


class ggplot(Shown, p9.ggplot):
    """plotnine's plot, drawing what ggplot2's would.

    Discrete values stand in R's order, with a place for NA. Bins, densities and smoothers are R's.
    Bars, boxes and ranges lie on their side where the mapping calls for it. Expressions in a
    mapping may use ``np``, ``base``, and ``Q("a b")`` for a column with an awkward name.
    """

    def __init__(self, data: Any = None, mapping: Any = None) -> None:
        super().__init__(data, mapping)
        if isinstance(self.data, pd.DataFrame):
            self.data = self.data.copy(deep=False)
        self.scales = looks.BlueScales()
        self.environment = Environment.capture(1)
        _latest.plot = self

    def __add__(self, other: Any) -> ggplot:
        plot: Any = super().__add__(other)
        for layer in plot.layers[len(self.layers) :]:
            layer.environment = Environment.capture(1)
            if isinstance(layer._data, pd.DataFrame):
                layer._data = layer._data.copy(deep=False)
        _latest.plot = plot
        return plot

    def jittered(self) -> list[Any]:
        """The layers that are moved at random, and have no seed."""
        moved = [layer for layer in self.layers if isinstance(layer.position, _JITTERS)]
        return [layer for layer in moved if layer.position.params["random_state"] is None]

    def sized(self, size: tuple[float, float]) -> ggplot:
        self.theme = self.theme + p9.theme(figure_size=size)
        return self

    def draw(self, *, show: bool = False) -> Figure:
        # Within a page of plots, it has been given its figure.
        plot = self if hasattr(self, "figure") else copy.deepcopy(self)
        with warnings.catch_warnings(), mpl.rc_context({"text.parse_math": False}):
            warnings.filterwarnings(
                "ignore", ".*[Ss]tacking not well|.*non-overlapping|.*not advised"
            )
            figure = p9.ggplot.draw(plot, show=show)
        keep_labels_literal(figure)
        return figure

    def _build(self) -> None:
        plain = self.layers or [p9.geom_blank().to_layer()]
        self.layers = Layers(Layer(layer, self) for layer in plain)
        self._order_levels()
        self._divide()
        if not any(
            layer.values.drop(columns="group").notna().any(axis=None) for layer in self.layers
        ):
            # plotnine fails on a logarithmic axis that has nothing on it.
            self.scales = looks.BlueScales(
                s for s in self.scales if not getattr(s, "trans", None) or s.limits
            )
        looks.set_captions(self)
        looks.set_defaults(self)
        for layer in self.layers:
            self.scales.add_defaults(layer.values, {name: name for name in layer.values})
        for scale in self.scales:
            looks.complete_labels(scale)
        self.environment = self.environment.with_outer_namespace(aesthetics.MODULES)
        super()._build()

    def _draw_layers(self) -> None:
        super()._draw_layers()
        if isinstance(self.coordinates, coord_polar) and not self.theme.T.is_blank("axis_text_x"):
            for ax, views in zip(self.axs, self.layout.panel_params, strict=True):
                self.coordinates.label_turn(ax, views)

    def _order_levels(self) -> None:
        by_scale: dict[str, list[tuple[pd.DataFrame, str]]] = {}
        for layer in self.layers:
            for name, values in layer.values.items():
                if aesthetics.is_discrete(values) and name != "label":
                    by_scale.setdefault(aes_to_scale(name), []).append((layer.values, name))
        for axis, places in by_scale.items():
            scale: Any = self.scales.get_scales(axis)
            columns = [frame[name] for frame, name in places]
            levels = aesthetics.levels_of(columns, drop=getattr(scale, "drop", True))
            keep = getattr(scale, "na_translate", True) and any(c.hasnans for c in columns)
            on_axis = axis in ("x", "y")
            if on_axis and isinstance(limits := getattr(scale, "limits", None), list):
                levels = scale.limits = list(dict.fromkeys(map(str, base.as_text(limits))))
                keep = False
            for frame, name in places:
                frame[name] = aesthetics.as_levels(frame[name], levels, keep_missing=keep)
            if not on_axis:
                self.scales.add_defaults(frame, {name: name})
                added = keep and aesthetics.MISSING not in levels
                looks.complete_palette(self.scales.get_scales(axis), has_missing=added)

    def _divide(self) -> None:
        """Leave each layer the variables of the facets, under names that are never evaluated."""
        for layer in self.layers:
            layer.data = pd.DataFrame({ROW: np.arange(len(layer.values))})
        for part in ("vars", "rows", "cols"):
            if not (given := getattr(self.facet, part, None)):
                continue
            names = ["_".join(re.findall(r"\w+", aesthetics.caption(text))) for text in given]
            names = [name if name.isidentifier() else f"_{name}" for name in names]
            setattr(self.facet, part, names)
            for text, name in zip(given, names, strict=True):
                found = []
                for layer in self.layers:
                    try:
                        found.append((layer, aesthetics.evaluated(text, layer.source, [])))
                    except (NameError, KeyError, SyntaxError):
                        continue  # such a layer is drawn in every panel
                levels = aesthetics.levels_of([values for _, values in found], drop=self.facet.drop)
                keep = any(values.hasnans for _, values in found)
                for layer, values in found:
                    layer.data[name] = aesthetics.as_levels(values, levels, keep_missing=keep)


def last_plot() -> Any:
    """The plot that was last made, added to or shown."""
    if _latest.plot is None:
        raise InputError("no plot has been made yet")
    return _latest.plot


def ggsave(
    plot: Shown,
    path: str | PathLike[str],
    width: float | None = None,
    height: float | None = None,
    *,
    units: str = "in",
    dpi: float = 300,
    format: str | None = None,
    rng: Any = None,
) -> None:
    """Draw a plot into a file, which is 7 inches each way unless it is given a size."""
    if width is None and height is None:
        units = "in"
    pages.open_device(Path(path), width, height, units=units, dpi=dpi, format=format)
    try:
        plot.show(rng)
    finally:
        pages.close_device()
