"""Graded maps drawn by matplotlib."""

from __future__ import annotations

import math
from collections.abc import Sequence
from os import PathLike
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.image import PcolorImage
from matplotlib.legend import Legend
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox, ScaledTranslation
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

from pykit.report.figures import SAVED_DPI, LiteralFigure, drawing, figure_of, save_figure
from pykit.spatial.maps.palettes import INK, LINE
from pykit.spatial.maps.sheet import MapSheet, broken_line, rings_of

# In inches: the margins of a saved map, apart from the words that are measured.
_PAD, _BESIDE_TICKS, _BESIDE_LEGEND, _BELOW = 0.1, 0.42, 0.25, 0.6


def layout(sheets: Sequence[MapSheet]) -> tuple[float, float, int, int]:
    """The figure's width and height in inches, and its rows and columns of panels."""
    (width, height), count = sheets[0].inches, len(sheets)
    columns = count if count < 4 else math.ceil(math.sqrt(count))
    rows, shrink = math.ceil(count / columns), min(1, 1.6 / columns)
    across, up = (width - 2.9) * shrink + 0.9, (height - 1.1) * shrink + 1.1
    return 2 + columns * across, max(rows * up, 1.2 + 0.235 * len(sheets[0].legend)), rows, columns


def draw_maps(sheets: Sequence[MapSheet], ax: Any = None) -> Any:
    """The axes of one map, or a flat array of those of several panels with one legend."""
    width, height, rows, columns = layout(sheets)
    if np.size(ax) > 1:  # the user's own arrangement
        ax, rows, columns = np.ravel(ax)[: len(sheets)], 1, len(sheets)
    alone = ax is None or (isinstance(ax, Axes) and len(ax.figure.axes) == 1)
    with drawing(ax, width, height, rows, columns) as drawn:
        panels = np.ravel(drawn)
        if alone and isinstance(figure := panels[0].figure, LiteralFigure):
            figure.set_layout_engine("compressed", w_pad=0.1, h_pad=0.1)
        for axes, sheet in zip(panels, sheets, strict=False):
            _draw(axes, sheet)
        _legend(panels[columns - 1], sheets)
    for spare in panels[len(sheets) :]:
        spare.remove()
    return panels[: len(sheets)] if sheets[1:] else drawn


def save_maps(sheets: Sequence[MapSheet], path: str | PathLike[str]) -> None:
    figure = figure_of(lambda ax: draw_maps(sheets, ax), *layout(sheets)[:2])
    if len(sheets) == 1:
        _fit_margins(figure)
    if str(path).lower().endswith(".png"):  # vector formats hold the cells themselves
        for axes in figure.axes:
            _colour_cells_first(axes)
    save_figure(figure, path)


def _colour_cells_first(axes: Axes) -> None:
    """The same picture as imshow's, which is slow because it colours each pixel."""
    for image in list(axes.images):
        levels: Any = image.get_array()
        xmin, xmax, ymin, ymax = image.get_extent()
        x = np.linspace(xmin, xmax, levels.shape[1] + 1)
        y = np.linspace(ymin, ymax, levels.shape[0] + 1)
        image.remove()
        given: dict[str, Any] = {"colorizer": image.colorizer, "extent": image.get_extent()}
        axes.add_image(PcolorImage(axes, x, y, levels, **given))


def _fit_margins(figure: Figure) -> None:
    """Make room around one map by measuring once. A layout engine draws everything twice."""
    figure.set_layout_engine(None)
    figure.set_dpi(SAVED_DPI)
    (axes,), renderer = figure.axes, FigureCanvasAgg(figure).get_renderer()
    legend, whole, pad = cast(Legend, axes.get_legend()), figure.bbox, _PAD * figure.dpi
    labels = (label.get_window_extent(renderer).width for label in axes.get_yticklabels())
    left = max(labels, default=0) + _BESIDE_TICKS * figure.dpi
    right = legend.get_window_extent(renderer).width + _BESIDE_LEGEND * figure.dpi
    title = axes.get_title("left")
    top = pad + figure.dpi * (0.06 + 0.22 * len(title.splitlines()))
    box = Bbox.from_extents(
        left, _BELOW * figure.dpi, max(whole.x1 - right, 2 * left), whole.y1 - top
    )
    axes.set_position(box.transformed(figure.transFigure.inverted()))
    axes.set_anchor("N")


def _draw(axes: Axes, sheet: MapSheet) -> None:
    _fill(axes, sheet)
    axes.plot(*broken_line(sheet.outlines).T, color=LINE, linewidth=0.6)
    halo = [withStroke(linewidth=2, foreground="white")]
    for x, y, name in sheet.names:
        axes.text(x, y, name, size=8, color=INK, ha="center", va="center", path_effects=halo)

    xmin, ymin, xmax, ymax = sheet.bounds
    for axis, ticks in zip((axes.xaxis, axes.yaxis), sheet.axes, strict=True):
        axis.set_ticks(ticks.at, ticks.labels, size=9)
        axis.set_label_text(ticks.title, size=9)
    axes.set(xlim=(xmin, xmax), ylim=(ymin, ymax), aspect="equal" if sheet.to_scale else "auto")
    axes.set_title(sheet.title, loc="left")
    axes.spines[:].set_color(LINE)
    if bar := sheet.scale_bar:
        # Under the ticks, where it hides nothing.
        below = axes.transAxes + ScaledTranslation(0, -0.3, axes.figure.dpi_scale_trans)
        thickness = 0.004 * (xmax - xmin)
        place = {"bbox_to_anchor": (0, 0), "bbox_transform": below, "pad": 0, "borderpad": 0}
        look = {"sep": 3, "frameon": False, "size_vertical": thickness, "color": INK}
        font = FontProperties(size=9)
        axes.add_artist(
            AnchoredSizeBar(
                axes.transData, *bar, "upper left", fontproperties=font, **place, **look
            )
        )


def _legend(axes: Axes, sheets: Sequence[MapSheet]) -> None:
    entries = sheets[0].legend
    if any(not sheet.source.grid and not sheet.levels.all() for sheet in sheets):
        entries.append(("white", "no data"))
    axes.legend(
        [Patch(facecolor=colour, edgecolor=LINE, linewidth=0.4) for colour, _ in entries],
        [words for _, words in entries],
        title=sheets[0].units,
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        alignment="left",
        frameon=False,
        fontsize=9,
    )


def _fill(axes: Axes, sheet: MapSheet) -> None:
    if sheet.source.grid:
        xmin, ymin, xmax, ymax = sheet.source.grid.bounds
        axes.imshow(
            np.ma.masked_equal(sheet.levels, 0),
            cmap=ListedColormap(sheet.colours),
            vmin=0.5,
            vmax=len(sheet.colours) + 0.5,
            origin="lower",
            extent=(xmin, xmax, ymin, ymax),
            interpolation="none",
        )
        return
    for shape, level in zip(sheet.source.shapes, sheet.levels, strict=True):
        outline = Path.make_compound_path(*(Path(ring, closed=True) for ring in rings_of(shape)))
        colour = sheet.colours[level - 1] if level else "white"
        axes.add_artist(PathPatch(outline, facecolor=colour, edgecolor=LINE, linewidth=0.5))
