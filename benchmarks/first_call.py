"""Print what a method's first native call takes once it is imported: first_call.py NAME

The call is that of the method's own example, with the lines that lead up to it.
"""

from __future__ import annotations

import doctest
import os
import re
import sys
import time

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
    began = time.perf_counter()
    exec("".join(lines), names)
    return time.perf_counter() - began


if __name__ == "__main__":
    print(first_call_seconds(sys.argv[1]))
