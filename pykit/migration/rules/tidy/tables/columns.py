"""The verbs that choose, name and make columns."""

from __future__ import annotations

import ast
from typing import Any

from pykit.migration.record.syntax import Call, Constant, Name, Syntax, call, is_call, walk
from pykit.migration.rules.base.parts.replacing import column_for
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.rules.shared.operands import is_plain
from pykit.migration.rules.tidy.across import Across, as_across, older_verbs
from pykit.migration.rules.tidy.chains import (
    Groups,
    column_in_data,
    columns_of,
    exported,
    groups_of,
    like,
    mentioned,
    piped,
    regrouped,
    stand_in,
    uses,
    written,
)
from pykit.migration.rules.tidy.functions import function_of
from pykit.migration.rules.tidy.selection import (
    EVERYTHING,
    Selection,
    arguments_of,
    grouping,
    one_column,
    selection,
)
from pykit.migration.rules.tidy.within import computed
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    Code,
    NoRule,
    code,
    is_variable,
    lambda_,
    literal,
    node_of,
    same,
)
from pykit.migration.translate.names import base, np, rng
from pykit.migration.translate.quoting import spelling
from pykit.migration.translate.scope import translate, value

_NULL = Constant(None, "NULL")


def taken(x: Code, chosen: Selection) -> Code:
    """The chosen columns of `x`, in pandas' own words where it has any."""
    if chosen.is_fixed:
        return x[chosen.names]
    if chosen.is_everything:
        return x
    if left_out := chosen.left_out:
        return x.drop(columns=left_out[0] if len(left_out) == 1 else left_out)
    if (ends := arguments_of(chosen.choice, "columns_from")) and all(map(kinds.is_string, ends)):
        span = x.loc[:, ends[0] : ends[1]]
        if not chosen.is_computed and list(value(span)) == chosen.names:
            return span
    match node_of(chosen.choice):
        case ast.Call(
            ast.Name("range"), [ast.Constant(int() as start), ast.Constant(int() as end)]
        ):
            return x.iloc[:, max(start - 1, 0) or None : end - 1]
    has_durations = any(kind.kind == "m" for kind in value(x).dtypes)
    if same(chosen.choice, base.of_type("number")) and not has_durations:
        return x.select_dtypes("number")
    return piped(x, base.select, *chosen.choices)


def _renamed(result: Code, x: Code, names: dict[str, str]) -> Code:
    result = result.rename(columns=names) if names else result
    if not (keys := groups_of(x).keys):
        return like(result, x)
    return regrouped(result, x, [names.get(key, key) for key in keys])


@exported("select")
def select(_data: Code, dots: SyntaxPairs) -> Code:
    chosen = selection(_data, dots)
    names = chosen.renamed
    if absent := [key for key in groups_of(_data).keys if key not in chosen.names]:
        inner = chosen.choices if chosen.is_fixed else [code(chosen.choices)]
        chosen = Selection([*map(code, absent), *inner], [*absent, *chosen.names])
    return _renamed(taken(_data, chosen), _data, names)


@exported("rename")
def rename(_data: Code, dots: SyntaxPairs) -> Code | None:
    names = selection(_data, dots).renamed
    return _renamed(_data, _data, names) if len(names) >= len(written(dots)) else None


@exported("rename_with")
def rename_with(
    _data: Code, _fn: Syntax, _cols: Syntax = EVERYTHING, dots: SyntaxPairs = ()
) -> Code:
    chosen = selection(_data, _cols)
    if is_call(_fn, "funs", "list") and isinstance(_fn, Call):
        only = _fn.operands[0]
        _fn = call("~", only) if isinstance(only, Call) and only.name != "~" else only
    change = function_of(_fn).taking(np.array(chosen.names, dtype="object"), dots=dots)
    result = piped(_data, base.rename_with, change, *[chosen.choice] * (not chosen.is_everything))
    if not kinds.is_frame(result):
        raise NoRule("its new names are not known")
    names = dict(zip(columns_of(_data), value(result), strict=True))
    return regrouped(result, _data, [names[key] for key in groups_of(_data).keys])


@exported("rename_all select_all")
def rename_all(_tbl: Code, _funs: Syntax, dots: SyntaxPairs) -> Code:
    return rename_with(_tbl, _funs, EVERYTHING, dots)


@exported("rename_at")
def rename_at(_tbl: Code, _vars: Syntax, _funs: Syntax, dots: SyntaxPairs) -> Code:
    return rename_with(_tbl, _funs, _vars, dots)


@exported("rename_if")
def rename_if(_tbl: Code, _predicate: Syntax, _funs: Syntax, dots: SyntaxPairs) -> Code:
    return rename_with(_tbl, _funs, call("where", _predicate), dots)


@exported("select_at")
def select_at(_tbl: Code, _vars: Syntax) -> Code:
    return select(_tbl, [(None, _vars)])


@exported("select_if")
def select_if(_tbl: Code, _predicate: Syntax) -> Code:
    return select(_tbl, [(None, call("where", _predicate))])


def _moved(x: Code, columns: Any, before: Syntax | None, after: Syntax | None) -> Code:
    places = {"before": before, "after": after}
    sides = {side: selection(x, at).choice for side, at in places.items() if at is not None}
    return like(piped(x, base.relocate, columns, **sides), x)


@exported("relocate")
def relocate(
    _data: Code, dots: SyntaxPairs, *, _before: Syntax | None = None, _after: Syntax | None = None
) -> Code:
    chosen = selection(_data, dots)
    return _renamed(_moved(_data, chosen.choice, _before, _after), _data, chosen.renamed)


@exported("pull")
def pull(_data: Code, var: Syntax | None = None, name: Syntax | None = None) -> Code | None:
    columns_of(_data)
    x = _data
    if name is not None:
        label = one_column(x, name)
        if not kinds.holds(x[label], "T"):
            return None
        x = x.set_index(label, drop=False).rename_axis(None)
    elif value(x).index.dtype.kind != "i":
        x = x.reset_index(drop=True)
    if var is None or is_call(var, "-") or (isinstance(var, Constant) and var.type != "character"):
        place = -1 if var is None else int(literal(translate(var)))
        return x.iloc[:, place - (place > 0)]
    return x[one_column(_data, var)]


class Assignments:
    """New columns, gathered into as few calls of ``assign`` as keep them in order."""

    def __init__(self, x: Code, groups: Groups) -> None:
        self._names: list[str] = []
        self._settled = True
        self._start, self._groups = x, groups
        self._made: dict[str, Code] = {}
        self._lazy = not is_variable(x)
        self.result = x

    @property
    def names(self) -> list[str]:
        """The columns made or named so far."""
        if not self._settled:
            raise NoRule("which columns it makes is computed")
        return self._names

    def add(self, name: str | None, syntax: Syntax) -> None:
        if not name and (across := as_across(syntax, self.result, self._groups)):
            self._across(across)
        elif not name and isinstance(syntax, Name) and syntax.name in columns_of(self.result):
            self._names.append(syntax.name)
        elif syntax == _NULL:
            if name in columns_of(self.result):
                self._then(self.result.drop(columns=name))
        elif not name and (column := column_in_data(syntax)):
            self._names.append(column)
        elif not name and Name(".data") in walk(syntax):
            raise NoRule("a column's name is computed")
        else:
            self._one(name or spelling(syntax), syntax)

    def _then(self, result: Code) -> None:
        self._start = self.result = like(result, self.result)
        self._made, self._lazy = {}, True

    def _one(self, name: str, syntax: Syntax) -> None:
        if name in self._made:
            self._then(self.result)
        self._lazy |= bool(mentioned(syntax, list(self._made)))
        if self._lazy:
            with stand_in(self.result) as frame:
                made = self._column(syntax, frame)
            made = lambda_([frame], made) if uses(made, frame) or uses(made, rng) else made
        else:
            made = self._column(syntax, self._start)
        self._made[name] = made
        self._names.append(name)
        self.result = like(self._start.assign(**self._made), self._start)

    def _column(self, syntax: Syntax, frame: Code) -> Code:
        found = computed(syntax, frame, self._groups)
        if not is_plain(found) or kinds.is_data_frame(found) or kinds.is_null(found):
            raise NoRule("a new column is not a vector")
        if kinds.is_list(found) or kinds.is_dict(found):
            return base.list_column(found, frame)
        return column_for(frame, found)

    def _across(self, across: Across) -> None:
        if across.is_general(self.result) and not self._groups.rowwise:
            arguments = across.arguments(self.result)
            self._then(piped(self.result, base.assign_across, *arguments, by=self._groups.by))
            self._names += across.made()
            self._settled &= not across.columns.is_computed
            return
        pairs = across.spelled_out()
        if any(
            mentioned(item, [name for name, _ in pairs[:at]]) for at, (_, item) in enumerate(pairs)
        ):
            if self._made or not is_variable(self._start):
                raise NoRule("across changes a column that it also reads")
            self._made = {name: self._column(item, self._start) for name, item in pairs}
            self._names += self._made
            self.result = like(self._start.assign(**self._made), self._start)
            return
        for name, item in pairs:
            self._one(name, item)


def assigned(x: Code, dots: SyntaxPairs, groups: Groups) -> Assignments:
    columns_of(x)
    made = Assignments(x, groups)
    for name, item in written(list(dots)):
        made.add(name, item)
    return made


@exported("mutate")
def mutate(
    _data: Code,
    dots: SyntaxPairs,
    *,
    _by: Syntax | None = None,
    _keep: Code | str = "all",
    _before: Syntax | None = None,
    _after: Syntax | None = None,
) -> Code:
    groups, old = grouping(_data, _by), columns_of(_data)
    made = assigned(_data, dots, groups)
    result, keep = made.result, literal(_keep)
    if _before is not None or _after is not None:
        result = _moved(result, [n for n in columns_of(result) if n not in old], _before, _after)
    if keep == "all":
        return result
    used = {name for _, item in dots for name in mentioned(item, old)}
    if keep == "unused":
        return like(
            result.drop(columns=[n for n in old if n in used - {*made.names, *groups.keys}]), _data
        )
    unwanted = set(old) - used if keep == "used" else set(old)
    wanted = [
        n for n in columns_of(result) if n not in unwanted or n in (*made.names, *groups.keys)
    ]
    return like(result[wanted], _data)


@exported("mutate", "plyr")
def mutate_whole(_data: Code, dots: SyntaxPairs) -> Code:
    """plyr's, which knows nothing of groups."""
    return assigned(_data, dots, Groups()).result


@exported("transmute")
def transmute(_data: Code, dots: SyntaxPairs) -> Code:
    groups = groups_of(_data)
    made = assigned(_data, dots, groups)
    names = [*(key for key in groups.keys if key not in made.names), *dict.fromkeys(made.names)]
    return like(made.result[[name for name in names if name in columns_of(made.result)]], _data)


@exported("add_column", "tibble")
def add_column(
    _data: Code, dots: SyntaxPairs, *, _before: Syntax | None = None, _after: Syntax | None = None
) -> Code | None:
    if not all(name and not mentioned(item, columns_of(_data)) for name, item in dots):
        return None
    return mutate(_data, dots, _before=_before, _after=_after)


older_verbs("mutate", mutate)
older_verbs("transmute", transmute)
