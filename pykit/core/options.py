"""Naming an option as its user writes it: an argument in Python, a flag on the command line."""

from __future__ import annotations

import contextlib
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

# Not a context variable, because the threads of a command must see it too.
_flags_in_force: list[bool] = []


@contextlib.contextmanager
def naming_flags() -> Iterator[None]:
    """Within this block, messages name flags."""
    _flags_in_force.append(True)
    try:
        yield
    finally:
        _flags_in_force.pop()


def option(name: str, value: Any = None, *, flag: str | None = None) -> str:
    """``date_format="day-first"`` or ``--date-format day-first``; with no value, just the name.

    `flag` is for a flag that is not spelt as its argument is.
    """
    if not _flags_in_force:
        return f"{name}=" if value is None else f"{name}={_in_python(value)}"
    flag = flag or f"--{name.replace('_', '-')}"
    if value is None or value is True:
        return flag
    if isinstance(value, Mapping):
        value = ",".join(f"{key}={item}" for key, item in value.items())
    return f"{flag} {shlex.quote(str(value))}"


def _in_python(value: Any) -> str:
    text = repr(value)
    return text if '"' in text or "\\'" in text else text.replace("'", '"')
