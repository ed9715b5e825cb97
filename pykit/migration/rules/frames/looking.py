"""A look at some data: its ends, its structure and its summary."""

from __future__ import annotations

from typing import Any

from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, is_literal, literal
from pykit.migration.translate.names import base, py
from pykit.migration.translate.rule import Effect, rule


def _count(n: Any) -> Any:
    return n if kinds.is_whole(n) else py.int(n)


def _is_sliced(x: Code) -> bool:
    return kinds.is_vector(x) or kinds.is_matrix(x) or kinds.is_list(x)


@rule("utils::head", "Matrix::head")
def head(x: Code, n: Code | int = 6) -> Code | None:
    if not kinds.is_number(n):
        return None
    if kinds.is_frame(x) or kinds.is_series(x):
        return x.head(_count(n))
    if kinds.is_dict(x):
        return py.dict(py.list(x.items())[: _count(n)])
    return x[: _count(n)] if _is_sliced(x) else None


@rule("utils::tail", "Matrix::tail")
def tail(x: Code, n: Code | int = 6) -> Code | None:
    if not kinds.is_number(n):
        return None
    if kinds.is_frame(x) or kinds.is_series(x):
        return x.tail(_count(n))
    if not _is_sliced(x):
        return None
    if is_literal(n) and literal(n):
        return x[-1] if literal(n) == 1 and kinds.is_array(x) else x[-int(literal(n)) :]
    return x[::-1][: _count(n)][::-1]


@rule("utils::str")
def structure(
    object: Code,
    *,
    max_level: Code | None = None,
    give_attr: Code | None = None,
    vec_len: Code | None = None,
    list_len: Code | None = None,
    strict_width: Code | None = None,
) -> Effect:
    """The other arguments change only the layout."""
    return Effect(base.structure(object))


@rule("base::summary", "base::summary.data.frame", "Matrix::summary")
def summary(object: Code, *, maxsum: Code | None = None) -> Code | None:
    data = kinds.is_frame(object) or kinds.is_matrix(object) or kinds.is_vector(object)
    if (data or kinds.is_number(object)) and not kinds.is_table(object):
        return base.summary(object, maxsum=maxsum)
    return None
