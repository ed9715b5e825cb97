"""Making frames, and turning them into other things."""

from __future__ import annotations

from typing import Any

from pykit.base.frames.columns import make_names
from pykit.migration.record.syntax import Syntax, is_call
from pykit.migration.rules.shared.arguments import looked_at, operand, unless
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.rules.shared.twins import twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, items
from pykit.migration.translate.names import base, pd
from pykit.migration.translate.quoting import spelling
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import value


def parts_of(dots: SyntaxPairs) -> list[Any]:
    """Arguments for `base.data_frame`: tables as they are, and each run of columns as a dict."""
    parts: list[Any] = []
    for name, syntax in dots:
        item = operand(syntax.operands[0] if is_call(syntax, "I") else syntax)  # type: ignore[attr-defined]
        if kinds.is_list(item) or not (name or kinds.is_known(item)):
            raise NoRule("the columns that an argument gives are not known")
        if kinds.is_table(item):
            item = base.table_rows(item)
        is_column = kinds.is_matrix(item) and value(item).shape[1] == 1
        if (
            not name
            and not is_column
            and (kinds.is_frame(item) or kinds.is_matrix(item) or kinds.is_dict(item))
        ):
            parts.append(item)
            continue
        name = name or spelling(syntax)
        if not parts or not isinstance(parts[-1], dict) or name in parts[-1]:
            parts.append({})
        parts[-1][name] = as_list(item)
    return parts


def _is_simple(columns: dict[str, Code]) -> bool:
    """Whether pandas makes R's frame of them: there is nothing to align, repeat or rename."""
    vectors = [item for item in columns.values() if not kinds.is_scalar(item)]
    bare = all(kinds.is_array(item) or items(item) is not None for item in vectors)
    return (
        bare
        and list(make_names(list(columns))) == list(columns)
        and kinds.is_frame(pd.DataFrame(columns))
        and object not in list(value(pd.DataFrame(columns)).dtypes)
    )


@rule("base::data.frame")
def data_frame(
    dots: SyntaxPairs,
    *,
    row_names: Code | None = None,
    check_names: Code | None = None,
    stringsAsFactors: Code | None = None,
) -> Code:
    parts = parts_of(dots)
    options = {
        "row_names": as_list(row_names),
        "check_names": unless(check_names, True),
        "strings_as_factors": unless(stringsAsFactors, False),
    }
    if (
        len(dots) == 1
        and not dots[0][0]
        and kinds.is_table(looked_at(dots[0][1]))
        and all(item is None for item in options.values())
    ):
        return parts[0]
    simple = len(parts) == 1 and isinstance(parts[0], dict) and _is_simple(parts[0])
    if (simple or not parts) and all(item is None for item in options.values()):
        return pd.DataFrame(*parts)
    return base.data_frame(*parts, **options)


@rule("base::as.data.frame.table")
def table_rows(
    x: Code, *, stringsAsFactors: Code | None = None, responseName: Code | None = None
) -> Code | None:
    if not (kinds.is_table(x) or _has_named_sides(x)):
        return None
    return base.table_rows(x, name=responseName, strings_as_factors=unless(stringsAsFactors, True))


def _has_named_sides(x: Code) -> bool:
    is_matrix = kinds.is_frame(x) and not kinds.is_data_frame(x)
    return is_matrix and all(axis.dtype.kind != "i" for axis in value(x).axes)


@rule("base::as.data.frame")
def as_data_frame(
    x: Syntax, *, stringsAsFactors: Code | None = None, responseName: Code | None = None
) -> Code | None:
    item = operand(x)
    if kinds.is_table(item):
        return table_rows(item, stringsAsFactors=stringsAsFactors, responseName=responseName)
    factors = unless(stringsAsFactors, False)
    if kinds.is_data_frame(item):
        return item if kinds.r_classes(item) == ("data.frame",) else base.as_frame(item)
    if (
        kinds.is_frame(item)
        or kinds.is_matrix(item)
        or kinds.is_dict(item)
        or not kinds.is_known(item)
    ):
        return base.as_frame(item, strings_as_factors=factors)
    if kinds.is_vector(item) or kinds.is_scalar(item):
        return base.bind_columns({spelling(x): item}, strings_as_factors=factors)
    return None


def _is_plain_data(x: Code) -> bool:
    return kinds.is_frame(x) or kinds.is_matrix(x) or kinds.is_vector(x)


twin(
    "base::as.data.frame.matrix",
    "as_frame",
    "x * stringsAsFactors:strings_as_factors",
    applies=_is_plain_data,
)
twin("base::data.matrix", "data_matrix", "frame", applies=kinds.is_frame)
twin("base::make.names", "make_names", "names unique")
twin("base::make.unique", "make_unique", "names sep")


@rule("base::as.matrix", "Matrix::as.matrix")
def as_matrix(x: Code, *sizes: Syntax, **idle: Syntax) -> Code | None:
    """R passes over the arguments that scripts give it, such as `ncol`."""
    if any("rownames.force".startswith(name) or name == "rownames" for name in idle):
        return None
    if sizes and (kinds.is_frame(x) or not kinds.is_known(x)):  # the first is rownames.force
        return None
    if kinds.is_matrix(x) or kinds.is_named_matrix(x):
        return x
    return (
        base.as_matrix(x)
        if _is_plain_data(x) or kinds.is_scalar(x) or not kinds.is_known(x)
        else None
    )


@rule("base::expand.grid")
def expand_grid(
    dots: list[tuple[str | None, Code]],
    *,
    stringsAsFactors: Code | None = None,
    KEEP_OUT_ATTRS: Code | None = None,
) -> Code | None:
    given: Any = {name or f"Var{at + 1}": as_list(item) for at, (name, item) in enumerate(dots)}
    if len(dots) == 1 and kinds.is_dict(dots[0][1]):
        given = dots[0][1]
    elif not all(kinds.is_vector(item) or kinds.is_scalar(item) for _, item in dots):
        return None
    return base.expand_grid(given, strings_as_factors=unless(stringsAsFactors, True))
