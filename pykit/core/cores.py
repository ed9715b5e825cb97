"""How many cores to use. Commands ask early, so this imports neither NumPy nor numba."""

from __future__ import annotations

import os

from pykit.core.errors import InputError


def thread_count() -> int:
    if asked := os.environ.get("PYKIT_THREADS"):
        if not asked.isdecimal() or not int(asked):
            raise InputError(f"PYKIT_THREADS must be a whole number of 1 or more, got {asked!r}")
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
