"""A look at some data: its ends, its structure and its summary."""

from __future__ import annotations

from pykit.migration.record.syntax import Syntax, is_call
from pykit.migration.rules.shared.arguments import is_assigned
from pykit.migration.rules.shared.calls import SyntaxPairs, by_rules
from pykit.migration.rules.shared.operands import whole
from pykit.migration.rules.shared.twins import twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import NONE, Code, NoRule, as_list, is_literal, literal
from pykit.migration.translate.expressions import evaluated
from pykit.migration.translate.names import base, py
from pykit.migration.translate.rule import Effect, rule


def _is_sliced(x: Code) -> bool:
    return kinds.is_vector(x) or kinds.is_matrix(x) or kinds.is_list(x)


@rule("utils::head", "Matrix::head")
def head(x: Code, n: Code | int = 6, **idle: Syntax) -> Code | None:
    """R passes over other arguments, such as `nrow`."""
    if not kinds.is_number(n):
        return None
    if kinds.is_frame(x) or kinds.is_series(x):
        return x.head(whole(n))
    if kinds.is_dict(x):
        return py.dict(py.list(x.items())[: whole(n)])
    if not kinds.is_known(x):
        return base.head(x, whole(n))
    return x[: whole(n)] if _is_sliced(x) else None


@rule("utils::tail", "Matrix::tail")
def tail(x: Code, n: Code | int = 6) -> Code | None:
    if not kinds.is_number(n):
        return None
    if kinds.is_frame(x) or kinds.is_series(x):
        return x.tail(whole(n))
    if not _is_sliced(x):
        return None
    if is_literal(n) and literal(n):
        return x[-1] if literal(n) == 1 and kinds.is_array(x) else x[-int(literal(n)) :]
    return x[::-1][: whole(n)][::-1]


@rule("utils::str")
def structure(
    object: Code,
    *,
    max_level: Code | None = None,
    give_attr: Code | None = None,
    vec_len: Code | None = None,
    list_len: Code | None = None,
    strict_width: Code | None = None,
) -> Effect:
    """The other arguments change only the layout."""
    return Effect(base.structure(object), value=NONE)


@rule("pillar::glimpse", "dplyr::glimpse", "tibble::glimpse")
def glimpse(x: Code, width: Code | None = None) -> Effect:
    return Effect(base.structure(x))


@rule("base::summary", "base::summary.data.frame", "Matrix::summary")
def summary(object: Code, *, maxsum: Code | None = None, digits: Code | None = None) -> Code | None:
    """For a frame, `digits` is only layout."""
    two_way = kinds.is_frame(object) or kinds.is_matrix(object)
    if two_way and is_assigned("summary"):
        raise NoRule("it keeps the summary of a table, which in R is rounded text")
    one_way = kinds.is_vector(object) or kinds.is_number(object) or not kinds.is_known(object)
    if (two_way or (one_way and digits is None)) and not kinds.is_table(object):
        return base.summary(object, maxsum=maxsum)
    return None


@rule("base::summary")
def summary_with_data(object: Syntax, *, data: Syntax) -> Code | Effect:
    """No summary heeds `data`, which scripts give it by a misplaced bracket."""
    return by_rules("base::summary", object)


@rule("knitr::kable", "kableExtra::kbl")
def kable(
    x: Code,
    format: Syntax | None = None,
    digits: Code | None = None,
    *,
    caption: Code | None = None,
    col_names: Code | None = None,
    **layout: Syntax,
) -> Effect | None:
    if not (kinds.is_frame(x) or kinds.is_matrix(x) or kinds.is_vector(x) or kinds.is_dict(x)):
        return None
    return Effect(
        base.show_table(x, digits=as_list(digits), caption=caption, col_names=as_list(col_names))
    )


_STYLES = ("kable_styling", "kable_classic", "kable_paper", "kable_minimal", "scroll_box")


@rule("base::print", *(f"kableExtra::{name}" for name in _STYLES), first=True)
def styled(dots: SyntaxPairs) -> Code | Effect | None:
    """A table of text has no styles."""
    return evaluated(dots[0][1]) if is_call(dots[0][1], "kable", "kbl", *_STYLES) else None


twin("psych::describe", "describe", "x * skew ranges", applies=lambda x: kinds.holds(x, "iufTC"))
kinds.CLASSES_MADE["describe"] = ("data.frame",)

twin("moments::skewness", "skewness", "x na_rm", applies=lambda x: kinds.holds(x, "iuf"))
twin("moments::kurtosis", "kurtosis", "x na_rm", applies=lambda x: kinds.holds(x, "iuf"))


@rule("e1071::skewness")
def skewness(x: Code, na_rm: Code | None = None, type: Code | int = 3) -> Code | None:
    return base.skewness(x, na_rm=na_rm, type=type) if kinds.is_vector(x) else None


@rule("e1071::kurtosis")
def kurtosis(x: Code, na_rm: Code | None = None, type: Code | int = 3) -> Code | None:
    return base.kurtosis(x, na_rm=na_rm, type=type, excess=True) if kinds.is_vector(x) else None


@rule("psych::describeBy")
def describe_by(x: Code, group: Code) -> Code | None:
    fits = kinds.holds(x, "iuf") and kinds.is_vector(group)
    return base.by(x, group, base.describe) if fits else None
