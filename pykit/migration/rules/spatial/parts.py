"""The parts of spatial results, and their summaries."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pykit.migration.record.syntax import Syntax, word
from pykit.migration.rules.clusters.operands import seen_as
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.spatial.operands import is_image, spatstat
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, is_literal, literal
from pykit.migration.translate.names import base, np, pd, py
from pykit.migration.translate.scope import named, translate, value

Part = Callable[[Code], Any]
CURVES = {"r": "r", "theo": "theoretical", "mmean": "theoretical", "iso": "isotropic"}
CURVES |= {"trans": "translation", "border": "border", "rs": "border", "km": "kaplan_meier"}
CURVES |= {"bord.modif": "modified_border", "han": "hanisch", "cs": "chiu_stoyan"}
CURVES |= {
    "un": "uncorrected",
    "raw": "uncorrected",
    "obs": "observed",
    "lo": "lower",
    "hi": "upper",
}


def _fields(**names: str) -> dict[str, Part]:
    return {name: lambda x, own=own: getattr(x, own) for name, own in names.items()}  # type: ignore[misc]


def _ranges(bounds: Part) -> dict[str, Part]:
    return {
        "xrange": lambda x: np.array(bounds(x)[::2]),
        "yrange": lambda x: np.array(bounds(x)[1::2]),
    }


def _estimate(density: Code) -> Code:
    return density.values.T if value(density).estimates is None else density.estimates


def _by_quadrat(of: str) -> Part:
    return lambda test: base.by_quadrat(test, of)


# A class stands ahead of the one that it extends.
PARTS: dict[str, dict[str, Part]] = {
    "Points": {**_fields(x="x", y="y", marks="marks", window="window"), "n": py.len},
    "Window": _ranges(lambda window: window.bounds),
    "KsDensity": {
        "estimate": _estimate,
        "H": lambda density: density.H,
        "x": lambda density: density.estimate.xy,
        "eval.points": lambda d: [d.x, d.y] if value(d).estimates is None else d.estimate.at,
        "cont": lambda density: base.contour_levels(density, np.arange(99, 0, -1)),
    },
    "LineDensity": _fields(estimate="values", h="h", x="data") | {"eval.points": lambda d: d.x},
    "Surface": {
        **_fields(v="values", xcol="x", yrow="y"),
        **_ranges(lambda image: image.grid.bounds),
        "dim": lambda image: np.array(image.grid.shape),
        "xstep": lambda image: image.grid.dx,
        "ystep": lambda image: image.grid.dy,
    },
    "Curves": _fields(**CURVES),
    "QuadratTest": {
        "p.value": lambda test: test.p_value,
        "statistic": lambda test: pd.Series({"X2": test.statistic}),
        "parameter": lambda test: pd.Series({"df": test.df}),
        "observed": _by_quadrat("counts"),
        "expected": _by_quadrat("expected"),
        "residuals": _by_quadrat("residuals"),
    },
    "ClarkEvans": {
        "p.value": lambda test: test.p_value,
        "statistic": lambda test: pd.Series({"R": test.statistic}),
    },
    "TileTest": {"p.value": lambda test: test.p_value},
    "PooledTest": {"p.value": lambda test: test.p_value},
    "DeviationTest": {"p.value": lambda test: test.p_value},
    "CovariateEffect": _fields(rho="values", var="variances"),
    "PoissonModel": _fields(coef="coefficients"),
    "Grading": _fields(brks="breaks"),
    "SpatialSummary": {
        name: lambda x, name=name: x.figures[name]  # type: ignore[misc]
        for name in ("n", "intensity", "area", "mean", "integral")
    },
}


def _part(x: Code, name: str | None) -> Code | None:
    if (owner := next((kind for kind in PARTS if is_a(x, kind)), None)) is None:
        return None
    if name not in PARTS[owner]:
        raise NoRule(f"its rule does not cover the part {name}")
    return PARTS[owner][name](x)


@spatstat("base::$")
def part(x: Code, name: Syntax) -> Code | None:
    return _part(x, word(name))


@spatstat("base::[[")
def element(x: Code, i: Code) -> Code | None:
    return _part(x, literal(i)) if kinds.is_string(i) and is_literal(i) else None


@spatstat("base::$<-")
def set_marks(x: Code, name: Syntax, value: Code) -> Code | None:
    return x.with_marks(value) if is_a(x, "Points") and word(name) == "marks" else None


@spatstat("base::with with.fv")
def among_columns(data: Code, expr: Syntax) -> Code | None:
    if not is_a(data, "Curves"):
        return None
    data = named(data, "curves")
    return translate(expr, **curves_in(data))


def curves_in(x: Code) -> dict[str, Code]:
    """The columns of a summary function, by R's names."""
    known = {name: own for name, own in CURVES.items() if getattr(value(x), own, None) is not None}
    return {name: getattr(x, own) for name, own in known.items()}


@spatstat("base::attr")
def attribute(x: Code, which: Code) -> Code | None:
    return x.sigma if is_a(x, "Intensity", "Risk") and literal(which) == "sigma" else None


@spatstat("base::summary")
def summary(object: Code) -> Code | None:
    fits = is_a(object, "Points", "Window") or is_image(object)
    return base.spatial_summary(object) if fits else None


@spatstat("base::as.data.frame")
def as_frame(x: Code) -> Code | None:
    of_pairs = is_a(x, "Curves") and (is_a(x, "Envelope") or value(x).function not in "FGJ")
    return base.curve_table(x) if of_pairs else None


@spatstat("base::as.function")
def as_function(x: Code) -> Code | None:
    return base.curve_function(x) if is_a(x, "Curves") else None


seen_as(
    "base::as.vector base::as.numeric base::as.data.frame base::as.matrix base::sum base::mean "
    "base::max base::min base::range base::table base::length base::dim base::[ base::/ base::* "
    "base::- stats::sd",
    "QuadratCounts",
    base.quadrat_table,
)
