"""Binding and merging frames."""

from __future__ import annotations

from pykit.migration.rules.frames.making import parts_of
from pykit.migration.rules.shared.arguments import looked_at, unless
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, as_list
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import rule

HOW = {(False, False): None, (True, False): "left", (False, True): "right", (True, True): "outer"}


@rule("base::cbind.data.frame")
def columns_as_frame(dots: SyntaxPairs, *, stringsAsFactors: Code | None = None) -> Code:
    return base.bind_columns(*parts_of(dots), strings_as_factors=unless(stringsAsFactors, False))


@rule("base::cbind", first=True)
def bind_columns(dots: SyntaxPairs, *, stringsAsFactors: Code | None = None) -> Code | None:
    with_frame = any(kinds.is_data_frame(looked_at(item)) for _, item in dots)
    return columns_as_frame(dots, stringsAsFactors=stringsAsFactors) if with_frame else None


@rule("base::rbind", first=True)
def bind_rows(
    dots: list[tuple[str | None, Code]], *, stringsAsFactors: Code | bool = False
) -> Code | None:
    named = {name: item for name, item in dots if name}
    unnamed = [item for name, item in dots[: len(dots) - len(named)] if not name]
    if stringsAsFactors or len(named) + len(unnamed) < len(dots):
        return None
    with_frame = any(kinds.is_data_frame(item) for _, item in dots)
    return base.bind_rows(*unnamed, **named) if with_frame else None


@rule("base::rbind.data.frame")
def rows_as_frame(*parts: Code) -> Code:
    return base.bind_rows(*parts)


@rule("base::merge", "sp::merge")
def merge(
    x: Code,
    y: Code,
    by: Code | None = None,
    by_x: Code | None = None,
    by_y: Code | None = None,
    all: Code | bool = False,
    all_x: Code | None = None,
    all_y: Code | None = None,
    sort: Code | None = None,
    suffixes: Code | None = None,
) -> Code | None:
    x, y = (base.table_rows(side) if kinds.is_table(side) else side for side in (x, y))
    plain = {"data.frame", "tbl", "tbl_df", "spec_tbl_df", "grouped_df"}
    if not (kinds.is_data_frame(x) and kinds.is_frame(y)) or set(kinds.r_classes(x) or ()) - plain:
        return None
    left, right = (bool(all if side is None else side) for side in (all_x, all_y))
    return base.merge(
        x,
        y,
        by=as_list(by),
        by_x=as_list(by_x),
        by_y=as_list(by_y),
        how=HOW[left, right],
        sort=unless(sort, True),
        suffixes=as_list(suffixes),
    )
