"""Grouping, summarising and counting."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Constant, Name, Syntax
from pykit.migration.rules.shared.calls import SyntaxPairs, call_of, of_base
from pykit.migration.rules.shared.operands import is_plain
from pykit.migration.rules.tidy.across import Across, as_across, older_verbs
from pykit.migration.rules.tidy.chains import (
    Groups,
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
    without_row_names,
    written,
)
from pykit.migration.rules.tidy.functions import function_of
from pykit.migration.rules.tidy.selection import grouping, selection
from pykit.migration.rules.tidy.tables.aggregating import aggregated, one_method
from pykit.migration.rules.tidy.tables.columns import assigned
from pykit.migration.rules.tidy.tables.rows import sorted_by
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_target, is_identifier, literal, node_of
from pykit.migration.translate.names import base, py
from pykit.migration.translate.quoting import spelling
from pykit.migration.translate.scope import translate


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
            if kinds.is_data_frame(found) and name == spelling(item) and at == len(pairs) - 1:
                keys.append(None)
                values.append(node_of(found))
                continue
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
        for plain in (one_method, aggregated):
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
        return call_of("dplyr::n")
    return of_base("sum", wt, dots=[("na.rm", Constant(True, "logical"))])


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
