"""Code in which a frame's columns are variables: with, subset, transform, within and attach."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import (
    Call,
    Constant,
    Name,
    Syntax,
    assigned_in,
    call,
    is_call,
    word,
)
from pykit.migration.rules.base.operators import where_true
from pykit.migration.rules.base.parts.replacing import column_for
from pykit.migration.rules.shared.arguments import operand
from pykit.migration.rules.shared.calls import SyntaxPairs, by_rules
from pykit.migration.rules.shared.operands import rows_of
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, code, store
from pykit.migration.translate.expressions import evaluated
from pykit.migration.translate.names import base, np
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import (
    current,
    define,
    emit,
    entered,
    named,
    spare,
    statements_of,
    value,
)


def _names(data: Code) -> list[str]:
    if not (kinds.is_frame(data) or kinds.is_dict(data)):
        raise NoRule("the columns of the table are not known")
    return [name for name in value(data) if isinstance(name, str)]


def held(data: Code, name: str = "frame") -> Code:
    """`data` in a variable where there is a place for one, since its code is used many times."""
    return data if current().before is None else named(data, name)


def _among(data: Code, names: list[str]) -> Any:
    scope = current()
    return entered(scope.within(aliases=scope.aliases | {name: data[name] for name in names}))


def _steps(block: Syntax) -> list[Syntax]:
    return block.operands if isinstance(block, Call) and block.name == "{" else [block]


@rule("base::with")
def with_(data: Code, expr: Syntax) -> Code | Effect:
    if assigned_in(expr) or not _steps(expr):
        raise NoRule("its code makes variables of its own")
    *first, last = _steps(expr)
    with _among(data := held(data), _names(data)):
        for statement in [done for step in first for done in statements_of(step)]:
            emit(statement)
        return evaluated(last)


@rule("base::subset")
def subset(
    x: Code,
    subset: Syntax | None = None,
    select: Syntax | None = None,
    drop: Code | bool = False,
    **idle: Syntax,
) -> Code | None:
    """R passes over other arguments, as when a script writes ``a = 1`` for ``a == 1``."""
    if drop:
        return None
    if kinds.is_vector(x) and subset and not select:
        mask = where_true(operand(subset))
        return x[mask.to_numpy() if kinds.is_series(mask) else mask]
    if not kinds.is_frame(x):
        return None
    chosen = x = held(x) if subset else x
    if subset:
        test = operand(subset, x if kinds.is_data_frame(x) else None)
        if not (kinds.is_vector(test) and kinds.holds(test, "b")):
            raise NoRule("its condition does not give a logical for each row")
        mask = where_true(test)
        if kinds.is_series(mask) and rows_of(test) != rows_of(x):
            mask = mask.to_numpy()
        chosen = x[mask]
    if select is None:
        return chosen
    try:
        dropped, names = _selection(select, _names(x))
    except LookupError:
        places = {name: code(at + 1) for at, name in enumerate(_names(x))}
        with entered(current().within(aliases=current().aliases | places)):
            which = operand(select)
        return by_rules("base::[", chosen, which)
    if dropped:
        return chosen.drop(columns=names)
    return x.loc[mask, names] if subset else x[names]


def _selection(syntax: Syntax, names: list[str]) -> tuple[bool, list[str]]:
    """Whether these columns are to go, and their names. A `LookupError` if that is computed."""
    if isinstance(syntax, Call) and syntax.name in ("-", "(") and len(syntax.operands) == 1:
        dropped, found = _selection(syntax.operands[0], names)
        return dropped != (syntax.name == "-"), found
    if isinstance(syntax, Call) and syntax.name in ("c", ":"):
        parts = [_selection(part, names) for part in syntax.operands]
        found = [name for _, own in parts for name in own]
        if syntax.name == ":":
            first, last = (names.index(name) for name in found)
            found = names[first : last + 1] if first <= last else names[last : first + 1][::-1]
        if len({dropped for dropped, _ in parts}) == 1:
            return parts[0][0], found
    if isinstance(syntax, Name | Constant) and (name := word(syntax)) in names:
        return False, [name]
    raise LookupError


@rule("base::transform")
def transform(dots: SyntaxPairs) -> Code | None:
    (tag, first), *changes = dots
    data = operand(first)
    data = held(base.table_rows(data) if kinds.is_table(data) else data)
    if tag or not kinds.is_data_frame(data):
        return None
    columns = {name: operand(item, data) for name, item in changes if name}
    plain = all(kinds.is_vector(item) or kinds.is_scalar(item) for item in columns.values())
    if len(columns) < len(changes) or not plain:
        return None
    return data.assign(**{name: column_for(data, item) for name, item in columns.items()})


@rule("base::within")
def within(data: Code, expr: Syntax) -> Code | None:
    steps = [step for step in _steps(expr) if isinstance(step, Call) and is_call(step, "<-", "=")]
    if len(steps) < len(_steps(expr)) or not kinds.is_data_frame(data):
        return None
    names, frame = _names(data), spare("frame")
    made = dict.fromkeys(word(step.operands[0]) for step in steps)
    new = [name for name in made if name and name not in names]
    current().locals.add(repr(frame))
    # R puts the new columns in the reverse of the order in which they are made.
    emit(store(frame, data.assign(**dict.fromkeys(new[::-1], np.nan)) if new[1:] else data.copy()))
    for step in steps:
        target, source = step.operands
        with _among(frame, names):
            done = statements_of(call("<-", _column_of(Name(repr(frame)), target), source))
        (current().before or []).extend(done)
        names = [*names, word(target) or names[0]]
    return frame


def _column_of(frame: Syntax, target: Syntax) -> Syntax:
    if not isinstance(target, Call):
        return call("$", frame, target)
    owner = (None, _column_of(frame, target.operands[0]))
    return Call(target.function, (owner, *target.arguments[1:]))


@rule("base::attach")
def attach(what: Code, *, warn_conflicts: Code | None = None) -> Effect:
    """Each column that is used later becomes a variable, unless one of the script's hides it."""
    script = current().script
    if current().in_function:
        raise NoRule("it attaches a table inside a function")
    hidden = script.variables - script.attached
    names = [name for name in _names(what) if name in script.used_later and name not in hidden]
    what = held(what)
    covered = script.attached.intersection(names)
    script.notes["attached"] = [*script.notes.get("attached", ()), (what, covered)]
    script.attached |= set(names)
    script.complete -= set(map(script.names, names))
    # A column that is named as its table must be taken last.
    names.sort(key=lambda name: script.names(name) == repr(what))
    return Effect(*(define(name, _unnamed(what[name])) for name in names))


def _unnamed(column: Code) -> Code:
    return column.reset_index(drop=True) if kinds.is_named(column) else column


@rule("base::detach")
def detach(name: Syntax | None = None) -> Effect:
    script = current().script
    tables = list(script.notes.get("attached", ()))
    wanted = [
        at
        for at, (what, _) in enumerate(tables)
        if name is None or repr(what) == script.names(word(name) or "")
    ]
    if not wanted:
        raise NoRule("what it detaches is not a table that Python attached")
    _, covered = tables.pop(wanted[-1])
    script.notes["attached"] = tables
    uncovered = {
        column: what[column]
        for what, _ in tables
        for column in _names(what)
        if column in covered & script.attached & script.used_later
    }
    return Effect(*(define(column, _unnamed(item)) for column, item in uncovered.items()))
