"""Migrating an R script: record it, replay it natively, write the Python."""

from __future__ import annotations

import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

import pykit
from pykit.core.arguments import positive
from pykit.core.errors import InputError
from pykit.core.result import Printable
from pykit.migration.inputs import save_inputs
from pykit.migration.program import Program
from pykit.migration.recorded import save_recorded
from pykit.migration.recording import Recording
from pykit.migration.replay import UNSUPPORTED, Step, replay
from pykit.migration.runner import OUTPUT, PLOTS, record
from pykit.migration.source import DATA, RECORDED, analysis_source, test_source
from pykit.migration.table import TWINS
from pykit.parity.verdicts import worst
from pykit.report.folders import result_folder
from pykit.report.writers import write_json

NOT_CHECKED = "not-checked"
FILES = ("analysis.py", "test_analysis.py", "report.html", "summary.json", OUTPUT)


@dataclass(frozen=True, eq=False, repr=False)
class Migration(Printable):
    """A script's recorded calls, each with its verdict, and the Python for them.

    Attributes
    ----------
    steps : list of Step
        The calls in the order in which they ended, each with its `function`, `verdict`,
        `reason` and native `result`.
    """

    recording: Recording
    steps: list[Step]
    program: Program
    _scratch: tempfile.TemporaryDirectory[str]

    @property
    def verdict(self) -> str:
        """The least favourable verdict of the supported calls, or "not-checked" if none."""
        verdicts = [step.verdict for step in self.steps if step.verdict != UNSUPPORTED]
        return worst(verdicts) if verdicts else NOT_CHECKED

    @property
    def failure(self) -> str | None:
        """R's error and its line, if the script did not reach its end."""
        return str(self.recording.failure) if self.recording.failure else None

    @property
    def ok(self) -> bool:
        """The script ran to its end, something was checked, and nothing differs."""
        return self.verdict not in ("different", NOT_CHECKED) and not self.failure

    @cached_property
    def code(self) -> str:
        """The text of analysis.py."""
        return analysis_source(self.recording, self.steps, self.program)

    def conclusion(self) -> str:
        counts = Counter(step.verdict for step in self.steps)
        checked = len(self.steps) - counts[UNSUPPORTED]
        if not self.steps:
            return "Nothing was checked: the script made no call that pykit has a twin for."
        if not checked:
            return "Nothing was checked: every recorded call is unsupported."
        if counts["different"]:
            answer = f"Python differs from R in {counts['different']} of {checked} checked calls"
        else:
            agreeing = checked - counts["known-defect"]
            answer = f"Python gets R's numbers in {agreeing} of {checked} checked calls"
        if counts["known-defect"]:
            answer += f"; in {counts['known-defect']}, R's result is a known defect"
        unsupported = f"; {counts[UNSUPPORTED]} more unsupported" if counts[UNSUPPORTED] else ""
        return f"{answer}{unsupported}."

    def headline(self) -> str:
        failure = [self.failure] if self.failure else []
        return "\n".join([self.conclusion(), *failure, *self.recording.remarks])

    def to_frame(self) -> pd.DataFrame:
        """A row for each call, with its largest error and both timings in seconds."""
        columns = "function file line verdict error r_seconds python_seconds reason"
        rows = [
            (
                step.function,
                Path(step.call.site.file).name,
                step.call.site.line,
                step.verdict,
                max((finding.error for finding in step.findings), default=None),
                step.call.seconds,
                step.seconds,
                step.reason,
            )
            for step in self.steps
        ]
        return pd.DataFrame(rows, columns=columns.split())

    def summary(self) -> pd.DataFrame | None:
        if not self.steps:
            return None
        places = self.to_frame().groupby(["file", "line", "function", "verdict"], sort=False)
        table = places.size().reset_index(name="calls")
        return table if table["file"].nunique() > 1 else table.drop(columns="file")

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write analysis.py, its tests, their data, the report and the summary to `folder`."""
        from pykit.migration.report import report

        scratch, statements = Path(self._scratch.name), self.program.statements
        with result_folder(folder) as staging:
            texts = {"analysis.py": self.code, "report.html": report(self)}
            if statements:
                texts["test_analysis.py"] = test_source(self.recording, self.program)
                expected = {s.name: [e for t in s.steps if (e := t.expected)] for s in statements}
                save_recorded(expected, self.recording.versions, staging / RECORDED)
            for name, text in texts.items():
                (staging / name).write_text(text, encoding="utf-8")
            if inputs := {n: p.value for n, p in self.program.prepared.items() if p.in_file}:
                save_inputs(inputs, staging / DATA)
            write_json(self._summary_json(), staging / "summary.json")
            shutil.copy(scratch / OUTPUT, staging)
            if (scratch / PLOTS).exists():
                shutil.copytree(scratch / PLOTS, staging / PLOTS)
        return Path(folder)

    def _summary_json(self) -> dict[str, Any]:
        calls = self.to_frame().to_dict("records")
        return {
            "format": 1,
            "script": Path(self.recording.script).name,
            "verdict": self.verdict,
            "failure": self.failure,
            "remarks": self.recording.remarks,
            "calls": calls,
            "unsupported": [call for call in calls if call["verdict"] == UNSUPPORTED],
            "versions": {"pykit": pykit.__version__, **self.recording.versions},
        }


def migrate(
    script: str | PathLike[str],
    *,
    args: Sequence[str | PathLike[str]] = (),
    rscript: str | PathLike[str] | None = None,
    workdir: str | PathLike[str] | None = None,
    timeout: float | None = None,
    encoding: str | None = None,
) -> Migration:
    """Run an R script, replay the calls that pykit has twins for, and write them as Python.

    The script runs with your rights, as it would under Rscript. If it fails, the result holds
    the calls before the failure, and R's error as `failure`.

    Parameters
    ----------
    script : path
        An ``.R`` file, or an ``.Rmd`` or ``.qmd`` notebook.
    args : sequence of str
        The script's command-line arguments.
    rscript : path, optional
        Your own Rscript, with your packages. By default, the R of ``pykit setup``.
    workdir : path, optional
        Where it runs. By default, the script's folder.
    timeout : float, optional
        Seconds after which the script is stopped.
    encoding : str, optional
        The script's encoding, where it is not UTF-8.

    Examples
    --------
    >>> import pykit as pk
    >>> _ = Path("flowers.R").write_text("set.seed(1); fit <- kmeans(iris[1:4], 3)")
    >>> migration = pk.migrate("flowers.R")
    >>> migration.ok, migration.steps[0].result.sizes
    (True, array([62, 38, 50]))
    >>> _ = migration.save("ported")
    """
    path = Path(script).expanduser().absolute()
    if not path.is_file():
        raise InputError(f"there is no script at {script}")
    folder = Path(workdir).expanduser() if workdir else path.parent
    if not folder.is_dir():
        raise InputError(f"workdir must be a folder, got {workdir}")
    if isinstance(args, str):
        raise InputError(f"args must be a list of arguments, such as [{args!r}]")
    scratch = tempfile.TemporaryDirectory(prefix="pykit-migrate-")
    recording = record(
        path,
        Path(scratch.name),
        TWINS,
        args=[fspath(arg) if isinstance(arg, PathLike) else str(arg) for arg in args],
        rscript=fspath(rscript) if rscript else None,
        workdir=folder,
        timeout=None if timeout is None else positive("timeout", timeout),
        encoding=encoding,
    )
    steps = replay(recording.calls)
    return Migration(recording, steps, Program(steps), scratch)
