import os
import subprocess
import sys
import textwrap

import pytest

import pykit as pk


@pytest.fixture
def migrated(tmp_path):
    """Port some R code from a file in `tmp_path`."""

    def migrate(code, name="script.R", **options):
        (tmp_path / name).write_text(textwrap.dedent(code).lstrip("\n"), encoding="utf-8")
        return pk.migrate(tmp_path / name, **options)

    return migrate


@pytest.fixture
def python(tmp_path):
    """Run Python as a user would; `without_r` on a machine that has none."""

    def run(*arguments, cwd=tmp_path, without_r=False):
        variables = dict(os.environ, MPLBACKEND="Agg")
        if without_r:
            variables["PYKIT_HOME"] = str(tmp_path / "empty-home")
            variables.pop("PYKIT_REFERENCE_PYTHON", None)
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)

    return run
