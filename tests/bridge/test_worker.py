import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import psutil
import pytest

import pykit as pk
from pykit.bridge.environment import home
from pykit.bridge.worker.client import Connection, RScript, fit_medoids, shared
from pykit.core.errors import EngineCrashed
from tests.support import r_functions, total_in_r

pytestmark = pytest.mark.r
PROBES = Path(__file__).with_name("probes.R")
R = r_functions(PROBES)


def answers():
    return R.call("total", x=np.arange(5.0)).item() == 10


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_errors_and_warnings_arrive_as_pythons():
    with pytest.raises(pk.RError, match="没有"):
        R.call("fail", text="没有")
    with pytest.warns(pk.RWarning, match="careful"):
        assert R.call("warn", text="careful").item() == 1


def test_printing_stays_off_the_wire():
    assert R.call("chatter").item() == 2
    assert answers()


@pytest.mark.parametrize("function", ["leave", "crash"])
def test_the_call_after_a_crash_works(function):
    with pytest.raises(EngineCrashed, match="mid-call"):
        R.call(function)
    assert answers()


def test_the_call_after_a_time_out_works():
    pid = R.call("process").item()
    with pytest.raises(TimeoutError), pk.time_limit(0.2):
        R.call("spin")
    assert has_ended(pid)
    assert answers()


def test_a_worker_killed_while_idle_is_replaced():
    pid = R.call("process").item()
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: shared.worker.process.poll() is not None)
    assert answers()


def test_each_kill_gives_an_error_then_an_answer_and_leaves_no_orphan(tmp_path):
    def kill_when_busy(pid, marker):
        wait_until(marker.exists)
        os.kill(pid, signal.SIGKILL)

    for attempt in range(5):
        pid, marker = R.call("process").item(), tmp_path / str(attempt)
        scratch = shared.worker.scratch
        threading.Thread(target=kill_when_busy, args=(pid, marker)).start()
        with pytest.raises(EngineCrashed, match="mid-call"):
            R.call("spin", marker=str(marker))
        assert answers()
        assert not psutil.pid_exists(pid)
        assert not scratch.exists()


def test_memory_is_flat_over_many_calls():
    values = [np.arange(40_000.0), np.eye(3), np.eye(2, dtype=int), np.eye(2, dtype=bool)]

    def resident_after(calls):
        for _ in range(calls):
            R.call("echo", x=values)
        return psutil.Process(R.call("process").item()).memory_info().rss

    settled = resident_after(500)
    # Keeping each call's values would add 400 MB.
    assert resident_after(1250) - settled < 20e6


def test_threads_share_the_worker():
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(total_in_r, range(200))) == [n * (n - 1) / 2 for n in range(200)]


def test_joblib_workers_get_right_answers():
    totals = joblib.Parallel(2)(joblib.delayed(total_in_r)(n) for n in range(10))
    assert totals == [n * (n - 1) / 2 for n in range(10)]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_leaves_its_parents_worker_alone():
    pid = R.call("process").item()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map(total_in_r, [4, 5]) == [6, 10]
    assert R.call("process").item() == pid


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_busy_worker_ends_with_ctrl_c_or_with_its_parent(ending, tmp_path):
    program = f"""
import signal
from pykit.bridge.worker.client import shared
from tests.support import r_functions, total_in_r
signal.signal(signal.SIGINT, signal.default_int_handler)
R = r_functions({str(PROBES)!r})
print(R.call("process").item(), shared.worker.scratch, flush=True)
try:
    R.call("spin", marker={str(tmp_path / "busy")!r})
except KeyboardInterrupt:
    print(total_in_r(5))
"""
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=PROBES.parents[2], stdout=subprocess.PIPE, text=True
    ) as parent:
        pid, scratch = parent.stdout.readline().split()
        wait_until((tmp_path / "busy").exists)
        parent.send_signal(ending)
        assert parent.stdout.read() == ("10.0\n" if ending == signal.SIGINT else "")
    wait_until(lambda: has_ended(int(pid)))
    assert not Path(scratch).exists()


def test_the_users_r_set_up_does_not_leak_in(monkeypatch, tmp_path):
    if os.environ.get("PYKIT_REFERENCE_PYTHON"):
        pytest.skip("the user's own R is meant to keep its set-up")
    monkeypatch.setenv("PYKIT_HOME", str(home()))
    (tmp_path / ".Rprofile").write_text("leaked <- TRUE\n")
    (tmp_path / ".Renviron").write_text("LEAKED=yes\n")
    (tmp_path / "numpy.py").write_text("raise ImportError('leaked')")
    for name in ("HOME", "R_HOME", "R_LIBS", "R_LIBS_USER", "R_LIBS_SITE", "PYTHONPATH"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    shared.close()
    try:
        found = R.call("surroundings")
    finally:
        shared.close()
    assert not found["leaked"].item()
    for folder in found["home"] + found["libraries"]:
        assert Path(folder).resolve().is_relative_to(home().resolve())


def test_scikit_learn_extra_answers():
    data = np.array([[0.0], [1], [2], [10], [11], [12]])
    fit = fit_medoids(data, n_clusters=2, method="pam", init="build")
    assert sorted(fit["medoids"]) == [1, 4]


def test_a_time_limit_counts_the_wait_behind_another_thread_and_spares_that_call(tmp_path):
    pid, marker = R.call("process").item(), tmp_path / "busy"
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(R.call, "wait_while", marker=str(marker))
        try:
            wait_until(marker.exists)
            with pytest.raises(TimeoutError), pk.time_limit(0.2):
                answers()
        finally:
            marker.unlink(missing_ok=True)
    assert other.result().item() == pid


def test_an_early_start_loads_packages_and_a_missing_one_does_no_harm():
    connection = Connection()
    try:
        connection.start_early(["no.such.package", "cluster"])
        loaded = RScript("core/random", connection=connection).call("loadedNamespaces")
    finally:
        connection.close()
    assert "cluster" in loaded
