"""Print what a method's first native call takes once it is imported: first_call.py NAME

The call is that of the method's own example, with the lines that lead up to it. Libraries that
pykit imports late count as imports; what numba imports to load a kernel counts as the call.
"""

from __future__ import annotations

import builtins
import contextlib
import doctest
import os
import re
import sys
import tempfile
import time
from typing import Any

import pykit as pk


def method_names() -> list[str]:
    return [name for name in pk.__all__ if hasattr(getattr(pk, name), "method")]


def first_call_seconds(name: str) -> float:
    os.environ["PYKIT_ENGINE"] = "native"
    lines = [
        each.source for each in doctest.DocTestParser().get_examples(getattr(pk, name).__doc__)
    ]
    lines = lines[: 1 + next(at for at, line in enumerate(lines) if f"pk.{name}(" in line)]
    imports = "".join(line for line in lines if line.startswith(("import ", "from ")))
    names: dict[str, object] = {}
    exec(imports + "\n".join(re.findall(r"\bpk\.\w+", "".join(lines))), names)
    plain, importing = builtins.__import__, [0.0]

    def timed(module: str, globals: Any = None, *more: Any, **named: Any) -> Any:
        before, started = importing[0], time.perf_counter()
        found = plain(module, globals, *more, **named)
        if globals and globals.get("__name__", "").startswith("pykit."):
            importing[0] = before + time.perf_counter() - started
        return found

    builtins.__import__ = timed
    began = time.perf_counter()
    exec("".join(lines), names)
    return time.perf_counter() - began - importing[0]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        print(first_call_seconds(sys.argv[1]))
