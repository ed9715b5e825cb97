"""Matching the port's variables and tables with the R script's, and judging each pair."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from pykit.bridge.session.handles import Handle
from pykit.bridge.values import RObject
from pykit.core.errors import InputError
from pykit.parity.compare import Comparison, compare
from pykit.parity.findings import Finding, mismatch
from pykit.parity.hints.case import agree
from pykit.parity.hints.explain import explain
from pykit.parity.pairs.models import GLM_TOLERANCE
from pykit.parity.scripts.r_side import Job, RRun
from pykit.parity.scripts.written_tables import TABLES, read_written
from pykit.parity.values import NotComparable

_COMPONENT = re.compile(r"(^|\$)(PC|Comp\.|Dim\.)\d+$")


class Judgement:
    """The entries of summary.json. What differs in the run `again` is left out."""

    def __init__(self, job: Job, r: RRun, again: RRun | None = None) -> None:
        self._job, self._r, self._again = job, r, again
        self._components = _components(r.values)
        self._judged: list[dict[str, Any]] = []
        self._skipped: list[dict[str, str]] = []
        self._unmatched: dict[str, list[str]] = {"r": [], "python": []}

    def of(self, namespace: Mapping[str, Any], files: Mapping[str, Path]) -> Judgement:
        self._add_variables(namespace)
        self._add_tables(files)
        return self

    @property
    def differs(self) -> bool:
        return any(entry["verdict"] == "different" for entry in self._judged)

    def entries(self) -> dict[str, Any]:
        return {
            "variables": sorted(self._judged, key=lambda entry: entry["line"] or np.inf),
            "not_compared": self._skipped,
            "unmatched": self._unmatched,
        }

    def _add_variables(self, namespace: Mapping[str, Any]) -> None:
        r = self._r
        names = python_names(list(r.values), namespace, self._job.names)
        for name, theirs in r.values.items():
            if reason := r.holds_no_data(name):
                self._skip(name, reason)
            elif name not in names:
                self._unmatched["r"].append(name)
            elif isinstance(ours := namespace[names[name]], Handle) and not ours.estimates:
                self._skip(name, "the port keeps it in R")
            else:
                repeat = self._again.values.get(name) if self._again else theirs
                if (check := self._judge(name, ours, theirs, repeat)) is not None:
                    wrong = [x for f in _differences(check) for x in f.quantity.split("$")[1:2]]
                    self._add(name, "variable", names[name], r.line(name, wrong), check)
        self._unmatched["python"] += [
            name
            for name, value in namespace.items()
            if name not in names.values() and name[0] != "_" and not _is_tool(value)
        ]

    def _add_tables(self, ours: Mapping[str, Path]) -> None:
        twins = {name: self._job.names.get(name, name) for name in self._r.files}
        for name, twin in twins.items():
            if not name.lower().endswith(TABLES):
                self._skip(name, "it is not a table")
            elif twin not in ours:
                self._unmatched["r"].append(name)
            elif (check := self._judge_table(name, ours[twin])) is not None:
                writer = self._r.writer(name)
                self._add(name, "table", twin, writer["line"] if writer else None, check)
        self._unmatched["python"] += [
            name for name in ours if name not in twins.values() and name.lower().endswith(TABLES)
        ]

    def _judge_table(self, name: str, ours: Path) -> Comparison | None:
        path = self._r.files[name]
        if ours.read_bytes() == path.read_bytes():
            return Comparison([Finding(name, "identical", 0.0, 0.0)], [])
        try:
            theirs = read_written(path)
            repeat = read_written(self._again.files.get(name, path)) if self._again else theirs
        except InputError:
            self._skip(name, "it is not a table, and not the same byte for byte")
            return None
        try:
            mine = read_written(ours)
        except InputError:
            return Comparison([mismatch(name, "the port's file cannot be read as a table")], [])
        writer = self._r.writer(name)
        fitted = bool(writer and self._r.inexact & set(writer["names"]))
        return self._judge(name, mine, theirs, repeat, fitted)

    def _judge(
        self, name: str, ours: Any, theirs: Any, repeat: Any, fitted: bool = False
    ) -> Comparison | None:
        """The comparison without what varies between two runs of R; None if nothing is left."""
        tolerance, varying = self._job.tolerance, []
        try:
            check = compare({name: ours}, {name: theirs}, tolerance=tolerance, data=self._r.values)
            if repeat is not theirs and not check.ok:
                varying = [
                    f.quantity for f in _differences(compare({name: repeat}, {name: theirs}))
                ]
        except NotComparable as error:
            self._skip(name, str(error).partition(":")[0].replace(f"{name} of", "a value of", 1))
            return None
        if varying and not (isinstance(theirs, pd.DataFrame) and f"{name}$rows" not in varying):
            varying = [name]
        for quantity in varying:
            self._skip(quantity, "it changes from one run of the R script to the next")
        findings = [
            self._as_fitted(_up_to_signs(finding, self._components, tolerance), fitted)
            for finding in check.findings
            if finding.quantity not in varying and name not in varying
        ]
        if not findings and not varying:
            findings = [Finding(name, "identical", 0.0, 0.0)]
        return replace(check, findings=findings) if findings else None

    def _as_fitted(self, finding: Finding, fitted: bool) -> Finding:
        """What comes of an iterative fit has its tolerance, unless another cause can be shown."""
        small = (
            finding.verdict == "different" and finding.tolerance and finding.error <= GLM_TOLERANCE
        )
        fitted = fitted or bool(self._r.inexact & set(re.split(r"[$\[]", finding.quantity)))
        if not (small and fitted) or self._job.tolerance is not None or explain([finding], None):
            return finding
        note = f"within {finding.error:.1g}, as it comes of an iterative fit"
        return replace(finding, verdict="close", tolerance=GLM_TOLERANCE, note=note)

    def _skip(self, name: str, reason: str) -> None:
        self._skipped.append({"name": name, "reason": reason})

    def _add(self, name: str, kind: str, twin: str, line: int | None, check: Comparison) -> None:
        noted = (_differences(check) or [f for f in check.findings if f.note])[:3]
        notes = [f.note if f.quantity == name else f"{f.quantity}: {f.note}" for f in noted]
        hints = [hint.removeprefix(f"{name}: ") for hint in check.hints]
        self._judged.append(
            {
                "name": name,
                "verdict": check.verdict,
                "error": max((f.error for f in check.findings), default=0.0),
                "hint": " ".join(hints) or None,
                "note": "; ".join(notes) or None,
                "kind": kind,
                "line": line,
                "python_name": twin,
            }
        )


def python_names(
    names: list[str], namespace: Mapping[str, Any], given: Mapping[str, str]
) -> dict[str, str]:
    """``a.b`` is ``a_b``, with a trailing ``_`` where that name is taken."""
    found = {name: twin for name, twin in given.items() if name in names and twin in namespace}
    for name in names:
        spelled = re.sub(r"\W|^(?=\d)", "_", unicodedata.normalize("NFKC", name))
        spellings = [
            twin
            for twin in (spelled, f"{spelled}_", f"{spelled}__")
            if twin in namespace and (twin == name or twin not in names)
            if twin not in found.values()
        ]
        data = [twin for twin in spellings if not _is_tool(namespace[twin])]
        if name not in given and spellings:
            found[name] = (data or spellings)[0]
    return found


def _is_tool(value: Any) -> bool:
    tool = isinstance(value, ModuleType | Path) or callable(value)
    return tool or type(value).__name__ in ("RandomStream", "_Feature")


def _differences(check: Comparison) -> list[Finding]:
    return [finding for finding in check.findings if finding.verdict == "different"]


def _components(values: Mapping[str, Any]) -> list[np.ndarray]:
    """Each column of scores and of loadings in the script's principal component analyses."""
    return [
        column
        for fit in values.values()
        if isinstance(fit, RObject) and {"prcomp", "princomp"} & set(fit.classes)
        for part in {"x", "rotation", "scores", "loadings"} & set(fit.keys())
        if fit[part] is not None
        for column in np.asarray(fit[part], float).T
    ]


def _up_to_signs(finding: Finding, components: list[Any], tolerance: float | None) -> Finding:
    if finding.verdict != "different" or not finding.sides or not np.isfinite(finding.error):
        return finding
    ours, theirs = finding.sides
    if {ours.sort, theirs.sort} != {"number"} or theirs.array.ndim > 2:
        return finding
    a, b = (side.array.reshape(len(side.array), -1) for side in finding.sides)
    names = theirs.names[-1] if theirs.array.ndim == 2 else [finding.quantity]
    flipped = np.nansum(a * b, axis=0) < 0
    for at in np.flatnonzero(flipped):
        named = names is not None and _COMPONENT.search(str(names[at]))
        if not (named or any(agree(b[:, at], column) for column in components)):
            return finding
    if flipped.any() and compare(np.where(flipped, -a, a), b, tolerance=tolerance).ok:
        note = "up to the components' signs, which are arbitrary"
        return replace(finding, verdict="close", error=0.0, note=note)
    return finding
