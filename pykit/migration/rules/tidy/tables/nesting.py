"""Frames within frames, and lists of a table's groups."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Syntax, call
from pykit.migration.rules.shared.calls import SyntaxPairs, of_base
from pykit.migration.rules.tidy.chains import (
    columns_of,
    exported,
    grouped,
    groups_of,
    piped,
    written,
)
from pykit.migration.rules.tidy.functions import as_function
from pykit.migration.rules.tidy.mapping import as_loop
from pykit.migration.rules.tidy.selection import selection
from pykit.migration.rules.tidy.tables.rows import sorted_by
from pykit.migration.translate.code import Code
from pykit.migration.translate.names import base
from pykit.migration.translate.scope import translate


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


def _of_groups(name: str, finish: Callable[[Code], Any]) -> None:
    def translated(_data: Code, _f: Syntax) -> Any:
        keys = list(groups_of(_data).keys)
        parts = base.group_split(_data, keys, keep=False)
        return finish(translate(of_base("lapply", parts, as_function(_f)))) if keys else None

    exported(name)(translated)


_of_groups("group_map", lambda results: results)
_of_groups("group_walk", lambda results: as_loop(results, None))


exported("n_groups")(lambda x: groups_of(x).of(x).ngroups if groups_of(x).keys else None)
