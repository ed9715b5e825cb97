"""Components, densities, interpolation, roots and minima."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import (
    LEFT_OUT,
    Call,
    Syntax,
    call,
    is_call,
    walk,
    word,
)
from pykit.migration.rules.models.fitting import require_omission
from pykit.migration.rules.models.formulas import (
    data_of,
    is_formula,
    refuse_own_contrasts,
    variables_of,
)
from pykit.migration.rules.shared.arguments import chosen, operand
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.shared.twins import twin
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import base, np, py
from pykit.migration.translate.rule import Effect, Given, rule
from pykit.migration.translate.scope import current, translate, value

_KERNELS = (
    "gaussian",
    "epanechnikov",
    "rectangular",
    "triangular",
    "biweight",
    "cosine",
    "optcosine",
)
# Beyond this LAPACK works in blocks, and R's own signs change from one processor to another.
_MOST_COLUMNS = 32
kinds.CLASSES_MADE["cmdscale"] = ()


def _is_numbers(x: Any) -> bool:
    return x is not None and (kinds.holds(x, "iufb") or not kinds.is_known(x))


def _has_firm_signs(x: Any) -> bool:
    if not _is_numbers(x):
        return False
    if (kinds.is_frame(x) or kinds.is_matrix(x)) and value(x).shape[1] > _MOST_COLUMNS:
        raise NoRule("with so many columns, rounding decides the signs of the components")
    return True


def _takes_only(part: str) -> bool:
    """Whether the statement takes this part of a decomposition, and no other."""
    parts = walk(current().script.whole_statement or LEFT_OUT)
    return any(
        is_call(p, "$") and is_call(p.operands[0], "eigen", "svd") and word(p.operands[1]) == part
        for p in parts
        if isinstance(p, Call)
    )


@rule("base::eigen")
def eigen(x: Code, symmetric: Code | None = None, only_values: Code | None = None) -> Code | None:
    firm = only_values or _takes_only("values") or _has_firm_signs(x)
    return base.eigen(x, symmetric=symmetric, only_values=only_values) if firm else None


rule("base::svd")(lambda x: base.svd(x) if _takes_only("d") or _has_firm_signs(x) else None)


twin(
    "stats::prcomp",
    "prcomp",
    "x retx=True center scale_:scale tol=None rank_:rank ...",
    applies=_has_firm_signs,
)
twin(
    "stats::princomp",
    "princomp",
    "x cor scores=True covmat=None subset=None fix_sign=True ...",
    applies=_is_numbers,
)


def _of_formula(name: str) -> None:
    @rule(f"stats::{name}")
    def components(formula: Code, data: Code | None = None, **options: Syntax) -> Code | None:
        if not is_formula(formula) or variables_of(formula, data := data_of(data)):
            return None
        require_omission(options.pop("na.action", None))
        if "subset" in options:
            return None
        columns = Given(base.complete_columns(formula, data))
        return translate(call(name, columns, **options))


_of_formula("prcomp")
_of_formula("princomp")
twin("stats::cmdscale", "cmdscale", "d k eig")
twin("stats::cancor", "cancor", "x y", unnamed=2)
twin("stats::varimax", "varimax", "x")


@rule("base::print", first=True)
def loadings_above(x: Code, *, cutoff: Syntax, digits: Syntax | None = None) -> Effect:
    """R leaves small loadings blank."""
    return Effect(py.print(x), value=x)


@rule("base::summary", first=True)
def summary(object: Code, loadings: Code | None = None) -> Code | None:
    return object.summary(loadings=loadings) if is_a(object, "Components") else None


@rule("stats::loadings")
def loadings(x: Code) -> Code | None:
    if is_a(x, "Components"):
        return x.rotation
    return x.loadings if is_a(x, "RotatedComponents") else None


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


@rule("stats::contrasts")
def contrasts(x: Syntax) -> Code | None:
    refuse_own_contrasts({word(x.operands[-1] if isinstance(x, Call) else x) or ""})
    return base.contrasts(factor) if kinds.is_factor(factor := operand(x)) else None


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


@rule("stats::optim")
def optim(
    par: Code,
    fn: Function,
    dots: Any = (),
    *,
    method: Code | None = None,
    control: Syntax | None = None,
) -> Code | None:
    """The other methods end where rounding decides."""
    settings = dict(getattr(control, "arguments", ()))
    chosen(method, ("Nelder-Mead",))
    if {name for name, _ in dots} & {"gr", "lower", "upper", "hessian", None}:
        raise NoRule("its rule covers only the simplex, with no Hessian")
    if settings.keys() - {"fnscale", "maxit", "reltol"} or (control and not settings):
        return None
    options = {str(name): translate(item) for name, item in settings.items()}
    return base.optim(fn.taking(value(par * 1.0), dots=dots), par, **options)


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
