"""Summaries that pandas computes for all groups at once."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Call, Name, Syntax, walk
from pykit.migration.rules.shared.calls import SyntaxPairs, of_base
from pykit.migration.rules.tidy.across import as_across
from pykit.migration.rules.tidy.chains import (
    ROWS,
    Groups,
    called,
    columns_of,
    grouped,
    inside,
    mentioned,
    stand_in,
    uses,
)
from pykit.migration.rules.tidy.tables.columns import assigned
from pykit.migration.rules.tidy.within import (
    COUNTS,
    OF_EACH_ROW,
    SUMMARIES,
    aggregate,
    for_all_rows,
)
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, lambda_
from pykit.migration.translate.names import base, rng
from pykit.migration.translate.quoting import rewritten, spelling
from pykit.migration.translate.scope import translate

# What `base.agg` takes in place of pandas' summaries, which pass over missing values.
_KEEPING_NA = {
    **{name: getattr(base, name) for name in ("mean", "sum", "median", "min", "max")},
    "std": base.sd,
    "nunique": base.n_distinct,
}


def one_method(x: Code, dots: SyntaxPairs, groups: Groups) -> Code | None:
    """``groupby(...).mean()`` and the like, for one summary of many columns."""
    across = as_across(dots[0][1], x, groups) if len(dots) == 1 and not dots[0][0] else None
    if not across or across.columns.is_computed or across.names or list(across.functions) != [None]:
        return None
    found = [aggregate(item, x, groups) for _, item in across.spelled_out()]
    names = across.columns.names
    if not found or [one and one.column for one in found] != names or found[0].method == "size":  # type: ignore[union-attr]
        return None
    if found[0].of_nothing is not None:  # type: ignore[union-attr]
        return None
    each: Code = groups.of(x, as_index=False)
    if across.columns.is_fixed:
        each = each[names]
    elif set(across.columns.left_out or ()) != set(groups.keys):
        return None
    return getattr(each, found[0].method)(**found[0].options)  # type: ignore[union-attr]


class _Aggregates:
    """The arguments of one ``agg``, and the columns that must be made for it."""

    def __init__(self, x: Code, groups: Groups) -> None:
        self.rows, self.groups = assigned(x, [], Groups()), groups
        self.arguments: dict[str, tuple[str, Any]] = {}
        self.of_nothing: dict[str, float] = {}
        self._own = columns_of(x)

    def add(self, name: str, syntax: Syntax) -> bool:
        """Whether it is one of pandas' summaries, of a column or of an expression of each row."""
        x = self.rows.result
        if not (found := aggregate(syntax, x, self.groups)):
            if not (inner := self._of_each_row(syntax)) or name in columns_of(x):
                return False
            trial = assigned(x, [(name, inner)], Groups()).result
            summary = Call(syntax.function, ((None, Name(name)), *syntax.arguments[1:]))  # type: ignore[attr-defined]
            if not (found := aggregate(summary, trial, self.groups)):
                return False
            self.rows.add(name, inner)
        if found.options and found.method not in _KEEPING_NA:
            return False
        if found.of_nothing is not None:
            self.of_nothing[name] = found.of_nothing
        self.arguments[name] = (
            found.column,
            _KEEPING_NA[found.method] if found.options else found.method,
        )
        return True

    def _of_each_row(self, syntax: Syntax) -> Syntax | None:
        if not (called(syntax) in SUMMARIES and isinstance(syntax, Call) and syntax.arguments):
            return None
        inner, x = syntax.operands[0], self.rows.result
        if set(mentioned(inner, list(self.arguments))) - set(self._own):
            return None
        if not (mentioned(inner, self._own) and for_all_rows(inner, x, None)):
            return None
        values = inside(inner, x)
        is_nullable = kinds.holds(values, "b") and not kinds.is_complete(values)
        return of_base("as.numeric", inner) if is_nullable else inner

    def add_function(self, name: str, syntax: Syntax) -> bool:
        """Whether it is one number from one column, which a lambda then gives for each group."""
        if len(names := mentioned(syntax, self._own)) != 1:
            return False
        with stand_in(self.rows.result[names[0]].dropna(), "x", "values") as column:
            body = translate(syntax, **{names[0]: column, ROWS: column})
            # agg turns other results into the column's own type where it can.
            stays = kinds.is_number(body) or (kinds.is_string(body) and kinds.holds(column, "T"))
            if stays and not uses(body, rng):
                self.arguments[name] = names[0], lambda_([column], body)
        return name in self.arguments

    def hoisted(self, syntax: Syntax, taken: list[str]) -> Syntax:
        """`syntax` with a new column's name in place of each summary in it."""

        def change(part: Call) -> Syntax | None:
            if called(part) not in (*SUMMARIES, *COUNTS):
                return None
            name = "_".join([part.name or "", *mentioned(part, self._own)[:1]])
            while name in (*taken, *self._own, *self.arguments):
                name += "_"
            reads_a_result = set(mentioned(part, taken)) - set(self._own)
            return Name(name) if not reads_a_result and self.add(name, part) else part

        return rewritten(syntax, change)

    def result(self) -> Code:
        x, given = self.rows.result, self.arguments
        if any(repr(how).startswith("base.") for _, how in given.values()):
            found = self.groups.of(x).pipe(base.agg, **given)
        else:
            found = self.groups.of(x, as_index=False).agg(**given)
        return found.fillna(self.of_nothing) if self.of_nothing else found


def aggregated(x: Code, dots: SyntaxPairs, groups: Groups) -> Code | None:
    """``agg``, then ``assign`` for what is computed from its results alone."""
    pairs: list[tuple[str, Syntax]] = []
    for name, item in dots:
        across = None if name else as_across(item, x, groups)
        if across and across.is_general(x):
            return None
        pairs += across.spelled_out() if across else [(name or spelling(item), item)]
    names = [name for name, _ in pairs]
    if len({*names, *groups.keys}) < len(names) + len(groups.keys):
        return None
    summaries, derived = _Aggregates(x, groups), []
    for at, (name, item) in enumerate(pairs):
        hides = set(names[:at]) & set(columns_of(x))
        if not mentioned(item, list(hides)) and summaries.add(name, item):
            continue
        before = dict(summaries.arguments), dict(summaries.of_nothing)
        if not mentioned(item, list(hides)) and _is_of_results(
            simpler := summaries.hoisted(item, names), x
        ):
            derived.append((name, simpler))
            continue
        summaries.arguments, summaries.of_nothing = before
        if mentioned(item, names[:at]):
            if set(mentioned(item, columns_of(x))) - set(names[:at]):
                return None
            derived.append((name, item))
        elif not summaries.add_function(name, item):
            return None
    if not summaries.arguments or not kinds.is_frame(result := summaries.result()):
        return None
    made = assigned(grouped(result, ()), [], Groups())
    for name, item in derived:
        if not for_all_rows(item, made.result, None):
            return None
        made.add(name, item)
    in_order = columns_of(made.result) == [*groups.keys, *names]
    return made.result if in_order else made.result[[*groups.keys, *names]]


def _is_of_results(syntax: Syntax, x: Code) -> bool:
    """Whether it only does arithmetic and the like, and on none of the columns of `x`."""
    calls = {part.name for part in walk(syntax) if isinstance(part, Call)}
    return calls <= OF_EACH_ROW and not mentioned(syntax, columns_of(x))
