"""Long work: one line that shows it in a terminal or a notebook, and its end after Ctrl-C.

The main thread lists what it is doing, and another thread draws that once it has taken a second.
"""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextvars import ContextVar
from typing import Any, TypeVar

from pykit.core.resources import name_full_scratch

Item = TypeVar("Item")

QUIET_SECONDS = 1.0
_SECONDS_A_FRAME = 0.2
_BAR_WIDTH = 20

# On a helper thread, an event for each caller above it, set when that one stops waiting.
abandoned: ContextVar[tuple[threading.Event, ...]] = ContextVar("abandoned", default=())


def stop_if_abandoned() -> None:
    """Pass Ctrl-C on to a helper thread, which no signal reaches."""
    for event in abandoned.get():
        if event.is_set():
            raise KeyboardInterrupt


def on_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(getattr(ipython, "get_ipython", lambda: None)(), "kernel")


class Task:
    """``with Task("Fitting", total) as task:``, adding to `task.done`. It is cheap, and nests."""

    def __init__(self, description: str = "", total: float | None = None) -> None:
        self.description, self.total, self.done = description, total, 0.0
        self.began = time.monotonic()

    def __enter__(self) -> Task:
        if on_main_thread():
            _line.add(self)
        return self

    def __exit__(self, *_: object) -> None:
        _line.remove(self)


def track(
    iterable: Iterable[Item],
    description: str,
    total: float | None = None,
    size: Callable[[Item], float] | None = None,
) -> Iterator[Item]:
    """Yield the items as a `Task`.

    Each item counts as one towards `total`, or as `size(item)`: batches of rows take
    `total=count_rows(path), size=len`.
    """
    if total is None and size is None and isinstance(iterable, Sized):
        total = len(iterable)
    with Task(description, total) as task:
        for item in iterable:
            stop_if_abandoned()
            yield item
            task.done += size(item) if size else 1


def as_task(function: Callable[..., Any], description: str) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            with Task(description):
                return function(*args, **kwargs)
        except OSError as error:
            name_full_scratch(error)
            raise

    return call


def make_way(*, mid_line: bool = False) -> None:
    """Call before printing. After text that ends `mid_line`, progress waits for the line's end."""
    with _line.lock:
        _line.hidden_until = float("inf") if mid_line else time.monotonic() + QUIET_SECONDS
        if _line.screen:
            _line.screen.make_way()


def _words(tasks: list[Task], now: float) -> str:
    """The whole job's name and time, with its outermost counted step, or else its latest."""
    lasting = [task for task in tasks if now - task.began > QUIET_SECONDS / 2]
    counted = next((task for task in lasting if task.total), None)
    above = lasting[: lasting.index(counted) + 1] if counted else lasting
    names = [task.description for task in above if task.description] or ["Computing"]
    step = "" if names[0].endswith(names[-1]) else f": {names[-1]}"
    minutes, seconds = divmod(int(now - tasks[0].began), 60)
    words = f"{names[0]}{step}  {minutes}:{seconds:02}"
    if not (counted and counted.total):
        return words
    share = min(counted.done / counted.total, 1)
    return f"{words}  [{'#' * int(share * _BAR_WIDTH):-<{_BAR_WIDTH}}] {share:.0%}"


class _Terminal:
    def __init__(self) -> None:
        self._stream, self._width = sys.stderr, 0

    def draw(self, words: str) -> None:
        with contextlib.suppress(OSError, ValueError):  # the terminal may have gone
            words = words[: (os.get_terminal_size(self._stream.fileno()).columns or 80) - 1]
            if words or self._width:
                print(f"\r{words:{self._width}}\r", end="", file=self._stream, flush=True)
            self._width = len(words)

    def make_way(self) -> None:
        self.draw("")


class _Notebook:
    """An output of its own, which printing does not disturb."""

    def __init__(self) -> None:
        self._output: Any = None

    def draw(self, words: str) -> None:
        from IPython.display import display

        content = {"text/plain": words} if words else {}
        if self._output:
            self._output.update(content, raw=True)
        elif words:
            self._output = display(content, raw=True, display_id=True)

    def make_way(self) -> None:
        pass


def _find_screen() -> _Terminal | _Notebook | None:
    with contextlib.suppress(AttributeError, ValueError):  # standard error is missing or closed
        if in_notebook() or sys.stderr.isatty():
            wanted = os.environ.get("PYKIT_PROGRESS") != "0"
            return (_Notebook() if in_notebook() else _Terminal()) if wanted else None
    return None


class _Line:
    """The main thread's tasks, outermost first, and the thread that draws them."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.tasks: list[Task] = []
        self.screen: _Terminal | _Notebook | None = None
        self.hidden_until = 0.0
        self.lock = threading.RLock()
        self._drawing = False

    def add(self, task: Task) -> None:
        if self.tasks:
            self.tasks.append(task)
        elif screen := _find_screen():
            with self.lock:
                self.screen, self.hidden_until = screen, task.began + QUIET_SECONDS
                self.tasks.append(task)
                if not self._drawing:
                    self._drawing = True
                    threading.Thread(target=self._keep_drawing, daemon=True).start()

    def remove(self, task: Task) -> None:
        if task in self.tasks:
            with self.lock:
                # Any later one belongs to a generator that was left unfinished.
                del self.tasks[self.tasks.index(task) :]
                if self.screen and not self.tasks:
                    self.screen.draw("")
                    self.screen = None

    def _keep_drawing(self) -> None:
        while True:
            time.sleep(_SECONDS_A_FRAME)
            with self.lock:
                if not (self.tasks and self.screen):
                    self._drawing = False
                    return
                if (now := time.monotonic()) > self.hidden_until:
                    self.screen.draw(_words(self.tasks.copy(), now))


_line = _Line()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_line.reset)
