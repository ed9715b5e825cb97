"""Graphical settings, the division of pages, and devices."""

from __future__ import annotations

from pathlib import PurePath
from typing import Any

from pykit.base.styles.colors import colors
from pykit.migration.record.syntax import Syntax, word
from pykit.migration.rules.graphics.arguments import Passed, drawing, nothing
from pykit.migration.rules.shared.operands import is_a
from pykit.migration.translate import kinds
from pykit.migration.translate.code import (
    Code,
    NoRule,
    as_list,
    is_literal,
    items,
    literal,
    starred,
)
from pykit.migration.translate.names import base, np, plt
from pykit.migration.translate.rule import Effect, rule
from pykit.migration.translate.scope import value

# For each device: its format, and whether its size is in pixels.
_FILES = {"png": "png", "jpeg": "jpg", "tiff": "tiff", "pdf": "pdf", "cairo_pdf": "pdf"}
_FILES |= {"svg": "svg", "postscript": "ps"}
_IN_PIXELS = ("png", "jpeg", "tiff")
_SAME_FORMAT = {"jpeg": "jpg", "tif": "tiff", "eps": "ps"}
_SCREENS = ("dev.new", "x11", "X11", "windows", "quartz", "win.graph")


@rule("graphics::par", first=True)
def limits(name: Syntax) -> Code | None:
    return np.array(plt.axis()) if word(name) == "usr" and not hasattr(name, "name") else None


@drawing("graphics::par", formals="...")
def par(passed: Passed) -> Any:
    """Only the division of the page is kept in the value, and restored from it."""
    passed.ignore("no.readonly", "pin", "plt")
    if len(passed.unnamed) == 1 and not passed.named:
        saved = passed.code(passed.unnamed.pop())
        return (
            Effect(base.layout(saved))
            if is_a(saved, "Layout") or not kinds.is_known(saved)
            else None
        )
    steps = [base.overlay()] if passed.flag("new") else []
    if (ends := passed.take("usr")) is not None:
        steps.append(plt.axis(as_list(ends)))
    if (paper := passed.take("bg")) is not None and is_literal(paper) and kinds.is_string(paper):
        steps.append(plt.rc("axes", facecolor=colors(literal(paper))))
    for name in ("mfrow", "mfcol"):
        if (shape := passed.take(name)) is not None:
            call = base.panels(
                *(items(shape) or [starred(shape)]), by_column=name == "mfcol" or None
            )
            return Effect(*steps, call, value=call)
    return Effect(*steps, value=base.layout())


@drawing("graphics::layout", formals="mat widths heights respect")
def layout(passed: Passed) -> Effect:
    passed.ignore("respect")
    cells = as_list(passed.need("mat"))
    if is_literal(cells) and literal(cells) == 1:
        return Effect(base.panels(1, 1))
    return Effect(base.layout(cells, **passed.options({"widths": "widths", "heights": "heights"})))


def _file(passed: Passed, device: str, **more: Any) -> Code:
    kind, in_pixels = _FILES[device], device in _IN_PIXELS
    name = next((name for name in ("filename", "file") if name in passed), None)
    path: Any = (
        passed.need(name) if name else "Rplots.pdf" if kind == "pdf" else f"Rplot%03d.{kind}"
    )
    passed.ignore("pointsize", "quality", "type", "compression", "paper", "antialias")
    passed.ignore("useDingbats", "horizontal", "print.it", "encoding", "colormodel", "onefile")
    options = passed.options({"width": "width", "height": "height", "units": "units", "res": "dpi"})
    if in_pixels:
        options.setdefault("units", "px")
    if kinds.is_string(path):
        ending = PurePath(value(path)).suffix.lower().lstrip(".")
        if is_literal(path) and _SAME_FORMAT.get(ending, ending) == kind:
            return base.open_device(path, **options, **more)
    return base.open_device(path, **options, format=kind, **more)


def _formals(device: str) -> str:
    return "filename width height units pointsize" if device in _IN_PIXELS else "file width height"


def _opening(device: str) -> Any:
    return lambda passed: _file(passed, device)


for _device in _FILES:
    drawing(f"grDevices::{_device}", formals=_formals(_device))(_opening(_device))


@drawing(*(f"grDevices::{name}" for name in _SCREENS), formals="...")
def new_window(passed: Passed) -> Code:
    passed.ignore("width", "height", "noRStudioGD", "units", "unit", "pointsize")
    passed.unnamed = []
    return base.open_device()


def _copy(passed: Passed, device: str | None = None) -> Code:
    device = device or word(passed.named.pop("device", None))  # type: ignore[arg-type]
    if device not in _FILES:
        raise NoRule("its rule needs the device to be named")
    arguments = [*((None, item) for item in passed.unnamed), *passed.named.items()]
    vars(passed).update(vars(Passed(arguments, _formals(device))))
    return _file(passed, device, copy=True)


drawing("grDevices::dev.copy", formals="device")(lambda passed: Effect(_copy(passed)))
drawing("grDevices::dev.print", formals="device")(
    lambda passed: Effect(_copy(passed), base.close_device())
)
drawing("grDevices::dev.copy2pdf", formals="...")(
    lambda passed: Effect(_copy(passed, "pdf"), base.close_device())
)


@rule("grDevices::dev.off")
def dev_off() -> Effect:
    return nothing(base.close_device())


@rule("grDevices::graphics.off")
def graphics_off() -> Effect:
    return nothing(base.close_devices())


@rule("grDevices::dev.list")
def dev_list() -> Code:
    return base.open_devices()
