"""Declaring spatstat as a method's engine."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from pykit.bridge.engines import r_engine
from pykit.core.method import Engine

SPATSTAT = ("spatstat.explore", "spatstat.geom")
# spatstat lists every pair in reach of a compact kernel, at about 100 bytes each.
MAX_LISTED_PAIRS = 50_000_000


def spatstat_engine(run: Callable[..., Any], **limits: Any) -> Engine:
    return r_engine(run, *SPATSTAT, **limits)


def image_for_r(surface: Any) -> dict[str, np.ndarray]:
    """The arguments of `as_image` in r_scripts/spatial/patterns.R."""
    return {"values": surface.values, "frame": np.array(surface.window.frame_of(surface.grid))}


def too_many(pairs: float) -> str | None:
    """Why spatstat should not be asked to list these pairs, if it should not."""
    if pairs <= MAX_LISTED_PAIRS:
        return None
    return f"spatstat would hold about {pairs:,.0f} pairs in memory (limit {MAX_LISTED_PAIRS:,})"
