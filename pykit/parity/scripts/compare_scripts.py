"""Judging a whole port against its R script."""

from __future__ import annotations

import json
import os
import pickle
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

import pykit
from pykit.core.arguments import positive
from pykit.core.errors import InputError
from pykit.core.options import option
from pykit.core.result import Printable
from pykit.parity.scripts.notebook import NOTEBOOK_SUFFIXES
from pykit.parity.scripts.r_side import Job, RRun, ScriptFailed, find_r, run_r
from pykit.parity.scripts.running import Copies, run
from pykit.parity.verdicts import worst
from pykit.report.folders import result_folder
from pykit.report.pages import render_page
from pykit.report.writers import write_json

FILES = ("summary.json", "report.html")


@dataclass(eq=False, repr=False)
class ScriptComparison(Printable):
    """How a port's variables and tables compare with the R script's, in that script's order."""

    script: Path
    port: Path
    failure: str | None = None
    variables: list[dict[str, Any]] = field(default_factory=list)
    not_compared: list[dict[str, str]] = field(default_factory=list)
    unmatched: dict[str, list[str]] = field(default_factory=lambda: {"r": [], "python": []})
    remarks: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=lambda: {"pykit": pykit.__version__})
    outputs: dict[str, str] = field(default_factory=dict)

    @property
    def verdict(self) -> str | None:
        """The least favourable verdict; None if there is a `failure`."""
        return None if self.failure else worst(entry["verdict"] for entry in self.variables)

    @property
    def ok(self) -> bool:
        return self.verdict not in (None, "different")

    @property
    def differences(self) -> list[dict[str, Any]]:
        return [entry for entry in self.variables if entry["verdict"] == "different"]

    def __bool__(self) -> bool:
        return self.ok

    def headline(self) -> str:
        counts = f"{len(self.differences)} of {len(self.variables)} differ"
        outcome = f"{self.verdict} ({counts})" if self.verdict else "not judged"
        lines = [f"{self.port.name} against {self.script.name}: {outcome}"]
        for first in self.differences[:1]:
            where = f" (line {first['line']} of {self.script.name})" if first["line"] else ""
            lines.append(f"First difference: {first['name']}{where}: {first['note']}")
            lines += [f"Hint: {first['hint']}"] if first["hint"] else []
        for side, title in (("r", "Only in R"), ("python", "Only in Python")):
            lines += [f"{title}: {', '.join(self.unmatched[side])}"] if self.unmatched[side] else []
        reasons: dict[str, list[str]] = {}
        for entry in self.not_compared:
            reasons.setdefault(entry["reason"], []).append(entry["name"])
        lines += [f"Not compared: {', '.join(names)} ({why})" for why, names in reasons.items()]
        return "\n".join([*lines, *self.remarks])

    def to_frame(self) -> pd.DataFrame:
        columns = ["line", "name", "python_name", "verdict", "note", "hint"]
        return pd.DataFrame(self.variables, columns=columns).astype({"line": "Int64"})

    def summary(self) -> pd.DataFrame | None:
        return self.to_frame()[["line", "name", "verdict"]] if self.variables else None

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write summary.json and report.html."""
        first = self.differences[0]["name"] if self.differences else None
        summary = {"command": "compare", "verdict": self.verdict, "first_difference": first}
        summary |= {name: value for name, value in vars(self).items() if name != "outputs"}
        summary |= {"script": self.script.name, "port": self.port.name}
        page = render_page(Path(__file__).with_name("report.html"), result=self)
        with result_folder(folder, command="compare", inputs=[self.script, self.port]) as staging:
            write_json(summary, staging / "summary.json")
            (staging / "report.html").write_text(page, encoding="utf-8")


def compare_scripts(
    script: str | os.PathLike[str],
    port: str | os.PathLike[str],
    *,
    names: Mapping[str, str] | None = None,
    args: Sequence[str] = (),
    tolerance: float | None = None,
    rscript: str | None = None,
    workdir: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
) -> ScriptComparison:
    """Run an R script and its Python port, and judge the variables and tables of the same name.

    Parameters
    ----------
    script, port : path
        Both run with your rights, each in a scratch copy of the working folder. The R script,
        which may be a notebook, can run again if it has no seed or reads the clock.
    names : dict, optional
        The port's name for an R variable or table, where ``a.b`` is not simply ``a_b``.
    args : sequence of str
        The arguments of both scripts.
    tolerance : float, optional
        As for `compare`.
    rscript : path, optional
        The Rscript to run in, with its packages. By default pykit's own R.
    workdir : path, optional
        The working folder. By default the R script's.
    timeout : float, optional
        The seconds that each script may take.

    Returns
    -------
    ScriptComparison
        Its `failure` says so if a script failed or nothing could be compared.

    Notes
    -----
    The variables of the port's ``main()`` count too. Functions, plots and loop counters are not
    compared, nor are row numbers in a written table or the signs of principal components. What is
    computed from an iterative fit, such as ``glm``, ``lmer`` or ``optim``, may differ by 1e-3 and
    gets a note, unless `tolerance` is given.

    If the R script has no seed and the port draws from one `RandomStream`, R runs again from that
    stream's first state. Otherwise, after a difference, a script that has no seed or reads the
    clock runs again, and what changes is not compared.

    The saved summary.json has `verdict` (null on a failure), `variables` with each one's `name`,
    `verdict`, `error`, `hint`, `note` and `line`, and the lists `unmatched` and `not_compared`.

    Examples
    --------
    >>> import pykit as pk
    >>> _ = Path("a.R").write_text("x <- sd(c(1, 3))")
    >>> _ = Path("a.py").write_text("x = 2**0.5")
    >>> pk.compare_scripts("a.R", "a.py").ok
    True
    """
    result = ScriptComparison(_existing(script, ".r", *NOTEBOOK_SUFFIXES), _existing(port, ".py"))
    folder = Path(workdir).expanduser().resolve() if workdir else result.script.parent
    if not folder.is_dir():
        raise InputError(f"{option('workdir')} must be a folder; {workdir} is not one")
    program, variables = find_r(rscript)
    with tempfile.TemporaryDirectory(prefix="pykit-compare-") as scratch:
        job = Job(
            result.script,
            result.port,
            folder,
            Path(scratch).resolve(),
            list(args),
            dict(names or {}),
            tolerance and positive("tolerance", tolerance),
            timeout if timeout is None else positive("timeout", timeout),
            program if rscript else None,
        )
        try:
            r = run_r(job, (program, variables))
        except ScriptFailed as failed:
            result.failure, result.outputs[job.script.name] = failed.args
            return result
        result.versions["R"], result.outputs[job.script.name] = r.facts["version"], r.output
        judged, result.outputs[job.port.name] = _run_port(job, r)
        result.failure = judged.get("failure")
        if not result.failure:
            _conclude(result, judged, r, job.names)
    return result


def _existing(path: str | os.PathLike[str], *suffixes: str) -> Path:
    found = Path(path).expanduser().resolve()
    if not found.is_file():
        raise InputError(f"there is no file {path}")
    if found.suffix.lower() not in suffixes:
        raise InputError(f"give an .R, .Rmd or .qmd script and then a .py script; got {found.name}")
    return found


def _run_port(job: Job, r: RRun) -> tuple[dict[str, Any], str]:
    """What `port.judge_port` found, and what the port printed."""
    copies = Copies(job.scratch / "python", job.scratch)
    copies.add_for(job.port, job.folder)
    if not job.folder.is_relative_to(job.port.parent):
        copies.add(job.port.parent)
    # The ports of a project share modules in the folder above their own.
    imported = re.findall(rb"^from (\w+) import", job.port.read_bytes(), re.MULTILINE)
    above = (job.port.parent.parent / f"{name.decode()}.py" for name in imported)
    for module in (*job.port.parent.glob("*.py"), *filter(Path.is_file, above)):
        copies.add(module)
    given, ran, report = (job.scratch / name for name in ("job", "ran", "judged.json"))
    given.write_bytes(pickle.dumps((job, r, copies)))
    command: list[str | Path] = [sys.executable, "-P", "-m", "pykit.parity.scripts.port", given]
    variables, folder = {**os.environ, "MPLBACKEND": "Agg"}, copies.place(job.folder)
    ending = run(command, folder, variables, job.scratch / "output", job.timeout, timed_until=ran)
    if report.exists():
        return json.loads(report.read_bytes()), ending.output
    culprit = "both scripts ran, but judging them" if ran.exists() else job.port.name
    return {"failure": f"{culprit} failed: {ending.reason}"}, ending.output


def _conclude(
    result: ScriptComparison, judged: dict[str, Any], r: RRun, names: Mapping[str, str]
) -> None:
    result.variables, result.not_compared = judged["variables"], judged["not_compared"]
    result.unmatched = judged["unmatched"]
    seen = {entry["name"] for entry in (*result.variables, *result.not_compared)}
    if lost := [f"{name}={twin}" for name, twin in names.items() if name not in seen]:
        result.failure = f"{option('names', flag='--map')} names what a script lacks: {lost[0]}"
    elif not result.variables:
        result.failure = (
            "nothing could be compared: the scripts share no variable and no table with data. "
            f"Pair their names with {option('names', {'r_name': 'python_name'}, flag='--map')}"
        )
    if (line := r.facts["unseeded_line"]) and judged["shared_stream"]:
        result.remarks.append(
            f"Line {line} draws random numbers with no seed, so R was started from the same state "
            "as the port's RandomStream."
        )
    elif line:
        result.remarks.append(
            f"Line {line} draws random numbers with no seed, so its random values cannot be "
            "compared: draw the port's from one pk.RandomStream, and R will be given its state."
        )
    elif (line := r.facts["random_line"]) and result.differences:
        result.remarks.append(
            f"The R script uses random numbers from line {line}. NumPy's are others even with the "
            "same seed; pk.RandomStream(seed) gives R's."
        )
