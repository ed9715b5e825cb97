"""A run's options, checked once, and the engine that each method keeps for the whole run."""

from __future__ import annotations

import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pykit.core.arguments import one_of, whole
from pykit.core.errors import InputError

METHODS = ("kmeans", "kmedoids", "hclust", "dbscan")
MAX_SEGMENTS = 50

_WITH_ENGINES = (*METHODS, "silhouette", "rake")


@dataclass(frozen=True)
class Options:
    ks: tuple[int, ...]
    method: str
    metric: str
    coding: str
    seed: int
    nstart: int
    algorithm: str
    linkage: str
    eps: float | None
    min_points: int | None
    permutations: int
    bootstraps: int


def default_metric(method: str, coding: str) -> str:
    return "euclidean" if method == "kmeans" or coding == "paper" else "gower"


def parse_ks(name: str, value: int | str | Iterable[int]) -> tuple[int, ...]:
    """The numbers of segments to try, from 4, "2-8", "3,5" or any iterable."""
    asked: list[Any]
    if isinstance(value, str):
        asked = []
        for part in value.split(","):
            if not (span := re.fullmatch(r"\s*(\d{1,6})\s*(?:[-:–]\s*(\d{1,6})\s*)?", part)):
                raise InputError(f"{name} must be like 4, 2-8 or 3,5; got {value!r}")
            asked += range(int(span[1]), int(span[2] or span[1]) + 1)
    else:
        asked = [value] if isinstance(value, numbers.Number | None) else list(value)  # type: ignore[arg-type]
    if not asked:
        raise InputError(f"{name} must name at least one number of segments, got {value!r}")
    return tuple(sorted({whole(name, k, minimum=2, maximum=MAX_SEGMENTS) for k in asked}))


class Engines:
    """Runs methods, holding each to the engine of its first call.

    `request` is one engine for all the methods that have it, or an engine by method, as a
    mapping or as text such as "kmeans=r,silhouette=native".
    """

    def __init__(self, request: str | Mapping[str, str], main: str) -> None:
        if isinstance(request, str) and "=" in request:
            pairs = (pair.partition("=") for pair in request.split(","))
            request = {name.strip(): engine.strip() for name, _, engine in pairs}
        if isinstance(request, Mapping):
            self._general = "auto"
            self._asked = {one_of("engine's method", m, _WITH_ENGINES): request[m] for m in request}
        else:
            self._general = one_of("engine", request, ("auto", "native", "r", "sklearn-extra"))
            self._asked = {main: request}
        self.chosen: dict[str, str] = {}
        self.versions: dict[str, str] = {}

    def run(
        self, function: Callable[..., Any], *args: Any, suits_default: bool = True, **options: Any
    ) -> Any:
        method = function.method  # type: ignore[attr-defined]
        name = "silhouette" if method.name == "silhouettes" else method.name
        general = self._general if self._general in method.engines else "auto"
        engine = self.chosen.get(name) or self._asked.get(name, general)
        if not suits_default:
            engine = method.choose(engine, suits_default=False)
        result = function(*args, engine=engine, **options)
        self.chosen[name] = result.engine
        self.versions.update(result.versions)
        return result
