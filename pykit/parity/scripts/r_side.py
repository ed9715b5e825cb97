"""Running the R script, and reading what it left."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pykit.bridge.environment import R_SCRIPTS, user_reference
from pykit.bridge.setup.inventory import installed
from pykit.bridge.values import RValue, from_python, read_value, to_python, write_value
from pykit.bridge.values.tree import CODE, numbers
from pykit.core.errors import EngineUnavailable, RError
from pykit.core.options import option
from pykit.parity.scripts.notebook import NOTEBOOK_SUFFIXES, notebook_code
from pykit.parity.scripts.running import Copies, run, states, written

# What these give depends on when and where the script runs.
_UNSTEADY = {"Sys.time", "proc.time", "system.time", "date", "now", "Sys.getpid", "tempfile"}
_UNSTEADY |= {"tempdir", "getwd", "normalizePath", "here", "commandArgs"}
# These stop when they are near enough, so no twin gives all their digits.
_ITERATIVE = {"glm", "glm.nb", "polr", "multinom", "nls", "rlm", "lme", "nlme", "gls", "lmer"}
_ITERATIVE |= {"glmer", "svyglm", "coxph", "survreg", "arima", "factanal", "fitdistr", "optim"}
_ITERATIVE |= {"optimize", "optimise", "nlm", "nlminb", "uniroot", "integrate"}


@dataclass(frozen=True)
class Job:
    """What is to be compared, and how."""

    script: Path
    port: Path
    folder: Path
    scratch: Path
    arguments: list[str]
    names: dict[str, str]
    tolerance: float | None
    timeout: float | None
    rscript: str | None


@dataclass
class RRun:
    """The folder that r_scripts/parity/compare.R wrote, and the script's files and output."""

    folder: Path
    files: Mapping[str, Path]
    output: str

    @cached_property
    def facts(self) -> dict[str, Any]:
        return dict(to_python(read_value(self.folder / "facts")))

    @cached_property
    def trees(self) -> dict[str, RValue]:
        """In the order in which the script finished them."""
        return read_value(self.folder / "variables").parts()

    @cached_property
    def values(self) -> dict[str, Any]:
        return {name: to_python(tree) for name, tree in self.trees.items()}

    @property
    def unsteady(self) -> bool:
        return any(_UNSTEADY & set(statement["names"]) for statement in self.facts["statements"])

    @cached_property
    def inexact(self) -> set[str]:
        """The variables and columns that are computed from an iterative fit."""
        found: set[str] = set()
        for statement in self.facts["statements"]:
            quoted = re.findall(r"""["']([\w.]+)["']""", statement["code"])
            if _ITERATIVE & set(statement["names"]) or found & {*statement["names"], *quoted}:
                found.update(statement["changed"])
            else:
                found.difference_update(statement["changed"])
        return found

    def line(self, name: str, parts: list[str]) -> int:
        """Where the first of these columns or parts last changed, or else the whole variable."""
        lines = self.facts["part_lines"].get(name) or {}
        return min((lines[x] for x in parts if x in lines), default=self.facts["lines"][name])

    def writer(self, name: str) -> dict[str, Any] | None:
        """The last statement that names a file."""
        naming = [s for s in self.facts["statements"] if Path(name).name in s["code"]]
        return naming[-1] if naming else None

    def holds_no_data(self, name: str) -> str | None:
        if self.trees[name].type in (*CODE, "environment", "externalptr"):
            return "it holds no data"
        return "it is a loop's counter" if name in self.facts["counters"] else None


def run_r(job: Job, r: tuple[str, dict[str, str]], state: list[int] | None = None) -> RRun:
    """Run the script in the R that `find_r` gave, from the random `state` if there is one."""
    folder = Path(tempfile.mkdtemp(prefix="r-", dir=job.scratch))
    copies = Copies(folder / "copies", job.scratch)
    copies.add_for(job.script, job.folder)
    code = script = copies.place(job.script)
    if script.suffix.lower() in NOTEBOOK_SUFFIXES:
        code, lines = folder / "chunks.R", script.read_text("utf-8-sig", "surrogateescape")
        code.write_text(notebook_code(lines, *r)[0], "utf-8", "surrogateescape")
    request = {
        "script": script,
        "code": code,
        "copies": copies.root,
        "folder": folder,
        "arguments": job.arguments,
        "state": state and numbers(state, "integer"),
    }
    write_value(from_python(request), folder / "job")
    (program, variables), start, before = r, copies.place(job.folder), states(copies.root)
    command: list[str | Path] = [program, R_SCRIPTS / "parity" / "compare.R", folder / "job"]
    ending = run(command, start, variables, folder / "output", job.timeout)
    done = RRun(folder, written(copies.root, before, start), ending.output)
    if reason := done.facts["failure"] if (folder / "facts").exists() else ending.reason:
        raise ScriptFailed(f"{job.script.name} failed: {reason}", ending.output)
    return done


class ScriptFailed(RError):
    """Its arguments are the reason and what the script printed."""


def find_r(rscript: str | None) -> tuple[str, dict[str, str]]:
    """The Rscript program and its environment."""
    reference = user_reference(rscript)
    program = reference and (reference.rscript or installed().rscript)
    if reference is None or program is None:
        raise EngineUnavailable(
            f"the R script needs R: run `pykit setup`, or name yours with {option('rscript')}"
        )
    return str(program), reference.variables()
