"""Errors and warnings, and their handlers."""

from __future__ import annotations

import ast
import functools
from typing import Any

from pykit.migration.record.syntax import Call, Definition, Syntax, assigned_in, is_call, walk, word
from pykit.migration.rules.shared.calls import SyntaxPairs, of_base
from pykit.migration.translate import kinds
from pykit.migration.translate.code import NONE, Code, node_of
from pykit.migration.translate.definitions import own_function
from pykit.migration.translate.expressions import InnerCall, with_dots
from pykit.migration.translate.names import base, np, py, sys, warnings
from pykit.migration.translate.rule import Effect, Given, match, rule
from pykit.migration.translate.scope import current, entered, spare, translate, value
from pykit.migration.translate.statements import alternatives, construct, statement, suite

_HEEDING = "<warnings>"
# These warn in a port just where they do in R. Of other functions that is not known.
_WARNING_OF_NA = {
    "log": (np.log, "NaNs produced"),
    "sqrt": (np.sqrt, "NaNs produced"),
    "as.numeric": (base.as_numeric, "NAs introduced by coercion"),
    "as.integer": (base.as_integer, "NAs introduced by coercion"),
}
_NEVER_WARNING = {
    *("{", "(", "<-", "=", "if", "return", "stop", "warning", "message", "cat", "print", "paste"),
    *("paste0", "c", "list", "$", "[[", "!", "&&", "||", "is.na", "is.null", "is.numeric", "abs"),
    *("is.character", "length", "nrow", "sum", "exp", "round", "invisible", "stopifnot"),
}
# R warns where these recycle a vector unevenly, and a port then stops.
_OPERATORS = {"+", "-", "*", "/", "^", "%%", "<", "<=", ">", ">=", "==", "!="}


def _message(parts: SyntaxPairs) -> Code:
    given = [part for part in with_dots(parts) if part[0] not in ("call.", "immediate.", "domain")]
    if len(given) == 1:
        text = translate(given[0][1])
        if kinds.is_string(text) or isinstance(value(text), Exception):
            return text
        given = [(None, Given(text))]
    return translate(of_base("paste0", dots=given, collapse=""))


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


def _handled(body: Syntax, handlers: dict[str, Any], how: dict[str, Any]) -> ast.Try:
    """``try`` and ``except``. With None for a handler the error is the value, as for ``try``."""
    scope = current()

    def attempt() -> list[ast.stmt]:
        heeding = {_HEEDING: True} if "warning" in handlers else {}
        with entered(scope.within(aliases=scope.aliases | heeding)):
            return suite(body, **how)

    def recovery(kind: str) -> list[ast.stmt]:
        error, handler = spare(kind), handlers[kind]
        scope.bind(repr(error), RuntimeError(""))
        if handler is None:
            report = ast.Expr(node_of(py.print("Error:", error, file=sys.stderr)))
            return [report, *statement(Given(error), returning=how["returning"], into=how["into"])]
        aliases = dict.fromkeys(
            [name for name, _ in handler.parameters[:1] if name != "..."], error
        )
        with entered(scope.within(aliases=scope.aliases | aliases)):
            return suite(_without_return(handler), **how)

    order = sorted(handlers, reverse=True)  # a warning is an Exception too
    tried, *caught = alternatives(attempt, *(functools.partial(recovery, kind) for kind in order))
    if "warning" in handlers:
        raising = warnings.catch_warnings(action="error", category=py.UserWarning)
        tried = [ast.With([ast.withitem(node_of(raising))], tried, lineno=0)]
    return ast.Try(tried, list(map(_except, order, caught)), [], [])


def _except(kind: str, steps: list[ast.stmt]) -> ast.ExceptHandler:
    error, nodes = spare(kind), [node for step in steps for node in ast.walk(step)]
    is_used = any(isinstance(node, ast.Name) and node.id == repr(error) for node in nodes)
    for node in nodes:
        if isinstance(node, ast.Raise) and is_used:
            node.cause = node_of(error)
    caught = py.UserWarning if kind == "warning" else py.Exception
    return ast.ExceptHandler(node_of(caught), repr(error) if is_used else None, steps)


def _heed_warnings(body: Syntax, seen: set[str]) -> None:
    """Let `body` and the functions that it calls warn as in R, or decline."""
    for name in {part.name or "" for part in walk(body) if isinstance(part, Call)} - seen:
        seen.add(name)
        if own := own_function(name):
            current().script.notes["warning"] = {
                own.name,
                *current().script.notes.get("warning", ()),
            }
            own.forget_body()
            _heed_warnings(own.definition, seen)
        elif name not in {*_NEVER_WARNING, *_OPERATORS, *_WARNING_OF_NA}:
            raise InnerCall(f"it handles warnings, and those of {name or 'a call'} have no rule")


def _warning_of_na(function: Code, text: str) -> Any:
    def translated(x: Code) -> Code | None:
        scope = current()
        heeded = scope.aliases.get(_HEEDING) or scope.function in scope.script.notes.get(
            "warning", ()
        )
        return base.warning_of_na(function, x, text) if heeded else None

    return translated


for _name, (_function, _text) in _WARNING_OF_NA.items():
    rule(f"base::{_name}", first=True)(_warning_of_na(_function, _text))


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
    formals = ["expr", "...", "error", "warning", "finally"]
    given, others = match(trying.arguments, formals, ["expr"])
    handlers: dict[str, Any] = {kind: given[kind] for kind in ("error", "warning") if kind in given}
    if (
        others
        or "expr" not in given
        or not all(isinstance(h, Definition) for h in handlers.values())
    ):
        raise InnerCall("base::tryCatch: only handlers that are written in place have a rule")
    if "warning" in handlers:
        _heed_warnings(given["expr"], set())
    whole = _handled(given["expr"], handlers, how)
    whole.finalbody = suite(given["finally"]) if "finally" in given else []
    return [whole] if whole.handlers or whole.finalbody else whole.body


@construct("try")
def try_(trying: Call, **how: Any) -> list[ast.stmt]:
    given, _ = match(trying.arguments, ["expr", "silent"], ["expr", "silent"])
    return [_handled(given["expr"], {"error": None}, how)]


@rule("base::conditionMessage")
def condition_message(c: Code) -> Code:
    return py.str(c)


@rule("base::$", first=True)
def part_of_error(x: Code, name: Syntax) -> Code | None:
    return py.str(x) if isinstance(value(x), Exception) and word(name) == "message" else None
