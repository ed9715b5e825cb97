"""plotnine's statistics with ggplot2's bins, bandwidths, quantiles and defaults."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from plotnine.stats.stat import stat

from pykit import base
from pykit.base.ggplots.aesthetics import MISSING
from pykit.base.ggplots.smoothers import LARGE_GROUP, smoothed
from pykit.base.models.kernel_density import bandwidth, density
from pykit.core.errors import InputError

_BINS, _GRID = 30, 512
_MOST_BINS = 1e6
_FUZZ = 1e-8


def resolution(x: Any) -> float:
    """The least gap between distinct values, or 1 if there is none."""
    gaps = np.diff(np.unique(np.asarray(x, float)))
    gaps = gaps[gaps > np.finfo(float).eps ** 0.5]
    return gaps.min() if len(gaps) else 1.0


class ByGroup(stat):
    """`on_levels` says that x is discrete."""

    on_levels = False

    def given(self, name: str, usual: Any) -> Any:
        """A parameter for which ggplot2 has another default."""
        return self._kwargs.get(name, usual)

    def compute_panel(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        """Each group's result, with the columns that are constant within every group."""
        groups = data.groupby("group")
        constant = groups.nunique(dropna=False).le(1).all()
        kept, parts = ["group", *constant.index[constant]], []
        for _, rows in groups:
            if len(found := self.compute_group(rows, scales).reset_index(drop=True)):
                carried = rows[[name for name in kept if name not in found]].iloc[[0] * len(found)]
                parts.append(found.join(carried.reset_index(drop=True)))
        return pd.concat(parts, ignore_index=True) if parts else data.iloc[:0]


def _ends(scale: Any) -> tuple[float, float]:
    """The range of an axis. plotnine's own widens one that is a single value."""
    return scale.dimension() if hasattr(scale, "drop") else scale.final_limits


def _weights(data: pd.DataFrame) -> np.ndarray:
    return data["weight"].fillna(0).to_numpy() if "weight" in data else np.ones(len(data))


class Counts(ByGroup, p9.stat_count):
    def setup_params(self, data: pd.DataFrame) -> None:
        if "y" in data:
            raise InputError("bars that count rows take x or y, and not both")
        if self.params["width"] is None:
            self.params["width"] = 0.9 * (1 if self.on_levels else resolution(data["x"]))

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        x, at = np.unique(data["x"], return_inverse=True)
        count = np.bincount(at, _weights(data))
        share = count / np.abs(count).sum()
        return pd.DataFrame({"count": count, "prop": share, "x": x, "width": self.params["width"]})


def _breaks(scale: Any, bins: Any, width: Any, edge: Any, centre: Any = None) -> np.ndarray:
    low, high = _ends(scale)
    if width is None:
        bins = int(bins or _BINS)
        if low == high:
            width = 0.1
        elif bins == 1:
            width, edge, centre = high - low, low, None
        else:
            width = (high - low) / (bins - 1)
            if centre is None and edge is None:
                edge = low - width / 2
            if edge is not None and edge % width in (low % width, high % width):
                width = (high - low) / bins
    if edge is None:
        edge = width / 2 if centre is None else centre - width / 2
    origin = edge + np.floor((low - edge) / width) * width
    if not 0 < (count := (high + (1 - _FUZZ) * width - origin) / width) < _MOST_BINS:
        raise InputError(f"a binwidth of {width:g} does not suit values that span {high - low:g}")
    return origin + width * np.arange(max(int(count + 1e-10), 1) + 1)


def _bin_numbers(x: Any, breaks: np.ndarray, *, right: bool = True) -> np.ndarray:
    """From 1, with 0 for what lies below the first break."""
    fuzz = np.full(len(breaks), _FUZZ * np.median(np.diff(breaks)) * (1 if right else -1))
    fuzz[0 if right else -1] *= -1
    return np.searchsorted(breaks + fuzz, x, "left" if right else "right")


class Bins(ByGroup, p9.stat_bin):
    def setup_params(self, data: pd.DataFrame) -> None:
        if "y" in data or self.on_levels:
            raise InputError("a histogram takes one continuous variable")

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        if (breaks := self.params["breaks"]) is not None:
            breaks = np.sort(scales.x.transform(np.asarray(breaks, float)))
        else:
            layout = (self.params[name] for name in ("bins", "binwidth", "boundary", "center"))
            breaks = _breaks(scales.x, *layout)
        at = _bin_numbers(data["x"], breaks, right=self.params["closed"] == "right")
        count = np.bincount(at, _weights(data), len(breaks) + 1)[1:-1]
        if self.params["pad"] or self._kwargs.get("geom").__class__ is p9.geom_freqpoly:
            breaks = np.r_[2 * breaks[0] - breaks[1], breaks, 2 * breaks[-1] - breaks[-2]]
            count = np.pad(count, 1)
        width = np.diff(breaks)
        found = pd.DataFrame({"count": count, "x": breaks[:-1] + width / 2, "width": width})
        found["density"] = found["count"] / width / np.abs(count).sum()
        found["ncount"] = found["count"] / np.abs(count).max()
        found["ndensity"] = found["density"] / found["density"].abs().max()
        return found.assign(xmin=breaks[:-1], xmax=breaks[1:])


class Cells(ByGroup, p9.stat_bin_2d):
    def setup_params(self, data: pd.DataFrame) -> None:
        pass

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        bins, widths = (np.resize(self.params[name], 2) for name in ("bins", "binwidth"))
        xs, ys = map(_breaks, (scales.x, scales.y), bins, widths, (0, 0))
        at = pd.DataFrame({"j": _bin_numbers(data["y"], ys), "i": _bin_numbers(data["x"], xs)})
        weights = at.assign(weight=np.asarray(data.get("weight", 1), float))
        counts = weights.groupby(["j", "i"])["weight"].sum(skipna=False)
        if not self.params["drop"]:
            counts = counts.reindex(pd.MultiIndex.from_product(counts.index.levels), fill_value=0)
        j, i = (counts.index.get_level_values(level) for level in (0, 1))
        edges = {"xmin": xs[i - 1], "xmax": xs[i], "ymin": ys[j - 1], "ymax": ys[j]}
        found = pd.DataFrame({**edges, "count": counts.to_numpy()})
        return found.assign(density=found["count"] / found["count"].sum())


class Kernels(ByGroup):
    def setup_params(self, data: pd.DataFrame) -> None:
        pass

    def curve(self, data: pd.DataFrame, axis: str, ends: Any, bw: Any) -> pd.DataFrame:
        weights = _weights(data)
        found = density(
            data[axis],
            bw,
            adjust=self.params["adjust"],
            kernel=self.params["kernel"],
            weights=weights / weights.sum(),
            n=self.given("n", _GRID),
            start=ends[0],
            stop=ends[1],
        )
        columns = {"density": found.y, "count": found.y * len(data), "n": len(data)}
        scaled = found.y / found.y.max()
        return pd.DataFrame({axis: found.x, **columns, "scaled": scaled, "ndensity": scaled})


class Densities(Kernels, p9.stat_density):
    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        if len(data) < 2:
            return pd.DataFrame()
        ends = data["x"].agg(["min", "max"]).array if self.params["trim"] else _ends(scales.x)
        return self.curve(data, "x", ends, self.params["bw"])


def _centre_and_width(x: pd.Series, usual: float) -> dict[str, float]:
    return {"x": (x.min() + x.max()) / 2, "width": 0.9 * np.ptp(x) or usual}


class Violins(Kernels, p9.stat_ydensity):
    def compute_panel(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        self._width = 0.9 * (1 if self.on_levels else resolution(data["x"]))
        if len(found := super().compute_panel(data, scales)):
            area = found["density"] / found["density"].max()
            widths = {"area": area, "count": area * found["n"] / found["n"].max()}
            found["violinwidth"] = widths.get(self.params["scale"], found["scaled"])
        return found

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        if len(data) < 2:
            return pd.DataFrame()
        y, bw = data["y"], self.params["bw"]
        bw = bandwidth(y, bw) if isinstance(bw, str) else bw
        beyond = 0 if self.params["trim"] else 3 * bw
        found = self.curve(data, "y", (y.min() - beyond, y.max() + beyond), bw)
        return found.assign(**_centre_and_width(data["x"], self._width))


class Boxes(ByGroup, p9.stat_boxplot):
    def setup_params(self, data: pd.DataFrame) -> None:
        if self.params["width"] is None:
            self.params["width"] = 0.75 * (1 if self.on_levels else resolution(data.get("x", [0])))


class Summaries(ByGroup, p9.stat_summary):
    """`fun_data` is one of R's names, by default "mean_se", or gives y, ymin and ymax by name."""

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        groups, options = data.groupby("x")["y"], self.params["fun_args"] or {}
        own = {name: self.params[f"fun_{name}"] for name in ("y", "ymin", "ymax")}
        if any(own.values()) and "fun_data" not in self._kwargs:
            found = {
                n: groups.agg(lambda y, f=f: f(y.to_numpy())) if f else np.nan
                for n, f in own.items()
            }
            return pd.DataFrame(found).reset_index()
        name, level = self.given("fun_data", "mean_se"), options.get("confidence_interval", 0.95)
        if callable(name):
            rows = {x: dict(name(y.to_numpy()).items()) for x, y in groups}
            return pd.DataFrame(rows).T.map(lambda v: float(np.ravel(v)[0])).reset_index(names="x")
        if name == "median_hilow":
            y, low, high = (groups.quantile(p) for p in (0.5, (1 - level) / 2, (1 + level) / 2))
        else:
            reach = {
                "mean_se": options.get("mult", 1) * groups.sem(),
                "mean_sdl": options.get("mult", 2) * groups.std(),
                "mean_cl_normal": base.qt((1 + level) / 2, groups.size() - 1) * groups.sem(),
            }
            if name not in reach:
                return p9.stat_summary.compute_panel(self, data, scales)
            y, low, high = groups.mean(), groups.mean() - reach[name], groups.mean() + reach[name]
        return pd.DataFrame({"y": y, "ymin": low, "ymax": high}).reset_index()


class Smooths(ByGroup, p9.stat_smooth):
    """`formula` is in R's notation."""

    def setup_params(self, data: pd.DataFrame) -> None:
        if self.params["method"] == "auto":
            largest = data.groupby(["group", "PANEL"], observed=True).size().max()
            self.params["method"] = "loess" if largest < LARGE_GROUP else "gam"

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        if data["x"].nunique() < 2:
            return pd.DataFrame()
        whole = self.params["fullrange"]
        low, high = _ends(scales.x) if whole else (data["x"].min(), data["x"].max())
        return smoothed(data, np.linspace(low, high, self.params["n"]), self.params)


class Functions(ByGroup, p9.stat_function):
    """The function gets all of x at once."""

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        low, high = _ends(scales.x) if self.params["xlim"] is None else self.params["xlim"]
        x = np.linspace(low, high, self.params["n"])
        args = self.params["args"] or {}
        args, named = ((), args) if isinstance(args, dict) else (args, {})
        y = self.params["fun"](scales.x.inverse(x), *args, **named)
        return pd.DataFrame({"x": x, "fx": np.broadcast_to(y, x.shape)})


def normal_scores(n: int) -> np.ndarray:
    return base.qnorm(base.ppoints(n))


def quartile_line(sample: Any) -> np.ndarray:
    """The slope and the intercept of the line of a normal Q-Q plot."""
    return np.polyfit(base.qnorm([0.25, 0.75]), np.quantile(sample, [0.25, 0.75]), 1)


class Quantiles(ByGroup, p9.stat_qq):
    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        if self.params["distribution"] != "norm":
            return super().compute_group(data, scales)
        sample = np.sort(data["sample"])
        return pd.DataFrame({"sample": sample, "theoretical": normal_scores(len(sample))})


class QuartileLines(ByGroup, p9.stat_qq_line):
    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        if self.params["distribution"] != "norm":
            return super().compute_group(data, scales)
        x = normal_scores(len(data))[[0, -1]]
        return pd.DataFrame({"x": x, "y": np.polyval(quartile_line(data["sample"]), x)})


class Ellipses(ByGroup, p9.stat_ellipse):
    def setup_params(self, data: pd.DataFrame) -> None:
        # ggplot2 counts the segments, and plotnine their ends.
        self.params["segments"] += 1


class Steps(ByGroup, p9.stat_ecdf):
    pass


class Dots(ByGroup, p9.stat_bindot):
    """Wilkinson's stacks: each starts at the first value that the last one does not reach."""

    DEFAULT_AES: dict[str, Any] = {}  # noqa: RUF012

    def setup_params(self, data: pd.DataFrame) -> None:
        pass

    def setup_data(self, data: pd.DataFrame) -> pd.DataFrame:
        """A row whose colour is missing gets no dot."""
        return data[~data.select_dtypes("category").isin([MISSING]).any(axis=1)]

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        axis = self.params["binaxis"]
        values = np.sort(data[axis].dropna())
        width = self.params["binwidth"] or np.ptp(_ends(getattr(scales, axis))) / _BINS or 1
        edges = [0]
        while edges[-1] < len(values):
            edges.append(int(np.searchsorted(values, values[edges[-1]] + width)))
        first, after = np.array(edges[:-1], int), np.array(edges[1:], int)
        centres = (values[first] + values[after - 1]) / 2
        found = pd.DataFrame({axis: centres, "count": after - first, "binwidth": width})
        return (
            found.assign(**_centre_and_width(data["x"], 0.9))
            if axis == "y"
            else found.assign(y=0.0)
        )


class Aligned(ByGroup, p9.stat_identity):
    """Areas with a height at each other's x, so that they can be stacked."""

    REQUIRED_AES = {"x", "y"}  # noqa: RUF012

    def compute_panel(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        groups = data.sort_values("x", kind="stable").groupby("group")
        if groups["x"].agg(tuple).nunique() == 1:
            return data
        x, y, x0, y0 = data["x"], data["y"], data["x"].shift(), data["y"].shift()
        crosses = data["group"].diff().eq(0) & ((y < 0) != (y0 < 0))
        crossings = (x0 - y0 * (x - x0) / (y - y0))[crosses]
        at = np.unique([*x, *crossings])
        self._step = min(np.ptp(at) / 1000, np.diff(at).min() / 3)
        self._at = np.unique([at - self._step, at, at + self._step])
        return super().compute_panel(data, scales)

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        heights = data.groupby("x")["y"].mean()
        if len(heights) < 2:
            return pd.DataFrame()
        x = self._at[(heights.index[0] <= self._at) & (self._at <= heights.index[-1])]
        ends = np.r_[x[0] - self._step, x, x[-1] + self._step]
        return pd.DataFrame({"x": ends, "y": np.pad(np.interp(x, heights.index, heights), 1)})


R_STATS: dict[type, Any] = {
    own.__bases__[-1]: own
    for own in (
        *(Counts, Bins, Cells, Densities, Violins, Boxes, Summaries, Smooths),
        *(Functions, Quantiles, QuartileLines, Ellipses, Steps, Dots),
    )
}
