"""Work in a copy of this process, which starts clean at no cost and may crash without harm."""

from __future__ import annotations

import mmap
import os
import pickle
import struct
import traceback
from collections.abc import Callable
from typing import TypeVar

from pykit.bridge.session.session import r
from pykit.core.errors import EngineError

T = TypeVar("T")


class Died(EngineError):
    """`at` is the statement that was running, or -1."""

    def __init__(self, at: int, cause: str) -> None:
        super().__init__(f"pykit failed while proving the port: {cause}")
        self.at = at


def forked(work: Callable[[Callable[[int], None]], T]) -> T:
    """`work` is given a function to call with the number of each statement that it starts."""
    progress = mmap.mmap(-1, 8)
    reading, writing = os.pipe()

    def starting(number: int) -> None:
        struct.pack_into("q", progress, 0, number)

    starting(-1)
    if (child := os.fork()) == 0:
        try:
            try:
                answer = pickle.dumps((True, work(starting)))
            except Exception:
                answer = pickle.dumps((False, traceback.format_exc()))
            with os.fdopen(writing, "wb") as pipe:
                pipe.write(answer)
            r.restart()
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as source:
        answer = source.read()
    _, status = os.waitpid(child, 0)
    worked, result = pickle.loads(answer or pickle.dumps((False, f"it ended with status {status}")))
    if not worked:
        raise Died(struct.unpack_from("q", progress)[0], result)
    return result
