"""Causes that two arrays show by themselves."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.parity.findings import renumbering
from pykit.parity.hints.case import Case, agree
from pykit.parity.names import match_names, term
from pykit.parity.values import as_values, label

_ROW_ORDER = (
    "The same rows in another order: sort both by the same keys. R's order() is stable "
    '(kind="stable"), its merge() sorts by the key, and its sort() follows the locale.'
)


def counting_from_zero(case: Case) -> str | None:
    if case.aligned is None:
        return None
    a, b = case.aligned
    whole = np.all(b[np.isfinite(b)] % 1 == 0)
    if whole and np.nanmin(a, initial=0) == 0 and np.array_equal(a + 1, b, equal_nan=True):
        return "Ours is one less throughout, as Python counts from 0 and R from 1: add 1."
    return None


def flipped_sign(case: Case) -> str | None:
    if case.aligned is None:
        return None
    a, b = case.aligned
    if agree(-a, b):
        return (
            "The sign is flipped: multiply by −1, or swap the two groups or levels. "
            "The sign of a component or an eigenvector is arbitrary."
        )
    for axis, parts in ((0, "columns"), (1, "rows")) if a.ndim == 2 else ():
        flipped = np.nansum(a * b, axis=axis, keepdims=True) < 0
        if agree(np.where(flipped, -a, a), b):
            return (
                f"The sign is flipped in {parts} {np.flatnonzero(flipped).tolist()}: multiply "
                "those by −1. The sign of a component or an eigenvector is arbitrary."
            )
    return None


def n_or_one_less(case: Case) -> str | None:
    if case.aligned is None or case.ours.array.dtype.kind != "f":
        return None
    a, b = case.aligned
    sized = np.isfinite(b) & (np.abs(b) > 1e-4 * np.nanmax(np.abs(b), initial=0))
    if not sized.any() or (np.isnan(a) != np.isnan(b)).any():
        return None
    known = [len(a), *((sample == sample).sum() for sample in case.data.samples)]
    for power in (1, 2, -1, -2):
        ratio = a[sized] / b[sized]
        n = np.round(1 / (1 - ratio**power))
        # Some n fits any ratio near 1, so one that no data confirm must fit far better than n + 1.
        slack = np.where(np.isin(n, known), 1e-11, np.minimum(1e-11, 1e-3 / n**2))
        possible = (n > 2) & (np.isin(n, known) | (n <= 1e5))
        fits = (ratio > 0) & possible & (np.abs(ratio**power - (n - 1) / n) <= slack)
        if not fits.all() or not (sized.all() or agree(a, b * np.median(ratio))):
            continue
        sizes = ", ".join(str(int(size)) for size in np.unique(n)[:5])
        if power > 0:
            return f"Ours divides by n and theirs by n − 1, with n = {sizes}: pass ddof=1."
        scaled = (
            "standardised by a deviation that divides by n, as zscore and StandardScaler do, "
            "where R's scale divides by n − 1: pass ddof=1 or use pk.standardise"
        )
        if power == -2 and (n == (~np.isnan(a)).sum(axis=0).max()).all():
            return f"Ours was {scaled} (n = {sizes})."
        return (
            f"Ours is larger by n against n − 1, with n = {sizes}. Either it divides by n − 1 "
            f"and theirs by n: pass ddof=0. Or its data were {scaled}."
        )
    return None


def single_precision(case: Case) -> str | None:
    if case.aligned is None:
        return None
    for side, x, other in _each_way(*case.aligned):
        single = np.array_equal(x.astype(np.float32), x, equal_nan=True)
        # Short numbers such as 2.5 fit in single precision by chance.
        short = np.array_equal(np.round(x, 4), x, equal_nan=True)
        typed = side == "Ours" and case.ours.array.dtype == np.float32
        near = np.nanmax(np.abs(x - other)) <= 1e-5 * np.nanmax(np.abs(other))
        if single and near and (typed or not short):
            return f"{side} is in single precision, good for 7 digits: compute in float64."
    return None


def rounding(case: Case) -> str | None:
    if case.aligned is None:
        return None
    for side, x, other in _each_way(*case.aligned):
        if not np.nan_to_num(x).any():
            continue
        magnitude = 10 ** np.floor(np.log10(np.abs(np.where(other == 0, 1, other))))
        for unit, what, first in ((1, "decimals", 0), (magnitude * 10, "significant digits", 2)):
            for digits in range(first, 10):
                if agree(x, np.round(other / unit, digits) * unit, 1e-13):
                    if np.nanmax(np.abs(x - other) / unit) < 1e-3 * 0.1**digits:
                        return None  # a number that is short anyway, beside one that is just off
                    return (
                        f"{side} is rounded to {digits} {what}: "
                        "compare the values before rounding, or round both."
                    )
    return None


def skipped_missing(case: Case) -> str | None:
    gaps = pd.isna(case.ours.array), pd.isna(case.theirs.array)
    if case.aligned is None:
        if case.numbers is None or gaps[0].sum() == gaps[1].sum():
            return None
        a, b = case.numbers
        if not agree(a[~gaps[0]], b[~gaps[1]]):
            return None
        side = "Ours" if a.size < b.size else "Theirs"
        return f"{side} has dropped the missing values (NA) that the other keeps: use dropna()."
    a, b = case.aligned
    known = ~gaps[0] & ~gaps[1]
    if known.any() and not agree(a[known], b[known]):
        return None
    if (gaps[1] & ~gaps[0]).any() and not (gaps[0] & ~gaps[1]).any():
        return (
            "Theirs is NA where ours has a number, and nothing else differs. pandas skips missing "
            "values and R does not: pass skipna=False, or na.rm = TRUE in R."
        )
    if (gaps[0] & ~gaps[1]).any() and not (gaps[1] & ~gaps[0]).any():
        return (
            "Ours is missing where theirs has a number, and nothing else differs. If R skips NA "
            'with na.rm = TRUE, use dropna(), np.nanmean and its kin, or nan_policy="omit".'
        )
    return None


def another_order(case: Case) -> str | None:
    a, b = case.ours.array, case.theirs.array
    if case.numbers and a.ndim == b.ndim == 2 and agree(a.T, b) and a.shape == b.shape[::-1]:
        return "Ours is the transpose of theirs: use .T."
    if case.numbers and a.shape == b.shape and a.ndim == 2 and agree(a.ravel(), b.ravel("F")):
        return 'Ours is filled by row and theirs by column: reshape with order="F".'
    if a.shape != b.shape or a.ndim > 2 or (case.numbers and not case.aligned):
        return None
    if not np.isfinite(case.finding.error) and not case.aligned:
        return None
    return _ROW_ORDER if _same_rows(pd.DataFrame(a), pd.DataFrame(b)) else None


def another_row_order(ours: Any, theirs: Any) -> str | None:
    if not (isinstance(ours, pd.DataFrame) and isinstance(theirs, pd.DataFrame)):
        return None
    columns = match_names(ours.columns, theirs.columns)
    if not columns.unmatched():
        ours, theirs = ours.iloc[:, columns.ours], theirs.iloc[:, columns.theirs]
    if ours.shape != theirs.shape or _same_rows(ours, theirs, as_they_stand=True):
        return None
    return _ROW_ORDER if _same_rows(ours, theirs) else None


def _same_rows(ours: pd.DataFrame, theirs: pd.DataFrame, as_they_stand: bool = False) -> bool:
    sides = []
    for frame in (ours, theirs):
        parts = [as_values(column) for _, column in frame.items()]
        if not all(parts):
            return False
        columns = [part.array for part in parts if part]
        # Sorted on fewer digits than are compared, so that rounding cannot break a tie.
        keys = pd.DataFrame({at: _coarse(x) for at, x in enumerate(columns)})
        order = keys.index if as_they_stand else keys.sort_values(list(keys)).index
        sides.append([column[order] for column in columns])
    return all(
        agree(a, b) if {a.dtype.kind, b.dtype.kind} <= set("iuf") else _equal(a, b)
        for a, b in zip(*sides, strict=True)
    )


def _coarse(x: np.ndarray) -> np.ndarray:
    return x.astype(np.float32) if x.dtype.kind == "f" else x


def _equal(a: np.ndarray, b: np.ndarray) -> bool:
    return pd.Series(a).equals(pd.Series(b))


def other_labels(case: Case) -> str | None:
    a, b = case.ours.array, case.theirs.array
    whole = case.aligned is not None and bool(np.all(np.nan_to_num(case.aligned) % 1 == 0))
    groups = renumbering(a, b) if whole and a.ndim == 1 else None
    if groups and 1 < len(groups) <= len(a) / 2:
        return 'The same groups under other numbers: if these are labels, pass kind="labels".'
    return None


def other_levels(case: Case) -> str | None:
    a, b = case.ours.levels, case.theirs.levels
    if a and b and a != b and set(a) == set(b):
        return (
            f"The same levels in another order, so R's reference level is {b[0]!r}: "
            f"use .cat.reorder_categories({b[:8]}{' + ...' * (len(b) > 8)})."
        )
    return None


def reference_level(case: Case) -> str | None:
    """Coefficients whose intercepts differ by just the terms that only one side has."""
    ours, theirs = case.ours.names[0], case.theirs.names[0]
    if case.numbers is None or ours is None or theirs is None or case.ours.array.ndim > 1:
        return None
    (a, b), found = case.numbers, match_names(ours, theirs)
    intercept = [
        at for at in zip(found.ours, found.theirs, strict=True) if _is_intercept(ours[at[0]])
    ]
    if not (intercept and found.only_ours and found.only_theirs):
        return None
    ((i, j),) = intercept[:1]
    own = [at for at, name in enumerate(ours) if name in found.only_ours and len(term(name)) == 1]
    if not agree(a[i] + a[own].sum(), b[j], 1e-6):
        return None
    return other_reference([ours[at] for at in own])


def other_reference(terms: list[Any]) -> str:
    """The advice, given our terms for the levels that R takes as its reference."""
    names = ", ".join(str(label(name)) for name in terms)
    factor, bracket, level = str(terms[0]).removesuffix("]").partition("[T.")
    variable = factor.removeprefix("C(").removesuffix(")").partition(",")[0]
    change = f"write C({variable}, Treatment({level!r}))" if bracket else "leave that column out"
    return f"The same model with another reference level. R's is our {names}: {change}."


def _is_intercept(name: Any) -> bool:
    return term(name) == ("Intercept",)


def _each_way(a: np.ndarray, b: np.ndarray) -> list[tuple[str, np.ndarray, np.ndarray]]:
    finite = np.isfinite(a).any() and (np.isfinite(a) == np.isfinite(b)).all()
    return [("Ours", a, b), ("Theirs", b, a)] if finite else []
