"""Running a script in an R process of its own, under the recorder."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from pykit.bridge.setup.environment import R_SCRIPTS, find_reference
from pykit.bridge.setup.inventory import installed
from pykit.bridge.worker.client import kill_group
from pykit.core.errors import EngineError, EngineUnavailable, InputError
from pykit.io.text import read_text
from pykit.migration.recording import Recording, read_recording
from pykit.migration.script import NOTEBOOK_SUFFIXES, notebook_code

MOST_CALLS_A_SITE = 1000
OUTPUT, PLOTS = "r-output.txt", "plots"


def record(
    script: Path,
    scratch: Path,
    functions: Iterable[str],
    *,
    args: Sequence[str],
    rscript: str | None,
    workdir: Path,
    timeout: float | None,
    encoding: str | None,
) -> Recording:
    """Run `script`, leaving its events, printed output and plots in `scratch`."""
    lines = read_text(script, encoding=encoding).split("\n")
    code = notebook_code(lines) if script.suffix.lower() in NOTEBOOK_SUFFIXES else lines
    runnable, content = script, "\n".join(code).encode()
    for name in ("events", "temporary", "script"):
        (scratch / name).mkdir()
    if content != script.read_bytes():
        runnable = scratch / "script" / script.name
        runnable.write_bytes(content)

    program, variables = _own_r(rscript) if rscript else _reference_r()
    variables |= {
        "PYKIT_RECORD_PROFILE": variables.get("R_PROFILE_USER", ""),
        "PYKIT_RECORD_FOLDER": str(scratch / "events"),
        "PYKIT_RECORD_PLOTS": str(scratch / PLOTS),
        "PYKIT_RECORD_SCRIPT": str(runnable),
        "PYKIT_RECORD_OWN_PATH": str(script),
        "PYKIT_RECORD_FUNCTIONS": " ".join(functions),
        "PYKIT_RECORD_MOST_CALLS": str(MOST_CALLS_A_SITE),
        "R_PROFILE_USER": str(R_SCRIPTS / "recorder" / "profile.R"),
        "TMPDIR": str(scratch / "temporary"),
    }
    ending = _run([program, str(runnable), *args], workdir, variables, scratch / OUTPUT, timeout)

    output = _last_output(scratch / OUTPUT)
    recording = read_recording(
        scratch / "events",
        output=output,
        ending=ending,
        own_r=bool(rscript or os.environ.get("PYKIT_REFERENCE_PYTHON")),
    )
    if recording is None:
        raise EngineError(
            f"{program} did not start the recorder ({ending or 'is it Rscript?'}). It needs R 4.0 "
            f"or later and no R_PROFILE_USER in .Renviron. It printed: {output[-300:].strip()}"
        )
    return replace(recording, sources={**recording.sources, recording.script: lines})


def _run(
    command: list[str], workdir: Path, variables: dict[str, str], log: Path, timeout: float | None
) -> str | None:
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=workdir,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    # If pykit is killed, this pipe closes and R goes too.
    watchdog = subprocess.Popen(
        ["/bin/sh", "-c", f"read _; kill -s KILL -- -{process.pid}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        status = process.wait(timeout)
    except subprocess.TimeoutExpired:
        return f"it was still running after the time limit of {timeout:g} s (--timeout)"
    finally:
        watchdog.kill()
        watchdog.communicate()
        kill_group(process)
    return f"R ended with exit status {status}" if status else None


def _last_output(log: Path, size: int = 1_000_000) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - size))
        return file.read().decode(errors="replace")


def _own_r(rscript: str) -> tuple[str, dict[str, str]]:
    program = shutil.which(Path(rscript).expanduser())
    if program is None:
        raise InputError(f"--rscript must name an Rscript program; {rscript} is not one")
    return str(Path(program).absolute()), dict(os.environ)


def _reference_r() -> tuple[str, dict[str, str]]:
    reference, program = find_reference(), installed().rscript
    if reference is None or program is None:
        raise EngineUnavailable(
            "recording a script needs R: run `pykit setup`, or name your own with --rscript"
        )
    # A script may read its own variables and run other programs; only R's settings stay out.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("R_")}
    path = os.pathsep.join([str(reference.python.parent), os.environ.get("PATH", os.defpath)])
    return program, {**inherited, **reference.variables(), "PATH": path}
