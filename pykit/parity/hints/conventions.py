"""Causes that are shown by computing both answers again from the data, under each convention."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from pykit.parity.hints.case import Case

# NumPy's names for R's types 1 to 9.
_QUANTILES = (
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "linear",
    "median_unbiased",
    "normal_unbiased",
)
_PROBABILITIES = np.unique([*np.arange(201) / 200, 1 / 3, 2 / 3])

WELCH = "Ours pools the variances and theirs is Welch's test, R's default: pass equal_var=False."
POOLED = "Ours is Welch's test and theirs pools the variances: pass equal_var=True."


def continuity(argument: str, wanted: bool) -> str:
    sides = ("Theirs", "ours") if wanted else ("Ours", "theirs")
    return "{} has a continuity correction and {} has none: pass {}={}.".format(
        *sides, argument, wanted
    )


def quantile_type(case: Case) -> str | None:
    if case.aligned is None or case.aligned[0].size > 101:
        return None
    a, b = (x.reshape(-1, 1) for x in case.aligned)
    for sample in case.data.samples:
        sample = np.sort(sample[np.isfinite(sample)])
        if len(sample) < 3:
            continue
        table = [np.quantile(sample, _PROBABILITIES, method=m) for m in _QUANTILES]  # type: ignore[call-overload]
        spread = [np.diff(row[np.isin(_PROBABILITIES, [0.25, 0.75])]) for row in table]
        for rows in (table, spread):
            ours, theirs = ([_near(x, row) for row in rows] for x in (a, b))
            # One side has the default of both languages, and each pair has one probability.
            for i, j in [*((6, j) for j in (5, 1, 0, 7, 4, 3, 8, 2)), *((i, 6) for i in range(9))]:
                if i != j and (ours[i] & theirs[j]).any(axis=1).all():
                    return (
                        f"Ours is a quantile of type {i + 1} and theirs of type {j + 1}: "
                        f'use np.quantile(..., method="{_QUANTILES[j]}").'
                    )
    return None


def two_sample_options(case: Case) -> str | None:
    """A statistic, a p-value or degrees of freedom taken out of a test."""
    if case.aligned is None or case.aligned[0].size > 3:
        return None
    from scipy import stats

    def t_test(data: Any, welch: bool) -> Any:
        result = stats.ttest_ind(*data, equal_var=not welch)
        return result.statistic, result.pvalue, result.pvalue / 2, result.df

    def rank_sum(data: Any, corrected: bool) -> Any:
        return stats.mannwhitneyu(*data, use_continuity=corrected, method="asymptotic")[1:]

    def exact_rank_sum(data: Any, exact: bool) -> Any:
        return stats.mannwhitneyu(*data, method="exact" if exact else "asymptotic")[1:]

    def chi_squared(table: Any, corrected: bool) -> Any:
        return stats.chi2_contingency(table, correction=corrected)[:2]

    pairs = [pair for pair in case.data.two_samples if min(map(len, pair)) > 1]
    small = [pair for pair in pairs if max(map(len, pair)) < 50]
    if (wanted := _switch(case, t_test, pairs)) is not None:
        return WELCH if wanted else POOLED
    if (wanted := _switch(case, chi_squared, case.data.tables)) is not None:
        return continuity("correction", wanted)
    if (wanted := _switch(case, rank_sum, pairs)) is not None:
        return continuity("use_continuity", wanted)
    if (wanted := _switch(case, exact_rank_sum, small)) is not None:
        method = "exact" if wanted else "asymptotic"
        return f'One p-value is exact and the other a normal approximation: pass method="{method}".'
    return None


def _switch(case: Case, test: Callable[[Any, bool], Any], inputs: Iterable[Any]) -> bool | None:
    """The setting of the test's option that gives theirs, where the other gives ours."""
    a, b = (np.abs(x).reshape(-1, 1) for x in case.aligned or ())
    for data in inputs:
        answers = [np.abs(test(data, setting)) for setting in (False, True)]
        for wanted in (True, False):
            if (_near(a, answers[not wanted]) & _near(b, answers[wanted])).any(axis=1).all():
                return wanted
    return None


def _near(values: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    return np.isclose(values, candidates, rtol=1e-10, atol=0)
