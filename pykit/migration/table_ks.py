"""The migration table's entries for ks and classInt."""

from __future__ import annotations

from typing import Any

import numpy as np

from pykit.migration import converters as c
from pykit.migration.recording import Call
from pykit.migration.rvalue import RValue, Unsupported
from pykit.migration.terms import Term, term
from pykit.migration.twin import (
    Draft,
    NoEffect,
    Only,
    Results,
    Rule,
    Share,
    Supplied,
    To,
    Twin,
    Within,
    no_effect,
)

_SAMPLED_ABOVE = 3000
_SAMPLE_HINT = (
    "these breaks come from a random sample, which pykit draws as classInt 0.4-11 does and 0.4-9 "
    "does not (`warnLargeN = FALSE` gives the exact breaks in both)"
)


def _two_columns(argument: Supplied) -> Any:
    if (columns := argument.value.frame().shape[1]) != 2:
        raise Unsupported(f"has {columns} column(s), and pykit's twin takes two")
    return c.table(argument)


def _bandwidth_matrix(argument: Supplied) -> Any:
    return argument.earlier("H", argument.value.numbers()) or c.numbers(argument)


def _finish_kde(draft: Draft) -> None:
    options, result = draft.options, draft.call.result
    if options["H"] is None:
        options["H"] = term('pk.ks_bandwidth({}, binned="auto", engine="native")', options["xy"])
    if options["at"] is None:
        shape = result["estimate"].numbers().shape[::-1]
        options["shape"] = None if shape == (151, 151) else shape
    elif size := draft.supplied.get("bgridsize") or draft.supplied.get("gridsize"):
        options["shape"] = tuple(np.resize(size.value.integers(), 2)[::-1].tolist())
    if (corners := {"xmin", "xmax"} & set(draft.supplied)) and len(corners) < 2:
        raise Unsupported("pk.ks_kde takes `xmin` and `xmax` only together")
    if corners:
        sides = (draft.supplied[corner].value.numbers() for corner in ("xmin", "xmax"))
        options["bounds"] = tuple(c.plain(value) for corner in sides for value in corner)


def _kde_results(call: Call) -> Results:
    fit = call.result
    estimate = fit["estimate"].numbers()
    if estimate.ndim == 1:
        return {"estimates": estimate, "H": fit["H"].numbers()}
    x, y = (axis.numbers() for axis in fit["eval.points"].elements())
    return {"values": estimate.T, "x": x, "y": y, "H": fit["H"].numbers()}


def _shares_estimate(fit: RValue) -> list[Share]:
    estimate = fit["estimate"].numbers()
    if estimate.ndim == 1:
        return [("values", "{}.estimates", c.sorted_finite(estimate))]
    return [("values", "{}.values", c.sorted_finite(estimate)), ("kde", "{}", fit.description)]


def _finish_contours(draft: Draft) -> Term:
    fit, options = draft.earlier("x", "kde", "kde")
    approx = draft.get("approx", c.flag, True)
    if options["weights"] and not approx:
        raise Unsupported("contour_levels weighs the points otherwise under `approx = FALSE`")
    if len({"prob", "cont"} & set(draft.supplied)) != 1:
        raise Unsupported("contour_levels needs one of `cont` and `prob`")
    percent = draft.get("cont", c.numbers) or term(
        "100 * (1 - np.array({}))", draft.get("prob", c.numbers)
    )
    return term("{}.contour_levels({}, approx={})", fit, percent, approx)


def _matrix_selector(name: str, method: str, arguments: dict[str, Rule]) -> Twin:
    return Twin(
        f"ks::{name}",
        "pk.ks_bandwidth",
        {"x": To("xy", _two_columns), "deriv.order": Only(0), **arguments},
        lambda call: {"H": call.result.numbers()},
        always={"method": method},
        shares=lambda H: [("H", "{}", H.numbers())],
    )


def _finish_intervals(draft: Draft) -> None:
    options, given = draft.options, draft.supplied["var"]
    values = given.value.numbers()
    # Only a sample depends on the order of the values.
    earlier = None if draft.call.drew else given.earlier("values", c.sorted_finite(values))
    options["values"] = earlier or given.saved(values.ravel(order="F"))
    if options["style"] == "jenks":
        options["closure"] = None
    if options["style"] == "fixed":
        options["classes"] = None
    else:
        options["breaks"] = None
    if draft.call.drew:
        options["sample_above"] = draft.get("largeN", c.number, _SAMPLED_ABOVE)


def _finish_classes(draft: Draft) -> Term:
    grading, given = draft.earlier("clI", "grading", "classIntervals").term, draft.supplied["clI"]
    numbers = given.value["var"].numbers().ravel(order="F")
    values = given.saved(numbers, name=f"{given.given.variable or 'graded'}_values")
    classes = term("{}.classes - {}.level({})", grading, grading, values)
    if np.isnan(numbers).any():
        return term("np.where(np.isnan({}), -1, {})", values, classes)
    return classes


_SEARCHED: dict[str, Rule] = {
    "binned": To("binned", c.flag, default="auto"),
    "nstage": To("stages", c.number),
    "pilot": Only("samse"),
    "pre": Only("sphere"),
    "amise": Only(False),
    "optim.fun": Only("optim"),
    "verbose": NoEffect(),
}

KS_TWINS = (
    Twin(
        "ks::kde",
        "pk.ks_kde",
        {
            "x": To("xy", _two_columns),
            "H": To("H", _bandwidth_matrix),
            "w": To("weights", c.numbers),
            "eval.points": To("at", c.table),
            "binned": To("binned", c.flag, default="auto"),
            "supp": To("support", c.number, default=3.7),
            "gridsize": Within("shape"),
            "bgridsize": Within("shape"),
            "xmin": Within("bounds"),
            "xmax": Within("bounds"),
            "positive": Only(False),
            "density": Only(False),
            "unit.interval": Only(False),
            **no_effect("compute.cont approx.cont verbose"),
        },
        _kde_results,
        finish=_finish_kde,
        shares=_shares_estimate,
    ),
    Twin(
        "ks::contourLevels.kde",
        "KsDensity.contour_levels",
        {
            "x": Within("self"),
            "cont": Within("percent"),
            "prob": Within("percent"),
            "approx": Within("approx"),
        },
        lambda call: {"values": call.result.numbers()},
        finish=_finish_contours,
        defaults="approx=True",
    ),
    _matrix_selector("Hpi", "plugin", _SEARCHED),
    _matrix_selector("Hscv", "scv", _SEARCHED),
    _matrix_selector("Hns", "normal", {}),
    Twin(
        "classInt::classIntervals",
        "pk.grade",
        {
            "var": Within("values"),
            "n": To("classes", c.number),
            "style": To(
                "style",
                c.choice("equal", "quantile", "pretty", "sd", "fisher", "jenks", "fixed"),
                default="quantile",
            ),
            "fixedBreaks": To("breaks", c.numbers),
            "intervalClosure": To("closure", c.choice("left", "right")),
            "largeN": Within("sample_above"),
            "warnLargeN": Within("sample_above"),
            "samp_prop": Only(0.1),
            **no_effect("warnSmallN dataPrecision"),
        },
        lambda call: {"breaks": call.result["brks"].numbers()},
        always={"merge_ties": False},
        finish=_finish_intervals,
        shares=lambda intervals: [("grading", "{}", intervals.description)],
        hint=lambda call: _SAMPLE_HINT if call.drew else None,
        defaults=f"sample_above={_SAMPLED_ABOVE}",
    ),
    Twin(
        "classInt::findCols",
        "Grading.level",
        {"clI": Within("self"), "factor": Only(False)},
        lambda call: {"labels": np.nan_to_num(call.result.numbers().ravel(order="F")) - 1},
        finish=_finish_classes,
        defaults="classes - level(values), and -1 for NA",
    ),
)
