"""Matplotlib figures that need no pyplot and show users' labels as they are."""

from __future__ import annotations

import functools
import io
from os import PathLike
from pathlib import Path
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.figure import Figure
from matplotlib.text import Text

from pykit.errors import InputError
from pykit.io.folders import whole_file

FORMATS = ("png", "svg", "pdf")
_SAVED_DPI = 150
_CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "SimHei",
    "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei",
    "Arial Unicode MS",
)


@functools.cache
def _chinese_font() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in _CHINESE_FONTS if name in installed][:1]


class LiteralFigure(Figure):
    """Fixes its labels as it is drawn, so that matplotlib's global settings stay the user's."""

    def draw(self, renderer: Any) -> None:
        for axes in self.axes:
            # Ticks are made on demand; their labels must exist to be found below.
            axes.get_xticklabels()
            axes.get_yticklabels()
        for label in self.findobj(Text):
            text = label.get_text()
            if "$" in text:
                label.set_parse_math(text.startswith(r"$\mathdefault{"))  # a logarithmic tick
            if not text.isascii():
                label.set_fontfamily([*rcParams["font.family"], *_chinese_font()])
        super().draw(renderer)

    def _repr_png_(self) -> bytes:
        return to_png(self, dpi=self.dpi)


def new_figure(width: float, height: float) -> Figure:
    """An empty figure of this size in inches, with constrained layout.

    It shows in a notebook, `$x$` stays text, and Chinese falls back on an installed font.
    """
    return LiteralFigure(figsize=(width, height), layout="constrained")


def to_png(figure: Figure, dpi: float = _SAVED_DPI) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()


def save_figure(figure: Figure, path: str | PathLike[str]) -> None:
    """Write PNG, SVG or PDF, by the name's ending. The file appears whole or not at all."""
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in FORMATS:
        raise InputError(f"path must end in .png, .svg or .pdf; got {path}")
    with whole_file(path) as draft:
        figure.savefig(draft, format=kind, dpi=_SAVED_DPI)
