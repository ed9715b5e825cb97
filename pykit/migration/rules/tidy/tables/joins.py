"""Joining and binding tables."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Call, Constant, Syntax, is_call
from pykit.migration.rules.shared.operands import is_numeric, is_plain
from pykit.migration.rules.tidy.chains import (
    TIBBLE,
    columns_of,
    exported,
    has_row_names,
    like,
    piped,
    unnumbered,
)
from pykit.migration.rules.tidy.selection import new_name
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, code, literal
from pykit.migration.translate.names import base, pd
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import translate, value


def _keys(x: Code, y: Code, by: Syntax | None) -> dict[str, str] | Code:
    """From the keys of `x` to those of `y`; or the code that names them, if it is computed."""
    if by is None or by == Constant(None, "NULL"):
        return {name: name for name in columns_of(x) if name in columns_of(y)}
    if isinstance(by, Call) and by.name == "join_by":
        pairs = [one.operands if is_call(one, "==") else [one, one] for one in by.operands]  # type: ignore[attr-defined]
        return {new_name(left): new_name(right) for left, right in pairs}
    given = by.arguments if isinstance(by, Call) and by.name == "c" else ((None, by),)
    if all(isinstance(item, Constant) for _, item in given):
        return {name or new_name(item): new_name(item) for name, item in given}
    if not kinds.holds(found := translate(by), "T"):
        raise NoRule("its keys are not names")
    return found


def _is_text(x: Code) -> bool:
    return value(x).dtype == "str"


def _merges(x: Code, y: Code, keys: dict[str, str]) -> bool:
    """Whether pandas takes these keys as R does, and keeps the types of the other columns."""
    alike = all(
        left == right and any(test(x[left]) and test(y[left]) for test in (is_numeric, _is_text))
        for left, right in keys.items()
    )
    return bool(keys) and alike and not any(kind.kind == "b" for kind in value(y).dtypes)


def _join(how: str) -> Callable[..., Code | None]:
    def translated(
        x: Code,
        y: Code,
        by: Syntax | None = None,
        copy: Code | None = None,
        suffix: Code | None = None,
        *,
        keep: Code | bool = False,
        multiple: Code | str = "all",
        relationship: Code | None = None,
    ) -> Code | None:
        shared = set(columns_of(x)) & set(columns_of(y))
        if keep or literal(multiple) != "all":
            return None
        rows, keys = unnumbered(x), _keys(x, y, by)
        on: Any = keys
        if isinstance(keys, dict) and list(keys) == list(keys.values()):
            on = next(iter(keys)) if len(keys) == 1 else list(keys)
        if how in ("left", "inner") and isinstance(keys, dict) and _merges(x, y, keys):
            endings = (
                (as_list(suffix) if suffix is not None else (".x", ".y"))
                if shared - set(keys)
                else None
            )
            return like(
                rows.merge(y, how=None if how == "inner" else how, on=on, suffixes=endings), x
            )
        return like(piped(rows, base.join, y, on, how=how, suffixes=as_list(suffix)), x)

    return translated


for _how in ("left", "right", "inner", "semi", "anti"):
    exported(f"{_how}_join")(_join(_how))
exported("full_join")(_join("outer"))


@exported("cross_join")
def cross_join(x: Code, y: Code) -> Code:
    columns_of(x), columns_of(y)
    return like(x.merge(y, how="cross", suffixes=(".x", ".y")), x)


def _like_first(result: Code, first: Code) -> Code:
    if kinds.is_data_frame(first):
        return like(result, first)
    return kinds.of_classes(result, TIBBLE if not kinds.is_list(first) else ("data.frame",))


def _stack_plainly(frames: list[Code]) -> bool:
    if not all(kinds.is_data_frame(one) and not has_row_names(one) for one in frames):
        return False
    names = dict.fromkeys(name for one in frames for name in columns_of(one))
    return all(
        any(
            all(test(one[n]) for one in frames if n in value(one))
            for test in (is_numeric, _is_text)
        )
        for n in names
    )


@rule("dplyr::bind_rows", "plyr::rbind.fill", "purrr::list_rbind")
def bind_rows(dots: list[tuple[str | None, Code]], *, _id: Code | None = None) -> Code | None:
    parts = [item for _, item in dots]
    if not parts or not all(map(is_plain, parts)):
        return None
    if _id is None and _stack_plainly(parts):
        return like(pd.concat(parts, ignore_index=True), parts[0])
    given = [dict(dots)] if all(name for name, _ in dots) else parts
    return _like_first(base.concat_rows(*given, id=_id), parts[0])


@rule("dplyr::bind_cols", "purrr::list_cbind")
def bind_cols(dots: list[tuple[str | None, Code]]) -> Code | None:
    if not dots or not all(is_plain(item) for _, item in dots):
        return None
    first, *others = [code({name: item} if name else item) for name, item in dots]
    if kinds.is_frame(first):
        return _like_first(piped(first, base.concat_columns, *others), first)
    return _like_first(base.concat_columns(first, *others), first)


def _of_sets(name: str, how: str | None) -> Callable[..., Code]:
    def translated(x: Code, y: Code) -> Code:
        if not kinds.is_data_frame(x):
            return getattr(base, name)(x, y)
        rows = piped(x, base.join, y, how=how) if how else base.concat_rows(x, y)
        return like(rows.drop_duplicates(ignore_index=None if has_row_names(x) else True), x)

    return translated


for _name, _kept in {"union": None, "intersect": "semi", "setdiff": "anti"}.items():
    exported(_name, "generics", "dplyr", "lubridate")(_of_sets(_name, _kept))
exported("setequal", "generics", "dplyr")(
    lambda x, y: None if kinds.is_frame(x) else base.setequal(x, y)
)
exported("union_all")(lambda x, y: bind_rows([(None, x), (None, y)]) if kinds.is_frame(x) else None)
