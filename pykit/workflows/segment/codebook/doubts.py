"""Signs that a column could be read two ways. They never change a value: the spec decides."""

from __future__ import annotations

import re

import numpy as np

from pykit.io.columns import words
from pykit.workflows.segment.codebook.spec import Variable, label_of

# Such as 99, 998, 9997, 88 and 777, with either sign.
_LONG_CODES = [
    sign * int(digit * repeats + last)
    for sign in (1, -1)
    for repeats in range(1, 9)
    for digit, last in ("99", "98", "97", "96", "95", "88", "77", "66", "55")
] + [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_NEGATIVE_CODES = [*range(-9, 0), *_LONG_CODES]
_MORE_NEGATIVE_CODES = [*_NEGATIVE_CODES, *range(-21, -9)]  # where only a few are negative
# Among fewer answers, a gap before a 7, 8 or 9 is often luck.
_LEAST_ANSWERS = 30
_WEIGHT = re.compile(
    r"weight|wgh?t|\bwt|wt\b|\b(p|s|d|fin|samp)w\b|^w( \d+)?$|gewicht|poids|\bpeso|\bpond(er|\b)|"
    r"expansion|\b(fexp|rim|raked|ipt?w)\b|^factor$|权重|权数"
)
_PHYSICAL = re.compile(r"\b(kgs?|g|lbs?|pounds|kilo\w*|grams|body|birth|[ck][eu]rb|loss|gain)\b")
_DESIGN = re.compile(
    r"strat(um|a|ification)?\b|stra\b|[ps]su\b|\bfpc|\bclust(er)?(id)?\b|sampling|enumeration area|"
    r"^(hh|[cdsp])(id|num|x)$|\b(id|hhid|(st|ve|var)str)\b"
)
# A number under such a name tells places or households apart, and measures nothing.
_UNIT = re.compile(r"(school|village|clinic|site|tract|ea)( n[or]| num)?|(household|hh) n[or]")


def in_doubt(name: str, question: str, *readings: tuple[str, str]) -> Variable:
    """A column that is left out until the spec has the line of one (line, meaning) reading."""
    return Variable(name, reason=question, readings=readings)


def design_doubt(name: str, numbers: np.ndarray | None) -> Variable | None:
    """A possible weight, stratum or cluster id. `numbers` are the answers, if they are numbers."""
    header = " ".join(words(name))
    if numbers is not None and numbers.min() >= 0:
        fractional = (numbers % 1 != 0).any()
        rating = not fractional and numbers.max() <= 10 and len(header.split()) > 2
        named = _WEIGHT.search(header) and not _PHYSICAL.search(header) and not rating
        if named or (fractional and numbers.min() > 0 and abs(numbers.mean() - 1) < 0.002):
            return in_doubt(
                name,
                "it may be a survey weight" + ("" if named else ", as its mean is 1"),
                ('role = "weight"', "to weight the rows by it"),
                ('role = "numeric"', "if it is an answer"),
            )
    design = _DESIGN.search(header) or (numbers is not None and _UNIT.fullmatch(header))
    if design and (numbers is None or not (numbers % 1).any() or "fpc" in header):
        return stratum_doubt(name, "it may be a stratum, a cluster or another id")
    return None


def stratum_doubt(name: str, question: str) -> Variable:
    design, answer = "if it is (and name it as strata or psu under [design])", "if it is an answer"
    return in_doubt(name, question, ('role = "ignore"', design), ('role = "nominal"', answer))


def possible_codes(numbers: np.ndarray) -> list[str]:
    """The customary codes for no answer that stand apart from the rest of these numbers."""
    values, counts = np.unique(numbers, return_counts=True)
    coded = _long_codes(values, counts)
    rest, negative = values[~coded], (values < 0) & ~coded
    two_sided = len(rest) > 3 and rest[0] == -rest[-1]  # a scale such as -3 to 3
    customary = _MORE_NEGATIVE_CODES if negative.sum() <= 7 else _NEGATIVE_CODES
    if not two_sided and rest[-1] >= 0 and np.isin(values[negative], customary).all():
        coded |= negative
    rest = values[~coded]
    scale = rest[rest == rest[0] + np.arange(len(rest))]
    after = ~coded & (values > scale[-1])
    if (
        len(numbers) >= _LEAST_ANSWERS
        and scale[0] in (0, 1)
        and len(scale) > 1
        and np.isin(values[after], (7, 8, 9)).all()
        and (scale[0] == 1 or counts[after].sum() > 2)  # a count from 0 may have a thin tail
    ):
        coded |= after
    return [label_of(code) for code in values[coded]]


def _long_codes(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Codes that lie beyond the rest after a gap, or are heaped among varied values."""
    coded = np.isin(values, _LONG_CODES)
    if len(values) > 10 and values[0] == 0 and values[1] > 0.85 * np.median(values):
        coded[0] = True  # as among years of birth
    rest = values[~coded]
    if not len(rest):
        return ~coded
    gap = np.maximum(values - rest[-1], rest[0] - values)
    apart = (gap > 3 * np.diff(rest).max(initial=0)) & ((counts > 2) | (gap > np.ptp(rest) / 2))
    heaped = counts > 3 * counts[~coded].max() + 1
    unrounded = (counts > 1) & (values > 9000) & (np.mean(rest % 10 == 0) > 0.8)
    return coded & ((gap > np.ptp(rest)) | apart | ((len(rest) > 20) & (heaped | unrounded)))
