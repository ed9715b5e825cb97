import subprocess
import sys

import pytest

import pykit as pk


@pytest.fixture
def migrated(tmp_path):
    """Migrate some R code from a file in this test's folder."""

    def migrate(code, name="analysis.R", **options):
        script = tmp_path / name
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_bytes(code if isinstance(code, bytes) else code.encode())
        return pk.migrate(script, **options)

    return migrate


@pytest.fixture
def run_generated(monkeypatch, tmp_path):
    """Lint a migration's folder, then run its tests where there is no R."""

    def run(folder):
        with monkeypatch.context() as patch:
            patch.setenv("PYKIT_HOME", str(tmp_path / "no-reference"))
            patch.delenv("PYKIT_REFERENCE_PYTHON", raising=False)
            lint, tests = (
                subprocess.run(
                    [sys.executable, "-m", *command], cwd=folder, capture_output=True, text=True
                )
                for command in (["ruff", "check", "--isolated", "--no-cache"], ["pytest", "-q"])
            )
        assert lint.returncode == 0, lint.stdout
        return tests

    return run
