"""Telling the user something without stopping."""

from __future__ import annotations

import functools
import inspect
import logging
import warnings

from pykit.core.errors import PykitWarning
from pykit.core.progress import make_way


@functools.cache
def notify_once(text: str) -> None:
    """A line on standard error. `logging.getLogger("pykit")` silences or redirects it."""
    make_way()
    logging.getLogger("pykit").warning(text)


def warn(message: str, category: type[Warning] = PykitWarning) -> None:
    """A warning that points at the user's own line, however deep in pykit it arises."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "pykit":
        frame, level = frame.f_back, level + 1
    make_way()
    warnings.warn(message, category, stacklevel=level)
