"""R's names and text made safe for Python source."""

from __future__ import annotations

import builtins
import itertools
import keyword
import math
import textwrap
import unicodedata
from collections.abc import Collection
from typing import Any

# The module's own names, and those that linters take for a digit.
_RESERVED = {*dir(builtins), "pk", "np", "Path", "inputs", "stream", "l", "I", "O"}
_LONGEST_NAME = 50


def free_name(wanted: str, taken: Collection[str]) -> str:
    """The identifier nearest to `wanted` that is not in `taken`."""
    letters = unicodedata.normalize("NFKC", wanted)[:_LONGEST_NAME]
    name = "".join(c if f"_{c}".isidentifier() else "_" for c in letters).strip("_")
    if not name.isidentifier():
        name = f"value_{name}".rstrip("_")
    stem = name
    if keyword.iskeyword(name) or name in _RESERVED:
        name += "_"
    numbered = (f"{stem}_{number}" for number in itertools.count(2))
    return next(option for option in itertools.chain([name], numbered) if option not in taken)


def comment(text: str, *, indent: str = "", most_lines: int = 4) -> list[str]:
    printable = "".join(c if c.isprintable() else " " for c in text)
    lead = f"{indent}# "
    return textwrap.wrap(
        " ".join(printable.split()),
        width=78,
        initial_indent=lead,
        subsequent_indent=lead,
        max_lines=most_lines,
        placeholder=" ...",
        break_on_hyphens=False,
    )


def literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if isinstance(value, str) and not {'"', "'"} & set(value):
        return f'"{repr(value)[1:-1]}"'
    return repr(value)
