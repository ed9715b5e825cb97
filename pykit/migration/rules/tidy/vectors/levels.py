"""forcats."""

from __future__ import annotations

from pykit.migration.record.syntax import Syntax
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.rules.shared.operands import ROW_FOR_ROW
from pykit.migration.rules.shared.twins import direct
from pykit.migration.rules.tidy.chains import exported
from pykit.migration.rules.tidy.functions import function_of
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, as_list, literal, starred
from pykit.migration.translate.names import base, np

ROW_FOR_ROW |= {
    *("fct_relevel", "fct_rev", "fct_inorder", "fct_infreq", "factor_as_met", "fct_reorder"),
    *("fct_recode", "fct_collapse", "fct_other", "fct_lump", "fct_explicit_na"),
}


@exported("fct_relevel", "forcats")
def fct_relevel(_f: Code, *levels: Code, after: Code | None = None) -> Code | None:
    if not all(kinds.holds(one, "T") for one in levels):
        return None
    return base.fct_relevel(_f, *map(as_list, levels), after=after)


@exported("fct_reorder", "forcats")
def fct_reorder(
    _f: Code,
    _x: Code,
    _fun: Syntax | None = None,
    dots: SyntaxPairs = (),
    *,
    _desc: Code | None = None,
    _na_rm: Code | bool = True,
) -> Code | None:
    if not _na_rm or not kinds.holds(_x, "iufb"):
        return None
    summary = [] if _fun is None else [function_of(_fun).taking(base.as_vector(_x), dots=dots)]
    return base.fct_reorder(_f, _x, *summary, descending=_desc)


@exported("fct_recode", "forcats")
def fct_recode(_f: Code, dots: list[tuple[str | None, Code]]) -> Code | None:
    if not all(new and kinds.is_string(old) for new, old in dots):
        return None
    return base.fct_recode(
        _f, {literal(old): np.nan if new == "NULL" else new for new, old in dots}
    )


@exported("fct_collapse", "forcats")
def fct_collapse(_f: Code, *, other_level: Code | None = None, **groups: Code) -> Code:
    merged = {name: as_list(olds) for name, olds in groups.items()}
    return base.fct_collapse(_f, merged, other_level=other_level)


@exported("fct_lump fct_lump_n", "forcats")
def fct_lump(
    f: Code, n: Code | None = None, prop: Code | None = None, *, other_level: Code | None = None
) -> Code | None:
    if (n is None) == (prop is None) or (prop is not None and literal(prop) < 0):
        return None
    return base.fct_lump(f, n=n, prop=prop, other_level=other_level)


exported("fct_lump_prop", "forcats")(
    lambda f, prop, *, other_level=None: fct_lump(f, prop=prop, other_level=other_level)
)
exported("fct_lump_min", "forcats")(
    lambda f, min_, *, other_level=None: base.fct_lump(f, min=min_, other_level=other_level)
)
exported("fct_explicit_na", "forcats")(
    lambda f, na_level=None: base.fct_explicit_na(f, level=na_level)
)
exported("fct_na_value_to_level", "forcats")(
    lambda f, level: base.fct_explicit_na(f, level, always=True)
)
exported("fct_drop", "forcats")(lambda f: base.droplevels(f))
exported("as_factor", "forcats")(lambda x: base.factor_as_met(x) if kinds.is_vector(x) else None)
for _name in ("fct_rev", "fct_inorder", "fct_other"):
    direct(f"forcats::{_name}", _name, x="f")
exported("fct_infreq", "forcats")(lambda f, *, ordered=None: base.fct_infreq(f, ordered=ordered))


@exported("cut_number", "ggplot2")
def cut_number(x: Code, n: Code, *, labels: Code | None = None) -> Code:
    limits = base.quantile(x, base.seq(0, 1, length_out=n + 1), na_rm=True)
    return base.cut(x, limits, labels=as_list(labels), include_lowest=True)


@exported("cut_interval", "ggplot2")
def cut_interval(x: Code, n: Code, *, labels: Code | None = None) -> Code:
    limits = base.seq(starred(base.range(x, na_rm=True)), length_out=n + 1)
    return base.cut(x, limits, labels=as_list(labels), include_lowest=True)
