"""Matplotlib figures that need no pyplot and show users' labels as they are."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from pykit.core.errors import InputError
from pykit.report.folders import whole_file
from pykit.report.fonts import add_fallback_fonts

FORMATS = ("png", "svg", "pdf")
SAVED_DPI = 150
# zlib's levels from 4 on take much longer, for files that are little smaller.
_PNG_EFFORT = 3


def keep_labels_literal(artist: Artist) -> None:
    """`$x$` stays text, and a glyph that the font lacks comes from one that has it."""
    for axes in artist.findobj(Axes):
        # Ticks are made on demand; their labels must exist to be found below.
        axes.get_xticklabels()
        axes.get_yticklabels()
    for label in artist.findobj(Text):
        text = label.get_text()
        if "$" in text:
            label.set_parse_math(text.startswith(r"$\mathdefault{"))  # a logarithmic tick
        if not text.isascii():
            add_fallback_fonts(label)


class LiteralFigure(Figure):
    """Fixes its labels as it is drawn, so that matplotlib's global settings stay the user's."""

    def draw(self, renderer: Any) -> None:
        keep_labels_literal(self)
        super().draw(renderer)

    def _repr_png_(self) -> bytes:
        return to_png(self, dpi=self.dpi)


def new_figure(width: float, height: float) -> Figure:
    """An empty figure of this size in inches, with constrained layout.

    It shows in a notebook, `$x$` stays text, and any installed font supplies missing glyphs.
    """
    return LiteralFigure(figsize=(width, height), layout="constrained")


@contextlib.contextmanager
def drawing(
    ax: Any, width: float, height: float, rows: int = 1, columns: int = 1, **ratios: Any
) -> Iterator[Any]:
    """The axes on which a ``plot(ax=)`` draws, and which it returns: an array if it has panels.

    With no `ax` they are on a new pyplot figure of this size in inches, so they show wherever
    pandas' plots do. One `ax` given for several panels is divided among them.
    """
    if ax is None:
        from matplotlib import pyplot

        figure = pyplot.figure(
            figsize=(width, height), layout="constrained", FigureClass=LiteralFigure
        )
        ax = figure.subplots(rows, columns, **ratios)
    elif isinstance(ax, Axes) and rows * columns > 1 and (place := ax.get_subplotspec()):
        panels = place.subgridspec(rows, columns, **ratios).subplots()
        ax.remove()
        ax = panels
    elif np.size(ax) != rows * columns or not all(isinstance(a, Axes) for a in np.ravel(ax)):
        raise InputError(f"ax must be {rows * columns} matplotlib axes, got {ax!r}")
    elif not isinstance(ax, Axes):
        ax = np.reshape(ax, (rows, columns)).squeeze()[()]
    yield ax
    for axes in np.ravel(ax):
        keep_labels_literal(axes)


def figure_of(plot: Callable[..., Any], width: float, height: float) -> Figure:
    """What ``plot(ax=)`` draws, on a figure that pyplot never sees: for a file or a page."""
    figure = new_figure(width, height)
    plot(ax=figure.add_subplot())
    return figure


def to_png(figure: Figure, dpi: float = SAVED_DPI) -> bytes:
    buffer = io.BytesIO()
    write_figure(figure, buffer, "png", dpi=dpi)
    return buffer.getvalue()


def save_figure(figure: Figure, path: str | PathLike[str]) -> None:
    """Write PNG, SVG or PDF, by the name's ending. The file appears whole or not at all."""
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in FORMATS:
        raise InputError(f"path must end in .png, .svg or .pdf; got {path}")
    with whole_file(path) as draft:
        write_figure(figure, draft, kind, dpi=SAVED_DPI)


def write_figure(figure: Figure, target: Any, format: str | None, **how: Any) -> None:
    """``savefig``, which on its own draws everything twice in order to lay it out."""
    if format == "png":
        how["pil_kwargs"] = {"compress_level": _PNG_EFFORT}
    if (engine := figure.get_layout_engine()) and figure.axes:
        keep_labels_literal(figure)
        with contextlib.suppress(ValueError):  # as matplotlib does when it draws
            engine.execute(figure)
        figure.set_layout_engine(None)
    try:
        figure.savefig(target, format=format, **how)
    finally:
        figure.set_layout_engine(engine)
