"""CLARA: PAM on samples, drawn as R's `clara` draws them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from pykit.cluster.distance.metrics import Space
from pykit.cluster.duplicates import distinct_rows
from pykit.cluster.kmedoids.native import Search, distances_from
from pykit.core.errors import InputError
from pykit.core.random.stream import RandomStream

OWN_PERIOD = 65536


def clara(
    space: Space,
    weights: np.ndarray,
    k: int,
    samples: int,
    sample_size: int,
    pam_like: bool,
    stream: RandomStream | None,
) -> tuple[np.ndarray, np.ndarray]:
    """The first medoids that serve all rows best, and their sample.

    Without a `stream`, the samples come from `clara`'s own generator. One is passed over if
    two of its rows, or a row and every medoid, have no column on which to compare them.
    """
    uniforms = _own_uniforms() if stream is None else _r_uniforms(stream)
    # Two copies of a row stay apart here: a sample may have fewer than k distinct rows.
    apart = distinct_rows(np.arange(sample_size)[:, None])
    least, best, best_sample = np.inf, np.empty(0, np.int64), np.empty(0, np.int64)
    for _ in range(1 if sample_size == len(space) else samples):
        sample = _draw(len(space), sample_size, set(best.tolist()), uniforms)
        search = Search(space.take(sample), apart, weights[sample], k)
        if np.isnan(search.totals).any():
            continue
        search.build()
        search.swap(pam_like=pam_like, least_saving=0.0)
        medoids = sample[search.medoids]
        # Summed row by row, so that rounding settles a tie between samples as in R.
        total = np.cumsum(weights * np.fmin.reduce(distances_from(space, medoids)))[-1]
        if total < least:
            least, best, best_sample = total, medoids, sample
    if not len(best):
        raise InputError(
            "every sample has a row that shares no column with some other row of X; "
            "draw more samples, or fill in missing values"
        )
    return best, best_sample


def _draw(rows: int, size: int, kept: set[int], uniforms: Iterator[float]) -> np.ndarray:
    """`size` rows that include `kept`. For over half of the rows, those left out are drawn."""
    most = rows < 2 * size
    drawn: set[int] = set()
    while len(drawn) < (rows - size if most else size - len(kept)):
        if (row := int(rows * next(uniforms))) not in kept:
            drawn.add(row)
    return np.array(sorted(set(range(rows)) - drawn if most else drawn | kept))


def _own_uniforms() -> Iterator[float]:
    state = 0
    while True:
        state = (5761 * state + 999) % OWN_PERIOD
        yield state / OWN_PERIOD


def _r_uniforms(stream: RandomStream) -> Iterator[float]:
    while True:
        yield stream.runif(1)[0]
