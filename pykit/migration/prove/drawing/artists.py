"""Panels from matplotlib's own artists. Nothing is rendered."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import collections, patches
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.contour import ContourSet
from matplotlib.image import AxesImage
from matplotlib.legend import Legend
from matplotlib.lines import AxLine, Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedLocator

from pykit.migration.prove.drawing.panel import Panel

_NOTHING = ("None", "none", "", " ", None)


def drawn_on(ax: Axes) -> list[Artist]:
    levels = {text for each in ax.collections for text in getattr(each, "labelTexts", ())}
    texts = [text for text in ax.texts if text not in levels]
    return [*ax.lines, *ax.collections, *ax.patches, *texts, *ax.images]


def read_axes(ax: Axes, artists: Iterable[Artist]) -> Panel:
    """These artists' shapes, with the labels, ticks, legend and scales that `ax` now has."""
    panel = Panel(raw=[artist for artist in artists if artist.get_visible()])
    for artist in panel.raw:
        if artist.get_alpha() is None or np.any(artist.get_alpha()):
            _read(panel, artist, ax)
    figure: Any = ax.figure
    titles = [ax.get_title(side) for side in ("center", "left", "right")]
    panel.labels = {"xlabel": ax.get_xlabel(), "ylabel": ax.get_ylabel()}
    panel.labels["title"] = next(filter(None, titles), "")
    panel.words += [*titles, *panel.labels.values(), *(text.get_text() for text in figure.texts)]
    panel.limits = {"x": ax.get_xlim(), "y": ax.get_ylim()}
    panel.log = "x" * (ax.get_xscale() == "log") + "y" * (ax.get_yscale() == "log")
    for axes in [ax, *ax.child_axes]:
        _read_ticks(panel, axes)
    for legend in [*ax.artists, ax.get_legend()]:
        if isinstance(legend, Legend):
            title = legend.get_title()  # which R draws first or last
            panel.legend += [text.get_text() for text in [title, *legend.get_texts(), title]]
    return panel


def _read_ticks(panel: Panel, ax: Any) -> None:
    for name, axis in (("x", ax.xaxis), ("y", ax.yaxis)):
        if axis.have_units():
            panel.dates += name
        if isinstance(axis.get_major_locator(), FixedLocator):
            places = axis.get_majorticklocs()
            texts = axis.get_major_formatter().format_ticks(list(places))
            panel.ticks += [(name, at, text) for at, text in zip(places, texts, strict=True)]


def _read(panel: Panel, artist: Any, ax: Axes) -> None:
    if isinstance(artist, AxLine):
        _sloping(panel, artist)
    elif isinstance(artist, Line2D):
        _line(panel, artist, ax)
    elif isinstance(artist, Text):
        _text(panel, artist, ax)
    elif isinstance(artist, patches.Wedge):
        panel.add("shares", len(panel.shapes("shares")), abs(artist.theta2 - artist.theta1) / 360)
    elif isinstance(artist, patches.Rectangle):
        fill = _colour_codes(artist.get_facecolor())
        panel.add("bars", *artist.get_bbox().extents, colour=np.nan_to_num(fill, nan=-1))
    elif isinstance(artist, patches.Polygon | patches.PathPatch):
        _outline(panel, artist.get_path())
    elif isinstance(artist, collections.PathCollection):
        _scatter(panel, artist)
    elif isinstance(artist, collections.LineCollection):
        _segments(panel, artist)
    elif isinstance(artist, collections.EllipseCollection):
        panel.add("cells", *_numbers(artist.get_offsets()).T)
        panel.shades.append(_numbers(artist.get_array()))
    elif isinstance(artist, ContourSet):
        _contour(panel, artist)
    elif isinstance(artist, collections.QuadMesh):
        edges = np.asarray(artist.get_coordinates())
        panel.add_cells(edges[0, :, 0], edges[:, 0, 1], _numbers(artist.get_array()))
    elif isinstance(artist, AxesImage):
        _image(panel, artist)
    elif hasattr(artist, "set_zsort"):
        # Matplotlib has no public way to the corners of a surface.
        corners = artist._faces.reshape(-1, 3).T if hasattr(artist, "_faces") else artist._vec[:3]
        panel.add("surface points", *_numbers(corners))
    elif isinstance(artist, collections.PolyCollection | collections.PatchCollection):
        for path in artist.get_paths():
            _outline(panel, path)
    else:
        panel.unread.add(type(artist).__name__)


def _numbers(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values, float), np.nan)


def _colour_codes(colours: Any) -> np.ndarray:
    """A number for each colour, and NaN for one that cannot be seen."""
    parts = np.round(to_rgba_array(colours) * 255)
    codes = np.where(parts[:, 3] > 0, parts @ 256.0 ** np.arange(4), np.nan)
    return codes if len(codes) else np.array([np.nan])


def _points(panel: Panel, xy: np.ndarray, face: Any, edge: Any, path: Path) -> None:
    face, edge = (np.resize(_colour_codes(colours), len(xy)) for colours in (face, edge))
    colours = np.where(np.isfinite(face), face, edge)
    symbols = hash(np.round(np.asarray(path.vertices), 6).tobytes()) % 2**40 * 2 + np.isfinite(face)
    panel.add("points", *xy.T, shown=np.isfinite(colours), colour=colours, symbol=symbols)


def _scatter(panel: Panel, dots: Any) -> None:
    dots.update_scalarmappable()
    xy, face, edge = _numbers(dots.get_offsets()), dots.get_facecolor(), dots.get_edgecolor()
    _points(panel, xy, face, edge, dots.get_paths()[0])


def _line(panel: Panel, line: Line2D, ax: Axes) -> None:
    xy = _numbers(line.get_xydata())
    along_x = line.get_transform() is not ax.get_yaxis_transform()
    along_y = line.get_transform() is not ax.get_xaxis_transform()
    if not (along_x and along_y):
        places = xy[:, int(along_y)]
        if line.get_linestyle() in _NOTHING:
            panel.add("rug marks", places)
        else:
            panel.add("vertical lines" if along_x else "horizontal lines", places[:1])
        return
    if line.get_marker() not in _NOTHING:
        marker = MarkerStyle(line.get_marker())
        path = marker.get_path().transformed(marker.get_transform())
        _points(panel, xy, line.get_markerfacecolor(), line.get_markeredgecolor(), path)
    if line.get_linestyle() not in _NOTHING and np.isfinite(_colour_codes(line.get_color())[0]):
        panel.add_line(xy[:, 0], xy[:, 1], line.get_drawstyle().partition("-")[2])


def _sloping(panel: Panel, line: Any) -> None:
    (x, y), slope = line.get_xy1(), line.get_slope()
    if slope is None:
        across, up = np.subtract(line.get_xy2(), (x, y))
        if not across:
            panel.add("vertical lines", x)
            return
        slope = up / across
    if slope == 0:
        panel.add("horizontal lines", y)
    else:
        panel.add("sloping lines", y - slope * x, slope)


def _segments(panel: Panel, lines: Any) -> None:
    paths = lines.get_paths()
    shown = np.resize(np.isfinite(_colour_codes(lines.get_color())), len(paths))
    ends = [
        np.hstack([p.vertices[:-1], p.vertices[1:]]) for p, s in zip(paths, shown, strict=True) if s
    ]
    if ends:
        panel.add("lines", *np.concatenate(ends).T)


def _outline(panel: Panel, path: Any) -> None:
    corners = np.array(path.vertices)
    if path.codes is not None:
        corners[path.codes == Path.CLOSEPOLY] = np.nan
    panel.add_outline(*corners.T)


def _text(panel: Panel, text: Any, ax: Axes) -> None:
    def place(x: Any, y: Any) -> tuple[float, float]:
        return float(ax.convert_xunits(x)), float(ax.convert_yunits(y))

    annotates = isinstance(text, Annotation)
    if annotates and text.arrow_patch is not None:
        panel.add("lines", *place(*text.xyann), *place(*text.xy))
    if not text.get_text() or np.isnan(_colour_codes(text.get_color())[0]):
        return
    if text.xycoords == "data" if annotates else text.get_transform() is ax.transData:
        x, y = place(*text.xy) if annotates else text.get_unitless_position()
        if np.isfinite([x, y]).all():
            panel.texts.append((x, y, text.get_text()))
    else:
        panel.words.append(text.get_text())


def _contour(panel: Panel, contours: Any) -> None:
    levels = contours.levels
    panel.add("contour levels", levels)
    bands = zip(
        levels, levels[1:] if contours.filled else levels, contours.get_paths(), strict=False
    )
    rows = [np.c_[p.vertices, np.tile([low, high], (len(p), 1))] for low, high, p in bands]
    panel.heights.append(np.concatenate(rows or [np.empty((0, 4))]))


def _image(panel: Panel, image: Any) -> None:
    values, (left, right, bottom, top) = _numbers(image.get_array()), image.get_extent()
    if values.ndim != 2:
        panel.unread.add("picture")
        return
    values = values[::-1] if image.origin == "upper" else values
    rows, columns = values.shape
    panel.add_cells(
        np.linspace(left, right, columns + 1), np.linspace(bottom, top, rows + 1), values
    )
