"""The functions of stringr. A missing string gives a missing result, whatever is asked of it."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.text.elements import each_text, leaves, shaped_like, texts_of
from pykit.base.text.patterns import regex
from pykit.base.values import flat, in_step, is_one, like, names_of

_PROPERTIES = {"L": "alpha", "Lu": "upper", "Ll": "lower", "N": "digit", "P": "punct"}
# Unicode counts $, +, <, =, >, ^, `, | and ~ as symbols.
_PUNCTUATION = "!-#%-*,-/:;?@\\x5b-\\x5d_{}¡§«¶·»¿\u2010-\u2027\u2030-\u2043"
_BRACKETS = re.compile(r"\\p\{\w+\}|\\.|\[:\w+:\]|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]", re.DOTALL)


@functools.cache
def icu(pattern: str) -> re.Pattern[str]:
    """One of stringr's patterns for Python's `re`."""

    def classes(found: re.Match[str]) -> str:
        text = re.sub(r"\\p\{(\w+)\}", lambda name: f"[:{_PROPERTIES[name[1]]}:]", found[0])
        text = f"[{text}]" if re.fullmatch(r"\[:\w+:\]", text) else text
        return text.replace("[:punct:]", _PUNCTUATION)

    return re.compile(regex(_BRACKETS.sub(classes, pattern), perl=True).pattern)


def _each(change: Callable[..., Any], x: Any, *others: Any, kind: Any = object) -> Any:
    """`change` of each string and what goes with it. The others may be vectors too."""
    if all(is_one(other) and not pd.isna(other) for other in others):
        return each_text(x, lambda text: change(text, *others), names=False, kind=kind)
    (texts, *rest), shape = in_step(x, *others)
    rows = zip(texts_of(texts), *map(leaves, rest), strict=True)
    done = [None if any(map(pd.isna, row)) else change(*row) for row in rows]
    return shaped_like(shape, done, names=False, kind=kind)


def str_detect(x: Any, pattern: Any, negate: bool = False) -> Any:
    """Whether each string matches."""
    found = _each(lambda text, one: bool(icu(one).search(text)) != negate, x, pattern, kind=bool)
    if is_one(found):
        return pd.NA if pd.isna(found) else found
    return like(flat(pd.array(np.asarray(found), "boolean")), found)


def str_count(x: Any, pattern: Any = "") -> Any:
    """How often each string matches."""
    return _each(
        lambda text, one: len(icu(one).findall(text) if one else text), x, pattern, kind=int
    )


def str_subset(x: Any, pattern: Any, negate: bool = False) -> np.ndarray:
    """The strings that match."""
    texts = np.array(texts_of(x), object)
    return texts[
        pd.array(str_detect(texts, pattern, negate), "boolean").to_numpy(bool, na_value=False)
    ]


def str_extract(x: Any, pattern: Any, group: int = 0) -> Any:
    """The first match in each string; NA if it has none."""
    return _each(lambda text, one: (m := icu(one).search(text)) and m[group], x, pattern)


def str_extract_all(x: Any, pattern: str) -> list[np.ndarray]:
    """The matches in each string."""
    find = icu(pattern).finditer
    return [
        np.array([np.nan] if t is None else [m[0] for m in find(t)], object) for t in texts_of(x)
    ]


def str_match(x: Any, pattern: str) -> np.ndarray:
    """A matrix of each string's first match and of its groups."""
    groups = range(icu(pattern).groups + 1)
    return np.column_stack([np.asarray(flat(str_extract(x, pattern, at)), object) for at in groups])


def str_replace_all(x: Any, pattern: Any, replacement: Any = None, *, count: int = 0) -> Any:
    r"""Replace every match; ``\1`` is a group. A Series or a dict gives several replacements."""
    if replacement is None and names_of(pattern) is not None:
        for old, new in pattern.items():
            x = str_replace_all(x, old, new)
        return x
    if is_one(replacement) and pd.isna(replacement):
        return _each(lambda text, one: None if icu(one).search(text) else text, x, pattern)

    def replaced(text: str, one: str, new: str) -> str:
        return icu(one).sub(re.sub(r"\\(.?)", _reference, new), text, count)

    return _each(replaced, x, pattern, replacement)


def _reference(found: re.Match[str]) -> str:
    return rf"\g<{found[1]}>" if found[1].isdigit() else found[1].replace("\\", "\\\\")


def str_replace(x: Any, pattern: Any, replacement: Any) -> Any:
    """`str_replace_all` for the first match alone."""
    return str_replace_all(x, pattern, replacement, count=1)


def split_at(text: str, pattern: str, most: Any = None) -> list[str]:
    if not pattern:
        return (
            list(text) if most is None else [*text[: most - 1], *filter(None, [text[most - 1 :]])]
        )
    spans = [found.span() for found in icu(pattern).finditer(text)][: most and int(most) - 1]
    ends = [0, *(end for span in spans for end in span), len(text)]
    return [text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]


def str_split(x: Any, pattern: str, n: int | None = None, simplify: bool = False) -> Any:
    """Each string's pieces, at most `n`: as a list, or with `simplify` as a matrix."""
    pieces = [[np.nan] if text is None else split_at(text, pattern, n) for text in texts_of(x)]
    if not simplify:
        return [np.array(own, object) for own in pieces]
    width = max(map(len, pieces), default=0) if n is None else int(n)
    return np.array([own + [""] * (width - len(own)) for own in pieces], object).reshape(-1, width)


def str_split_i(x: Any, pattern: str, i: int) -> Any:
    """The piece at place `i` from 1, or from the end if negative."""
    at = int(i) - (i > 0)
    return _each(lambda text: next(iter(split_at(text, pattern)[at : at + 1 or None]), None), x)


def word(x: Any, start: int = 1, end: int | None = None, sep: str = " ") -> Any:
    """The words from `start` to `end`, counted from 1 or from the end; NA if there are too few."""

    def words(text: str) -> str | None:
        found = text.split(sep)
        first, last = (at + (len(found) + 1) * (at < 0) for at in (start, end or start))
        return sep.join(found[first - 1 : last]) if first >= 1 and last <= len(found) else None

    return _each(words, x)


def str_sub(x: Any, start: Any = 1, end: Any = -1) -> Any:
    """The characters from `start` to `end`, both included. Negative places count from the end."""

    def part(text: str, first: float, last: float) -> str:
        first, last = (int(at) + (len(text) + 1) * (at < 0) for at in (first, last))
        return text[max(int(first) - 1, 0) : max(int(last), 0)]

    return _each(part, x, start, end)


def str_c(*parts: Any, sep: str = "", collapse: str | None = None) -> Any:
    """`paste0`, but NA wherever a part is."""
    columns, shape = in_step(*(part for part in parts if part is not None))
    rows = zip(*map(texts_of, columns), strict=True)
    pasted = [None if None in row else sep.join(row) for row in rows]
    if collapse is None:
        return shaped_like(shape, pasted, names=False)
    return pd.NA if None in pasted else collapse.join(filter(lambda text: text is not None, pasted))  # type: ignore[arg-type]


def str_pad(x: Any, width: int, side: str = "left", pad: str = " ") -> Any:
    """Each string filled to `width` on the "left", the "right" or "both" sides."""

    def padded(text: str) -> str:
        gap = max(int(width) - len(text), 0)
        left = {"left": gap, "right": 0, "both": gap // 2}[side]
        return pad * left + text + pad * (gap - left)

    return _each(padded, x)


def str_trim(x: Any, side: str = "both") -> Any:
    """Each string without white space of any kind at its ends."""
    return _each({"both": str.strip, "left": str.lstrip, "right": str.rstrip}[side], x)


def str_squish(x: Any) -> Any:
    """Each string trimmed, with single blanks inside."""
    return _each(lambda text: " ".join(text.split()), x)


def str_to_lower(x: Any) -> Any:
    """Each element in small letters, by Unicode's full rules."""
    return _each(str.lower, x)


def str_to_upper(x: Any) -> Any:
    """Each element in capitals, by Unicode's full rules: ß becomes SS."""
    return _each(str.upper, x)


def str_to_title(x: Any) -> Any:
    """Each word with one capital."""
    words = re.compile(r"\w+(?:(?<=[^\W\d])['’.](?=[^\W\d])\w+)*")
    return _each(lambda text: words.sub(lambda found: found[0].capitalize(), text), x)


def str_to_sentence(x: Any) -> Any:
    """Each sentence with one capital."""
    starts = re.compile(r"(^\W*|[!?]\s+|\.\s+(?=[A-Z]))(\w)")

    def sentences(text: str) -> str:
        capitals = {found.start(2) for found in starts.finditer(text)}
        return "".join(c.upper() if at in capitals else c.lower() for at, c in enumerate(text))

    return _each(sentences, x)


def str_trunc(x: Any, width: int, ellipsis: str = "...") -> Any:
    """Each string cut to `width`, of which the `ellipsis` is a part."""
    return _each(lambda t: t if len(t) <= width else t[: int(width) - len(ellipsis)] + ellipsis, x)


def parse_number(x: Any) -> Any:
    """The first number in each text, which may have commas between its digits."""

    def first(text: str) -> float | None:
        found = re.match(r"[^-.\d]*(-?(\d[\d,]*\.?\d*|\.\d+)([eE][-+]?\d+)?)", text)
        return float(found[1].replace(",", "")) if found else None

    return each_text(x, first, kind=float, names=False)
