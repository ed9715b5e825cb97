"""Pixel images: arithmetic on them, and their values."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy

from pykit.migration.record.syntax import Syntax
from pykit.migration.rules.clusters.operands import seen_as
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.rules.spatial.operands import (
    is_function,
    is_image,
    number,
    shape,
    spatstat,
    window,
)
from pykit.migration.translate import kinds
from pykit.migration.translate.code import Code
from pykit.migration.translate.functions import Function
from pykit.migration.translate.names import base, np
from pykit.migration.translate.scope import translate

_SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_SIGNS |= {"^": operator.pow}


def _arithmetic(sign: str, apply: Callable[..., Any]) -> None:
    @spatstat(f"base::{sign}")
    def translation(e1: Code, e2: Code | None = None) -> Any:
        if e2 is None:
            return -e1 if sign == "-" and is_image(e1) else None
        fit = all(is_image(x) or kinds.is_number(x) for x in (e1, e2))
        return apply(e1, e2) if fit and (is_image(e1) or is_image(e2)) else None


def _pixelwise(name: str) -> None:
    spatstat(f"base::{name}")(lambda x: getattr(np, name)(x) if is_image(x) else None)


for _sign, _apply in _SIGNS.items():
    _arithmetic(_sign, _apply)
for _name in ("log", "log10", "exp", "sqrt", "abs"):
    _pixelwise(_name)

seen_as(
    "base::max base::min base::range base::mean base::sum stats::median stats::quantile",
    "Surface",
    base.pixel_values,
)
seen_as("base::dim base::nrow base::ncol base::as.matrix", "Surface", lambda image: image.values)


@spatstat("eval.im")
def evaluate(expr: Syntax) -> Code | None:
    """Only where each step is one that R also takes on whole images."""
    return (
        found if is_image(found := translate(expr)) and "pixel_values" not in repr(found) else None
    )


@spatstat("integral integral.im")
def integral(f: Code) -> Code | None:
    return f.mass if is_image(f) else None


@spatstat("base::[")
def at_points(x: Code, i: Code | None = None, *, drop: Code | None = None) -> Code | None:
    if not is_image(x):
        return None
    if i is None:
        return base.pixel_values(x) if drop is None else None
    return base.pixels_at(x, i, drop=drop) if is_a(i, "Points") else None


@spatstat("base::as.data.frame")
def as_frame(x: Code) -> Code | None:
    return base.pixel_table(x) if is_image(x) else None


def field(syntax: Syntax) -> Code:
    """An image, a number, or a function of x and y as one that takes arrays."""
    if not is_function(syntax):
        return number(translate(syntax))
    sample = numpy.linspace(0.1, 0.9, 5)
    return Function(syntax).taking(sample, sample)


@spatstat("as.im")
def as_image(
    X: Syntax, W: Code | None = None, *, eps: Code | None = None, dimyx: Code | None = None
) -> Code | None:
    source = field(X)
    if W is None:
        return source if is_image(source) and eps is None and dimyx is None else None
    if kinds.is_matrix(source) or is_a(source, "Points", "Window"):
        return None
    return base.as_image(source, window(W), shape=shape(W, eps, dimyx))


@spatstat("base::cut cut.im")
def cut(
    x: Code, breaks: Code, labels: Code | None = None, include_lowest: Code | None = None
) -> Code | None:
    fits = is_image(x) and kinds.is_vector(breaks)
    return base.cut_image(x, breaks, labels=labels, include_lowest=include_lowest) if fits else None


@spatstat("tess")
def tessellation(*, image: Code | None = None, tiles: Code | None = None) -> Code | None:
    if image is None and tiles is not None and (kinds.is_list(tiles) or kinds.is_dict(tiles)):
        return base.tiles_of(tiles)
    return image if tiles is None and is_a(image, "Bands") else None


spatstat("distfun")(lambda X: base.distance_function(X) if is_a(X, "Points") else None)
