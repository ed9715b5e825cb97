"""The labels and codes by which surveys say that there is no answer."""

from __future__ import annotations

import re

import numpy as np

from pykit.workflows.segment.codebook.spec import folded

_NO_ANSWER = re.compile(
    r"(-?\d+\W+)?((i )?(don.?t|do not) know|not sure|unsure|unknown|refused?|can.?t say|skipped|"
    r"no (answer|opinion|response)|prefer not to (say|answer)|"
    r"not (applicable|stated|asked|answered)|n/?a|dk|不知道|不适用|拒答)"
)
# Such as 99, 998, 9997, 88 and 777, with either sign.
_LONG_CODES = [
    sign * int(digit * repeats + last)
    for sign in (1, -1)
    for repeats in range(1, 8)
    for digit, last in ("99", "98", "97", "88", "77")
]
_SHORT_CODES = [9, 8, -1, -7, -8, -9]
_LONGEST_SCALE = 7
# Among fewer answers, a gap before an 8 or a 9 is often luck.
_LEAST_ANSWERS = 30


def is_no_answer(label: str) -> bool:
    return bool(_NO_ANSWER.fullmatch(folded(label)))


def missing_codes(numbers: np.ndarray) -> np.ndarray:
    """The customary codes among these answers that stand apart from the rest."""
    values = np.unique(numbers)
    codes = _far_off(values, _LONG_CODES)
    values = np.setdiff1d(values, codes)
    if len(numbers) < _LEAST_ANSWERS:
        return codes
    short = np.isin(values, _SHORT_CODES)
    usual = values[~short]
    if 2 <= len(usual) <= _LONGEST_SCALE and (usual == np.arange(len(usual)) + 1).all():
        # A scale from 1. An 8 or a 9 that carries it on without a gap is part of it.
        apart = (values < 0) | (len(usual) < _LONGEST_SCALE or 8 not in values)
        return np.union1d(codes, values[short & apart])
    if len(usual) > 2 and usual.min() >= 1:
        return np.union1d(codes, values[values < 0])
    return np.union1d(codes, _far_off(values, [9, -9]))


def _far_off(values: np.ndarray, codes: list[int]) -> np.ndarray:
    """The codes that lie further from the other values than those values' whole range."""
    coded = np.isin(values, codes)
    if coded.all():
        return values[:0]
    low, high = values[~coded].min(), values[~coded].max()
    return values[coded & (np.maximum(values - high, low - values) > high - low)]
