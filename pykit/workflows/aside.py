"""A second Python that draws a command's picture, as importing matplotlib takes a third of a run.

It only saves time: wherever it is missing or fails, the command draws the picture itself.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import importlib
import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pykit.core.cores import thread_count

Writer = Callable[[Path], object]

_idle: list[subprocess.Popen[bytes]] = []


def start(*modules: str) -> None:
    """Have it import `modules` on another core, while this process does its own imports."""
    if thread_count() == 1:
        return
    with contextlib.suppress(OSError):
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"},
        )
        atexit.register(process.kill)
        _idle.append(process)


def begun(write: Writer, name: str) -> Writer:
    """`write`, of a file called `name`, with its work begun in the process that `start` made."""
    if not _idle:
        return write
    process = _idle.pop()
    try:
        job = pickle.dumps((write, name))
    except (pickle.PicklingError, AttributeError, TypeError):
        return write
    # On a thread, because the pipe fills if that process is still importing.
    reply = ThreadPoolExecutor(1).submit(process.communicate, job)

    def finish(path: Path) -> None:
        if reply.exception() or process.returncode:
            write(path)
        else:
            path.write_bytes(reply.result()[0])

    return finish


def _serve(modules: list[str]) -> None:
    gc.disable()
    for module in modules:
        importlib.import_module(module)
    warnings.simplefilter("error", UserWarning)  # for the command to draw again and show
    job, file_name = pickle.load(sys.stdin.buffer)
    with tempfile.TemporaryDirectory() as folder:
        job(file := Path(folder, file_name))
        content = file.read_bytes()
    sys.stdout.buffer.write(content)
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1:])
