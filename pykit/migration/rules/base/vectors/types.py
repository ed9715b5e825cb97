"""Tests of what a value is, and conversions."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable
from typing import Any

from pykit.base.frames.columns import listed
from pykit.migration.record.syntax import Name, Syntax, word
from pykit.migration.rules.shared.calls import by_rules
from pykit.migration.rules.shared.operands import as_elements, is_cautious, is_numeric, is_plain
from pykit.migration.rules.shared.twins import direct
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, code, in_, is_, literal, node_of
from pykit.migration.translate.kinds import holds, is_complete, is_scalar
from pykit.migration.translate.names import base, np, pd, py, sys
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import value

_MACHINE = {
    "double.eps": sys.float_info.epsilon,
    "double.xmax": sys.float_info.max,
    "double.xmin": sys.float_info.min,
    "integer.max": 2**31 - 1,
}


@rule("base::is.null", opaque=True)
def is_null(x: Code) -> Code:
    match node_of(x):
        case ast.Subscript(owner, ast.Constant(str() as name)):
            if kinds.is_dict(Code(owner)) or not kinds.is_known(Code(owner)):
                x = Code(owner).get(name)
    return is_(x, None)


@rule("base::is.na")
def is_na(x: Code) -> Code | None:
    if kinds.is_series(x) or kinds.is_frame(x):
        return x.isna()
    if is_scalar(x) or kinds.is_vector(x) or kinds.is_matrix(x):
        return pd.isna(x)
    return base.is_na(x) if is_plain(x) else None


@rule("base::anyNA")
def any_na(x: Code) -> Code | None:
    missing = is_na(x)
    return None if missing is None else np.any(missing)


@rule("base::is.finite")
def is_finite(x: Code) -> Code | None:
    return np.isfinite(x) if is_numeric(x) else base.is_finite(x) if is_plain(x) else None


@rule("base::is.infinite")
def is_infinite(x: Code) -> Code | None:
    return np.isinf(x) if is_numeric(x) else None


@rule("base::is.nan")
def is_nan(x: Code) -> Code | None:
    # NA is a NaN too in a port, so the two can be told apart only where no NA can be.
    return np.isnan(x) if is_numeric(x) and is_complete(x) else None


def _has_mode(*modes: str) -> Callable[..., Code | None]:
    def translated(x: Code) -> Code | None:
        if not is_plain(x):
            return None
        mode = base.mode_of(as_elements(x))
        return mode == modes[0] if len(modes) == 1 else in_(mode, modes)

    return translated


for _name in ("numeric", "character", "logical", "factor", "list", "complex", "raw"):
    rule(f"base::is.{_name}")(_has_mode(_name))
rule("base::is.function")(lambda x: base.mode_of(x) == "function")
rule("base::is.atomic")(_has_mode("numeric", "character", "logical", "factor", "time"))


@rule("base::is.data.frame")
def is_data_frame(x: Code) -> Code | bool | None:
    if kinds.is_named_matrix(x):
        return False
    return py.isinstance(x, pd.DataFrame) if is_plain(x) else None


@rule("base::is.matrix", "base::is.array")
def is_matrix(x: Code) -> Code | bool | None:
    if kinds.is_data_frame(x):
        return False
    return np.ndim(x) == 2 if is_plain(x) and not kinds.is_list(x) else None


rule("base::is.table")(lambda x: kinds.is_table(x) if kinds.is_known(x) else None)


@rule("base::is.vector")
def is_vector(x: Code) -> Code | bool | None:
    return False if kinds.is_table(x) else base.is_vector(x) if is_plain(x) else None


def _as_r_holds(x: Code) -> Code:
    """Python cannot tell R's 1 from 1L, nor NA from NaN. A second try supposes the other."""
    if is_cautious() and repr(x) == "np.nan":
        return pd.array([pd.NA], "boolean")
    if is_cautious() and holds(x, "iu"):
        return np.array([x]) if is_scalar(x) else x * 1.0
    return x


@rule("base::typeof", "base::storage.mode")
def type_of(x: Code) -> Code | None:
    if not is_plain(x):
        return None
    return base.type_of(base.as_vector(x) if kinds.is_named_matrix(x) else _as_r_holds(x))


@rule("base::is.integer")
def is_integer(x: Code) -> Code | bool | None:
    if kinds.is_factor(x):
        return False
    return None if (own := type_of(x)) is None else own == "integer"


@rule("base::is.double")
def is_double(x: Code) -> Code | None:
    return None if (own := type_of(x)) is None else own == "double"


@rule("base::unclass")
def unclass(x: Code) -> Code | None:
    if kinds.is_factor(x) or kinds.is_dict(x):
        return py.dict(x) if kinds.is_dict(x) else base.as_integer(x)
    if kinds.is_table(x) and kinds.is_frame(x):
        return kinds.of_classes(x, ())
    return x if kinds.is_table(x) or kinds.is_array(x) or kinds.is_matrix(x) else None


@rule("base::$", first=True)
def machine(x: Syntax, name: Syntax) -> Any:
    return _MACHINE.get(word(name) or "") if x == Name(".Machine") else None


@rule("base::interactive")
def interactive() -> bool:
    return False


@rule("base::is.ordered")
def is_ordered(x: Code) -> Code | None:
    return x.dtype.ordered if kinds.is_factor(x) else None


@rule("base::class")
def class_(x: Code) -> Code | None:
    if kinds.is_table(x):
        return code("table")
    if kinds.is_named_matrix(x):
        return base.class_of(x.to_numpy())
    if kinds.is_frame(x) and len(kinds.r_classes(x) or ()) > 1:
        return np.array(list(kinds.r_classes(x) or ()))
    is_known = is_plain(x) or isinstance(value(x), Exception) or inspect.isfunction(value(x))
    return base.class_of(_as_r_holds(x)) if is_known else None


@rule("base::inherits")
def inherits(x: Code, what: Code) -> Code | None:
    if literal(what) in ("try-error", "error"):
        return py.isinstance(x, py.Exception)
    classes = class_(x)
    return None if classes is None else np.any(base.is_in(what, classes))


@rule("base::attributes")
def attributes(x: Code) -> Code | dict[str, Code] | None:
    if kinds.is_named_matrix(x) and not kinds.is_table(x):
        return None if value(x).attrs else {"dim": np.array(x.shape), "dimnames": base.dimnames(x)}
    is_bare = kinds.r_classes(x) in (None, ("data.frame",)) or not kinds.is_frame(x)
    fits = is_plain(x) and kinds.is_known(x) and is_bare and not holds(x, "Mm")
    return base.attributes(x) if fits and not (kinds.is_table(x) or kinds.is_ts(x)) else None


_ATTRIBUTES = {
    **{name: name for name in ("names", "dim", "dimnames", "levels", "class", "row.names")},
    ".Names": "names",
    ".Dim": "dim",
    ".Dimnames": "dimnames",
    ".Label": "levels",
}


@rule("base::attr")
def attribute(x: Code, which: Code) -> Code | Effect | None:
    if literal(which) not in ("names", "dim", "dimnames", "levels") or not is_plain(x):
        return None
    return by_rules(f"base::{literal(which)}", x)


@rule("base::structure")
def structure(_Data: Code, **attributes: Code) -> Code | Effect | None:
    """The forms in which ``dput`` writes frames, factors, dates and matrices."""
    x, given = _Data, {_ATTRIBUTES.get(name, name): item for name, item in attributes.items()}
    classes = listed(literal(given.pop("class", None)))
    if "factor" in classes and given.keys() == {"levels"}:
        labels = listed(literal(given["levels"]))
        codes = np.arange(1, len(labels) + 1)
        return base.factor(x, levels=codes, labels=labels, ordered="ordered" in classes or None)
    if classes == ["Date"] and not given:
        return base.as_date(x, origin="1970-01-01")
    rows = given.pop("row.names", None)
    for name in sorted(given):
        if name not in ("names", "dim", "dimnames"):
            return None
        x = by_rules(f"base::{name}<-", x, value=given[name])
        if not isinstance(x, Code):
            return None
    if "data.frame" in classes and kinds.is_dict(x):
        names = rows if holds(rows, "T") else None
        return kinds.of_classes(base.bind_columns(x, row_names=names), tuple(classes))
    if classes and kinds.is_bare_dict(x) and rows is None:
        return base.Classed(x, classes)
    return None if classes or rows is not None else x


@rule("base::mode")
def mode(x: Code) -> Code | None:
    if not is_plain(x):
        return None
    return base.mode(as_elements(x))


@rule("base::as.numeric", "base::as.double")
def as_numeric(x: Code) -> Code | None:
    if kinds.is_number(x):
        return x
    if holds(x, "m") or not is_plain(x):
        return None
    return base.as_numeric(x)


@rule("base::as.integer")
def as_integer(x: Code) -> Code | None:
    if is_scalar(x) and holds(x, "biuf") and is_complete(x):
        return py.int(x)
    return base.as_integer(x) if is_plain(x) and not holds(x, "m") else None


@rule("base::as.vector")
def as_vector(x: Code) -> Code | None:
    if kinds.is_data_frame(x):
        return base.as_list(x)
    return x if is_scalar(x) else base.as_vector(x) if is_plain(x) else None


@rule("base::as.list")
def as_list(x: Code) -> Code | None:
    return base.as_list(as_elements(x)) if is_plain(x) else None


@rule("base::identity", "base::force")
def identity(x: Code) -> Code:
    return x


@rule("base::isTRUE")
def is_true(x: Code) -> Code:
    return x if is_scalar(x) and holds(x, "b") and is_complete(x) else base.identical(x, True)


@rule("base::isFALSE")
def is_false(x: Code) -> Code:
    return base.identical(x, False)


direct("base::as.logical", "as_logical")
direct("base::identical", "identical")
direct("base::all.equal", "all_equal")
kinds.ALWAYS_COMPLETE |= {"np.isfinite", "np.isinf", "np.isnan", "isinstance"}
kinds.ALWAYS_COMPLETE |= {f"base.{name}" for name in ("is_na", "is_finite", "is_in", "is_true")}
kinds.ALWAYS_COMPLETE |= {
    f"base.{name}" for name in ("mode", "mode_of", "class_of", "identical", "all_equal")
}
kinds.KEEPS_COMPLETE |= {"np.any", "base.zero_one", "base.as_vector"}
kinds.ALWAYS_COMPLETE |= {"base.type_of", "base.is_vector", "np.ndim"}
rule("base::as.complex")(
    lambda x: x + Code(ast.Constant(0j)) if holds(x, "iufc") or not kinds.is_known(x) else None
)
rule("base::charToRaw")(lambda x: x.encode() if kinds.is_string(x) else None)
