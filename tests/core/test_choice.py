import logging
import subprocess
import sys

import pytest

from pykit.bridge.old_method import Method
from pykit.core.errors import EngineUnavailable, EngineUnsupported, InputError
from pykit.core.notices import notify_once

METHOD = Method("demo", ("r", "native"), ("cluster",))


@pytest.mark.r
def test_auto_takes_the_default_only_where_it_suits():
    assert METHOD.choose("auto") == "r"
    assert METHOD.choose("auto", suits_default=False) == "native"
    assert METHOD.choose("auto", unsupported={"r": "no weights"}) == "native"
    assert METHOD.choose("r", suits_default=False) == "r"


@pytest.mark.r
def test_the_environment_variable_changes_auto_but_not_a_named_engine(monkeypatch):
    monkeypatch.setenv("PYKIT_ENGINE", "native")
    assert (METHOD.choose("auto"), METHOD.choose("r")) == ("native", "r")


def test_with_no_reference_auto_goes_native_and_says_so_once(no_reference, caplog):
    notify_once.cache_clear()
    with caplog.at_level(logging.WARNING, "pykit"):
        assert [METHOD.choose("auto"), METHOD.choose("auto")] == ["native", "native"]
    assert len(caplog.messages) == 1
    assert "pykit setup" in caplog.messages[0]


def test_a_named_engine_runs_or_raises(no_reference):
    with pytest.raises(EngineUnavailable, match="pykit setup"):
        METHOD.choose("r")
    with pytest.raises(EngineUnsupported, match="no weights"):
        METHOD.choose("r", unsupported={"r": "no weights"})
    with pytest.raises(InputError, match="auto, r, native; got 'julia'"):
        METHOD.choose("julia")


def test_a_mistyped_environment_variable_is_named(monkeypatch):
    monkeypatch.setenv("PYKIT_ENGINE", "nativ")
    with pytest.raises(InputError, match="PYKIT_ENGINE"):
        METHOD.choose("auto")


@pytest.mark.parametrize("module", ["pykit", "pykit.cli"])
def test_importing_loads_nothing_heavy(module):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "pandas", "numba", "pykit.bridge.worker.client"} & set(loaded)
