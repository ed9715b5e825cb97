"""Which engine runs a method."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

import pykit
from pykit.bridge.setup.inventory import installed
from pykit.core.arguments import one_of
from pykit.core.errors import EngineUnavailable, EngineUnsupported
from pykit.core.notices import notify_once
from pykit.core.result import Provenance

ENGINES = ("r", "sklearn-extra", "statsmodels", "native")

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Method:
    """A statistical method's engines, the default first, and the R packages behind "r".

    Used as a decorator on the public function, which `crosscheck` then accepts.
    """

    name: str
    engines: tuple[str, ...]
    r_packages: tuple[str, ...] = ()

    def __call__(self, function: Function) -> Function:
        function.method = self  # type: ignore[attr-defined]
        return function

    def choose(
        self,
        engine: str,
        *,
        suits_default: bool = True,
        unsupported: Mapping[str, str | None] | None = None,
    ) -> str:
        """Resolve `engine`. A named engine is returned or raises; "auto" never raises.

        `suits_default` is false where the default engine would be slow or is known to be
        wrong. `unsupported` maps an engine to the reason why it can't take these arguments.
        """
        unsupported = unsupported or {}
        one_of("engine", engine, ("auto", *self.engines))
        if engine == "auto":
            preferred = os.environ.get("PYKIT_ENGINE") or "auto"
            one_of("PYKIT_ENGINE", preferred, ("auto", *ENGINES))
            engine = preferred if preferred in self.engines else "auto"
        if engine == "auto":
            default = self.engines[0]
            if lacking := self.lacking(default):
                notify_once(f"Running natively: {lacking}")
            return "native" if lacking or not suits_default or unsupported.get(default) else default
        if reason := unsupported.get(engine):
            raise EngineUnsupported(
                f'{self.name} cannot use engine "{engine}" here: {reason}. Use engine "native"'
            )
        if lacking := self.lacking(engine):
            raise EngineUnavailable(f'{self.name} cannot use engine "{engine}": {lacking}')
        return engine

    def lacking(self, engine: str) -> str | None:
        """What stops `engine` from running on this machine, if anything."""
        if not (needs := self._needs(engine)):
            return None
        inventory = installed()
        if not inventory.versions and not inventory.problems:
            return "the reference engines are not installed; `pykit setup` adds them."
        for name in needs:
            if name not in inventory.versions:
                return f"{name} is unusable; see `pykit doctor`, or use `pykit setup`."
        return None

    def record(self, engine: str, /, **settings: Any) -> Provenance:
        """The fields that every result starts with."""
        if needs := self._needs(engine):
            found = installed().versions
            versions = {name: found[name] for name in needs}
        elif engine == "statsmodels":
            import statsmodels

            versions = {"statsmodels": statsmodels.__version__}
        else:
            import numba

            versions = {"numpy": np.__version__, "numba": numba.__version__}
        return {
            "engine": engine,
            "versions": {"pykit": pykit.__version__, **versions},
            "settings": settings,
        }

    def _needs(self, engine: str) -> tuple[str, ...]:
        if engine == "r":
            return ("rpy2", "R", *self.r_packages)
        return ("scikit-learn-extra",) if engine == "sklearn-extra" else ()
