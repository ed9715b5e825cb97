import json
import os
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from pykit.bridge.environment import R_SCRIPTS, required_r_packages
from pykit.bridge.setup import install
from tests.support import run_pykit, run_rscript


@pytest.mark.r
def test_setup_survives_a_space_a_kill_a_race_and_a_repeat(tmp_path):
    home = tmp_path / "my home"
    env = {**os.environ, "PYKIT_HOME": str(home), "PYKIT_REFERENCE_PYTHON": ""}
    env["RATTLER_CACHE_DIR"] = str(install._cache())  # saves downloading it all again
    program = "from pykit.bridge.setup.install import set_up; set_up(say=print)"

    def start():
        command = [sys.executable, "-c", program]
        return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True)

    with start() as killed:
        while killed.poll() is None and not (home / "reference" / "lib").exists():
            time.sleep(0.01)
        killed.kill()
    assert not json.loads(run_pykit("doctor", "--json", env=env).stdout)["engines"]["r"]

    racers = [start(), start()]
    said = "".join(racer.communicate()[0] for racer in racers)
    assert [racer.returncode for racer in racers] == [0, 0]
    assert said.count("Installing") == 1

    facts = json.loads(run_pykit("doctor", "--json", env=env).stdout)
    assert facts["engines"] == {"native": True, "r": True, "sklearn-extra": True}
    assert not facts["problems"]
    assert subprocess.check_output([facts["rscript"], "-e", "cat(1 + 1)"]) == b"2"

    # As on a platform for which scikit-learn-extra is not built.
    program = (
        "from pykit.bridge.setup import install; install._MEDOIDS = ['scikit-learn-extra >99']; "
        "install.set_up(['MASS']); install.set_up(say=print); import pykit as pk; "
        "print(pk.crosscheck(pk.kmedoids, [[0], [1], [3], [9], [11], [12]], 2).headline())"
    )
    said = start().communicate()[0]
    assert "Installing" not in said
    assert "native against r: identical" in said
    assert "scikit-learn-extra has no build for this platform" in said
    doctor = run_pykit("doctor", env=env).stdout
    assert ("absent  scikit-learn-extra" in doctor, "FAILED" in doctor) == (True, False)


def test_setup_leaves_a_folder_that_is_not_its_own(tmp_path):
    (tmp_path / "reference").mkdir()
    (tmp_path / "reference" / "thesis.txt").write_text("mine")
    done = run_pykit("setup", env={"PYKIT_HOME": str(tmp_path)})
    assert (done.returncode, "is not pykit's" in done.stderr) == (2, True)
    assert (tmp_path / "reference" / "thesis.txt").read_text() == "mine"


def test_setup_refuses_what_is_not_a_package_name(no_reference):
    done = run_pykit("setup", "--r-package", "other::thing")
    assert (done.returncode, "not the name of an R package" in done.stderr) == (2, True)


def test_doctor_names_setup_when_nothing_is_installed(no_reference):
    done = run_pykit("doctor")
    assert (done.returncode, "pykit setup" in done.stdout) == (0, True)


def test_doctor_explains_a_python_without_rpy2():
    done = run_pykit("doctor", "--json", env={"PYKIT_REFERENCE_PYTHON": sys.executable})
    assert "rpy2" in json.loads(done.stdout)["problems"]["R"]


@pytest.mark.r
def test_r_accepts_the_description_and_reads_the_same_packages():
    check = """
    path <- commandArgs(TRUE)
    stopifnot(length(format(tools:::.check_package_description(path))) == 0)
    cat(names(tools:::.split_description(tools:::.read_description(path))$Imports))
    """
    done = run_rscript("-e", check, R_SCRIPTS.parent / "DESCRIPTION")
    assert ["R", *done.stdout.split()] == list(required_r_packages()), done.stderr


def test_an_unknown_package_is_one_line_and_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.delenv("RATTLER_CACHE_DIR", raising=False)
    done = run_pykit("setup", "--r-package", "no.such.package", env={"PYKIT_HOME": str(tmp_path)})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "nothing changed" in done.stderr
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".lock"] == ["cache"]


@pytest.mark.parametrize(("wanted", "ready"), [(["r-4.5", "car"], True), (["r-4.6"], False)])
def test_r_counts_as_installed_while_packages_are_only_added(
    no_reference, monkeypatch, wanted, ready
):
    def records(names):
        return [
            SimpleNamespace(file_name=n, size=1, name=SimpleNamespace(normalized=n)) for n in names
        ]

    marker, seen = install.ready_marker(), []
    marker.parent.mkdir(parents=True)
    marker.write_text(json.dumps({"specs": [], "versions": {"R": "4.5"}, "rscript": None}))
    (install.home() / "r-packages.txt").touch()
    monkeypatch.setattr(install, "take_inventory", lambda *_, **__: install.Inventory({"R": "4.5"}))
    monkeypatch.setattr(install, "_records_in", lambda _: records(["r-4.5"]))
    monkeypatch.setattr(install, "_resolve", lambda *_: records(wanted))
    monkeypatch.setattr(install, "_install", lambda *_: seen.append(install.installed().versions))
    install.set_up(["car"])
    assert seen == [{"R": "4.5"} if ready else {}]
    assert "r-car" in json.loads(marker.read_text())["specs"]
