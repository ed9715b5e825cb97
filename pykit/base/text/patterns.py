"""R's regular expressions, and the functions that use them."""

from __future__ import annotations

import functools
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.text.collation import collated
from pykit.base.text.elements import each_text, leaves, texts_of

_LETTERS = "A-Za-z\u00aa\u00b5\u00ba\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u1fff\u3040-\ud7ff"
_CLASSES = {
    "alpha": _LETTERS,
    "digit": "0-9",
    "alnum": f"{_LETTERS}0-9",
    "upper": "A-Z\u00c0-\u00d6\u00d8-\u00de",
    "lower": "a-z\u00df-\u00f6\u00f8-\u00ff",
    "space": r"\s",
    "blank": r" \t",
    "punct": r"!-/:-@\[-`{-~",
    "cntrl": r"\x00-\x1f\x7f",
    "xdigit": "0-9A-Fa-f",
    "print": " -~\u00a0-\U0010ffff",
    "graph": "!-~\u00a1-\U0010ffff",
}
# Alternatives of plain words that fill the pattern or a group.
_WORDS = re.compile(r"(?:^|(?<=(?<!\\)\())(?:[\w ,]|\\[^\w|])+(?:\|(?:[\w ,]|\\[^\w|])+)+(?=\)|$)")
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\[:\w+:\]|\\[^\]]|[^\]])*\]|\$", re.DOTALL)


@functools.cache
def regex(
    pattern: str, *, fixed: bool = False, ignore_case: bool = False, perl: bool = False
) -> re.Pattern[str]:
    """One of R's patterns for Python's `re`, with POSIX's classes such as ``[[:alpha:]]``."""

    def token(found: re.Match[str]) -> str:
        if found[0][0] != "[":
            return {r"\<": r"\b(?=\w)", r"\>": r"\b(?<=\w)", "$": r"\Z"}.get(found[0], found[0])
        inside = re.sub(r"\[(?!:\w+:\])", r"\[", found[0][1:-1].replace(r"\[", "["))
        if not perl:  # in POSIX's brackets a backslash stands for itself too
            inside = re.sub(r"\\(?=[^\w\\\[-])", r"\\\\", inside)
        inside = re.sub(r"\[:(\w+):\]", lambda name: _CLASSES[name[1]], inside)
        return f"[{inside}\\]" if inside.endswith("\\") and inside[-2:] != "\\\\" else f"[{inside}]"

    if not (fixed or perl):  # POSIX takes the longest alternative, and Python the first
        pattern = _WORDS.sub(_longest_first, pattern)
    text = re.escape(pattern) if fixed else _TOKEN.sub(token, pattern)
    return re.compile(text, re.DOTALL | (re.IGNORECASE if ignore_case and not fixed else 0))


def _longest_first(words: re.Match[str]) -> str:
    return "|".join(sorted(words[0].split("|"), key=len, reverse=True))


def grepl(pattern: str, x: Any, **how: bool) -> Any:
    """Whether each element matches; False for NA. Takes `fixed` and `ignore_case`."""
    search = regex(pattern, **how).search
    return each_text(x, lambda text: bool(search(text)), missing=False, names=False, kind=bool)


def grep(pattern: str, x: Any, *, value: bool = False, invert: bool = False, **how: bool) -> Any:
    """The positions, from 1, of the elements that match; or with `value` those elements."""
    texts = np.array(texts_of(x), object)
    found = np.atleast_1d(grepl(pattern, texts, **how)) != invert
    return texts[found] if value else np.flatnonzero(found) + 1


def gsub(pattern: str, replacement: str, x: Any, *, count: int = 0, **how: bool) -> Any:
    r"""Replace every match. ``\1`` is a group, and ``\U`` or ``\L`` changes the groups' case."""
    compiled = regex(pattern, **how)
    if pd.isna(replacement):
        return each_text(x, lambda text: None if compiled.search(text) else text)
    parts = [replacement] if how.get("fixed") else re.split(r"\\(.)", str(replacement))

    def replaced(text: str) -> str:
        last_end = -1

        def one(found: re.Match[str]) -> str:
            nonlocal last_end
            # R finds no empty match straight after another match.
            skipped = not found[0] and found.start() == last_end
            last_end = found.end()
            return "" if skipped else _expanded(parts, found)

        return compiled.sub(one, text, count)

    return each_text(x, replaced)


def _expanded(parts: list[str], found: re.Match[str]) -> str:
    text, case = "", ""
    for at, part in enumerate(parts):
        if at % 2 and part.isdigit():
            group = (found[int(part)] or "") if int(part) <= found.re.groups else ""
            text += group.upper() if case == "U" else group.lower() if case == "L" else group
        elif at % 2 and part in "ULE":
            case = part
        else:
            text += part
    return text


def sub(pattern: str, replacement: str, x: Any, **how: bool) -> Any:
    """`gsub` for the first match alone."""
    return gsub(pattern, replacement, x, count=1, **how)


def strsplit(x: Any, split: str, **how: bool) -> list[np.ndarray]:
    """The pieces of each element. A last empty piece is left out, as in R."""
    compiled = regex(split, **how)

    def pieces(text: str) -> list[str]:
        found = []
        while text:
            match = compiled.search(text)
            start, end = match.span() if match else (len(text), len(text))
            found.append(text[: start if end else 1])
            text = text[end or 1 :]
        return found

    return [np.array([np.nan] if t is None else pieces(t), object) for t in texts_of(x)]


def regexpr(pattern: str, x: Any, **how: bool) -> Any:
    """The position, from 1, of each element's first match; -1 if it has none."""
    search = regex(pattern, **how).search
    return each_text(
        x, lambda t: found.start() + 1 if (found := search(t)) else -1, names=False, kind=int
    )


def first_matches(pattern: str, x: Any, **how: bool) -> np.ndarray:
    """The first match in each element that has one: ``regmatches(x, regexpr(pattern, x))``."""
    search = regex(pattern, **how).search
    found = (search(text) for text in texts_of(x) if text is not None)
    return np.array([match[0] for match in found if match], object)


def all_matches(pattern: str, x: Any, **how: bool) -> list[np.ndarray]:
    """The matches in each element: ``regmatches(x, gregexpr(pattern, x))``."""
    find = regex(pattern, **how).finditer
    return [np.array([m[0] for m in find(text or "")], object) for text in texts_of(leaves(x))]


def list_files(folder: str = ".", *, pattern: str | None = None, full_names: bool = False) -> Any:
    """The names in a folder that match `pattern`, sorted as R sorts them, without hidden ones."""
    found = [path.name for path in Path(folder).expanduser().glob("[!.]*")]
    names = collated(filter(regex(pattern or "").search, found))
    return np.array([f"{folder}/{name}" if full_names else name for name in names], object)
