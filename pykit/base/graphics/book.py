"""Where pages go once they are drawn: to a file, the screen, a notebook or ``figures/``."""

from __future__ import annotations

import io
import re
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pykit.bridge.session.pages import figure_folder
from pykit.core.notices import notify_once
from pykit.core.progress import in_notebook

# On a screen, the pages before these many are saved instead of shown.
_MOST_WINDOWS = 19
_PAGE_NUMBER = re.compile(r"%\d*d")


@dataclass
class Layout:
    """`cells` numbers the panels of a page from 1, as a table."""

    cells: Any = ((1,),)
    widths: Any = None
    heights: Any = None


@dataclass
class Device:
    """The screen, or with `path` a file. `used` counts the panels of `figure` that are taken."""

    path: Path | None = None
    format: str | None = None
    size: tuple[float, float] | None = None
    dpi: float = 100
    layout: Layout = field(default_factory=Layout)
    figure: Any = None
    used: float = 0
    overlay: bool = False
    pages: int = 0
    document: Any = None


@dataclass
class Book:
    """With a `reader`, finished pages are handed to it, and none is saved or shown.

    `foreign` figures are none of its business.
    """

    reader: Callable[[Any], None] | None = None
    foreign: list[Any] = field(default_factory=list)
    devices: list[Device] = field(default_factory=lambda: [Device()])
    saved: int = 0

    def figures(self) -> list[Any]:
        """The pages that are still being drawn."""
        return [device.figure for device in self.devices if device.figure]

    def finish_page(self) -> None:
        """Nothing more will be drawn on the current device's page."""
        device = self.devices[-1]
        figure, device.figure = device.figure, None
        if device.path and figure:
            device.pages += 1
            if self.reader:
                self.reader(figure)
            else:
                _write(device, device.path, figure)
            if figure not in self.figures():
                sys.modules["matplotlib.pyplot"].close(figure)
        elif not device.path:
            self._put_away([f for f in open_figures() if f not in [*self.figures(), *self.foreign]])

    def _put_away(self, figures: list[Any]) -> None:
        if figures and not self.reader and has_windows():
            figures = figures[:-_MOST_WINDOWS]
        for figure in figures:
            if self.reader:
                self.reader(figure)
            elif figure.axes and in_notebook():
                from IPython.display import Image, display

                render(figure, picture := io.BytesIO())
                display(Image(picture.getvalue()))
            elif figure.axes:
                self._save(figure)
            sys.modules["matplotlib.pyplot"].close(figure)

    def _save(self, figure: Any) -> None:
        folder = figure_folder()
        folder.mkdir(parents=True, exist_ok=True)
        self.saved += 1
        render(figure, folder / f"python-{self.saved:03d}.png")
        notify_once(f"Plots are saved in {folder}, as python-001.png and so on")


current = Book()


def open_figures() -> list[Any]:
    if "matplotlib.pyplot" not in sys.modules:
        return []
    # Pyplot's own ways to a figure make it the current one.
    from matplotlib._pylab_helpers import Gcf

    managers = sorted(Gcf.get_all_fig_managers(), key=lambda manager: manager.num)
    return [manager.canvas.figure for manager in managers]


def has_windows() -> bool:
    return any(figure.canvas.required_interactive_framework for figure in open_figures())


def render(figure: Any, target: Any, format: str | None = "png", **how: Any) -> None:
    from pykit.report.figures import write_figure

    with warnings.catch_warnings():
        # A crowded page is still worth having.
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        write_figure(figure, target, format, **how)


def _write(device: Device, path: Path, figure: Any) -> None:
    """As in R: a PDF gets every page, and a picture the last, unless its name holds ``%d``."""
    name = _PAGE_NUMBER.sub(lambda spec: spec[0] % device.pages, path.name)
    size = figure.get_size_inches().copy()
    figure.set_size_inches(device.size or size, forward=False)
    if device.format == "pdf" and name == path.name:
        from matplotlib.backends.backend_pdf import PdfPages

        device.document = device.document or PdfPages(path)
        render(figure, device.document, format="pdf")
    else:
        render(figure, path.with_name(name), format=device.format, dpi=device.dpi)
    figure.set_size_inches(size, forward=False)
