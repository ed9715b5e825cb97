"""Side-by-side timing. A benchmark module's `cases(scale)` yields a `Case` for each job.

`scale` is 0.1 (small), 1 (usual, where the targets apply) or 10.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

_ENOUGH_SECONDS = 1.0
_MOST_REPEATS = 7


@dataclass(frozen=True)
class Peer:
    """Another way to the same answer. `target` is the least speed-up that must hold over it."""

    run: Callable[[], Any]
    agrees: Callable[[Any, Any], bool]  # (native's answer, this peer's answer)
    target: float | None = None


@dataclass(frozen=True)
class Case:
    job: str
    native: Callable[[], Any]
    peers: dict[str, Peer] = field(default_factory=dict)
    most_megabytes: float | None = None  # a target for the native call


@dataclass(frozen=True)
class Timed:
    """The answer of a call that times itself, as only part of its time counts."""

    seconds: float


def best_time(run: Callable[[], Any], fewest: int = 1) -> tuple[float, Any]:
    """The fastest of up to seven calls, and the answer. Slow calls are repeated less."""
    times: list[float] = []
    own: list[float] = []
    while len(times) < fewest or (
        len(times) < _MOST_REPEATS and sum(times) < _ENOUGH_SECONDS * (4 if len(times) < 2 else 1)
    ):
        started = time.perf_counter()
        answer = run()
        times.append(time.perf_counter() - started)
        own.append(answer.seconds if isinstance(answer, Timed) else times[-1])
    return min(own), answer


def close(ours: Any, theirs: Any, tolerance: float = 1e-9) -> bool:
    """Equal within `tolerance` of the peak."""
    reach = tolerance * np.nanmax(np.abs(theirs))
    return np.shape(ours) == np.shape(theirs) and bool(
        np.allclose(ours, theirs, rtol=0, atol=reach, equal_nan=True)
    )


def results_agree(ours: Any, theirs: Any) -> bool:
    """`crosscheck`'s judgement of two pykit results."""
    from pykit.parity.verdicts import judge

    return all(f.verdict != "different" for f in judge(ours, theirs.engine, theirs.quantities()))
