"""The migration's report: the script with a verdict beside each line."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from markupsafe import Markup, escape

import pykit
from pykit.migration.recording import Recording
from pykit.migration.replay import UNSUPPORTED, Step
from pykit.migration.script import NOTEBOOK_SUFFIXES, chunk_code
from pykit.parity.verdicts import VERDICTS
from pykit.report.pages import render_page

if TYPE_CHECKING:
    from pykit.migration.migrate import Migration

_ORDER = (*VERDICTS[:-1], UNSUPPORTED, VERDICTS[-1])
_NOTHING_TO_PORT = re.compile(
    r"[\s{}()]*(#.*)?"
    r"|(\s*(suppress\w+\()?(library|require|set\.seed)\([\w\s.,=\"']*\)\)?;?)+\s*(#.*)?"
)


@dataclass
class Line:
    number: int
    text: str
    is_code: bool
    steps: list[Step] = field(default_factory=list)
    python: list[str] = field(default_factory=list)
    ported: bool = False
    failed: bool = False

    @property
    def verdict(self) -> str | None:
        return max((step.verdict for step in self.steps), key=_ORDER.index, default=None)

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(f"{s.function}: {s.reason}" for s in self.steps if s.reason))[:3]

    @property
    def is_left(self) -> bool:
        return self.is_code and (
            not self.ported or any(s.verdict == UNSUPPORTED for s in self.steps)
        )


def report(migration: Migration) -> str:
    recording, steps = migration.recording, migration.steps
    listings = _listings(recording)
    for step in steps:
        site = step.call.site
        lines = listings[site.file]
        lines[site.line - 1].steps.append(step)
        for line in lines[site.line - 1 : site.last_line]:
            line.ported |= step.verdict != UNSUPPORTED
    for statement in migration.program.statements:
        site = statement.steps[0].call.site
        listings[site.file][site.line - 1].python.append(statement.code)
    if (failure := recording.failure) and failure.line:
        for line in listings[failure.file][failure.line - 1 : failure.line]:
            line.failed = True

    timed = [step for step in steps if step.seconds is not None]
    return render_page(
        Path(__file__).with_name("report.html"),
        migration=migration,
        name=Path(recording.script).name,
        listings=[
            (Path(file).name, lines, _spans([line.number for line in lines if line.is_left]))
            for file, lines in listings.items()
        ],
        checked=len(timed),
        r_seconds=sum(step.call.seconds for step in timed),
        python_seconds=sum(step.seconds or 0 for step in timed),
        first_different=next((step for step in steps if step.verdict == "different"), None),
        findings=_findings,
        with_code=_with_code,
        timings=_timings(migration.to_frame()),
        versions={"pykit": pykit.__version__, **recording.versions},
    )


def _listings(recording: Recording) -> dict[str, list[Line]]:
    listings = {}
    for file, texts in recording.sources.items():
        code = chunk_code(texts) if file.lower().endswith(NOTEBOOK_SUFFIXES) else texts
        listings[file] = [
            Line(number, text, is_code=not _NOTHING_TO_PORT.fullmatch(ran))
            for number, (text, ran) in enumerate(zip(texts, code, strict=True), start=1)
            if text or number < len(texts)
        ]
    return listings


def _spans(numbers: list[int]) -> str:
    starts = [n for n in numbers if n - 1 not in numbers]
    ends = [n for n in numbers if n + 1 not in numbers]
    return ", ".join(f"{a}" if a == b else f"{a}–{b}" for a, b in zip(starts, ends, strict=True))


def _with_code(message: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def _findings(step: Step) -> pd.DataFrame:
    return pd.DataFrame([vars(finding) for finding in step.findings])


def _timings(calls: pd.DataFrame) -> pd.DataFrame:
    places = calls[calls["verdict"] != UNSUPPORTED].groupby(
        ["file", "line", "function"], sort=False
    )
    table = places.agg(
        calls=("verdict", "size"),
        error=("error", "max"),
        r=("r_seconds", "sum"),
        python=("python_seconds", "sum"),
    ).reset_index()
    table[["r", "python"]] = table[["r", "python"]].astype(float) * 1000
    return table.rename(columns={"error": "largest error", "r": "R, ms", "python": "Python, ms"})
