"""Proving that simulations differ from R's only by a known defect of their summary function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pykit.core.random.stream import RandomStream
from pykit.core.result import DEFAULT_TOLERANCE, Excuse, Quantity, Result
from pykit.spatial.geometry.points import Points
from pykit.spatial.reference.gaps import largest_gap
from pykit.spatial.simulation.trials import Trials
from pykit.spatial.summaries.curves import Curves


@dataclass(frozen=True, eq=False)
class Replay:
    """`trials` with the `state` of their stream at the start, and what to `conclude` from them."""

    trials: Trials
    state: Any
    conclude: Callable[[Trials], Mapping[str, Any]]

    @classmethod
    def of(cls, trials: Trials, conclude: Callable[[Trials], Mapping[str, Any]]) -> Replay | None:
        """None unless spatstat could miss where a circle crosses the window."""
        if trials.points.window.is_rectangle or not getattr(trials.observed, "rerun", None):
            return None
        return cls(trials, trials.stream.state.copy(), conclude)

    def excuse(self, ours: Result, theirs: Mapping[str, Quantity]) -> Excuse | None:
        """Covers all if each engine's curves give its answer, and any that differ are excused."""
        function, excuses = self.trials.function, []

        def by_r(points: Points, *, engine: str, **options: Any) -> Curves:
            native, r = (function(points, **options, engine=each) for each in ("native", "r"))
            if largest_gap(native.quantities(), r.quantities()) > DEFAULT_TOLERANCE:
                excuses.append(native.known_defect(r.quantities()))
            return r

        evidence = {
            "native against its own curves": largest_gap(self._with(function), ours.quantities()),
            "R against its curves of the native patterns": largest_gap(self._with(by_r), theirs),
        }
        proven = [each for each in excuses if each]
        if not 0 < len(proven) == len(excuses) or max(evidence.values()) > DEFAULT_TOLERANCE:
            return None
        return replace(proven[0], evidence=evidence, covers=tuple(theirs))

    def _with(self, function: Callable[..., Curves]) -> dict[str, Quantity]:
        stream = RandomStream.from_state(self.state)
        found = self.conclude(replace(self.trials, function=function, stream=stream))
        return {name: Quantity(values) for name, values in found.items()}
