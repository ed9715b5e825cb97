"""The apply family, and other functions that take a function."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Any

from pykit.migration.record.syntax import (
    LEFT_OUT,
    Call,
    Constant,
    Definition,
    Name,
    Syntax,
    is_call,
    word,
)
from pykit.migration.rules.base.loops import elements, samples
from pykit.migration.rules.base.vectors.making import with_its_name
from pykit.migration.rules.shared.calls import of_base
from pykit.migration.rules.shared.operands import (
    as_elements,
    is_cautious,
    is_numeric,
    is_plain,
    is_two_way,
    whole,
)
from pykit.migration.rules.shared.twins import direct
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    Code,
    NoRule,
    as_list,
    code,
    for_each,
    lambda_,
    literal,
    node_of,
    starred,
    variable,
)
from pykit.migration.translate.expressions import evaluated
from pykit.migration.translate.flow import note
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import base, np, py
from pykit.migration.translate.rule import Effect, Given, rule
from pykit.migration.translate.scope import current, named, spare, translate, value

Dots = Sequence[tuple[str | None, Any]]


def call_on_elements(
    function: Syntax,
    sources: Sequence[Code],
    dots: Dots = (),
    *,
    keys: Sequence[str | None] = (),
    fallback: str = "item",
) -> tuple[list[Code], Code, Any]:
    """Variables for an element of each source, the call of `function` on them, and its sample."""
    if not isinstance(function, Definition | Name | Constant) and not is_call(function, "::", "("):
        function = Given(translate(function))
    options, failures = [samples(source) for source in sources], []
    before, comments = current().before, current().script.comments
    size = len(before or ())
    for attempt in range(max(map(len, options), default=1)):
        tried = [own[min(attempt, len(own) - 1)] for own in options]
        for in_place in (True, False):
            try:
                own = Function(
                    function if in_place else _as_definition(function, len(sources), dots),
                    in_place=in_place,
                )
                with own.variables(*tried, fallback=fallback) as variables:
                    for one, source in zip(variables, sources, strict=True):
                        note(repr(one), source)
                    pairs = list(zip(keys or [None] * len(variables), variables, strict=True))
                    rest = dots if in_place or isinstance(function, Definition) else []
                    body = with_its_name(own(dots=[*pairs, *rest]))
                    return variables, body, value(body)
            except NoRule as reason:
                failures.append(reason)
                current().script.comments = comments
                del (before or [])[size:]
    raise failures[0]


def _as_definition(function: Syntax, count: int, dots: Dots) -> Syntax:
    """A function that needs statements of its own, such as ``print``, as one that can have them."""
    if isinstance(function, Definition):
        return function
    names = [f"item{at + 1}" if count > 1 else "item" for at in range(count)]
    rest = ((tag, item if isinstance(item, Syntax) else Given(item)) for tag, item in dots)
    body = Call(Function(function).syntax, (*((None, Name(name)) for name in names), *rest))
    return Definition(tuple((name, LEFT_OUT) for name in names), body)


def as_callable(
    function: Syntax, sources: Sequence[Code], dots: Dots = (), fallback: str = "x"
) -> Code:
    """A Python function of an element of each source: its name if it has one, else a lambda."""
    variables, body, _ = call_on_elements(function, sources, dots, fallback=fallback)
    names = list(map(repr, variables))
    match node_of(body):
        case ast.Call(callee, given, []) if list(map(ast.unparse, given)) == names:
            if not any(isinstance(n, ast.Name) and n.id in names for n in ast.walk(callee)):
                return Code(callee)
    return lambda_(variables, body)


def _sequence(x: Syntax) -> tuple[Code | None, Code]:
    """The value that may lend its names, and the elements to go through."""
    if is_call(x, ":", "seq_len", "seq_along"):
        return None, elements(x)
    held = as_elements(translate(x))
    return held, elements(Given(held))


def _mapped(
    X: Syntax, FUN: Syntax, dots: Dots, *, text_names: bool, use_names: bool = True
) -> tuple[Code, Code | None, Any]:
    """A comprehension of the results, any names that it lacks, and a sample of them."""
    held, items = _sequence(X)
    is_keyed = held is not None and (kinds.is_dict(held) or kinds.is_data_frame(held))
    is_bare = (
        held is None
        or kinds.is_list(held)
        or (
            kinds.is_known(held)
            and not kinds.is_named(held)
            and not (text_names and kinds.holds(held, "T"))
        )
    )
    needs_names = use_names and not is_keyed and not is_bare
    if needs_names and current().before is not None and not kinds.is_complete(held):
        held, items = _sequence(Given(named(held, "items")))
    fallback = "column" if held is not None and kinds.is_frame(held) else "item"
    (one,), body, sample = call_on_elements(FUN, [items], dots, fallback=fallback)
    if is_keyed and use_names:
        key = spare("name")
        return for_each(body, (key, one), held.items(), key=key), None, sample  # type: ignore[union-attr]
    names = (base.names_for if text_names else base.names)(held) if needs_names else None
    if needs_names and kinds.is_array(held):
        names = as_list(held)
    return for_each(body, one, items), names, sample


@rule("base::lapply")
def lapply(X: Syntax, FUN: Syntax, dots: Dots) -> Code:
    results, names, _ = _mapped(X, FUN, dots, text_names=False)
    return results if names is None else base.with_names(results, names)


def _simplified(results: Code, names: Code | None, sample: Any) -> Code:
    if (
        names is None
        and isinstance(node_of(results), ast.ListComp)
        and kinds.is_number(sample)
        and not is_cautious()
    ):
        return np.array(results)
    return base.simplify(results, names=names)


@rule("base::sapply")
def sapply(
    X: Syntax,
    FUN: Syntax,
    dots: Dots,
    *,
    simplify: Code | bool = True,
    USE_NAMES: Code | bool = True,
) -> Code | None:
    results, names, sample = _mapped(X, FUN, dots, text_names=bool(USE_NAMES))
    if literal(simplify) == "array":
        return None
    if simplify:
        return _simplified(results, names, sample)
    return results if names is None else base.with_names(results, names)


@rule("base::vapply")
def vapply(
    X: Syntax, FUN: Syntax, FUN_VALUE: Code, dots: Dots, *, USE_NAMES: Code | bool = True
) -> Code | None:
    results, names, sample = _mapped(X, FUN, dots, text_names=True, use_names=bool(USE_NAMES))
    found = _simplified(results, names, sample)
    return base.with_rownames(found, base.names(FUN_VALUE)) if kinds.is_named(FUN_VALUE) else found


@rule("base::replicate")
def replicate(n: Code, expr: Syntax, simplify: Code | bool = True) -> Code | None:
    _, body, sample = call_on_elements(Definition((), expr), [])
    results = for_each(body, variable("_"), py.range(whole(n)))
    if not simplify:
        return results
    return None if getattr(sample, "ndim", 0) > 1 else _simplified(results, None, sample)


@rule("base::mapply")
def mapply(
    FUN: Syntax,
    dots: Dots,
    *,
    MoreArgs: Syntax | None = None,
    SIMPLIFY: Code | bool = True,
    USE_NAMES: Code | bool = True,
) -> Code | None:
    if not dots or (MoreArgs is not None and not is_call(MoreArgs, "list")):
        return None
    values = [as_elements(item) for _, item in dots]
    if not all(map(is_plain, values)):
        return None
    more = list(getattr(MoreArgs, "arguments", ()))
    sources = [base.elements(x) for x in values]
    variables, body, sample = call_on_elements(FUN, sources, more, keys=[key for key, _ in dots])
    results, first = for_each(body, tuple(variables), base.zipped(*values)), values[0]
    has_names = not kinds.is_known(first) or value(base.names_for(first)) is not None
    names = base.names_for(first) if USE_NAMES and has_names else None
    if SIMPLIFY:
        return _simplified(results, names, sample)
    return results if names is None else base.with_names(results, names)


@rule("base::Map")
def map_(f: Syntax, dots: Dots) -> Code | None:
    return mapply(f, dots, SIMPLIFY=False)


@rule("base::Filter")
def filter_(f: Syntax, x: Code) -> Code:
    return base.keep(x, as_callable(f, [base.elements(x)], fallback="item"))


@rule("base::Reduce")
def reduce(f: Syntax, x: Code, init: Code | None = None, *, accumulate: Code | None = None) -> Code:
    items = base.elements(x)
    function = as_callable(f, [items if init is None else code([init, starred(items)]), items])
    return base.reduce(function, x, *([] if init is None else [init]), accumulate=accumulate)


@rule("base::apply")
def apply(
    X: Code, MARGIN: Code, FUN: Syntax, dots: Dots, simplify: Code | bool = True
) -> Code | None:
    if not simplify:
        return None
    if kinds.is_table(X) and kinds.is_series(X) and word(FUN) == "sum" and not dots:
        return base.margin_sums(X, as_list(MARGIN))
    if not is_plain(X) or kinds.is_series(X):
        return None
    margin, name = literal(MARGIN), Function(FUN).name if word(FUN) else None
    is_total = name in ("sum", "mean") and all(tag == "na.rm" for tag, _ in dots)
    if name and is_total and margin in (1, 2) and is_two_way(X) and is_numeric(X):
        total = of_base(f"{'row' if margin == 1 else 'col'}{name.title()}s")
        return Function(total.function)(X, dots=dots)
    if isinstance(margin, list):
        cells = base.elements(base.as_vector(X)) if is_two_way(X) else code([X])
        return base.apply(X, margin, as_callable(FUN, [cells], dots))
    fallback = "row" if margin == 1 else "column"
    return base.apply(X, margin, as_callable(FUN, [base.slices(X, margin)], dots, fallback))


@rule("base::tapply")
def tapply(X: Code, INDEX: Code, FUN: Syntax, dots: Dots) -> Code | None:
    if not (is_plain(X) and is_plain(INDEX)) or kinds.is_frame(X):
        return None
    return base.tapply(X, INDEX, as_callable(FUN, [base.split(X, INDEX).values()], dots, "group"))


@rule("stats::reorder")
def reorder(
    x: Code, X: Code, FUN: Syntax | None = None, dots: Dots = (), *, decreasing: Code | None = None
) -> Code | None:
    if not (kinds.is_vector(x) and kinds.is_vector(X)):
        return None
    if FUN is None and not dots:
        return base.reorder(x, X, decreasing=decreasing)
    mean = of_base("mean").function
    return base.reorder(
        x,
        X,
        as_callable(FUN or mean, [code([base.as_vector(X)])], dots, "group"),
        decreasing=decreasing,
    )


@rule("base::outer", "base::%o%")
def outer(X: Code, Y: Code, FUN: Syntax | None = None, dots: Dots = ()) -> Code | None:
    if not (is_plain(X) and is_plain(Y)):
        return None
    if FUN is None or word(FUN) == "*":
        plain = all(kinds.is_array(x) and is_numeric(x) for x in (X, Y))
        return np.outer(X, Y) if plain else base.outer(X, Y)
    sides = [code([base.rep(base.as_vector(x), length_out=2)]) for x in (X, Y)]
    return base.outer(X, Y, as_callable(FUN, sides, dots))


@rule("base::sweep")
def sweep(x: Code, MARGIN: Code, STATS: Code, FUN: Syntax | None = None) -> Code | None:
    if not is_two_way(x) or literal(MARGIN) not in (1, 2):
        return None
    function = Function(FUN or of_base("-").function)
    return function(x, base.spread_along(STATS, x, MARGIN))


@rule("utils::combn")
def combn(x: Code, m: Code, FUN: Syntax | None = None, simplify: Code | bool = True) -> Code:
    results = base.combinations(x, m)
    if FUN is not None:
        (one,), body, _ = call_on_elements(FUN, [results])
        results = for_each(body, one, results)
    return base.simplify(results) if simplify else results


@rule("base::Negate")
def negate(f: Syntax) -> Code:
    names = ("x", "table") if word(f) == "%in%" else ("x",)
    asked = Call(Function(f).syntax, tuple((None, Name(name)) for name in names))
    negated = Definition(tuple((name, LEFT_OUT) for name in names), of_base("!", asked))
    return Function(negated).as_value()


@rule("base::Vectorize")
def vectorize(FUN: Code) -> Code:
    return base.vectorized(FUN)


@rule("base::do.call")
def do_call(what: Syntax, args: Syntax) -> Code | Effect | None:
    function = Function(what)
    if isinstance(args, Call) and args.name == "list":
        return function(dots=list(args.arguments))
    name = function.name or getattr(Call(function.syntax, ()), "name", None)
    options: Dots = ()
    takes_options = name in (*_OF_A_LIST, *_SPREADING_WITH_OPTIONS)
    if (
        takes_options
        and isinstance(args, Call)
        and args.name == "c"
        and all(dict(args.arguments[1:]))
    ):
        options, args = args.arguments[1:], args.operands[0]
    if name in _OF_A_LIST:
        return evaluated(function.applied([(_OF_A_LIST[name], args), *options]))
    parts = translate(args)
    is_list = isinstance(value(parts), list | dict) or kinds.is_frame(parts)
    if not is_list or name not in (*_SPREADING, *_SPREADING_WITH_OPTIONS):
        return _spread_out(function, parts)
    spread = getattr(base, name)
    items = [item for item in value(base.elements(parts)) if item is not None]
    if items and hasattr(items[0], "columns") and name in _OF_FRAMES and not is_cautious():
        spread = _OF_FRAMES[name]
    keeps_names = not kinds.is_list(parts) and name in ("rbind", "cbind", "c")
    if keeps_names and repr(spread) != "base.bind_columns":
        return Code(ast.Call(node_of(spread), [], [ast.keyword(None, node_of(parts))]))
    keywords = {str(tag).replace(".", "_"): translate(item) for tag, item in options}
    return spread(starred(parts if kinds.is_list(parts) else base.elements(parts)), **keywords)


def _spread_out(function: Function, parts: Code) -> Code | None:
    """A list with names stands for that many arguments, whatever the data."""
    if not kinds.is_dict(parts):
        return None
    parts = named(parts, "arguments")
    return function(dots=[(name, parts[name]) for name in value(parts)])


_SPREADING = ("rbind", "cbind", "c", "sum", "min", "max")
_SPREADING_WITH_OPTIONS = ("paste", "paste0", "order", "pmin", "pmax")
# These also take all of their values as one list, by this name.
_OF_A_LIST: dict[str, str | None] = {"grid.arrange": "grobs", "arrangeGrob": "grobs"}
_OF_A_LIST |= {"plot_grid": "plotlist", "ggarrange": "plotlist"}
_OF_A_LIST |= dict.fromkeys(("bind_rows", "bind_cols", "rbind.fill", "data.frame", "expand.grid"))
_OF_FRAMES = {"rbind": base.bind_rows, "cbind": base.bind_columns}
direct("base::split", "split")
direct("base::rle", "rle")
kinds.KEEPS_COMPLETE |= {"base.elements", "base.slices", "np.outer"}
