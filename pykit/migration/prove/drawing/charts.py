"""Charts that R lays out in its own way, brought to the data that they show.

A function that is registered with `chart` gets Python's panel and R's before they are compared,
whenever one of the named R functions took part in drawing R's. It drops from both what is only
layout, adds what it can read from their `raw` parts, and may return a note of a difference.
"""

from __future__ import annotations

import re
from collections.abc import Callable

import numpy as np

from pykit.migration.prove.drawing.panel import Panel

Adjustment = Callable[[Panel, Panel], str | None]
CHARTS: dict[str, Adjustment] = {}


def chart(*makers: str) -> Callable[[Adjustment], Adjustment]:
    def register(adjust: Adjustment) -> Adjustment:
        CHARTS.update(dict.fromkeys(makers, adjust))
        return adjust

    return register


def is_margin(panel: Panel) -> bool:
    """Whether R's panel is only a key to the colours, or a tree whose order the main one shows."""
    if {".image_scale", ".image_scale_factor"} & set(panel.makers):
        return True
    if "plot.imlist" in panel.makers:
        return "C_raster" not in panel.unread  # the banner over the page
    return bool({"filled.contour", "heatmap"} & set(panel.makers)) and not (
        panel.heights or panel.shades
    )


@chart("pairs.default", "dotchart")
def _labelled_by_layout(ours: Panel, theirs: Panel) -> None:
    for panel in (ours, theirs):
        panel.unplace_texts()
    theirs.labels, theirs.limits = {}, {}


@chart("interaction.plot")
def _interaction(ours: Panel, theirs: Panel) -> None:
    theirs.words += filter(None, theirs.legend)
    theirs.texts, theirs.legend = [], []


@chart("symbols")
def _bubbles(ours: Panel, theirs: Panel) -> None:
    """Each circle by its place, and its size beside the largest."""
    if theirs.makers[0] != "symbols":
        return  # they are part of some other chart
    x, y, _, radii = theirs.marks("C_symbols")[0][:4]
    theirs.add("surface points", x, y, radii / np.nanmax(radii))
    theirs.unread.discard("C_symbols")
    for dots in (artist for artist in ours.raw if hasattr(artist, "get_sizes")):
        sizes = np.sqrt(np.ma.filled(dots.get_sizes(), np.nan))
        places = np.ma.filled(dots.get_offsets(), np.nan).T
        ours.add("surface points", *places, sizes / np.nanmax(sizes))
    ours.drop("points")


@chart("pie")
def _pie(ours: Panel, theirs: Panel) -> None:
    for at, (x, y, *_) in enumerate(theirs.marks("C_polygon")):
        rim = x[:-1] + 1j * y[:-1]
        theirs.add("shares", at, np.abs(np.angle(rim[1:] / rim[:-1]).sum()) / (2 * np.pi))
    for panel in (ours, theirs):
        panel.drop("outlines", "lines")
        panel.unplace_texts()


@chart("mosaicplot.default", "spineplot.default")
def _tiles(ours: Panel, theirs: Panel) -> None:
    """Tiles are judged by their shares of the area, from the left and from the top."""
    for x, y, *_ in theirs.marks("C_polygon"):
        theirs.add("bars", x.min(), y.min(), x.max(), y.max())
    for panel in (ours, theirs):
        left, bottom, right, top = panel.shapes("bars").T
        areas = ((right - left) * (top - bottom))[np.lexsort((-top, left))]
        areas = areas[areas > 1e-12 * areas.sum()]
        panel.add("shares", np.arange(len(areas)), areas / areas.sum())
        panel.drop("bars", "outlines", "lines")
        panel.unplace_texts()
    if "spineplot.default" in theirs.makers:
        # Numbers along it are the ends of bins.
        theirs.words = [word for word in theirs.words if re.search(r"[^\d.e+-]", word)]


@chart("plot.stepfun")
def _steps(ours: Panel, theirs: Panel) -> None:
    """The first and last steps run to the edge of the plot, wherever that is."""
    for panel in (ours, theirs):
        lines = panel.shapes("lines")
        outer = np.isin(lines[:, 1], [0, 1]) & (lines[:, 1] == lines[:, 3])
        panel.drop("lines")
        panel.add("lines", *lines[~outer].T)


@chart("plot.lm")
def _diagnostics(ours: Panel, theirs: Panel) -> None:
    """The contours of Cook's distance, which follow the smooth line, depend on the plot's edges."""
    by_leverage = "Residuals vs Leverage" in theirs.words
    by_level = any(text.startswith("Constant Leverage") for text in theirs.words)
    theirs.words, theirs.ticks, theirs.legend, theirs.labels, theirs.limits = [], [], [], {}, {}
    x = np.sort(theirs.shapes("points")[:, 0])
    span = max(2 * len(x) // 3, 2) - 1
    # Where a whole span of the smoother is tied, rounding decides its course.
    tied = (x[span:] - x[:-span] <= 1e-9 * np.abs(x).max(initial=0)).any()
    # Where the last row that is labelled ties with the next, rounding decides between them.
    sizes, count = -np.sort(-np.abs(theirs.shapes("points")[:, 1])), len(theirs.texts)
    if (
        not by_leverage
        and 0 < count < len(sizes)
        and np.isclose(sizes[count - 1], sizes[count], 1e-9, 0)
    ):
        ours.texts, theirs.texts = ours.texts[count:], []
    for panel in (ours, theirs):
        panel.unplace_texts()
        if by_level:
            residuals = panel.shapes("points")[:, 1]
            panel.drop("points", "lines", "vertical lines")
            panel.add("points", 0, residuals)
        if by_leverage or tied:
            panel.parts["lines"] = panel.parts.get("lines", [])[: 0 if tied else 1]


@chart("biplot.default", "heatmap")
def _own_margins(ours: Panel, theirs: Panel) -> None:
    theirs.limits = {}


@chart("corrplot")
def _correlations(ours: Panel, theirs: Panel) -> None:
    """R's symbols show a value only roughly, so its cells are filled from its matrix."""
    places = [np.c_[x, y] for x, y, *_ in theirs.marks("C_symbols")]
    x, y = np.unique(np.concatenate(places), axis=0).astype(int).T
    values = theirs.matrix[len(theirs.matrix) - y, x - 1]
    theirs.parts, theirs.unread = {}, set()
    theirs.add("surface points", x, y, values)
    ours.add("surface points", *ours.shapes("cells").T, np.concatenate([np.empty(0), *ours.shades]))
    ours.drop("cells")
    theirs.texts = [text for text in theirs.texts if re.search(r"[^\d.?-]", text[2] or "")]
    for panel in (ours, theirs):
        panel.unplace_texts()


@chart("qqPlot.default")
def _quantiles_in_a_band(ours: Panel, theirs: Panel) -> None:
    """R also draws a grid, and the band's edges a second time."""
    theirs.drop("horizontal lines", "vertical lines", "lines")


@chart("boxcox.default")
def _likelihood_of_powers(ours: Panel, theirs: Panel) -> None:
    """The uprights, and the label of the limit, are placed by the size of the page."""
    lines = theirs.shapes("lines")
    theirs.drop("lines")
    theirs.add("lines", *lines[lines[:, 0] != lines[:, 2]].T)
    ours.drop("vertical lines")
    theirs.limits = {}
    for panel in (ours, theirs):
        panel.unplace_texts()


@chart("plot.roc.roc")
def _ticks_by_the_page(ours: Panel, theirs: Panel) -> None:
    """A square plot's ticks run as far as the page is wide."""
    theirs.ticks = []


@chart("prp")
def _decisions(ours: Panel, theirs: Panel) -> str | None:
    """A tree is judged by the variables of its splits, whose names R may shorten."""
    wanted, found = (
        sorted(
            name
            for *_, text in panel.texts
            for name in re.findall(r"(\S+) (?:<|>=|=) ", text or "")
        )
        for panel in (theirs, ours)
    )
    theirs.parts, theirs.limits, theirs.words, theirs.texts = {}, {}, [], []
    theirs.legend = []  # of the boxes' colours
    ours.parts, ours.texts = {}, []
    patterns = [".*".join(map(re.escape, name)) for name in set(wanted)]
    fits = np.array([[bool(re.match(p, name)) for p in patterns] for name in found], bool, ndmin=2)
    agree = (
        len(wanted) >= len(found)
        and fits.any(axis=0).all()
        and (not found or fits.any(axis=1).all())
    )
    return None if agree else f"R's tree splits on {wanted} and Python's on {found}"


@chart("scatterplot3d")
def _in_space(ours: Panel, theirs: Panel) -> str | None:
    """R's points must be a parallel projection of Python's, in order or from back to front."""
    flat, dots = theirs.shapes("points"), [a for a in ours.raw if hasattr(a, "_offsets3d")]
    space = np.column_stack([*dots[0]._offsets3d, np.ones(len(dots[0]._offsets3d[0]))])
    for panel in (ours, theirs):
        panel.parts, panel.styles, panel.unread, panel.limits = {}, {}, set(), {}
        panel.texts, panel.ticks = [], []
    theirs.words = []
    for order in (
        slice(None),
        np.argsort(-space[:, 1], kind="stable"),
        np.argsort(space[:, 1], kind="stable")[::-1],
    ):
        rows = np.asarray(space[order])
        if len(rows) == len(flat) and np.allclose(
            rows @ np.linalg.lstsq(rows, flat, None)[0], flat
        ):
            return None
    return "R's points are not a view of Python's"
