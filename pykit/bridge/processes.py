"""Child processes that never outlive pykit."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def guarded(
    command: Sequence[str | Path], variables: Mapping[str, str], **how: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """A process that ends, with all that it started, on leaving the block or if pykit is killed."""
    process = subprocess.Popen(command, env=variables, start_new_session=True, **how)
    # Its input closes when pykit dies, however that happens.
    watchdog = subprocess.Popen(
        ["/bin/sh", "-c", f"read _; kill -s KILL -- -{process.pid}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        watchdog.kill()
        watchdog.communicate()
        kill_group(process)


def kill_group(process: subprocess.Popen[bytes]) -> None:
    """End a process that leads its own session, and whatever it started."""
    if process.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
