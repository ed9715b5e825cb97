"""Making tibbles, and moving row names to and from a column."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Call, Syntax
from pykit.migration.rules.frames.columns import held
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.rules.shared.operands import is_plain
from pykit.migration.rules.tidy.chains import (
    Groups,
    columns_of,
    exported,
    grouped,
    like,
    mentioned,
    piped,
    without_row_names,
    written,
)
from pykit.migration.rules.tidy.selection import new_name
from pykit.migration.rules.tidy.tables.columns import assigned
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, items
from pykit.migration.translate.names import base, pd
from pykit.migration.translate.quoting import spelling
from pykit.migration.translate.scope import translate, value

_HOMES = ("tibble", "dplyr", "tidyr")


def _made_of(parts: list[tuple[str, Code]]) -> Code:
    sizes = {None if (found := items(item)) is None else len(found) for _, item in parts}
    if len(sizes) == 1 and None not in sizes and not any(kinds.is_list(v) for _, v in parts):
        return pd.DataFrame({name: as_list(item) for name, item in parts})
    blocks: list[Any] = []
    for name, item in parts:
        if not name:
            blocks.append(item)
        elif blocks and isinstance(blocks[-1], dict):
            blocks[-1][name] = item
        else:
            blocks.append({name: item})
    return base.tibble(*blocks)


@exported("tibble data_frame", *_HOMES)
def tibble(dots: SyntaxPairs) -> Code:
    """Columns that read earlier ones are assigned to a frame of those."""
    dots = written(dots)
    names: list[str] = []
    parts: list[tuple[str, Code]] = []
    for name, item in dots:
        if mentioned(item, names) or (name or "").startswith("."):
            break
        found = translate(item)
        if not is_plain(found) or (name and kinds.is_frame(found)):
            raise NoRule("a column is not a vector")
        parts.append(("" if kinds.is_frame(found) else name or spelling(item), found))
        names += columns_of(found) if kinds.is_frame(found) else [parts[-1][0]]
    if any((name or "").startswith(".") for name, _ in dots):
        raise NoRule("its rule does not take such options")
    return assigned(grouped(_made_of(parts), ()), dots[len(parts) :], Groups()).result


@exported("tribble", *_HOMES)
def tribble(*cells: Syntax) -> Code | None:
    given = [item for _, item in written([(None, cell) for cell in cells])]
    names = [
        new_name(one.operands[0]) for one in given if isinstance(one, Call) and one.name == "~"
    ]
    values = [translate(one) for one in given[len(names) :]]
    if not names or not values or not all(map(kinds.is_scalar, values)):
        return None
    rows = [tuple(values[at : at + len(names)]) for at in range(0, len(values), len(names))]
    return grouped(pd.DataFrame(rows, columns=names), ())


@exported("as_tibble as.tibble as_data_frame tbl_df", *_HOMES)
def as_tibble(x: Code, *, rownames: Code | None = None) -> Code | None:
    if kinds.is_table(x):
        return grouped(base.table_rows(x, name="n", strings_as_factors=False), ())
    if kinds.is_frame(x) or kinds.is_matrix(x):
        frame = x if kinds.is_data_frame(x) else base.as_frame(x)
        if rownames is None:
            return grouped(without_row_names(frame), ())
        named = kinds.is_string(rownames)
        return grouped(piped(frame, base.rownames_to_column, rownames), ()) if named else None
    if rownames is None and (kinds.is_dict(x) or kinds.is_vector(x)):
        return grouped(base.tibble(x if kinds.is_dict(x) else {"value": x}), ())
    return None


@exported("rownames_to_column", "tibble")
def rownames_to_column(_data: Code, var: Code | str = "rowname") -> Code:
    columns_of(_data)
    return like(piped(_data, base.rownames_to_column, var), _data)


@exported("add_rownames")
def add_rownames(df: Code, var: Code | str = "rowname") -> Code:
    return grouped(rownames_to_column(df, var), ())


@exported("rowid_to_column", "tibble")
def rowid_to_column(_data: Code, var: Code | str = "rowid") -> Code:
    columns_of(_data)
    return like(piped(_data, base.rowid_to_column, var), _data)


@exported("column_to_rownames", "tibble")
def column_to_rownames(_data: Code, var: Code | str = "rowname") -> Code:
    columns_of(_data)
    if value(_data[var]).dtype == "str":
        result = _data.set_index(var).rename_axis(None)
    else:
        result = piped(_data, base.with_row_names, var)
    return kinds.of_classes(result, ("data.frame",))


@exported("remove_rownames", "tibble")
def remove_rownames(_data: Code) -> Code:
    columns_of(_data)
    return like(_data.reset_index(drop=True), _data)


@exported("add_row add_case", *_HOMES)
def add_row(_data: Code, **cells: Code) -> Code | None:
    if not cells or set(cells) - set(columns_of(_data)):
        return None
    return like(piped(_data, base.concat_rows, base.tibble(cells)), _data)


@exported("enframe", "tibble")
def enframe(x: Code, name: Code | None = None, value_: Code | None = None) -> Code | None:
    return grouped(base.enframe(x, name=name, value=value_), ()) if kinds.is_vector(x) else None


@exported("clean_names", "janitor")
def clean_names(dat: Code) -> Code:
    columns_of(dat)
    return like(piped(dat, base.clean_names), dat)


@exported("deframe", "tibble")
def deframe(x: Code) -> Code | None:
    if len(columns_of(x)) != 2:
        return None
    x = held(x)
    return base.with_names(x.iloc[:, 1], x.iloc[:, 0])
