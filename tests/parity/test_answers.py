"""The fixture `r`: answers are kept with R, and replayed without it."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import pykit as pk
from pykit.parity.answers import Answers, answers_file

USERS_TEST = """
import numpy as np, pykit as pk

def test_spread(r):
    x = np.array([1.0, 4.0, 9.0])
    pk.compare(x.std(ddof=1), r.run("sd(x)", x=x)).assert_agrees()
"""


@pytest.mark.r
def test_pytest_keeps_answers_and_replays_them_without_r(tmp_path):
    def run(*options, **variables):
        command = [sys.executable, "-m", "pytest", "-q", *options]
        env = {**os.environ, **variables}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    no_r = {"PYKIT_HOME": str(tmp_path / "none"), "PYKIT_REFERENCE_PYTHON": ""}
    (tmp_path / "test_mine.py").write_text(USERS_TEST)
    missing = run(**no_r)
    assert (missing.returncode, "--r-update" in missing.stdout) == (1, True)
    assert run("--r-update").returncode == 0
    path = tmp_path / "r_answers" / "test_mine" / "test_spread.json"
    kept = path.read_bytes()
    assert len(kept) < 1000
    assert json.loads(kept)["versions"]["R"].startswith("4.")
    assert run("--r-update", **no_r).returncode == 1
    assert path.read_bytes() == kept
    assert "1 passed" in run(**no_r).stdout


def story(r, n=20, code="lm(dist ~ speed, d)"):
    cars, stream = r.data("cars"), pk.RandomStream(1)
    fit = r.run(code, d=cars[:n])
    with pytest.raises(pk.RError, match="no luck"):
        r.run("stop('no luck')")
    with pytest.warns(pk.RWarning, match="NaNs"):
        r.call("sqrt", -1)
    draws = [r.call("runif", 1, stream), *stream.runif(1)]
    return fit, r.call("confint", fit), draws, r.run("readLines('notes.txt')")


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("first\n")
    answers = Answers(tmp_path / "kept.json", update=True)
    live = story(answers)
    answers.close()
    monkeypatch.setenv("PYKIT_HOME", str(tmp_path / "none"))
    monkeypatch.delenv("PYKIT_REFERENCE_PYTHON", raising=False)
    return live, lambda: Answers(tmp_path / "kept.json", update=False)


@pytest.mark.r
def test_objects_errors_warnings_and_streams_are_replayed(kept):
    live, replay = kept
    fit, _, draws, _ = replayed = story(replay())
    assert pk.compare(replayed, live).verdict == "identical"
    assert "Coefficients:" in repr(fit)
    assert np.array_equal(draws, pk.RandomStream(1).runif(2))


@pytest.mark.r
def test_any_change_makes_an_answer_stale(kept, tmp_path):
    _, replay = kept
    with pytest.raises(AssertionError, match=r"its inputs have changed\. Run `pytest --r-update`"):
        story(replay(), n=21)
    with pytest.raises(AssertionError, match="its code has changed"):
        story(replay(), code="lm(speed ~ dist, d)")
    (tmp_path / "notes.txt").write_text("second\n")
    with pytest.raises(AssertionError, match=r"readLines.*stale"):
        story(replay())
    (tmp_path / "kept.json").write_text("<<<<<<< HEAD")
    with pytest.raises(AssertionError, match="damaged"):
        story(replay())


def test_each_test_has_a_file_of_its_own(tmp_path):
    names = ["test_a[x]", "test_a[X]", "test_a[../x]", "test_a-x"]
    paths = {answers_file(tmp_path / "test_it.py", name) for name in names}
    assert len({str(path).lower() for path in paths}) == 4
    assert {path.parent for path in paths} == {tmp_path / "r_answers" / "test_it"}


def test_the_plug_in_loads_nothing_heavy():
    code = "import sys, pykit.parity.pytest_plugin; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
