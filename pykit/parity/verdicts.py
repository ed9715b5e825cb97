"""Judging a method's results quantity by quantity, and the excuses that a difference can have."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from pykit.core.result import Excuse, Printable, Quantity, Result
from pykit.parity.findings import Estimate, Finding, judge_values, mismatch, renumbering
from pykit.parity.values import NotComparable, Values, as_values

VERDICTS = ("identical", "close", "relabelled", "tie", "known-defect", "different")


def worst(verdicts: Iterable[str]) -> str:
    """The least favourable verdict. Comparing nothing is not agreement."""
    return max(verdicts, key=VERDICTS.index, default="different")


class Judged(Printable):
    """A table of findings, with a verdict on the whole."""

    @property
    def verdict(self) -> str:
        """The least favourable verdict in the table."""
        return worst(self.to_frame()["verdict"])

    @property
    def ok(self) -> bool:
        return self.verdict != "different"

    def assert_agrees(self) -> None:
        """Raise an `AssertionError` that holds the table, unless the two sides agree."""
        __tracebackhide__ = True
        if not self.ok:
            raise AssertionError(repr(self))

    def summary(self) -> pd.DataFrame:
        table = self.to_frame()
        return table.drop(columns="note").assign(
            error=table["error"].map("{:.2g}".format),
            tolerance=table["tolerance"].map("{:g}".format),
        )


def judge(
    ours: Result, engine: str, theirs: Mapping[str, Quantity], tolerance: float | None = None
) -> list[Finding]:
    """Compare `ours` with what `engine` gave, excusing the differences proven harmless."""
    mine = ours.quantities()
    findings = judge_quantities(mine, theirs, tolerance)
    # An excuse explains values, so it is not sought while a quantity is left out.
    return excused(findings, ours, engine, theirs) if mine.keys() == theirs.keys() else findings


def excused(
    findings: list[Finding], ours: Result, engine: str, theirs: Mapping[str, Quantity]
) -> list[Finding]:
    """The findings, with the differences marked that `ours` can prove to be harmless."""
    if not any(f.verdict == "different" for f in findings):
        return findings
    excuse = ours.excuse(engine, theirs)
    # Native follows R's tie rules, so a tie never explains a difference between those two.
    if excuse is None or (excuse.verdict == "tie" and {ours.engine, engine} == {"native", "r"}):
        return findings
    return [
        replace(f, verdict=excuse.verdict, note=_explained(excuse))
        if f.verdict == "different" and f.quantity in excuse.covers
        else f
        for f in findings
    ]


def judge_quantities(
    ours: Mapping[str, Quantity], theirs: Mapping[str, Quantity], tolerance: float | None = None
) -> list[Finding]:
    """A finding for each quantity. One that either side leaves out is a difference."""
    sides = {
        name: (_values(name, ours[name]), _values(name, theirs[name]))
        for name in theirs
        if name in ours
    }
    rules = {name: _rule(ours[name], theirs[name], tolerance) for name in sides}
    clusters = None
    for name, (a, b) in sides.items():
        if rules[name].kind == "labels":
            clusters = renumbering(a.array, b.array)

    findings = []
    for name in {**theirs, **ours}:
        if name not in sides:
            findings.append(mismatch(name, "only one engine gave it"))
            continue
        a, b = sides[name]
        if rules[name].by_cluster and clusters and _numbers_rows(clusters, a, b):
            a = a.take([clusters[cluster] for cluster in range(len(clusters))])
        findings.append(judge_values(name, a, b, rules[name]))
    return findings


def _values(name: str, quantity: Quantity) -> Values:
    values = as_values(quantity.values)
    if values is None:
        raise NotComparable(f"{name} is a {type(quantity.values).__name__}, not an array")
    return values


def _rule(ours: Quantity, theirs: Quantity, tolerance: float | None) -> Estimate:
    """How a pair is judged: as the side that says more about it asks, by the wider tolerance."""
    silent = replace(ours, values=None) == Quantity(None)
    said = theirs if silent else ours
    rule = Estimate(**vars(said))
    if tolerance is not None:
        return replace(rule, tolerance=tolerance, reason="")
    return replace(rule, tolerance=max(ours.tolerance, theirs.tolerance))


def _numbers_rows(clusters: dict[int, int], a: Values, b: Values) -> bool:
    rows = list(range(len(b.array)))
    return np.shape(a.array) == np.shape(b.array) and (
        sorted(clusters) == sorted(clusters.values()) == rows
    )


def _explained(excuse: Excuse) -> str:
    figures = "; ".join(f"{name}: {value:.6g}" for name, value in excuse.evidence.items())
    return f"{excuse.reason} ({figures})" if figures else excuse.reason
