"""Judging what a port's statement did against what R did at that statement."""

from __future__ import annotations

import contextlib
import re
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pykit.base.crossing import data_of
from pykit.base.graphics.book import Layout
from pykit.base.models.formulas.notation import parse
from pykit.base.vectors.classes import Classed
from pykit.base.vectors.time_series import is_ts
from pykit.bridge.values import RObject, RValue, to_python
from pykit.bridge.values.tree import CODE
from pykit.core.errors import InputError
from pykit.io.tables import read_table
from pykit.migration.prove.drawing.judge import judge_drawing
from pykit.migration.prove.judge.sketches import is_sketch, sketch
from pykit.migration.prove.judge.sums import Cancelled
from pykit.migration.prove.judge.texts import judge_text, visible_length
from pykit.migration.prove.judge.watching import NO_VALUE, Seen, Watcher
from pykit.migration.record.recording import Effects, read_recorded
from pykit.migration.translate.names import STREAM
from pykit.parity.compare import compare
from pykit.parity.findings import Finding, mismatch
from pykit.parity.values import NotComparable
from pykit.parity.verdicts import worst

PICTURES = (".png", ".pdf", ".jpg", ".jpeg", ".svg", ".tif", ".tiff", ".bmp", ".eps", ".ps", ".gif")
_TEXT_TABLES = (".csv", ".tsv", ".tab")
_PACKED_TABLES = (".xlsx", ".rds", ".parquet", ".sav", ".dta", ".gz", ".rda", ".rdata")
# spatstat counts its simulations aloud.
_PROGRESS = re.compile(
    r"Generating (\d+) simulat(?:ed patterns \.\.\..*?\b\1\.\n+|.*?\nDone\.\n)", re.DOTALL
)
_NOTE_LENGTH = 300


@dataclass(frozen=True)
class Judge:
    """`path` gives the file of a recorded value's number, and `names` a variable's Python name."""

    watcher: Watcher
    path: Callable[[int], Path]
    names: Callable[[str], str]

    def findings(self, seen: Seen, expected: Effects, *, in_r: bool) -> list[Finding]:
        if seen.error:
            return [mismatch("running", seen.error)]
        found = [f for pair in expected.assigned.items() for f in self._variable(*pair, in_r)]
        found += [f for pair in expected.written.items() for f in self._file(*pair, in_r)]
        if expected.stream:
            stream = self.watcher.namespace.get(STREAM)
            same = stream is not None and stream.state == expected.stream
            found.append(_exact("the random stream", same, "it is not where R's is"))
        if in_r:
            ours = self._own_paths("".join(text for text, _ in seen.printed))
            if not expected.cut_short:
                found.append(judge_text("the output", ours, expected.printed, any_layout=True))
            return found
        marks = None if expected.marks is None else read_recorded(self.path(expected.marks))
        return [*found, *self._output(seen, expected), *judge_drawing(seen.drawn, marks)]

    def _variable(self, name: str, number: int, in_r: bool) -> list[Finding]:
        theirs = read_recorded(self.path(number))
        if theirs.type in CODE:  # a function or a formula is judged where it is used
            return []
        if self.names(name) not in self.watcher.namespace:
            return [mismatch(name, "Python has no such variable")]
        if theirs.type == "list" and isinstance(self.watcher.namespace[self.names(name)], Layout):
            return []  # graphical settings, saved to be restored
        if theirs.type == "expression" and not in_r:
            return []  # a label, written as plain text
        return self._value(name, self.watcher.namespace[self.names(name)], theirs, in_r)

    def _value(self, name: str, ours: Any, recorded: RValue, in_r: bool) -> list[Finding]:
        if isinstance(ours, Cancelled):
            as_it_is = self._value(name, ours.total, recorded, in_r)
            if verdict_of(as_it_is)[0] != "different":
                return as_it_is
            excused = self._value(name, ours.beside(to_python(recorded)), recorded, in_r)
            return [*excused, Finding(name, "close", 0.0, 0.0)]
        if isinstance(ours, str):
            ours = self._own_paths(ours)
            if "formula" in recorded.classes:  # R lays it out anew
                with contextlib.suppress(InputError):
                    ours = str(parse(ours))
        if is_sketch(recorded):
            ours = sketch(ours)
        theirs = to_python(recorded)
        if is_ts(ours) and recorded.classes == ("ts",):
            ours, theirs = (
                {"values": x.to_numpy(), "times": x.index} for x in (ours, data_of(recorded))
            )
        if isinstance(ours, Classed) and ours.classes != recorded.classes:
            return [mismatch(name, "its classes are not R's")]
        ours, theirs = _without_functions(ours, theirs)
        if in_r and isinstance(ours, RObject):
            if not recorded.printed:
                return []
            return [
                judge_text(name, self._own_paths(repr(ours)), recorded.printed, any_layout=True)
            ]
        if isinstance(ours, str) and isinstance(theirs, str) and ours.strip() == ours != theirs:
            found = judge_text(name, ours, theirs)
            return [found if found.verdict != "identical" else mismatch(name, "the blanks differ")]
        try:
            with warnings.catch_warnings(action="ignore"):
                return compare({name: ours}, {name: theirs}, same_order=True).findings
        except NotComparable as error:
            return [] if in_r else [mismatch(name, str(error).partition(":")[0])]

    def _output(self, seen: Seen, expected: Effects) -> Iterator[Finding]:
        """Text must be R's text. A printed value must be R's value, in any layout."""
        ours = [(self._own_paths(text), value) for text, value in seen.printed if value is not None]
        ours.reverse()
        before = ""
        for text, number in zip(expected.texts, expected.shown, strict=False):
            before += _PROGRESS.sub("", text)
            if (theirs := read_recorded(self.path(number))).type == "NULL":
                continue
            taken, needed = [], visible_length(before)
            while ours and (needed > 0 or _is_blank(*ours[-1], theirs)):
                needed -= visible_length(ours[-1][0])
                taken.append(ours.pop()[0])
            yield judge_text("the output", "".join(taken), before)
            if not ours or ours[-1][1] is NO_VALUE:
                yield mismatch("the output", "R printed a value that Python did not")
                return
            yield from self._value("the printed value", ours.pop()[1], theirs, False)
            before = ""
        before += _PROGRESS.sub("", expected.texts[-1])
        mine, yours = "".join(text for text, _ in reversed(ours)), before
        if expected.cut_short:
            lines = 0 if expected.shown else min(mine.count("\n"), yours.count("\n"))
            mine, yours = ("\n".join(text.split("\n")[:lines]) for text in (mine, yours))
        yield judge_text("the output", mine, yours)

    def _file(self, path: str, number: int, in_r: bool) -> list[Finding]:
        ours, theirs = self.watcher.surroundings.place(path), self.path(number)
        name, ending = ours.name, ours.suffix.lower()
        # A device may write its file early or late, and R's own files are R's.
        if ending in PICTURES or (in_r and ending not in _TEXT_TABLES):
            return []
        if not ours.is_file():
            return [mismatch(name, "R wrote this file and Python did not")]
        if ours.read_bytes() == theirs.read_bytes():
            return [Finding(name, "identical", 0.0, 0.0)]
        if ending not in _PACKED_TABLES:
            texts = (p.read_text(encoding="utf-8", errors="replace") for p in (ours, theirs))
            found = judge_text(name, *texts)
            if found.verdict != "different" or ending not in _TEXT_TABLES:
                return [found]
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            try:
                tables = [
                    read_table(p) for p in (ours, shutil.copyfile(theirs, Path(folder, name)))
                ]
            except InputError as error:
                return [mismatch(name, f"it cannot be read as a table: {error}")]
        return compare({name: tables[0]}, {name: tables[1]}, same_order=True).findings

    def _own_paths(self, text: str) -> str:
        return text.replace(str(self.watcher.surroundings.root), "")


def _without_functions(ours: Any, theirs: Any) -> tuple[Any, Any]:
    """Two lists with a mere mark for each function, which is judged where it is used."""
    if type(ours) is type(theirs) is list and len(ours) == len(theirs) and any(map(callable, ours)):
        in_r = [isinstance(part, RObject) and part.value.type in CODE for part in theirs]
        return (
            ["function" if callable(part) else part for part in ours],
            ["function" if is_code else part for part, is_code in zip(theirs, in_r, strict=True)],
        )
    if type(ours) is type(theirs) is dict and list(ours) == list(theirs):
        sides = _without_functions(list(ours.values()), list(theirs.values()))
        return dict(zip(ours, sides[0], strict=True)), dict(zip(ours, sides[1], strict=True))
    return ours, theirs


def _is_blank(text: str, value: Any, awaited: RValue) -> bool:
    could_be_awaited = (
        value is not NO_VALUE
        and awaited.type == "character"
        and not any((item or "").strip() for item in awaited.values)
    )
    return (
        not text.strip() and (value is NO_VALUE or isinstance(value, str)) and not could_be_awaited
    )


def _exact(name: str, same: bool, note: str) -> Finding:
    return Finding(name, "identical", 0.0, 0.0) if same else mismatch(name, note)


def verdict_of(findings: list[Finding]) -> tuple[str, str]:
    """The verdict on a statement, and a note of what differs or is excused."""
    verdict = worst(finding.verdict for finding in findings) if findings else "identical"
    noted = [f for f in findings if f.verdict == verdict and f.note and verdict != "close"]
    notes = "; ".join(
        f.note if f.quantity == "running" else f"{f.quantity}: {f.note}" for f in noted[:2]
    )
    return verdict, notes[:_NOTE_LENGTH]


def merged(effects: list[Effects]) -> Effects:
    """What several statements did together."""
    whole = effects[0]
    for one in effects[1:]:
        whole = replace(
            whole,
            assigned=whole.assigned | one.assigned,
            written=whole.written | one.written,
            shown=whole.shown + one.shown,
            texts=[*whole.texts[:-1], whole.texts[-1] + one.texts[0], *one.texts[1:]],
            printed=whole.printed + one.printed,
            cut_short=whole.cut_short or one.cut_short,
            marks=one.marks or whole.marks,
            stream=one.stream or whole.stream,
        )
    return whole
