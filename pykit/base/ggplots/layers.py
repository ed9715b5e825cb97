"""A layer that groups its rows, and lies on its side, where ggplot2's would."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from plotnine.layer import layer

from pykit.base.ggplots import aesthetics
from pykit.base.ggplots.statistics import R_STATS, Aligned, resolution
from pykit.base.text.elements import texts_of

# The column that says which row of the aesthetics each row of a panel is.
ROW = ".row"
_UPRIGHT = ("lower", "middle", "upper")
_ENDS = ("", "min", "max", "end", "intercept", "min_final", "max_final")
_SWAPS = {a + end: b + end for a, b in ("xy", "yx") for end in _ENDS}
_SWAPS |= {name: f"x{name}" for name in _UPRIGHT} | {f"x{name}": name for name in _UPRIGHT}
_ONE_AXIS = (p9.stat_count, p9.stat_bin, p9.stat_density, p9.stat_ecdf)
_BY_GROUP = (p9.stat_boxplot, p9.stat_ydensity)
_RANGES = (p9.geom_errorbar, p9.geom_linerange, p9.geom_pointrange, p9.geom_crossbar)
_WIDTH = 0.9


class Layer(layer):
    """`values` holds its aesthetics, a row for each row of its data."""

    mapping: p9.aes
    values: pd.DataFrame
    sideways: bool

    def __init__(self, plain: layer, plot: p9.ggplot) -> None:
        self.__dict__ = dict(plain.__dict__)
        self._namespaces = getattr(plain, "environment", plot.environment).namespaces
        own = set(self.mapping)
        # Hollow points are still grouped by what they would be filled with.
        fixed = self.geom.aes_params
        self._hollow = isinstance(self.geom, p9.geom_point) and str(fixed.get("fill")) == "none"
        if self._hollow:
            del fixed["fill"]
        self._make_layer_data(plot.data)
        self._make_layer_mapping(plot.mapping)
        self.mapping = p9.aes(**{k: v for k, v in self.mapping.items() if v is not None})
        self.source = self.data.reset_index(drop=True)
        # x and y lead, since the order of the columns is that of the groups.
        given = sorted(self.mapping._starting.items(), key=lambda p: {"x": 0, "y": 1}.get(p[0], 2))
        columns = {
            name: aesthetics.evaluated(
                values,
                self.source,
                self._namespaces if name in own else plot.environment.namespaces,
            )
            for name, values in given
        }
        self.values = aesthetics.recycled(columns, len(self.source))
        discrete = [n for n, v in self.values.items() if aesthetics.is_discrete(v) and n != "label"]
        keys = [self.values[name] for name in (["group"] if "group" in self.values else discrete)]
        self.values["group"] = aesthetics.groups_of(keys, len(self.values))
        self.sideways = self._is_sideways(discrete)
        self._on_levels = ("y" if self.sideways else "x") in discrete
        if (exact := R_STATS.get(type(self.stat))) is not None:
            self.stat.__class__, self.stat.DEFAULT_AES = exact, exact.DEFAULT_AES
        elif type(self.geom) is p9.geom_area and "stat" not in self.geom._kwargs:
            self.stat.__class__ = Aligned
        self.stat.on_levels = self._on_levels
        if self.sideways:
            self.stat.DEFAULT_AES = {_SWAPS.get(k, k): v for k, v in self.stat.DEFAULT_AES.items()}
        fixed |= {name: v.to_list() for name, v in fixed.items() if isinstance(v, pd.Series)}

    def _is_sideways(self, discrete: list[Any]) -> bool:
        has = set(self.values) | set(self.geom.aes_params)
        by_y = "y" in discrete and "x" not in discrete
        if isinstance(self.stat, _ONE_AXIS):
            return "y" in has and "x" not in has
        if isinstance(self.stat, _BY_GROUP):
            if not {"x", "y"} <= has or {"x", "y"} & set(discrete):
                return by_y or "y" not in has
            alike = self.values.groupby("group")[["x", "y"]].nunique().le(1).all()
            return bool(alike["y"] and not alike["x"])
        if isinstance(self.stat, p9.stat_summary) or isinstance(self.geom, p9.geom_bar):
            return by_y
        ranged = isinstance(self.geom, (*_RANGES, p9.geom_ribbon))
        return ranged and bool({"xmin", "xmax"} & has) and not {"ymin", "ymax"} & has

    def upright(self) -> pd.DataFrame:
        """Its data, with x and y changed over if it lies on its side."""
        return self.data.rename(columns=_SWAPS) if self.sideways else self.data

    @contextlib.contextmanager
    def _stood_up(self) -> Iterator[None]:
        self.data = self.upright()
        yield
        self.data = self.upright()

    def setup(self, plot: p9.ggplot) -> None:
        """The plot has set `data` to the variables of its facets."""
        self._make_layer_environments(plot.environment)
        self._share_layer_params()

    def compute_aesthetics(self, plot: p9.ggplot) -> None:
        rows = self.data.sort_values("PANEL", kind="stable").reset_index(drop=True)
        self.data = self.values.iloc[rows[ROW]].reset_index(drop=True).assign(PANEL=rows["PANEL"])
        # What lies outside the limits of one discrete axis is not drawn, but counts on the other.
        self._placed = self.data.filter(["x", "y"]).select_dtypes("category").notna().all(axis=1)
        scale: Any = plot.scales.x
        if self.sideways and scale:
            ends = [_SWAPS[name] for name in (*_UPRIGHT, "ymin_final", "ymax_final")]
            scale.aesthetics = list(dict.fromkeys([*scale.aesthetics, *ends]))

    def compute_statistic(self, layout: Any) -> None:
        def scales_of(panel: int) -> Any:
            found = layout.get_scales(panel)
            return SimpleNamespace(x=found.y, y=found.x) if self.sideways else found

        self.data = self.data[self._placed].reset_index(drop=True)
        if type(self.stat) is p9.stat_identity:
            return
        defaults, self.stat.DEFAULT_AES = self.stat.DEFAULT_AES, type(self.stat).DEFAULT_AES
        with self._stood_up():
            super().compute_statistic(SimpleNamespace(get_scales=scales_of))
        self.stat.DEFAULT_AES = defaults

    def setup_data(self) -> None:
        with self._stood_up():
            data, geom = self.data, self.geom
            wide = isinstance(
                geom, p9.geom_bar | p9.geom_violin | p9.geom_boxplot | p9.geom_errorbar
            )
            if len(data) and (wide or isinstance(geom, p9.geom_crossbar)) and "x" in data:
                if geom._kwargs.get("width") is not None:
                    data["width"] = geom._kwargs["width"]
                elif "width" not in data:
                    gaps = data.groupby("PANEL", observed=True)["x"].agg(resolution)
                    data["width"] = _WIDTH * (1 if self._on_levels else gaps.min())
            if len(data) and isinstance(geom, p9.geom_tile):
                for size, axis in (("width", "x"), ("height", "y")):
                    if size not in data and size not in geom.aes_params:
                        on_levels = aesthetics.is_discrete(self.values[axis])
                        data[size] = 1.0 if on_levels else resolution(data[axis])
            super().setup_data()

    def compute_position(self, layout: Any) -> None:
        with self._stood_up():
            dodged = isinstance(self.position, p9.position_dodge)
            if dodged and "xmin" not in self.data and self.position.params["width"] is None:
                return
            if isinstance(self.position, p9.position_stack):
                # Bars are stacked as they are drawn, even on a logarithmic axis.
                layout = SimpleNamespace(get_scales=lambda _: SimpleNamespace(x=None, y=None))
            if type(self.position) is not p9.position_identity and len(self.data):
                params = self.position.setup_params(self.data)
                data = self.position.setup_data(self.data, params)
                # A position keeps in its parameters the width that it finds in the first panel.
                panels = [
                    self.position.compute_layer(rows, dict(params), layout)
                    for _, rows in data.groupby("PANEL", observed=True)
                ]
                self.data = pd.concat(panels, ignore_index=True) if panels else data

    def draw(self, layout: Any, coord: Any) -> None:
        if isinstance(self.geom, p9.geom_path) and len(self.data):
            # plotnine fails where no line has two points.
            placed = self.data["x"].notna() & self.data["y"].notna()
            points = placed.groupby([self.data["PANEL"], self.data["group"]]).transform("sum")
            self.data = self.data[points > 1].reset_index(drop=True)
        if self.data.empty:
            return
        if "alpha" in self.data:
            self.data["alpha"] = self.data["alpha"].fillna(1)
        if self._hollow:
            self.data["fill"] = "none"
        if "label" in self.data:
            self.data["label"] = pd.Series(texts_of(self.data["label"]), self.data.index, "str")
        if self.sideways and coord.is_linear:
            self.data, coord = self.upright(), copy.copy(coord)
            coord.__class__ = (
                p9.coord_cartesian if isinstance(coord, p9.coord_flip) else p9.coord_flip
            )
        if isinstance(self.geom, p9.geom_ribbon):
            self.data = self.data[np.isfinite(self.data["x"])]
        before = [len(ax.collections) for ax in layout.axs]
        super().draw(layout, coord)
        for ax, count in zip(layout.axs, before, strict=True):
            for drawn in ax.collections[count:] if isinstance(self.geom, p9.geom_dotplot) else ():
                drawn.set_zorder(self.zorder)  # or they would lie under every other layer
