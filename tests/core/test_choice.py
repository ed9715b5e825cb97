import logging
import subprocess
import sys

import pytest

from pykit.bridge.engines import r_engine
from pykit.core.errors import EngineUnavailable, EngineUnsupported, InputError
from pykit.core.method import AUTO_STEPS, Method, native_engine
from pykit.core.notices import notify_once

METHOD = Method(
    "demo",
    r_engine(
        lambda job: "from R",
        "cluster",
        refuses=lambda job: job.get("refuses"),
        may_differ=lambda job: job.get("may_differ"),
        steps=lambda job: job.get("steps"),
    ),
    native_engine(lambda job: "from Python"),
)


def chosen(engine, **job):
    return METHOD.choose(engine, job).name


@pytest.mark.r
def test_auto_takes_the_default_only_where_it_suits(monkeypatch):
    monkeypatch.delenv("PYKIT_ENGINE", raising=False)
    assert chosen("auto", steps=AUTO_STEPS) == "r"
    assert chosen("auto", steps=2 * AUTO_STEPS) == "native"
    assert chosen("auto", may_differ=True) == "native"
    assert chosen("auto", refuses="no weights") == "native"
    assert chosen("r", steps=2 * AUTO_STEPS, may_differ=True) == "r"


@pytest.mark.r
def test_a_run_gives_the_answer_and_records_its_engine():
    answer, ran = METHOD.run("r", {})
    record = ran.record(k=3)
    assert (answer, record["engine"], record["settings"]) == ("from R", "r", {"k": 3})
    assert {"pykit", "R", "cluster"} <= set(record["versions"])


@pytest.mark.r
def test_the_environment_variable_changes_auto_but_not_a_named_engine(monkeypatch):
    monkeypatch.setenv("PYKIT_ENGINE", "native")
    assert (chosen("auto"), chosen("r")) == ("native", "r")


def test_with_no_reference_auto_goes_native_and_says_so_once(no_reference, caplog):
    notify_once.cache_clear()
    with caplog.at_level(logging.WARNING, "pykit"):
        assert [chosen("auto"), chosen("auto")] == ["native", "native"]
    assert len(caplog.messages) == 1
    assert "pykit setup" in caplog.messages[0]


def test_a_named_engine_runs_or_raises(no_reference):
    with pytest.raises(EngineUnavailable, match="pykit setup"):
        chosen("r")
    with pytest.raises(EngineUnsupported, match="no weights"):
        chosen("r", refuses="no weights")
    with pytest.raises(InputError, match="auto, r, native; got 'julia'"):
        chosen("julia")


def test_a_mistyped_environment_variable_is_named(monkeypatch):
    monkeypatch.setenv("PYKIT_ENGINE", "nativ")
    with pytest.raises(InputError, match="PYKIT_ENGINE"):
        chosen("auto")


@pytest.mark.parametrize("module", ["pykit", "pykit.cli"])
def test_importing_loads_nothing_heavy(module):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "pandas", "numba", "pykit.bridge.worker.client"} & set(loaded)
