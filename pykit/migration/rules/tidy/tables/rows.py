"""The verbs that choose and order rows."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Call, Name, Syntax, call
from pykit.migration.rules.base.operators import where_true
from pykit.migration.rules.base.parts.replacing import column_for
from pykit.migration.rules.shared.calls import SyntaxPairs, of_base
from pykit.migration.rules.shared.operands import is_numeric, whole
from pykit.migration.rules.tidy.across import applied, as_across, older_verbs
from pykit.migration.rules.tidy.chains import (
    Groups,
    called,
    column_in_data,
    columns_of,
    exported,
    given,
    groups_of,
    has_row_names,
    inside,
    like,
    of_frame,
    piped,
    renumbered,
    unnumbered,
    written,
)
from pykit.migration.rules.tidy.selection import EVERYTHING, grouping, selection
from pykit.migration.rules.tidy.tables.columns import assigned
from pykit.migration.rules.tidy.within import computed, is_same_for_all
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    Code,
    NoRule,
    as_list,
    code,
    is_literal,
    is_variable,
    literal,
)
from pykit.migration.translate.names import base, rng


def _joined(sign: str, tests: list[Syntax]) -> Syntax:
    return functools.reduce(lambda a, b: of_base(sign, a, b), tests)


@exported("filter")
def filter_(_data: Code, dots: SyntaxPairs, *, _by: Syntax | None = None) -> Code | None:
    x, groups = unnumbered(_data), grouping(_data, _by)
    if not (tests := [item for _, item in written(dots)]):
        return _data

    def mask(frame: Code) -> Code:
        found = [where_true(computed(test, frame, groups)) for test in tests]
        fitted = [
            base.as_column(one, frame) if kinds.is_scalar(one) else column_for(frame, one)
            for one in found
        ]
        return functools.reduce(Code.__and__, fitted)

    return renumbered(x[mask(x)] if is_variable(x) else x.loc[given(x, mask)], x)


@exported("filter_at")
def filter_at(_tbl: Code, _vars: Syntax, _vars_predicate: Syntax) -> Code | None:
    test = _vars_predicate
    if isinstance(test, Call) and test.name in ("all_vars", "any_vars"):
        sign, test = "&" if test.name == "all_vars" else "|", call("~", test.operands[0])
    else:
        sign = "&"
    tests = [applied(test, Name(name), []) for name in selection(_tbl, _vars).settled]
    return filter_(_tbl, [(None, _joined(sign, tests))]) if tests else None


@exported("filter_all")
def filter_all(_tbl: Code, _vars_predicate: Syntax) -> Code | None:
    return filter_at(_tbl, EVERYTHING, _vars_predicate)


@exported("filter_if")
def filter_if(_tbl: Code, _predicate: Syntax, _vars_predicate: Syntax) -> Code | None:
    return filter_at(_tbl, call("where", _predicate), _vars_predicate)


def _sort_key(syntax: Syntax, x: Code) -> tuple[Syntax, bool]:
    """What to sort by, and whether upwards."""
    if isinstance(syntax, Call) and len(syntax.arguments) == 1:
        inner = syntax.operands[0]
        if called(syntax) in ("dplyr::desc", "plyr::desc") or (
            syntax.name == "-" and is_numeric(inside(inner, x))
        ):
            key, rising = _sort_key(inner, x)
            return key, not rising
    return syntax, True


def sorted_by(x: Code, keys: list[str], rising: list[bool]) -> Code:
    return x.sort_values(
        keys[0] if len(keys) == 1 else keys,
        ascending=None if all(rising) else rising if any(rising) else False,
        kind="stable" if len(keys) == 1 else None,
        ignore_index=None if has_row_names(x) else True,
    )


@exported("arrange")
def arrange(_data: Code, dots: SyntaxPairs, *, _by_group: Code | bool = False) -> Code:
    columns, x = columns_of(_data), unnumbered(_data)
    items: list[Syntax] = [Name(key) for key in groups_of(x).keys if _by_group]
    for _, item in written(dots):
        across = as_across(item, x, Groups())
        items += [one for _, one in across.spelled_out()] if across else [item]
    keys: dict[str, bool] = {}
    helpers: list[tuple[str, Syntax]] = []
    for key, rising in (_sort_key(item, x) for item in items):
        if isinstance(key, Name) and key.name in columns:
            keys.setdefault(key.name, rising)
        elif column := column_in_data(key):
            keys.setdefault(column, rising)
        else:
            helpers.append((name := "_key" + "_" * len(helpers), key))
            keys[name] = rising
    if not keys:
        return _data
    result = sorted_by(assigned(x, helpers, Groups()).result, list(keys), list(keys.values()))
    return like(result.drop(columns=[name for name, _ in helpers]) if helpers else result, x)


@exported("distinct")
def distinct(_data: Code, dots: SyntaxPairs, *, _keep_all: Code | bool = False) -> Code:
    made = assigned(unnumbered(_data), dots, Groups())
    x, keys = made.result, groups_of(_data).keys
    names = [*(key for key in keys if key not in made.names), *dict.fromkeys(made.names)]
    afresh = None if has_row_names(x) else True
    if not made.names:
        return like(x.drop_duplicates(ignore_index=afresh), _data)
    if _keep_all:
        return like(x.drop_duplicates(names, ignore_index=afresh), _data)
    return like(x[names].drop_duplicates(ignore_index=afresh), _data)


def _slicing(x: Code, by: Syntax | None) -> Groups:
    if (groups := grouping(x, by)).rowwise:
        raise NoRule("it takes rows of a table that is grouped by row")
    return groups


@exported("slice")
def slice_(_data: Code, dots: SyntaxPairs, *, _by: Syntax | None = None) -> Code:
    x, groups = unnumbered(_data), _slicing(_data, _by)
    items = [item for _, item in written(dots)]
    wanted = items[0] if len(items) == 1 else of_base("c", *items)
    match wanted:
        case Call(name=":", operands=[first, last]) if is_same_for_all(wanted, x):
            start, end = inside(first, x), inside(last, x)
            if is_literal(start) and is_literal(end) and 1 == literal(start) <= literal(end):
                return _slice_end("head", _data, end, None, groups)
    if is_same_for_all(wanted, x):
        positions = as_list(inside(wanted, x))
    else:
        positions = of_frame(x, lambda frame: inside(wanted, frame))
    return like(piped(x, base.slice_rows, positions, **groups.options), x)


def _amount(n: Any, prop: Code | None) -> list[Any]:
    return [] if prop is not None else [whole(code(n))]


def _slice_end(end: str, _data: Code, n: Any, prop: Code | None, groups: Groups) -> Code:
    x = unnumbered(_data)
    if groups.keys or prop is not None:
        function = getattr(base, f"slice_{end}")
        return like(piped(x, function, *_amount(n, prop), prop=prop, **groups.options), x)
    return renumbered(getattr(x, end)(whole(code(n))), x)


def _end_rule(end: str) -> Callable[..., Code]:
    def translated(
        _data: Code, *, n: Code | int = 1, prop: Code | None = None, by: Syntax | None = None
    ) -> Code:
        return _slice_end(end, _data, n, prop, _slicing(_data, by))

    return translated


def _ranked_by(syntax: Syntax, x: Code, groups: Groups) -> Code:
    if isinstance(syntax, Name) and syntax.name in columns_of(x):
        return code(syntax.name)
    return of_frame(x, lambda frame: computed(syntax, frame, groups))


def _extreme_rule(function: Code) -> Callable[..., Code]:
    def translated(
        _data: Code,
        order_by: Syntax,
        *,
        n: Code | int = 1,
        prop: Code | None = None,
        by: Syntax | None = None,
        with_ties: Code | None = None,
        na_rm: Code | None = None,
    ) -> Code:
        x, groups = unnumbered(_data), _slicing(_data, by)
        options = {"prop": prop, "with_ties": with_ties, "na_rm": na_rm} | groups.options
        key = _ranked_by(order_by, x, groups)
        return like(piped(x, function, key, *_amount(n, prop), **options), x)

    return translated


for _end in ("head", "tail"):
    exported(f"slice_{_end}")(_end_rule(_end))
exported("slice_min")(_extreme_rule(base.slice_min))
exported("slice_max")(_extreme_rule(base.slice_max))


@exported("top_n")
def top_n(x: Code, n: Code, wt: Syntax | None = None) -> Code:
    rows, groups = unnumbered(x), _slicing(x, None)
    key = [] if wt is None else [_ranked_by(wt, rows, groups)]
    return like(piped(rows, base.top_n, n, *key, by=groups.by), x)


@exported("slice_sample")
def slice_sample(
    _data: Code,
    *,
    n: Code | int = 1,
    prop: Code | None = None,
    by: Syntax | None = None,
    weight_by: Syntax | None = None,
    replace: Code | None = None,
) -> Code:
    return _sampled(_data, _amount(n, prop), by, weight_by, prop=prop, replace=replace)


@exported("sample_n")
def sample_n(
    tbl: Code, size: Code, replace: Code | None = None, weight: Syntax | None = None
) -> Code:
    return _sampled(tbl, [whole(size)], None, weight, replace=replace)


@exported("sample_frac")
def sample_frac(
    tbl: Code, size: Code | int = 1, replace: Code | None = None, weight: Syntax | None = None
) -> Code:
    return _sampled(tbl, [], None, weight, prop=size, rounded=True, replace=replace)


def _sampled(
    table: Code, amount: list[Any], by: Syntax | None, weights: Syntax | None, **options: Any
) -> Code:
    x, groups = unnumbered(table), _slicing(table, by)
    if weights is not None:
        if not (isinstance(weights, Name) and weights.name in columns_of(x)):
            raise NoRule("its weights are not a column")
        options["weights"] = weights.name
    return like(piped(x, base.slice_sample, rng, *amount, **options, **groups.options), x)


older_verbs("arrange", arrange, with_keys=True)
older_verbs("distinct", distinct, with_keys=True)
