"""Labels and themes. What plotnine cannot style is passed over."""

from __future__ import annotations

import functools
import re

from pykit.migration.record.syntax import is_call
from pykit.migration.rules.ggplots.arguments import (
    Options,
    aesthetic,
    converting,
    face,
    gg,
    is_from,
    p9,
    pair,
    renamed,
    side,
    styling,
    taken,
    title,
)
from pykit.migration.rules.graphics.arguments import Passed
from pykit.migration.rules.graphics.plotmath import symbol
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code, NoRule, literal
from pykit.migration.translate.rule import Effect, rule

_TITLES = ("x", "y", "title", "subtitle", "caption", "tag")
_LABELS = (*_TITLES, "color", "fill", "shape", "size", "linetype", "alpha")
_OWN = ("bw", "classic", "dark", "gray", "light", "linedraw", "minimal", "void")
# The nearest of plotnine's themes.
_THEMES = {
    **{f"ggplot2::theme_{name}": name for name in _OWN},
    "ggplot2::theme_grey": "gray",
    "ggplot2::theme_test": "bw",
    "ggthemes::theme_tufte": "tufte",
    "ggthemes::theme_map": "void",
    **{f"ggthemes::theme_{name}": "538" for name in ("fivethirtyeight", "economist", "wsj")},
    **{
        f"ggthemes::theme_{name}": "bw" for name in ("few", "base", "calc", "stata", "excel", "par")
    },
    **{
        f"ggthemes::theme_{name}": "minimal"
        for name in ("economist_white", "gdocs", "hc", "clean", "pander", "solarized", "igray")
    },
    **dict.fromkeys(("cowplot::theme_cowplot", "ggpubr::theme_pubr"), "classic"),
    **dict.fromkeys(("hrbrthemes::theme_ipsum", "ggpubr::theme_pubclean"), "minimal"),
}


def _labs(passed: Passed) -> Code:
    """ggplot2 keeps a label for which there is no aesthetic, and never shows it."""
    if any(is_call(item, "list") for item in passed.unnamed):
        raise NoRule("its rule does not take a list")
    wanted = [name for name in passed.named if aesthetic(name) in _LABELS]
    found = {aesthetic(name): title(passed, name) for name in wanted}
    passed.unnamed, passed.named = [], {}
    return p9.labs(**found)


def _one_label(passed: Passed, name: str) -> Code:
    if "label" in passed:
        passed.named = {name: passed.named.pop("label"), **passed.named}
    return _labs(passed)


gg("labs", formals="...")(_labs)
gg("xlab", formals="label")(functools.partial(_one_label, name="x"))
gg("ylab", formals="label")(functools.partial(_one_label, name="y"))
gg("ggtitle", formals="label subtitle")(functools.partial(_one_label, name="title"))


@rule("latex2exp::TeX")
def tex(input: Code) -> str:
    """As plain text, in which Greek letters are themselves."""
    text = re.sub(r"\\([A-Za-z]+)", lambda command: symbol(command[1]), literal(input))
    return re.sub(r"[${}]", "", text)


def _whole_theme(passed: Passed, name: str) -> Code:
    options = taken(passed, ("base_size",))
    passed.unnamed, passed.named = [], {}
    return getattr(p9, f"theme_{name}")(**options)


for _r_name, _name in _THEMES.items():
    gg(_r_name, formals="base_size")(functools.partial(_whole_theme, name=_name))

_STROKE = {
    "color": converting("color"),
    "size": renamed("size"),
    "linetype": converting("linetype"),
}
_TEXT = {"color": converting("color"), "size": renamed("size"), "angle": renamed("rotation")}
_TEXT |= {"face": face("weight", "style"), "hjust": side("ha", "left", "right")}
_ELEMENTS = {
    "blank": ("", {}),
    "text": ("family face colour size hjust vjust angle", _TEXT),
    "line": ("colour linewidth linetype", _STROKE),
    "rect": ("fill colour linewidth linetype", {"fill": converting("fill"), **_STROKE}),
}


def _element(passed: Passed, name: str) -> Code:
    options = styling(passed, _ELEMENTS[name][1])
    passed.unnamed, passed.named = [], {}
    return getattr(p9, f"element_{name}")(**options)


for _name, (_formals, _) in _ELEMENTS.items():
    gg(f"element_{_name}", formals=_formals)(functools.partial(_element, name=_name))


def _setting(name: str, given: Code) -> Options:
    if is_from(given, "element_base", "element_blank"):
        return {name: given}
    if name in ("legend_position", "legend_justification", "legend_direction", "aspect_ratio"):
        return {name: given if kinds.is_scalar(given) else pair(given)}
    return {}


def _settings(passed: Passed) -> Options:
    from plotnine.themes.themeable import themeable

    known = {r: name for r in passed.named if (name := r.replace(".", "_")) in themeable.registry()}
    found = styling(passed, {r: functools.partial(_setting, name) for r, name in known.items()})
    passed.named.clear()
    return found


@gg("theme", formals="...")
def theme(passed: Passed) -> Code:
    return p9.theme(**_settings(passed))


@gg("theme_update", formals="...")
def theme_update(passed: Passed) -> Effect:
    return Effect.unseen(p9.theme_update(**_settings(passed)))


@rule("ggplot2::theme_set")
def theme_set(new: Code) -> Effect:
    return Effect.unseen(p9.theme_set(new))


@rule("ggplot2::theme_get")
def theme_get() -> Code:
    return p9.theme_get()
