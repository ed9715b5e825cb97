"""A summary function on the data and on simulated patterns, natively or as spatstat's arguments."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pykit.bridge.worker.client import RScript
from pykit.core.errors import InputError
from pykit.core.progress import track
from pykit.core.random.stream import RandomStream
from pykit.core.threads import run_each, thread_count
from pykit.spatial.geometry.marks import marks_at
from pykit.spatial.geometry.points import Points
from pykit.spatial.simulation.patterns import poisson, relabel, uniform
from pykit.spatial.summaries.curves import Curves

_R = RScript("random", "patterns", "envelopes")
_IN_R = {"ripley_k": "Kest", "ripley_l": "Lest", "g_function": "Gest", "f_function": "Fest"}
_IN_R |= {"j_function": "Jest", "cross_k": "Kcross", "cross_l": "Lcross"}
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
        options = {**self._options, "r": self.observed.r, "rmax": None}

        def curve(pattern: Points) -> np.ndarray:
            if len(pattern) < 2:
                return np.full(len(self.observed.r), np.nan)
            return self.function(pattern, **options, engine="native").values

        self._pattern()  # spatstat draws one to see that it can, and drops it
        rows, batch = [], 2 * thread_count()
        for start in track(range(0, count, batch), "Simulating"):
            rows += run_each(curve, [self._pattern() for _ in range(min(batch, count - start))])
        return np.array(rows)

    def _pattern(self) -> Points:
        points, stream, window = self.points, self.stream, self.points.window
        if callable(self.null):
            if not isinstance(drawn := self.null(seed=stream), Points):
                raise InputError(f"null must give Points, got {type(drawn).__name__}")
            return drawn
        if self.null == "relabel":
            return relabel(points, seed=stream)
        if self.null == "uniform":
            drawn = points.with_locations(*uniform(len(points), window, stream))
        else:
            drawn = points.with_locations(*poisson(len(points) / window.area, window, stream))
        if points.marks is None:
            return drawn
        rows = stream.sample(len(points), len(drawn), replace=True)
        return drawn.with_marks(marks_at(points.marks, rows))

    def beyond_r(self, *_: Any) -> str | None:
        name = getattr(self.function, "__name__", "")
        if callable(self.null) or name not in _IN_R:
            return "R takes only K, L, G, F, J and the cross-type K and L, under a named null"
        if name[0] in "fj" and not self.options.get("swept"):
            return "spatstat sweeps the pixels for their distances; to compare, give swept=True"
        others = self.options.keys() - {"r", "rmax", "correction", "swept", "first", "second"}
        return f"R is not given {min(others)}" if others else None

    def steps(self, *_: Any) -> float:
        return self.count * (2e6 + 80 * self.points.pairs_within(self.observed.r[-1]))

    def in_r(self, procedure: str, **arguments: Any) -> Any:
        points, best = self.points, next(iter(self.observed.estimates))
        types = {own: self.options.get(name) for own, name in (("i", "first"), ("j", "second"))}
        typed = self.function.__name__.startswith("cross")
        answer = _R.call(
            "simulate_with",
            procedure=procedure,
            state=self.stream.for_r(),
            pattern=points.for_r(),
            marks=None if points.marks is None else _marks_for_r(points, typed),
            null=self.null,
            arguments={
                "fun": _IN_R[self.function.__name__],
                "nsim": self.count,
                **{
                    n: np.array(self.options[n], float)
                    for n in ("r", "rmax")
                    if self.options.get(n) is not None
                },
                "correction": _CORRECTIONS.get(best, best.replace("uncorrected", "none")),
                **{name: str(kind) for name, kind in types.items() if kind is not None},
                **arguments,
            },
        )
        self.stream.state = answer["state"]
        return answer["value"]


def _marks_for_r(points: Points, typed: bool) -> Any:
    """Marks that the function does not read still take their draws from the stream."""
    import pandas as pd

    return pd.Categorical(points.marks).rename_categories(str) if typed else np.zeros(len(points))
