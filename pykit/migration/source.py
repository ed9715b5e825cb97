"""The text of analysis.py and test_analysis.py."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from pykit.core.errors import EngineError
from pykit.migration.inputs import describe
from pykit.migration.names import comment, literal
from pykit.migration.program import Program, Statement
from pykit.migration.recording import Call, Recording
from pykit.migration.replay import UNSUPPORTED, Step

DATA, RECORDED = "data", "recorded"


def analysis_source(recording: Recording, steps: Sequence[Step], program: Program) -> str:
    lines = [
        '"""Python for the calls in an R script that pykit has a twin for.',
        "",
        "Labels and row numbers count from 0, so R's are these plus one.",
        '"""',
        "",
    ]
    uses_files = any(item.in_file for item in program.prepared.values())
    if uses_files:
        lines += ["from pathlib import Path", ""]
    if any("np." in step.term.template for step in steps if step.term):
        lines.append("import numpy as np")
    if program.statements:
        lines += ["import pykit as pk", ""]
    lines += comment(f"Ported from {Path(recording.script).name}.")
    for remark in [*filter(None, [recording.failure]), *recording.remarks]:
        lines += comment(str(remark))
    if not steps:
        lines += comment("It made no call that pykit has a twin for.")

    if program.prepared:
        lines += ["", "# STILL TO PORT: R prepared these inputs by other means."]
    if uses_files:
        lines.append(f"inputs = pk.SavedInputs(Path(__file__).parent / {DATA!r})")
    for name, item in program.prepared.items():
        if item.in_file:
            lines += comment(f"{item.origin} ({describe(item.value)})")
        lines.append(f"{name} = {f'inputs[{name!r}]' if item.in_file else literal(item.value)}")

    for step in {s.call.site: s for s in steps if s.verdict == UNSUPPORTED}.values():
        lines += ["", *comment(f"NOT PORTED, {_origin(step.call, recording)}")]
        lines += comment(f"Reason: {step.reason}.")
    for statement in program.statements:
        lines += ["", *_notes(statement, recording), statement.code]
    return _formatted(lines)


def test_source(recording: Recording, program: Program) -> str:
    lines = [
        '"""The results of analysis.py against those recorded in R. Needs no R."""',
        "",
        "from pathlib import Path",
        "",
        "import pykit as pk",
        "",
        "import analysis",
        "",
        f"RECORDED = pk.RecordedResults(Path(__file__).parent / {RECORDED!r})",
    ]
    for statement in program.statements:
        name = statement.name
        gap = max(step.expected.gap() for step in statement.steps if step.expected)
        lines += ["", "", f"def test_{name}():", *_notes(statement, recording, indent="    ")]
        if gap:
            stated = f"This asserts the right value. R's is off by {gap:.3g} of the peak."
            lines += comment(stated, indent="    ")
        option = f", r_gap={literal(float(f'{gap:.6g}'))}" if gap else ""
        lines.append(f"    RECORDED.assert_agrees({name!r}, analysis.{name}{option})")
    return _formatted(lines)


def _origin(call: Call, recording: Recording) -> str:
    site = call.site
    file = "R" if site.file == recording.script else Path(site.file).name
    return f"{file} line {site.line}: {site.text or call.function}"


def _notes(statement: Statement, recording: Recording, indent: str = "") -> list[str]:
    count = len(statement.steps)
    origin = _origin(statement.steps[0].call, recording)
    notes = comment(f"{count} calls, {origin}" if count > 1 else origin, indent=indent)
    for verdict, label in (("different", "DIFFERS FROM R"), ("known-defect", "Known defect in R")):
        if step := next((s for s in statement.steps if s.verdict == verdict), None):
            notes += comment(f"{label}: {step.reason}.", indent=indent, most_lines=6)
    return notes


def _formatted(lines: list[str]) -> str:
    # -P keeps a ruff.py in the working folder from standing in for the formatter.
    done = subprocess.run(
        [sys.executable, "-P", "-m", "ruff", "format", "--isolated", "--no-cache", "-"],
        input="\n".join(lines) + "\n",
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise EngineError(f"the generated code could not be formatted: {done.stderr.strip()}")
    return done.stdout
