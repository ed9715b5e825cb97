"""Scales, limits and guides."""

from __future__ import annotations

import functools
from typing import Any

import numpy

from pykit.base.styles.palettes import brewer_kind
from pykit.migration.record.syntax import Call, Constant, Syntax, is_call, word
from pykit.migration.rules.ggplots.arguments import (
    CONVERTERS,
    NULL,
    Options,
    aesthetic,
    arguments_of,
    converted,
    gg,
    listed,
    p9,
    pair,
    taken,
    texts,
    title,
)
from pykit.migration.rules.graphics.arguments import Passed
from pykit.migration.rules.shared.calls import of_base
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, code, is_literal, literal
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import base
from pykit.migration.translate.scope import current, translate

_PASSED_OVER = "n.breaks minor_breaks date_minor_breaks position guide space na.value h c l solid"
_TRANSFORMS = ("identity", "log", "log10", "log2", "log1p", "sqrt", "reverse")
_FORMATS = ("comma", "dollar", "percent", "scientific")
_VIRIDIS = dict(
    zip("ABCDEH", ("magma", "inferno", "plasma", "viridis", "cividis", "turbo"), strict=True)
)
# Palettes of other packages, for which the usual colours stand in.
_OTHERS = {
    "ggthemes": "colorblind economist few fivethirtyeight gdocs hc solarized stata tableau wsj",
    "ggsci": "aaas d3 jama jco lancet nejm npg",
}


def _is_function(syntax: Syntax) -> bool:
    name = Call(syntax, ()).name
    scope = current()
    named = name in scope.script.functions or (name and not scope.has(name))
    return not isinstance(syntax, Constant) and bool(named or hasattr(syntax, "parameters"))


def _labels(passed: Passed, discrete: bool) -> Any:
    syntax = passed.named["labels"]
    name = Call(syntax, ()).name or getattr(syntax, "name", None) or ""
    if (kind := name.removeprefix("label_").removesuffix("_format")) in _FORMATS:
        passed.ignore("labels")
        given = arguments_of(None if is_call(syntax, "::") else syntax, "accuracy")
        if kind == "scientific":
            return p9.label_scientific()
        # plotnine's own round 0.5 to "0", and put no commas in sums of money.
        options = {name: given.take(name) for name in ("accuracy", "scale", "prefix", "suffix")}
        return base.tick_labels(getattr(base, f"{kind}_label"), **options)
    if _is_function(syntax):
        sample = numpy.array(["a", "b"], object) if discrete else numpy.array([1.0, 2.0])
        return base.tick_labels(Function(passed.named.pop("labels")).taking(sample))
    found: Any = passed.label("labels")
    return base.by_level(found) if kinds.is_named(found) and discrete else texts(found)


def _common(passed: Passed, *, discrete: bool) -> Options:
    for short, name in (("lim", "limits"), ("limit", "limits"), ("label", "labels")):
        if short in passed:
            passed.named[name] = passed.named.pop(short)
    passed.ignore(*(name for name, item in passed.named.items() if is_call(item, "waiver")))
    found: Options = {"name": title(passed, "name")}
    for name in ("breaks", "labels"):
        if passed.named.get(name) == NULL:
            passed.ignore(name)
            found[name] = False
    if is_call(passed.named.get("breaks", NULL), "pretty_breaks", "breaks_pretty", "trans_breaks"):
        passed.ignore("breaks")
    if is_call(passed.named.get("labels", NULL), "trans_format"):
        passed.ignore("labels")
    if (breaks := passed.take("breaks")) is not None:
        found["breaks"] = texts(breaks) if discrete else listed(breaks)
    if "labels" in passed:
        found["labels"] = _labels(passed, discrete)
    if (limits := passed.take("limits")) is not None:
        found["limits"] = texts(limits) if discrete else pair(limits)
    if discrete:
        return found | taken(passed, ("drop", "na.translate"))
    for name in ("trans", "transform"):
        if (transform := passed.flag(name, None)) not in (None, *_TRANSFORMS):
            raise NoRule(f"there is no rule for the transformation {transform}")
        found["trans"] = transform or found.get("trans")
    return found


def _axis(passed: Passed, name: str) -> Code:
    options = _common(passed, discrete=name.endswith("discrete"))
    expand = passed.named.pop("expand", NULL)
    if is_call(expand, "c") and not name.endswith("date"):
        options["expand"] = pair(translate(expand))
    if name.endswith("date"):
        options |= taken(passed, ("date_breaks", "date_labels"))
    return getattr(p9, name)(**options)


for _axis_name in "xy":
    for _kind in ("continuous", "discrete", "log10", "reverse", "sqrt", "date", "datetime"):
        _ours = f"scale_{_axis_name}_{_kind.removesuffix('time')}"
        gg(f"scale_{_axis_name}_{_kind}", formals="name breaks", passing_over=_PASSED_OVER)(
            functools.partial(_axis, name=_ours)
        )


def limits_on(axis: str, limits: Code) -> Code | None:
    if kinds.holds(limits, "TC"):
        return getattr(p9, f"scale_{axis}_discrete")(limits=texts(limits))
    if kinds.holds(limits, "M"):
        return getattr(p9, f"scale_{axis}_date")(limits=listed(limits))
    if not is_literal(limits):
        return base.limited(axis, limits)
    falling = literal(limits)[0] > literal(limits)[1]
    return getattr(p9, f"scale_{axis}_{'reverse' if falling else 'continuous'}")(
        limits=pair(limits)
    )


def _limit(passed: Passed, axis: str) -> Code | None:
    ends, passed.unnamed = [*passed.unnamed, *passed.named.values()], []
    passed.named.clear()
    return limits_on(axis, passed.code(ends[0] if len(ends) == 1 else of_base("c", *ends)))


gg("xlim", formals="...")(functools.partial(_limit, axis="x"))
gg("ylim", formals="...")(functools.partial(_limit, axis="y"))


@gg("lims", formals="...")
def lims(passed: Passed) -> Code:
    return code([limits_on(axis, passed.need(axis)) for axis in "xy" if axis in passed])


def _manual(passed: Passed, name: str) -> Options:
    syntax = passed.named.get("values", passed.named.get("value"))
    values = passed.need("values" if "values" in passed else "value")
    convert = CONVERTERS.get(name)
    if isinstance(syntax, Call) and syntax.name == "c" and all(n for n, _ in syntax.arguments):
        parts = {key: translate(item) for key, item in syntax.arguments}
        if all(map(is_literal, parts.values())):
            return {
                "values": {k: converted(convert, v) if convert else v for k, v in parts.items()}
            }
    if is_literal(values):
        return {"values": converted(convert, listed(values)) if convert else listed(values)}  # type: ignore[arg-type]
    return {"values": base.by_level(values, *([getattr(base, convert)] if convert else []))}


def _brewer(passed: Passed, _: str) -> Options:
    palette, kind = passed.flag("palette", 1), passed.flag("type", "seq")
    kind = brewer_kind(palette) or kind
    return {"type": kind, "palette": palette, **taken(passed, ("direction",))}


def _gradient(passed: Passed, _: str) -> Options:
    found = {n: converted("colors", passed.need(n)) for n in ("low", "mid", "high") if n in passed}
    for name in [name for name in ("colours", "colors") if name in passed]:
        found["colors"] = converted("colors", passed.need(name))
    passed.ignore("values", "oob")
    return found | taken(passed, ("midpoint",))


def _viridis(passed: Passed, _: str) -> Options:
    option = passed.flag("option", "D")
    name = _VIRIDIS.get(option, option if option in _VIRIDIS.values() else "viridis")
    passed.ignore("begin", "end", "alpha")
    return {"cmap_name": name + "_r" * (passed.flag("direction", 1) < 0)}


def _as_given(*names: str) -> Any:
    return lambda passed, _: {
        k: pair(v) if k == "range" else v for k, v in taken(passed, names).items()
    }


# For each kind of scale: plotnine's, whether it is discrete, and what reads its own arguments.
_COLOURS = {
    "manual": ("manual", True, _manual),
    "brewer": ("brewer", True, _brewer),
    "distiller": ("distiller", False, _brewer),
    **dict.fromkeys(("discrete", "hue"), ("discrete", True, _as_given())),
    "grey": ("grey", True, _as_given("start", "end")),
    "identity": ("identity", True, _as_given()),
    **{name: (name, False, _gradient) for name in ("gradient", "gradient2", "gradientn")},
    "continuous": ("gradient", False, _gradient),
    "viridis_c": ("cmap", False, _viridis),
    "viridis_d": ("cmap_d", True, _viridis),
}
_SYMBOLS = {name: _COLOURS[name] for name in ("manual", "discrete", "identity")}
_AMOUNTS = {**_SYMBOLS, "continuous": ("continuous", False, _as_given("range"))}


def _scale(passed: Passed, name: str, kind: tuple[str, bool, Any]) -> Code:
    ours, discrete, own = kind
    hidden = getattr(passed.named.get("guide"), "value", None) in ("none", False)
    options = own(passed, name) | _common(passed, discrete=discrete)
    passed.ignore("type", "max_size")
    return getattr(p9, f"scale_{name}_{ours}")(**options, guide=code(None) if hidden else None)


def _register(r_name: str, name: str, kind: tuple[str, bool, Any]) -> None:
    gg(r_name, formals="name", passing_over=_PASSED_OVER)(
        functools.partial(_scale, name=aesthetic(name), kind=kind)
    )


def _either_viridis(passed: Passed, name: str) -> Code:
    kind = _COLOURS["viridis_d" if passed.flag("discrete") else "viridis_c"]
    return _scale(passed, aesthetic(name), kind)


for _name in ("color", "colour", "fill"):
    for _kind, _how in _COLOURS.items():
        _register(f"scale_{_name}_{_kind}", _name, _how)
    for _package, _palettes in _OTHERS.items():
        for _kind in _palettes.split():
            _register(f"{_package}::scale_{_name}_{_kind}", _name, _COLOURS["discrete"])
    gg(f"viridis::scale_{_name}_viridis", formals="name", passing_over=_PASSED_OVER)(
        functools.partial(_either_viridis, name=_name)
    )
for _name in ("shape", "linetype", "size", "linewidth", "alpha"):
    _kinds = _SYMBOLS if _name in ("shape", "linetype") else _AMOUNTS
    for _kind, _how in _kinds.items():
        _register(f"scale_{_name}_{_kind}", _name, _how)
    _register(f"scale_{_name}", _name, _kinds.get("continuous", _kinds["discrete"]))
_register("scale_size_area", "size", _AMOUNTS["continuous"])


@gg("guides", formals="...")
def guides(passed: Passed) -> Code:
    found: Options = {}
    for name, syntax in passed.named.items():
        if aesthetic(name) not in ("color", "fill", "shape", "size", "linetype", "alpha"):
            continue
        if is_call(syntax, "guide_legend", "guide_colorbar", "guide_colourbar"):
            given, legend = arguments_of(syntax, "title"), is_call(syntax, "guide_legend")
            options = taken(given, ("nrow", "ncol", "reverse") if legend else ("reverse",))
            maker = p9.guide_legend if legend else p9.guide_colorbar
            found[aesthetic(name)] = maker(title=title(given, "title"), **options)
        elif word(syntax) in ("none", "F") or getattr(syntax, "value", None) is False:
            found[aesthetic(name)] = "none"
    passed.named.clear()
    return p9.guides(**found)
