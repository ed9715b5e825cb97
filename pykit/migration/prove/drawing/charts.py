"""Charts that R lays out in its own way, brought to the data that they show.

A function that is registered with `chart` gets Python's panel and R's before they are compared,
whenever one of the named R functions took part in drawing R's. It drops from both what is only
layout, adds what it can read from their `raw` parts, and may return a note of a difference.
"""

from __future__ import annotations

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


def _polygons(panel: Panel) -> list[tuple[np.ndarray, np.ndarray]]:
    return [(marks[0], marks[1]) for routine, marks in panel.raw if routine == "C_polygon"]


@chart("pairs.default", "biplot.default", "dotchart")
def _labelled_by_layout(ours: Panel, theirs: Panel) -> None:
    for panel in (ours, theirs):
        panel.unplace_texts()
    theirs.labels, theirs.limits = {}, {}


@chart("interaction.plot")
def _interaction(ours: Panel, theirs: Panel) -> None:
    theirs.words += filter(None, theirs.legend)
    theirs.texts, theirs.legend = [], []


@chart("pie")
def _pie(ours: Panel, theirs: Panel) -> None:
    for at, (x, y) in enumerate(_polygons(theirs)):
        rim = x[:-1] + 1j * y[:-1]
        theirs.add("shares", at, np.abs(np.angle(rim[1:] / rim[:-1]).sum()) / (2 * np.pi))
    for panel in (ours, theirs):
        panel.drop("outlines", "lines")
        panel.unplace_texts()


@chart("mosaicplot.default", "spineplot.default")
def _tiles(ours: Panel, theirs: Panel) -> None:
    """Tiles are judged by their shares of the area, from the left and from the top."""
    for x, y in _polygons(theirs):
        theirs.add("bars", x.min(), y.min(), x.max(), y.max())
    for panel in (ours, theirs):
        left, bottom, right, top = panel.shapes("bars").T
        areas = ((right - left) * (top - bottom))[np.lexsort((-top, left))]
        areas = areas[areas > 1e-12 * areas.sum()]
        panel.add("shares", np.arange(len(areas)), areas / areas.sum())
        panel.drop("bars", "outlines", "lines")
        panel.unplace_texts()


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
    theirs.words, theirs.ticks = [], []
    for panel in (ours, theirs):
        panel.unplace_texts()
        if by_leverage:
            panel.parts["lines"] = panel.parts.get("lines", [])[:1]
