"""The order in which R sorts text."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable
from typing import Any

# The Unicode root collation, which R follows in every Western locale.
_SIGNS = "\t\n\v\f\r _-–—,;:!¡?¿.…'‘’\"“”«»()[]{}§¶@*/\\&#%`´^°©®+±÷×<=>|~¢$£¥€"
_RANKS = {sign: rank for rank, sign in enumerate(_SIGNS)}
_LETTERS = str.maketrans({"ø": "o\u0338", "ł": "l\u0335", "đ": "d\u0335", "æ": "ae", "œ": "oe"})


def collated(values: Iterable[str]) -> list[str]:
    """Text sorted as R sorts it here: by code point in the C locale, and elsewhere a A b B."""
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_COLLATE", "LANG"))), "C")
    return sorted(values, key=None if locale in ("C", "POSIX") else _key)


def _key(text: str) -> tuple[Any, ...]:
    """Letters decide first, then accents, then case."""
    parts = unicodedata.normalize("NFKD", text)
    folded = parts.casefold().translate(_LETTERS)
    letters = [_RANKS.get(c, len(_RANKS) + ord(c)) for c in folded if not unicodedata.combining(c)]
    accents = [_accent(c) for c in folded]
    return letters, accents, [c.isupper() for c in parts], text


def _accent(character: str) -> int:
    if not unicodedata.combining(character):
        return 0
    # Acute, grave, breve, circumflex, caron, ring, diaeresis, tilde, and then the rest.
    return "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u0303".find(character) + 1 or ord(character)
