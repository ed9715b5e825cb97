"""A ported script."""

from __future__ import annotations

import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

import pykit
from pykit.bridge.environment import install_command
from pykit.core.result import Printable
from pykit.migration.piece import DROPPED, NEVER_CALLED, NOT_CHECKED, PYTHON, R, Step
from pykit.migration.record.recording import MESSAGES, OUTPUT, Recording
from pykit.parity.verdicts import worst
from pykit.report.folders import result_folder
from pykit.report.writers import write_json

FILES = ("analysis.py", "test_analysis.py", "report.html", "summary.json", "r-output.txt")
_SUMMARY_FORMAT = 2


@dataclass(frozen=True, eq=False, repr=False)
class Migration(Printable):
    """A script's statements, each with its state and verdict, and the Python for them.

    Attributes
    ----------
    steps : list of Step
        The top-level statements in order, each with its `line`, `state`, `verdict`, `reason`,
        and its code as `r` and `python`.
    """

    steps: list[Step]
    recording: Recording
    rscript: str | None
    _port: Path
    _scratch: tempfile.TemporaryDirectory[str]

    @property
    def verdict(self) -> str:
        """The least favourable verdict, or "not-checked" if no Python statement has one."""
        judged = [step for step in self.steps if step.verdict != NOT_CHECKED]
        verdict = worst(step.verdict for step in judged)
        if any(step.state == PYTHON or step.verdict == "different" for step in judged):
            return verdict
        return NOT_CHECKED

    @property
    def failure(self) -> str | None:
        """R's error and its line, if the script did not reach its end."""
        return self.recording.failure

    @property
    def ok(self) -> bool:
        """The script ran to its end, something was checked, and nothing differs."""
        return self.verdict not in ("different", NOT_CHECKED) and not self.failure

    @property
    def share(self) -> float:
        """The statements in Python, as a share of those in Python or R."""
        counts = Counter(step.state for step in self.steps)
        return counts[PYTHON] / max(counts[PYTHON] + counts[R], 1)

    @property
    def needs_r(self) -> bool:
        return any(step.state == R for step in self.steps)

    @property
    def code(self) -> str:
        """The text of analysis.py."""
        return (self._port / "analysis.py").read_text(encoding="utf-8")

    def conclusion(self) -> str:
        steps = [
            step for step in self.steps if step.state != DROPPED or step.reason == NEVER_CALLED
        ]
        if not steps:
            return "The script has no statement to port."
        verdicts = Counter(step.verdict for step in steps if step.state == PYTHON)
        defects, unchecked = verdicts["known-defect"], verdicts[NOT_CHECKED]
        agreeing = verdicts.total() - defects - unchecked - verdicts["different"]
        counted = {
            "are Python and avoid a known defect of R's": defects,
            "are Python but could not be checked": unchecked,
            "still run in R": sum(step.state == R for step in steps),
            "are never called and kept only as R in comments": sum(
                s.state == DROPPED for s in steps
            ),
            "do not give the recorded results": sum(s.verdict == "different" for s in steps),
        }
        whole = f"{len(steps)} statement{'s' * (len(steps) != 1)}"
        first = "is Python and gives" if agreeing == 1 else "are Python and give"
        parts = [f"{agreeing} of {whole} {first} R's results"]
        parts += [f"{n} {_singular(what) if n == 1 else what}" for what, n in counted.items() if n]
        return "; ".join(parts) + "."

    def missing_packages(self) -> str | None:
        """What the script asks for and this R lacks, with the command that adds it all."""
        return advice_on_packages(self.recording.missing_packages, self.rscript)

    def headline(self) -> str:
        return "\n".join(filter(None, [self.failure, self.missing_packages(), self.conclusion()]))

    def to_frame(self) -> pd.DataFrame:
        """A row for each statement, with its largest error and both timings in seconds."""
        columns = "function file line state verdict error r_seconds python_seconds reason fault"
        return pd.DataFrame(map(vars, self.steps), columns=columns.split())

    def summary(self) -> pd.DataFrame | None:
        """The statements that are still R, with the reason."""
        table = self.to_frame().query("state == 'r' or verdict == 'different'")
        table = table.assign(reason=[reason.partition("\n")[0] for reason in table["reason"]])
        several = len({step.file for step in self.steps}) > 1
        return table[["file"] * several + ["line", "reason"]] if len(table) else None

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write analysis.py, its tests, their data, the report and the summary to `folder`."""
        with result_folder(folder, command="migrate", inputs=[self.recording.script]) as staging:
            self.write_into(staging)
        return Path(folder)

    def write_into(self, folder: Path) -> None:
        """`save`, without its care for what is in the folder already."""
        from pykit.migration.write.report import write_report

        recording = self.recording
        shutil.copytree(self._port, folder, dirs_exist_ok=True)
        with (folder / "r-output.txt").open("wb") as output:
            for name in (OUTPUT, MESSAGES):
                with (recording.folder / name).open("rb") as part:
                    shutil.copyfileobj(part, output)
        write_json(self._summary_json(), folder / "summary.json")
        write_report(
            self.steps,
            folder,
            name=Path(recording.script).name,
            conclusion=self.conclusion(),
            failure=self.failure,
            missing=self.missing_packages(),
            r_version=recording.versions.get("R"),
        )

    def _summary_json(self) -> dict[str, Any]:
        statements = self.to_frame().to_dict("records")
        calls = [
            one | {"verdict": "unsupported"} if one["state"] == R else one
            for one in statements
            if one["state"] != DROPPED and one["function"]
        ]
        return {
            "format": _SUMMARY_FORMAT,
            "script": Path(self.recording.script).name,
            "headline": self.conclusion(),
            "verdict": self.verdict,
            "failure": self.failure,
            "share": self.share,
            "needs_r": self.needs_r,
            "missing_packages": self.recording.missing_packages,
            "statements": statements,
            "calls": calls,
            "unsupported": [call for call in calls if call["state"] == R],
            "versions": {"pykit": pykit.__version__, **self.recording.versions},
        }


def advice_on_packages(missing: list[str], rscript: str | None) -> str | None:
    if not missing:
        return None
    command = install_command(missing, private=not rscript)
    return f"R lacks {', '.join(missing)}. Add {'them' if missing[1:] else 'it'} with `{command}`."


def _singular(phrase: str) -> str:
    for plural, singular in {"are": "is", "avoid": "avoids", "run": "runs", "do": "does"}.items():
        phrase = " ".join(singular if word == plural else word for word in phrase.split())
    return phrase
