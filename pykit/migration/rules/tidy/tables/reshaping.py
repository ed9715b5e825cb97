"""The verbs of tidyr."""

from __future__ import annotations

import re

from pykit.migration.record.syntax import Call, Name, Syntax, call, word
from pykit.migration.rules.shared.calls import SyntaxPairs
from pykit.migration.rules.shared.operands import (
    REGEX_SIGNS,
    are_named_by_data,
    is_numeric,
    is_plain,
    widened,
)
from pykit.migration.rules.tidy.across import Across, applied
from pykit.migration.rules.tidy.chains import (
    Groups,
    columns_of,
    exported,
    grouped,
    groups_of,
    has_row_names,
    inside,
    like,
    of_frame,
    piped,
    regrouped,
    unnumbered,
    written,
)
from pykit.migration.rules.tidy.functions import for_all, function_of
from pykit.migration.rules.tidy.selection import EVERYTHING, new_name, one_column, selection
from pykit.migration.rules.tidy.tables.columns import assigned
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, code, is_variable, literal
from pykit.migration.translate.names import base, np, py
from pykit.migration.translate.quoting import spelling
from pykit.migration.translate.scope import translate, value

_KEY, _NAME, _VALUE = map(Name, ("key", "name", "value"))


def _tibble(result: Code, x: Code) -> Code:
    return grouped(result, groups_of(x).keys)


def _by_name(syntax: Syntax | None) -> dict[str, Syntax] | None:
    """The parts of ``list(a = ..., b = ...)``."""
    if isinstance(syntax, Call) and syntax.name in ("list", "c") and all(dict(syntax.arguments)):
        return {name or "": item for name, item in syntax.arguments}
    return None


@exported("pivot_longer", "tidyr")
def pivot_longer(
    data: Code,
    cols: Syntax,
    *,
    names_to: Code | None = None,
    names_prefix: Code | None = None,
    names_sep: Code | None = None,
    names_pattern: Code | None = None,
    names_transform: Syntax | None = None,
    values_to: Code | None = None,
    values_drop_na: Code | None = None,
    values_transform: Syntax | None = None,
) -> Code | None:
    if values_transform is not None:
        functions = list((_by_name(values_transform) or {"": values_transform}).values())
        if len(functions) > 1:
            return None
        across = Across(selection(data, cols), {None: functions[0]})
        data = assigned(data, [(None, across)], Groups()).result
    result = piped(
        unnumbered(data),
        base.pivot_longer,
        selection(data, cols).choice,
        names_to=as_list(names_to),
        values_to=values_to,
        names_prefix=names_prefix,
        names_sep=names_sep,
        names_pattern=names_pattern,
        values_drop_na=values_drop_na,
    )
    changes = _by_name(names_transform)
    if changes is None and names_transform is not None:
        return None
    pairs = [(name, applied(change, Name(name), [])) for name, change in (changes or {}).items()]
    return assigned(_tibble(result, data), pairs, Groups()).result


@exported("gather", "tidyr")
def gather(
    data: Code,
    key: Syntax = _KEY,
    value_: Syntax = _VALUE,
    dots: SyntaxPairs = (),
    *,
    na_rm: Code | None = None,
    factor_key: Code | None = None,
) -> Code:
    names = new_name(key), new_name(value_)
    chosen = selection(
        data,
        dots or [(None, call("-", Name(n))) for n in names if n in columns_of(data)] or EVERYTHING,
    )
    x, kept = unnumbered(data), [] if chosen.is_everything else chosen.left_out
    alike = is_numeric(x[chosen.names]) or all(value(x)[n].dtype == "str" for n in chosen.names)
    if chosen.is_fixed and not are_named_by_data(columns_of(x)):
        kept = [name for name in columns_of(x) if name not in chosen.names]
    if (
        kept is not None
        and alike
        and na_rm is factor_key is None
        and not set(names) & set(value(x))
    ):
        in_order = [name for name in columns_of(x) if name in kept] or None
        melted = chosen.names if chosen.is_fixed else None
        result = x.melt(id_vars=in_order, value_vars=melted, var_name=names[0], value_name=names[1])
    else:
        result = piped(x, base.gather, *names, chosen.choice, na_rm=na_rm, factor_key=factor_key)
    return regrouped(result, data, groups_of(data).keys)


@exported("pivot_wider", "tidyr")
def pivot_wider(
    data: Code,
    id_cols: Syntax | None = None,
    *,
    names_from: Syntax = _NAME,
    values_from: Syntax = _VALUE,
    names_prefix: Code | None = None,
    names_sep: Code | None = None,
    names_sort: Code | None = None,
    names_glue: Code | None = None,
    values_fill: Code | None = None,
    values_fn: Syntax | None = None,
) -> Code:
    keys, sources = selection(data, names_from), selection(data, values_from)
    summary, fields = None, re.findall(r"\{(.*?)\}", literal(names_glue) or "")
    if not set(fields) <= {".value", *keys.names}:
        raise NoRule("the names of its columns are computed")
    if values_fn is not None:
        functions = set((_by_name(values_fn) or {"": values_fn}).values())
        if len(functions) != 1:
            raise NoRule("it summarises its columns in different ways")
        summary = for_all(function_of(functions.pop()), [value(data)[n] for n in sources.names])
    result = piped(
        unnumbered(data),
        base.pivot_wider,
        id_cols=None if id_cols is None else selection(data, id_cols).choice,
        names_from=keys.choice,
        values_from=sources.choice,
        values_fill=values_fill,
        values_fn=summary,
        names_prefix=names_prefix,
        names_sep=names_sep,
        names_sort=names_sort,
        names_glue=names_glue,
    )
    if not kinds.is_frame(result):
        raise NoRule("several rows belong in one cell")
    return _tibble(widened(result, data), data)


@exported("spread", "tidyr")
def spread(
    data: Code, key: Syntax, value_: Syntax, fill: Code | None = None, *, sep: Code | None = None
) -> Code:
    columns = one_column(data, key), one_column(data, value_)
    result = piped(unnumbered(data), base.spread, *columns, fill=fill, sep=sep)
    return like(widened(result, data), data)


@exported("separate", "tidyr")
def separate(
    data: Code,
    col: Syntax,
    into: Code,
    sep: Code | None = None,
    remove: Code | None = None,
    convert: Code | None = None,
    extra: Code | None = None,
    fill: Code | None = None,
) -> Code:
    options = {
        "sep": as_list(sep),
        "remove": remove,
        "convert": convert,
        "extra": extra,
        "fill": fill,
    }
    return like(piped(data, base.separate, one_column(data, col), as_list(into), **options), data)


@exported("extract", "tidyr")
def extract(
    data: Code,
    col: Syntax,
    into: Code,
    regex: Code | None = None,
    remove: Code | None = None,
    convert: Code | None = None,
) -> Code:
    options = {"regex": regex, "remove": remove, "convert": convert}
    return like(piped(data, base.extract, one_column(data, col), as_list(into), **options), data)


@exported("separate_rows", "tidyr")
def separate_rows(
    data: Code, dots: SyntaxPairs, *, sep: Code | None = None, convert: Code | None = None
) -> Code:
    chosen = selection(data, dots).choice
    return _tibble(piped(data, base.separate_rows, chosen, sep=sep, convert=convert), data)


@exported("separate_longer_delim", "tidyr")
def separate_longer(data: Code, cols: Syntax, delim: Code) -> Code:
    sep = REGEX_SIGNS.sub(r"\\\g<0>", literal(delim))
    return like(separate_rows(data, [(None, cols)], sep=code(sep)), data)


@exported("unite", "tidyr")
def unite(
    data: Code,
    col: Syntax,
    dots: SyntaxPairs,
    *,
    sep: Code | None = None,
    remove: Code | None = None,
    na_rm: Code | None = None,
) -> Code:
    chosen = selection(data, dots or EVERYTHING).choice
    result = piped(data, base.unite, new_name(col), chosen, sep=sep, remove=remove, na_rm=na_rm)
    return like(result, data)


@exported("drop_na", "tidyr")
def drop_na(data: Code, dots: SyntaxPairs) -> Code:
    x, chosen = unnumbered(data), selection(data, dots or EVERYTHING)
    afresh = None if has_row_names(x) else True
    if chosen.is_fixed or chosen.is_everything:
        return like(
            x.dropna(subset=chosen.names if chosen.is_fixed else None, ignore_index=afresh), x
        )

    def complete(frame: Code) -> Code:
        return frame.dropna(subset=base.selected(frame, *chosen.choices), ignore_index=afresh)

    return like(complete(x) if is_variable(x) else x.pipe(of_frame(x, complete)), x)


@exported("replace_na", "tidyr")
def replace_na(data: Code, replace: Code) -> Code | None:
    if kinds.is_data_frame(data):
        return like(data.fillna(replace), data) if kinds.is_dict(replace) else None
    plain = (is_numeric(data) and kinds.is_number(replace)) or (
        kinds.holds(data, "T") and kinds.is_string(replace)
    )
    if plain and kinds.is_series(data):
        return data.fillna(replace)
    return base.replace_na(data, replace) if is_plain(data) and not kinds.is_list(data) else None


@exported("fill", "tidyr")
def fill(data: Code, dots: SyntaxPairs, *, _direction: Code | None = None) -> Code:
    chosen, by = selection(data, dots).choice, groups_of(data).by
    return like(piped(data, base.fill, chosen, direction=_direction, by=by), data)


def _named(dots: SyntaxPairs, frame: Code | None = None) -> dict[str, Code]:
    found = {
        name or spelling(item): translate(item) if frame is None else inside(item, frame)
        for name, item in written(dots)
    }
    if not all(kinds.is_vector(one) or kinds.is_scalar(one) for one in found.values()):
        raise NoRule("it combines more than vectors")
    return found


@exported("complete", "tidyr")
def complete(data: Code, dots: SyntaxPairs, *, fill: Code | None = None) -> Code:
    columns_of(data)
    values = of_frame(data, lambda frame: _named(dots, frame))
    return _tibble(piped(data, base.complete, values, fill=fill, by=groups_of(data).by), data)


@exported("expand_grid", "tidyr")
def expand_grid(dots: SyntaxPairs) -> Code:
    return grouped(base.crossed(_named(dots)), ())


@exported("crossing", "tidyr")
def crossing(dots: SyntaxPairs) -> Code:
    return grouped(base.crossed(_named(dots), distinct=True), ())


@exported("expand", "tidyr")
def expand(data: Code, dots: SyntaxPairs) -> Code | None:
    if groups_of(data).keys or not (columns_of(data) and is_variable(data)):
        return None
    return grouped(base.crossed(_named(dots, data), distinct=True), ())


@exported("uncount", "tidyr")
def uncount(data: Code, weights: Syntax) -> Code:
    def repeated(frame: Code) -> Code:
        rows = frame.take(
            base.rep(np.arange(py.len(frame)), base.as_column(inside(weights, frame), frame))
        )
        is_column = isinstance(weights, Name) and weights.name in columns_of(data)
        return (rows.drop(columns=word(weights)) if is_column else rows).reset_index(drop=True)

    columns_of(data)
    return like(repeated(data) if is_variable(data) else data.pipe(of_frame(data, repeated)), data)


@exported("separate_wider_delim", "tidyr")
def separate_wider(
    data: Code,
    cols: Syntax,
    delim: Code,
    *,
    names: Code,
    too_few: Code | str = "error",
    too_many: Code | str = "error",
) -> Code | None:
    """Where R stops at too few pieces or too many, the port goes on."""
    if not {literal(too_few), literal(too_many)} <= {"error", "align_start", "drop", "merge"}:
        return None
    extra = code("merge") if literal(too_many) == "merge" else None
    return grouped(separate(data, cols, names, code(re.escape(literal(delim))), extra=extra), ())
