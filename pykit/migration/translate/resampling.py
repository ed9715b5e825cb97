"""Whether code is a step of a bootstrap or the like, and so runs too often to go through pandas."""

from __future__ import annotations

from pykit.migration.record.syntax import Definition, words_in
from pykit.migration.translate.scope import Scope

_SAMPLING = {"sample", "sample.int"}
_REPEATING = {"for", "while", "repeat", "replicate", "sapply", "lapply", "vapply", "apply"}


def _resamples(words: set[str]) -> bool:
    return "boot" in words or bool(words & _SAMPLING and words & _REPEATING)


def is_resampling(scope: Scope) -> bool:
    """Whether the code in this scope may be such a step."""
    if scope.in_function:
        return scope.resampling
    statement = scope.script.whole_statement
    return not scope.at_top and statement is not None and _resamples(words_in(statement))


def serves_resampling(name: str, definition: Definition, home: Scope) -> bool:
    """The same of a function. Ask once: its callers rely on the kind of value that it gives."""
    later = home.script.used_later
    is_used = name in map(home.script.names, later & home.script.variables)
    return is_resampling(home) or _resamples(words_in(definition) | (later if is_used else set()))
