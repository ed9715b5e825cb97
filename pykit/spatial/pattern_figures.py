"""Figures of point patterns, criterion curves, K functions and quadrats."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from pykit.report.figures import new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from pykit.spatial.bandwidth.bandwidth import Bandwidth
    from pykit.spatial.geometry.points import Points
    from pykit.spatial.summaries.quadrats import QuadratCounts
    from pykit.spatial.summaries.ripley import Ripley

_INK, _ACCENT = "#33415c", "#d1495b"
_MOST_LABELLED_QUADRATS = 200


def draw_points(points: Points, intensity: np.ndarray | None = None) -> Figure:
    figure, axes, _ = _map(points)
    size = float(np.clip(4000 / max(len(points), 1), 0.5, 18))
    dots: dict[str, Any] = {"s": size, "linewidths": 0, "rasterized": len(points) > 5000}
    if intensity is None:
        axes.scatter(points.x, points.y, color=_INK, **dots)
    else:
        order = np.argsort(intensity)
        drawn = axes.scatter(points.x[order], points.y[order], c=intensity[order], **dots)
        figure.colorbar(drawn, ax=axes, shrink=0.8, label="intensity")
    title = f"{len(points):,} points"
    if intensity is None and len(outside := points.outside):
        axes.scatter(outside["x"], outside["y"], color=_ACCENT, **dots)
        title += f", and {len(outside):,} outside the window in red"
    axes.set_title(title)
    return figure


def draw_quadrats(quadrats: QuadratCounts) -> Figure:
    figure, axes, outline = _map(quadrats.points)
    labelled = quadrats.counts.size <= _MOST_LABELLED_QUADRATS
    mesh = axes.pcolormesh(
        quadrats.xbreaks,
        quadrats.ybreaks,
        quadrats.intensity,
        cmap="Blues",
        vmin=0,
        edgecolors="#aab4c3" if labelled else "none",
        linewidth=0.5,
    )
    mesh.set_clip_path(outline)
    figure.colorbar(mesh, ax=axes, shrink=0.8, label="points per unit area")
    if labelled:
        plate = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "boxstyle": "round,pad=0.2"}
        for _, row in quadrats.to_frame().iterrows():
            box = shapely.box(*row[["xmin", "ymin", "xmax", "ymax"]])
            x, y = (box & quadrats.points.window.geometry).representative_point().coords[0]
            axes.text(x, y, f"{row['count']:,.0f}", ha="center", va="center", size=9, bbox=plate)
    axes.set_title("Quadrat counts")
    return figure


def draw_criterion(bandwidth: Bandwidth, title: str) -> Figure:
    figure, axes = _chart(title, "sigma", "criterion")
    sigmas, scores = bandwidth.sigmas, bandwidth.criterion
    linear = bandwidth.method == "diggle"
    axes.plot(sigmas, scores, color=_INK, marker="" if linear else "o", markersize=3)
    limit = f" ({bandwidth.at_limit} limit)" if bandwidth.at_limit else ""
    chosen = float(np.mean(bandwidth.sigma))
    axes.axvline(chosen, color=_ACCENT, linestyle="--", label=f"sigma = {chosen:.4g}{limit}")
    axes.legend()
    if not linear:
        axes.set_xscale("log")
    # The criteria explode towards sigma 0, which would flatten the optimum out of sight.
    best, finite = scores[sigmas == chosen][0], scores[np.isfinite(scores)]
    if bandwidth.method == "cvl" and best > 0:
        axes.set_yscale("log")
    elif span := 1.5 * np.quantile(np.abs(finite - best), 0.9 if linear else 0.6):
        sign = -1 if bandwidth.method == "ppl" else 1
        axes.set_ylim(*sorted([best - sign * span / 15, best + sign * span]))
    return figure


def draw_ripley(ripley: Ripley) -> Figure:
    figure, axes = _chart(f"Ripley's {ripley.function}", "distance r", f"{ripley.function}(r)")
    for name, values in ripley.estimates.items():
        axes.plot(ripley.r, values, label=name, linewidth=1.3)
    axes.plot(ripley.r, ripley.theoretical, color="grey", linestyle="--", label="Poisson")
    axes.legend()
    return figure


def _chart(title: str, across: str, up: str) -> tuple[Figure, Axes]:
    figure = new_figure(6.4, 4.2)
    axes = figure.add_subplot(title=title, xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _map(points: Points) -> tuple[Figure, Axes, PathPatch]:
    width, height = points.window.sides
    figure = new_figure(7, float(np.clip(5.4 * height / width + 0.9, 2.5, 7)))
    unit = "" if points.crs is None else f" ({points.crs.axis_info[0].unit_name})"
    axes = figure.add_subplot(aspect="equal", xlabel=f"x{unit}", ylabel=f"y{unit}")
    rings = [Path(ring, closed=True) for ring in points.window.rings]
    outline = PathPatch(Path.make_compound_path(*rings), fill=False, edgecolor=_INK, zorder=2)
    axes.add_patch(outline)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes, outline
