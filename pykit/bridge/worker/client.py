"""Calls to the worker: starting it, sharing it between threads, and surviving its end."""

from __future__ import annotations

import atexit
import codecs
import contextlib
import os
import select
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from pykit.bridge.environment import R_SCRIPTS, Reference, find_reference
from pykit.bridge.processes import kill_group
from pykit.bridge.worker import process as worker
from pykit.core.errors import (
    EngineCrashed,
    EngineError,
    EngineTimeout,
    EngineUnavailable,
    InputError,
    RError,
    RWarning,
)
from pykit.core.notices import warn
from pykit.core.progress import Task, make_way, stop_if_abandoned
from pykit.core.resources import naming_full_disk

if TYPE_CHECKING:
    from pykit.bridge.values import RValue

_SECONDS_BETWEEN_RELAYS = 0.05
_time_limit: ContextVar[float | None] = ContextVar("time_limit", default=None)


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Stop any call to R or scikit-learn-extra in this block that takes over `seconds`.

    The call raises a `TimeoutError` and the next one starts a fresh worker. Time spent waiting
    behind another thread's call counts, and that call goes on.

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


def _go_on_waiting(began: float) -> None:
    stop_if_abandoned()
    if (seconds := _time_limit.get()) and time.monotonic() - began > seconds:
        raise EngineTimeout(f"the reference engine gave no answer in {seconds:g} s")


class _Relay:
    """Copies what the worker adds to a file to Python's own stream, which a notebook shows."""

    def __init__(self, path: Path, stream: str) -> None:
        path.touch()
        self._path, self._stream, self._done = path, stream, 0
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def pass_on(self) -> None:
        with contextlib.suppress(FileNotFoundError), self._path.open("rb") as file:
            file.seek(self._done)
            if data := file.read():
                self._done += len(data)
                make_way(mid_line=not data.endswith(b"\n"))
                print(
                    self._decoder.decode(data), end="", file=getattr(sys, self._stream), flush=True
                )


class Worker:
    """One running worker process. Any failed exchange ends it."""

    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self.seconds_queued = 0.0  # by the call in hand
        self.scratch = Path(tempfile.mkdtemp(prefix="pykit-worker-"))
        # The user's own Python may keep rpy2 in its user site, which -I would hide.
        isolation = ["-I"] if reference.private else ["-P"] if reference.rscript else []
        # runpy, because running the file directly would put pykit's modules on its path.
        start = f"import runpy; runpy.run_path({worker.__file__!r}, run_name='__main__')"
        arguments = [str(R_SCRIPTS), str(os.getpid()), str(self.scratch)]
        arguments.append(str(reference.rscript or ""))
        self._relays = [
            _Relay(self.scratch / "printed", "stdout"),
            _Relay(self.scratch / "output", "stderr"),
        ]
        with (self.scratch / "output").open("ab") as output:
            self.process = subprocess.Popen(
                [reference.python, *isolation, "-c", start, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                # The user's own R looks for .Rprofile and renv where it starts.
                cwd=None if reference.rscript else self.scratch,
                env={**reference.variables(), "TMPDIR": str(self.scratch)},
                start_new_session=True,
            )

    def exchange(self, request: dict[str, Any]) -> dict[str, Any]:
        requests, replies = self.process.stdin, self.process.stdout
        assert requests and replies
        try:
            worker.send(requests, request)
            with Task("R" if request["task"] == "r" else ""):
                self._wait_for(replies)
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

    def _wait_for(self, replies: IO[bytes]) -> None:
        began = time.monotonic() - self.seconds_queued
        while True:
            ready = select.select([replies], [], [], _SECONDS_BETWEEN_RELAYS)[0]
            if self.reference.for_user_code:
                for relay in self._relays:
                    relay.pass_on()
            if ready:
                return
            _go_on_waiting(began)

    def ask_r(self, server: str, request: RValue) -> dict[str, RValue]:
        """The reply of `respond` in ``r_scripts/bridge/<server>.R``. A worker has one server."""
        from pykit.bridge.values import read_value, write_value

        asked, answered = self.scratch / "request", self.scratch / "reply"
        try:
            with naming_full_disk(self.scratch):
                write_value(request, asked)
                if error := self.exchange({"task": "r", "server": server}).get("error"):
                    raise RError(f"R: {error}")
                try:
                    return read_value(answered).parts()
                except InputError as damage:  # R only warns when it cannot write
                    raise EngineError(str(damage)) from None
        finally:
            asked.unlink(missing_ok=True)
            answered.unlink(missing_ok=True)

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


class Connection:
    """A worker that starts on first use and again after it ends; calls take turns."""

    def __init__(self, find: Callable[[], Reference | None] = find_reference) -> None:
        self._find = find
        self.disown()

    def disown(self) -> None:
        """Start afresh without touching the worker, which after a fork is the parent's."""
        self._lock = threading.RLock()
        self.worker: Worker | None = None

    def close(self) -> None:
        if self.worker:
            self.worker.stop()
            self.worker = None

    @contextlib.contextmanager
    def turn(self) -> Iterator[Worker]:
        """The running worker, for this thread alone."""
        reference = self._find()
        if reference is None:
            raise EngineUnavailable("the reference engines are not installed: run `pykit setup`")
        began, lock = time.monotonic(), self._lock
        with Task():
            while not lock.acquire(timeout=_SECONDS_BETWEEN_RELAYS):
                _go_on_waiting(began)
        try:
            queued = time.monotonic() - began
            if self.worker and (
                self.worker.reference != reference or self.worker.process.poll() is not None
            ):
                self.close()
            self.worker = self.worker or Worker(reference)
            self.worker.seconds_queued = queued
            yield self.worker
        finally:
            lock.release()

    def start_early(self, packages: Sequence[str], server: str = "methods") -> None:
        """Have R start and load `packages` while Python goes on. The first call reports faults."""
        with contextlib.suppress(EngineError, OSError):
            if self.worker is None:
                with self.turn() as running:
                    assert running.process.stdin
                    request = {"task": "prepare", "server": server, "packages": packages}
                    worker.send(running.process.stdin, request)

    def request(self, task: str, **arguments: Any) -> Any:
        """Run one of the worker's Python tasks."""
        with self.turn() as running:
            reply = running.exchange({"task": task, **arguments})
        for message in reply.get("warnings", ()):
            warn(message)
        if error := reply.get("error"):
            raise EngineError(error)
        return reply["value"]


def lasting(connection: Connection) -> Connection:
    """Tie a connection to this process: it ends with it, and a forked child gets its own."""
    atexit.register(connection.close)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=connection.disown)
    return connection


shared = lasting(Connection())


class RScript:
    """The functions of some files in ``r_scripts/``, named without ``.R`` and sourced in order."""

    def __init__(self, *files: str, connection: Connection = shared) -> None:
        self._files, self._connection = files, connection

    def call(self, function: str, /, **arguments: Any) -> Any:
        """Call `function` with named arguments; see `plain_values` for the types."""
        from pykit.bridge.worker.plain_values import from_r, to_r

        request = to_r({"files": self._files, "name": function, "arguments": arguments})
        with self._connection.turn() as running:
            reply = running.ask_r("methods", request)
        for message in reply["warnings"].values:
            warn(message, RWarning)
        if "error" in reply:
            raise RError(f"R: {reply['error'].values[0]}")
        return from_r(reply["value"])


def fit_medoids(data: Any, **options: Any) -> dict[str, Any]:
    """scikit-learn-extra's ``KMedoids(**options).fit(data)``: a dict with its medoids."""
    return shared.request("medoids", data=data, options=options)
