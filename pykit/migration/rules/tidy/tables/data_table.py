"""The package data.table: ``table[rows, columns, by]``, and what changes a table in place."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Any

from pykit.base.frames.columns import listed
from pykit.migration.record.syntax import (
    LEFT_OUT,
    Call,
    Constant,
    Name,
    Syntax,
    is_call,
    word,
    words_in,
)
from pykit.migration.rules.base.operators import where_true
from pykit.migration.rules.base.parts.replacing import column_for
from pykit.migration.rules.frames.columns import held
from pykit.migration.rules.frames.joining import HOW
from pykit.migration.rules.frames.making import parts_of
from pykit.migration.rules.shared.arguments import looked_at, operand, unless
from pykit.migration.rules.shared.calls import SyntaxPairs, call_of
from pykit.migration.rules.tidy.chains import Groups, inside
from pykit.migration.rules.tidy.functions import substituted
from pykit.migration.rules.tidy.tables.aggregating import aggregated
from pykit.migration.rules.tidy.within import for_all_rows
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    Code,
    NoRule,
    as_list,
    code,
    is_literal,
    is_variable,
    lambda_,
    literal,
    store,
)
from pykit.migration.translate.expressions import InnerCall
from pykit.migration.translate.names import base, py
from pykit.migration.translate.rule import Effect, match, rule
from pykit.migration.translate.scope import current, loop_variables, translate, value

_CLASSES = ("data.table", "data.frame")
_NA = Constant(None, "logical")
_FORMALS = ("i", "j", "by", "keyby", "with", ".SDcols", "on", "nomatch", "allow.cartesian")
kinds.CLASSES_MADE |= dict.fromkeys(("fread", "data_table", "per_group"), _CLASSES)


def is_data_table(x: Any) -> bool:
    return kinds.is_frame(x) and "data.table" in (kinds.r_classes(x) or ())


@rule("data.table::data.table")
def data_table(dots: SyntaxPairs) -> Code | None:
    if {"key", "keep.rownames", "check.names", "stringsAsFactors"} & dict(dots).keys():
        return None
    return base.data_table(*parts_of(dots))


@rule("data.table::as.data.table", "data.table::copy")
def as_data_table(x: Code) -> Code | None:
    return base.data_table(x) if kinds.is_data_frame(x) or kinds.is_dict(x) else None


@rule("data.table::setDT")
def set_class(x: Code) -> Effect | None:
    if not (kinds.is_data_frame(x) and is_variable(x)):
        return None
    current().script.classes[repr(x)] = _CLASSES
    return Effect(x.reset_index(drop=True, inplace=True), value=x)


@rule("data.table::setDF")
def set_plain(x: Code) -> Effect | None:
    if not (kinds.is_data_frame(x) and is_variable(x)):
        return None
    current().script.classes[repr(x)] = ("data.frame",)
    return Effect(value=x)


@rule("data.table::setcolorder")
def set_column_order(x: Code, neworder: Code) -> Effect | None:
    if not (kinds.is_data_frame(x) and is_variable(x)):
        return None
    return Effect(base.move_to_front(x, as_list(neworder)), value=x)


@rule("data.table::rbindlist")
def bind_list(
    l: Code,  # noqa: E741
    use_names: Code | bool = False,
    fill: Code | bool = False,
    idcol: Code | None = None,
) -> Code | None:
    """By default it binds columns by their places, whatever their names."""
    if not (kinds.is_list(l) or kinds.is_dict(l)) or (idcol is not None and not kinds.is_dict(l)):
        return None
    tables = l if use_names or fill else base.named_alike(l)
    label = ".id" if literal(idcol) is True else idcol
    return kinds.of_classes(base.concat_rows(tables, id=label), _CLASSES)


@rule("base::unique", first=True)
def unique_by(x: Code, *, by: Code) -> Code | None:
    return x.drop_duplicates(as_list(by), ignore_index=True) if is_data_table(x) else None


@rule("base::merge", "data.table::merge.data.table", first=True)
def merge(
    x: Code,
    y: Code,
    by: Code | None = None,
    by_x: Code | None = None,
    by_y: Code | None = None,
    all: Code | bool = False,
    all_x: Code | None = None,
    all_y: Code | None = None,
    *,
    allow_cartesian: Code | None = None,
) -> Code | None:
    """Without `by` it would go by the tables' keys, of which a port knows nothing."""
    if not (is_data_table(x) and kinds.is_data_frame(y)) or (by is None and by_x is None):
        return None
    ours, theirs = (listed(literal(by if own is None else own)) for own in (by_x, by_y))
    how = HOW[tuple(bool(all if side is None else side) for side in (all_x, all_y))]  # type: ignore[index]
    on = ours if ours == theirs else dict(zip(ours, theirs, strict=True))
    joined = base.join(x, y, on, how=how or "inner").pipe(base.relocate, ours)
    return kinds.of_classes(_sorted(joined, list(map(Name, ours)), na_position="first"), _CLASSES)


@rule("data.table::setnames")
def set_names(x: Code, old: Code, new: Code | None = None) -> Effect | None:
    if not (kinds.is_data_frame(x) and kinds.holds(old, "T")):
        return None
    if new is None:
        return Effect(store(x.columns, as_list(old)), value=x)
    renamed = dict(zip(listed(literal(old)), listed(literal(new)), strict=True))
    return Effect(x.rename(columns=renamed, inplace=True), value=x)


@rule("data.table::setorder", "data.table::setkey")
def set_order(x: Code, *keys: Syntax) -> Effect | None:
    return Effect(_sorted(x, list(keys), na_position="first", inplace=True), value=x)


@rule("data.table::uniqueN")
def count_distinct(x: Code) -> Code | None:
    return x.nunique(dropna=False) if kinds.is_series(x) else None


@rule("data.table::fwrite")
def write(x: Code, file: Code, *, sep: Code | None = None, na: Code | str = "") -> Effect:
    return Effect(base.write_tidy(x, file, sep=unless(sep, ","), na=na))


def _sorted(x: Code, keys: Sequence[Syntax], **how: Any) -> Code:
    """Text goes by its code points, as in pandas."""
    rising = [not is_call(key, "-") for key in keys]
    bare = [key.operands[0] if isinstance(key, Call) and key.name == "-" else key for key in keys]
    names = [word(key.operands[1] if _is_column_of(key, x) else key) for key in bare]  # type: ignore[attr-defined]
    if not names or not set(names) <= set(value(x)):
        raise NoRule("it sorts by something other than columns")
    ascending = None if all(rising) else rising
    return x.sort_values(names, ascending=ascending, kind="stable", ignore_index=True, **how)


def _is_column_of(key: Syntax, x: Code) -> bool:
    return isinstance(key, Call) and key.name == "$" and repr(looked_at(key.operands[0])) == repr(x)


@rule("base::[", first=True)
def query(x: Code, dots: SyntaxPairs) -> Code | Effect | None:
    if not is_data_table(x):
        return None
    try:
        given, _ = match(dots, _FORMALS, _FORMALS[:3])
        return _query(x, {name: item for name, item in given.items() if item != LEFT_OUT})
    except NoRule as reason:  # the rule for other frames must not be tried
        raise InnerCall(f"data.table's [: {reason}") from None


def _query(x: Code, given: dict[str, Syntax]) -> Code | Effect:
    i, j, grouping = given.get("i"), given.get("j"), given.get("by") or given.get("keyby")
    is_assignment = isinstance(j, Call) and j.name == ":="
    if "on" in given:
        if is_assignment or i is None:
            raise NoRule("this form of join has no rule")
        x = _joined(x, i, given["on"], inner="nomatch" in given and given["nomatch"] != _NA)
    elif isinstance(j, Call) and is_assignment:
        return _assignments(x, i, j, grouping, given.get(".SDcols"))
    elif i is not None:
        x = _rows(held(x), i)
    if j is None:
        return x
    if grouping is None and (chosen := _selection(x, j, "with" in given)) is not None:
        return chosen
    x, others = held(x), given.get(".SDcols")
    if grouping is None:
        found = _results(x, j, others, [])
        return base.data_table(found) if is_call(j, ".", "list", "lapply") else found
    keys = _keys(x, grouping)
    if (summary := _aggregated(x, j, keys)) is not None:
        order = list(map(Name, keys))
        return _sorted(summary, order, na_position="first") if "keyby" in given else summary
    with loop_variables(group=x) as [group]:
        found = _results(group, j, others, [key for key in keys if key in value(x)])
        if not (is_call(j, ".", "list", "lapply") or kinds.is_frame(found)):
            found = code({_name(j, 0): found})
    return base.per_group(x, keys, lambda_([group], found), sort="keyby" in given or None)


def _joined(x: Code, i: Syntax, on: Syntax, *, inner: bool) -> Code:
    """``x[i, on = ]`` looks each row of `i` up in `x`."""
    given = on.arguments if isinstance(on, Call) and on.name in (".", "list", "c") else [(None, on)]
    keys = {name or word(item) or "": word(item) or "" for name, item in given}
    other = operand(i)
    if not (
        kinds.is_data_frame(other)
        and set(keys) <= set(value(x))
        and set(keys.values()) <= set(value(other))
    ):
        raise NoRule("this form of join has no rule")
    return kinds.of_classes(base.look_up(x, other, keys, inner=inner or None), _CLASSES)


def _in_dplyr(syntax: Syntax) -> Syntax | None:
    """The same code for dplyr's rules, which compute all groups at once where pandas can."""
    if any(name.startswith(".") and name != ".N" for name in words_in(syntax) - {"."}):
        return None
    return substituted(syntax, {".N": call_of("dplyr::n")})


def _aggregated(x: Code, j: Syntax, keys: Any) -> Code | None:
    given = j.arguments if isinstance(j, Call) and j.name in (".", "list") else ((None, j),)
    pairs = [(name or _name(item, at), _in_dplyr(item)) for at, (name, item) in enumerate(given)]
    # In dplyr a summary hides the column or the variable of its name from those after it.
    hides = any(words_in(item) & dict(pairs[:at]).keys() for at, (_, item) in enumerate(given))
    if hides or not isinstance(keys, list) or any(item is None for _, item in pairs):
        return None
    found = aggregated(x, pairs, Groups(tuple(keys), sort=False))  # type: ignore[arg-type]
    return None if found is None else kinds.of_classes(found, _CLASSES)


def _within(x: Code, syntax: Syntax, **more: Code) -> Code:
    return translate(syntax, columns_of=x, **{".N": py.len(x)} | more)


def _rows(x: Code, i: Syntax) -> Code:
    if isinstance(i, Call) and i.name == "order" and not any(name for name, _ in i.arguments):
        return _sorted(x, i.operands)
    rows = _within(x, i)
    if kinds.holds(rows, "b") and kinds.is_vector(rows):
        return x[where_true(rows)].reset_index(drop=True)
    if not kinds.holds(rows, "iuf"):
        raise NoRule("a join has no rule")
    return base.rows(x, rows).reset_index(drop=True)


def _selection(x: Code, j: Syntax, by_value: bool) -> Code | None:
    """The columns that `j` only names or numbers."""
    if isinstance(j, Call) and j.name in (".", "list"):
        plain = all(not n and isinstance(v, Name) and v.name in value(x) for n, v in j.arguments)
        return x[[word(item) for item in j.operands]] if plain else None
    if isinstance(j, Name) and j.name.startswith(".."):
        j, by_value = Name(j.name[2:]), True
    dropped = isinstance(j, Call) and j.name in ("-", "!") and len(j.operands) == 1
    inner = looked_at(j.operands[0] if dropped else j) if by_value or _is_constant(j) else None  # type: ignore[attr-defined]
    if inner is None or not kinds.holds(inner, "iufT"):
        return None
    which = listed(literal(inner)) if is_literal(inner) and kinds.holds(inner, "T") else None
    if which is not None:
        return x.drop(columns=which) if dropped else x[which]
    return base.columns(x, operand(j))


def _is_constant(syntax: Syntax) -> bool:
    if isinstance(syntax, Call):
        return syntax.name in ("c", ":", "-", "!", "(") and all(map(_is_constant, syntax.operands))
    return not isinstance(syntax, Name)


def _name(syntax: Syntax, at: int) -> str:
    return {".N": "N"}.get(syntax.name, syntax.name) if isinstance(syntax, Name) else f"V{at + 1}"


def _results(x: Code, j: Syntax, others: Syntax | None, keys: list[str]) -> Code:
    data = {}
    if ".SD" in words_in(j):
        if others is None:
            columns = x.drop(columns=keys) if keys else x
        elif kinds.holds(names := operand(others), "T"):
            columns = x[[names] if kinds.is_string(names) else as_list(names)]
        else:
            raise NoRule("its .SDcols are not names")
        data[".SD"] = kinds.of_classes(columns, _CLASSES)
    if not isinstance(j, Call) or j.name not in (".", "list"):
        return _within(x, j, **data)
    return code({n or _name(v, at): _within(x, v, **data) for at, (n, v) in enumerate(j.arguments)})


def _keys(x: Code, by: Syntax) -> Any:
    """A list of columns' names, or a dict of columns."""
    given = by.arguments if isinstance(by, Call) and by.name in (".", "list", "c") else [(None, by)]
    names = [name for tag, item in given for name in ((not tag and word(item)) or "").split(",")]
    if set(names) <= set(value(x)):
        return names
    if not all(tag or word(item) in value(x) for tag, item in given):
        raise NoRule("one of its groups is computed and has no name")
    return {tag or word(item): _within(x, item) for tag, item in given}


def _assignments(
    x: Code, i: Syntax | None, j: Call, by: Syntax | None, others: Syntax | None
) -> Effect:
    if not is_variable(x) or (i and by):
        raise NoRule("this form of := has no rule")
    changes = dict(j.arguments) if all(dict(j.arguments)) else {word(j.operands[0]): j.operands[1]}
    if None in changes and not (i or by):
        names = as_list(operand(j.operands[0]))
        if j.operands[1] == Constant(None, "NULL"):
            return Effect(x.drop(columns=names, inplace=True), value=x)
        return Effect(base.set_columns(x, names, _results(x, j.operands[1], others, [])), value=x)
    names = list(changes)
    if None in changes or any(
        words_in(v) & set(names[:at]) for at, v in enumerate(changes.values())
    ):
        raise NoRule("this form of := has no rule")
    if i and len(names) > 1 and words_in(i) & set(names):
        raise NoRule("it changes the columns that choose its rows")
    return Effect(*(_assignment(x, str(n), i, item, by) for n, item in changes.items()), value=x)


def _assignment(
    x: Code, name: str, i: Syntax | None, source: Syntax, by: Syntax | None
) -> ast.stmt | Code:
    if by is not None:
        keys = _keys(x, by)
        if isinstance(keys, list):
            groups = Groups(tuple(keys), sort=False)
            if source == Name(".GRP"):
                return store(x[name], groups.of(x).ngroup() + 1)
            if (same := _in_dplyr(source)) and (whole := for_all_rows(same, x, groups)):
                return store(x[name], column_for(x, inside(whole, x)))
        with loop_variables(group=x) as [group]:
            function = lambda_([group], _within(group, source))
        return store(x[name], base.within_groups(x, keys, function))
    if i is not None:
        if not kinds.holds(test := _within(x, i), "b"):
            raise NoRule("it assigns to rows that are not chosen by a condition")
        rows = where_true(test)
        return store(x[name], base.updated(x, name, rows, _within(x[rows], source)))
    found = _within(x, source)
    if kinds.is_null(found):
        return x.drop(columns=name, inplace=True)
    return store(x[name], column_for(x, found))
