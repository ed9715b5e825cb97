"""Grouping, summarising and counting."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Call, Constant, Name, Syntax, call
from pykit.migration.rules.base.operands import is_plain
from pykit.migration.rules.frames.arguments import spelling
from pykit.migration.rules.tidy.across import Across, as_across, older_verbs
from pykit.migration.rules.tidy.chains import (
    ROWS,
    Groups,
    SyntaxPairs,
    called,
    columns_of,
    exported,
    grouped,
    groups_of,
    inside,
    like,
    mentioned,
    of_frame,
    piped,
    regrouped,
    rows_in_hand,
    stand_in,
    unnumbered,
    uses,
    without_row_names,
    written,
)
from pykit.migration.rules.tidy.functions import function_of
from pykit.migration.rules.tidy.selection import grouping, selection
from pykit.migration.rules.tidy.tables.columns import assigned
from pykit.migration.rules.tidy.tables.rows import sorted_by
from pykit.migration.rules.tidy.within import SUMMARIES, aggregate, for_all_rows
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    Code,
    NoRule,
    as_target,
    is_identifier,
    lambda_,
    literal,
    node_of,
)
from pykit.migration.translate.names import base, py, rng
from pykit.migration.translate.scope import translate

# What agg takes in place of its own summaries, which pass over missing values.
_KEEPING_NA = {
    **{name: getattr(base, name) for name in ("mean", "sum", "median", "min", "max")},
    "std": base.sd,
    "nunique": base.n_distinct,
}


def _with_keys(x: Code, dots: SyntaxPairs, old: tuple[str, ...]) -> tuple[Code, tuple[str, ...]]:
    """`x` with any keys that must be computed, and the names of all its keys."""
    made = assigned(x, [], Groups())
    for name, item in written(dots):
        across = None if name else as_across(item, x, Groups())
        for pair in across.spelled_out() if across else [(name, item)]:
            made.add(*((None, pair[1]) if pair[1] == Name(pair[0] or "") else pair))
    return made.result, tuple(dict.fromkeys([*old, *made.names]))


@exported("group_by")
def group_by(
    _data: Code, dots: SyntaxPairs, *, _add: Code | bool = False, _drop: Code | bool = True
) -> Code | None:
    x, keys = _with_keys(_data, dots, groups_of(_data).keys if _add else ())
    if not _drop and any(kinds.is_factor(x[key]) for key in keys):
        raise NoRule("it keeps groups that have no rows")
    return grouped(without_row_names(x), keys)


@exported("ungroup")
def ungroup(x: Code, dots: SyntaxPairs) -> Code:
    gone = selection(x, dots).settled if dots else columns_of(x)
    return regrouped(x, x, [key for key in groups_of(x).keys if key not in gone])


@exported("rowwise")
def rowwise(data: Code) -> Code:
    return grouped(without_row_names(data), groups_of(data).keys, rowwise=True)


@exported("n")
def n() -> Code:
    return py.len(rows_in_hand())


def _one_method(x: Code, dots: SyntaxPairs, groups: Groups) -> Code | None:
    """``groupby(...).mean()`` and the like, for one summary of many columns."""
    across = as_across(dots[0][1], x, groups) if len(dots) == 1 and not dots[0][0] else None
    if not across or across.columns.is_computed or across.names or list(across.functions) != [None]:
        return None
    found = [aggregate(item, x, groups) for _, item in across.spelled_out()]
    names = across.columns.names
    if not found or [one and one.column for one in found] != names or found[0].method == "size":  # type: ignore[union-attr]
        return None
    each: Code = groups.of(x, as_index=False)
    if across.columns.is_fixed:
        each = each[names]
    elif set(across.columns.left_out or ()) != set(groups.keys):
        return None
    return getattr(each, found[0].method)(**found[0].options)  # type: ignore[union-attr]


def _of_one_column(syntax: Syntax, x: Code, groups: Groups) -> Any:
    """An argument of ``agg``, for one number from one column."""
    if found := aggregate(syntax, x, groups):
        if not found.options:
            return found.column, found.method
        if found.method in _KEEPING_NA:
            return found.column, _KEEPING_NA[found.method]
    if len(names := mentioned(syntax, columns_of(x))) != 1:
        return None
    with stand_in(x[names[0]].dropna(), "x", "values") as column:
        body = translate(syntax, **{names[0]: column, ROWS: column})
        # agg turns other results into the column's own type where it can.
        stays = kinds.is_number(body) or (kinds.is_string(body) and kinds.holds(column, "T"))
        return (names[0], lambda_([column], body)) if stays and not uses(body, rng) else None


def _of_new_column(name: str, syntax: Syntax, x: Code) -> tuple[Syntax, Syntax] | None:
    """``sum(a * b)`` as the column ``a * b``, and the sum of that column under `name`."""
    if not (called(syntax) in SUMMARIES and isinstance(syntax, Call) and syntax.arguments):
        return None
    inner, columns = syntax.operands[0], columns_of(x)
    if name in columns or len(mentioned(inner, columns)) < 2 or not for_all_rows(inner, x, None):
        return None
    return inner, Call(syntax.function, ((None, Name(name)), *syntax.arguments[1:]))


def _aggregated(x: Code, dots: SyntaxPairs, groups: Groups) -> Code | None:
    """``agg``, then ``assign`` for what is computed from its results alone."""
    pairs: list[tuple[str, Syntax]] = []
    for name, item in dots:
        across = None if name else as_across(item, x, groups)
        if across and across.is_general(x):
            return None
        pairs += across.spelled_out() if across else [(name or spelling(item), item)]
    names = [name for name, _ in pairs]
    if len({*names, *groups.keys}) < len(names) + len(groups.keys):
        return None
    direct, derived, rows = {}, [], assigned(x, [], Groups())
    for at, (name, item) in enumerate(pairs):
        if mentioned(item, names[:at]):
            if set(mentioned(item, columns_of(x))) - set(names[:at]):
                return None
            derived.append((name, item))
            continue
        if split := _of_new_column(name, item, x):
            rows.add(name, split[0])
            item = split[1]
        if (found := _of_one_column(item, rows.result, groups)) is None:
            return None
        direct[name] = found
    x = rows.result
    if not direct or not kinds.is_frame(result := groups.of(x, as_index=False).agg(**direct)):
        return None
    made = assigned(grouped(result, ()), [], Groups())
    for name, item in derived:
        if not for_all_rows(item, made.result, None):
            return None
        made.add(name, item)
    in_order = columns_of(made.result) == [*groups.keys, *names]
    return made.result if in_order else made.result[[*groups.keys, *names]]


def summaries_of(frame: Code, dots: SyntaxPairs, groups: Groups) -> Code:
    """The dict of one group's summaries. One that a later one reads is kept with ``:=``."""
    keys: list[ast.expr | None] = []
    values: list[ast.expr] = []
    earlier: dict[str, Code] = {}
    pairs = _spelled_out(frame, dots, groups)
    with contextlib.ExitStack() as stack:
        for at, (name, item) in enumerate(pairs):
            if isinstance(item, Across):
                if set(earlier) & set(item.columns.names):
                    raise NoRule("across reads a summary that was made before it")
                keys.append(None)
                values.append(node_of(base.across(frame, *item.arguments(frame))))
                continue
            found = inside(item, frame, **earlier)
            if not is_plain(found) or kinds.is_frame(found):
                raise NoRule("a summary is not a vector")
            if any(mentioned(later, [name]) for _, later in pairs[at + 1 :]):
                choices = [name, f"{name}_"] if is_identifier(name) else ["value"]
                earlier[name] = stack.enter_context(stand_in(found, *choices))
                found = Code(ast.NamedExpr(as_target(earlier[name]), node_of(found)))
            keys.append(node_of(name))
            values.append(node_of(found))
    return Code(values[0] if keys == [None] else ast.Dict(keys, values))


def _spelled_out(frame: Code, dots: SyntaxPairs, groups: Groups) -> list[tuple[str, Syntax]]:
    pairs: list[tuple[str, Syntax]] = []
    for at, (name, item) in enumerate(dots):
        across = None if name else as_across(item, frame, groups)
        if across is None:
            pairs.append((name or spelling(item), item))
            continue
        read = any(mentioned(later, across.made()) for own, later in dots[at + 1 :] if own)
        pairs += [("", across)] if across.is_general(frame) and not read else across.spelled_out()
    return pairs


def summarised(x: Code, dots: SyntaxPairs, groups: Groups) -> Code:
    if groups.rowwise:
        raise NoRule("it summarises a table that is grouped by row")
    x, dots = unnumbered(x), written(dots)
    if groups.keys and dots:
        for plain in (_one_method, _aggregated):
            if (found := plain(x, dots, groups)) is not None:
                return found
    compute = of_frame(x, lambda frame: summaries_of(frame, dots, groups))
    return piped(x, base.summarise, compute, **groups.options)


@exported("summarise summarize")
def summarise(
    _data: Code, dots: SyntaxPairs, *, _by: Syntax | None = None, _groups: Code | str = "drop_last"
) -> Code | None:
    keys = groups_of(_data).keys
    left = {"drop_last": keys[:-1], "drop": (), "keep": keys}.get(literal(_groups))
    if left is None:
        return None
    return regrouped(summarised(_data, dots, grouping(_data, _by)), _data, left)


@exported("reframe")
def reframe(_data: Code, dots: SyntaxPairs, *, _by: Syntax | None = None) -> Code:
    return regrouped(summarised(_data, dots, grouping(_data, _by)), _data, ())


@exported("summarise summarize", "plyr")
def summarise_whole(_data: Code, dots: SyntaxPairs) -> Code:
    """plyr's, which knows nothing of groups."""
    columns_of(_data)
    return kinds.of_classes(summarised(_data, dots, Groups()), ("data.frame",))


def _of_each_group(x: Code, compute: Callable[[Code], Code]) -> Code:
    """The frames that `compute` makes of the groups, on top of each other beside their keys."""

    def checked(frame: Code) -> Code:
        if not kinds.is_data_frame(found := compute(frame)):
            raise NoRule("it does not make a frame of each group")
        return found

    groups = groups_of(x)
    return like(piped(x, base.summarise, of_frame(x, checked), by=groups.by), x)


@exported("do")
def do(_data: Code, expression: Syntax) -> Code:
    return _of_each_group(_data, lambda frame: translate(expression, **{".": frame}))


@exported("group_modify")
def group_modify(_data: Code, _f: Syntax) -> Code:
    function, keys = function_of(_f), list(groups_of(_data).keys)
    return _of_each_group(_data, lambda frame: function(frame.drop(columns=keys)))


def _count_of(wt: Syntax | None) -> Syntax:
    if wt is None or wt == Constant(None, "NULL"):
        return Call(call("::", Name("dplyr"), Name("n")), ())
    total = call("::", Name("base"), Name("sum"))
    return Call(total, ((None, wt), ("na.rm", Constant(True, "logical"))))


def _free_name(name: Code | None, taken: Any) -> str:
    found = "n"
    while found in taken:
        found += "n"
    return found if name is None else literal(name)


def _counted(
    x: Code,
    keys: tuple[str, ...],
    wt: Syntax | None,
    sort: Any,
    name: str,
    keep_empty: bool = False,
) -> Code:
    if keys and wt is None:
        result = Groups(keys).of(unnumbered(x), observed=False if keep_empty else None)
        result = result.size().reset_index(name=name)
    else:
        result = summarised(x, [(name, _count_of(wt))], Groups(keys))
    return sorted_by(result, [name], [False]) if sort else result


@exported("count")
def count(
    x: Code,
    dots: SyntaxPairs,
    *,
    wt: Syntax | None = None,
    sort: Code | bool = False,
    name: Code | None = None,
    _drop: Code | bool = True,
) -> Code:
    rows, keys = _with_keys(x, dots, groups_of(x).keys)
    factors = [not _drop and kinds.is_factor(rows[key]) for key in keys]
    if any(factors) and (len(keys) > 1 or wt is not None):
        raise NoRule("it keeps groups that have no rows")
    result = _counted(rows, keys, wt, sort, _free_name(name, keys), keep_empty=any(factors))
    return regrouped(result, x, groups_of(x).keys)


@exported("tally")
def tally(
    x: Code, wt: Syntax | None = None, sort: Code | bool = False, name: Code | None = None
) -> Code:
    keys = groups_of(x).keys
    return regrouped(_counted(x, keys, wt, sort, _free_name(name, keys)), x, keys[:-1])


@exported("add_count add_tally")
def add_count(
    x: Code,
    dots: SyntaxPairs,
    *,
    wt: Syntax | None = None,
    sort: Code | bool = False,
    name: Code | None = None,
) -> Code:
    rows, keys = _with_keys(x, dots, groups_of(x).keys)
    label = _free_name(name, columns_of(rows))
    result = assigned(rows, [(label, _count_of(wt))], Groups(keys)).result
    return like(sorted_by(result, [label], [False]) if sort else result, x)


older_verbs("summarise summarize", summarise)
older_verbs("group_by", group_by, with_keys=True)
