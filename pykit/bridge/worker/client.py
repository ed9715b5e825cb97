"""Calls to the worker: starting it, sharing it between threads, and surviving its end."""

from __future__ import annotations

import atexit
import contextlib
import os
import select
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from pykit.bridge.setup.environment import R_SCRIPTS, Reference, find_reference
from pykit.bridge.worker import process as worker
from pykit.core.errors import (
    EngineCrashed,
    EngineError,
    EngineTimeout,
    EngineUnavailable,
    InputError,
    PykitWarning,
    RError,
    RWarning,
)
from pykit.core.notices import warn

_time_limit: ContextVar[float | None] = ContextVar("time_limit", default=None)


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Stop any call to R or scikit-learn-extra in this block that takes over `seconds`.

    The call raises a `TimeoutError` and the next one starts a fresh worker.

    Examples
    --------
    >>> import pykit as pk
    >>> with pk.time_limit(60):
    ...     pk.grade([1, 2, 3, 4, 5], classes=2).breaks
    array([1., 3., 5.])
    """
    if not seconds > 0:
        raise InputError(f"seconds must be above 0, got {seconds!r}")
    token = _time_limit.set(seconds)
    try:
        yield
    finally:
        _time_limit.reset(token)


class Worker:
    """One running worker process. Any failed exchange ends it."""

    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self.scratch = Path(tempfile.mkdtemp(prefix="pykit-worker-"))
        # The user's own Python may keep rpy2 in its user site, which -I would hide.
        isolation = ["-I"] if reference.private else []
        # runpy, because running the file directly would put pykit's modules on its path.
        start = f"import runpy; runpy.run_path({worker.__file__!r}, run_name='__main__')"
        arguments = [str(R_SCRIPTS), str(os.getpid()), str(self.scratch)]
        with (self.scratch / "output").open("ab") as output:
            self.process = subprocess.Popen(
                [reference.python, *isolation, "-c", start, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                cwd=self.scratch,
                env={**reference.variables(), "TMPDIR": str(self.scratch)},
                start_new_session=True,
            )

    def exchange(self, request: dict[str, Any]) -> dict[str, Any]:
        requests, replies = self.process.stdin, self.process.stdout
        assert requests and replies
        seconds = _time_limit.get()
        try:
            worker.send(requests, request)
            if seconds and not select.select([replies], [], [], seconds)[0]:
                raise EngineTimeout(f"the reference engine gave no answer in {seconds:g} s")
            return worker.receive(replies)
        except (EOFError, BrokenPipeError):
            last_words = self._last_words()
            self.stop()
            raise EngineCrashed(
                f"the reference engine ended in mid-call (exit status {self.process.returncode})"
                f"{last_words}. The next call starts it again"
            ) from None
        except BaseException:
            # A busy R ignores SIGINT, and a half-read reply would answer the next call.
            self.stop()
            raise

    def stop(self) -> None:
        kill_group(self.process)
        for pipe in (self.process.stdin, self.process.stdout):
            with contextlib.suppress(OSError):
                assert pipe
                pipe.close()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _last_words(self) -> str:
        with contextlib.suppress(OSError):
            if words := (self.scratch / "output").read_text(errors="replace")[-300:].split():
                return f" after printing: {' '.join(words)}"
        return ""


def kill_group(process: subprocess.Popen[bytes]) -> None:
    """End a process that leads its own session, and whatever it started."""
    if process.returncode is None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Connection:
    """A worker that starts on first use and again after it ends; calls take turns."""

    def __init__(self, reference: Reference | None = None) -> None:
        self._fixed = reference
        self.disown()

    def disown(self) -> None:
        """Start afresh without touching the worker, which after a fork is the parent's."""
        self._lock = threading.Lock()
        self.worker: Worker | None = None

    def close(self) -> None:
        if self.worker:
            self.worker.stop()
            self.worker = None

    def request(self, task: str, **arguments: Any) -> Any:
        reference = self._fixed or find_reference()
        if reference is None:
            raise EngineUnavailable("the reference engines are not installed: run `pykit setup`")
        with self._lock:
            if self.worker and (
                self.worker.reference != reference or self.worker.process.poll() is not None
            ):
                self.close()
            self.worker = self.worker or Worker(reference)
            reply = self.worker.exchange({"task": task, **arguments})
        for message in reply.get("warnings", ()):
            warn(message, RWarning if task == "r" else PykitWarning)
        if error := reply.get("error"):
            raise RError(f"R: {error}") if task == "r" else EngineError(error)
        return reply["value"]


shared = Connection()
atexit.register(shared.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=shared.disown)


class RScript:
    """The functions of some files in ``r_scripts/``, named without ``.R`` and sourced in order."""

    def __init__(self, *files: str, connection: Connection = shared) -> None:
        self._files, self._connection = files, connection

    def call(self, function: str, /, **arguments: Any) -> Any:
        """Call `function` with named arguments; see `conversion` for the types."""
        from pykit.bridge.conversion import from_r, to_r

        return from_r(
            self._connection.request(
                "r", files=self._files, function=function, arguments=to_r(arguments)
            )
        )


def fit_medoids(data: Any, **options: Any) -> dict[str, Any]:
    """scikit-learn-extra's ``KMedoids(**options).fit(data)``: its medoids, labels and steps."""
    return shared.request("medoids", data=data, options=options)
