"""A summary function on the data and on simulated patterns, natively or as spatstat's arguments."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.core.random.stream import RandomStream
from pykit.core.threads import run_each
from pykit.spatial.geometry.marks import marks_at
from pykit.spatial.geometry.points import Points
from pykit.spatial.maps.surface import Surface
from pykit.spatial.pairs.correlation import NEAR_ZERO, pair_correlation
from pykit.spatial.reference.spatstat import image_for_r
from pykit.spatial.simulation.patterns import in_r, poisson, relabel, uniform
from pykit.spatial.summaries.close_pairs import k_estimator
from pykit.spatial.summaries.curves import Curves
from pykit.spatial.summaries.ripley import ripley_k, ripley_l

_IN_R = {"ripley_k": "Kest", "ripley_l": "Lest", "g_function": "Gest", "f_function": "Fest"}
_IN_R |= {"j_function": "Jest", "cross_k": "Kcross", "cross_l": "Lcross", "pair_correlation": "pcf"}
_IN_R |= {"inhomogeneous_k": "Kinhom", "inhomogeneous_l": "Linhom"}
_OPTIONS = {"r": "r", "rmax": "rmax", "first": "i", "second": "j", "intensity": "lambda"}
_OPTIONS |= {"sigma": "sigma", "stoyan": "stoyan"}
_CORRECTIONS = {"translation": "translate", "kaplan_meier": "km", "hanisch": "han"}
_CORRECTIONS |= {"chiu_stoyan": "cs", "modified_border": "bord.modif"}
NULLS = ("poisson", "uniform", "relabel")


@dataclass(frozen=True, eq=False)
class Trials:
    """`null` is one of `NULLS`, or a function that draws a pattern from the stream."""

    points: Points
    function: Callable[..., Curves]
    options: dict[str, Any]
    null: Any
    count: int
    stream: RandomStream

    @property
    def is_of_randomness(self) -> bool:
        """Whether the function's theoretical curve is the one to expect."""
        return self.null in ("poisson", "uniform")

    @cached_property
    def _options(self) -> dict[str, Any]:
        is_of_distances = getattr(self.function, "__name__", "").endswith("_function")
        return {"correction": "kaplan_meier" if is_of_distances else "isotropic", **self.options}

    @cached_property
    def observed(self) -> Curves:
        return self.function(self.points, **self._options, engine="native")

    def simulated(self, count: int) -> np.ndarray:
        """A row for each pattern. One that is too small for the function has a row of NaN."""
        r, window, quick = self.observed.r, self.points.window, None
        options = {**self._options, "r": r, "rmax": None}
        if self.function is pair_correlation:  # its default depends on the number of points
            options["near_zero"] = self.observed.settings["near_zero"]
        if self.function in (ripley_k, ripley_l) and not r[0]:  # set up once, for all patterns
            best = next(iter(self.observed.estimates)).replace("uncorrected", "none")
            quick = k_estimator(window, r, [best])

        def curve(pattern: Points) -> np.ndarray:
            if len(pattern) < 2:
                return np.full(len(r), np.nan)
            if not quick or pattern.window is not window or pattern.weights is not None:
                return self.function(pattern, **options, engine="native").values
            k = quick(pattern)[best]
            return k if self.function is ripley_k else np.sqrt(k / np.pi)

        self._pattern()  # spatstat draws one to see that it can, and drops it
        rows, turns, drawing = np.empty((count, len(r))), iter(range(count)), threading.Lock()

        def work(_: int) -> None:
            with drawing:  # in turn, so that threads do not change the result
                turn, pattern = next(turns), self._pattern()
            rows[turn] = curve(pattern)

        run_each(work, range(count), "Simulating")
        return rows

    def _pattern(self) -> Points:
        points, stream, window = self.points, self.stream, self.points.window
        if callable(self.null):
            if not isinstance(drawn := self.null(seed=stream), Points):
                raise InputError(f"null must give Points, got {type(drawn).__name__}")
            return drawn
        if self.null == "relabel":
            return relabel(points, seed=stream, engine="native")
        if self.null == "uniform":
            drawn = points.with_locations(*uniform(len(points), window, stream))
        else:
            drawn = points.with_locations(*poisson(len(points) / window.area, window, stream))
        if points.marks is None:
            return drawn
        rows = stream.sample(len(points), len(drawn), replace=True)
        return drawn.with_marks(marks_at(self._marks, rows))

    @cached_property
    def _marks(self) -> Any:
        """As the function reads them, so that types are sorted once and not for each pattern."""
        name = getattr(self.function, "__name__", "")
        if name not in _IN_R:
            return self.points.marks
        return pd.Categorical(self.points.marks) if name.startswith("cross") else None

    def beyond_r(self, *_: Any) -> str | None:
        name, options = getattr(self.function, "__name__", ""), self.options
        if callable(self.null) or name not in _IN_R or callable(options.get("intensity")):
            return "R cannot call a Python function; give pykit's own, a named null and surfaces"
        if self.count < 3:
            return "spatstat needs three or more simulations"
        best, polygon = next(iter(self.observed.estimates)), not self.points.window.is_rectangle
        if (name[0] in "fj" or (polygon and best == "hanisch")) and not options.get("swept"):
            return "spatstat sweeps the pixels for their distances; to compare, give swept=True"
        if name.startswith("inhomogeneous") and polygon and options.get("edge_raster") is not True:
            return "spatstat measures a polygon in pixels; to compare, give edge_raster=True"
        others = options.keys() - {*_OPTIONS, "correction", "swept", "edge_raster"}
        others -= {"binned", "near_zero"}
        return f"R is not given {min(others)}" if others else None

    def steps(self, *_: Any) -> float:
        return self.count * (2e6 + 80 * self.points.pairs_within(self.observed.r[-1]))

    def in_r(self, procedure: str, **arguments: Any) -> Any:
        points, best = self.points, next(iter(self.observed.estimates))
        name = _IN_R[self.function.__name__]
        own = {theirs: _for_r(mine, self.options.get(mine)) for mine, theirs in _OPTIONS.items()}
        if name == "pcf":
            own |= {
                "bw": own.pop("sigma"),
                "divisor": "r",
                "zerocor": NEAR_ZERO[self.observed.settings["near_zero"]],
                "fast": bool(self.options.get("binned")),
            }
        return in_r(
            "simulate_with",
            self.stream,
            procedure=procedure,
            pattern=points.for_r(),
            marks=None if points.marks is None else _marks_for_r(points, "cross" in name),
            null=self.null,
            arguments={
                "fun": name,
                "nsim": self.count,
                **{option: value for option, value in own.items() if value is not None},
                "correction": _CORRECTIONS.get(best, best.replace("uncorrected", "none")),
                **arguments,
            },
        )


def ignores_marks(function: Callable[..., Curves]) -> bool:
    name = getattr(function, "__name__", "")
    return name in _IN_R and not name.startswith("cross")


def _for_r(option: str, value: Any) -> Any:
    if value is None:
        return None
    if isinstance(value, Surface):
        return image_for_r(value)
    return str(value) if option in ("first", "second") else np.array(value, float, ndmin=1)


def _marks_for_r(points: Points, typed: bool) -> Any:
    """Marks that the function does not read still take their draws from the stream."""
    return pd.Categorical(points.marks).rename_categories(str) if typed else np.zeros(len(points))
