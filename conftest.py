"""Fixtures for the tests and for the examples in docstrings."""

import gc
import os
import shutil
import signal
from pathlib import Path

# Workers of xdist fill the cores, where BLAS's threads only spin. Set before NumPy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings

from pykit.bridge.environment import find_reference

IN_CI = bool(os.environ.get("CI"))
CALLS_OF_R = ("pk.r.", "crosscheck(", "migrate", "estimate_port", "compare_scripts", 'engine="r"')
# The slowest files start first, so that no worker is left alone with one at the end.
SLOWEST_FIRST = (
    "tests/test_vignettes.py",
    "tests/test_manual.py",
    "tests/bridge/test_install.py",
    "tests/migration/",
    "tests/parity/scripts/",
    "tests/workflows/",
    "tests/cli/",
)

settings.register_profile(
    "pykit",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("pykit")


@pytest.fixture
def interruptible():
    """A job started in the background inherits SIGINT as ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def _require(present, reason):
    if not present:
        (pytest.fail if IN_CI else pytest.skip)(reason)


def _needs_r(item):
    if isinstance(item, pytest.DoctestItem):
        code = "".join(example.source for example in item.dtest.examples)
        return any(word in code for word in CALLS_OF_R)
    return item.get_closest_marker("r")


def pytest_make_collect_report():
    gc.disable()  # importing the tests makes many objects and no garbage


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.nodeid.startswith(start) for start in SLOWEST_FIRST])
    gc.freeze()  # so that no later collection looks through every module and test again
    gc.set_threshold(20_000, 20, 20)
    gc.enable()


def pytest_runtest_setup(item):
    if _needs_r(item):
        _require(find_reference(), "the reference engines are missing: run `pykit setup`")
    if item.get_closest_marker("browser"):
        _require(shutil.which("chromium"), "chromium is not on PATH")


@pytest.fixture(autouse=True)
def _examples_write_to_a_scratch_folder(request, monkeypatch):
    if isinstance(request.node, pytest.DoctestItem):
        monkeypatch.chdir(request.getfixturevalue("tmp_path"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets that cannot ship with the project."""
    folder = os.environ.get("PYKIT_REAL_DATA")
    if not folder:
        pytest.skip("PYKIT_REAL_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture
def no_reference(monkeypatch, tmp_path):
    """A machine on which `pykit setup` never ran."""
    monkeypatch.setenv("PYKIT_HOME", str(tmp_path / "empty-home"))
    monkeypatch.delenv("PYKIT_REFERENCE_PYTHON", raising=False)


@pytest.fixture
def open_page():
    """Open an HTML file offline in Chromium; a script error or a request fails the test."""
    from playwright.sync_api import sync_playwright

    faults = []

    def refuse(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def open_file(path):
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            page.route(lambda url: url.startswith("http"), refuse)
            page.goto(Path(path).resolve().as_uri())
            return page

        yield open_file
        browser.close()
    assert not faults
