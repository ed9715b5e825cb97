"""Walking two values side by side, down to the pairs of arrays that are judged."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.result import DEFAULT_TOLERANCE, Quantity, Result
from pykit.parity.findings import Estimate, Finding, judge_values, mismatch
from pykit.parity.names import listed, match_names
from pykit.parity.pairs.registry import is_r_object, plain, quantities_of
from pykit.parity.values import NotComparable, as_values, label, labels, names_of
from pykit.parity.verdicts import excused, judge, judge_quantities


@dataclass
class Walk:
    """One comparison's settings, and the quantities that only one of two kinds of object has."""

    tolerance: float | None = None
    kind: Any = "numbers"
    same_order: bool = False
    not_compared: list[str] = field(default_factory=list)

    def findings(self, ours: Any, theirs: Any, path: str = "") -> Iterator[Finding]:
        ours, theirs = plain(ours), plain(theirs)
        ours, theirs = _numbers_as_names(ours, theirs), _numbers_as_names(theirs, ours)
        ours, theirs = _keyed_series(ours, theirs), _keyed_series(theirs, ours)
        if isinstance(ours, pd.DataFrame) and isinstance(theirs, pd.DataFrame):
            ours, theirs = _keys_as_columns(ours, theirs), _keys_as_columns(theirs, ours)
            if not match_names(ours.columns, theirs.columns).unmatched():
                return self._frames(ours, theirs, path)
        mine, yours = quantities_of(ours), quantities_of(theirs)
        frames = [isinstance(side, pd.DataFrame) for side in (ours, theirs)]
        if (mine and yours) or (mine and not frames[0]) or (yours and not frames[1]):
            found = self._objects(ours, theirs, mine, yours, path)
            return (replace(f, owners=f.owners or (ours, theirs)) for f in found)
        if all(frames):
            return self._frames(ours, theirs, path)
        a, b = as_values(ours), as_values(theirs)
        if a and b:
            if (ours is None and not b.array.size) or (theirs is None and not a.array.size):
                a = b = b if ours is None else a  # R's NULL is also its empty vector
            tolerance = DEFAULT_TOLERANCE if self.tolerance is None else self.tolerance
            rule = Estimate(None, self.kind, tolerance)
            return iter([judge_values(path or "value", a, b, rule, self.same_order)])
        return self._parts(ours, theirs, path)

    def _frames(self, ours: pd.DataFrame, theirs: pd.DataFrame, path: str) -> Iterator[Finding]:
        owners = (ours, theirs)
        rows, left, right = _join(path, "rows"), names_of(ours.index), names_of(theirs.index)
        if left is not None and right is not None and not left.equals(right):
            found = match_names(left, right)
            if found.unmatched() or (found.reordered and self.same_order):
                note = found.unmatched() or "the names are in another order"
                yield replace(mismatch(rows, note), owners=owners)
            ours, theirs = (
                ours.iloc[found.ours].set_axis(right[found.theirs]),
                theirs.iloc[found.theirs],
            )
        elif len(ours) != len(theirs):
            yield replace(mismatch(rows, f"{len(ours)} against {len(theirs)}"), owners=owners)
            return
        for finding in self._parts(ours, theirs, path):
            yield replace(finding, owners=finding.owners or (ours, theirs))

    def _parts(self, ours: Any, theirs: Any, path: str) -> Iterator[Finding]:
        left, right = _parts_of(ours, path), _parts_of(theirs, path)
        (our_names, our_parts), (their_names, their_parts) = left, right
        if our_names is None or their_names is None:
            if len(our_parts) != len(their_parts):
                yield mismatch(
                    path or "value", f"{len(our_parts)} parts against {len(their_parts)}"
                )
                return
            names = their_names or our_names
            places = [_join(path, n) for n in names] if names else None
            for at, (a, b) in enumerate(zip(our_parts, their_parts, strict=True)):
                yield from self.findings(a, b, places[at] if places else f"{path}[{at}]")
        else:
            found = match_names(our_names, their_names)
            for i, j in zip(found.ours, found.theirs, strict=True):
                yield from self.findings(our_parts[i], their_parts[j], _join(path, their_names[j]))
            yield from (mismatch(_join(path, n), "only ours has it") for n in found.only_ours)
            yield from (mismatch(_join(path, n), "only theirs has it") for n in found.only_theirs)
            if found.reordered and self.same_order:
                yield mismatch(_join(path, "names"), "the names are in another order")
        if path and not our_parts and not their_parts:
            yield Finding(path, "identical", 0.0, 0.0)

    def _objects(
        self,
        ours: Any,
        theirs: Any,
        mine: dict[str, Quantity] | None,
        yours: dict[str, Quantity] | None,
        path: str,
    ) -> Iterator[Finding]:
        if isinstance(ours, Result) and type(theirs) is type(ours):
            # Excuses are proven on the native result.
            if theirs.engine == "native":
                ours, theirs = theirs, ours
            found = judge(ours, theirs.engine, theirs.quantities(), self.tolerance)
        elif mine and yours:
            shared = [name for name in yours if name in mine]
            self.not_compared += [_join(path, n) for n in {**mine, **yours} if n not in shared]
            if not shared:
                note = f"no quantity in common: {listed(mine)} against {listed(yours)}"
                yield mismatch(path or "value", note)
            both = [{name: side[name] for name in shared} for side in (mine, yours)]
            found = self._judged(ours, *both)
        else:
            yield from self._picked(ours, theirs, mine or yours or {}, bool(mine), path)
            return
        yield from (replace(f, quantity=_join(path, f.quantity)) for f in found)

    def _picked(
        self, ours: Any, theirs: Any, offered: dict[str, Quantity], is_ours: bool, path: str
    ) -> Iterator[Finding]:
        """An object against plain values: those that a dict names, or else its first quantity."""
        owner, given = (ours, theirs) if is_ours else (theirs, ours)
        if not isinstance(given, Mapping):
            if as_values(given) is None:
                raise NotComparable(_cannot(given, path))
            given = {next(iter(offered)): given}
        own = list(owner.keys()) if is_r_object(owner) else []
        names = [*offered, *own]
        found = match_names(given, names)
        values = list(given.values())
        picked = {}
        for i, j in zip(found.ours, found.theirs, strict=True):
            if j < len(offered):
                picked[names[j]] = Quantity(plain(values[i]))
            else:
                pair = (owner[names[j]], values[i]) if is_ours else (values[i], owner[names[j]])
                yield from self.findings(*pair, _join(path, names[j]))
        for name in found.only_ours:
            yield mismatch(_join(path, name), f"the other side has only {listed(names, 30)}")
        self.not_compared += [_join(path, name) for name in offered if name not in picked]
        sides = [{name: offered[name] for name in picked}, picked][:: 1 if is_ours else -1]
        for finding in self._judged(ours, *sides):
            yield replace(finding, quantity=_join(path, finding.quantity))

    def _judged(
        self, ours: Any, mine: dict[str, Quantity], yours: dict[str, Quantity]
    ) -> list[Finding]:
        found = judge_quantities(mine, yours, self.tolerance)
        is_native = isinstance(ours, Result) and ours.engine == "native"
        return excused(found, ours, "r", yours) if is_native else found


def _join(path: str, name: Any) -> str:
    return f"{path}${label(name)}" if path else str(label(name))


def _numbers_as_names(value: Any, other: Any) -> Any:
    """Whole numbers are names where they are a table's keys, and not positions counted from 0."""
    if isinstance(value, pd.Series | pd.DataFrame) and isinstance(other, pd.Series | pd.DataFrame):
        for axis, (index, names) in enumerate(zip(value.axes, other.axes, strict=False)):
            if len(index) == len(names) and names_of(index) is None and names_of(names) is not None:
                spelled = pd.Index(labels(index), name=index.name)
                own, others = set(spelled), set(labels(names))
                keyed = index.name is not None and own & others and set(labels(index + 1)) != others
                if own == others or keyed:
                    value = value.set_axis(spelled, axis=axis)
    return value


def _keyed_series(value: Any, other: Any) -> Any:
    """A Series by groups as a frame, beside a frame of those keys and one more column."""
    if isinstance(value, pd.Series) and isinstance(other, pd.DataFrame):
        found = match_names(value.index.names, other.columns)
        if not found.only_ours and len(found.only_theirs) == 1:
            return value.to_frame(found.only_theirs[0])
    return value


def _keys_as_columns(frame: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """pandas keeps the keys of groups in the index, where R keeps them in columns."""
    keys = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if len(keys) == frame.index.nlevels and not match_names(keys, other.columns).only_ours:
        return frame.reset_index()
    return frame


def _parts_of(value: Any, path: str) -> tuple[list[Any] | None, list[Any]]:
    """The names, if it has any, and the parts of a container. A single value is its own part."""
    if isinstance(value, pd.DataFrame):
        names = names_of(value.columns)
        return None if names is None else list(names), [column for _, column in value.items()]
    if isinstance(value, pd.Series):
        names = names_of(value.index)
        return None if names is None else list(names), list(value)
    if isinstance(value, Mapping) or (is_r_object(value) and value.keys()):
        keys = list(value.keys())
        return keys, [value[key] for key in keys]
    if isinstance(value, list | tuple | np.ndarray | pd.Index | pd.Categorical):
        return None, list(np.atleast_1d(value) if isinstance(value, np.ndarray) else value)
    if value is None:
        return None, []
    if as_values(value) is None:
        raise NotComparable(_cannot(value, path))
    return None, [value]


def _cannot(value: Any, path: str) -> str:
    kind = f"R's {'/'.join(value.classes)}" if is_r_object(value) else type(value).__name__
    return (
        f"{path or 'a value'} of type {kind} cannot be compared: "
        "pass the numbers that it holds, alone or in a dict"
    )
