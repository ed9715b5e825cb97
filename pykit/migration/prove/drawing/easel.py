"""Watching matplotlib while a port runs. A port that draws nothing never imports it."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pykit.base.graphics import book
from pykit.migration.prove.drawing.panel import Panel

_PICTURE_DPI = 80
_MOST_OPEN = 8


@dataclass
class Drawn:
    """What one statement drew. `figure` is the last that it worked on."""

    panels: list[Panel] = field(default_factory=list)
    figure: Any = None
    new_figures: int = 0


def _pyplot() -> Any:
    return sys.modules.get("matplotlib.pyplot")


def _current() -> Any:
    return _pyplot().gcf() if _pyplot() and _pyplot().get_fignums() else None


def _close(keeping: list[Any]) -> None:
    for figure in book.open_figures():
        if figure not in keeping:
            _pyplot().close(figure)


class Easel:
    """Takes over the pages of `pykit.base`, which are then read instead of being saved or shown."""

    def __init__(self) -> None:
        if "matplotlib" in sys.modules:
            sys.modules["matplotlib"].use("agg")
        else:
            os.environ["MPLBACKEND"] = "agg"
        _close(keeping=[])
        self._book = book.Book(reader=self._read)
        self._before: dict[Any, set[Any]] = {}
        self._drawn = Drawn()

    def start(self) -> None:
        """A statement is about to run."""
        book.current = self._book
        self._drawn, self._before = Drawn(), {}
        if figures := book.open_figures():
            from pykit.migration.prove.drawing.artists import drawn_on

            _close(keeping=[*figures[-_MOST_OPEN:], *self._book.figures(), _current()])
            self._before = {ax: set(drawn_on(ax)) for figure in figures for ax in figure.axes}
            self._before |= {figure: set() for figure in figures}

    def drawn(self) -> Drawn:
        """What has been drawn since `start`."""
        for figure in book.open_figures():
            self._read(figure)
        if not self._drawn.panels and (figure := _current()) and figure.axes:
            from pykit.migration.prove.drawing.artists import read_axes

            # It may have changed only a label, a legend or the ticks.
            self._drawn.panels.append(read_axes(figure.gca(), []))
            self._drawn.figure = self._drawn.figure or figure
        return self._drawn

    def _read(self, figure: Any) -> None:
        from pykit.migration.prove.drawing.artists import drawn_on, read_axes

        if figure not in self._before:
            self._drawn.new_figures += 1
            self._drawn.figure, self._before[figure] = figure, set()
        for ax in figure.axes:
            artists, known = drawn_on(ax), self._before.get(ax)
            fresh = [artist for artist in artists if artist not in (known or ())]
            if (fresh or known is None) and ax.get_label() != "<colorbar>":
                self._drawn.panels.append(read_axes(ax, fresh))
                self._drawn.figure = figure
            self._before[ax] = set(artists)
        self._drawn.figure = self._drawn.figure or figure

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Whatever is drawn in this block leaves no trace."""
        figures, last, outer = book.open_figures(), _current(), book.current
        book.current = book.Book(reader=lambda figure: None, foreign=figures)
        if last:
            _pyplot().figure()
        try:
            yield
        finally:
            book.current = outer
            _close(keeping=figures)
            if last:
                _pyplot().figure(last)

    def save_picture(self, drawn: Drawn, path: Path) -> bool:
        """Save the figure that `drawn` is part of, as it is now. False if there is none."""
        if drawn.figure is None:
            return False
        book.render(drawn.figure, path, dpi=_PICTURE_DPI)
        return True
