"""The R code of a notebook, as knitr finds it."""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from pykit.bridge.environment import R_SCRIPTS
from pykit.core.errors import InputError

NOTEBOOK_SUFFIXES = (".rmd", ".qmd")


def notebook_code(
    text: str, program: str, variables: Mapping[str, str]
) -> tuple[str, list[tuple[int, int]]]:
    """The code with every line where it was, and the first and last line of each chunk that runs.

    `program` is an Rscript, and `variables` its environment.
    """
    with tempfile.TemporaryDirectory() as scratch:
        notebook, code = Path(scratch, "notebook"), Path(scratch, "code")
        notebook.write_text(text, "utf-8", "surrogateescape")
        command = [program, str(R_SCRIPTS / "parity" / "notebook.R"), str(notebook), str(code)]
        done = subprocess.run(command, env=variables, capture_output=True, errors="replace")
        if done.returncode:
            advice = " Add it with `pykit setup --r-package knitr`." * ("knitr’" in done.stderr)
            raise InputError(f"knitr could not read the notebook: {done.stderr.strip()}{advice}")
        spans = [line.split() for line in done.stdout.splitlines()]
        chunks = [(int(s[0]), int(s[1])) for s in spans if len(s) == 2 and "".join(s).isdigit()]
        return code.read_text("utf-8", "surrogateescape"), chunks
