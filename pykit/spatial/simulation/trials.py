"""A summary function on the data and on simulated patterns, natively or as spatstat's arguments."""

from __future__ import annotations

import copy
import itertools
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.core.random.stream import RandomStream
from pykit.core.resources import require_memory
from pykit.core.threads import run_each, thread_count
from pykit.spatial.geometry.batch import Batch
from pykit.spatial.geometry.marks import marks_at
from pykit.spatial.geometry.points import Points
from pykit.spatial.maps.surface import Surface
from pykit.spatial.pairs.correlation import NEAR_ZERO, pair_correlation
from pykit.spatial.reference.spatstat import image_for_r
from pykit.spatial.simulation.patterns import in_r, many_in_rectangle, poisson, uniform
from pykit.spatial.simulation.quick import quick_curves
from pykit.spatial.summaries.curves import Curves

_IN_R = {"ripley_k": "Kest", "ripley_l": "Lest", "g_function": "Gest", "f_function": "Fest"}
_IN_R |= {"j_function": "Jest", "cross_k": "Kcross", "cross_l": "Lcross", "pair_correlation": "pcf"}
_IN_R |= {"inhomogeneous_k": "Kinhom", "inhomogeneous_l": "Linhom"}
_OPTIONS = {"r": "r", "rmax": "rmax", "first": "i", "second": "j", "intensity": "lambda"}
_OPTIONS |= {"sigma": "sigma", "stoyan": "stoyan"}
_CORRECTIONS = {"translation": "translate", "kaplan_meier": "km", "hanisch": "han"}
_CORRECTIONS |= {"chiu_stoyan": "cs", "modified_border": "bord.modif"}
NULLS = ("poisson", "uniform", "relabel")
_POINTS_A_BATCH = 10_000
_DISTANCES_LIKE_A_POINT = 10  # so that the tables of many tiny patterns stay small too
_LARGEST_IN_A_BATCH = 200_000  # a larger one is counted in parts, between which Ctrl-C can stop it
_NO_ROWS = np.empty(0, np.int64)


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

    def simulated(self, count: int, copies: int = 1) -> np.ndarray:
        """A row for each pattern. One that is too small for the function has a row of NaN.

        There must be memory for as many `copies` of them as the caller will hold.
        """
        points, r, quick, size = self.points, self.observed.r, None, 1
        require_memory(
            8 * copies * count * len(r),
            f"{count:,} curves of {len(r):,} distances",
            "use fewer simulations or distances",
        )
        options = {**self._options, "r": r, "rmax": None}
        if self.function is pair_correlation:  # its default depends on the number of points
            options["near_zero"] = self.observed.settings["near_zero"]
        if not callable(self.null) and len(points) <= _LARGEST_IN_A_BATCH:
            quick = quick_curves(self.function, points, options, self.observed, self._needed)
        if quick:
            each = max(len(points), len(r) / _DISTANCES_LIKE_A_POINT)
            rounds = math.ceil(count * each / thread_count() / _POINTS_A_BATCH)
            size = math.ceil(count / thread_count() / rounds)
        self._locations() if quick else self._pattern()  # spatstat draws one to see that it can
        starts, curves = range(0, count, size), np.full((count, len(r)), np.nan)
        turns, drawing, lacking = iter(starts), threading.Lock(), itertools.count(1)

        def whole(once: Callable[[], Any]) -> Any:
            while (kind := self._lacking_in(drawn := once())) is not None:
                if next(lacking) > count:
                    raise InputError(
                        f"most simulated patterns have no point of the type {kind!r}; "
                        'null="relabel" keeps the number of each type'
                    )
            return drawn

        def work(_: int) -> None:
            with drawing:  # in turn, so that threads do not change the result
                start = next(turns)
                drawn = (
                    self._batch(min(size, count - start), whole) if quick else whole(self._pattern)
                )
            if quick:
                with np.errstate(divide="ignore", invalid="ignore"):
                    np.copyto(curves[start : start + size], quick(*drawn), where=drawn[0].sizes > 1)
            elif len(drawn) > 1:
                curves[start] = self.function(drawn, **options, engine="native").values

        run_each(work, starts, "Simulating")
        return curves

    def _batch(self, count: int, whole: Callable[..., Any]) -> tuple[Batch, np.ndarray]:
        """Patterns under a named null, and their rows of the data's marks if those matter."""
        like, window = _as_planar(self.points), self.points.window
        if self._needed or self.null == "relabel" or not window.is_rectangle:
            x, y, rows = zip(*(whole(self._locations) for _ in range(count)), strict=True)
            return Batch.joined(x, y, like), np.concatenate(rows)
        marks = 0 if like.marks is None else len(like)
        drawn = many_in_rectangle(
            count, len(like), self.null == "uniform", window, marks, self.stream
        )
        return Batch(*drawn, like), _NO_ROWS

    def _locations(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """x, y and the rows of the data's marks, if it has any, under a named null."""
        points, stream, window = self.points, self.stream, self.points.window
        if self.null == "relabel":
            return points.x, points.y, stream.sample(len(points))
        if self.null == "uniform":
            x, y = uniform(len(points), window, stream)
        else:
            x, y = poisson(len(points) / window.area, window, stream)
        if points.marks is None:
            return x, y, _NO_ROWS
        return x, y, stream.sample(len(points), len(x), replace=True)

    def _pattern(self) -> Points:
        if not callable(self.null):
            x, y, rows = self._locations()
            drawn = self.points.with_locations(x, y).with_marks(marks_at(self._marks, rows))
        elif isinstance(given := self.null(seed=self.stream), Points):
            drawn = given
        else:
            raise InputError(f"null must give Points, got {type(given).__name__}")
        return _as_planar(drawn)

    @cached_property
    def _needed(self) -> dict[str, np.ndarray]:
        """For each type that the function is between, which of the data have it."""
        if not (names := self.observed.settings.get("types")):
            return {}
        types = pd.Categorical(self.points.marks)
        known = list(map(str, types.categories))
        return {name: types.codes == known.index(name) for name in names if name in known}

    def _lacking_in(self, drawn: Any) -> str | None:
        """A needed type that a pattern, or an answer of `_locations`, has no point of."""
        for name, is_of_it in self._needed.items():
            if not isinstance(drawn, Points):
                if not is_of_it[drawn[2]].any():
                    return name
            elif drawn.marks is not None and name not in map(str, pd.unique(drawn.marks)):
                return name
        return None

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


def _as_planar(points: Points) -> Points:
    """The data passed for planar, whatever a simulated pattern may look like."""
    same = copy.copy(points)
    vars(same)["planar"] = True
    return same


def _for_r(option: str, value: Any) -> Any:
    if value is None:
        return None
    if isinstance(value, Surface):
        return image_for_r(value)
    return str(value) if option in ("first", "second") else np.array(value, float, ndmin=1)


def _marks_for_r(points: Points, typed: bool) -> Any:
    """Marks that the function does not read still take their draws from the stream."""
    return pd.Categorical(points.marks).rename_categories(str) if typed else np.zeros(len(points))
