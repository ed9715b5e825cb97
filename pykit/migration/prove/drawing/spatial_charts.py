"""spatstat's and ks's plots, brought to the data that they show."""

from __future__ import annotations

import numpy as np

from pykit.migration.prove.drawing.charts import chart
from pykit.migration.prove.drawing.panel import Panel


def _without_keys(theirs: Panel) -> None:
    """spatstat writes its titles as text, and draws its keys as ticks, beside the window."""
    theirs.texts, theirs.ticks, theirs.words, theirs.legend, theirs.limits = [], [], [], [], {}


@chart("plot.ppp", "plot.owin")
def _pattern(ours: Panel, theirs: Panel) -> None:
    if not {"plot.ppp", "plot.owin"} & set(theirs.makers[:2]):
        return  # it is part of some other chart
    _without_keys(theirs)
    for x, y, *_ in theirs.marks("C_symbols"):
        theirs.add("points", x, y)
        theirs.styles = {}
    theirs.unread.discard("C_symbols")
    if len(edges := theirs.shapes("outlines")) and "points" in theirs.parts:
        low, high = edges[:, :2].min(axis=0), edges[:, :2].max(axis=0)
        points = theirs.shapes("points")
        inside = ((points >= low) & (points <= high)).all(axis=1)
        styles = {key: [np.concatenate(rows)[inside]] for key, rows in theirs.styles.items()}
        theirs.parts["points"], theirs.styles = [points[inside]], styles


@chart("plot.splitppp")
def _side_by_side(ours: Panel, theirs: Panel) -> None:
    """Each pattern from its own corner, wherever that is put."""
    mine = [np.array(dots.get_offsets()) for dots in ours.raw if hasattr(dots, "get_offsets")]
    yours = [np.c_[xy[0], xy[1]] for xy, kind, *_ in theirs.marks("C_plotXY") if kind[0] == "p"]
    for panel, patterns in ((ours, mine), (theirs, yours)):
        panel.drop("points", "outlines")
        panel.unplace_texts()
        for at, xy in enumerate(xy for xy in patterns if len(xy)):
            panel.add("surface points", *(xy - xy.min(axis=0)).T, at)


@chart("plot.im", "image.im")
def _image(ours: Panel, theirs: Panel) -> str | None:
    """Each of R's colours must stand for one stretch of Python's values."""
    if not (rasters := theirs.marks("C_raster")) or not ours.shades:
        return None
    colours, *corners = rasters[0][:5]
    _without_keys(theirs)
    theirs.drop("outlines")
    theirs.unread.discard("C_raster")
    image = next(artist for artist in ours.raw if hasattr(artist, "get_extent"))
    left, right, bottom, top = image.get_extent()
    ours.add("bars", left, bottom, right, top)
    theirs.add("bars", *corners)
    ours.drop("cells")
    ours.shades, values = [], np.ma.filled(image.get_array(), np.nan)[::-1].ravel()
    seen = np.array([bool(colour) and colour != "transparent" for colour in colours])
    if len(values) != len(colours) or (seen != np.isfinite(values)).any():
        return "the pixels are not R's"
    which = np.unique(colours[seen].astype(str), return_inverse=True)[1]
    spans = np.array(
        sorted((v.min(), v.max()) for v in (values[seen][which == k] for k in set(which)))
    )
    overlap = (spans[:-1, 1] - spans[1:, 0]).max(initial=0)
    return "the pixels are not shaded as R's are" if overlap > 1e-9 * np.ptp(spans) else None


@chart("contour.im")
def _contours(ours: Panel, theirs: Panel) -> None:
    theirs.drop("outlines")


@chart("persp.im")
def _relief(ours: Panel, theirs: Panel) -> None:
    theirs.limits = {}


@chart("plot.quadratcount", "plot.quadrattest")
def _quadrats(ours: Panel, theirs: Panel) -> str | None:
    """By the numbers written, since a tile's label has no one place."""
    mine, yours = (
        sorted(float(number) for *_, text in panel.texts for number in (text or "").split())
        for panel in (ours, theirs)
    )
    for panel in (ours, theirs):
        panel.drop("outlines", "lines")
        panel.texts = []
    # R and Python may round the last digit that is shown either way.
    same = len(mine) == len(yours) and np.allclose(mine, yours, rtol=0, atol=0.1001)
    return None if same else "the quadrats are not labelled with R's numbers"


@chart("plot.fv", "plot.rhohat")
def _curves(ours: Panel, theirs: Panel) -> None:
    """Its legend is mathematics, and an envelope's band is judged by its corners."""
    theirs.legend = []
    theirs.drop("rug marks")
    for panel in (ours, theirs):
        corners = np.unique(panel.shapes("outlines")[:, :2], axis=0)
        panel.drop("outlines")
        panel.add("surface points", *corners.T, 0)


@chart("plot.kde")
def _probability_contours(ours: Panel, theirs: Panel) -> None:
    """ks scales the surface for each line so that its height is the label, and pads its bands."""
    if not len(levels := np.unique(ours.shapes("contour levels"))):
        return
    if lines := sorted(theirs.marks("C_contour"), key=lambda line: line[3][0] / line[2].max()):
        x, y, z, (label,), *_ = lines[0]
        heights = z.reshape(len(y), len(x)).T / label
        tops = np.array([line[3][0] / line[2].max() for line in lines])
        theirs.drop("contour levels")
        theirs.add("contour levels", levels[0] * tops / tops[0])
        theirs.heights = [(x, y, heights * levels[0])]
        return
    for panel, first in ((ours, 0), (theirs, 1)):
        levels = np.unique(panel.shapes("contour levels"))
        panel.drop("contour levels")
        panel.add("contour levels", levels[first:-1])


@chart("plot_sf")
def _map(ours: Panel, theirs: Panel) -> str | None:
    """Its background is no data. Each of R's colours must be one stretch of Python's values."""
    theirs.drop("bars")
    theirs.limits, theirs.ticks = {}, []
    shaded = [a for a in ours.raw if getattr(a, "get_array", lambda: None)() is not None]
    if "plot.sf" not in theirs.makers or not shaded:
        return None
    theirs.styles = {}
    values = np.concatenate([artist.get_array() for artist in shaded])
    colours = [path[4][0] for path in theirs.marks("C_path")]
    colours += [colour for marks in theirs.marks("C_plotXY") for colour in marks[4]]
    fills = np.array([str(fill) for fill in colours if fill and fill == fill])
    if len(fills) != len(values):
        return "the shapes are not shaded as R's are"
    spans = np.array(sorted((v.min(), v.max()) for v in (values[fills == f] for f in set(fills))))
    return "the shapes are not shaded as R's are" if (spans[:-1, 1] > spans[1:, 0]).any() else None
