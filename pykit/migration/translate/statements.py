"""Translating statements: assignments, blocks, conditions and loops."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import (
    Call,
    Definition,
    Name,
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
    comment,
    is_comment,
    node_of,
    same,
    store,
    variable,
)
from pykit.migration.translate.definitions import OwnFunction, own_function
from pykit.migration.translate.expressions import (
    InnerCall,
    by_rule,
    evaluated,
    expression,
    meaning,
    with_dots,
)
from pykit.migration.translate.flow import Known, note
from pykit.migration.translate.names import py
from pykit.migration.translate.rule import Effect, Given
from pykit.migration.translate.scope import (
    Unsettled,
    current,
    entered,
    kept,
    spare,
    value,
)

_ASSIGNMENTS = ("<-", "=", "<<-")
# What the rules supply to the language's own constructs, under names that R does not have.
CONDITION, SHOW = "language::condition", "language::show"
ALWAYS, IF_VISIBLE = "always", "if visible"


Construct = Callable[..., list[ast.stmt]]
# The calls that pass their own ending on to a part: a branch, a block's last line.
_WRAPPERS: dict[str, Construct] = {}


def construct(*names: str) -> Callable[[Construct], Construct]:
    """Make a function of a call and ``**how`` the translation of these calls as statements."""

    def register(function: Construct) -> Construct:
        _WRAPPERS.update(dict.fromkeys(names, function))
        return function

    return register


def construct_names() -> set[str]:
    return {*CONSTRUCTS, *_WRAPPERS}


def translate(syntax: Syntax, **how: Any) -> Any:
    """An expression's code; or, given `returning` or `shown`, a statement's list of statements."""
    return statement(syntax, **how) if how else expression(syntax)


def statement(
    syntax: Syntax, *, returning: bool = False, shown: str = "", into: Call | None = None
) -> list[ast.stmt]:
    """`returning` gives its value to the caller. `shown` prints it: `ALWAYS` or `IF_VISIBLE`.

    `into` is the assignment that it is the value of.
    """
    scope, before = current(), []  # type: ignore[var-annotated]
    outer, scope.before = scope.before, before
    name = syntax.name or "" if isinstance(syntax, Call) else ""
    try:
        if into and not (_needs_statements(syntax) or name in ("return", "break", "next")):
            own = _assignment(call(into.name or "", into.operands[0], syntax))
        elif name in _WRAPPERS and not own_function(name):
            own = _WRAPPERS[name](syntax, returning=returning, shown=shown, into=into)
        else:
            own = CONSTRUCTS.get(name, _plain)(syntax, returning=returning, shown=shown)
    finally:
        scope.before = outer
    return [*before, *own]


def _needs_statements(syntax: Syntax) -> bool:
    """Whether its value cannot be written as one expression."""
    if not isinstance(syntax, Call) or syntax.name not in _WRAPPERS or own_function(syntax.name):
        return False
    leaving = ("return", "break", "next", "stop", "switch", "try", "tryCatch")
    return any(is_call(part, "{", *leaving) for part in walk(syntax, into_functions=False))


def by_statements(syntax: Call) -> Code:
    """The value of an assignment, a block or the like, whose statements go before this one."""
    scope = current()
    if scope.before is None:
        raise NoRule("it needs a statement of its own, and here there is no place for one")
    if syntax.name in _ASSIGNMENTS:
        scope.before.extend(statement(syntax))
        return expression(syntax.operands[0])
    holder = Name(repr(spare("outcome")))
    scope.locals.add(holder.name)
    scope.before.extend(statement(syntax, into=call("<-", holder, syntax)))
    return expression(holder)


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
        if repr(result.value) == "None" and not shown:
            return result.statements
        return [*result.before_value, *_ending(result.value, returning, shown)]
    if shown == IF_VISIBLE and value(result) is None:
        shown = ""
    return _ending(result, returning, shown) or _for_effect(node_of(result))


def _ending(result: Code, returning: bool, shown: str) -> list[ast.stmt]:
    if shown:
        printing = by_rule(SHOW, (), [(None, Given(result))])
        return printing.statements if isinstance(printing, Effect) else [ast.Expr(printing._node)]
    if not returning:
        return []
    current().returns.append(kinds.is_complete(result))
    return [ast.Return(node_of(result))]


def _for_effect(node: ast.expr) -> list[ast.stmt]:
    """What is left of a value that nothing uses."""
    match node:
        case ast.Call(ast.Attribute(ast.Name("base"), "simplify"), [inner, *_]):
            return _for_effect(inner)
        case ast.ListComp(step, [loop]) if not (loop.ifs or _hides_variable(loop.target)):
            return [
                ast.For(loop.target, loop.iter, _for_effect(step) or [ast.Pass()], [], lineno=0)
            ]
    calls = any(isinstance(part, ast.Call) for part in ast.walk(node))
    return [ast.Expr(node)] if calls else []


def _hides_variable(target: ast.expr) -> bool:
    scope = current()
    names = {node.id for node in ast.walk(target) if isinstance(node, ast.Name)}
    return bool(names & {*map(scope.script.names, scope.script.variables), *scope.locals})


@construct("{")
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
    return done if block.arguments or not how["into"] else statement(Given(NONE), **how)


@construct("(")
def _parentheses(outer: Call, *, shown: str, **how: Any) -> list[ast.stmt]:
    return statement(outer.operands[0], shown=shown and ALWAYS, **how)


def suite(syntax: Syntax, **how: Any) -> list[ast.stmt]:
    """The body of a branch or a loop."""
    with entered(current().within()):
        body = statement(syntax, **how)
    return body if not all(map(is_comment, body)) else [*body, ast.Pass()]


def condition(syntax: Syntax) -> Code:
    test = by_rule(CONDITION, (), [(None, syntax)])
    assert isinstance(test, Code)
    return test


def alternatives(*paths: Callable[[], list[ast.stmt]], taken: int = 0) -> list[list[ast.stmt]]:
    """The statements of paths that exclude each other. Later code is made to suit them all."""
    start, bodies, ends = Known.now(), [], list[Known]()
    for at, path in enumerate(paths):
        start.restore()
        bodies.append(body := path())
        if not _always_leaves(body):
            ends.insert(0 if at == taken else len(ends), Known.now())
    after = ends[0] if ends else start
    for other in ends[1:]:
        ours, after = after.samples, after.meeting(other)
        for name, found in after.samples.items():
            sides = [ours.get(name), other.samples.get(name)]
            if isinstance(found, Unsettled) and not any(isinstance(s, Unsettled) for s in sides):
                # A test of a value's kind mostly decides which path is taken.
                after.samples[name] = sides[sides[0] is None]
    after.restore()
    return bodies


@construct("if")
def _if(branching: Call, **how: Any) -> list[ast.stmt]:
    test, yes, *rest = branching.operands
    holds = condition(test)
    no = rest[0] if rest else Given(NONE) if how["into"] else None
    bodies = alternatives(
        lambda: suite(yes, **how),
        lambda: [] if no is None else suite(no, **how),
        taken=0 if _is_true(holds) else 1,
    )
    return [ast.If(node_of(holds), *bodies)]


def _is_true(condition: Code) -> bool:
    try:
        return bool(value(condition))
    except (TypeError, ValueError):
        return True


def _return(leaving: Call, **_: Any) -> list[ast.stmt]:
    if not current().in_function:
        raise InnerCall("return is outside any function")
    if not leaving.arguments:
        return [ast.Return(None)]
    done = statement(leaving.operands[0], returning=True)
    return done if _always_leaves(done) else [*done, ast.Return(None)]


def _always_leaves(body: list[ast.stmt]) -> bool:
    match body:
        case [*_, ast.If(_, yes, no)]:
            return _always_leaves(yes) and _always_leaves(no)
    return bool(body) and isinstance(body[-1], ast.Return | ast.Raise)


def target_for(name: str) -> Code:
    """The Python variable for an R variable that is about to be assigned."""
    scope = current()
    scope.functions.pop(name, None)
    scope.aliases.pop(name, None)
    if not scope.in_function:
        scope.script.attached.discard(name)
        scope.script.variables.add(name)
        scope.script.functions.pop(name, None)
    return variable(scope.script.names(name))


def _assignment(assignment: Call, *, returning: bool = False, shown: str = "") -> list[ast.stmt]:
    target, source = assignment.operands
    scope, name = current(), word(target)
    if name and isinstance(source, Definition):
        own = OwnFunction(repr(target_for(name)), source, scope, scope.script.comments)
        (scope.functions if scope.in_function else scope.script.functions)[name] = own
        last = max(
            (c.lines[-1][1] for c in walk(source) if isinstance(c, Call) and c.lines), default=0
        )
        scope.script.comments = {n: c for n, c in scope.script.comments.items() if n > last}
        return [own.node, *_ending(own.as_value(), True, "")] if returning else [own.node]
    if _needs_statements(source):
        done = statement(source, into=assignment)
    else:
        result = expression(source)
        if assignment.name == "<<-" and name:
            scope.script.variables.add(name)
        done = _assign(target, result)
        for step in (
            done if assignment is not scope.script.whole_statement or shown == ALWAYS else ()
        ):
            scope.run(step)
    if returning or shown == ALWAYS:
        done += _ending(expression(target), returning, shown)
    return done


def _assign(target: Syntax, result: Code) -> list[ast.stmt]:
    """``f(x, i) <- v`` is ``x <- `f<-`(x, i, value = v)``, unless its rule changes x in place."""
    script = current().script
    if name := word(target):
        if name in script.changed_in_place:
            result = as_floats(result)
        result = kept(result, script.names(name))
        holder = target_for(name)
        note(repr(holder), result)
        return [] if same(holder, result) else [store(holder, result)]
    if not (isinstance(target, Call) and target.name and target.arguments):
        raise InnerCall("there is no rule for an assignment to this")
    owner = target.operands[0]
    with entered(current().within()):
        held = expression(owner)
        arguments = [(None, Given(held)), *with_dots(target.arguments[1:])]
        try:
            changed = by_rule(
                *meaning(call(f"{target.name}<-").function),
                [*arguments, ("value", Given(kept(result)))],
            )
        except NoRule as reason:
            raise InnerCall(*reason.args) from None
    if not isinstance(changed, Effect):
        return _assign(owner, changed)
    root = kinds.root_name(held) or ""
    script.bounds.pop(root, None)
    if not kinds.is_complete(result):
        script.complete.discard(root)
    return changed.statements


def as_floats(result: Code) -> Code:
    """An array of whole numbers would cut off any fraction that is stored in it later."""
    is_labelled = kinds.is_named_matrix(result) and not kinds.is_table(result)
    is_array = kinds.is_array(result) or kinds.is_matrix(result) or is_labelled
    if not (is_array and kinds.holds(result, "iu")):
        return result
    match node_of(result):
        case ast.Call(ast.Attribute(ast.Name("np"), "zeros") as function, [size, *_]):
            return Code(function)(Code(size))
        case ast.Call(
            ast.Attribute(ast.Name("np"), "array" | "arange" | "full") as function, given, []
        ):
            return Code(function)(*map(Code, given), dtype=py.float)
    return result.astype(py.float)


CONSTRUCTS: dict[str, Construct] = {
    "<-": _assignment,
    "=": _assignment,
    "<<-": _assignment,
    "return": _return,
    "break": lambda *_, **__: [ast.Break()],
    "next": lambda *_, **__: [ast.Continue()],
}
