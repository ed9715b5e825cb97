"""Progress and Ctrl-C, in a real terminal and a real notebook kernel."""

import os
import pty
import re
import select
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from pykit.core import progress
from pykit.core.threads import run_each

ROOT = Path(__file__).parents[2]
# `spin` never returns, as a kernel of hours would not.
KERNELS = """
import signal
import numpy as np
import pykit as pk
from pykit.core.threads import kernel, run_each

signal.signal(signal.SIGINT, signal.default_int_handler)

@kernel
def spin(x):
    while x.sum() > 0:
        x[0] = np.cos(x[0])
    return 42

spin(np.zeros(1))
"""
JOBS = [
    pytest.param("spin(np.ones(100))", r"Computing  0:0\d", id="kernel"),
    pytest.param(
        "run_each(spin, [np.zeros(1), *np.ones((3, 100))], 'Spinning')",
        r"Spinning  0:0\d  \[#####-+\] 25%",
        id="pool",
    ),
    pytest.param("pk.r.run('repeat NULL')", r"R  0:0\d", id="r", marks=pytest.mark.r),
]


class Terminal:
    def __init__(self, *arguments):
        self.end, other = pty.openpty()
        self.text = ""
        command = [sys.executable, *map(str, arguments)]
        self.process = subprocess.Popen(command, cwd=ROOT, stdout=other, stderr=other)
        os.close(other)

    def read(self, until=None):
        deadline = time.monotonic() + 120
        while not (until and re.search(until, self.text)):
            assert select.select([self.end], [], [], max(0, deadline - time.monotonic()))[0]
            try:
                self.text += os.read(self.end, 4096).decode()
            except OSError:  # the process has ended
                assert not until, self.text
                break

    def lines(self):
        """What is left on the screen."""
        shown = []
        for line in self.text.split("\n"):
            left = ""
            for part in line.split("\r"):
                left = part + left[len(part) :]
            shown.append(left.rstrip())
        return [line for line in shown if line]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.end)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    (folder / "endless.py").write_text(KERNELS)
    return folder


@pytest.mark.parametrize(("job", "shown"), JOBS)
def test_a_terminal_shows_long_work_until_ctrl_c(folder, job, shown):
    program = (
        f"import sys; sys.path.insert(0, {str(folder)!r}); from endless import *\n"
        f"try:\n    {job}\nexcept KeyboardInterrupt:\n    print(spin(np.zeros(1)))"
    )
    with Terminal("-c", program) as terminal:
        terminal.read(until=shown)
        terminal.process.send_signal(signal.SIGINT)
        terminal.read()
        assert (terminal.process.wait(), terminal.lines()) == (0, ["42"])


def test_a_command_shows_its_step_and_ends_on_ctrl_c(tmp_path, interruptible):
    import pykit as pk

    pk.synthetic_survey(300).to_csv(survey := tmp_path / "survey.csv", index=False)
    command = "-m", "pykit", "segment", survey, "--permutations", 10**6, "--out", tmp_path / "out"
    with Terminal(*command) as terminal:
        terminal.read(until=r"pykit segment: Comparing with chance  \d:\d\d  \[-+\] 0%")
        terminal.process.send_signal(signal.SIGINT)
        terminal.read()
        assert terminal.process.wait() == 130
        assert [line for line in terminal.lines() if "Compiling" not in line] == []
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("job", "shown"), JOBS[1:])
def test_a_notebook_shows_long_work_in_its_own_cell_until_interrupted(folder, job, shown):
    from jupyter_client.manager import start_new_kernel

    manager, client = start_new_kernel(cwd=folder)
    outputs = []

    def watch(message):
        if message["msg_type"].endswith("display_data"):
            outputs.append(message["content"]["data"].get("text/plain"))
            if re.search(shown, outputs[-1] or "") and not stopped.is_set():
                stopped.set()
                manager.interrupt_kernel()

    def run(code):
        return client.execute_interactive(code, timeout=120, output_hook=watch)["content"]

    stopped = threading.Event()
    try:
        run("from endless import *; run_each(abs, [1, 2])")
        assert run(job)["ename"] == "KeyboardInterrupt"
        assert (stopped.is_set(), outputs[-1]) == (True, None)
        outputs.clear()
        assert (run("assert spin(np.zeros(1)) == 42")["status"], outputs) == ("ok", [])
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_quick_work_shows_nothing_in_a_terminal():
    program = "from pykit.core.progress import track; print(sum(track(range(99), 'Adding')))"
    with Terminal("-c", program) as terminal:
        terminal.read()
    assert terminal.text == "4851\r\n"


def test_long_work_shows_nothing_in_a_file(capfd, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    assert run_each(time.sleep, [0.3, 0.3], "Sleeping") == [None, None]
    assert capfd.readouterr() == ("", "")


def test_ctrl_c_reaches_the_threads_of_threads(monkeypatch, interruptible):
    monkeypatch.setenv("PYKIT_THREADS", "2")
    before, steps = set(threading.enumerate()), []

    def step(number):
        steps.append(number)
        if number == 5000:
            os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.05)

    with pytest.raises(KeyboardInterrupt):
        run_each(lambda first: run_each(step, range(first, first + 1000)), [0, 5000])
    deadline = time.monotonic() + 10
    # A thread that the signal caught as it started is listed, but cannot be joined.
    while any(thread.is_alive() for thread in set(threading.enumerate()) - before):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert len(steps) < 500


def test_the_first_failure_in_order_is_raised(monkeypatch):
    monkeypatch.setenv("PYKIT_THREADS", "2")

    def fail(seconds):
        time.sleep(seconds)
        raise ValueError(seconds)

    with pytest.raises(ValueError, match=r"0\.1"):
        run_each(fail, [0.1, 0])
