"""Everything that pykit raises or warns on purpose."""

from collections.abc import Callable
from typing import Any


class PykitError(Exception):
    """Base of pykit's errors. The command line prints these as one line and exits 2."""


class InputError(PykitError, ValueError):
    """An argument or a file is unusable. The message names the cause."""


class EngineError(PykitError, RuntimeError):
    """An engine could not answer."""


class EngineUnavailable(EngineError):
    """The engine is not installed."""


class EngineUnsupported(EngineError):
    """The engine cannot compute this estimator with these arguments."""


class EngineDefect(EngineUnsupported):
    """The engine is known to get this wrong. `anyway()` runs it, for `crosscheck` to show that."""

    def __init__(self, message: str, anyway: Callable[[], Any] | None = None) -> None:
        super().__init__(message)
        self.anyway = anyway


class EngineCrashed(EngineError):
    """The worker ended in mid-call. The next call starts another."""


class EngineTimeout(EngineError, TimeoutError):
    """The worker passed its time limit and was stopped. The next call starts another."""


class RError(EngineError):
    """R signalled an error."""


class PykitWarning(UserWarning):
    """The result stands, but something about it needs attention."""


class RWarning(PykitWarning):
    """R signalled a warning."""
