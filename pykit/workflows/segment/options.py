"""A run's options, checked once."""

from __future__ import annotations

import numbers
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pykit.core.arguments import whole
from pykit.core.errors import InputError

BY_DISTANCE = ("kmeans", "kmedoids", "hclust", "dbscan")
METHODS = (*BY_DISTANCE, "lca")
MAX_SEGMENTS = 50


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
    return "euclidean" if method in ("kmeans", "lca") or coding == "paper" else "gower"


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
