"""Matrices and linear algebra."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Call, Name, Syntax, word
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.rules.shared.operands import (
    is_cautious,
    is_numeric,
    is_plain,
    is_two_way,
    needs_exact_sums,
    needs_last_digit,
    whole,
)
from pykit.migration.rules.shared.twins import direct
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, as_list, is_literal, items, literal, node_of
from pykit.migration.translate.kinds import is_array, is_matrix
from pykit.migration.translate.names import base, np, py
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import translate, value


def _is_bare(x: Code | None) -> bool:
    """A matrix of numbers without names."""
    return x is not None and is_matrix(x) and is_numeric(x)


@rule("base::matrix")
def matrix(
    data: Code | None = None,
    nrow: Code | None = None,
    ncol: Code | None = None,
    byrow: Code | None = None,
    dimnames: Code | None = None,
) -> Code | None:
    data = np.nan if data is None else data
    if not is_plain(data) or kinds.is_data_frame(data):
        return None
    if dimnames is None and nrow is not None and ncol is not None and kinds.is_number(data):
        shape = whole(nrow), whole(ncol)
        return np.zeros(shape) if repr(data) == "0" else np.full(shape, data)
    if dimnames is None and (rows := _written_rows(data, nrow, ncol, byrow)):
        return np.array(rows)
    return base.matrix(as_list(data), nrow=nrow, ncol=ncol, byrow=byrow, dimnames=dimnames)


def _written_rows(data: Code, nrow: Any, ncol: Any, byrow: Any) -> list[list[Code]] | None:
    """A matrix whose numbers are all written out reads best row by row."""
    cells = items(data)
    if not (cells and is_numeric(data) and all(map(is_literal, (nrow, ncol, byrow)))):
        return None
    places = value(base.matrix(list(range(len(cells))), nrow=nrow, ncol=ncol, byrow=byrow))
    return (
        [[cells[at] for at in row] for row in places]
        if getattr(places, "size", 0) == len(cells)
        else None
    )


@rule("base::t")
def transpose(x: Code) -> Code | None:
    if is_matrix(x) or kinds.is_named_matrix(x):
        return x.T
    return base.t(x) if is_plain(x) else None


@rule("base::%*%")
def matmul(x: Code, y: Code) -> Code | None:
    if is_numeric(x) and is_numeric(y) and not (is_cautious() or needs_last_digit()):
        if (is_matrix(x) and is_matrix(y)) or (
            is_array(x) and is_array(y) and len(value(x)) == len(value(y))
        ):
            return x @ y
        if is_matrix(x) and is_array(y) and value(x).shape[1] == len(value(y)):
            return x @ y[:, None]
        if is_array(x) and is_matrix(y) and len(value(x)) == len(value(y)):
            return x[None, :] @ y
    if not (is_plain(x) and is_plain(y)):
        return None
    match node_of(x):
        case ast.Call(ast.Attribute(ast.Name("base"), "matmul"), earlier):
            return base.matmul(*map(Code, earlier), y)
    return base.matmul(x, y)


@rule("base::solve")
def solve(a: Code, b: Code | None = None) -> Code | None:
    if _is_bare(a) and (b is None or is_matrix(b) or is_array(b)):
        return np.linalg.inv(a) if b is None else np.linalg.solve(a, b)
    return base.solve(a, *([] if b is None else [b])) if is_plain(a) else None


@rule("base::diag")
def diag(x: Code | None = None, nrow: Code | None = None, ncol: Code | None = None) -> Code | None:
    if kinds.is_number(x) and nrow is None and ncol is None:
        return np.eye(whole(x))
    usable = x is None or is_plain(x)
    return base.diag(*([] if x is None else [x]), nrow=nrow, ncol=ncol) if usable else None


def _binding(function: Code) -> Callable[..., Code | None]:
    def translated(dots: SyntaxPairs) -> Code | None:
        values = [translate(item) for _, item in dots]
        if not all(
            is_plain(x) and not (kinds.is_data_frame(x) or kinds.is_list(x) or kinds.is_dict(x))
            for x in values
        ):
            return None
        # A vector that is given as a variable lends its name.
        names = [
            "" if is_two_way(x) else tag or (item.name if isinstance(item, Name) else "")
            for (tag, item), x in zip(dots, values, strict=True)
        ]
        if {"deparse.level", "stringsAsFactors"} & set(names):
            return None
        if all(names) and len(set(names)) == len(names) and "names" not in names:
            return function(**dict(zip(names, values, strict=True)))
        return function(*map(as_list, values), names=names if any(names) else None)

    return translated


def _along(method: str, axis: int, general: Code) -> Callable[..., Code | None]:
    def translated(x: Code, na_rm: Code | bool = False) -> Code | None:
        is_simple = is_numeric(x) and is_literal(na_rm) and not needs_exact_sums()
        if is_simple and is_matrix(x):
            return (
                getattr(np, f"nan{method}")(x, axis=axis)
                if na_rm
                else getattr(x, method)(axis=axis)
            )
        if is_simple and kinds.is_frame(x) and not kinds.is_table(x):
            return getattr(x, method)(axis=axis or None, skipna=None if na_rm else False)
        return general(x, na_rm=None if na_rm is False else na_rm) if is_plain(x) else None

    return translated


rule("base::cbind")(_binding(base.cbind))
rule("base::rbind")(_binding(base.rbind))
for _side, _axis in (("col", 0), ("row", 1)):
    for _method in ("sum", "mean"):
        _general = getattr(base, f"{_side}_{_method}s")
        for _package in ("base", "Matrix"):
            rule(f"{_package}::{_side}{_method.title()}s")(_along(_method, _axis, _general))


def _of_matrix(name: str, build: Callable[[Code], Code]) -> None:
    rule(name)(lambda x: build(x) if is_two_way(x) or not kinds.is_known(x) else None)


_of_matrix("base::det", np.linalg.det)
_of_matrix("base::row", lambda x: np.indices(x.shape)[0] + 1)
_of_matrix("base::col", lambda x: np.indices(x.shape)[1] + 1)
_of_matrix("base::chol2inv", lambda x: np.linalg.inv(np.asarray(base.crossprod(x))))
_of_matrix("MASS::ginv", lambda x: np.linalg.pinv(x, 1.4901161193847656e-08))


@rule("base::lower.tri")
def lower_triangle(x: Code, diag: Code | bool = False) -> Code | None:
    return np.tri(py.len(x), x.shape[1], 0 if diag else -1, py.bool) if is_two_way(x) else None


@rule("base::upper.tri")
def upper_triangle(x: Code, diag: Code | bool = False) -> Code | None:
    lower = lower_triangle(x, not diag)
    return None if lower is None else ~lower


@rule("base::norm")
def norm(x: Code, type: Code | str = "O") -> Code | None:
    order = {"O": 1, "1": 1, "I": np.inf, "F": "fro", "E": "fro", "2": 2}.get(literal(type).upper())
    if order is None or not is_numeric(x):
        return None
    return np.linalg.norm(x, order)


@rule("base::kronecker", "base::%x%")
def kronecker(X: Code, Y: Code) -> Code | None:
    return np.kron(np.asarray(X), np.asarray(Y)) if is_two_way(X) and is_two_way(Y) else None


@rule("base::backsolve")
def back_solve(r: Code, x: Code) -> Code | None:
    return np.linalg.solve(np.triu(r), np.asarray(x)) if is_two_way(r) else None


@rule("base::$", first=True)
def matrix_rank(x: Syntax, name: Syntax) -> Code | None:
    """Only the rank of ``qr``, whose other parts are in LINPACK's own form."""
    if not (
        isinstance(x, Call) and x.name == "qr" and len(x.arguments) == 1 and word(name) == "rank"
    ):
        return None
    return base.qr_rank(translate(x.operands[0]))


@rule("base::aperm")
def aperm(a: Code, perm: Code | None = None) -> Code | None:
    if perm is None and kinds.is_named_matrix(a):
        return a.T
    if getattr(value(a), "ndim", 0) < 2 or kinds.is_frame(a):
        return None
    return np.transpose(a, *([] if perm is None else [[at - 1 for at in literal(perm)]])).copy()


@rule("base::array")
def array(
    data: Code | None = None, dim: Code | None = None, dimnames: Code | None = None
) -> Code | None:
    found = base.array(
        np.nan if data is None else as_list(data), *([] if dim is None else [as_list(dim)])
    )
    if dimnames is None:
        return found
    return base.with_dimnames(found, dimnames) if getattr(value(found), "ndim", 0) > 1 else None


direct("base::diag<-", "with_diag")
direct("base::drop", "drop")
direct("base::crossprod", "crossprod", unnamed=2)
direct("base::tcrossprod", "tcrossprod", unnamed=2)
direct("base::chol", "chol")
direct("base::isSymmetric", "is_symmetric")
_MAKERS = ("t", "matmul", "solve", "diag", "cbind", "rbind", "crossprod", "tcrossprod", "outer")
kinds.CLASSES_MADE |= dict.fromkeys(
    (*_MAKERS, "apply", "simplify", "tapply", "cells", "isna", "compare", "cov2cor"), ()
)
kinds.KEEPS_COMPLETE |= {f"base.{name}" for name in (*_MAKERS, "matrix", "array")}
kinds.KEEPS_COMPLETE |= {"np.linalg.inv", "np.linalg.solve", "np.linalg.det"}
kinds.ALWAYS_COMPLETE |= {"np.eye", "np.tri", "np.indices"}
