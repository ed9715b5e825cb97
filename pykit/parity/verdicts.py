"""Judging one result against another, quantity by quantity."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from pykit.core.result import Excuse, Quantity, Result

VERDICTS = ("identical", "close", "relabelled", "tie", "known-defect", "different")


@dataclass(frozen=True)
class Finding:
    """`error` is a share: of the reference's largest magnitude, or of the items that differ."""

    quantity: str
    verdict: str
    error: float
    tolerance: float
    note: str = ""


def worst(verdicts: Iterable[str]) -> str:
    return max(verdicts, key=VERDICTS.index)


def judge(ours: Result, engine: str, theirs: Mapping[str, Quantity]) -> list[Finding]:
    """Compare `ours` with every quantity that `engine` gave."""
    findings = compare(ours.quantities(), theirs)
    if all(finding.verdict != "different" for finding in findings):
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


def compare(ours: Mapping[str, Quantity], theirs: Mapping[str, Quantity]) -> list[Finding]:
    renumbering = None
    for name, quantity in theirs.items():
        if name in ours and ours[name].kind == "labels":
            renumbering = _renumbering(np.asarray(ours[name].values), np.asarray(quantity.values))
    return [
        _compare_one(name, ours[name], quantity, renumbering)
        if name in ours
        else Finding(name, "different", np.inf, quantity.tolerance, "only one engine gave it")
        for name, quantity in theirs.items()
    ]


def _compare_one(
    name: str, ours: Quantity, theirs: Quantity, renumbering: dict[int, int] | None
) -> Finding:
    a, b = np.atleast_1d(ours.values), np.atleast_1d(theirs.values)
    counted = ours.kind in ("exact", "labels")
    tolerance = 0.0 if counted else max(ours.tolerance, theirs.tolerance)
    if a.shape != b.shape:
        return Finding(name, "different", np.inf, tolerance, f"shapes {a.shape} and {b.shape}")
    if ours.by_cluster and renumbering and sorted(renumbering) == list(range(len(b))):
        a = a[[renumbering[cluster] for cluster in range(len(b))]]

    unequal = (a != b) & ~((a != a) & (b != b))
    if not unequal.any():
        return Finding(name, "identical", 0.0, tolerance)
    if ours.kind == "labels" and renumbering:
        return Finding(name, "relabelled", 0.0, tolerance, "the same groups, numbered otherwise")
    if counted:
        note = f"{unequal.sum()} of {a.size} differ, the first at {_first(unequal)}"
        return Finding(name, "different", float(unequal.mean()), tolerance, note)

    a, b = a.astype(float), b.astype(float)
    one_sided = unequal & ~(np.isfinite(a) & np.isfinite(b))
    if one_sided.any():
        note = f"{one_sided.sum()} missing or infinite on one side, first at {_first(one_sided)}"
        return Finding(name, "different", np.inf, tolerance, note)
    gap = np.zeros(a.shape)
    gap[unequal] = np.abs(a[unequal] - b[unequal])
    peak = np.abs(b[np.isfinite(b)]).max()
    error = float(gap.max() / peak) if peak else np.inf
    if error <= tolerance:
        return Finding(name, "close", error, tolerance)
    at = np.unravel_index(gap.argmax(), gap.shape)
    note = f"{a[at]:.8g} against {b[at]:.8g} at {_first(gap == gap[at])}"
    return Finding(name, "different", error, tolerance, note)


def _renumbering(ours: np.ndarray, theirs: np.ndarray) -> dict[int, int] | None:
    """Their cluster numbers mapped to ours, if the groups and the noise are the same."""
    if ours.shape != theirs.shape or ((ours < 0) != (theirs < 0)).any():
        return None
    clustered = theirs >= 0
    their_numbers, first, positions = np.unique(
        theirs[clustered], return_index=True, return_inverse=True
    )
    our_numbers = ours[clustered][first]
    if (our_numbers[positions] != ours[clustered]).any() or len(set(our_numbers)) < len(first):
        return None
    return dict(zip(their_numbers.tolist(), our_numbers.tolist(), strict=True))


def _first(flags: np.ndarray) -> list[int]:
    return [int(index) for index in np.unravel_index(flags.argmax(), flags.shape)]


def _explained(excuse: Excuse) -> str:
    figures = "; ".join(f"{name}: {value:.6g}" for name, value in excuse.evidence.items())
    return f"{excuse.reason} ({figures})" if figures else excuse.reason
