"""The language's own constructs: conditions, loops' sequences, switch, errors, and printing."""

from __future__ import annotations

import ast
from typing import Any

from pykit.migration.record.syntax import (
    LEFT_OUT,
    Call,
    Constant,
    Definition,
    Name,
    Syntax,
    assigned_in,
    call,
    is_call,
    walk,
    word,
)
from pykit.migration.rules.base.operands import whole
from pykit.migration.rules.base.operators import as_condition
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
from pykit.migration.translate.expressions import InnerCall, with_dots
from pykit.migration.translate.kinds import is_complete, is_scalar
from pykit.migration.translate.names import base, py, sys, warnings
from pykit.migration.translate.rule import Effect, Given, match, rule
from pykit.migration.translate.scope import current, entered, named, spare, translate, value
from pykit.migration.translate.statements import (
    ALWAYS,
    CONDITION,
    SHOW,
    alternatives,
    by_statements,
    construct,
    statement,
    suite,
)

SyntaxPairs = list[tuple[str | None, Syntax]]
_QUIET = ("invisible", "suppressWarnings", "suppressMessages", "suppressPackageStartupMessages")


def in_base(name: str, *arguments: tuple[str | None, Syntax]) -> Call:
    """A call of one of base R's functions, which the script itself need not name."""
    return Call(call("::", Name("base"), Name(name)), arguments)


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


@rule("base::(", opaque=True)
def parentheses(x: Code) -> Code:
    return x


@rule("base::if")
def if_else(test: Syntax, yes: Syntax, no: Syntax | None = None) -> Any:
    holds = condition(test)
    try:
        with entered(current().within(before=None)):
            return choice(holds, translate(yes), NONE if no is None else translate(no))
    except NoRule:
        if current().before is None:
            raise
    return by_statements(call("if", Given(holds), call("{", yes), *([] if no is None else [no])))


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
        chain = in_base(
            "if", (None, Given(test)), (None, body), *([] if chain is None else [(None, chain)])
        )
    return chain or Given(NONE)


@construct("switch")
def switch_statement(switching: Call, *, into: Call | None, **how: Any) -> list[ast.stmt]:
    return statement(_branches(with_dots(switching.arguments)), into=into, **how)


@rule("base::switch")
def switch(dots: SyntaxPairs) -> Code:
    return translate(_branches(dots))


def _message(parts: SyntaxPairs) -> Code:
    given = [part for part in with_dots(parts) if part[0] not in ("call.", "immediate.", "domain")]
    if len(given) == 1:
        text = translate(given[0][1])
        if kinds.is_string(text) or isinstance(value(text), Exception):
            return text
        given = [(None, Given(text))]
    return translate(in_base("paste0", *given, ("collapse", Constant("", "character"))))


@construct("stop")
def stop(stopping: Call, **_: Any) -> list[ast.stmt]:
    return [ast.Raise(node_of(py.RuntimeError(_message(list(stopping.arguments)))), None)]


@rule("base::warning")
def warning(dots: SyntaxPairs) -> Effect:
    return Effect(warnings.warn(_message(dots), stacklevel=2))


@rule("base::stopifnot")
def stopifnot(dots: list[tuple[str | None, Code]]) -> Effect:
    def check(message: str | None, test: Code) -> ast.stmt:
        sure = kinds.is_scalar(test) and kinds.is_complete(test)
        held = test if sure else base.is_true(base.all_true(test))
        return ast.Assert(node_of(held), node_of(message) if message else None)

    return Effect(*(check(*pair) for pair in dots))


def _handled(body: Syntax, handler: Definition | None, how: dict[str, Any]) -> ast.Try:
    """``try`` and ``except``. With no handler the error is the value, as for R's ``try``."""
    scope = current()
    parameter = handler.parameters[0][0] if handler and handler.parameters else "..."
    error = spare("error")
    scope.bind(repr(error), RuntimeError(""))

    def recovery() -> list[ast.stmt]:
        if handler is None:
            report = ast.Expr(node_of(py.print("Error:", error, file=sys.stderr)))
            return [report, *statement(Given(error), returning=how["returning"], into=how["into"])]
        with entered(scope.within(aliases=scope.aliases | {parameter: error})):
            return suite(_without_return(handler), **how)

    tried, caught = alternatives(lambda: suite(body, **how), recovery)
    is_used = any(
        isinstance(n, ast.Name) and n.id == repr(error) for step in caught for n in ast.walk(step)
    )
    for node in (n for step in caught for n in ast.walk(step)):
        if isinstance(node, ast.Raise) and is_used:
            node.cause = node_of(error)
    catching = ast.ExceptHandler(node_of(py.Exception), repr(error) if is_used else None, caught)
    return ast.Try(tried, [catching], [], [])


def _without_return(handler: Definition) -> Syntax:
    """A handler's body, to stand in the code around it."""

    def ending(body: Syntax) -> Syntax:
        if isinstance(body, Call) and body.name == "{" and body.arguments:
            return Call(body.function, (*body.arguments[:-1], (None, ending(body.operands[-1]))))
        if isinstance(body, Call) and body.name == "return":
            return body.operands[0] if body.arguments else Given(NONE)
        return body

    body = ending(handler.body)
    own = assigned_in(body, ("<-", "=", "for"))
    outer = assigned_in(body, ("<<-",)) - current().locals if current().in_function else set()
    if (
        any(is_call(part, "return") for part in walk(body, into_functions=False))
        or outer
        or any(map(current().has, own))
    ):
        raise InnerCall("its handler leaves early, or has variables that would clash")
    return body


@construct("tryCatch")
def try_catch(trying: Call, **how: Any) -> list[ast.stmt]:
    given, others = match(trying.arguments, ["expr", "...", "error", "finally"], ["expr"])
    handler = given.get("error")
    if others or "expr" not in given or not isinstance(handler, Definition | None):
        raise InnerCall(
            "base::tryCatch: only a handler of errors that is written in place has a rule"
        )
    whole = (
        _handled(given["expr"], handler, how)
        if handler
        else ast.Try(suite(given["expr"], **how), [], [], [])
    )
    whole.finalbody = suite(given["finally"]) if "finally" in given else []
    return [whole] if whole.handlers or whole.finalbody else whole.body


@construct("try")
def try_(trying: Call, **how: Any) -> list[ast.stmt]:
    given, _ = match(trying.arguments, ["expr", "silent"], ["expr", "silent"])
    return [_handled(given["expr"], None, how)]


@rule("base::conditionMessage")
def condition_message(c: Code) -> Code:
    return py.str(c)


@rule("base::$", first=True)
def part_of_error(x: Code, name: Syntax) -> Code | None:
    return py.str(x) if isinstance(value(x), Exception) and word(name) == "message" else None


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
    return Effect() if all(isinstance(name, Name) for name in names) else None


@rule("base::get")
def get(x: Code) -> Code | None:
    """The script's variables are the port's globals, where their names are the same."""
    name = value(x)
    is_global = isinstance(name, str) and name in current().script.variables - current().locals
    return py.globals()[x] if is_global and current().script.names(name) == name else None


@rule("base::assign")
def assign(x: Code, value: Code) -> Code | Effect | None:
    """Only a name that is written out: what a computed one makes, later statements cannot know."""
    return Effect(*statement(call("<-", Name(literal(x)), Given(value))))
