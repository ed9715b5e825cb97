"""What is known of the variables at a point, and where paths meet after a branch or a loop."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pykit.migration.translate import kinds
from pykit.migration.translate.bounds import ANY, Bounds, bounds
from pykit.migration.translate.code import Code
from pykit.migration.translate.scope import UNKNOWN, Unsettled, current, is_data, kind_of, sample_of


def _kind(item: Any) -> str:
    """Whole numbers and floats are one kind, to be treated as floats."""
    return kind_of(item).replace("whole", "float").replace(" i ", " f ")


def either(a: Any, b: Any) -> Any:
    """A sample that stands for both: `Unsettled` if one translation cannot serve their kinds."""
    if isinstance(b, Unsettled):
        return b
    if isinstance(a, Unsettled):
        return a if b is None else Unsettled(b)
    if a is b or kind_of(a) == kind_of(b):
        return a
    if _kind(a) == _kind(b):
        return a.astype(float) if isinstance(a, np.ndarray | pd.Series) else float(a)
    if any(isinstance(x, str) and (y is pd.NA or y is np.nan) for x, y in ((a, b), (b, a))):
        return a if isinstance(a, str) else b
    other = a if b is None else b
    # NULL is a vector too, but it only holds the place of a fit or the like.
    return Unsettled(other) if is_data(other) or not (a is None or b is None) else other


def one_for_all(samples: Iterable[Any]) -> Any:
    """A sample that stands for each of these."""
    found = UNKNOWN
    for item in samples:
        found = item if found is UNKNOWN else either(found, item)
    return found


def describe(item: Any) -> str:
    return "unsettled" if isinstance(item, Unsettled) else kind_of(item)


def note(name: str, item: Code | None) -> None:
    """Let the Python variable `name` have what is known of `item` on any data, or nothing."""
    script = current().script
    known = item is not None and name not in script.shared
    complete, span = known and kinds.is_complete(item), bounds(item) if known else ANY
    classes = (
        kinds.r_classes(item) if item is not None and hasattr(sample_of(item), "axes") else None
    )
    (script.complete.add if complete else script.complete.discard)(name)
    script.bounds[name] = span
    script.classes.pop(name, None)
    if classes is not None:
        script.classes[name] = classes


@dataclass
class Known:
    """A sample of each variable, and what holds for it on any data."""

    samples: dict[str, Any] = field(default_factory=dict)
    complete: set[str] = field(default_factory=set)
    bounds: dict[str, Bounds] = field(default_factory=dict)
    classes: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def now(cls) -> Known:
        scope, script = current(), current().script
        samples = scope.values | {
            n: Unsettled(scope.values.get(n, UNKNOWN)) for n in scope.unsettled
        }
        return cls(samples, set(script.complete), dict(script.bounds), dict(script.classes))

    def restore_facts(self) -> None:
        script = current().script
        script.complete, script.bounds = set(self.complete), dict(self.bounds)
        script.classes = dict(self.classes)

    def restore_facts_of(self, name: str) -> None:
        script = current().script
        (script.complete.add if name in self.complete else script.complete.discard)(name)
        script.bounds[name] = self.bounds.get(name, ANY)

    def restore(self) -> None:
        self.restore_facts()
        for name, item in self.samples.items():
            current().bind(name, item)

    def meeting(self, other: Known) -> Known:
        """What holds on both paths. A variable that only one has keeps what is known of it."""
        samples = other.samples | self.samples
        shared = self.samples.keys() & other.samples.keys()
        samples |= {name: either(self.samples[name], other.samples[name]) for name in shared}
        complete = (self.complete & other.complete) | (
            (self.complete - other.samples.keys()) | (other.complete - self.samples.keys())
        ) & samples.keys()
        spans = {n: _widened(span, other.bounds.get(n, ANY)) for n, span in self.bounds.items()}
        return Known(samples, complete, spans, self.classes | other.classes)

    def outline(self, names: Collection[str]) -> tuple[Any, ...]:
        """All that a translation may depend on, for these variables."""
        return tuple(
            (n, describe(self.samples.get(n, UNKNOWN)), n in self.complete, self.bounds.get(n, ANY))
            for n in sorted(names)
        )


def _widened(a: Bounds, b: Bounds) -> Bounds:
    """A bound that has moved once may go on moving."""

    def least(old: float, new: float) -> float:
        return old if old <= new else 1 if new >= 1 else 0 if new >= 0 else -math.inf

    high = a.high if a.high >= b.high else math.inf
    return Bounds(least(a.low, b.low), high, least(a.floor, b.floor))
