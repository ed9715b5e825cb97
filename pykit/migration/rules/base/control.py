"""The language's own constructs: conditions, loops' sequences, switch, errors, and printing."""

from __future__ import annotations

import ast
from typing import Any

from pykit.migration.record.syntax import LEFT_OUT, Call, Name, Syntax, call, word
from pykit.migration.rules.base.operators import as_condition
from pykit.migration.rules.shared.calls import SyntaxPairs, by_rules, of_base
from pykit.migration.rules.shared.operands import whole
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    NONE,
    Code,
    NoRule,
    as_list,
    choice,
    code,
    in_,
    is_,
    literal,
    node_of,
)
from pykit.migration.translate.expressions import with_dots
from pykit.migration.translate.kinds import is_complete, is_scalar
from pykit.migration.translate.names import base, py
from pykit.migration.translate.rule import Effect, Given, rule
from pykit.migration.translate.scope import (
    current,
    entered,
    named,
    of_varying_kind,
    translate,
    value,
)
from pykit.migration.translate.statements import (
    ALWAYS,
    CONDITION,
    SHOW,
    by_statements,
    construct,
    statement,
)

_QUIET = ("invisible", "suppressWarnings", "suppressMessages", "suppressPackageStartupMessages")


@rule(CONDITION)
def condition(test: Syntax) -> Code:
    """R stops at an NA here, so the port must not take it for False."""
    truth = translate(test)
    if is_complete(truth) or "base.nullable(" not in repr(truth):
        return as_condition(truth)
    return (
        truth if isinstance(node_of(truth), ast.Compare) and is_scalar(truth) else base.holds(truth)
    )


@rule(SHOW)
def show(x: Code) -> Effect:
    return Effect((base.show if type(value(x)) in (dict, list) else py.print)(x))


@rule("methods::show")
def show_object(object: Code) -> Code | Effect:
    return by_rules(SHOW, object)


@rule("base::(", opaque=True)
def parentheses(x: Code) -> Code:
    return x


@rule("base::if")
def if_else(test: Syntax, yes: Syntax, no: Syntax | None = None) -> Any:
    holds = condition(test)
    try:
        with entered(current().within(before=None)):
            return _either(holds, translate(yes), NONE if no is None else translate(no))
    except NoRule:
        if current().before is None:
            raise
    return by_statements(call("if", Given(holds), call("{", yes), *([] if no is None else [no])))


def _either(holds: Code, yes: Code, no: Code) -> Code:
    """If one side is NULL, what the recorded data give says nothing of its kind on others."""
    found = choice(holds, yes, no)
    return of_varying_kind(found) if kinds.is_null(yes) != kinds.is_null(no) else found


def _as_statements(name: str) -> Any:
    def translated(dots: SyntaxPairs) -> Code:
        if name == "{" and len(dots) == 1:
            return translate(dots[0][1])
        return by_statements(Call(Name(name), tuple(dots)))

    return translated


for _name in ("{", "<-", "=", "<<-", "try", "tryCatch"):
    rule(f"base::{_name}")(_as_statements(_name))


@construct(*_QUIET)
def quietly(wrapper: Call, *, shown: str, **how: Any) -> list[ast.stmt]:
    inner = wrapper.operands[0] if wrapper.arguments else Given(NONE)
    unseen = wrapper.name == "invisible" and shown != ALWAYS
    return statement(inner, shown="" if unseen else shown, **how)


@rule(*(f"base::{name}" for name in _QUIET), opaque=True)
def quiet_value(x: Code = NONE) -> Code:
    return x


def _branches(dots: SyntaxPairs) -> Syntax:
    """A ``switch`` as a chain of ``if``."""
    subject, *cases = dots
    chosen = translate(subject[1])
    if not kinds.is_scalar(chosen):
        chosen = base.first(chosen) if not kinds.is_factor(chosen) else base.as_integer(chosen)
    chosen = named(chosen, "case") if current().before is not None else chosen
    if kinds.holds(chosen, "iuf") or not any(tag for tag, _ in cases):
        tests = [(whole(chosen) == at + 1, body) for at, (_, body) in enumerate(cases)]
        chain = None
    else:
        tests, tags = [], []
        for tag, body in cases:
            tags += [tag] if tag else []
            if tag and body != LEFT_OUT:
                tests.append((chosen == tag if len(tags) == 1 else in_(chosen, tuple(tags)), body))
                tags = []
        chain = next((body for tag, body in cases if not tag and body != LEFT_OUT), None)
    for test, body in reversed(tests):
        chain = of_base("if", test, body, *([] if chain is None else [chain]))
    return chain or Given(NONE)


@construct("switch")
def switch_statement(switching: Call, *, into: Call | None, **how: Any) -> list[ast.stmt]:
    return statement(_branches(with_dots(switching.arguments)), into=into, **how)


@rule("base::switch")
def switch(dots: SyntaxPairs) -> Code:
    return translate(_branches(dots))


@rule("base::%||%", "rlang::%||%", "purrr::%||%")
def or_if_null(x: Code, y: Syntax) -> Any:
    x = named(x, "given")
    return if_else(of_base("is.null", x), y, Given(x))


@rule("base::missing")
def missing(x: Syntax) -> Code | None:
    return is_(translate(x), None) if word(x) in current().defaults else None


@rule("base::match.arg")
def match_arg(arg: Syntax, choices: Syntax | None = None) -> Code | None:
    choices = choices or current().defaults.get(word(arg) or "")
    return base.match_arg(translate(arg), as_list(translate(choices))) if choices else None


@rule("base::library", "base::require")
def library(
    package: Syntax, quietly: Syntax | None = None, warn_conflicts: Syntax | None = None
) -> Effect | None:
    """Within a function. What the package supplies is known from the rest of the script."""
    return Effect(value=code(True)) if current().in_function else None


@rule("base::Sys.sleep", "utils::flush.console", "base::gc")
def idle(time: Code | None = None) -> Effect:
    return Effect()


@rule("base::rm")
def remove(*names: Syntax) -> Effect | None:
    notes = current().script.notes
    notes["removed"] = {*notes.get("removed", ()), *map(word, names)}
    return Effect() if all(isinstance(name, Name) for name in names) else None


@rule("base::exists")
def exists(x: Code) -> Code | bool:
    """``rm`` is dropped from a port, so what it took away would still be among the globals."""
    scope, name = current(), literal(x)
    script, own = scope.script, scope.script.names(name)
    if name in (*script.meanings.functions, *script.meanings.data, *scope.defaults):
        return True
    if name in script.notes.get("removed", ()):
        raise NoRule("it asks for a variable that has been removed")
    return in_(own, py.globals() | py.locals() if name in scope.locals else py.globals())


@rule("base::Recall")
def recall(dots: SyntaxPairs) -> Code | None:
    scope = current()
    functions = scope.script.functions | scope.functions
    return next((own.call(dots) for own in functions.values() if own.name == scope.function), None)


@rule("base::get")
def get(x: Code) -> Code | None:
    """The script's variables are the port's globals, where their names are the same."""
    name = value(x)
    if isinstance(name, str) and name in current().aliases:
        rows = current().aliases.get(".data")
        return rows[x] if rows is not None and name in value(rows) else None
    is_global = isinstance(name, str) and name in current().script.variables - current().locals
    return py.globals()[x] if is_global and current().script.names(name) == name else None


@rule("base::assign")
def assign(x: Code, value: Code) -> Code | Effect | None:
    """Only a name that is written out: what a computed one makes, later statements cannot know."""
    return Effect(*statement(call("<-", Name(literal(x)), Given(value))))
