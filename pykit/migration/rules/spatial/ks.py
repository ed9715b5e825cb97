"""ks's densities and bandwidths, and classInt's intervals."""

from __future__ import annotations

from typing import Any

from pykit.migration.rules.clusters.operands import seen_as
from pykit.migration.rules.graphics.arguments import Passed
from pykit.migration.rules.shared.arguments import chosen, only
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.spatial.operands import NATIVE, reading
from pykit.migration.rules.spatial.smoothing import AS_NUMBERS
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, items, starred
from pykit.migration.translate.names import base, np, pk, rng
from pykit.migration.translate.rule import rule
from pykit.migration.translate.scope import named, value

_SUPPORT, _SAMPLED_ABOVE = 3.7, 3000
_STYLES = ("quantile", "equal", "pretty", "sd", "fisher", "jenks", "fixed")


def _two_columns(x: Code) -> Code:
    if kinds.is_known(x) and getattr(value(x), "shape", ())[1:] != (2,):
        raise NoRule("its rule covers two columns")
    return x


def _reversed(sides: Code) -> Any:
    written = items(sides)
    return tuple(written[::-1]) if written else sides if kinds.is_scalar(sides) else np.flip(sides)


def _spread(corner: Code) -> list[Code]:
    return items(corner) or [starred(corner)]


@reading("ks::kde", "x H h gridsize gridtype xmin xmax supp eval.points binned")
def kde(passed: Passed, x: Code) -> Any:
    passed.ignore("compute.cont", "approx.cont")
    for name in ("positive", "density", "unit.interval"):
        only(passed.take(name), name, False)
    options: dict[str, Any]
    if kinds.is_vector(x):
        options = {"h": passed.take("h"), "nodes": passed.take("gridsize")}
        return pk.ks_kde_1d(x, **options, binned=passed.flag("binned", True) or None, **NATIVE)
    H, binned, size = passed.take("H"), passed.take("binned"), passed.take("gridsize")
    if H is None and binned is not None:
        H = pk.ks_bandwidth(x := named(x, "xy"), binned="auto", **NATIVE)
    size = passed.take("bgridsize") if "bgridsize" in passed else size
    options = {"weights": passed.take("w"), "shape": None if size is None else _reversed(size)}
    if "xmin" in passed or "xmax" in passed:
        options["bounds"] = (*_spread(passed.need("xmin")), *_spread(passed.need("xmax")))
    options |= {"at": passed.take("eval.points"), "binned": "auto" if binned is None else binned}
    options["support"] = passed.need("supp") if "supp" in passed else _SUPPORT
    return pk.ks_kde(_two_columns(x), H=H, **options, **NATIVE)


@rule("ks::hpi")
def plug_in(x: Code) -> Code:
    return pk.ks_kde_1d(x, binned=True, **NATIVE).h


def _selector(name: str, method: str) -> None:
    @reading(f"ks::{name}", "x nstage" if method != "normal" else "x")
    def select(passed: Passed, x: Code) -> Any:
        usual = {"deriv.order": 0, "pilot": "samse", "pre": "sphere", "amise": False}
        for own, allowed in (usual | {"optim.fun": "optim"}).items():
            only(passed.take(own), own, allowed)
        options: dict[str, Any] = {}
        if method != "normal":
            options["binned"] = passed.need("binned") if "binned" in passed else "auto"
            options["stages"] = passed.take("nstage")
        return pk.ks_bandwidth(_two_columns(x), method, **options, **NATIVE)


_selector("Hpi", "plugin")
_selector("Hscv", "scv")
_selector("Hns", "normal")
seen_as(f"{AS_NUMBERS} base::diag base::det base::solve base::%*%", "KsBandwidth", lambda x: x.H)


@rule("ks::contourLevels")
def contour_levels(
    x: Code, prob: Code | None = None, cont: Code | None = None, *, approx: Code | bool = True
) -> Code | None:
    if not is_a(x, "KsDensity") or (prob is None) == (cont is None):
        return None
    if not approx and value(np.ptp(x.estimate.weights)):
        raise NoRule("its rule weighs the points otherwise under approx = FALSE")
    percent = [] if cont is None else [as_list(cont)]
    return base.contour_levels(x, *percent, below=as_list(prob), approx=None if approx else False)


@rule("stats::predict", first=True)
def predict(object: Code, *, x: Code) -> Code | None:
    if not is_a(object, "KsDensity") or not (kinds.is_frame(x) or kinds.is_matrix(x)):
        return None
    fit = named(object, "density")
    return fit.estimate.interpolated(fit.values, np.asarray(x, dtype="float"))


@reading("classInt::classIntervals", "var n style")
def class_intervals(passed: Passed, values: Code) -> Any:
    passed.ignore("warnSmallN", "dataPrecision")
    only(passed.take("samp_prop"), "samp_prop", 0.1)
    style, classes = chosen(passed.take("style"), _STYLES), passed.take("n")
    breaks, closure = passed.take("fixedBreaks"), passed.take("intervalClosure")
    options: dict[str, Any] = {
        "style": style,
        "closure": None if style == "jenks" else closure,
        "merge_ties": False,
    }
    largest = passed.need("largeN") if "largeN" in passed else _SAMPLED_ABOVE
    if passed.flag("warnLargeN", True) and style in ("fisher", "jenks"):
        options |= {"sample_above": largest, "seed": rng}
    options |= {"breaks": as_list(breaks)} if style == "fixed" else {"classes": classes}
    values = values.ravel(order="F") if kinds.is_matrix(values) else values
    return pk.grade(values, **options, **NATIVE)


@rule("classInt::findCols")
def find_classes(clI: Code) -> Code:
    return base.class_numbers(clI)
