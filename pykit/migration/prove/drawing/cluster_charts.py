"""Dendrograms, banners, silhouettes and cluster maps, brought to the data that they show."""

from __future__ import annotations

from typing import Any

import numpy as np

from pykit.migration.prove.drawing.charts import chart
from pykit.migration.prove.drawing.panel import Panel

# Outlines have their corners at other places than R's, and so reach less far by up to this share.
_CORNERING = 2e-3
_DIRECTIONS = np.exp(1j * np.linspace(0, 2 * np.pi, 8, endpoint=False))


def _leaf_names(ours: Panel, theirs: Panel, along: int) -> None:
    """A name is judged by its place among the leaves. Too many to read are not written."""
    from pykit.base.clusters.trees import MOST_LEAF_LABELS

    for panel in (ours, theirs):
        panel.texts = [(text[along], 0, text[2]) for text in panel.texts]  # type: ignore[misc]
    if len(theirs.texts) > MOST_LEAF_LABELS:
        theirs.texts = []


@chart("plot.hclust", "pltree.twins")
def _tree(ours: Panel, theirs: Panel) -> None:
    """Each merge is a bar between its two branches. How far the leaves hang is layout."""
    for _, merge, heights, places, _, names, *_ in theirs.marks("C_dend"):
        middles: list[float] = []
        for pair, height in zip(merge.reshape(2, -1).T.astype(int), heights, strict=True):
            ends = [places[-name - 1] if name < 0 else middles[name - 1] for name in pair]
            middles.append(sum(ends) / 2)
            theirs.add("lines", ends, height, middles[-1], height)
        theirs.texts += [(at, 0, name) for at, name in zip(places, names, strict=True) if name]
        lines = ours.shapes("lines")
        ours.drop("lines")
        ours.add("lines", *lines[lines[:, 0] != lines[:, 2]].T)
        _leaf_names(ours, theirs, 0)
    theirs.unread -= {"C_dend", "C_dendwindow"}


@chart("plot.dendrogram")
def _dendrogram(ours: Panel, theirs: Panel) -> None:
    left, right = ours.limits["x"]
    _leaf_names(ours, theirs, int(left > right))


@chart("rect.hclust")
def _boxes(ours: Panel, theirs: Panel) -> None:
    """The boxes stand on the bottom of the plot, wherever that is."""
    for panel in (ours, theirs):
        left, _, right, top = panel.shapes("bars").T
        panel.drop("bars")
        panel.add("bars", left, top, right, top)


def _stairs(panel: Panel) -> list[Any]:
    return [artist.get_data() for artist in panel.raw if type(artist).__name__ == "StepPatch"]


def _only_lengths(ours: Panel, theirs: Panel, mine: Any, yours: Any) -> None:
    for panel, lengths in ((ours, mine), (theirs, yours)):
        panel.drop("bars", "outlines", "vertical lines")
        panel.add("shares", np.arange(len(lengths)), lengths)
        panel.texts, panel.ticks, panel.words, panel.limits = [], [], [], {}


@chart("plot.silhouette")
def _silhouette(ours: Panel, theirs: Panel) -> str | None:
    """The widths from the top down. Of a large cluster, Python draws evenly spaced ones."""
    if not (bars := theirs.marks("C_rect")):
        return None
    widths, places, drawn = bars[0][2][::-1], list[int](), list[float]()
    for values, edges, _ in _stairs(ours):
        places += list((places[-1] if places else -1) + np.rint(edges[1:] - edges[0]).astype(int))
        drawn += list(values)
    if not places or places[-1] != len(widths) - 1:
        return "the silhouettes are of other numbers of rows"
    _only_lengths(ours, theirs, drawn, widths[places])
    return None


@chart("bannerplot")
def _banner(ours: Panel, theirs: Panel) -> None:
    """R stacks two bars in each row, and those of a divisive tree start at its top."""
    rows = [marks[2] for marks in theirs.marks("C_rect") if len(marks[2]) == 2][::-1]
    heights = [top - end if "plot.diana" in theirs.makers else end for end, top in rows]
    _only_lengths(ours, theirs, np.hstack([[], *(stairs[0] for stairs in _stairs(ours))]), heights)


@chart("clusplot.default")
def _cluster_map(ours: Panel, theirs: Panel) -> str | None:
    """The points and the ellipses. Shading, links and the margin of a flat ellipse are layout."""
    # The sign of a component means nothing, so Python's picture may be R's in a mirror.
    leans = [np.sum(panel.shapes("points") ** 3, axis=0) for panel in (ours, theirs)]
    signs = np.where(leans[0] * leans[1] < -1e-9 * np.abs(leans[1]).max() ** 2, -1, 1)
    for points in ours.parts.get("points", ()):
        points *= signs
    mine = [
        artist.get_xy() * signs @ [1, 1j] for artist in ours.raw if hasattr(artist, "get_closed")
    ]
    yours = [marks[0] + 1j * marks[1] for marks in theirs.marks("C_polygon")]
    for panel in (ours, theirs):
        panel.drop("outlines", "lines")
        panel.unplace_texts()
    theirs.labels.pop("subtitle", None)
    theirs.unread.discard("C_identify")  # which waits for clicks, and draws nothing in a script
    reaches = [(np.outer(_DIRECTIONS, outline)).real.max(axis=1) for outline in yours]
    for outline in mine:
        width, length = np.linalg.eigvalsh(np.cov(outline.real, outline.imag))
        reach, slack = (
            np.outer(_DIRECTIONS, outline).real.max(axis=1),
            _CORNERING * abs(length) ** 0.5,
        )
        if width > 1e-12 * length and not any(
            np.abs(reach - r).max() <= 2 * slack for r in reaches
        ):
            return "an ellipse is not one of R's"
    return None if len(mine) >= len(yours) else "R drew more ellipses"
