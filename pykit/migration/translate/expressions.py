"""Translating an expression: constants, variables, and calls by their rules."""

from __future__ import annotations

import ast
import math
from collections.abc import Sequence
from typing import Any

from pykit.bridge.values import RObject
from pykit.migration.record.syntax import (
    LEFT_OUT,
    Argument,
    Call,
    Constant,
    Definition,
    Name,
    Syntax,
    is_call,
    walk,
    word,
)
from pykit.migration.translate.code import NONE, Code, NoRule, code, is_variable, node_of, variable
from pykit.migration.translate.definitions import own_function
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import base, np, pd
from pykit.migration.translate.quoting import injected
from pykit.migration.translate.rule import DOTS, RULES, Effect, Given
from pykit.migration.translate.scope import current, emit, entered, value

_LARGEST_WHOLE = 1e15
_CONSTANTS = {
    "T": True,
    "F": False,
    "pi": np.pi,
    "letters": base.letters,
    "LETTERS": base.LETTERS,
    "month.name": base.month_name,
    "month.abb": base.month_abb,
}


class InnerCall(NoRule):
    """The reason lies in a call further in, and already names it."""


def expression(syntax: Syntax) -> Code:
    """The code for a value."""
    result = evaluated(syntax)
    if not isinstance(result, Effect):
        return result
    if result.value is None:
        raise InnerCall(f"it uses what {getattr(syntax, 'name', None) or 'a call'} returns")
    for statement in result.before_value:
        emit(statement)
    return result.value


def evaluated(syntax: Syntax) -> Code | Effect:
    match syntax:
        case Given():
            return syntax.code
        case Constant():
            return _constant(syntax)
        case Name():
            return _variable(syntax.name)
        case Definition():
            return Function(syntax).as_value()
    assert isinstance(syntax, Call)
    scope = current()
    try:
        return _call(syntax)
    except NoRule as reason:
        if scope.at_top and scope.script.in_r and not isinstance(reason, InnerCall):
            return scope.script.in_r(syntax, reason)
        raise InnerCall(*reason.args) from None


def _constant(constant: Constant) -> Code:
    if constant.type == "NULL":
        return NONE
    if constant.type == "complex" and constant.value:
        return Code(ast.Constant(complex(constant.value.replace("i", "j"))))
    if constant.type not in ("double", "integer", "logical", "character"):
        raise NoRule(f"there is no rule for {constant.type} constants")
    if constant.value is None:
        return pd.NA if constant.type == "character" else np.nan
    number = constant.value
    if isinstance(number, float) and math.isfinite(number) and abs(number) < _LARGEST_WHOLE:
        number = int(number) if number.is_integer() else number
    written = code(number)
    vars(node_of(written))["r_type"] = constant.type  # Python writes 2 and 2L alike
    return written


def _variable(name: str) -> Code:
    scope = current()
    script = scope.script
    if isinstance(alias := scope.aliases.get(name), Code):
        return alias
    if own := own_function(name):
        return own.as_value()
    if scope.has(name):
        return variable(script.names(name))
    if name in _CONSTANTS:
        return code(_CONSTANTS[name])
    if name in script.meanings.data and script.data_set:
        return script.data_set(name)
    if name in script.meanings.functions:
        return Function(Name(name)).as_value()
    raise InnerCall(f"Python has no variable {name}" if name else "an argument is left out")


def _call(call: Call) -> Code | Effect:
    scope, arguments = current(), with_dots(call.arguments)
    if any(is_call(part, "sym", "as.name", "as.symbol") for part in walk(call)):
        arguments = [(name, injected(item)) for name, item in arguments]
    name = word(call.function)
    if name and isinstance(alias := scope.aliases.get(name), Function):
        return evaluated(alias.applied(arguments))
    if name and (own := own_function(name)):
        return own.call(arguments)
    if name and scope.has(name):
        held = _variable(name)
        if isinstance(value(held), RObject) and value(held).value.type in ("closure", "builtin"):
            raise InnerCall(f"it calls {name}, which stays in R")
        if callable(value(held)) or name not in scope.script.meanings.functions:
            return _call_value(held, arguments)
    if not call.name:
        return _call_value(expression(call.function), arguments)
    return by_rule(*meaning(call.function), arguments)


def _call_value(function: Code, arguments: Sequence[Argument]) -> Code:
    names = current().script.names
    positional = [expression(item) for name, item in arguments if name is None]
    return function(*positional, **{names(n): expression(item) for n, item in arguments if n})


def meaning(function: Syntax) -> tuple[str, Sequence[str]]:
    """A function as ``package::name``, and its formal arguments where they are known."""
    known = current().script.meanings.functions
    if is_call(function, "::", ":::"):
        package, name = map(word, function.operands)  # type: ignore[attr-defined]
        found = known.get(name or "", {})
        return f"{package}::{name}", found["formals"] if found.get("package") == package else ()
    name = word(function) or ""
    if name not in known and f"base::{name}" in RULES:  # a rule may write what the script does not
        return f"base::{name}", ()
    if name not in known:
        raise NoRule(f"R has no function {name} at this point")
    return f"{known[name]['package']}::{name}", known[name]["formals"]


def by_rule(name: str, formals: Sequence[str], arguments: Sequence[Argument]) -> Code | Effect:
    if name not in RULES:
        raise NoRule(f"there is no rule for {name}")
    # An argument is translated once, however many rules look at it.
    done: dict[int, tuple[Code, list[ast.stmt]]] = {}
    failed: dict[int, InnerCall] = {}
    reasons = []
    before = [] if (place := current().before) is None else place
    start = len(before)
    for rule in RULES[name]:
        # What a rule put before the statement goes if it declines, or it would be done twice.
        del before[start:]

        def prepare(item: Syntax, annotation: str, opaque: bool = rule.opaque) -> Any:
            if "Syntax" in annotation:
                return item
            if "Function" in annotation:
                return Function(item)
            if item == LEFT_OUT:
                return None
            if id(item) in failed:
                raise failed[id(item)]
            if id(item) not in done:
                try:
                    size = len(before)
                    done[id(item)] = expression(item), before[size:]
                except InnerCall as reason:
                    failed[id(item)] = reason
                    raise
            found, steps = done[id(item)]
            before.extend(step for step in steps if step not in before)
            if not opaque:
                _refuse_r_object(found)
            return found

        try:
            with entered(current().within() if _is_special(rule) else current()):
                return rule.apply(arguments, formals, prepare)
        except InnerCall as reason:
            if reason not in failed.values():  # else a later rule may take the argument unevaluated
                raise
        except NoRule as reason:
            reasons.append(str(reason))
    del before[start:]
    if failed:
        raise next(iter(failed.values()))
    telling = [reason for reason in reasons if "values of this kind" not in reason] or reasons
    raise NoRule(f"{name}: {telling[0]}")


def _is_special(rule: Any) -> bool:
    """Such a rule may evaluate its arguments never, or many times, so none can be left to R."""
    return any(w in str(p.annotation) for p in rule.parameters for w in ("Syntax", "Function"))


def _refuse_r_object(item: Code) -> None:
    made_in_r = is_variable(item) or repr(item).startswith("pk.r.")
    if made_in_r and isinstance(held := value(item), RObject):
        raise NoRule(f"its argument is an R {held.classes[0]}, which only R can compute with")


def with_dots(arguments: Sequence[Argument]) -> list[Argument]:
    """The arguments, with what the enclosing function was given in place of ``...``."""
    spread: list[Argument] = []
    for name, item in arguments:
        if item != Name(DOTS):
            spread.append((name, item))
        elif DOTS in current().aliases:
            spread += current().aliases[DOTS]
        else:
            raise InnerCall("it uses ... in a way that has no rule")
    return spread
