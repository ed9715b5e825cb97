"""What a hint is tested on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from pykit.parity.findings import Estimate, Finding, relative_errors
from pykit.parity.pairs.registry import plain
from pykit.parity.values import Values, as_values

_MOST_SAMPLES = 60


def agree(a: Any, b: Any, tolerance: float = 1e-9) -> bool:
    """Whether two arrays of numbers would be judged close."""
    a, b = (np.atleast_1d(np.squeeze(np.asarray(x, float))) for x in (a, b))
    if a.shape != b.shape or not a.size:
        return False
    return bool(relative_errors(a, b, Estimate(None)).max() <= tolerance)


@dataclass
class Data:
    """What the answers may have been computed from. The wrong data merely show nothing."""

    source: Any

    @cached_property
    def leaves(self) -> list[Any]:
        return list(islice(_leaves(self.source), 10 * _MOST_SAMPLES))

    @cached_property
    def arrays(self) -> list[np.ndarray]:
        found = (as_values(leaf) for leaf in self.leaves)
        numbers = (x.array for x in found if x and x.array.dtype.kind in "iuf")
        return [array.astype(float) for array in numbers if array.size > 1]

    @cached_property
    def samples(self) -> list[np.ndarray]:
        """Each vector and each column of numbers."""
        vectors = [array for array in self.arrays if array.ndim == 1]
        vectors += [x for array in self.arrays if array.ndim == 2 for x in array.T[:_MOST_SAMPLES]]
        for frame in self._frames():
            numeric = frame.select_dtypes("number").iloc[:, :_MOST_SAMPLES]
            vectors += list(numeric.to_numpy(float, na_value=np.nan).T)
        return vectors[:_MOST_SAMPLES]

    @cached_property
    def two_samples(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Pairs of vectors, and each column of numbers split by each column of two values."""
        vectors = [array for array in self.arrays if array.ndim == 1][:8]
        pairs = [(x, y) for at, x in enumerate(vectors) for y in vectors[at + 1 :]]
        for frame in self._frames():
            numeric = frame.select_dtypes("number").to_numpy(float, na_value=np.nan)
            for codes in _two_valued(frame):
                pairs += [(x[codes == 0], x[codes == 1]) for x in numeric.T[:_MOST_SAMPLES]]
        return [(x[x == x], y[y == y]) for x, y in pairs[:_MOST_SAMPLES]]

    @cached_property
    def tables(self) -> list[np.ndarray]:
        """Two-by-two tables of counts."""
        tables = [array for array in self.arrays if array.shape == (2, 2) and (array >= 0).all()]
        for frame in self._frames():
            columns = list(islice(_two_valued(frame), 8))
            for at, x in enumerate(columns):
                for y in columns[at + 1 :]:
                    cells = (2 * x + y)[(x >= 0) & (y >= 0)]
                    tables.append(np.bincount(cells, minlength=4).reshape(2, 2))
        return [t for t in tables if t.sum(0).all() and t.sum(1).all()][:_MOST_SAMPLES]

    def _frames(self) -> list[pd.DataFrame]:
        return [leaf for leaf in self.leaves if isinstance(leaf, pd.DataFrame)]


@dataclass
class Case:
    """One difference, with its two sides as they were judged."""

    finding: Finding
    ours: Values
    theirs: Values
    data: Data

    @cached_property
    def numbers(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Both sides as floats, if they are numbers."""
        if {self.ours.array.dtype.kind, self.theirs.array.dtype.kind} <= set("iuf"):
            return self.ours.array.astype(float), self.theirs.array.astype(float)
        return None

    @cached_property
    def aligned(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The numbers, if each has its counterpart."""
        matched = self.finding.tolerance > 0 or np.isfinite(self.finding.error)
        same_shape = self.ours.array.shape == self.theirs.array.shape
        return self.numbers if matched and same_shape else None


def _leaves(source: Any) -> Iterator[Any]:
    source = plain(source)
    if isinstance(source, Mapping):
        source = tuple(source.values())
    if isinstance(source, tuple | list) and not all(pd.api.types.is_scalar(x) for x in source):
        for part in source:
            yield from _leaves(part)
    else:
        yield source


def _two_valued(frame: pd.DataFrame) -> Iterator[np.ndarray]:
    for _, column in islice(frame.items(), _MOST_SAMPLES):
        if column.dtype != object or as_values(column):
            codes, values = pd.factorize(column)
            if len(values) == 2:
                yield codes
