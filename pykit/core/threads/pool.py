"""Threads made for one call.

numba's ``parallel=True`` dies after a fork or under threads, so kernels release the GIL and run
here. The caller only waits, so Ctrl-C frees it at once; the threads end with the kernel in hand.
"""

from __future__ import annotations

import contextvars
import itertools
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from pykit.core.cores import thread_count
from pykit.core.progress import Task, abandoned, on_main_thread, stop_if_abandoned

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_CHUNKS_A_THREAD = 4
_SECONDS_BETWEEN_LOOKS = 0.1
# True on the threads of a pool that has work enough for every core.
_cores_are_busy = contextvars.ContextVar("cores_are_busy", default=False)


def run_each(
    function: Callable[[Item], Answer], items: Iterable[Item], description: str = ""
) -> list[Answer]:
    """``[function(item) for item in items]``, on several threads, with progress if it is long."""
    items = list(items)
    threads = 1 if _cores_are_busy.get() else min(thread_count(), len(items))
    with Task(description, len(items) if len(items) > 1 else None) as task:
        if threads > 1:
            return _on_threads(function, items, threads, task)
        answers = []
        for item in items:
            stop_if_abandoned()
            answers.append(function(item))
            task.done += 1
        return answers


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


def interruptibly(function: Callable[..., Answer], /, *args: Any, **kwargs: Any) -> Answer:
    """A call of compiled code that releases the GIL but never looks for Ctrl-C."""
    if not on_main_thread():
        return function(*args, **kwargs)
    with Task() as task:
        return _on_threads(lambda _: function(*args, **kwargs), [None], 1, task)[0]


def _on_threads(
    function: Callable[[Item], Answer], items: Sequence[Item], count: int, task: Task
) -> list[Answer]:
    answers: list[Any] = [None] * len(items)
    errors: dict[int, BaseException] = {}
    places, given_up = iter(range(len(items))), threading.Event()

    def work() -> None:
        abandoned.set((*abandoned.get(), given_up))
        _cores_are_busy.set(len(items) >= _CHUNKS_A_THREAD * count)
        while not errors and (at := next(places, None)) is not None:
            try:
                stop_if_abandoned()
                answers[at] = function(items[at])
            except BaseException as error:
                errors[at] = error
            task.done += 1

    threads = [
        threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True)
        for _ in range(count)
    ]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(_SECONDS_BETWEEN_LOOKS)
    except BaseException:
        given_up.set()
        raise
    if errors:
        raise errors.pop(min(errors))
    return answers
