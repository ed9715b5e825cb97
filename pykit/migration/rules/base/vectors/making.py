"""Making vectors, lists and factors."""

from __future__ import annotations

import ast
import math
from typing import Any

from pykit.migration.rules.base.parts.naming import length
from pykit.migration.rules.shared.operands import is_cautious, is_plain, may_be_one_number, whole
from pykit.migration.rules.shared.twins import direct
from pykit.migration.translate import kinds
from pykit.migration.translate.bounds import bounds
from pykit.migration.translate.code import (
    NONE,
    Code,
    NoRule,
    as_list,
    code,
    is_literal,
    literal,
    node_of,
    plus,
    starred,
)
from pykit.migration.translate.kinds import holds, is_complete, is_scalar
from pykit.migration.translate.names import base, np, pd, py
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import kept, value

Dots = list[tuple[str | None, Code]]


def _are_alike(values: list[Code]) -> bool:
    """Single values that NumPy joins as R does, whatever the data."""
    if not all(map(is_scalar, values)):
        return False
    sure = all(map(is_complete, values))
    return any(all(holds(x, s) for x in values) for s in ("iuf", *(("T", "b") if sure else ())))


@rule("base::c")
def combine(dots: Dots) -> Code | None:
    tags, values = [tag for tag, _ in dots], [item for _, item in dots]
    if not all(map(is_plain, values)) or {"recursive", "use.names"} & set(tags):
        return None
    if not dots:
        return NONE
    if len(dots) == 1 and not tags[0] and (is_scalar(values[0]) or kinds.is_array(values[0])):
        return values[0]
    if _are_alike(values) and not any(map(_has_lost_its_name, values)):
        if not any(tags):
            return np.array(values)
        if all(tags) and len(set(tags)) == len(tags):
            return pd.Series(dict(dots))
    pieces = [(tag, with_its_name(item)) for tag, item in dots]
    pieces = [(tag, base.as_list(x) if kinds.is_data_frame(x) else x) for tag, x in pieces]
    if _may_lose_its_text(values):
        pieces = [(tag, base.as_text(x) if _is_one_truth(x) else x) for tag, x in pieces]
    unnamed = [x for tag, x in pieces if not tag]
    if any(tags[: len(unnamed)]) or len(set(filter(None, tags))) < len(dots) - len(unnamed):
        return base.c(*(base.c(**{tag: x}) if tag else x for tag, x in pieces))
    return base.c(*unnamed, **{tag: x for tag, x in pieces if tag})


def _may_lose_its_text(values: list[Code]) -> bool:
    """A missing word is a NaN, beside which a logical would turn into a number."""
    words = [x for x in values if kinds.holds(x, "T")]
    has_list = any(kinds.is_list(x) or kinds.is_dict(x) or kinds.is_frame(x) for x in values)
    return bool(words) and not has_list and all(is_scalar(x) and not is_complete(x) for x in words)


def _is_one_truth(x: Code) -> bool:
    return is_scalar(x) and kinds.holds(x, "b")


def _has_lost_its_name(x: Code) -> bool:
    return with_its_name(x) is not x


def with_its_name(x: Code) -> Code:
    """One element of a named vector is a bare number in a port, but ``c`` keeps its name."""
    match node_of(x):
        case ast.Subscript(ast.Attribute(vector, "iloc"), at) | ast.Subscript(
            vector, ast.Constant(str()) as at
        ):
            if kinds.is_named(Code(vector)) and is_scalar(x) and value(Code(vector)).name is None:
                return Code(node_of(x).value)[[Code(at)]]  # type: ignore[attr-defined]
        case ast.Call(
            ast.Attribute(ast.Name("base"), "quantile") as function, [data, share], options
        ):
            if is_scalar(x):
                return Code(ast.Call(function, [data, ast.List([share], ast.Load())], options))
    return x


@rule("base::list", opaque=True)
def make_list(dots: Dots) -> Any:
    tags, values = [tag for tag, _ in dots], [kept(item) for _, item in dots]
    if not any(tags):
        return values
    if not all(tags) or len(set(tags)) < len(tags):
        raise NoRule("a list whose parts do not each have a name of their own has no counterpart")
    return dict(zip(tags, values, strict=True))


def counts_up(from_: Code, to: Code) -> bool:
    """Whether ``from:to`` is a rising run of whole numbers on any data."""
    ends_are_whole = all(kinds.is_whole(x) and is_complete(x) for x in (from_, to))
    is_trusted = not is_cautious() or (is_literal(from_) and is_literal(to))
    return ends_are_whole and bounds(from_)[1] <= bounds(to)[0] and is_trusted


@rule("base:::")
def colon(from_: Code, to: Code) -> Code | None:
    if kinds.is_factor(from_) or not (is_plain(from_) and is_plain(to)):
        return None
    is_fixed = counts_up(from_, to) and bounds(to)[1] < math.inf
    return np.arange(from_, plus(to, 1)) if is_fixed else base.seq(from_, to)


@rule("base::seq", "base::seq.int", "base::seq.default")
def seq(
    from_: Code | None = None,
    to: Code | None = None,
    by: Code | None = None,
    length_out: Code | None = None,
    along_with: Code | None = None,
) -> Code | None:
    if any(holds(x, "MmT") or not is_plain(x) for x in (from_, to, by)):
        return None
    if along_with is not None:
        length_out = length(along_with)
    if from_ is not None and all(x is None for x in (to, by, length_out)):
        if not kinds.is_known(from_):
            return None
        if may_be_one_number(from_):
            return base.seq_of(from_)
        return colon(code(1), from_) if kinds.is_number(from_) else seq_along(from_)
    if from_ is not None and to is not None and kinds.is_number(from_) and kinds.is_number(to):
        if by is None and length_out is None:
            return colon(from_, to)
        if by is None and is_literal(length_out):
            return np.linspace(from_, to, math.ceil(literal(length_out)))
    if from_ is None or to is None:
        return base.seq(*([] if from_ is None else [from_]), to=to, by=by, length_out=length_out)
    return base.seq(from_, to, by=by, length_out=length_out)


@rule("base::seq_len")
def seq_len(length_out: Code) -> Code:
    return np.arange(1, plus(whole(length_out), 1))


@rule("base::seq_along")
def seq_along(along_with: Code) -> Code | None:
    size = length(along_with)
    return None if size is None else np.arange(1, plus(size, 1))


@rule("base::rep", "base::rep.int")
def rep(
    x: Code, times: Code | None = None, length_out: Code | None = None, each: Code | None = None
) -> Code | None:
    if not is_plain(x) or kinds.is_frame(x) or kinds.is_dict(x):
        return None
    simple = holds(x, "iuf") or (holds(x, "Tb") and is_complete(x))
    if simple and length_out is None and not is_cautious():
        if each is None and kinds.is_number(times):
            if is_scalar(x) and is_literal(x) and kinds.is_whole(x) and literal(x) in (0, 1):
                return (np.ones if literal(x) else np.zeros)(whole(times))
            if is_scalar(x):
                return np.full(whole(times), x)
            if kinds.is_array(x):
                return np.tile(as_list(x), whole(times))
        if times is None and kinds.is_number(each) and kinds.is_array(x):
            return np.repeat(as_list(x), whole(each))
    leading = [] if times is None else [as_list(times)]
    return base.rep(x, *leading, length_out=length_out, each=each)


@rule("base::rep_len")
def rep_len(x: Code, length_out: Code) -> Code | None:
    return rep(x, length_out=length_out)


@rule("base::vector")
def vector(mode: Code | str = "logical", length: Code | int = 0) -> Code | None:
    size = whole(length)
    return {
        "numeric": np.zeros(size),
        "double": np.zeros(size),
        "integer": np.zeros(size, py.int),
        "logical": np.zeros(size, py.bool),
        "character": np.full(size, "", py.object),
        "list": code([]) if repr(size) == "0" else code([None]) * size,
    }.get(literal(mode))


def _blank(mode: str) -> Any:
    return lambda length=0: vector(mode, length)


for _mode in ("numeric", "double", "integer", "logical", "character"):
    rule(f"base::{_mode}")(_blank(_mode))


@rule("base::factor")
def factor(
    x: Code,
    levels: Code | None = None,
    labels: Code | None = None,
    exclude: Code | None = None,
    ordered: Code | bool | None = None,
) -> Code | None:
    if not is_plain(x) or kinds.is_frame(x) or (exclude is not None and kinds.is_null(exclude)):
        return None
    options = {"levels": levels, "labels": labels, "exclude": exclude}
    return base.factor(x, **{k: as_list(v) for k, v in options.items()}, ordered=ordered)


@rule("base::ordered")
def ordered(x: Code, levels: Code | None = None, labels: Code | None = None) -> Code | None:
    return factor(x, levels, labels, ordered=True)


@rule("base::as.ordered")
def as_ordered(x: Code) -> Code | None:
    return x if kinds.is_factor(x) and value(x).dtype.ordered else factor(x, ordered=True)


@rule("base::interaction")
def interaction(*factors: Code, drop: Code | None = None, sep: Code | None = None) -> Code | None:
    if len(factors) == 1 and (kinds.is_list(factors[0]) or kinds.is_frame(factors[0])):
        factors = (starred(base.elements(factors[0])),)
    return base.interaction(*factors, drop=drop, sep=sep)


@rule("utils::modifyList")
def modify_list(x: Code, val: Code) -> Code | None:
    if not (kinds.is_dict(x) and kinds.is_dict(val)):
        return None
    parts = [Code(part) for part in getattr(node_of(val), "values", ())]
    is_flat = parts and all(is_literal(part) and is_scalar(part) for part in parts)
    return x | val if is_flat else base.modify_list(x, val)


direct("base::as.factor", "as_factor")
direct("stats::relevel", "relevel")
direct("base::droplevels", "droplevels")
direct("base::gl", "gl")
direct("base::tabulate", "tabulate")
direct("base::rev", "rev")
direct("base::append", "append")
direct("base::unlist", "unlist")
kinds.KEEPS_COMPLETE |= {f"np.{name}" for name in ("full", "tile", "repeat", "linspace")}
kinds.KEEPS_COMPLETE |= {"base.c", "base.rep", "base.rev", "pd.Series"}
kinds.ALWAYS_COMPLETE |= {"base.seq", "base.seq_of", "base.span", "int"}
