"""Frames within frames, and lists of a table's groups."""

from __future__ import annotations

from pykit.migration.record.syntax import Syntax, call
from pykit.migration.rules.tidy.chains import (
    SyntaxPairs,
    columns_of,
    exported,
    grouped,
    groups_of,
    piped,
    written,
)
from pykit.migration.rules.tidy.selection import selection
from pykit.migration.rules.tidy.tables.rows import sorted_by
from pykit.migration.translate.code import Code
from pykit.migration.translate.names import base


@exported("nest", "tidyr")
def nest(_data: Code, dots: SyntaxPairs, *, _by: Syntax | None = None) -> Code | None:
    keys, given = groups_of(_data).keys, written(dots)
    if len(given) > 1 or (given and _by):
        return None
    name, chosen = given[0] if given else (None, _by and call("-", _by))
    columns = base.all_but(*keys) if chosen is None else selection(_data, chosen).choice
    result = piped(_data, base.nest, columns, name=None if name == "data" else name)
    return grouped(result, keys)


@exported("unnest", "tidyr")
def unnest(data: Code, cols: Syntax) -> Code | None:
    chosen = selection(data, cols)
    if len(chosen.names) != 1:
        return None
    return grouped(piped(data, base.unnest, chosen.choice), groups_of(data).keys)


@exported("group_split")
def group_split(_tbl: Code, dots: SyntaxPairs) -> Code:
    columns_of(_tbl)
    keys = list(groups_of(_tbl).keys) or selection(_tbl, dots).settled
    return piped(_tbl, base.group_split, keys)


@exported("group_keys")
def group_keys(_tbl: Code) -> Code | None:
    if not (keys := list(groups_of(_tbl).keys)):
        return None
    return grouped(sorted_by(_tbl[keys].drop_duplicates(), keys, [True]), ())
