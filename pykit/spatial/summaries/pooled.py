"""One quadrat test for several patterns, as spatstat's on a split pattern."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.errors import InputError
from pykit.core.result import Quantity, Result
from pykit.spatial.geometry.checks import as_points
from pykit.spatial.geometry.points import Points
from pykit.spatial.summaries.quadrat_engines import QUADRAT_TEST, chi_squared_p, in_words
from pykit.spatial.summaries.quadrats import QuadratTest, quadrat_test

_FIGURES = ("statistic", "df", "p_value")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PooledTest(Result):
    """The sum of the `tests` of each pattern: its `statistic`, `df` and `p_value`."""

    tests: Mapping[Any, QuadratTest]
    statistic: float
    df: int
    p_value: float

    def quantities(self) -> dict[str, Quantity]:
        return {name: Quantity(getattr(self, name)) for name in _FIGURES}

    def headline(self) -> str:
        return f"Pooled test of complete spatial randomness {in_words(self)} (engine {self.engine})"

    def to_frame(self) -> pd.DataFrame:
        columns = {name: [getattr(test, name) for test in self.tests.values()] for name in _FIGURES}
        return pd.DataFrame({"pattern": list(self.tests), **columns})

    def plot(self, *, ax: Any = None) -> Any:
        """Draw each pattern's counts, side by side."""
        from pykit.report.figures import drawing

        with drawing(ax, 5 * len(self.tests), 4, 1, len(self.tests)) as panels:
            for (name, test), axes in zip(self.tests.items(), np.ravel(panels), strict=True):
                test.plot(ax=axes).set_title(str(name))
        return panels


@QUADRAT_TEST
def pooled_quadrat_test(
    parts: Mapping[Any, Points], *, engine: str = "auto", **options: Any
) -> PooledTest:
    """Test whether each of several patterns is completely random, at an intensity of its own.

    `parts` is a dict such as ``points.split()``, and the options are those of `quadrat_test`.

    Examples
    --------
    >>> import pykit as pk
    >>> parts = {"oak": pk.random_points(90, seed=1), "ash": pk.random_points(60, seed=2)}
    >>> pk.pooled_quadrat_test(parts, nx=3).df
    16
    """
    if not isinstance(parts, Mapping) or not parts:
        raise InputError("parts must be a dict of one or more Points, such as points.split()")
    if empty := [name for name, part in parts.items() if not len(as_points(part, "each part"))]:
        raise InputError(
            f"no point is of the type {', '.join(map(repr, empty))}, so it has no intensity to "
            "test; leave it out of parts"
        )
    tests = {name: quadrat_test(part, engine=engine, **options) for name, part in parts.items()}
    statistic, df = (sum(getattr(test, name) for test in tests.values()) for name in _FIGURES[:2])
    first = next(iter(tests.values()))
    return PooledTest(
        engine=first.engine,
        versions=first.versions,
        settings=first.settings,
        tests=tests,
        statistic=statistic,
        df=df,
        p_value=chi_squared_p(statistic, df, first.settings["alternative"]),
    )
