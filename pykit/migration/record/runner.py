"""Running a script in an R process of its own, under the recorder."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from pathlib import Path

from pykit.bridge.environment import R_SCRIPTS
from pykit.bridge.processes import guarded
from pykit.bridge.values import from_python, write_value
from pykit.core.errors import EngineError
from pykit.core.options import option
from pykit.migration.record.recording import (
    EVENTS,
    MESSAGES,
    OUTPUT,
    PLOTS,
    VALUES,
    Recording,
    read_recording,
)
from pykit.parity.scripts.r_side import find_r


def record(
    script: Path,
    code: str,
    folder: Path,
    *,
    args: Sequence[str],
    rscript: str | None,
    workdir: Path,
    watched: Sequence[Path],
    timeout: float | None,
) -> Recording:
    """Run `code`, the text of `script`, and leave what it did in the new `folder`."""
    program, variables = find_r(rscript)
    (folder / VALUES).mkdir(parents=True)
    (folder / "temporary").mkdir()
    (folder / "code.R").write_text(code, encoding="utf-8")
    job = {
        "folder": folder,
        "plots": folder / PLOTS,
        "output": folder / OUTPUT,
        "script": script,
        "runnable": folder / "code.R",
        "args": list(args),
        "watched": [str(place) for place in watched],
    }
    write_value(from_python(job), folder / "job")
    command: list[str | Path] = [program, R_SCRIPTS / "recorder" / "main.R", folder / "job"]
    with (
        (folder / OUTPUT).open("wb") as output,
        (folder / MESSAGES).open("wb") as messages,
        guarded(
            command,
            {**variables, "TMPDIR": str(folder / "temporary")},
            cwd=workdir,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=messages,
        ) as process,
    ):
        try:
            status = process.wait(timeout)
            ending = f"R ended with exit status {status}" if status else None
        except subprocess.TimeoutExpired:
            limit = f"{timeout:g} s ({option('timeout')})"
            ending = f"it was still running after the time limit of {limit}"
    if not (folder / EVENTS).exists():
        said = (folder / MESSAGES).read_text(errors="replace")[-300:].strip()
        raise EngineError(
            f"{program} did not start the recorder ({ending or 'is it Rscript?'}). "
            f"It needs R 4.0 or later. It printed: {said}"
        )
    return read_recording(folder, str(script), ending)
