"""The results' matplotlib figures."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from pykit.cluster.palette import colour, legend_beside
from pykit.report.figures import drawing
from pykit.report.words import shortened
from pykit.workflows.segment.outputs.portraits import heading
from pykit.workflows.segment.outputs.tables import Tables
from pykit.workflows.segment.outputs.views import reduced_scatter

_MOST_BARS = 15


def overview(result: Tables, ax: Any) -> Any:
    with drawing(ax, 11, 7.5, rows=2, columns=2) as panels:
        _draw_overview(result, *panels.flat)
    return panels


def _draw_overview(result: Tables, quality: Any, elbow: Any, flat: Any, shares: Any) -> None:
    first, scores = result._first, result.scores
    quality.plot(scores["k"], scores["silhouette"], "o-", color=colour(0), label="Survey")
    if "tested" in scores:
        reach = (scores[["chance_low", "chance_high"]].sub(scores["chance"], axis=0)).abs()
        quality.errorbar(
            scores["k"], scores["chance"], reach.T, fmt="o-", c="0.6", label="Shuffled"
        )
    quality.legend(frameon=False)
    quality.set_title("Mean silhouette" + " (sampled)" * ("silhouette" in first.sampled))
    quality.axhline(0, color="0.8", linewidth=1)
    elbow.plot(scores["k"], scores["sse"], "o-", color=colour(0))
    elbow.set_title("Sum of squares within segments")
    for axes in (quality, elbow):
        axes.axvline(first.k, color="0.4", linestyle="--", linewidth=1)
        axes.set(xlabel="Number of segments, k", xticks=scores["k"])

    scatter = reduced_scatter(result)
    for segment in np.unique(scatter.labels):
        points = scatter.points[scatter.labels == segment]
        flat.scatter(*points.T, s=9, c=colour(segment), lw=0, alpha=0.7, label=str(segment))
    sampled = "A sample of " if len(scatter.labels) < len(result.labels) else ""
    flat.set_title(f"{sampled}{len(scatter.labels):,} respondents from {result.source}", wrap=True)
    flat.set(xlabel=scatter.titles[0], ylabel=scatter.titles[1])
    legend_beside(flat, "Segment", markerscale=2, ncols=result.k // 11 + 1, handletextpad=0)

    largest = first.distance_shares.nlargest(_MOST_BARS)[::-1]
    shares.barh(range(len(largest)), largest, color=colour(0))
    shares.set_yticks(range(len(largest)), [shortened(name) for name in largest.index])
    shares.xaxis.set_major_formatter(PercentFormatter(1))
    shares.set_title("Share of the distance")


def movement(shares: pd.DataFrame, ax: Any) -> Any:
    places, names = np.arange(len(shares)), shares["name"].to_dict()
    with drawing(ax, 7, 1.5 + 0.55 * len(shares)) as ax:
        for name, offset, shade in (("before", -0.2, "0.7"), ("after", 0.2, colour(0))):
            drawn = ax.barh(places + offset, shares[name], 0.4, color=shade, label=name.title())
            ax.bar_label(drawn, fmt="{:.1%}", padding=3)
        ax.set_yticks(places, [shortened(heading(s, names)) for s in shares["segment"]])
        ax.invert_yaxis()
        ax.margins(x=0.12)
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        ax.set_xlabel("Share of the sample")
        legend_beside(ax, "")
    return ax
