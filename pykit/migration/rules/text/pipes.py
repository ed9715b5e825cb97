"""magrittr's pipes. R's own ``|>`` is gone once the script is parsed."""

from __future__ import annotations

from pykit.migration.record.syntax import Call, Definition, Name, Syntax, call, is_call, walk
from pykit.migration.rules.shared.calls import call_of
from pykit.migration.translate.code import Code
from pykit.migration.translate.expressions import evaluated
from pykit.migration.translate.rule import Effect, Given, rule
from pykit.migration.translate.scope import current, entered, named, statements_of, translate

DOT = Name(".")


@rule("magrittr::%>%")
def pipe(lhs: Syntax, rhs: Syntax) -> Code | Effect | None:
    if lhs == DOT and "." not in current().aliases:
        return None
    while isinstance(rhs, Call) and rhs.name == "(":
        rhs = rhs.operands[0]
    if not isinstance(rhs, Call) or is_call(rhs, "::"):
        return evaluated(Call(rhs, ((None, lhs),)))
    placed = rhs.operands.count(DOT)
    if not placed and rhs.name != "{":
        rhs = Call(rhs.function, ((None, DOT), *rhs.arguments), text=rhs.text)
    if _dots_in(rhs) > 1 or rhs.name == "{":
        lhs = Given(
            named(translate(lhs), "piped") if current().before is not None else translate(lhs)
        )
        with entered(current().within(aliases=current().aliases | {".": lhs.code})):
            single = rhs.name == "{" and len(rhs.arguments) == 1
            return evaluated(rhs.operands[0] if single else rhs)
    arguments = tuple((name, lhs if item == DOT else item) for name, item in rhs.arguments)
    return evaluated(Call(rhs.function, arguments))


def _dots_in(syntax: Syntax) -> int:
    """A formula, a function and a further pipe each have a dot of their own."""
    if isinstance(syntax, Definition):
        return sum(part == DOT for part in walk(syntax)) * ("." not in dict(syntax.parameters))
    if not isinstance(syntax, Call) or is_call(syntax, "~", "funs", "do", "all_vars", "any_vars"):
        return int(syntax == DOT)
    return sum(map(_dots_in, syntax.operands[:1] if syntax.name == "%>%" else syntax.operands))


@rule("magrittr::%<>%")
def pipe_back(lhs: Syntax, rhs: Syntax) -> Effect:
    return Effect(*statements_of(call("<-", lhs, call_of("magrittr::%>%", lhs, rhs))))


@rule("magrittr::%$%")
def expose(lhs: Code, rhs: Syntax) -> Code:
    return translate(rhs, columns_of=lhs)
