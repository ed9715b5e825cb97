"""Calls that a rule makes and the script does not."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pykit.migration.record.syntax import Call, Name, Syntax, call
from pykit.migration.translate.code import code
from pykit.migration.translate.expressions import by_rule
from pykit.migration.translate.rule import Given

# Arguments that a rule takes unevaluated, which it is told by "Syntax" in the annotation.
SyntaxPairs = Sequence[tuple[str | None, Syntax]]


def _as_syntax(item: Any) -> Syntax:
    return item if isinstance(item, Syntax) else Given(code(item))


def call_of(function: str, /, *operands: Any, dots: SyntaxPairs = (), **named: Any) -> Call:
    """A call of ``package::function`` on syntax, code or plain values, and then on `dots`."""
    package, _, name = function.partition("::")
    pairs = [*((None, item) for item in operands), *dots, *named.items()]
    arguments = tuple((key, _as_syntax(item)) for key, item in pairs)
    return Call(call("::", Name(package), Name(name)), arguments)


def of_base(name: str, /, *operands: Any, **named: Any) -> Call:
    return call_of(f"base::{name}", *operands, **named)


def by_rules(function: str, /, *operands: Any, **named: Any) -> Any:
    """What the rules for `function` make of these arguments: code, or an `Effect`."""
    return by_rule(function, (), call_of(function, *operands, **named).arguments)
