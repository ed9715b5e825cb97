"""Judging one quantity: two arrays, element by element."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.result import Quantity
from pykit.parity.names import listed, match_names
from pykit.parity.values import Values, label

# What a few dozen roundings add up to, as a share of the numbers that were rounded.
ROUNDING = 64 * np.finfo(float).eps
CANCELLED = 1e-12
_MICROSECOND = np.timedelta64(1, "us")


@dataclass(frozen=True)
class Estimate(Quantity):
    """A quantity with more to say about how it is judged.

    `reason` explains the tolerance. `scale` is the least size against which each number is judged.
    A `p_value` is judged by its logarithm, however far out in the tail it is. The columns of
    `components` may have either sign, and `leading` ones may be only the first of R's.
    """

    reason: str = ""
    scale: Any = None
    p_value: bool = False
    components: bool = False
    leading: bool = False


@dataclass(frozen=True)
class Finding:
    """`error` is a share: of the reference's value or peak, or of the items that differ.

    For the hints it keeps the two `sides` as they were judged, and the `owners`: the frames or
    objects of which they are parts.
    """

    quantity: str
    verdict: str
    error: float
    tolerance: float
    note: str = ""
    sides: tuple[Values, Values] | None = field(default=None, repr=False, compare=False)
    owners: tuple[Any, Any] | None = field(default=None, repr=False, compare=False)


def mismatch(quantity: str, note: str) -> Finding:
    """A difference that is not one of size."""
    return Finding(quantity, "different", np.inf, 0.0, note)


def findings_table(findings: list[Finding]) -> pd.DataFrame:
    columns = ["quantity", "verdict", "error", "tolerance", "note"]
    return pd.DataFrame([[getattr(f, name) for name in columns] for f in findings], columns=columns)


def judge_values(
    name: str, ours: Values, theirs: Values, rule: Estimate, same_order: bool = False
) -> Finding:
    """Line two arrays up, by name where both have names, and judge them by `rule`."""
    if ours.array.ndim != theirs.array.ndim:
        ours, theirs = ours.squeezed(), theirs.squeezed()
    if rule.leading and ours.array.shape[-1] < theirs.array.shape[-1]:
        theirs = theirs.take(np.arange(ours.array.shape[-1]), theirs.array.ndim - 1)
    whole = (ours, theirs)
    scale = None if rule.scale is None else np.atleast_1d(np.asarray(rule.scale, float))
    unmatched: list[str] = []
    notes: list[str] = []
    for axis, (left, right) in enumerate(zip(ours.names, theirs.names, strict=False)):
        if left is None or right is None or left.equals(right):
            continue
        found = match_names(left, right)
        ours, theirs = ours.take(found.ours, axis), theirs.take(found.theirs, axis)
        if scale is not None:
            scale = scale.take(found.ours) if scale.shape == left.shape else None
        if found.unmatched():
            unmatched.append(found.unmatched())
        elif found.reordered:
            (unmatched if same_order else notes).append("the names are in another order")
    if unmatched:
        return replace(mismatch(name, "; ".join(unmatched)), sides=whole)
    if ours.array.shape != theirs.array.shape and (ours.array.size or theirs.array.size):
        shapes = f"shapes {ours.array.shape} and {theirs.array.shape}"
        return replace(mismatch(name, shapes), sides=whole)
    finding = _judge_aligned(name, ours, theirs, replace(rule, scale=scale))
    return replace(finding, note=finding.note or "; ".join(notes), sides=(ours, theirs))


def _judge_aligned(name: str, ours: Values, theirs: Values, rule: Estimate) -> Finding:
    if rule.kind == "labels":
        return _judge_labels(name, ours, theirs)
    if ours.levels is not None and theirs.levels is not None:
        finding = _judge_exactly(name, ours, theirs)
        if finding.verdict == "different" or ours.levels == theirs.levels:
            if finding.verdict != "different" and ours.ordered != theirs.ordered:
                return mismatch(name, "only one side's levels are ordered")
            return finding
        return mismatch(name, f"levels {listed(ours.levels)} against {listed(theirs.levels)}")
    if not ours.array.size:
        return Finding(name, "identical", 0.0, 0.0)
    if ours.levels is not None or theirs.levels is not None:
        return _judge_exactly(name, ours.as_text(), theirs.as_text())
    sorts = {ours.sort, theirs.sort} - {"missing"}
    if sorts == {"time"} and ours.sort == theirs.sort:
        return _judge_times(name, ours, theirs)
    if sorts <= {"number"} or sorts == {"duration"}:
        counts = {ours.array.dtype.kind, theirs.array.dtype.kind} <= set("biu")
        if rule.kind == "exact" or (counts and rule.tolerance < 1e-8):
            return _judge_exactly(name, ours, theirs)
        return _judge_numbers(name, ours, theirs, rule)
    if len(sorts) > 1 and not (pd.isna(ours.array).all() or pd.isna(theirs.array).all()):
        return mismatch(name, f"{ours.sort} against {theirs.sort}")
    return _judge_exactly(name, ours.as_text(), theirs.as_text())


def _unequal(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a != b) & ~((a != a) & (b != b))


def _first(ours: Values, theirs: Values, flat: int) -> str:
    def shown(side: Values) -> str:
        value = side.array.flat[flat]
        if pd.isna(value):
            return "missing"
        return f"{value:.12g}" if isinstance(value, float) else repr(label(value)).strip(quotes)

    quotes = "" if ours.sort == "text" else "'"
    named = theirs if any(index is not None for index in theirs.names) else ours
    where = f" at {named.place(flat)}" if ours.array.size > 1 else ""
    return f"{shown(ours)} against {shown(theirs)}{where}"


def _judge_exactly(
    name: str, ours: Values, theirs: Values, unequal: np.ndarray | None = None
) -> Finding:
    if unequal is None:
        unequal = _unequal(ours.array, theirs.array)
    if not unequal.any():
        return Finding(name, "identical", 0.0, 0.0)
    note = _first(ours, theirs, int(unequal.argmax()))
    if unequal.size > 1:
        note = f"{unequal.sum()} of {unequal.size} differ, first {note}"
    return Finding(name, "different", float(unequal.mean()), 0.0, note)


def _judge_times(name: str, ours: Values, theirs: Values) -> Finding:
    a, b = ours.array, theirs.array
    if ours.instants is not None and theirs.instants is not None:
        a, b = ours.instants, theirs.instants
    # R keeps a time as a double, which holds no more than microseconds.
    unequal = _unequal(a, b) & ~(np.abs(a - b) <= _MICROSECOND)
    finding = _judge_exactly(name, ours, theirs, unequal)
    if unequal.any() and not _unequal(ours.array, theirs.array).any():
        return replace(finding, note="the same clock times in another time zone")
    return finding


def _judge_labels(name: str, ours: Values, theirs: Values) -> Finding:
    if ours.sort != theirs.sort:
        ours, theirs = ours.as_text(), theirs.as_text()
    finding = _judge_exactly(name, ours, theirs)
    if finding.verdict == "different" and renumbering(ours.array, theirs.array):
        return Finding(name, "relabelled", 0.0, 0.0, "the same groups, numbered otherwise")
    return finding


def renumbering(ours: np.ndarray, theirs: np.ndarray) -> dict[Any, Any] | None:
    """Their labels mapped to ours, if the groups are the same. Negative or missing is no group."""
    if ours.shape != theirs.shape:
        return None
    outside = [pd.isna(x) | (x.dtype.kind in "if" and x < 0) for x in (ours, theirs)]
    if (outside[0] != outside[1]).any():
        return None
    grouped = ~outside[0]
    met = pd.DataFrame({"ours": ours[grouped], "theirs": theirs[grouped]}).drop_duplicates()
    if not (met["ours"].is_unique and met["theirs"].is_unique):
        return None
    return dict(zip(met["theirs"], met["ours"], strict=True))


def _judge_numbers(name: str, ours: Values, theirs: Values, rule: Estimate) -> Finding:
    a, b = (x.array.astype(np.result_type(x.array, float), copy=False) for x in (ours, theirs))
    note = rule.reason
    if rule.components and (flipped := np.nansum(a * b, axis=0) < 0).any():
        a = np.where(flipped, -a, a)
        ours, note = replace(ours, array=a), "up to the components' signs, which are arbitrary"
    elif not _unequal(a, b).any():
        return Finding(name, "identical", 0.0, rule.tolerance)
    errors = relative_errors(a, b, rule)
    error = float(errors.max())
    if error <= rule.tolerance:
        return Finding(name, "close", error, rule.tolerance, note)
    note = _first(ours, theirs, int(errors.argmax()))
    if a.size > 1:
        note = f"{(errors > rule.tolerance).sum()} of {a.size} differ, most {note}"
    return Finding(name, "different", error, rule.tolerance, note)


def relative_errors(a: np.ndarray, b: np.ndarray, rule: Estimate) -> np.ndarray:
    """Each gap as a share of R's own number, or of the peak where the gap is only rounding."""
    unequal = _unequal(a, b)
    finite = np.isfinite(a) & np.isfinite(b)
    errors = np.where(unequal, np.inf, 0.0)
    a, b = a[finite], b[finite]
    gap, size = np.abs(a - b), np.abs(b)
    peak = size.max(initial=0)
    if rule.kind == "surface":
        size = np.full(size.shape, peak)
    elif rule.p_value:
        with np.errstate(divide="ignore"):
            # Software stops at different points on the way from 1e-300 to zero.
            a, b = np.log(np.maximum(a, 1e-300)), np.log(np.maximum(b, 1e-300))
        gap, size = np.abs(a - b), np.maximum(1, -2 * b)
    elif rule.scale is not None and np.shape(rule.scale) in (finite.shape, (1,)):
        size = np.fmax(size, np.broadcast_to(rule.scale, finite.shape)[finite])
    elif not (size.any() and np.any(a)):
        # All zeros have no size of their own, so allow what rounding leaves of numbers near 1.
        size = np.where((gap <= ROUNDING) & (gap >= 1e-5 * ROUNDING), 1.0, size)
    elif not (_probabilities(a) and _probabilities(b)):
        zero = np.maximum(np.abs(a), size) <= ROUNDING * peak
        typical = np.quantile(size[~zero], 0.5, method="lower")
        size = np.where(zero | (gap <= CANCELLED * typical), peak, size)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        errors[finite] = np.where(gap == 0, 0.0, gap / size)
    return errors


def _probabilities(x: np.ndarray) -> bool:
    """Whether these could be p-values, of which the tiny ones are not noise about zero."""
    return x.dtype.kind == "f" and bool(((x > 0) & (x <= 1)).all())
