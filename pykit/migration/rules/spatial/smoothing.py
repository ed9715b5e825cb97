"""Kernel estimates of intensity and risk, and their bandwidths."""

from __future__ import annotations

from typing import Any

from pykit.migration.record.syntax import Call, Name
from pykit.migration.rules.clusters.operands import seen_as
from pykit.migration.rules.graphics.arguments import Passed
from pykit.migration.rules.shared.arguments import choice_of, chosen, only
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.spatial.operands import (
    NATIVE,
    corrections,
    given,
    holds_only,
    number,
    pattern,
    reading,
    shape,
    spatstat,
)
from pykit.migration.translate import kinds
from pykit.migration.translate.code import NONE, Code, NoRule, as_list, for_each, starred
from pykit.migration.translate.names import base, pd, pk, py
from pykit.migration.translate.rule import Given
from pykit.migration.translate.scope import (
    current,
    holding,
    loop_variables,
    named,
    translate,
    value,
)

_KERNELS = ("gaussian", "quartic", "epanechnikov", "disc")


def kernel_options(passed: Passed, x: Code) -> dict[str, Any]:
    """`sigma` may be a selector, which R calls on the pattern without its weights."""
    syntax, scope = passed.named.get("sigma"), current()
    if isinstance(syntax, Name) and syntax.name.startswith("bw.") and not scope.has(syntax.name):
        passed.named["sigma"] = Given(translate(Call(syntax, ((None, Given(x)),))))
    sigma = passed.take("sigma")
    if sigma is not None and callable(value(sigma)):
        raise NoRule("its rule takes only spatstat's own selectors as a function")
    return {
        "kernel": choice_of(passed.take("kernel"), _KERNELS),
        "sigma": as_list(sigma),
        "varcov": passed.take("varcov"),
        "adjust": passed.take("adjust"),
    }


def edge_of(passed: Passed) -> str | None:
    corrected, at_points = passed.flag("edge", True), passed.flag("diggle")
    return None if not corrected else "diggle" if at_points else "uniform"


def weighted(passed: Passed, x: Code) -> Code:
    weights = passed.take("weights")
    return x if weights is None else x.with_weights(weights)


def raster(passed: Passed, x: Code) -> Any:
    return shape(x, passed.take("eps"), passed.take("dimyx"))


def _is_at_points(passed: Passed) -> bool:
    return chosen(passed.take("at"), ("pixels", "points")) == "points"


def _density(passed: Passed, x: Code) -> Code:
    options, edge, pixels = kernel_options(passed, x), edge_of(passed), raster(passed, x)
    for name in ("se", "positive"):
        only(passed.take(name), name, False)
    leave_out, x = passed.take("leaveoneout"), weighted(passed, x)
    if not _is_at_points(passed):
        return pk.kde(x, **options, shape=pixels, edge=edge, method="binned", **NATIVE)
    pixels = edge and (True if pixels is None else pixels)
    options |= {"edge": edge, "edge_raster": pixels, "leave_one_out": leave_out}
    return pk.kde_at_points(x, **options, **NATIVE).values


def _once(passed: Passed, x: Code) -> Code:
    """The pattern, in a variable if it will be written twice."""
    twice = "eps" in passed or isinstance(passed.named.get("sigma"), Name)
    return named(x, "pattern") if twice else x


@reading("stats::density density.ppp density.splitppp", "x sigma")
def density(passed: Passed, x: Code) -> Any:
    if holds_only(x, "Points") and "weights" not in passed:
        spare = [current().script.names.spare(name, set()) for name in ("kind", "part")]
        with holding(dict(zip(spare, next(iter(value(x).items())), strict=True))) as (name, part):
            return for_each(_density(passed, part), (name, part), x.items(), key=name)
    return _density(passed, _once(passed, x)) if is_a(x, "Points") else None


@reading("densityfun densityfun.ppp", "X sigma")
def density_function(passed: Passed, x: Code) -> Any:
    if "sigma" not in passed and "varcov" not in passed:
        raise NoRule("its rule needs a bandwidth")
    options, edge = kernel_options(passed, x := _once(passed, pattern(x))), edge_of(passed)
    pixels = edge and (True if shape(x) is None else shape(x))
    surface = pk.kde(weighted(passed, x), **options, edge=edge, edge_raster=pixels, **NATIVE)
    return base.function_of(surface)


@reading("relrisk relrisk.ppp", "X sigma")
def relative_risk(passed: Passed, x: Code) -> Any:
    options = kernel_options(passed, x := _once(passed, pattern(x)))
    only(passed.take("casecontrol"), "casecontrol", True)
    several = len(getattr(value(x).marks, "categories", ())) > 2
    if _is_at_points(passed):
        if several or options["sigma"] is None:
            raise NoRule("its rule needs two types and a bandwidth at the points")
        x = named(x, "pattern")
        return base.marks_at_points(x.with_marks(x.marks.codes), **options)
    if several:
        if options["sigma"] is None and options["varcov"] is None:
            raise NoRule("its rule needs a bandwidth for more than two types")
        options |= {"shape": raster(passed, x), "edge": edge_of(passed), "method": "binned"}
        return base.risk_of_each(weighted(passed, x), **options, near=NONE, **NATIVE)
    which = {name: passed.take(name) for name in ("case", "control")}
    both = starred(base.cases_and_controls(weighted(passed, x), **which))
    options |= {"relative": passed.take("relative"), "shape": raster(passed, x)}
    options |= {"edge": edge_of(passed), "method": "binned", "near": NONE}
    risk = pk.relative_risk(both, **options, **NATIVE)
    return base.risk_with_errors(risk) if passed.flag("se") else risk


@spatstat("bw.relrisk bw.relrisk.ppp")
def risk_bandwidth(X: Code, *, warn: Code | None = None) -> Code:
    return pk.relative_risk(starred(base.cases_and_controls(pattern(X))), **NATIVE).sigma


@spatstat("bw.diggle")
def diggle(
    X: Code,
    *,
    correction: Code | None = None,
    hmax: Code | None = None,
    nr: Code | None = None,
    warn: Code | None = None,
) -> Code:
    how = corrections(correction)
    options = {"correction": None if how == "good" else how, "sigma_max": given(hmax), "steps": nr}
    return pk.bandwidth(pattern(X), "diggle", **options, **NATIVE)


def _cross_validated(name: str, method: str) -> None:
    @reading(name, "X")
    def select(passed: Passed, x: Code) -> Any:
        options = {"steps": passed.take("ns"), "sigmas": passed.take("sigma")}
        if (ends := passed.take("srange")) is not None:
            ends = named(as_list(ends), "limits")
            options |= {"sigma_min": py.min(ends), "sigma_max": py.max(ends)}
        if method == "ppl":
            x, options["shortcut"] = weighted(passed, pattern(x)), passed.take("shortcut")
        return pk.bandwidth(pattern(x), method, **options, **NATIVE)


_cross_validated("bw.ppl", "ppl")
_cross_validated("bw.CvL", "cvl")


@spatstat("bw.scott")
def scott(X: Code, isotropic: Code | bool = False, d: Code | None = None) -> Code:
    only(d, "d", 2, None)
    sigma = pk.bandwidth(pattern(X), "scott", isotropic=bool(isotropic) or None, **NATIVE).sigma
    return pd.Series(sigma, ["sigma"] if isotropic else ["sigma.x", "sigma.y"])


spatstat("bw.scott.iso")(lambda X: scott(X, True))
AS_NUMBERS = (
    "base::+ base::- base::* base::/ base::^ base::< base::> base::c base::round base::signif "
    "base::sqrt base::log base::max base::min base::mean base::as.numeric base::as.double "
    "base::as.vector base::unname base::cat base::paste base::paste0 base::sprintf base::format "
    "base::[ base::[[ base::data.frame base::cbind base::rbind base::unlist"
)
seen_as(AS_NUMBERS, "Bandwidth", number)


@reading("Smooth Smooth.ppp markmean", "X sigma")
def smooth(passed: Passed, x: Code) -> Any:
    if not is_a(x, "Points") or not kinds.holds(x.marks, "iuf"):
        return None
    at_points, is_table = _is_at_points(passed), kinds.is_frame(x.marks)
    needs_one = "kernel" in passed or at_points or is_table
    if needs_one and not ("sigma" in passed or "varcov" in passed):
        raise NoRule("its rule needs a bandwidth here")
    options = kernel_options(passed, x := named(x, "pattern") if is_table else _once(passed, x))
    if at_points:
        return None if is_table else base.marks_at_points(weighted(passed, x), **options)
    options |= {"shape": raster(passed, x), "method": "binned", **NATIVE}
    if not is_table:
        return pk.smooth_marks(weighted(passed, x), **options)
    with loop_variables(column=next(iter(value(x).marks))) as (column,):
        each = pk.smooth_marks(weighted(passed, x).with_marks(x.marks[column]), **options)
        return for_each(each, column, x.marks, key=column)


@reading("markvar", "X sigma")
def mark_variance(passed: Passed, x: Code) -> Any:
    if "sigma" not in passed or not kinds.is_array(pattern(x).marks):
        return None
    options = kernel_options(passed, x := _once(passed, x))
    return base.mark_variance(x, **options, shape=raster(passed, x))


@spatstat("bw.smoothppp")
def marks_bandwidth(X: Code, *, warn: Code | None = None) -> Code:
    return pk.smooth_marks(pattern(X), **NATIVE).settings["sigma"]


@spatstat("bw.abram bw.abram.ppp")
def abramson(
    X: Code,
    h0: Code,
    *,
    hp: Code | None = None,
    pilot: Code | None = None,
    trim: Code | None = None,
) -> Code:
    pilot = number(hp) if pilot is None else pilot
    return pk.abramson_sigmas(pattern(X), number(h0), pilot=pilot, trim=trim, method="binned")


@reading("densityAdaptiveKernel densityAdaptiveKernel.ppp", "X bw")
def adaptive(passed: Passed, x: Code) -> Any:
    sigmas, x = passed.take("bw"), _once(passed, pattern(x))
    if sigmas is not None and not kinds.is_vector(sigmas):
        return None
    options: dict[str, Any]
    options = {"sigma": number(passed.need("h0"))} if sigmas is None else {"sigmas": sigmas}
    options["groups"] = passed.need("ngroups") if "ngroups" in passed else "auto"
    options |= {
        "shape": raster(passed, x),
        "edge": "uniform" if passed.flag("edge", True) else None,
    }
    return pk.adaptive_kde(x, **options, method="binned", **NATIVE)
