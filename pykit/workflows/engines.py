"""Which engine each method of a workflow runs on, and the record of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pykit
from pykit.core.arguments import one_of
from pykit.core.method import ENGINES, Engine, Method


class Engines:
    """Runs a workflow's methods, and records their engines in `used` and `versions`.

    `request` is one engine for all the methods that have it, or an engine by method, as a
    mapping or as text such as "kmeans=r,silhouette=native". `methods` are the names that it may
    use. The first is the main method, which must have an engine that is asked of them all.

    >>> import pykit as pk
    >>> engines = Engines("native", ["grade"])
    >>> engines.run(pk.grade, [1, 2, 4, 8], classes=2).classes, engines.used
    (2, {'grade': 'native'})
    """

    def __init__(self, request: str | Mapping[str, str], methods: Sequence[str]) -> None:
        if isinstance(request, str) and "=" in request:
            pairs = (pair.partition("=") for pair in request.split(","))
            request = {name.strip(): engine.strip() for name, _, engine in pairs}
        self.main = methods[0]
        if isinstance(request, Mapping):
            self._general = "auto"
            self._asked = {one_of("engine's method", m, methods): request[m] for m in request}
        else:
            self._general = one_of("engine", request, ("auto", *ENGINES))
            self._asked = {self.main: request}
        self.used: dict[str, str] = {}
        self.versions = {"pykit": pykit.__version__}

    def run(
        self, function: Callable[..., Any], /, *args: Any, name: str | None = None, **options: Any
    ) -> Any:
        """Call a public method, recorded under `name` or its own.

        Where "auto" takes different engines for different calls, "native" is recorded, since
        that engine can repeat them all.
        """
        method: Method = function.method  # type: ignore[attr-defined]
        name = name or method.name
        result = function(*args, engine=self._request(name, method), **options)
        mixed = self.used.get(name, result.engine) != result.engine
        self.used[name] = "native" if mixed else result.engine
        self.versions.update(result.versions)
        return result

    def settle(self, name: str, method: Method, steps: float = 0) -> str:
        """Fix and record the engine of a method that is called many times, or on other machines.

        "auto" judges by `steps`, the work of all those calls together.
        """
        whole_run = (
            Engine(each.name, each.run, each.versions, steps=lambda: steps, lacking=each.lacking)
            for each in method.engines.values()
        )
        chosen = Method(name, *whole_run).choose(self._request(name, method))
        self._asked[name] = self.used[name] = chosen.name
        self.versions.update(chosen.versions())
        return chosen.name

    def _request(self, name: str, method: Method) -> str:
        return self._asked.get(name, self._general if self._general in method.engines else "auto")

    def __str__(self) -> str:
        """In the form that `request` takes."""
        return ",".join(f"{name}={engine}" for name, engine in self.used.items())
