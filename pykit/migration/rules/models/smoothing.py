"""Components, densities, interpolation, roots and minima."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Syntax, call
from pykit.migration.rules.models.formulas import data_of, is_formula, variables_of
from pykit.migration.rules.models.twins import is_a, twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import base, np
from pykit.migration.translate.rule import Given, rule
from pykit.migration.translate.scope import translate, value

_KERNELS = (
    "gaussian",
    "epanechnikov",
    "rectangular",
    "triangular",
    "biweight",
    "cosine",
    "optcosine",
)
_MOST_COLUMNS = 50
kinds.CLASSES_MADE["cmdscale"] = ()


def _is_numbers(x: Any) -> bool:
    return x is not None and (kinds.holds(x, "iufb") or not kinds.is_known(x))


def _has_firm_signs(x: Any) -> bool:
    if not _is_numbers(x):
        return False
    if (kinds.is_frame(x) or kinds.is_matrix(x)) and value(x).shape[1] > _MOST_COLUMNS:
        raise NoRule("with so many columns, rounding decides the signs of the components")
    return True


twin(
    "stats::prcomp",
    "prcomp",
    "x retx=True center scale_:scale tol=None rank_:rank",
    applies=_has_firm_signs,
)
twin("stats::princomp", "princomp", "x cor scores=True", applies=_is_numbers)


def _of_formula(name: str) -> None:
    @rule(f"stats::{name}")
    def components(formula: Code, data: Code | None = None, **options: Syntax) -> Code | None:
        if not is_formula(formula) or variables_of(formula, data := data_of(data)):
            return None
        columns = Given(base.complete_columns(formula, data))
        return translate(call(name, columns, **options))


_of_formula("prcomp")
_of_formula("princomp")
twin("stats::cmdscale", "cmdscale", "d k eig=False")


@rule("base::summary", first=True)
def summary(object: Code, loadings: Code | None = None) -> Code | None:
    return object.summary(loadings=loadings) if is_a(object, "Components") else None


@rule("stats::loadings")
def loadings(x: Code) -> Code | None:
    return (
        x.rotation
        if is_a(x, "Components")
        else x.loadings
        if is_a(x, "RotatedComponents")
        else None
    )


@rule("stats::predict")
def predict(object: Code, newdata: Code | None = None) -> Code | None:
    if not is_a(object, "Components"):
        return None
    return object.scores if newdata is None else object.predict(newdata)


twin(
    "stats::density stats::density.default",
    "density",
    "x bw adjust kernel weights n from_:start to:stop cut na_rm:skipna",
    applies=_is_numbers,
    kernel=_KERNELS,
)
twin("stats::poly", "poly", "x degree raw", unnamed=2, applies=kinds.is_vector)
twin("stats::contrasts", "contrasts", "x", applies=kinds.is_factor)
twin("stats::ecdf", "ecdf", "x", applies=_is_numbers)
twin(
    "stats::approx",
    "approx",
    "x y xout method n rule",
    unnamed=3,
    applies=_is_numbers,
    method=("linear", "constant"),
)
twin("stats::spline", "spline", "x y n method=fmm xout", unnamed=2, applies=_is_numbers)


def _bandwidth(name: str) -> None:
    rule(f"stats::bw.{name}")(lambda x: base.bandwidth(x, name))


for _name in ("nrd0", "nrd", "ucv", "bcv", "SJ"):
    _bandwidth(_name)


@rule("stats::integrate")
def integrate(f: Function, lower: Code, upper: Code, dots: Any = ()) -> Code:
    return base.integrate(f.taking(np.array([0.5]), dots=dots), lower, upper)


def _ends(interval: Code | None, lower: Code | None, upper: Code | None) -> Any:
    return [lower, upper] if interval is None else as_list(interval)


@rule("stats::uniroot")
def uniroot(
    f: Function,
    interval: Code | None = None,
    dots: Any = (),
    *,
    lower: Code | None = None,
    upper: Code | None = None,
    tol: Code | None = None,
) -> Code:
    return base.uniroot(f.taking(0.5, dots=dots), _ends(interval, lower, upper), tol=tol)


@rule("stats::optimize", "stats::optimise")
def optimize(
    f: Function,
    interval: Code | None = None,
    dots: Any = (),
    *,
    lower: Code | None = None,
    upper: Code | None = None,
    maximum: Code | None = None,
    tol: Code | None = None,
) -> Code:
    return base.optimize(
        f.taking(0.5, dots=dots), _ends(interval, lower, upper), maximum=maximum, tol=tol
    )
