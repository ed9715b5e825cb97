"""The stages of sampling, and the variance of a total over them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pykit.core.errors import InputError

LONELY = ("fail", "remove", "certainty", "adjust", "average")
# A stratum of which less than this share is left out was sampled whole.
_WHOLE = 1e-7
# Fewer do not repay the import of SciPy's sparse matrices.
_MANY_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Stage:
    """`units` and `strata` number each row's, across the sample. The rest go by stratum.

    `unsampled` is the finite-population correction, and `reached` the chance that the earlier
    stages came to the stratum.
    """

    units: np.ndarray
    strata: np.ndarray
    sampled: np.ndarray
    unsampled: np.ndarray
    reached: np.ndarray
    names: list[str]

    @property
    def is_of_rows(self) -> bool:
        return int(self.sampled.sum()) == len(self.units)


def numbered(*columns: np.ndarray | pd.Series) -> np.ndarray:
    """A number from 0 for each combination of the columns' values."""
    codes = pd.factorize(columns[0])[0]
    for column in columns[1:]:
        more, distinct = pd.factorize(column)
        codes = pd.factorize(codes * len(distinct) + more)[0]
    return codes


def make_stages(
    rows: int, clusters: list[pd.Series], strata: list[pd.Series], fpc: list[np.ndarray]
) -> list[Stage]:
    """Without `fpc` the first stage counts as drawn with replacement, and no other matters."""
    stages: list[Stage] = []
    parents, reached = np.zeros(rows, np.int64), np.ones(rows)
    are_fractions = all((given <= 1).all() for given in fpc)
    for at in range(max(len(fpc), 1)):
        stratum = numbered(parents, strata[at]) if at < len(strata) else parents
        units = numbered(stratum, clusters[at]) if at < len(clusters) else np.arange(rows)
        first = _first_rows(stratum)
        sampled = np.bincount(stratum[_first_rows(units)])
        names = list(map(str, strata[at].iloc[first])) if at < len(strata) else [""] * len(first)
        fraction = np.zeros(len(first))
        if fpc:
            if (fpc[at] != fpc[at][first][stratum]).any():
                raise InputError(f"fpc must be the same within each stratum of stage {at + 1}")
            fraction = fpc[at][first] if are_fractions else sampled / fpc[at][first]
            if (fraction > 1).any():
                raise InputError(f"fpc gives stage {at + 1} a population smaller than its sample")
        stages.append(Stage(units, stratum, sampled, 1 - fraction, reached[first], names))
        parents, reached = units, reached * fraction[stratum]
    return stages


def _first_rows(codes: np.ndarray) -> np.ndarray:
    first = np.empty(codes.max() + 1, np.int64)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    return first


def covariance(
    stages: list[Stage], rows: np.ndarray, scores: np.ndarray, lonely: str
) -> np.ndarray:
    """Of the column totals of `scores`, which belong to `rows`. Every other row scores 0."""
    parts = (_at_stage(stage, at, rows, scores, lonely) for at, stage in enumerate(stages))
    return sum(parts, np.zeros((scores.shape[1],) * 2))


def _at_stage(
    stage: Stage, at: int, rows: np.ndarray, scores: np.ndarray, lonely: str
) -> np.ndarray:
    strata, totals = stage.strata[rows], scores
    if not stage.is_of_rows:
        units = pd.factorize(stage.units[rows])[0]
        strata, totals = strata[_first_rows(units)], sums_by(units, scores)
    strata, present = pd.factorize(strata)
    sampled, unsampled = stage.sampled[present], stage.unsampled[present]
    means = sums_by(strata, totals) / sampled[:, None]
    scales = np.where(unsampled < _WHOLE, 0, unsampled * sampled / np.maximum(sampled - 1, 1))
    if (alone := (sampled == 1) & (scales > 0)).any():
        if lonely == "fail":
            name = stage.names[present[alone][0]]
            raise InputError(
                f"{f'stratum {name!r}' if name else 'a cluster'} has only one unit at stage "
                f"{at + 1}, so "
                'its variance is unknown; merge it with another, or give lonely="adjust"'
            )
        if lonely == "adjust" and at == 0:
            means[alone] = totals.sum(axis=0) / sampled.sum()
        elif lonely == "average" and at == 0:
            scales = scales * (len(alone) / (~alone).sum() if not alone.all() else np.nan)
    scales = scales * stage.reached[present]
    centred, absent = means[strata], sampled - np.bincount(strata)
    np.subtract(totals, centred, out=centred)
    centred *= np.sqrt(scales)[strata, None]
    return centred.T @ centred + (means * (scales * absent)[:, None]).T @ means


def by_group(codes: np.ndarray, factors: np.ndarray) -> Any:
    """The sparse matrix that adds up each group's rows, times their `factors`."""
    from scipy import sparse

    return sparse.csc_array((factors, codes, np.arange(len(codes) + 1)))


def sums_by(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    if values.shape[1] > 1 and values.size > _MANY_CELLS:
        return by_group(codes, np.ones(len(codes))) @ values
    return np.column_stack([np.bincount(codes, column) for column in values.T])
