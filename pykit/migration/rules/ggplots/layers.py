"""Geoms, statistics and positions."""

from __future__ import annotations

import functools

import numpy
from pandas.api.typing import DataFrameGroupBy

from pykit.migration.record.syntax import Call, Name, call, is_call, word
from pykit.migration.rules.ggplots.arguments import (
    NULL,
    POINTS_PER_MM,
    Options,
    aesthetic,
    arguments_of,
    converting,
    face,
    gg,
    p9,
    pair,
    renamed,
    side,
    styling,
    taken,
)
from pykit.migration.rules.ggplots.mappings import on_data
from pykit.migration.rules.graphics.arguments import Passed
from pykit.migration.rules.methods.regression import refuse_wide_span
from pykit.migration.rules.shared.arguments import choice_of
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, is_literal, literal
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import IMPORTS, base, np
from pykit.migration.translate.scope import value

_PLACES = ("x", "y", "xmin", "xmax", "ymin", "ymax", "xend", "yend")
_LINES = ("xintercept", "yintercept", "slope", "intercept")
# The arguments of each statistic that plotnine takes as they are.
_STATS = {
    "identity": "",
    "count": "width",
    "sum": "",
    "bin": "bins binwidth breaks center boundary closed pad",
    "bin_2d": "bins binwidth drop",
    "bindot": "binwidth binaxis stackdir stackratio dotsize",
    "density": "bw adjust kernel n trim",
    "ydensity": "bw adjust kernel trim scale",
    "boxplot": "coef",
    "ecdf": "n pad",
    "ellipse": "type level segments",
    "qq": "",
    "qq_line": "",
    "smooth": "se level span n fullrange",
    "function": "n",
    "summary": "",
}
_STAT_POSITIONS = {"bin": "stack", "count": "stack", "density": "stack", "boxplot": "dodge2"}
_GEOM_ARGUMENTS = (
    "varwidth",
    "width",
    "height",
    "nudge_x",
    "nudge_y",
    "direction",
    "sides",
    "notch",
    "just",
)
_PASSED_OVER = (
    "na.rm family lineend linejoin linemitre lineheight check_overlap parse fatten key_glyph "
    "label.size label.padding label.r outlier.fill outlier.stroke notchwidth staplewidth "
    "max.overlaps box.padding point.padding segment.color segment.colour segment.size force "
    "segment.alpha min.segment.length seed arrow.fill show_guide interpolate draw_quantiles "
    "outline.type length"
)
# ggplot2 warns of these where the statistic has no use for them.
_IDLE = ("binwidth", "bins", "se", "width", "mult")
_SUMMARIES = ("mean_se", "mean_sdl", "mean_cl_normal", "median_hilow")
_SAMPLE = numpy.array([1.0, 2.0, 4.0])
_HOLLOW = range(15)


def _font_size(given: Code) -> Options:
    return {"size": round(POINTS_PER_MM * literal(given), 1) if is_literal(given) else given * 2.8}


def _style(passed: Passed, geom: str) -> Options:
    """Those that this geom has no use for are left out, as ggplot2 leaves them."""
    import plotnine

    kind = getattr(plotnine, f"geom_{geom}")
    table = {name: converting(name) for name in ("color", "fill", "shape", "linetype")}
    table |= {name: renamed(name) for name in ("alpha", "size", "stroke", "angle")}
    table |= {"hjust": side("ha", "left", "right"), "vjust": side("va", "bottom", "top")}
    table |= {"fontface": face("fontweight", "fontstyle")}
    table |= {f"outlier.{name}": renamed(f"outlier_{name}") for name in ("size", "alpha")}
    table |= {"outlier.shape": converting("outlier_shape")}
    table |= dict.fromkeys(("outlier.color", "outlier.colour"), converting("outlier_color"))
    if geom in ("text", "label"):
        table["size"] = _font_size
    symbol = getattr(passed.named.get("shape", passed.named.get("pch")), "value", None)
    found = styling(passed, table)
    if symbol in _HOLLOW and symbol not in (3, 4) and issubclass(kind, plotnine.geom_point):
        found["fill"] = "none"
    if found.get("outlier_shape") == "":  # they are hidden, but the axis still reaches them
        found |= {"outlier_shape": None, "outlier_alpha": 0}
    if is_call(arrow := passed.named.pop("arrow", NULL), "arrow"):
        given = taken(arguments_of(arrow, "angle length ends type"), ("ends", "type"))
        found["arrow"] = p9.arrow(length=0.1, **given)
    return {k: v for k, v in found.items() if k in {*kind.aesthetics(), *kind.DEFAULT_PARAMS}}


def _smoother(passed: Passed) -> Options:
    method = passed.named.pop("method", NULL)
    name = "auto" if method == NULL else word(method) or Call(method, ()).name
    if name not in ("auto", "lm", "glm", "loess", "gam"):
        raise NoRule("there is no rule for this method of smoothing")
    if name in ("auto", "loess") and "span" in passed:
        refuse_wide_span(passed.code(passed.named["span"]))
    found: Options = {"method": None if name == "auto" else name}
    if (formula := passed.take("formula")) is not None and repr(formula).replace(
        " ", ""
    ) != "'y~x'":
        if name not in ("lm", "glm"):
            raise NoRule(f"there is no rule for a formula with the method {name}")
        found["formula"] = formula
    elif name == "gam" and formula is not None:
        found["method"] = "lm"
    if name == "glm" and is_call(passed.named.get("method.args", NULL), "list"):
        options = arguments_of(passed.named.pop("method.args"), "family")
        family = options.named.pop("family", Name("gaussian"))
        link = arguments_of(family, "link").named.get("link")
        if options.named or options.unnamed:
            raise NoRule("its rule takes only the family in method.args")
        given = {
            "family": word(family) or getattr(family, "name", None),
            "link": link and word(link),
        }
        found["method_args"] = {key: item for key, item in given.items() if item}
    return found


def _summary(passed: Passed) -> Options:
    found: Options = {}
    for ours, names in {
        "y": "fun fun.y",
        "ymin": "fun.min fun.ymin",
        "ymax": "fun.max fun.ymax",
    }.items():
        for name in [name for name in names.split() if name in passed]:
            function = Function(passed.named.pop(name))
            plain = function.name in ("mean", "median", "sum", "min", "max")
            found[f"fun_{ours}"] = getattr(np, function.name) if plain else function.taking(_SAMPLE)  # type: ignore[arg-type]
    if "fun.data" in passed and not Function(passed.named["fun.data"]).name:
        found["fun_data"] = Function(passed.named.pop("fun.data")).taking(_SAMPLE)
    elif "fun.data" in passed:
        if (name := word(passed.named.pop("fun.data")) or "") not in _SUMMARIES:
            raise NoRule("there is no rule for this function of summaries")
        found["fun_data"] = name
        options = arguments_of(passed.named.pop("fun.args", None), "...")
        given = {"mult": options.take("mult"), "confidence_interval": options.take("conf.int")}
        if options.named or options.unnamed:
            raise NoRule("its rule does not take these fun.args")
        found["fun_args"] = {key: item for key, item in given.items() if item is not None} or None
    return found


def _curve(passed: Passed) -> Options:
    more = passed.named.pop("args", call("list"))
    if not is_call(more, "list", "c") or "fun" not in passed:
        raise NoRule("its rule needs fun, and args as a list that is written out")
    function = Function(passed.named.pop("fun"))
    return {"fun": function.taking(_SAMPLE, dots=more.arguments), "xlim": pair(passed.take("xlim"))}  # type: ignore[attr-defined]


_SPECIAL = {"smooth": _smoother, "summary": _summary, "function": _curve}


def frame(given: Code | None) -> Code | None:
    if isinstance(value(given), DataFrameGroupBy):
        return given.obj  # type: ignore[union-attr]
    if given is not None and kinds.is_known(given) and not kinds.is_frame(given):
        raise NoRule("its rule needs the data as a data frame")
    return given


def _drop_overruled(passed: Passed) -> None:
    """An aesthetic that a layer sets is not also mapped."""
    if isinstance(mapping := passed.named.get("mapping"), Call) and mapping.name == "aes":
        fixed = {aesthetic(name) for name, item in passed.named.items() if item != NULL}
        kept = [pair for pair in mapping.arguments if aesthetic(pair[0] or "") not in fixed]
        passed.named["mapping"] = Call(mapping.function, tuple(kept)) if kept else NULL


def _layer(passed: Passed, name: str) -> Code:
    import plotnine

    if name == "geom_errorbarh" and "height" in passed:
        passed.named["width"] = passed.named.pop("height")
    name = _RENAMED.get(name, name)
    family, _, own = name.partition("_")
    other = "stat" if family == "geom" else "geom"
    chosen = passed.flag(other, None)
    chosen = chosen or ("area" if name == "stat_density" else None)
    usual = getattr(plotnine, name).DEFAULT_PARAMS[other]
    geom, stat = (own, chosen or usual) if family == "geom" else (chosen or usual, own)
    if stat not in _STATS or f"geom_{geom}" not in IMPORTS:
        raise NoRule(f"there is no rule for the {other} {chosen}")
    data = frame(passed.take("data"))
    _drop_overruled(passed)
    with on_data(value(data)):
        mapping = passed.take("mapping")
    options: Options = {"data": data, other: chosen if chosen != usual or own == "area" else None}
    options |= _SPECIAL[stat](passed) if stat in _SPECIAL else {}
    options |= taken(passed, [*_STATS[stat].split(), *_PLACES, *_LINES, "inherit.aes", "group"])
    kind = getattr(plotnine, f"geom_{geom}")
    accepted = {*kind.DEFAULT_PARAMS, *kind.DEFAULT_AES}
    options |= taken(passed, [name for name in _GEOM_ARGUMENTS if name in accepted])
    if "label" in passed:
        options["label"] = passed.label("label")
    options["position"] = passed.take("position")
    # plotnine positions a statistic as it would the geom.
    moved = _STAT_POSITIONS.get(stat, "identity")
    if (
        family == "stat"
        and options["position"] is None
        and kind.DEFAULT_PARAMS["position"] != moved
    ):
        options["position"] = moved
    if (legend := passed.take("show.legend")) is not None and kinds.holds(legend, "b"):
        options["show_legend"] = legend
    passed.ignore(*_IDLE)
    leading = [] if mapping is None else [mapping]
    return getattr(p9, name)(*leading, **options, **_style(passed, geom))


_RENAMED = {"geom_errorbarh": "geom_errorbar", "geom_function": "stat_function"}
_RENAMED |= dict.fromkeys(("geom_bin2d", "stat_bin2d", "stat_bin_2d"), "geom_bin_2d")
_RENAMED |= {"geom_text_repel": "geom_text", "geom_label_repel": "geom_label"}
for _name in [*(name for name in IMPORTS if name.startswith(("geom_", "stat_"))), *_RENAMED]:
    _package = "ggrepel" if _name.endswith("repel") else "ggplot2"
    _third = "stat" if _name.startswith("geom_") and _name != "geom_function" else "geom"
    gg(
        f"{_package}::{_name}", formals=f"mapping data {_third} position", passing_over=_PASSED_OVER
    )(functools.partial(_layer, name=_name))


@gg("annotate", formals=f"geom {' '.join(_PLACES)}", passing_over=_PASSED_OVER)
def annotate(passed: Passed) -> Code:
    if f"geom_{(geom := passed.flag('geom'))}" not in IMPORTS:
        raise NoRule(f"there is no rule for the geom {geom}")
    places = {name: passed.take(name) for name in list(passed.named) if name in _PLACES}
    places = {
        k: x.to_numpy() if kinds.is_series(x) else as_list(x)
        for k, x in places.items()
        if x is not None
    }
    return p9.annotate(geom, **places, label=passed.label("label"), **_style(passed, geom))


@gg("ggpubr::stat_cor", formals="mapping data method", passing_over=_PASSED_OVER)
def stat_cor(passed: Passed) -> Code:
    data = frame(passed.take("data"))
    with on_data(value(data)):
        mapping = passed.take("mapping")
    if mapping is not None and "label=" in repr(mapping):
        raise NoRule("its rule writes only the usual label")
    passed.ignore("show.legend")
    method = choice_of(passed.take("method"), ("pearson", "kendall", "spearman"))
    options = taken(passed, ("label.x", "label.y", "p.accuracy", "r.accuracy"))
    leading = [] if mapping is None else [mapping]
    return base.stat_cor(*leading, data=data, method=method, **options, **_style(passed, "text"))


@gg("expand_limits", formals="...")
def expand_limits(passed: Passed) -> Code:
    return p9.expand_limits(**taken(passed, ("x", "y")))


def _position(passed: Passed, name: str, formals: str) -> Code:
    options = taken(passed, formals.split())
    if (seed := options.pop("seed", None)) is not None and repr(seed) != "np.nan":
        options["random_state"] = seed
    return getattr(p9, name)(**options)


for _name, _formals in {
    "dodge": "width preserve",
    "dodge2": "width preserve padding reverse",
    "stack": "vjust reverse",
    "fill": "vjust reverse",
    "jitter": "width height seed",
    "jitterdodge": "jitter.width jitter.height dodge.width seed",
    "nudge": "x y",
    "identity": "",
}.items():
    gg(f"position_{_name}", formals=_formals)(
        functools.partial(_position, name=f"position_{_name}", formals=_formals)
    )
