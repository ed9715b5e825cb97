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

    @classmethod
    def joined(cls, x: Sequence[np.ndarray], y: Sequence[np.ndarray], like: Points) -> Batch:
        ends = np.array([0, *itertools.accumulate(map(len, x))])
        whole = (read_only(np.concatenate(v) if len(v) > 1 else v[0]) for v in (x, y))
        return cls(*whole, ends, like)  # type: ignore[call-arg, arg-type]

    @classmethod
    def of(cls, points: Points) -> Batch:
        return cls(points.x, points.y, np.array([0, len(points)]), points)

    @property
    def sizes(self) -> np.ndarray:
        """A column."""
        return (self.ends[1:] - self.ends[:-1])[:, None]

    def where(self, kept: np.ndarray) -> Batch:
        rows = np.flatnonzero(kept)
        x, y = read_only(self.x[rows]), read_only(self.y[rows])
        return Batch(x, y, rows.searchsorted(self.ends), self.like)

    def __len__(self) -> int:
        return len(self.ends) - 1

    def __iter__(self) -> Iterator[Points]:
        for start, stop in itertools.pairwise(self.ends):
            own = self.x is self.like.x and len(self) == 1
            yield (
                self.like
                if own
                else self.like.with_locations(self.x[start:stop], self.y[start:stop])
            )
