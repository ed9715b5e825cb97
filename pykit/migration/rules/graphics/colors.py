"""Colours and palettes."""

from __future__ import annotations

from typing import Any

from pykit.migration.translate.code import Code, as_list
from pykit.migration.translate.names import base
from pykit.migration.translate.rule import Effect, rule


@rule("grDevices::rgb")
def rgb(
    red: Code,
    green: Code,
    blue: Code,
    alpha: Code | None = None,
    *,
    maxColorValue: Code | None = None,
) -> Code:
    return base.rgb(red, green, blue, alpha=alpha, most=maxColorValue)


@rule("grDevices::gray", "grDevices::grey")
def gray(level: Code, alpha: Code | None = None) -> Code:
    return base.gray(level, alpha=alpha)


@rule("grDevices::hsv")
def hsv(
    h: Code | None = None, s: Code | None = None, v: Code | None = None, alpha: Code | None = None
) -> Code:
    return base.hsv(h=h, s=s, v=v, alpha=alpha)


@rule("grDevices::rainbow")
def rainbow(
    n: Code,
    s: Code | None = None,
    v: Code | None = None,
    start: Code | None = None,
    end: Code | None = None,
    alpha: Code | None = None,
    rev: Code | bool = False,
) -> Code:
    shades = base.rainbow(n, s=s, v=v, start=start, end=end, alpha=alpha)
    return shades[::-1] if rev else shades


def _scale(function: Code) -> Any:
    def shades(n: Code, alpha: Code | None = None, rev: Code | bool = False) -> Code:
        return function(n, alpha=alpha)[::-1] if rev else function(n, alpha=alpha)

    return shades


for _name in ("heat", "terrain", "topo", "cm"):
    rule(f"grDevices::{_name}.colors")(_scale(getattr(base, f"{_name}_colors")))


@rule("grDevices::gray.colors", "grDevices::grey.colors")
def gray_colors(
    n: Code,
    start: Code | None = None,
    end: Code | None = None,
    gamma: Code | None = None,
    alpha: Code | None = None,
) -> Code:
    return base.gray_colors(n, start=start, end=end, gamma=gamma, alpha=alpha)


@rule("grDevices::colorRampPalette")
def color_ramp(colors: Code) -> Code:
    return base.color_ramp(as_list(colors))


@rule("grDevices::adjustcolor")
def adjustcolor(col: Code, alpha_f: Code | int = 1) -> Code:
    return base.fade(as_list(col), alpha_f)


@rule("grDevices::colors", "grDevices::colours")
def color_names() -> Code:
    return base.color_names()


@rule("grDevices::palette")
def palette(value: Code | None = None) -> Code | Effect:
    return base.palette() if value is None else Effect.unseen(base.palette(as_list(value)))


@rule("RColorBrewer::brewer.pal")
def brewer_pal(n: Code, name: Code) -> Code:
    return base.brewer(n, name)
