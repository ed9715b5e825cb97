import inspect
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import pykit as pk
from tests.support import run_pykit

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("name", pk.__all__)
def test_each_public_name_has_a_docstring_and_each_function_an_example(name):
    public = getattr(pk, name)
    assert public.__doc__
    assert ">>>" in public.__doc__ or not inspect.isfunction(public)


def test_description_has_the_packages_version():
    assert f"Version: {pk.__version__}\n" in (ROOT / "DESCRIPTION").read_text()


@pytest.mark.r
def test_a_wheel_reaches_r_from_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    program = """
from pathlib import Path
import pykit as pk
Path("a.R").write_text("print(1)")
pk.migrate("a.R").save("ported")
print(pk.__file__, pk.standardise([1, 2, 3], engine="r").scale)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path / "site")
    assert printed.decode() == f"{tmp_path / 'site' / 'pykit' / '__init__.py'} [1.]\n"


def test_the_demo_runs_with_no_reference_engines_and_says_so_in_one_line(no_reference, tmp_path):
    done = run_pykit("demo", "--out", tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Running natively") == 1
    assert json.loads((tmp_path / "flow" / "summary.json").read_text())["engine"] == "native"
    for workflow in ("flow", "segment"):
        assert "synthetic" in (tmp_path / workflow / "report.html").read_text(encoding="utf-8")


@pytest.mark.r
def test_the_demo_ports_a_whole_script_and_finds_the_four_kinds_of_buyer(tmp_path):
    done = run_pykit("demo", "--out", tmp_path, env={"PYKIT_ENGINE": "native"})
    assert done.returncode == 0, done.stderr
    assert "16 of 16 statements are Python and give R's results" in done.stdout
    summary = json.loads((tmp_path / "segment" / "summary.json").read_text())
    assert (summary["k"], summary["beats_chance"]) == (4, True)
    assert len(summary["short_form"]["questions"]) > 3
