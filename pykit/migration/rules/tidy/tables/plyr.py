"""plyr, which came before dplyr. It sorts text as R's locale does."""

from __future__ import annotations

from pykit.migration.record.syntax import Call, Name, Syntax, walk
from pykit.migration.rules.base.applying import as_callable
from pykit.migration.rules.shared.arguments import operand
from pykit.migration.rules.shared.calls import SyntaxPairs, of_base
from pykit.migration.rules.tidy.chains import (
    Groups,
    as_dict,
    called,
    columns_of,
    exported,
    inside,
    like,
    of_frame,
    piped,
    written,
)
from pykit.migration.rules.tidy.selection import new_name
from pykit.migration.rules.tidy.tables.summaries import summaries_of
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, code
from pykit.migration.translate.names import base, py


def _variables(syntax: Syntax) -> Code:
    """Columns named as ``.(a, b)``, as ``~ a + b`` or by strings."""
    if isinstance(syntax, Call) and syntax.name == ".":
        return code([new_name(one) for one in syntax.operands])
    if isinstance(syntax, Call) and syntax.name == "~":
        names = [part.name for part in walk(syntax) if isinstance(part, Name)]
        return code([name for name in names if name not in ("~", "+")])
    if not kinds.holds(found := operand(syntax), "T"):
        raise NoRule("its groups are not columns")
    return as_list(found)


@exported("ddply", "plyr")
def ddply(
    _data: Code, _variables_: Syntax, _fun: Syntax, dots: SyntaxPairs, *, _drop: Code | None = None
) -> Code:
    columns_of(_data)
    if called(Call(_fun, ())).partition("::")[2] in ("summarise", "summarize"):
        compute = of_frame(_data, lambda rows: summaries_of(rows, written(dots), Groups()))
    else:
        compute = as_callable(_fun, [code([_data])], dots, "group")
    result = piped(_data, base.ddply, _variables(_variables_), compute, drop=_drop)
    return kinds.of_classes(result, ("data.frame",))


@exported("count", "plyr")
def count(df: Code, vars_: Syntax | None = None) -> Code:
    if not kinds.is_data_frame(df):
        df = base.tibble({"x": df})
    keys = columns_of(df) if vars_ is None else _variables(vars_)
    result = piped(df, base.ddply, keys, of_frame(df, lambda rows: {"freq": py.len(rows)}))
    return kinds.of_classes(result, ("data.frame",))


@exported("arrange", "plyr")
def arrange(df: Code, *keys: Syntax) -> Code:
    columns_of(df)
    order = of_frame(df, lambda rows: inside(of_base("order", *keys), rows) - 1)
    return like(df.iloc[order].reset_index(drop=True), df)


@exported("rename", "plyr", "reshape")
def rename(x: Code, replace: Code) -> Code | None:
    return like(x.rename(columns=as_dict(replace)), x) if kinds.is_data_frame(x) else None


exported("revalue", "plyr")(lambda x, replace: base.map_values(x, as_dict(replace)))
exported("mapvalues", "plyr")(
    lambda x, from_, to, warn_missing=None: base.map_values(x, as_list(from_), as_list(to))
)
