"""Which of our names is which of R's, across the two formula languages."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from pykit.parity.values import label

_SYNONYMS = {
    "(Intercept)": "Intercept",
    "const": "Intercept",
    "Residuals": "Residual",
    "<NA>": "NA",
    "None": "NA",
}
_FACTOR = re.compile(r"(?<![\w.])(?:C|(?:as[._])?(?:factor|ordered)|relevel)\(")
_QUOTED = re.compile(r"""\bQ\((["'])(.*?)\1\)""")
_RESPELT = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"`|\b(?:np|numpy|math|base|pk)\.(?=\w+\()|\b\w+::", ""),
        (r"\bpower\(([^,]+),([^)]+)\)", r"I(\1^\2)"),
        (r"\bstandardize\(", "scale("),
        (r"\*\*", "^"),
        (r"\[(?:T\.)?True\]$", "TRUE"),
        (r"\[(?:T\.)?False\]$", "FALSE"),
        (r"\[(?:T\.)?(-?\d+)\.0\]$", r"\1"),
        (r"\[(?:T\.)?(.*)\]$", r"\1"),
        (r"\.(L)inear$|\.(Q)uadratic$|\.(C)ubic$", r"\1\2\3"),
        (r"(?<=\d)[._](?=\d)", "·"),
        (r"[\s._]", ""),
    ]
]


@dataclass(frozen=True)
class Matched:
    """Positions of the names that both sides have, in R's order, and the names that one lacks."""

    ours: list[int]
    theirs: list[int]
    only_ours: list[Any]
    only_theirs: list[Any]

    @property
    def reordered(self) -> bool:
        return self.ours != sorted(self.ours)

    def unmatched(self) -> str:
        sides = (("only ours has", self.only_ours), ("only theirs has", self.only_theirs))
        return "; ".join(f"{side} {listed(names)}" for side, names in sides if names)


def listed(names: Iterable[Any], most: int = 5) -> str:
    shown = [repr(label(name)) for name in names]
    more = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def match_names(ours: Iterable[Any], theirs: Iterable[Any]) -> Matched:
    """Equal names are paired first, then those that spell one term. Repeats pair off in order."""
    left, right = dict(enumerate(ours)), dict(enumerate(theirs))
    paired = {}
    keys: tuple[Callable[[Any], Hashable], ...] = (label, term)
    for key in keys:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for position, name in left.items():
            waiting[key(name)].append(position)
        for position, name in list(right.items()):
            if queue := waiting.get(key(name)):
                paired[position] = queue.popleft()
                del left[paired[position]], right[position]
    order = sorted(paired)
    return Matched([paired[at] for at in order], order, [*left.values()], [*right.values()])


def term(name: Any) -> tuple[str, ...]:
    """What a name means, however it is spelt: its factors, of which an interaction has several.

    >>> term('np.log(Q("a.b")):C(g)[T.x]') == term("factor(g)x:log(a.b)")
    True
    """
    text = str(label(name))
    if re.fullmatch(r"\d+(\.\d+)?%", text):  # a quantile, which pandas names by its probability
        text = str(label(float(text[:-1]) / 100))
    text = _QUOTED.sub(r"\2", _SYNONYMS.get(text, text))
    factors = [_factor(part) for part in _split(text, ":")]
    # Only variables commute: 10:30 is not 30:10.
    return tuple(factors if any(part[:1].isdigit() for part in factors) else sorted(factors))


def _factor(text: str) -> str:
    while call := _FACTOR.search(text):
        inside, *after = _split(text[call.end() :], ")")
        text = text[: call.start()] + _split(inside, ",")[0] + ")".join(after)
    for pattern, replacement in _RESPELT:
        text = pattern.sub(replacement, text)
    return text


def _split(text: str, separator: str) -> list[str]:
    """Split where no bracket is open."""
    parts, depth = [""], 0
    for character in text:
        if character == separator and depth == 0:
            parts.append("")
        else:
            depth += (character in "([") - (character in ")]")
            parts[-1] += character
    return parts
