"""Quadrats, distances to neighbours, and the summary functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.rules.graphics.arguments import Options, Passed
from pykit.migration.rules.shared.arguments import choice_of, chosen, only
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.spatial.images import field
from pykit.migration.rules.spatial.operands import (
    NATIVE,
    corrections,
    holds_only,
    is_unmarked_model,
    number,
    pattern,
    reading,
    shape,
    spatstat,
)
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, choice, f_string, for_each
from pykit.migration.translate.names import base, pd, pk, py
from pykit.migration.translate.scope import current, loop_variables, named, value

_MATRIX = ("matrix", "array")
kinds.CLASSES_MADE |= dict.fromkeys(("distances_to_types", "model_limits"), _MATRIX)


def _quadrats(passed: Passed) -> dict[str, Any]:
    only(passed.take("left.open"), "left.open", True)
    return {name: number(passed.take(name)) for name in ("nx", "ny", "xbreaks", "ybreaks")}


def _in_bands(passed: Passed, x: Code) -> Code | None:
    if is_a(bands := named(passed.need("tess"), "bands"), "Tiles"):
        return pk.district_test(pattern(x), bands, **NATIVE)
    if not is_a(bands, "Bands"):
        return None
    return pk.band_test(pattern(x), bands.surface, bands.breaks, **NATIVE)


@reading("quadratcount quadratcount.ppp", "X nx ny")
def quadrat_counts(passed: Passed, x: Code) -> Any:
    if "tess" in passed:
        return _in_bands(passed, x)
    return pk.quadrat_counts(pattern(x), **_quadrats(passed), **NATIVE)


@reading("quadrat.test quadrat.test.ppp quadrat.test.quadratcount", "X nx ny alternative method")
def quadrat_test(passed: Passed, x: Code) -> Any:
    if is_a(x, "TileTest") or "tess" in passed:
        return x if is_a(x, "TileTest") else _in_bands(passed, x)
    if is_a(x, "QuadratCounts"):
        x = named(x, "quadrats")
        x, options = x.points, {"xbreaks": x.xbreaks, "ybreaks": x.ybreaks}
    else:
        options = _quadrats(passed)
    only(passed.take("method"), "method", "Chisq")
    only(passed.take("CR"), "CR", 1)
    side = choice_of(passed.take("alternative"), ("two.sided", "regular", "clustered"))
    if is_unmarked_model(x) and value(x).covariates:
        return base.model_quadrat_test(x, **options, alternative=side)
    if holds_only(x, "Points"):
        return pk.pooled_quadrat_test(x, **options, alternative=side, **NATIVE)
    return pk.quadrat_test(pattern(x), **options, alternative=side, **NATIVE)


def _ripley(passed: Passed) -> Options:
    only(passed.take("var.approx"), "var.approx", False)
    passed.ignore("ratio")
    return {"correction": corrections(passed.take("correction"))}


def _inhomogeneous(passed: Passed) -> Options:
    options = {"correction": corrections(passed.take("correction")), "edge_raster": True}
    if "lambda" not in passed:
        return options | {"sigma": number(passed.take("sigma"))}
    source = field(passed.named.pop("lambda"))
    if is_a(source, "PoissonModel"):
        raise NoRule("its rule does not fit a model again")
    return options | {"intensity": source}


def _cross(passed: Passed) -> Options:
    passed.ignore("ratio")
    types = {"first": passed.take("i") if "i" in passed else passed.take("from")}
    types["second"] = passed.take("j") if "j" in passed else passed.take("to")
    return types | {"correction": corrections(passed.take("correction"))}


def _correlation(passed: Passed) -> Options:
    only(passed.take("kernel"), "kernel", "epanechnikov")
    only(passed.take("divisor"), "divisor", "r")
    options = {"sigma": number(passed.take("bw")), "stoyan": passed.take("stoyan")}
    options |= {"binned": passed.flag("fast", True) or None}
    return options | {"correction": corrections(passed.take("correction"))}


def _of_distances(weighted: str, **fixed: Any) -> Callable[[Passed], Options]:
    known = dict.fromkeys(("km", "best", "Kaplan"), "kaplan_meier") | {"none": "none"}
    known |= {"rs": "border", "border": "border", "raw": "none"}
    known |= dict.fromkeys(("han", "Hanisch", "cs"), weighted)
    return lambda passed: {"correction": corrections(passed.take("correction"), known), **fixed}


# Each with its twin, its arguments by position, and what reads its options.
FUNCTIONS: dict[str, tuple[Code, str, Callable[[Passed], Options]]] = {
    "Kest": (pk.ripley_k, "X", _ripley),
    "Lest": (pk.ripley_l, "X", _ripley),
    "Kinhom": (pk.inhomogeneous_k, "X lambda", _inhomogeneous),
    "Linhom": (pk.inhomogeneous_l, "X lambda", _inhomogeneous),
    "Kcross": (pk.cross_k, "X i j r", _cross),
    "Lcross": (pk.cross_l, "X i j", _cross),
    "pcf": (pk.pair_correlation, "X", _correlation),
    "pcf.ppp": (pk.pair_correlation, "X", _correlation),
    "Gest": (pk.g_function, "X r", _of_distances("hanisch", swept=True)),
    "Fest": (pk.f_function, "X", _of_distances("chiu_stoyan", swept=True)),
    "Jest": (pk.j_function, "X", _of_distances("hanisch", swept=True)),
}


def function_options(name: str, passed: Passed, x: Code) -> Options:
    options = {own: number(passed.take(own)) for own in ("r", "rmax")} | FUNCTIONS[name][2](passed)
    if name.endswith("cross") and (options["first"] is None) != (options["second"] is None):
        # R takes the first or the second type, even if that is the one given.
        at = int(options["second"] is None)
        options[("first", "second")[at]] = x.marks.categories[at]
    if options["correction"] == "good" and name not in ("Kest", "Lest"):
        raise NoRule('its rule does not take correction = "good"')
    if current().script.notes.get("npixel") is not None and name not in ("Kest", "Lest"):
        raise NoRule("its rule does not take another size of raster")
    return options


def _summary_function(name: str) -> None:
    method, formals, _ = FUNCTIONS[name]

    @reading(name, formals)
    def estimate(passed: Passed, x: Code) -> Code:
        x = named(pattern(x), "pattern") if name.endswith("cross") else pattern(x)
        options = function_options(name, passed, x)
        if name in ("Kest", "Lest") and (most := passed.take("nlarge")) is not None:
            x, usual = named(x, "pattern"), ["isotropic", "translation", "border"]
            options["correction"] = options["correction"] or choice(
                py.len(x) < most, usual, "border"
            )
        return method(x, **options, **NATIVE)


for _name in FUNCTIONS:
    _summary_function(_name)


def _one(k: Code | None) -> Code | None:
    if k is not None and not kinds.is_number(k):
        raise NoRule("its rule takes one k")
    return k


@spatstat("nndist nndist.ppp")
def neighbour_distances(X: Code, *, k: Code | None = None, by: Code | None = None) -> Code | None:
    if by is not None:
        return (
            base.distances_to_types(pattern(X), by) if k is None and kinds.is_factor(by) else None
        )
    if k is not None and kinds.is_array(k):
        X = named(pattern(X), "pattern")
        with loop_variables(k=1) as (rank,):
            column, name = neighbour_distances(X, k=rank), f_string("dist.", (rank, ".0f"))
            return kinds.of_classes(pd.DataFrame(for_each(column, rank, k, key=name)), _MATRIX)
    return pk.nearest_neighbours(pattern(X), k=_one(k), **NATIVE).values


@spatstat("nncross")
def cross_distances(X: Code, Y: Code, *, what: Code | None = None, k: Code | None = None) -> Code:
    if what is not None and chosen(what, ("dist", "which")) == "dist":
        return pk.nearest_neighbours(pattern(X), pattern(Y), k=_one(k), **NATIVE).values
    if what is None and k is not None:
        raise NoRule("its rule takes k only with what")
    table = base.nearest_table(pattern(X), pattern(Y), k=_one(k))
    return table if what is None else table["which"].to_numpy()


spatstat("minnndist")(lambda X: neighbour_distances(X).min())
spatstat("maxnndist")(lambda X: neighbour_distances(X).max())


@spatstat("nnwhich nnwhich.ppp")
def neighbours(X: Code, *, k: Code | None = None) -> Code:
    return base.nearest_table(pattern(X), k=_one(k))["which"].to_numpy()


@spatstat("distmap")
def distance_map(X: Code, *, eps: Code | None = None, dimyx: Code | None = None) -> Code:
    return pk.distance_map(pattern(X), shape=shape(X, eps, dimyx), swept=True, **NATIVE)


def _clark_evans(correction: Code | None) -> str | None:
    return None if correction is None else chosen(correction, ("none", "Donnelly", "cdf")).lower()


@spatstat("clarkevans")
def clark_evans(X: Code, correction: Code | None = None) -> Code:
    if correction is None:
        return base.clark_evans_indices(pattern(X))
    return pk.clark_evans(pattern(X), correction=_clark_evans(correction), **NATIVE).statistic


@spatstat("clarkevans.test")
def clark_evans_test(
    X: Code, *, correction: Code | None = None, alternative: Code | None = None
) -> Code:
    sides = {"two.sided": None, "less": "clustered", "greater": "regular"}
    sides |= {"clustered": "clustered", "regular": "regular"}
    options = {
        "correction": _clark_evans(correction),
        "alternative": sides[chosen(alternative, list(sides))],
    }
    return pk.clark_evans(pattern(X), **options, **NATIVE)
