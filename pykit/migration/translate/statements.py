"""Translating statements: assignments, blocks, conditions and loops."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import (
    Call,
    Definition,
    Syntax,
    call,
    is_call,
    walk,
    word,
)
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    NONE,
    Code,
    NoRule,
    as_target,
    comment,
    is_comment,
    node_of,
    same,
    store,
    variable,
)
from pykit.migration.translate.expressions import (
    InnerCall,
    by_rule,
    evaluated,
    expression,
    meaning,
    with_dots,
)
from pykit.migration.translate.functions import OwnFunction
from pykit.migration.translate.rule import Effect, Given
from pykit.migration.translate.scope import UNKNOWN, current, entered, kept, value

_ASSIGNMENTS = ("<-", "=", "<<-")
# What the rules supply to the language's own constructs, under names that R does not have.
CONDITION, ELEMENTS, SHOW = "language::condition", "language::elements", "language::show"
ALWAYS, IF_VISIBLE = "always", "if visible"


def translate(syntax: Syntax, **how: Any) -> Any:
    """An expression's code; or, given `returning` or `shown`, a statement's list of statements."""
    return statement(syntax, **how) if how else expression(syntax)


def statement(syntax: Syntax, *, returning: bool = False, shown: str = "") -> list[ast.stmt]:
    """`returning` gives its value to the caller. `shown` prints it: `ALWAYS` or `IF_VISIBLE`."""
    scope, before = current(), []  # type: ignore[var-annotated]
    outer, scope.before = scope.before, before
    try:
        handle = _CONSTRUCTS.get(syntax.name or "") if isinstance(syntax, Call) else None
        own = (handle or _plain)(syntax, returning=returning, shown=shown)
    finally:
        scope.before = outer
    return [*before, *own]


def _plain(syntax: Syntax, *, returning: bool, shown: str) -> list[ast.stmt]:
    if isinstance(syntax, Definition) and returning:
        inner = OwnFunction("inner", syntax, current(), current().script.comments)
        return [inner.node, ast.Return(node_of(inner.as_value()))]
    result = evaluated(syntax)
    if isinstance(result, Effect):
        for step in result.statements:
            if isinstance(step, ast.Assign):
                current().run(step)
        if result.value is None or not (returning or shown == ALWAYS):
            return result.statements
        return [*result.statements, *_ending(result.value, returning, shown)]
    if shown == IF_VISIBLE and value(result) is None:
        shown = ""
    return _ending(result, returning, shown) or (
        [ast.Expr(node_of(result))] if _has_call(result) else []
    )


def _ending(result: Code, returning: bool, shown: str) -> list[ast.stmt]:
    if shown:
        printing = by_rule(SHOW, (), [(None, Given(result))])
        return printing.statements if isinstance(printing, Effect) else [ast.Expr(printing._node)]
    return [ast.Return(node_of(result))] if returning else []


def _has_call(item: Code) -> bool:
    return any(isinstance(node, ast.Call) for node in ast.walk(node_of(item)))


def _block(block: Call, **how: Any) -> list[ast.stmt]:
    comments, done = current().script.comments, []
    for at, part in enumerate(block.operands):
        if at < len(block.lines):
            first, last = block.lines[at]
            reach = first if any(is_call(node, "{") for node in walk(part)) else last
            done += [comment(comments[n]) for n in sorted(comments) if n <= reach]
            current().script.comments = comments = {n: c for n, c in comments.items() if n > reach}
        done += statement(part, **(how if at == len(block.operands) - 1 else {}))
        comments = current().script.comments
    return done


def _parentheses(outer: Call, *, returning: bool, shown: str) -> list[ast.stmt]:
    return statement(outer.operands[0], returning=returning, shown=shown and ALWAYS)


def _suite(syntax: Syntax, **how: Any) -> list[ast.stmt]:
    with entered(current().within()):
        body = statement(syntax, **how)
    return body if not all(map(is_comment, body)) else [*body, ast.Pass()]


def _condition(syntax: Syntax) -> Code:
    test = by_rule(CONDITION, (), [(None, syntax)])
    assert isinstance(test, Code)
    return test


def _if(branching: Call, **how: Any) -> list[ast.stmt]:
    test, *branches = branching.operands
    condition, scope = _condition(test), current()
    start, after, bodies = dict(scope.values), [], []
    for branch in branches:
        bodies.append(_suite(branch, **how))
        after.append(dict(scope.values))
        scope.values.update(start)
    # Later code sees what the branch that was taken left, and what only the other assigns.
    taken = 0 if value(condition) is UNKNOWN or _is_true(condition) else 1
    if taken < len(after):
        scope.values.update({k: v for k, v in after[taken].items() if k in start or taken == 0})
    return [ast.If(node_of(condition), bodies[0], bodies[1] if branches[1:] else [])]


def _is_true(condition: Code) -> bool:
    try:
        return bool(value(condition))
    except (TypeError, ValueError):
        return True


def _repeated(build: Callable[[], list[ast.stmt]]) -> list[ast.stmt]:
    """A loop's code, made general for the variables that change their kind as it goes round."""
    scope, script = current(), current().script
    comments, settled = script.comments, set(scope.unsettled)
    start = {name: kinds_seen.copy() for name, kinds_seen in scope.kinds.items()}
    for name, held in list(scope.values.items()):
        if name not in start and name in map(script.names, script.variables):
            scope.bind(name, held)
    body = build()
    if changing := {name for name, seen in scope.kinds.items() if len(seen) > 1} - settled:
        scope.unsettled |= changing
        script.comments = comments
        try:
            body = build()
        finally:
            scope.unsettled -= changing
    return body


def _for(loop: Call, **_: Any) -> list[ast.stmt]:
    name, sequence, body = loop.operands
    scope, target = current(), _target(word(name) or "")
    with entered(scope.within()):
        elements = by_rule(ELEMENTS, (), [(None, sequence)])
    assert isinstance(elements, Code)
    if kinds.is_complete(elements):
        scope.script.complete.add(repr(target))
    else:
        scope.script.complete.discard(repr(target))
    try:
        sample = next(iter(value(elements)), UNKNOWN)
    except TypeError:
        sample = UNKNOWN

    def build() -> list[ast.stmt]:
        scope.kinds.pop(repr(target), None)
        scope.bind(repr(target), sample)
        return _suite(body)

    return [ast.For(as_target(target), node_of(elements), _repeated(build), [], lineno=0)]


def _while(loop: Call, **_: Any) -> list[ast.stmt]:
    def build() -> list[ast.stmt]:
        with entered(current().within(before=None)):
            test = (
                _condition(loop.operands[0]) if loop.name == "while" else Code(ast.Constant(True))
            )
        return [ast.While(node_of(test), _suite(loop.operands[-1]), [])]

    return _repeated(build)


def _return(leaving: Call, **_: Any) -> list[ast.stmt]:
    if not current().in_function:
        raise InnerCall("return is outside any function")
    if not leaving.arguments:
        return [ast.Return(None)]
    done = statement(leaving.operands[0], returning=True)
    ends = done and isinstance(done[-1], ast.Return | ast.If)
    return done if ends else [*done, ast.Return(None)]


def _target(name: str) -> Code:
    scope = current()
    scope.functions.pop(name, None)
    scope.aliases.pop(name, None)
    if not scope.in_function:
        scope.script.attached.discard(name)
        scope.script.variables.add(name)
        scope.script.functions.pop(name, None)
    return variable(scope.script.names(name))


def _assignment(assignment: Call, *, returning: bool, shown: str) -> list[ast.stmt]:
    target, source = assignment.operands
    scope, name = current(), word(target)
    if name and isinstance(source, Definition):
        own = OwnFunction(repr(_target(name)), source, scope, scope.script.comments)
        (scope.functions if scope.in_function else scope.script.functions)[name] = own
        last = max((c.lines[-1][1] for c in walk(source) if getattr(c, "lines", ())), default=0)
        scope.script.comments = {n: c for n, c in scope.script.comments.items() if n > last}
        return [own.node, *_ending(own.as_value(), True, "")] if returning else [own.node]
    if is_call(source, "if") and any(is_call(part, "{") for part in walk(source)):
        test, *branches = source.operands  # type: ignore[attr-defined]
        branches += [Given(NONE)] * (2 - len(branches))
        ends = [_assigning(assignment, branch) for branch in branches]
        return statement(call("if", test, *ends), returning=returning, shown=shown)
    done: list[ast.stmt] = []
    if is_call(source, *_ASSIGNMENTS):
        done, source = statement(source), source.operands[0]  # type: ignore[attr-defined]
    result = expression(source)
    if assignment.name == "<<-" and name:
        scope.script.variables.add(name)
    for step in _assign(target, result):
        if assignment is not scope.script.whole_statement:
            scope.run(step)
        done.append(step)
    if returning or shown == ALWAYS:
        done += _ending(expression(target), returning, shown)
    return done


def _assigning(assignment: Call, branch: Syntax) -> Syntax:
    """`branch`, with its last value assigned as `assignment` assigns."""
    if isinstance(branch, Call) and branch.name == "{" and branch.arguments:
        last = (None, _assigning(assignment, branch.operands[-1]))
        return Call(branch.function, (*branch.arguments[:-1], last), branch.lines)
    return call(assignment.name or "", assignment.operands[0], branch)


def _assign(target: Syntax, result: Code) -> list[ast.stmt]:
    """``f(x, i) <- v`` is ``x <- `f<-`(x, i, value = v)``, unless its rule changes x in place."""
    script = current().script
    if name := word(target):
        complete = kinds.is_complete(result) and current().at_top
        result = kept(result, script.names(name))
        holder = _target(name)
        (script.complete.add if complete else script.complete.discard)(repr(holder))
        return [] if same(holder, result) else [store(holder, result)]
    if not (isinstance(target, Call) and target.name and target.arguments):
        raise InnerCall("there is no rule for an assignment to this")
    owner = target.operands[0]
    with entered(current().within()):
        held = expression(owner)
        if not kinds.is_complete(result):
            script.complete.discard(kinds.root_name(held) or "")
        arguments = [(None, Given(held)), *with_dots(target.arguments[1:])]
        try:
            changed = by_rule(
                *meaning(call(f"{target.name}<-").function),
                [*arguments, ("value", Given(kept(result)))],
            )
        except NoRule as reason:
            raise InnerCall(*reason.args) from None
    return changed.statements if isinstance(changed, Effect) else _assign(owner, changed)


_CONSTRUCTS: dict[str, Callable[..., list[ast.stmt]]] = {
    **dict.fromkeys(_ASSIGNMENTS, _assignment),
    "{": _block,
    "(": _parentheses,
    "if": _if,
    "for": _for,
    "while": _while,
    "repeat": _while,
    "return": _return,
    "break": lambda *_, **__: [ast.Break()],
    "next": lambda *_, **__: [ast.Continue()],
}
