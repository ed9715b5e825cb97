"""The migration table's entries for spatstat."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from pykit.migration import converters as c
from pykit.migration import patterns
from pykit.migration.recording import Call
from pykit.migration.rvalue import RValue, Unsupported
from pykit.migration.terms import term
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
)

_SELECTORS = {"bw.diggle": "diggle", "bw.ppl": "ppl", "bw.CvL": "cvl", "bw.scott": "scott"}
_CORRECTIONS = {"iso": "isotropic", "trans": "translation", "border": "border", "un": "uncorrected"}


def _sigma(argument: Supplied) -> Any:
    value = argument.value
    if value.type != "closure":
        return argument.earlier("sigma", value.numbers()) or c.number_or_pair(argument)
    if value.text not in _SELECTORS:
        raise Unsupported(f"is a function other than {', '.join(_SELECTORS)}")
    return _SELECTORS[value.text]


def _weights(draft: Draft, pattern: Supplied) -> np.ndarray | None:
    return draft.get("weights", lambda given: patterns.weights_of(given.value, pattern.value))


def _set_points(draft: Draft) -> None:
    name = "x" if "x" in draft.supplied else "X"
    weights = _weights(draft, draft.supplied[name])
    draft.options["points"] = draft.get(name, lambda x: patterns.points(x, weights=weights))


def _old_shortcut(selector: RValue) -> bool | None:
    """False for the bw.ppl of older spatstat, whose default was the other one."""
    default = selector.attribute("shortcut")
    return None if default.is_null or c.scalar(default) else False


def _set_selector(draft: Draft, pattern: Supplied) -> None:
    """Write out a selector where pk.kde would call it otherwise: R gives it no weights."""
    if not isinstance(selector := draft.options["sigma"], str):
        return
    shortcut = _old_shortcut(draft.supplied["sigma"].value)
    if shortcut is False or "weights" in draft.supplied:
        options = {"points": patterns.points(pattern), "method": selector, "shortcut": shortcut}
        chosen = Draft(draft.call, "pk.bandwidth", 1, {}, options).term()
        draft.options["sigma"] = term("{}.sigma", chosen)


def _set_edge(draft: Draft) -> None:
    corrected = "diggle" if draft.get("diggle", c.flag) else "uniform"
    draft.options["edge"] = corrected if draft.get("edge", c.flag, True) else None


def _set_pixels(draft: Draft) -> None:
    # The shape is read from the result, because R shrinks `eps` until whole pixels fit.
    shape = tuple(draft.call.result["dim"].integers().tolist())
    draft.options.update(shape=None if shape == (128, 128) else shape, method="binned")


def _set_raster(draft: Draft, pattern: Supplied) -> None:
    """Away from pixels, spatstat reads the edge correction from a raster."""
    raster = draft.get("dimyx", c.number_or_pair, True)
    if "eps" in draft.supplied:
        sides = np.array(patterns.window(pattern.value["window"]).sides)
        counts = np.ceil(sides / draft.supplied["eps"].value.numbers())
        raster = tuple(counts[::-1].astype(int).tolist())
    draft.options["edge_raster"] = raster if draft.options["edge"] else None


def _finish_density(draft: Draft) -> None:
    _set_points(draft)
    _set_selector(draft, draft.supplied["x"])
    _set_edge(draft)
    if draft.get("at", c.choice("pixels", "points")) == "points":
        draft.function = "pk.kde_at_points"
        draft.options["leave_one_out"] = draft.get("leaveoneout", c.flag)
        _set_raster(draft, draft.supplied["x"])
    else:
        _set_pixels(draft)


def _finish_densityfun(draft: Draft) -> None:
    if not {"sigma", "varcov"} & set(draft.supplied):
        raise Unsupported("pykit has no twin of the bandwidth that densityfun takes by default")
    _set_points(draft)
    _set_selector(draft, draft.supplied["X"])
    _set_edge(draft)
    draft.options["edge_raster"] = True if draft.options["edge"] else None


def _finish_relrisk(draft: Draft) -> None:
    pattern = draft.supplied["X"]
    marks = pattern.value["marks"]
    if not marks.inherits("factor") or len(kinds := marks.attribute("levels").strings()) != 2:
        raise Unsupported("pk.relative_risk compares exactly two kinds of point")

    def position(given: Supplied) -> int:
        value = given.value
        return (
            kinds.index(value.strings()[0])
            if value.type == "character"
            else int(c.scalar(value)) - 1
        )

    case = draft.get("case", position, 1 - draft.get("control", position, 0))
    weights, is_case = _weights(draft, pattern), marks.numbers() == case + 1
    draft.options["cases"], draft.options["controls"] = (
        patterns.points(pattern, weights=weights, keep=keep, name=kinds[kind])
        for keep, kind in ((is_case, case), (~is_case, 1 - case))
    )
    _set_edge(draft)
    _set_pixels(draft)


def _image_or_values(result: RValue) -> np.ndarray:
    return result["v"].numbers() if result.inherits("im") else result.numbers()


def _values(call: Call) -> Results:
    return {"values": _image_or_values(call.result)}


def _shares_values(result: RValue) -> list[Share]:
    return [("values", "{}.values", c.sorted_finite(_image_or_values(result)))]


def _finish_search(draft: Draft) -> None:
    _set_points(draft)
    if "shortcut" not in draft.supplied:
        draft.options["shortcut"] = _old_shortcut(draft.call.definition)
    if "srange" in draft.supplied:
        ends = draft.supplied["srange"].value.numbers().tolist()
        draft.options.update(sigma_min=min(ends), sigma_max=max(ends))


def _selector(name: str, arguments: dict[str, Rule]) -> Twin:
    return Twin(
        f"spatstat.explore::{name}",
        "pk.bandwidth",
        {"X": Within("points"), **arguments},
        lambda call: {"sigma": call.result.numbers()},
        always={"method": _SELECTORS[name]},
        finish=_finish_search,
        shares=lambda result: [("sigma", "{}.sigma", result.numbers())],
    )


def _count_results(call: Call) -> Results:
    counts = call.result
    if (values := counts.numbers()).ndim == 2:
        return {"counts": values[::-1]}
    # In a polygon, R lists only the tiles that meet it.
    shape = [len(counts.attribute(name).numbers()) - 1 for name in ("ybreaks", "xbreaks")]
    layout = np.zeros(shape)
    names = counts.attribute("dimnames").elements()[0].strings()
    for name, count in zip(names, values, strict=True):
        row, column = map(int, re.findall(r"\d+", name))
        layout[-row, column - 1] = count
    return {"counts": layout}


def _test_results(call: Call) -> Results:
    names = {"statistic": "statistic", "df": "parameter", "p_value": "p.value"}
    return {ours: call.result[theirs].numbers() for ours, theirs in names.items()}


def _finish_test_of_counts(draft: Draft) -> None:
    draft.options.update(draft.earlier("X", "quadrats", "quadratcount").options)


def _finish_ripley(draft: Draft) -> None:
    _set_points(draft)
    columns = [name for name in draft.call.result.names() if name not in ("r", "theo")]
    if others := [name for name in columns if name not in _CORRECTIONS]:
        raise Unsupported(f"pykit has no twin of the estimate {others[0]}")
    draft.options["correction"] = ["none" if n == "un" else _CORRECTIONS[n] for n in columns]


def _ripley_results(call: Call) -> Results:
    names = {"r": "r", "theo": "theoretical", **_CORRECTIONS}
    return {names[name]: call.result[name].numbers() for name in call.result.names()}


_KERNEL: dict[str, Rule] = {
    "sigma": To("sigma", _sigma),
    "varcov": To("varcov", c.numbers),
    "adjust": To("adjust", c.number),
    "kernel": To("kernel", c.choice("gaussian", "quartic", "epanechnikov", "disc")),
    "edge": Within("edge"),
    "diggle": Within("edge"),
}
_PIXELS: dict[str, Rule] = {"eps": Within("shape"), "dimyx": Within("shape"), "se": Only(False)}
_SEARCH: dict[str, Rule] = {
    "srange": Within("sigma_min, sigma_max"),
    "ns": To("steps", c.number),
    "sigma": To("sigmas", c.numbers),
    "warn": NoEffect(),
}
_QUADRATS: dict[str, Rule] = {
    "X": To("points", patterns.points),
    "nx": To("nx", c.number),
    "ny": To("ny", c.number),
    "xbreaks": To("xbreaks", c.numbers),
    "ybreaks": To("ybreaks", c.numbers),
}
_CHI_SQUARED: dict[str, Rule] = {
    "alternative": To("alternative", c.choice("two.sided", "regular", "clustered")),
    "method": Only("Chisq"),
    "CR": Only(1),
}
_RIPLEY: dict[str, Rule] = {
    "X": Within("points"),
    "r": To("r", c.numbers),
    "rmax": To("rmax", c.number),
    "correction": Within("correction"),
    "nlarge": Within("correction"),
    "var.approx": Only(False),
    "ratio": NoEffect(),
}

SPATSTAT_TWINS = (
    Twin(
        "spatstat.explore::density.ppp",
        "pk.kde",
        {
            "x": Within("points"),
            "weights": Within("points"),
            **_KERNEL,
            **_PIXELS,
            "at": Within("pk.kde_at_points"),
            "leaveoneout": Within("leave_one_out"),
            "positive": Only(False),
            "verbose": NoEffect(),
        },
        _values,
        finish=_finish_density,
        shares=_shares_values,
        defaults='edge="uniform", method="binned" (at points: edge_raster=True)',
    ),
    Twin(
        "spatstat.explore::densityfun.ppp",
        "pk.kde",
        {"X": Within("points"), "weights": Within("points"), **_KERNEL},
        lambda call: {"values": call.result["values"].numbers()},
        finish=_finish_densityfun,
        at=lambda probe: {axis: probe[axis].numbers() for axis in "xy"},
        defaults='edge="uniform", edge_raster=True, then .at(x, y)',
    ),
    _selector(
        "bw.diggle",
        {
            "correction": To(
                "correction",
                c.choice(
                    "isotropic",
                    "border",
                    "translation",
                    Ripley="isotropic",
                    translate="translation",
                ),
            ),
            "hmax": To("sigma_max", c.number),
            "nr": To("steps", c.number),
            "warn": NoEffect(),
        },
    ),
    _selector(
        "bw.ppl", {"weights": Within("points"), **_SEARCH, "shortcut": To("shortcut", c.flag)}
    ),
    _selector("bw.CvL", _SEARCH),
    _selector("bw.scott", {"isotropic": To("isotropic", c.flag), "d": Only(2)}),
    Twin(
        "spatstat.geom::quadratcount.ppp",
        "pk.quadrat_counts",
        {**_QUADRATS, "left.open": Only(True)},
        _count_results,
        shares=lambda counts: [("quadrats", "{}", counts.description)],
    ),
    Twin(
        "spatstat.explore::quadrat.test.ppp",
        "pk.quadrat_test",
        _QUADRATS | _CHI_SQUARED,
        _test_results,
    ),
    Twin(
        "spatstat.explore::quadrat.test.quadratcount",
        "pk.quadrat_test",
        {"X": Within("points, nx, ny"), **_CHI_SQUARED},
        _test_results,
        finish=_finish_test_of_counts,
    ),
    Twin("spatstat.explore::Kest", "pk.ripley_k", _RIPLEY, _ripley_results, finish=_finish_ripley),
    Twin("spatstat.explore::Lest", "pk.ripley_l", _RIPLEY, _ripley_results, finish=_finish_ripley),
    Twin(
        "spatstat.explore::relrisk.ppp",
        "pk.relative_risk",
        {
            "X": Within("cases, controls"),
            "control": Within("controls"),
            "case": Within("cases"),
            "weights": Within("cases, controls"),
            "relative": To("relative", c.flag),
            **_KERNEL,
            **_PIXELS,
            "at": Only("pixels"),
            "casecontrol": Only(True),
        },
        _values,
        positional=2,
        finish=_finish_relrisk,
        shares=_shares_values,
        defaults='edge="uniform", method="binned"',
    ),
)
