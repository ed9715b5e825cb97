"""Weighted pairs from one set of points to another, summed by distance."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from pykit.core.errors import InputError
from pykit.core.threads import run_split
from pykit.spatial.geometry.points import Points
from pykit.spatial.pairs.pair_kernels import pair_moments
from pykit.spatial.summaries import ripley_kernels as rows
from pykit.spatial.summaries.close_pairs import MAX_PAIRS, directed_edges, self_overlap

_ROWS = {"none": rows.UNCORRECTED, "isotropic": rows.ISOTROPIC, "translation": rows.TRANSLATION}
_ROWS |= {"border": rows.BORDER, "modified_border": rows.BORDER}
_STRIPS_A_REACH = 6


def pair_sums(
    centres: Points,
    others: Points | None,
    breaks: np.ndarray,
    corrections: Collection[str],
    *,
    reach: float | None = None,
    powers: int = 1,
    stepwise: bool = False,
) -> dict[str, np.ndarray]:
    """`pair_moments` by correction, for ordered pairs; with no `others`, among the `centres`.

    "centres" has the weight of those that count at each break under the border correction.
    """
    window, reach = centres.window, float(breaks[-1] if reach is None else reach)
    larger = max(centres, others or centres, key=len)
    if len(larger) ** 2 > MAX_PAIRS and larger.pairs_within(reach) > MAX_PAIRS:
        raise InputError(f"over {MAX_PAIRS:,} pairs are within {reach:g}; use shorter distances")
    height, bottom = max(reach / _STRIPS_A_REACH, window.sides[1] / 60_000), window.bounds[1]
    targets, starts = _places(others or centres, bottom, height)
    sources = targets if others is None else _places(centres, bottom, height)[0]
    border, serves = any("border" in name for name in corrections), np.zeros(len(sources[0]), int)
    if border:
        margins, step = window.to_edge(sources[0], sources[1]), breaks[-1] / (len(breaks) - 1)
        serves = (
            np.ceil(margins / step) if stepwise else np.searchsorted(breaks, margins, "right") + 1
        )
        serves = np.minimum(serves, len(breaks)).astype(int)
    wanted = "isotropic" in corrections, "translation" in corrections, border
    overlap = self_overlap(window) if wanted[1] and not window.is_rectangle else np.empty((0, 0))
    geometry = directed_edges(window), window.sides, overlap
    places = sources, serves, targets, others is None, (starts, float(bottom), float(height))
    job = *places, np.array(breaks), reach, stepwise, powers, wanted, geometry
    table = np.sum(run_split(pair_moments, len(serves), *job, grain=200), axis=0)[:, :-1]
    serving = np.cumsum(np.bincount(serves, sources[2], len(breaks) + 1)[::-1])[-2::-1]
    return {name: table[_ROWS[name]] for name in corrections} | {"centres": serving}


def _places(points: Points, bottom: float, height: float) -> tuple[np.ndarray, np.ndarray]:
    """The distinct places by strip, as `pair_moments` takes them, and where each strip starts."""
    places, place = np.unique(points.x + 1j * points.y, return_inverse=True)
    weights = np.ones(len(points)) if points.weights is None else points.weights
    table = [places.real, places.imag, np.bincount(place, weights), np.bincount(place, weights**2)]
    strip = np.maximum((places.imag - bottom) / height, 0).astype(int)
    order = np.argsort(strip, kind="stable")
    return np.ascontiguousarray(np.array(table)[:, order]), np.append(
        0, np.bincount(strip).cumsum()
    )
