"""``reshape``."""

from __future__ import annotations

from pykit.migration.record.syntax import Call, Syntax
from pykit.migration.rules.shared.arguments import chosen, operand
from pykit.migration.rules.shared.operands import widened
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import rule

kinds.CLASSES_MADE |= dict.fromkeys(("reshape_long", "reshape_wide"), ("data.frame",))


@rule("stats::reshape")
def reshape(
    data: Code,
    varying: Syntax | None = None,
    v_names: Code | None = None,
    *,
    direction: Code,
    timevar: Code | None = None,
    idvar: Code | None = None,
    times: Code | None = None,
    time: Code | None = None,
    drop: Code | None = None,
    sep: Code | None = None,
) -> Code | None:
    """`time` is short for `times` once `timevar` is given."""
    if not kinds.is_data_frame(data) or kinds.r_classes(data) != ("data.frame",):
        return None
    if time is not None and timevar is None:
        return None
    times, names = time if times is None else times, as_list(v_names)
    options = {"timevar": timevar, "idvar": as_list(idvar), "drop": as_list(drop), "sep": sep}
    if chosen(direction, ("wide", "long")) == "wide":
        if varying is not None or times is not None:
            return None
        return widened(base.reshape_wide(data, names=names, **options), data)
    if varying is None or not (idvar is None or kinds.is_string(idvar)):
        return None
    if isinstance(varying, Call) and varying.name == "list" and v_names is not None:
        sets = [as_list(operand(one)) for one in varying.operands]
    elif not kinds.is_vector(columns := operand(varying)):
        raise NoRule("its rule needs a vector of varying columns, or a list of them with v.names")
    elif v_names is None:
        return None if times is not None else base.reshape_long(data, as_list(columns), **options)
    elif kinds.is_string(v_names):
        sets = [as_list(columns)]
    else:
        raise NoRule("its rule needs a list of varying columns for several v.names")
    return base.reshape_long(data, sets, names, times=as_list(times), **options)
