"""purrr, and magrittr's names for operators, by way of R's own functions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import LEFT_OUT, Call, Constant, Definition, Name, Syntax, call
from pykit.migration.rules.tidy.chains import SyntaxPairs, exported, of_base
from pykit.migration.rules.tidy.functions import as_function
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, node_of
from pykit.migration.translate.expressions import evaluated
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import Effect
from pykit.migration.translate.scope import named, translate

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


def _with(found: Call, dots: SyntaxPairs) -> Code:
    return translate(Call(found.function, (*found.arguments, *dots)))


def _each(x: Syntax, function: Syntax, dots: SyntaxPairs) -> Code:
    return _with(of_base("lapply", x, _function(function)), dots)


def _each_pair(x: Any, y: Any, function: Syntax, dots: SyntaxPairs) -> Code:
    more = {"MoreArgs": Call(Name("list"), tuple(dots))} if dots else {}
    names = kinds.is_dict(x) or kinds.is_frame(x) or kinds.is_named(x)
    options = {"SIMPLIFY": False, "USE.NAMES": names, **more}
    return translate(of_base("mapply", _function(function, 2), x, y, **options))


def _rules(ending: str, finish: Callable[..., Code]) -> None:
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

    exported(f"map{ending}", "purrr")(one)
    exported(f"map2{ending}", "purrr")(two)
    exported(f"imap{ending}", "purrr")(indexed)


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


@exported("walk", "purrr")
def walk(_x: Syntax, _f: Syntax, dots: SyntaxPairs) -> Effect:
    match node_of(results := _each(_x, _f, dots)):
        case ast.ListComp(step, [loop]) | ast.DictComp(_, step, [loop]):
            return Effect(ast.For(loop.target, loop.iter, [ast.Expr(step)], [], lineno=0))
    return Effect(results)


def _keeping(wanted: bool) -> Callable[..., Code]:
    def translated(_x: Code, _p: Syntax) -> Code:
        test = _function(_p if wanted else call("negate", _p))
        return translate(of_base("Filter", test, _x))

    return translated


exported("keep", "purrr")(_keeping(True))
exported("discard", "purrr")(_keeping(False))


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
        return evaluated(Call(of_base(sign).function, tuple(dots)))

    return translated


for _name, _sign in _ALIASES.items():
    exported(_name, *_HOMES)(_operator(_sign))
exported("set_colnames", *_HOMES)(lambda x, value: base.with_colnames(x, value))
exported("set_rownames", *_HOMES)(lambda x, value: base.with_rownames(x, value))
