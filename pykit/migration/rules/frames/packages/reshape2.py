"""The package reshape2, and the same two functions in data.table and reshape."""

from __future__ import annotations

from pykit.migration.record.syntax import Call, Name, Syntax
from pykit.migration.rules.frames.grouping import group_sample
from pykit.migration.rules.shared.arguments import formula_terms
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.rules.shared.operands import widened
from pykit.migration.rules.shared.twins import twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, literal
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import value

twin(
    "reshape2::melt reshape::melt data.table::melt",
    "melt",
    "data id_vars measure_vars variable_name * value_name na_rm",
    applies=kinds.is_data_frame,
)
twin(
    "reshape2::melt",
    "melt_cells",
    "data varnames * value_name na_rm",
    applies=lambda x: kinds.is_matrix(x) or kinds.is_named_matrix(x) or kinds.is_table(x),
)
kinds.CLASSES_MADE |= dict.fromkeys(("melt", "melt_cells", "dcast"), ("data.frame",))


@rule("reshape2::dcast", "data.table::dcast")
def dcast(
    data: Code,
    formula: Syntax,
    fun_aggregate: Function | None = None,
    dots: SyntaxPairs = (),
    *,
    fill: Code | None = None,
    value_var: Code | None = None,
) -> Code | None:
    if not (kinds.is_data_frame(data) and isinstance(formula, Call) and formula.name == "~"):
        return None
    names = list(value(data))
    cell = literal(value_var) or ("value" if "value" in names else names[-1])
    sides = [
        [t.name if isinstance(t, Name) else "" for t in formula_terms(s)] for s in formula.operands
    ]
    used = {name for side in sides for name in side}
    if (
        len(sides) != 2
        or used - {*names, ".", "..."}
        or {"margins", "subset", "drop"} & dict(dots).keys()
    ):
        return None
    spread = {".": [], "...": [name for name in names if name not in {*used, cell}]}
    rows, columns = ([n for name in side for n in spread.get(name, [name])] for side in sides)
    function = fun_aggregate and fun_aggregate.taking(group_sample(data[[cell]]), dots=dots)
    # data.table puts NA first, and orders text by its code points.
    raw = "data.table" in (kinds.r_classes(data) or ())
    result = base.dcast(
        data, rows, columns, cell, function=function, fill=fill, raw_order=raw or None
    )
    return widened(result, data)


@rule("reshape::melt")
def melt_matrix(data: Code) -> Code | None:
    is_matrix = kinds.is_matrix(data) or (kinds.is_named_matrix(data) and not kinds.is_table(data))
    return base.melt_cells(data, ["X1", "X2"]) if is_matrix else None
