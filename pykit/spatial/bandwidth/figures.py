"""The picture of a selector's criterion."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from pykit.report.figures import drawing
from pykit.spatial.geometry.figures import ACCENT, INK


def draw_criterion(
    ax: Axes | None,
    title: str,
    method: str,
    sigmas: np.ndarray,
    scores: np.ndarray,
    chosen: float,
    limit: str | None,
) -> Axes:
    linear = method == "diggle"
    label = f"sigma = {chosen:.4g}" + (f" ({limit} limit)" if limit else "")
    with drawing(ax, 6.4, 4.2) as axes:
        axes.plot(sigmas, scores, color=INK, marker="" if linear else "o", markersize=3)
        axes.axvline(chosen, color=ACCENT, linestyle="--", label=label)
        axes.set(
            title=title, xlabel="sigma", ylabel="criterion", xscale="linear" if linear else "log"
        )
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend()
        # The criteria explode towards sigma 0, which would flatten the optimum out of sight.
        best, finite = scores[sigmas == chosen][0], scores[np.isfinite(scores)]
        if method == "cvl" and best > 0:
            axes.set_yscale("log")
        elif span := 1.5 * np.quantile(np.abs(finite - best), 0.9 if linear else 0.6):
            sign = -1 if method == "ppl" else 1
            axes.set_ylim(*sorted([best - sign * span / 15, best + sign * span]))
    return axes
