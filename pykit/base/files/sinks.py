"""Sending what is printed to a file."""

from __future__ import annotations

import io
import sys
from os import PathLike
from pathlib import Path


class _Sink(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, path: str | PathLike[str], append: bool, split: bool) -> None:
        self.file = Path(path).open("a" if append else "w", 1, self.encoding)  # noqa: SIM115
        self.before, self._split = sys.stdout, split

    def write(self, text: str) -> int:
        if self._split:
            self.before.write(text)
        return self.file.write(text)


OPEN: list[_Sink] = []


def sink(
    file: str | PathLike[str] | None = None, *, append: bool = False, split: bool = False
) -> None:
    """Send what is printed to `file`, until ``sink()``. With `split` it is still shown too.

    >>> sink("notes.txt")
    >>> print("kept")
    >>> sink()
    >>> Path("notes.txt").read_text()
    'kept\\n'
    """
    if file is not None:
        OPEN.append(_Sink(file, append, split))
        sys.stdout = OPEN[-1]
    elif OPEN:
        last = OPEN.pop()
        last.file.close()
        sys.stdout = last.before
