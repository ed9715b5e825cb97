"""Warnings that point at the user's own line, however deep in pykit they arise."""

from __future__ import annotations

import inspect
import warnings

from pykit.errors import PykitWarning


def warn(message: str, category: type[Warning] = PykitWarning) -> None:
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "pykit":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
