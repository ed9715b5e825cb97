"""Judging text in which numbers are written."""

from __future__ import annotations

import math
import re

from pykit.core.result import DEFAULT_TOLERANCE
from pykit.parity.findings import Finding, mismatch

_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)")
_ADDRESS = re.compile(r"0x[0-9a-f]{6,}")
# What is left of a difference that should be zero.
_ROUNDING_NOISE = 1e-12
_MANY_DIGITS = 11


def judge_text(name: str, ours: str, theirs: str, *, any_layout: bool = False) -> Finding:
    """The same text, but for blanks at the end of a line and the last digits of long numbers.

    With `any_layout`, as for what R prints of values that Python gave it, no blank counts.
    """
    a, b = (_parts(text, any_layout) for text in (ours, theirs))
    for at, (mine, yours) in enumerate(zip(a, b, strict=False)):
        if mine != yours and not (at % 2 and _same_number(mine, yours, any_layout)):
            return mismatch(name, f"{_near(a, at)!r} where R has {_near(b, at)!r}")
    if len(a) != len(b):
        at = min(len(a), len(b)) - 1
        return mismatch(name, f"{_near(a, at)!r} where R has {_near(b, at)!r}")
    return Finding(name, "identical" if a == b else "close", 0.0, 0.0)


def visible_length(text: str) -> int:
    """With each number as one character, since its last digits may differ."""
    return len("".join(_NUMBER.sub("0", text).split()))


def _parts(text: str, any_layout: bool) -> list[str]:
    if any_layout:
        return ["".join(part.split()) for part in _NUMBER.split(_ADDRESS.sub("", text))]
    return _NUMBER.split("\n".join(line.rstrip() for line in text.split("\n")).strip("\n"))


def _same_number(ours: str, theirs: str, any_layout: bool) -> bool:
    a, b = float(ours), float(theirs)
    if max(abs(a), abs(b)) < _ROUNDING_NOISE and "e" in ours + theirs:
        return True
    digits = max(len(re.sub(r"e.*|\D", "", text).lstrip("0")) for text in (ours, theirs))
    return (any_layout or digits >= _MANY_DIGITS) and math.isclose(a, b, rel_tol=DEFAULT_TOLERANCE)


def _near(parts: list[str], at: int) -> str:
    return "".join(parts[max(at - 1, 0) : at])[-30:] + "".join(parts[at : at + 3])[:60]
