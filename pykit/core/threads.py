"""Compiling native kernels and running them on several threads.

numba's ``parallel=True`` dies after a fork or under threads, so kernels release the GIL and
run on a pool made for the call.
"""

from __future__ import annotations

import importlib
import itertools
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event

from pykit.core.arguments import whole
from pykit.core.notices import notify_once

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_CHUNKS_A_THREAD = 4


def kernel(
    function: Callable[..., Any] | None = None, *, refcounts: bool = True, **options: Any
) -> Any:
    """``numba.njit``, cached and without the GIL. Use as ``@kernel`` or ``@kernel(**options)``.

    The cache notices changes to the kernel's own file only.

    numba counts references atomically to every array that a kernel slices or passes on, which
    can cost more than a short inner loop. ``refcounts=False`` turns that off, and such a kernel
    cannot make arrays. The switch is private to numba, hence numba's upper bound in pyproject.toml.
    """
    if not refcounts:
        options["_nrt"] = False

    def compiled(function: Callable[..., Any]) -> Any:
        settings = {"nogil": True, "error_model": "numpy", **options}
        try:
            return numba.njit(cache=True, **settings)(function)
        except RuntimeError:  # neither the package's folder nor the user's cache is writable
            return numba.njit(**settings)(function)

    return compiled(function) if function else compiled


def warmups() -> dict[str, Callable[[], None]]:
    """By folder, the `warm` of every warmup.py, which compiles kernels ahead of their first use."""
    root = Path(__file__).parents[1]
    areas = sorted(
        ".".join(file.parent.relative_to(root).parts) for file in root.rglob("warmup.py")
    )
    return {area: importlib.import_module(f"pykit.{area}.warmup").warm for area in areas}


def thread_count() -> int:
    if asked := os.environ.get("PYKIT_THREADS"):
        return whole("PYKIT_THREADS", int(asked) if asked.isdecimal() else asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_each(function: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
    """``[function(item) for item in items]``, on several threads."""
    items = list(items)
    threads = min(thread_count(), len(items))
    if threads < 2:
        return [function(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))


def run_split(
    function: Callable[..., Answer],
    size: int,
    *arguments: Any,
    grain: int = 1,
    chunks_a_thread: int = _CHUNKS_A_THREAD,
) -> list[Answer]:
    """``function(start, stop, *arguments)`` over chunks of ``range(size)``, in order.

    `grain` is the least number of items that repays a thread.
    """
    chunks = max(1, min(thread_count() * chunks_a_thread, size // max(grain, 1)))
    edges = [size * chunk // chunks for chunk in range(chunks + 1)]
    return run_each(lambda span: function(*span, *arguments), itertools.pairwise(edges))


class _CompileNotice(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("pykit."):
            notify_once("Compiling native kernels; later runs reuse them.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
