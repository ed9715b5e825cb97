"""Where code is being translated: the variables in reach, with a real value for each.

The port runs as it is translated, so a rule learns what an operand is by looking at it.
"""

from __future__ import annotations

import ast
import contextlib
import copy
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pykit.base.vectors.classes import Classed
from pykit.migration.record.recording import Meanings
from pykit.migration.record.syntax import Call, Syntax
from pykit.migration.translate.code import Code, NoRule, code, node_of, store, variable
from pykit.migration.translate.names import Names


class _Unknown:
    def __repr__(self) -> str:
        return "UNKNOWN"


# The value of code that cannot be run yet, or whose kind changes from one use to the next.
UNKNOWN: Any = _Unknown()
# What these give is of one kind, whatever the kind of their operands.
SETTLING = {
    *("len", "int", "float", "range", "isinstance", "base.c", "base.seq", "base.span"),
    *("base.length", "base.nrow", "base.ncol", "base.sum", "base.mean", "base.median", "base.sd"),
    *("base.min", "base.max", "base.prod", "base.order", "base.first", "base.holds"),
    *("base.any_true", "base.all_true", "base.mode_of", "base.match_arg", "base.complete_cases"),
}


@dataclass(frozen=True)
class Unsettled:
    """One of the values of a variable whose kind changes from one use to the next."""

    sample: Any


@dataclass
class Script:
    """What the translation of one script's statements shares."""

    names: Names
    namespace: dict[str, Any]
    changed_in_place: set[str] = field(default_factory=set)
    meanings: Meanings = field(default_factory=Meanings)
    # The names that the statements after this one use.
    used_later: set[str] = field(default_factory=set)
    # Whether a sum's last digit can decide something: in this statement, and in any function.
    ties_here: bool = False
    ties_in_functions: bool = False
    # Of the statement in hand: its file's comments, by line.
    comments: dict[int, str] = field(default_factory=dict)
    # The script's variables, and of those that are its own functions the definitions.
    variables: set[str] = field(default_factory=set)
    functions: dict[str, Any] = field(default_factory=dict)
    # The Python variables that can hold no NA, whatever the data.
    complete: set[str] = field(default_factory=set)
    # The least and the greatest number that a Python variable can hold, as `Bounds`.
    bounds: dict[str, Any] = field(default_factory=dict)
    # The variables that a function assigns with ``<<-``, of which nothing stays known.
    shared: set[str] = field(default_factory=set)
    # How often the statement's translation has failed. Rules then write more general forms.
    caution: int = 0
    # The variables that are columns of an attached frame, and those that a rule has just made.
    attached: set[str] = field(default_factory=set)
    made: set[str] = field(default_factory=set)
    # R's classes for each Python variable that holds a DataFrame or a Series. A matrix has none.
    classes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # R's type for each Python variable of numbers under "", or for each of its columns.
    types: dict[str, dict[str, str]] = field(default_factory=dict)
    whole_statement: Syntax | None = None
    # What rules want to remember from one statement to the next, under a key of their own.
    notes: dict[str, Any] = field(default_factory=dict)
    # What keeps code that is run for a look at its values off the user's files.
    diversions: ast.NodeTransformer = field(default_factory=ast.NodeTransformer)
    data_set: Callable[[str], Code] | None = None
    in_r: Callable[[Call, NoRule], Code] | None = None


@dataclass
class Scope:
    """The top level, a function's body, or a place where some names mean other code."""

    script: Script
    # How this scope's own syntax is translated. Kept here so that rules can ask for it.
    translate: Callable[..., Any]
    values: dict[str, Any]
    locals: set[str] = field(default_factory=set)
    aliases: dict[str, Any] = field(default_factory=dict)
    functions: dict[str, Any] = field(default_factory=dict)
    unsettled: set[str] = field(default_factory=set)
    # The defaults of the function whose body this is.
    defaults: dict[str, Syntax] = field(default_factory=dict)
    # Statements that must come before the one being translated; None where none can.
    before: list[ast.stmt] | None = None
    # Of each value that the function returns, whether it can hold no NA.
    returns: list[bool] = field(default_factory=list)
    in_function: bool = False
    function: str = ""
    # Whether the function may be a bootstrap's step, an objective or the like.
    often: bool = False
    at_top: bool = True

    def within(self, **changes: Any) -> Scope:
        inner = copy.copy(self)
        vars(inner).update(changes, at_top=False)
        return inner

    def has(self, name: str) -> bool:
        return name in self.aliases or name in self.locals or name in self.script.variables

    def bind(self, name: str, value: Any) -> None:
        """Let the Python variable `name` hold `value` from here on."""
        (self.unsettled.add if isinstance(value, Unsettled) else self.unsettled.discard)(name)
        value = value.sample if isinstance(value, Unsettled) else value
        if value is UNKNOWN:
            self.values.pop(name, None)
        else:
            self.values[name] = value

    def run(self, statement: ast.stmt) -> None:
        """Run an assignment, so that later code can see its result. No shared value changes."""
        # A comprehension's variables are its own, so of an assignment only the left side counts.
        sides = getattr(statement, "targets", [statement])
        names = [n for side in sides for n in ast.walk(side) if isinstance(n, ast.Name)]
        targets = {n.id for n in names if isinstance(n.ctx, ast.Store)}
        for target in getattr(statement, "targets", ()):
            while isinstance(target, ast.Subscript | ast.Attribute):
                target = target.value
                if isinstance(target, ast.Name) and target.id in self.values:
                    self.values[target.id] = copy.copy(self.values[target.id])
        varies = isinstance(statement, ast.Assign) and _varies(statement.value, self)
        try:
            exec(compiled([statement], self.script), self.values)
        except Exception:
            for name in targets:
                self.bind(name, UNKNOWN)
        else:
            for name in targets:
                held = self.values.get(name, UNKNOWN)
                self.bind(name, _marked(held, varies))


_current: ContextVar[Scope] = ContextVar("scope")
current = _current.get


@contextlib.contextmanager
def entered(scope: Scope) -> Iterator[Scope]:
    token = _current.set(scope)
    try:
        yield scope
    finally:
        _current.reset(token)


def compiled(statements: list[ast.stmt], script: Script) -> Any:
    # By way of the text, which is what the port will run.
    module = ast.fix_missing_locations(ast.Module(statements, []))
    diverted = script.diversions.visit(ast.parse(ast.unparse(module)))
    return compile(ast.fix_missing_locations(diverted), "<port>", "exec")


def value(item: Any) -> Any:
    """What this code gives on the recorded data, or `UNKNOWN`.

    Look at its type, its columns' names and the like, never at its numbers or its length:
    next month's data has others.
    """
    found = sample_of(item)
    return UNKNOWN if isinstance(found, Unsettled) else found


def sample_of(item: Any) -> Any:
    """As `value`, but code whose kind changes gives one of its values, as `Unsettled`."""
    if not isinstance(item, Code):
        return item
    scope, node = current(), item._node
    if not item._value:
        try:
            item._value.append(_evaluated(node, scope.values))
        except Exception:
            item._value.append(UNKNOWN)
    return _marked(item._value[0], _varies(node, scope))


def of_varying_kind(item: Code) -> Code:
    """The same code, of which rules will not know the kind."""
    marked = Code(item._node)
    sample = sample_of(item)
    marked._value.append(sample if isinstance(sample, Unsettled) else Unsettled(sample))
    return marked


def _marked(sample: Any, varies: bool) -> Any:
    """A fit or the like is of one kind, whatever the data that it was made from."""
    return Unsettled(sample) if varies and (is_data(sample) or sample is UNKNOWN) else sample


def is_data(sample: Any) -> bool:
    """A vector, a matrix, a frame or a list."""
    return (
        hasattr(sample, "ndim")
        or pd.api.types.is_scalar(sample)
        or type(sample) in (list, dict, Classed)
    )


def _evaluated(node: ast.expr, values: dict[str, Any]) -> Any:
    """A method chain goes on from its last step whose value is known, not from its start."""
    text, step = ast.unparse(node), node
    while isinstance(step, ast.Call | ast.Attribute | ast.Subscript):
        step = step.func if isinstance(step, ast.Call) else step.value
        for known in () if isinstance(step, ast.Name) else getattr(step, "values_known", ()):
            if known is not UNKNOWN and text.startswith(start := ast.unparse(step)):
                return eval(f"_step{text.removeprefix(start)}", values, {"_step": known})
    return eval(text, values)


def _varies(node: ast.AST, scope: Scope) -> bool:
    if not scope.unsettled:
        return False
    match node:
        case ast.Name(name):
            return name in scope.unsettled
        case ast.Compare(_, [ast.Is() | ast.IsNot()]):
            return False
        case ast.Call(function) if ast.unparse(function) in SETTLING:
            return False
        case ast.Call(ast.Attribute(ast.Name("base"), "part"), [_, *indices]):
            if not any(_varies(index, scope) for index in indices) and _gives_one(node, scope):
                return False
    return any(_varies(child, scope) for child in ast.iter_child_nodes(node))


def _gives_one(node: ast.expr, scope: Scope) -> bool:
    try:
        return np.isscalar(eval(ast.unparse(node), scope.values))
    except Exception:
        return False


def kind_of(item: Any) -> str:
    """What rules tell apart. Code is translated again for a value of a new kind."""
    if isinstance(item, pd.DataFrame | Classed):
        return "frame" if isinstance(item, pd.DataFrame) else str(item.classes)
    if isinstance(item, pd.Series | np.ndarray):
        named = isinstance(item, pd.Series) and {"i": False, "f": "time"}.get(
            item.index.dtype.kind, True
        )
        is_factor = item.dtype == "category"
        return f"{type(item).__name__} {item.ndim} {item.dtype.kind} {is_factor} {named}"
    if isinstance(item, int | np.integer) and not isinstance(item, bool):
        return "whole"
    return type(item.item() if isinstance(item, np.generic) else item).__name__


def translate(syntax: Syntax, *, columns_of: Code | None = None, **aliases: Any) -> Code:
    """The code for some syntax that a rule took unevaluated.

    With `columns_of`, that frame's columns hide the script's variables, as in ``with``.
    """
    scope = current()
    if columns_of is not None:
        table = value(columns_of)
        if not isinstance(table, pd.DataFrame | Mapping):
            raise NoRule("the columns of the table are not known")
        aliases = {name: columns_of[name] for name in table if isinstance(name, str)} | aliases
    with entered(scope.within(aliases=scope.aliases | aliases)):
        return scope.translate(syntax)


def emit(statement: ast.stmt | Code) -> None:
    """Put a statement before the one being translated."""
    scope = current()
    if scope.before is None:
        raise NoRule("it needs a statement of its own, and here there is no place for one")
    if isinstance(statement, Code):
        scope.before.append(ast.Expr(node_of(statement)))
    else:
        scope.before.append(statement)
        scope.run(statement)


def spare(name: str) -> Code:
    """A variable like `name` that hides nothing in use."""
    scope = current()
    return variable(scope.script.names.spare(name, scope.locals))


def define(name: str, item: Any) -> ast.stmt:
    """The statement that makes the R variable `name`, for a call such as ``load`` that does so."""
    scope = current()
    if not scope.in_function:
        scope.script.variables.add(name)
        scope.script.made.add(name)
    return store(variable(scope.script.names(name)), item)


def named(item: Any, name: str) -> Code:
    """`item` if it is cheap and safe to write twice; else a new variable that holds it."""
    simple = ast.Name | ast.Constant | ast.Subscript | ast.Attribute | ast.Load | ast.List
    if all(isinstance(node, simple) for node in ast.walk(node_of(item))):
        return code(item)
    holder = spare(name)
    current().locals.add(repr(holder))
    emit(store(holder, item))
    return holder


def loop_variables(**samples: Any) -> contextlib.AbstractContextManager[list[Code]]:
    """New variables for a comprehension or a lambda, each holding a sample of its values."""
    return holding({repr(spare(name)): sample for name, sample in samples.items()})


@contextlib.contextmanager
def holding(samples: dict[str, Any]) -> Iterator[list[Code]]:
    outer, script = current(), current().script
    held = {name: sample_of(sample) for name, sample in samples.items()}
    inner = outer.within(
        values=dict(outer.values),
        locals=outer.locals | set(held),
        unsettled=set(outer.unsettled),
        before=None,
    )
    for name, sample in held.items():
        inner.bind(name, sample)
    facts = script.complete, script.bounds, script.classes
    script.complete = script.complete - held.keys()
    script.bounds = {name: span for name, span in script.bounds.items() if name not in held}
    script.classes = {name: own for name, own in script.classes.items() if name not in held}
    try:
        with entered(inner):
            yield [variable(name) for name in held]
    finally:
        script.complete, script.bounds, script.classes = facts


def kept(item: Code, target: str | None = None) -> Code:
    """`item`, copied if storing it would let a later assignment change two variables at once."""
    node = root = item._node
    while isinstance(root, ast.Subscript | ast.Attribute) or _may_share(root):
        root = root.func if isinstance(root, ast.Call) else root.value  # type: ignore[attr-defined]
    script = current().script
    changed = {script.names(name) for name in script.changed_in_place}
    if not (isinstance(root, ast.Name) and {root.id, target} & changed):
        return item
    held = value(item)
    # pandas copies a part when it is written to, but not what a list or a dict holds.
    parent = value(Code(node.value)) if isinstance(node, ast.Subscript | ast.Attribute) else None
    if isinstance(held, pd.DataFrame | pd.Series) and type(parent).__module__.startswith("pandas"):
        return item
    if isinstance(parent, np.ndarray) and isinstance(held, np.ndarray) and held.flags.owndata:
        return item
    if isinstance(held, np.ndarray | pd.DataFrame | pd.Series | pd.Categorical | list | dict):
        return item.copy()
    return variable("copy").copy(item) if held is UNKNOWN else item


def _may_share(node: ast.expr) -> bool:
    """A call that may give its operand's own memory."""
    match node:
        case ast.Call(ast.Name(name)):
            return any(name == own.name for own in current().script.functions.values())
        case ast.Call(ast.Attribute(_, "to_numpy" | "reshape" | "get")):
            return True
    return False


def statements_of(syntax: Syntax, *, returning: bool = False) -> list[ast.stmt]:
    """The statements for some syntax that a rule took unevaluated, such as a block."""
    return current().translate(syntax, returning=returning)
