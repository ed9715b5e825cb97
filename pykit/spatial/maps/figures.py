"""Graded maps drawn by matplotlib."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.transforms import ScaledTranslation
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

from pykit.report.figures import new_figure
from pykit.spatial.maps.palettes import INK, LINE
from pykit.spatial.maps.sheet import MapSheet, broken_line, rings_of
from pykit.spatial.maps.surface import Surface


def draw_map(sheet: MapSheet) -> Figure:
    figure = new_figure(*sheet.inches)
    figure.set_layout_engine("compressed", w_pad=0.1, h_pad=0.1)
    axes = figure.subplots()
    levels = sheet.grading.level(sheet.source)
    _fill(axes, sheet, levels)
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
        below = axes.transAxes + ScaledTranslation(0, -0.3, figure.dpi_scale_trans)
        thickness = 0.004 * (xmax - xmin)
        place = {"bbox_to_anchor": (0, 0), "bbox_transform": below, "pad": 0, "borderpad": 0}
        look = {"sep": 3, "frameon": False, "size_vertical": thickness, "color": INK}
        font = FontProperties(size=9)
        axes.add_artist(
            AnchoredSizeBar(
                axes.transData, *bar, "upper left", fontproperties=font, **place, **look
            )
        )

    entries = sheet.legend
    if not isinstance(sheet.source, Surface) and not levels.all():
        entries.append(("white", "no data"))
    axes.legend(
        [Patch(facecolor=colour, edgecolor=LINE, linewidth=0.4) for colour, _ in entries],
        [words for _, words in entries],
        title=sheet.units,
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        alignment="left",
        frameon=False,
        fontsize=9,
    )
    return figure


def _fill(axes: Axes, sheet: MapSheet, levels: np.ndarray) -> None:
    if isinstance(sheet.source, Surface):
        xmin, ymin, xmax, ymax = sheet.source.grid.bounds
        axes.imshow(
            np.ma.masked_equal(levels, 0),
            cmap=ListedColormap(sheet.colours),
            vmin=0.5,
            vmax=len(sheet.colours) + 0.5,
            origin="lower",
            extent=(xmin, xmax, ymin, ymax),
            interpolation="none",
        )
        return
    for shape, level in zip(sheet.source.shapes, levels, strict=True):
        outline = Path.make_compound_path(*(Path(ring, closed=True) for ring in rings_of(shape)))
        colour = sheet.colours[level - 1] if level else "white"
        axes.add_artist(PathPatch(outline, facecolor=colour, edgecolor=LINE, linewidth=0.5))
