"""Plots that one call makes. Each is written out as the layers that it stands for."""

from __future__ import annotations

import functools
from typing import Any

from pykit.migration.record.syntax import LEFT_OUT, Call, Constant, Name, Syntax, is_call, word
from pykit.migration.rules.ggplots.arguments import NULL, aesthetic, arguments_of, gg, p9
from pykit.migration.rules.ggplots.layers import frame
from pykit.migration.rules.ggplots.plots import add_written
from pykit.migration.rules.graphics.arguments import Passed
from pykit.migration.rules.shared.calls import call_of, of_base
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, as_list, code, literal
from pykit.migration.translate.names import base, pd
from pykit.migration.translate.rule import Given
from pykit.migration.translate.scope import translate, value

_STYLES = ("color", "fill", "shape", "size", "alpha", "linetype")
_AESTHETICS = ("x", "y", *_STYLES, "group", "label", "weight", "sample")
_PUBR_STYLING = "palette ggtheme legend legend.title font.x font.y font.label add.params repel"
_PUBR_GEOMS = {"ggscatter": "point", "ggboxplot": "boxplot", "ggviolin": "violin"}
_PUBR_GEOMS |= {"ggdensity": "density", "gghistogram": "histogram", "ggbarplot": "col"}
_PUBR_OPTIONS: dict[str, dict[str, Any]] = {
    "histogram": {"position": "identity"},
    "violin": {"trim": False},
    "col": {"width": 0.7},
}


def _ggplot2(name: str, /, *operands: Any, **named: Any) -> Call:
    return call_of(f"ggplot2::{name}", *operands, **named)


def _labels(given: dict[str, Syntax]) -> list[Call]:
    names = {"main": "title", "title": "title", "xlab": "x", "ylab": "y"}
    labels = {names[name]: given.pop(name) for name in names if name in given}
    labels = {k: NULL if getattr(v, "value", None) is False else v for k, v in labels.items()}
    return [_ggplot2("labs", **labels)] if labels else []


def _together(plot: Code, parts: list[Call]) -> Code:
    for part in parts:
        plot = code(add_written(Given(plot), part))
    return plot


def _started(rows: Code | None, mapping: dict[str, Syntax]) -> Code:
    data = NULL if rows is None else Given(rows)
    return translate(_ggplot2("ggplot", data, _ggplot2("aes", **mapping)))


@gg("qplot", "quickplot", formals="x y")
def qplot(passed: Passed) -> Code:
    rows, geoms, logged = passed.take("data"), passed.flag("geom", None), passed.flag("log", "")
    given, passed.named = passed.named, {}
    mapping = {
        name: given.pop(name)
        for name, item in list(given.items())
        if aesthetic(name) in _AESTHETICS and not is_call(item, "I")
    }
    if not geoms and {"sample", "y"} & mapping.keys():
        geoms = "qq" if "sample" in mapping else "point"
    elif not geoms:
        continuous = kinds.holds(translate(mapping["x"], columns_of=rows), "iufM")
        geoms = "histogram" if continuous else "bar"
    after = _labels(given)
    after += [_ggplot2(name, given.pop(name)) for name in ("xlim", "ylim") if name in given]
    after += [_ggplot2(f"scale_{axis}_log10") for axis in "xy" if axis in logged]
    if (facets := given.pop("facets", None)) is not None:
        two_sided = isinstance(facets, Call) and len(facets.operands) == 2
        after.append(_ggplot2("facet_grid" if two_sided else "facet_wrap", facets))
    fixed = {k: v.operands[0] if is_call(v, "I") else v for k, v in given.items()}  # type: ignore[attr-defined]
    geoms = [geoms] if isinstance(geoms, str) else geoms
    layers = [_ggplot2(f"geom_{geom}", **fixed) for geom in geoms]
    return _together(_started(rows, mapping), [*layers, *after])


def _additions(passed: Passed, geom: str, mapping: dict[str, Syntax]) -> list[Call]:
    added, band = passed.flag("add", "none"), passed.flag("conf.int")
    coloured = {"fill": mapping["color"]} if band and "color" in mapping else {}
    if added in ("reg.line", "loess") and geom == "point":
        method = Name("lm" if added == "reg.line" else "loess")
        return [_ggplot2("geom_smooth", _ggplot2("aes", **coloured), method=method, se=band)]
    if added == "jitter" and geom in ("boxplot", "violin"):
        return [
            _ggplot2(
                "geom_point", position=p9.position_jitterdodge(dodge_width=0.8, random_state=1)
            )
        ]
    if added != "none":
        raise NoRule(f"there is no rule for adding {added!r}")
    return []


def _pubr(passed: Passed, geom: str) -> Code:
    """Columns are named by strings, and so may a colour be."""
    rows = passed.need("data")
    if kinds.is_vector(rows) and geom in ("density", "histogram"):
        rows, passed.named["x"] = pd.DataFrame({"x": rows}), Constant("x", "character")
    columns = value(frame(rows)).columns
    mapping: dict[str, Syntax] = {
        name: Name(word(passed.named.pop(name)) or "")
        for name, item in list(passed.named.items())
        if name in _AESTHETICS and isinstance(item, Constant) and item.value in columns
    }
    if geom in ("boxplot", "violin", "col") and "x" in mapping:
        name = word(mapping["x"]) or ""
        order = passed.take("order")
        levels = (
            base.in_order_met(rows[name])
            if order is None
            else base.factor(rows[name], as_list(order))
        )
        if order is not None or not kinds.is_factor(rows[name]):
            rows = rows.assign(**{name: levels})
    after = [*_additions(passed, geom, mapping), *_labels(passed.named)]
    if geom == "point" and (text := mapping.pop("label", None) or passed.named.pop("label", None)):
        after.append(_ggplot2("geom_text", _ggplot2("aes", label=text), vjust=0))
    method = passed.named.pop("cor.method", "pearson") if geom == "point" else None
    if method and passed.flag("cor.coef"):
        after.append(call_of("ggpubr::stat_cor", method=method))
    if (facets := passed.named.pop("facet.by", None)) is not None:
        after.append(_ggplot2("facet_wrap", facets))
    fixed: dict[str, Any] = {
        n: passed.named.pop(n)
        for n in ("color", "fill", "shape", "size", "alpha", "bins", "binwidth")
        if n in passed
    }
    if geom in ("boxplot", "violin"):
        fixed["position"] = p9.position_dodge(0.8)
    fixed |= _PUBR_OPTIONS.get(geom, {})
    layer = _ggplot2(f"geom_{geom}", **fixed)
    return _together(_started(rows, mapping), [layer, *after, _ggplot2("theme_classic")])


for _name, _geom in _PUBR_GEOMS.items():
    gg(f"ggpubr::{_name}", formals="data x y", passing_over=_PUBR_STYLING)(
        functools.partial(_pubr, geom=_geom)
    )


@gg("ggpubr::ggqqplot", formals="data x", passing_over=f"{_PUBR_STYLING} size shape")
def ggqqplot(passed: Passed) -> Code | None:
    values = passed.need("data")
    if "x" in passed:
        values = values[literal(passed.need("x"))]
    if not kinds.is_vector(values):
        return None
    return _together(base.ggqqplot(values), _labels(passed.named))


@gg("GGally::ggpairs", formals="data mapping columns title", passing_over="progress axisLabels")
def ggpairs(passed: Passed) -> Code | None:
    data = passed.need("data")
    if not kinds.is_frame(data):
        return None
    mapping = arguments_of(passed.named.pop("mapping", None), "...")
    mapping.data = data
    colours = [mapping.take(name) for name in list(mapping.named) if aesthetic(name) == "color"]
    mapping.ignore("alpha")
    if mapping.named or mapping.unnamed:
        raise NoRule("its rule maps only a colour")
    if (wanted := passed.named.pop("columns", None)) is not None:
        data = translate(of_base("[", data, LEFT_OUT, wanted))
    return base.ggpairs(data, color=colours[0] if colours else None, title=passed.text("title"))
