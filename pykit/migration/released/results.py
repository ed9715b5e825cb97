"""R's results as release 0.1.0 stored them, and the assertions that its tests make."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from pykit.core.result import Quantity, Result
from pykit.migration.released.inputs import read_versioned
from pykit.parity.findings import Finding
from pykit.parity.verdicts import judge_quantities

FORMAT = 1
_INDEX = "results.json"


@dataclass(frozen=True)
class Expected:
    """What R gave for one call.

    `at` holds the locations where a function was read. `right` holds the verified values where
    R's are a known defect.
    """

    r: Mapping[str, np.ndarray]
    at: Mapping[str, np.ndarray] | None = None
    right: Mapping[str, np.ndarray] | None = None

    def ours(self, result: Any) -> dict[str, Quantity]:
        if self.at:
            return {"values": Quantity(result.at(self.at["x"], self.at["y"]))}
        if isinstance(result, Result):
            return result.quantities()
        if np.asarray(result).dtype == float:
            return {"values": Quantity(result, "surface")}
        return {"labels": Quantity(result, "labels" if np.ndim(result) == 1 else "exact")}

    def gap(self) -> float:
        """How far R is from the right values, as a share of their peak."""
        right = self.right or {}
        ours = {name: Quantity(self.r[name], "surface") for name in right if name in self.r}
        findings = _judged(ours, {name: right[name] for name in ours})
        return max((finding.error for finding in findings), default=0.0)


def _judged(ours: Mapping[str, Quantity], values: Mapping[str, Any]) -> list[Finding]:
    """The recorded values against ours, by our kinds and tolerances. Results have gained parts."""
    theirs = {name: replace(ours.get(name, Quantity(0)), values=v) for name, v in values.items()}
    return judge_quantities({name: ours[name] for name in theirs if name in ours}, theirs)


class RecordedResults:
    """R's results as `migrate` of release 0.1.0 saved them in `folder`. Needs no R."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder = Path(folder)
        self._entries = read_versioned(self._folder / _INDEX, FORMAT)["results"]

    def assert_agrees(self, name: str, result: Any, *, r_gap: float = 0.0) -> None:
        """Assert that `result`, or each in a loop's list, agrees with what was recorded.

        Where R's result is a known defect, the right values are asserted, and that R is
        `r_gap` of the peak away from them.
        """
        __tracebackhide__ = True
        results = result if isinstance(result, list) else [result]
        recorded = [self._load(entry) for entry in self._entries[name]]
        if len(results) != len(recorded):
            raise AssertionError(f"{name} has {len(results)} results; R had {len(recorded)}")
        for position, (one, expected) in enumerate(zip(results, recorded, strict=True)):
            ours = expected.ours(one)
            findings = _judged(ours, expected.right or expected.r)
            if faults := [finding for finding in findings if finding.verdict == "different"]:
                label = f"{name}[{position}]" if isinstance(result, list) else name
                raise AssertionError(f"{label} differs from the recording: {explain(faults)}")
        gap = max(expected.gap() for expected in recorded)
        if not math.isclose(gap, r_gap, rel_tol=1e-5):
            raise AssertionError(f"R's gap from the right {name} is {gap:.6g}, not {r_gap:.6g}")

    def _load(self, entry: dict[str, Any]) -> Expected:
        def array(item: Any) -> np.ndarray:
            if isinstance(item, str):
                return np.load(self._folder / item, allow_pickle=False)
            return np.array(item, dtype=float)

        return Expected(**{k: {name: array(v) for name, v in entry[k].items()} for k in entry})


def explain(findings: Sequence[Finding]) -> str:
    return "; ".join(f"{f.quantity}: {f.note} (error {f.error:.2g})" for f in findings)
