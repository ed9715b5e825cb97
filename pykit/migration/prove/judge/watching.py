"""Running a port's statements, and noting what each prints and draws."""

from __future__ import annotations

import ast
import builtins
import contextlib
import copy
import io
import signal
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pykit.migration.prove import sinks
from pykit.migration.prove.drawing.easel import Easel
from pykit.migration.prove.judge.confinement import DIVERTED, Diversions
from pykit.migration.prove.judge.sums import judged_as, take_terms
from pykit.migration.record.recording import MOST_CHARACTERS, MOST_SHOWN
from pykit.migration.record.surroundings import Surroundings
from pykit.migration.translate.names import IMPORTS
from pykit.parity.pairs.registry import as_now

NO_VALUE: Any = object()
# These show a value in a layout of their own, and are judged by that value.
_SHOWING_METHODS = ("info", "show")
_SHOWING_FUNCTIONS = (
    "base.structure",
    "base.show_table",
    "base.show",
    "base.show_plots",
    "base.ggsave",
    "base.show_clusters",
    "base.show_gap",
)


class TooSlow(BaseException):
    """Not an Exception, so that a port's own ``try`` does not catch it."""


@dataclass
class Seen:
    """What one statement did. `printed` pairs each piece of text with the value that it shows."""

    printed: list[tuple[str, Any]] = field(default_factory=list)
    characters: int = 0
    values: int = 0
    drawn: Any = None
    seconds: float = 0.0
    error: str | None = None

    def add(self, text: str, value: Any = NO_VALUE) -> None:
        if self.characters > 4 * MOST_CHARACTERS and value is NO_VALUE:
            return
        if value is not NO_VALUE and not isinstance(value, str):
            self.values += 1
            if self.values > MOST_SHOWN + 1:
                return
            if isinstance(value, np.ndarray | pd.DataFrame | pd.Series | list | dict):
                value = copy.copy(value)
            value = as_now(value)
        if self.characters <= 4 * MOST_CHARACTERS or not isinstance(value, str):
            self.characters += len(text)
            self.printed.append((text, value))


class _Output(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, add: Callable[[str], None]) -> None:
        self._add = add

    def write(self, text: str) -> int:
        self._add(text)
        return len(text)


class _Importing(dict[str, Any]):
    """Built-in names, with whatever a port may import loaded on first use."""

    def __missing__(self, name: str) -> Any:
        found: dict[str, Any] = {}
        exec(IMPORTS[name], found)
        return self.setdefault(name, found[name])


class Watcher:
    """A port's namespace. With `importing`, its code needs no import lines."""

    def __init__(self, surroundings: Surroundings, file: str, *, importing: bool = False) -> None:
        self.surroundings, self.file = surroundings, file
        self.easel = Easel()
        self.branches: list[int] = []
        self.taken: set[int] = set()
        self._seen = Seen()
        hooks = {"print": self._print, "__shown__": self._shown, "__taken__": self.taken.add}
        names = (_Importing if importing else dict)(vars(builtins), **hooks)
        names |= {"__summed__": self._summed, DIVERTED: surroundings.diverted}
        self.namespace: dict[str, Any] = {"__name__": "__main__", "__file__": file}
        self.namespace["__builtins__"] = names

    def run(self, nodes: list[ast.stmt], seconds: float | None = None) -> Seen:
        seen = self._seen = Seen()
        module = _Instruments(self).visit(ast.Module(copy.deepcopy(nodes), []))
        module = Diversions(self.surroundings).visit(module)
        self.easel.start()
        began = time.perf_counter()
        try:
            with self._capturing(seen.add), time_limit(seconds):
                exec(compile(ast.fix_missing_locations(module), self.file, "exec"), self.namespace)
        except TooSlow:
            seen.error = f"it was still running after {seconds:.0f} s"
        except SystemExit as leaving:
            seen.error = f"it ended with status {leaving.code}" if leaving.code else None
        except Exception as error:
            seen.error = f"{type(error).__name__}: {error}"
        seen.seconds = time.perf_counter() - began
        sinks.fill("".join(text for text, _ in seen.printed))
        seen.drawn = self.easel.drawn()
        self._seen = Seen()
        return seen

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """What runs in this block is neither printed nor drawn."""
        with self._capturing(lambda text: None), self.easel.aside():
            yield

    @contextlib.contextmanager
    def _capturing(self, add: Callable[[str], None]) -> Iterator[None]:
        with contextlib.redirect_stdout(_Output(add)), warnings.catch_warnings(action="ignore"):
            yield

    def _print(self, *values: Any, **how: Any) -> None:
        if len(values) == 1 and not how:
            self._shown(values[0], print)
        else:
            print(*values, **how)

    def _summed(self, terms: Any, add_up: Callable[[Any], Any]) -> None:
        total = add_up(terms)
        self._shown(judged_as(total, terms, add_up), lambda _: print(total))

    def _shown(self, value: Any, show: Callable[[Any], Any]) -> None:
        seen, self._seen, text = self._seen, Seen(), io.StringIO()
        try:
            with contextlib.redirect_stdout(text):
                show(value)
        finally:
            self._seen = seen
        seen.add(text.getvalue(), value)


class _Instruments(ast.NodeTransformer):
    """Notes a port's branches and what it shows."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher

    def visit_If(self, node: ast.If) -> ast.AST:
        self.generic_visit(node)
        branches = self._watcher.branches
        for body in (node.body, node.orelse):
            if body and not (body is node.orelse and isinstance(body[0], ast.If)):
                body.insert(0, ast.parse(f"__taken__({len(branches)})").body[0])
                branches.append(getattr(node, "lineno", 0))
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        self.generic_visit(node)
        hook = "__shown__"
        match node.value:
            case ast.Call(ast.Name("print"), [total], []) if terms := take_terms(
                total, ast.Name("_", ast.Load())
            ):
                hook, shown, node.value = "__summed__", terms, total
            case ast.Call(ast.Name("print"), [ast.Call(ast.Attribute(shown, "summary"), [])]):
                node.value.args[0].func.value = ast.Name("_", ast.Load())  # type: ignore[attr-defined]
            case ast.Call(function, [shown, *_]) if ast.unparse(function) in _SHOWING_FUNCTIONS:
                node.value.args[0] = ast.Name("_", ast.Load())
            case ast.Call(ast.Attribute(shown, name), [] | [ast.Name("rng")]) if (
                name in _SHOWING_METHODS and ast.unparse(shown) not in IMPORTS
            ):
                node.value.func.value = ast.Name("_", ast.Load())  # type: ignore[attr-defined]
            case _:
                return node
        show = ast.Lambda(ast.arguments([], [ast.arg("_")], None, [], [], None, []), node.value)
        return ast.Expr(ast.Call(ast.Name(hook, ast.Load()), [shown, show], []))


@contextlib.contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Of processor time, so that a busy machine does not change a port."""

    def expire(*_: Any) -> None:
        raise TooSlow

    if seconds is None:
        yield
        return
    before = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
