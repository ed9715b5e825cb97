"""Many patterns in one window, end to end, so that one call of a kernel takes them all."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pykit.core.arguments import read_only
from pykit.spatial.geometry.points import Points


@dataclass(frozen=True, eq=False)
class Batch:
    """Pattern k is from ``ends[k]`` to ``ends[k + 1]``. All lie in the window of `like`."""

    x: np.ndarray
    y: np.ndarray
    ends: np.ndarray
    like: Points
    weights: np.ndarray | None = None

    @classmethod
    def joined(cls, x: Sequence[np.ndarray], y: Sequence[np.ndarray], like: Points) -> Batch:
        ends = np.array([0, *itertools.accumulate(map(len, x))])
        return cls(read_only(np.concatenate(x)), read_only(np.concatenate(y)), ends, like)

    @classmethod
    def of(cls, points: Points) -> Batch:
        return cls(points.x, points.y, np.array([0, len(points)]), points)

    @property
    def sizes(self) -> np.ndarray:
        """A column."""
        return (self.ends[1:] - self.ends[:-1])[:, None]

    @property
    def total(self) -> np.ndarray:
        """A column of each pattern's weight."""
        if self.weights is None:
            return self.sizes
        return np.array([[part.sum()] for part in np.split(self.weights, self.ends[1:-1])])

    def where(self, kept: np.ndarray) -> Batch:
        rows = np.flatnonzero(kept)
        x, y = read_only(self.x[rows]), read_only(self.y[rows])
        return Batch(x, y, rows.searchsorted(self.ends), self.like)

    def __len__(self) -> int:
        return len(self.ends) - 1

    def __iter__(self) -> Iterator[Points]:
        if len(self) == 1 and self.x is self.like.x:
            yield self.like
            return
        for start, stop in itertools.pairwise(self.ends):
            yield self.like.with_locations(self.x[start:stop], self.y[start:stop])
