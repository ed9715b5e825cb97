"""A method declares its engines; this chooses one, calls it and records the run."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, TypeVar

import pykit
from pykit.core.arguments import one_of
from pykit.core.errors import EngineUnavailable, EngineUnsupported
from pykit.core.notices import notify_once
from pykit.core.options import option
from pykit.core.progress import Task
from pykit.core.result import Provenance

ENGINES = ("r", "sklearn-extra", "statsmodels", "native")
# A step is one pass of a compiled inner loop, so this many take a second or two.
AUTO_STEPS = 2e8

Function = TypeVar("Function", bound=Callable[..., Any])


def _nothing(*_: Any) -> None:
    return None


@dataclass(frozen=True)
class Engine:
    """One way to compute a method. `run`, `refuses`, `may_differ` and `steps` take its job.

    `refuses` gives the reason why the engine cannot take the job. `may_differ` is true where it
    could end at another answer than the native engine, and `steps` counts its work roughly:
    both only keep "auto" away. `lacking` says what stops it from running on this machine.
    """

    name: str
    run: Callable[..., Any]
    versions: Callable[[], Mapping[str, str]]
    refuses: Callable[..., str | None] = field(default=_nothing, kw_only=True)
    may_differ: Callable[..., bool | None] = field(default=_nothing, kw_only=True)
    steps: Callable[..., float | None] = field(default=_nothing, kw_only=True)
    lacking: Callable[[], str | None] = field(default=_nothing, kw_only=True)

    def record(self, **settings: Any) -> Provenance:
        """The fields that every result starts with."""
        versions = {"pykit": pykit.__version__, **self.versions()}
        return {"engine": self.name, "versions": versions, "settings": settings}


def library_engine(name: str, run: Callable[..., Any], *libraries: str, **limits: Any) -> Engine:
    """An engine that runs in this process, on these Python libraries."""
    versions: dict[str, str] = {}

    def looked_up_once() -> Mapping[str, str]:
        if not versions:
            versions.update({library: version(library) for library in libraries})
        return versions

    return Engine(name, run, looked_up_once, **limits)


def native_engine(run: Callable[..., Any], **limits: Any) -> Engine:
    return library_engine("native", run, "numpy", "numba", **limits)


class Method:
    """A statistical method's engines, the default first.

    It decorates the public function, which `crosscheck` then accepts.
    """

    def __init__(self, name: str, *engines: Engine) -> None:
        self.name = name
        self.engines = {engine.name: engine for engine in engines}

    def __call__(self, function: Function) -> Function:
        function.method = self  # type: ignore[attr-defined]
        return function

    def run(self, engine: str, /, *job: Any) -> tuple[Any, Engine]:
        """The answer to `job`, and the engine that gave it."""
        chosen = self.choose(engine, *job)
        with Task(self.name):
            return chosen.run(*job), chosen

    def choose(self, engine: str, /, *job: Any) -> Engine:
        """A named engine is returned or raises; "auto" never raises."""
        if one_of("engine", engine, ("auto", *self.engines)) == "auto":
            engine = one_of(
                "PYKIT_ENGINE", os.environ.get("PYKIT_ENGINE") or "auto", ("auto", *ENGINES)
            )
            if engine not in self.engines:
                return self._auto(*job)
        chosen = self.engines[engine]
        if reason := chosen.refuses(*job):
            raise EngineUnsupported(
                f'{self.name} cannot use engine "{engine}" here: {reason}. '
                f"Use {option('engine', 'native')}"
            )
        if lacking := chosen.lacking():
            raise EngineUnavailable(f'{self.name} cannot use engine "{engine}": {lacking}')
        return chosen

    def lacking(self, engine: str) -> str | None:
        return self.engines[engine].lacking()

    def _auto(self, *job: Any) -> Engine:
        """The default engine if it is installed, quick and sure of the answer; else native."""
        default = next(iter(self.engines.values()))
        if lacking := default.lacking():
            notify_once(f"Running natively: {lacking}")
        unsuited = (
            lacking
            or (default.steps(*job) or 0) > AUTO_STEPS
            or default.refuses(*job)
            or default.may_differ(*job)
        )
        return self.engines["native"] if unsuited else default
