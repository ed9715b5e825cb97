"""purrr, and magrittr's names for operators, by way of R's own functions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import (
    LEFT_OUT,
    Call,
    Constant,
    Definition,
    Name,
    Syntax,
    call,
    is_call,
)
from pykit.migration.rules.frames.columns import held
from pykit.migration.rules.shared.calls import SyntaxPairs, of_base
from pykit.migration.rules.tidy.chains import exported
from pykit.migration.rules.tidy.functions import as_function
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, node_of
from pykit.migration.translate.expressions import evaluated
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import Effect, Given
from pykit.migration.translate.scope import named, translate, value

# magrittr's aliases are R's own functions, and R says so unless the script names the package.
_HOMES = ("magrittr", "base")
_ALIASES = {
    "add": "+",
    "subtract": "-",
    "multiply_by": "*",
    "divide_by": "/",
    "raise_to_power": "^",
    "equals": "==",
    "is_greater_than": ">",
    "is_less_than": "<",
    "is_in": "%in%",
    "not": "!",
    "extract": "[",
    "extract2": "[[",
    "use_series": "$",
}


def _function(syntax: Syntax, count: int = 1) -> Syntax:
    """A name or a number in place of a function takes that part of each element."""
    if isinstance(syntax, Constant):
        return Definition((("item", LEFT_OUT),), of_base("[[", Name("item"), syntax))
    return as_function(syntax, count)


def _each(x: Syntax, function: Syntax, dots: SyntaxPairs) -> Code:
    return translate(of_base("lapply", x, _function(function), dots=dots))


def _each_pair(x: Any, y: Any, function: Syntax, dots: SyntaxPairs) -> Code:
    more = {"MoreArgs": Call(Name("list"), tuple(dots))} if dots else {}
    names = kinds.is_dict(x) or kinds.is_frame(x) or kinds.is_named(x)
    options = {"SIMPLIFY": False, "USE.NAMES": names, **more}
    return translate(of_base("mapply", _function(function, 2), x, y, **options))


def _in_parallel(lists: Syntax, function: Syntax) -> Code:
    if isinstance(lists, Call) and lists.name == "list":
        parts = [(name, translate(item)) for name, item in lists.arguments]
    elif kinds.is_data_frame(table := held(translate(lists))) or kinds.is_dict(table):
        parts = [(name, table[name]) for name in value(table)]
    else:
        raise NoRule("the names of its lists are not known")
    is_formula, first = is_call(function, "~"), parts[0][1]
    given = [(None if is_formula else name, Given(part)) for name, part in parts]
    options = {"SIMPLIFY": False, "USE.NAMES": kinds.is_dict(first) or kinds.is_named(first)}
    return translate(of_base("mapply", as_function(function, len(parts)), dots=given, **options))


def _rules(ending: str, finish: Callable[..., Any], verb: str = "map") -> None:
    def one(_x: Syntax, _f: Syntax, dots: SyntaxPairs, *, _id: Code | None = None) -> Code:
        return finish(_each(_x, _f, dots), _id)

    def two(_x: Code, _y: Code, _f: Syntax, dots: SyntaxPairs, *, _id: Code | None = None) -> Code:
        return finish(_each_pair(_x, _y, _f, dots), _id)

    def indexed(_x: Code, _f: Syntax, dots: SyntaxPairs, *, _id: Code | None = None) -> Code:
        x = named(_x, "items")
        has_names = kinds.is_dict(x) or kinds.is_frame(x) or kinds.is_named(x)
        return two(
            x, translate(of_base("names" if has_names else "seq_along", x)), _f, dots, _id=_id
        )

    def several(_l: Syntax, _f: Syntax, *, _id: Code | None = None) -> Code:
        return finish(_in_parallel(_l, _f), _id)

    exported(f"p{verb}{ending}", "purrr")(several)
    exported(f"{verb}{ending}", "purrr")(one)
    exported(f"{verb}2{ending}", "purrr")(two)
    exported(f"i{verb}{ending}", "purrr")(indexed)


def _as_list(results: Code, label: Code | None) -> Code:
    if label is not None:
        raise NoRule("its rule does not take the argument .id")
    return results


def _as_vector(results: Code, label: Code | None) -> Code:
    return base.vector_from(_as_list(results, label))


def _as_rows(results: Code, label: Code | None) -> Code:
    return kinds.of_classes(base.concat_rows(results, id=label), ("data.frame",))


_rules("", _as_list)
for _ending in ("_dbl", "_int", "_chr", "_lgl", "_vec"):
    _rules(_ending, _as_vector)
for _ending in ("_df", "_dfr"):
    _rules(_ending, _as_rows)
_rules("_dfc", lambda results, label: base.concat_columns(_as_list(results, label)))


def as_loop(results: Code, label: Code | None) -> Effect:
    match node_of(_as_list(results, label)):
        case ast.Call(ast.Attribute(ast.Name("base"), "with_names"), [inner, _]):
            return as_loop(Code(inner), None)
        case ast.ListComp(step, [loop]) | ast.DictComp(_, step, [loop]):
            return Effect(ast.For(loop.target, loop.iter, [ast.Expr(step)], [], lineno=0))
    return Effect(results)


_rules("", as_loop, "walk")


def _keeping(wanted: bool) -> Callable[..., Code]:
    def translated(_x: Code, _p: Syntax) -> Code:
        test = _function(_p if wanted else call("negate", _p))
        return translate(of_base("Filter", test, _x))

    return translated


exported("keep", "purrr")(_keeping(True))
exported("discard", "purrr")(_keeping(False))


exported("compact", "purrr")(lambda _x: base.keep(_x, base.length))
exported("list_c flatten_dbl flatten_int flatten_chr", "purrr")(lambda x: base.unlist(x))


@exported("accumulate", "purrr")
def accumulate(_x: Code, _f: Syntax, *, _init: Code | None = None) -> Code:
    start = [] if _init is None else [_init]
    return translate(of_base("Reduce", as_function(_f, 2), _x, *start, accumulate=True))


@exported("reduce", "purrr")
def reduce(_x: Code, _f: Syntax, dots: SyntaxPairs, *, _init: Code | None = None) -> Code:
    function = as_function(_f, 2)
    if dots:
        pair = (None, Name("left")), (None, Name("right"))
        function = Definition(
            (("left", LEFT_OUT), ("right", LEFT_OUT)), Call(function, (*pair, *dots))
        )
    return translate(of_base("Reduce", function, _x, *([] if _init is None else [_init])))


@exported("set_names", "purrr", "rlang", *_HOMES)
def set_names(x: Code, nm: Code | None = None) -> Code | None:
    if nm is None:
        nm = x = named(x, "labels")
    return base.with_names(x, nm) if kinds.is_vector(nm) or kinds.is_string(nm) else None


@exported("pluck", "purrr")
def pluck(_x: Code, *parts: Code) -> Code:
    for part in parts:
        _x = translate(of_base("[[", _x, part))
    return _x


def _operator(sign: str) -> Callable[..., Any]:
    def translated(dots: SyntaxPairs) -> Any:
        return evaluated(of_base(sign, dots=dots))

    return translated


for _name, _sign in _ALIASES.items():
    exported(_name, *_HOMES)(_operator(_sign))
exported("set_colnames", *_HOMES)(lambda x, value_: base.with_colnames(x, value_))
exported("set_rownames", *_HOMES)(lambda x, value_: base.with_rownames(x, value_))
