"""Choosing, sorting, finding and matching."""

from __future__ import annotations

from pykit.migration.rules.base.operators import as_condition, by_position, where_true
from pykit.migration.rules.shared.operands import is_numeric, is_plain, is_two_way
from pykit.migration.rules.shared.twins import direct
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, choice, literal
from pykit.migration.translate.kinds import holds, is_complete, is_scalar
from pykit.migration.translate.names import base, np, rng
from pykit.migration.translate.rule import rule


@rule("base::ifelse")
def ifelse(test: Code, yes: Code, no: Code) -> Code | None:
    if not all(map(is_plain, (test, yes, no))):
        return None
    sides = (yes, no)
    if holds(test, "b") and is_complete(test):
        if is_scalar(test) and all(is_scalar(x) or not kinds.is_known(x) for x in sides):
            # R works out only the side that it takes, and takes its first element.
            return choice(
                as_condition(test), *(x if is_scalar(x) else base.first(x) for x in sides)
            )
        words = all(kinds.is_string(x) and is_complete(x) for x in sides)
        in_step = all(by_position(test, x) and not is_two_way(x) for x in sides)
        alike = words or all(map(is_numeric, sides))
        if kinds.is_vector(test) and not kinds.is_named(test) and in_step and alike:
            return np.where(test, yes, no)
    return base.ifelse(test, yes, no)


@rule("base::which")
def which(x: Code, arr_ind: Code | None = None) -> Code | None:
    if holds(x, "b") and kinds.is_vector(x) and not kinds.is_named(x):
        return np.flatnonzero(where_true(x)) + 1
    return base.which(x, arr_ind=arr_ind) if is_plain(x) else None


@rule("base::sort")
def sort(x: Code, decreasing: Code | None = None, na_last: Code | None = None) -> Code | None:
    if decreasing is None and kinds.is_array(x) and is_numeric(x) and is_complete(x):
        return np.sort(x)
    usable = is_plain(x) and not kinds.is_data_frame(x)
    return base.sort(x, decreasing=decreasing, na_last=na_last) if usable else None


@rule("base::rank")
def rank(x: Code, na_last: Code | None = None, ties_method: Code | None = None) -> Code | None:
    if literal(ties_method) == "random" and kinds.is_vector(x) and na_last is None:
        return base.random_ranks(rng, x)
    usual = literal(ties_method) in (None, "average", "first", "min", "max")
    if not (is_plain(x) and usual and literal(na_last) in (None, True, "keep")):
        return None
    return base.rank(x, na_last=na_last, ties_method=ties_method)


@rule("base::anyDuplicated")
def any_duplicated(x: Code) -> Code | None:
    return base.any_duplicated(x) if is_plain(x) else None


@rule("base::xtfrm")
def sort_key(x: Code) -> Code | None:
    return x if is_numeric(x) else None


direct("base::order", "order")
direct("base::unique", "unique")
direct("base::duplicated", "duplicated", from_last="fromLast")
direct("base::match", "match")
direct("base::which.max", "which_max")
direct("base::which.min", "which_min")
direct("stats::complete.cases", "complete_cases")
for _name in ("union", "intersect", "setdiff", "setequal"):
    direct(f"base::{_name}", _name)


@rule("stats::na.omit", "stats::na.exclude")
def na_omit(object: Code) -> Code | None:
    if kinds.is_series(object) or kinds.is_frame(object):
        return object.dropna()
    return base.na_omit(object) if is_plain(object) else None


kinds.ALWAYS_COMPLETE |= {"np.flatnonzero", "base.order", "base.which", "base.duplicated"}
kinds.ALWAYS_COMPLETE |= {"base.complete_cases", "base.which_max", "base.which_min"}
kinds.KEEPS_COMPLETE |= {"np.where", "np.sort", "base.sort", "base.unique", "base.ifelse"}
