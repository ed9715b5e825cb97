"""Names, levels and sizes, and their replacement."""

from __future__ import annotations

import ast

from pykit.migration.rules.shared.operands import is_plain, is_two_way, whole
from pykit.migration.rules.shared.twins import direct
from pykit.migration.translate import kinds, scope
from pykit.migration.translate.code import (
    NONE,
    Code,
    NoRule,
    as_list,
    is_literal,
    is_variable,
    node_of,
    plus,
    store,
)
from pykit.migration.translate.names import base, np, py
from pykit.migration.translate.rule import Effect, rule


@rule("base::length")
def length(x: Code) -> Code | None:
    if kinds.is_vector(x) or kinds.is_list(x) or kinds.is_bare_dict(x):
        return py.len(x)
    if is_two_way(x):
        return x.shape[1] if kinds.is_data_frame(x) else x.size
    return base.length(x) if is_plain(x) else None


@rule("base::length<-")
def set_length(x: Code, value: Code) -> Code | None:
    return base.take(x, np.arange(1, plus(whole(value), 1))) if kinds.is_vector(x) else None


@rule("base::lengths")
def lengths(x: Code) -> Code | None:
    return base.lengths(x) if is_plain(x) else None


@rule("base::nrow")
def nrow(x: Code) -> Code | None:
    return py.len(x) if is_two_way(x) else base.nrow(x) if is_plain(x) else None


@rule("base::ncol")
def ncol(x: Code) -> Code | None:
    return x.shape[1] if is_two_way(x) else base.ncol(x) if is_plain(x) else None


@rule("base::NROW")
def rows_or_length(x: Code) -> Code | None:
    return py.len(x) if is_two_way(x) else length(x) if kinds.is_known(x) else None


@rule("base::NCOL")
def columns_or_one(x: Code) -> Code | int | None:
    return x.shape[1] if is_two_way(x) else 1 if kinds.is_vector(x) else None


@rule("base::dim")
def dim(x: Code) -> Code | None:
    if kinds.is_table(x) and kinds.is_series(x):
        return np.array(x.index.levshape) if scope.value(x).index.nlevels > 1 else py.len(x)
    return np.array(x.shape) if is_two_way(x) else base.dim(x) if is_plain(x) else None


@rule("base::names")
def names(x: Code) -> Code | None:
    if kinds.is_scalar(x):
        return _name_of_one(x)
    if kinds.is_named_matrix(x):
        return NONE
    return base.names(x) if is_plain(x) else None


def _name_of_one(x: Code) -> Code:
    match node_of(x):
        case ast.Subscript(ast.Attribute(vector, "iloc"), at) if kinds.is_named(Code(vector)):
            return Code(vector).index[Code(at)]
    raise NoRule("a single value has no name in Python")


@rule("base::rownames", "base::row.names")
def rownames(x: Code) -> Code | None:
    if kinds.is_table(x) and kinds.is_series(x):
        return base.names(x)
    if kinds.is_named_matrix(x):
        return base.element(base.dimnames(x), 1)
    return base.rownames(x) if is_plain(x) else None


@rule("base::dimnames")
def dimnames(x: Code) -> Code | list[Code] | None:
    if kinds.is_data_frame(x):
        return [base.rownames(x), base.colnames(x)]
    if kinds.is_series(x) and not kinds.is_table(x):
        return None
    return base.dimnames(x) if is_plain(x) else None


def _renamed(x: Code, value: Code, general: Code) -> Code | Effect:
    """pandas has its own words for renaming all of a frame's columns, and one by its old name."""
    if not kinds.is_frame(x) or kinds.is_table(x):
        return general(x, as_list(value))
    match node_of(value):
        case ast.Call(
            ast.Attribute(ast.Name("base"), "replaced"),
            [
                own,
                ast.Compare(tested, [ast.Eq()], [ast.Constant(str() as old)]),
                ast.Constant(str() as new),
            ],
        ) if {ast.unparse(own), ast.unparse(tested)} <= {
            repr(base.names(x)),
            repr(base.colnames(x)),
        }:
            return x.rename(columns={old: new})
    is_written = is_literal(value) and kinds.is_array(value) and kinds.holds(value, "T")
    if is_written and is_variable(x) and len(scope.value(value)) == scope.value(x).shape[1]:
        return Effect(store(x.columns, as_list(value)))
    return general(x, as_list(value))


@rule("base::names<-")
def set_names(x: Code, value: Code) -> Code | Effect | None:
    if kinds.is_named_matrix(x) or kinds.is_matrix(x) or not is_plain(x):
        return None
    return _renamed(x, value, base.with_names)


@rule("stats::setNames")
def with_names(object: Code | None = None, nm: Code | None = None) -> Code | None:
    x = nm if object is None else object
    return base.with_names(x, as_list(nm)) if nm is not None and is_plain(x) else None


@rule("base::colnames<-")
def set_colnames(x: Code, value: Code) -> Code | Effect | None:
    return _renamed(x, value, base.with_colnames) if is_plain(x) else None


@rule("base::rownames<-", "base::row.names<-")
def set_rownames(x: Code, value: Code) -> Code | None:
    if kinds.is_data_frame(x) and kinds.is_null(value):
        return x.reset_index(drop=True)
    if kinds.is_table(x) and kinds.is_series(x):
        return base.with_names(x, as_list(value))
    return base.with_rownames(x, as_list(value)) if is_plain(x) else None


@rule("base::dim<-")
def set_dim(x: Code, value: Code) -> Code | None:
    if kinds.is_data_frame(x) or not is_plain(x):
        return None
    return base.as_vector(x) if kinds.is_null(value) else base.array(x, as_list(value))


@rule("base::levels<-")
def set_levels(x: Code, value: Code) -> Code | None:
    return (
        base.with_levels(x, as_list(value)) if kinds.is_factor(x) or not kinds.is_known(x) else None
    )


@rule("base::unname")
def unname(obj: Code) -> Code | None:
    if kinds.is_scalar(obj):
        return obj
    return base.unname(obj) if is_plain(obj) and not kinds.is_data_frame(obj) else None


direct("base::colnames", "colnames")
direct("base::dimnames<-", "with_dimnames")
direct("base::levels", "levels")
direct("base::nlevels", "nlevels")
kinds.ALWAYS_COMPLETE |= {f"base.{name}" for name in ("length", "lengths", "nrow", "ncol", "dim")}
kinds.ALWAYS_COMPLETE |= {"base.nlevels", "base.levels"}
