"""Whether code runs too often to go through pandas: a bootstrap's step, or an objective."""

from __future__ import annotations

from pykit.migration.record.syntax import Definition, words_in
from pykit.migration.translate.scope import Scope

_SAMPLING = {"sample", "sample.int"}
_CALLING_OFTEN = {"boot", "optim", "optimize", "optimise", "uniroot"}
_REPEATING = {"for", "while", "repeat", "replicate", "sapply", "lapply", "vapply", "apply"}


def _repeats(words: set[str]) -> bool:
    return bool(words & _CALLING_OFTEN or (words & _SAMPLING and words & _REPEATING))


def runs_often(scope: Scope) -> bool:
    """Whether the code in this scope may run that often."""
    if scope.in_function:
        return scope.often
    statement = scope.script.whole_statement
    return not scope.at_top and statement is not None and _repeats(words_in(statement))


def is_called_often(name: str, definition: Definition, home: Scope) -> bool:
    """The same of a function. Ask once: its callers rely on the kind of value that it gives."""
    later = home.script.used_later
    is_used = name in map(home.script.names, later & home.script.variables)
    return runs_often(home) or _repeats(words_in(definition) | (later if is_used else set()))
