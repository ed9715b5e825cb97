"""Pages, their panels, and files to draw into. Each new plot takes the next free panel."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

from pykit.base.graphics import book
from pykit.base.graphics.book import Device, Layout
from pykit.base.text.elements import texts_of
from pykit.core.arguments import one_of
from pykit.core.errors import InputError
from pykit.report.figures import LiteralFigure

# R's margin around the data, as a share of their range.
PADDING = 0.04
# Of tick labels, as shares of the font's size.
_LETTER_WIDTH, _LINE_HEIGHT = 0.55, 0.8
_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4}
_SETTINGS = (
    *("title", "subtitle", "xlabel", "ylabel", "xlim", "ylim", "xscale", "yscale"),
    *("xticks", "yticks", "aspect", "frame_on"),
)


def panels(rows: int = 1, columns: int = 1, *, by_column: bool = False) -> Layout:
    """Put this many plots on each page from here on. Returns the layout that it replaces."""
    numbers = np.arange(1, int(rows) * int(columns) + 1)
    return layout(numbers.reshape(int(rows), int(columns), order="F" if by_column else "C"))


def layout(cells: Any = None, *, widths: Any = None, heights: Any = None) -> Layout:
    """Divide each page by a table of panel numbers, or as before. Returns the layout until now."""
    device = book.current.devices[-1]
    before = device.layout
    if isinstance(cells, Layout):
        device.layout, device.used = cells, math.inf
    elif cells is not None:
        table = np.asarray(cells, int)
        table = table if table.ndim == 2 else table.reshape(-1, 1)
        ratios = [
            None if given is None else [*np.ravel(given), *[1] * count][:count]
            for given, count in zip((widths, heights), table.shape[::-1], strict=True)
        ]
        device.layout, device.used = Layout(table, *ratios), math.inf
    return before


def overlay() -> None:
    """Draw the next plot over the last, with scales of its own."""
    book.current.devices[-1].overlay = True


def new_page(figure: Figure | None = None, size: tuple[float, float] | None = None) -> Figure:
    """Finish the page, and go on to a whole new one, or to a `figure` that another library drew."""
    pages = book.current
    device = pages.devices[-1]
    pages.foreign.append(figure)
    try:
        pages.finish_page()
    finally:
        pages.foreign.pop()
    if figure is None:
        size = device.size or size or (7, 5.5)
        figure = plt.figure(figsize=size, layout="constrained", FigureClass=LiteralFigure)
    device.figure, device.used, device.overlay = figure, math.inf, False
    return figure


def new_panel(*, projection: str | None = None, **settings: Any) -> Axes:
    """The axes for the next plot, made current. `settings` are as for ``Axes.set``."""
    device = book.current.devices[-1]
    cells, plan = np.asarray(device.layout.cells), device.layout
    is_open = device.figure in book.open_figures()
    if device.overlay and is_open and device.figure.axes:
        place = device.figure.gca().get_subplotspec()
        ax = device.figure.add_subplot(place, projection=projection, facecolor="none")
    else:
        if not is_open or device.used >= cells.max():
            rows, columns = cells.shape
            new_page(size=(min(3 + 4 * columns, 14), min(2.5 + 3 * rows, 12)))
            device.used = 0
        device.used += 1
        rows, columns = np.nonzero(cells == device.used)
        grid = device.figure.axes[0].get_gridspec() if device.figure.axes else None
        grid = grid or device.figure.add_gridspec(
            *cells.shape, width_ratios=plan.widths, height_ratios=plan.heights
        )
        place = grid[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
        ax = device.figure.add_subplot(place, projection=projection)
    device.overlay = False
    prepare(ax)
    arrange(ax, **settings)
    return ax


def prepare(ax: Axes) -> None:
    """Make it the current axes, on which things are black unless they are given a colour."""
    plt.sca(ax)
    ax.set_prop_cycle(color=["black"])
    ax.margins(PADDING)


def arrange(ax: Axes, *, subtitle: Any = None, **settings: Any) -> None:
    """``Axes.set``, where None sets nothing and limits get R's margin."""
    given = {name: settings[name] for name in settings if settings[name] is not None}
    for name in ("title", "xlabel", "ylabel"):
        if name in given:
            given[name] = label(given[name])
    scales = {name: given.pop(name) for name in ("xscale", "yscale") if name in given}
    ax.set(**scales)
    for name, axis in (("xlim", ax.xaxis), ("ylim", ax.yaxis)):
        if name in given:
            ends = np.asarray(given[name])[:2]
            axis.update_units(ends)
            scale = axis.get_transform()
            low, high = scale.transform(np.asarray(axis.convert_units(ends), float))
            margin = PADDING * (high - low) or 0.5
            given[name] = scale.inverted().transform([low - margin, high + margin])
    ax.set(**given)
    if subtitle is not None:
        below = {"xycoords": (ax.transAxes, ax.xaxis.label), "textcoords": "offset points"}
        ax.annotate(label(subtitle), (0.5, 0), (0, -16), ha="center", **below)  # type: ignore[arg-type]


def label(text: Any) -> str:
    """A label, with a line for each element of a vector."""
    return "\n".join(filter(None, texts_of(text)))


@contextlib.contextmanager
def plotting(options: dict[str, Any], **defaults: Any) -> Iterator[Axes]:
    """The axes of a plot, whose limits are then fixed so that what is added does not move them.

    It takes `add` and the settings of the axes out of `options`, which leaves the style.
    """
    settings = {name: options.pop(name) for name in _SETTINGS if name in options}
    if options.pop("add", False):
        yield plt.gca()
        return
    ax = new_panel(projection=defaults.pop("projection", None))
    yield ax
    arrange(ax, **defaults | {name: v for name, v in settings.items() if v is not None})
    ax.autoscale_view()
    ax.set_autoscale_on(False)
    for axis in (ax.xaxis, ax.yaxis):
        _uncrowd(axis)


def _uncrowd(axis: Any) -> None:
    """Names that would run into each other stand upright, and are then thinned as in R."""
    if not isinstance(axis.get_major_locator(), FixedLocator) or axis.axes.name != "rectilinear":
        return
    names, across = axis.get_majorticklabels(), axis.axis_name == "x"
    places = np.repeat(axis.get_majorticklocs()[:, None], 2, axis=1)
    pixels = axis.axes.transData.transform(places)[:, 0 if across else 1]
    gaps = np.abs(np.diff(pixels)) * 72 / axis.figure.dpi
    if not (len(gaps) and gaps.min() > 0):
        return
    size = names[0].get_fontsize()
    if across and not names[0].get_rotation():
        letters = np.array([max(map(len, name.get_text().split("\n"))) for name in names])
        if (_LETTER_WIDTH * size * (letters[1:] + letters[:-1]) / 2 <= gaps).all():
            return
        axis.set_tick_params(labelrotation=90)
    step = np.ceil(_LINE_HEIGHT * size / np.median(gaps))
    for at, name in enumerate(names):
        if at % step:
            name.set_visible(False)


def open_device(
    path: str | PathLike[str] | None = None,
    width: float | None = None,
    height: float | None = None,
    *,
    units: str = "in",
    dpi: float = 72,
    format: str | None = None,
    copy: bool = False,
) -> None:
    """Draw into a file, or a new window, until `close_device`. `copy` starts with this page."""
    per_inch = dpi if one_of("units", units, (*_PER_INCH, "px")) == "px" else _PER_INCH[units]
    usual = 480 if units == "px" else 7 * per_inch
    device = Device(size=((width or usual) / per_inch, (height or usual) / per_inch), dpi=dpi)
    if path is None:
        book.current.finish_page()
        device.size = device.size if width or height else None
    else:
        device.path = Path(path).expanduser().absolute()
        device.format = format or device.path.suffix.lstrip(".").lower()
        if not device.path.parent.is_dir():
            raise InputError(f"cannot draw into {path}: its folder does not exist")
    if copy:
        device.figure = book.current.devices[-1].figure
    book.current.devices.append(device)


def close_device() -> None:
    """Finish the file or window that was opened last, and go back to the one before."""
    pages = book.current
    pages.finish_page()
    if document := pages.devices.pop().document:
        document.close()
    pages.devices = pages.devices or [Device()]
    if pages.devices[-1].figure in book.open_figures():
        plt.figure(pages.devices[-1].figure)


def close_devices() -> None:
    """Finish every file and window."""
    for _ in list(book.current.devices):
        close_device()


def show_figures() -> None:
    """Finish every plot. With a display they are shown; without one, saved in ``figures``."""
    close_devices()
    if book.has_windows():
        plt.show()


def data_span() -> tuple[float, float]:
    """The ends of the current plot's x axis, without the margin around the data."""
    scale = plt.gca().xaxis.get_transform()
    low, high = scale.transform(plt.xlim())
    margin = (high - low) * PADDING / (1 + 2 * PADDING)
    return tuple(scale.inverted().transform([low + margin, high - margin]))


def open_devices() -> np.ndarray | None:
    """The numbers of the files and windows in use, from 2 as in R. None if there is none."""
    count = sum(bool(device.path or device.figure) for device in book.current.devices)
    return np.arange(2, count + 2) if count else None
