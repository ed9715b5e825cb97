"""The results' matplotlib figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pykit.report.figures import new_figure
from pykit.workflows.segment.outputs.portraits import segment_name, shortened
from pykit.workflows.segment.outputs.views import colour, reduced_scatter

if TYPE_CHECKING:
    from pykit.workflows.segment.result import Segmentation

_MOST_BARS = 15


def overview(result: Segmentation) -> Figure:
    figure, first, scores = new_figure(11, 7.5), result._first, result.scores
    (quality, elbow), (flat, shares) = figure.subplots(2, 2)
    figure.suptitle(f"{result.k} segments from {result.source}")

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
    flat.set_title(f"{sampled}{len(scatter.labels):,} respondents")
    flat.set(xlabel=scatter.titles[0], ylabel=scatter.titles[1])
    flat.legend(
        title="Segment",
        markerscale=2,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        ncols=result.k // 11 + 1,
        handletextpad=0,
        columnspacing=0.5,
        borderaxespad=0,
        frameon=False,
    )

    largest = first.distance_shares.nlargest(_MOST_BARS)[::-1]
    shares.barh(range(len(largest)), largest, color=colour(0))
    shares.set_yticks(range(len(largest)), [shortened(name) for name in largest.index])
    shares.xaxis.set_major_formatter(PercentFormatter(1))
    shares.set_title("Share of the distance")
    return figure


def movement(shares: pd.DataFrame) -> Figure:
    figure = new_figure(7, 1.5 + 0.55 * len(shares))
    axes, places = figure.subplots(), np.arange(len(shares))
    for name, offset, shade in (("before", -0.2, "0.7"), ("after", 0.2, colour(0))):
        drawn = axes.barh(places + offset, shares[name], 0.4, color=shade, label=name.title())
        axes.bar_label(drawn, fmt="{:.1%}", padding=3)
    axes.set_yticks(places, [segment_name(segment) for segment in shares["segment"]])
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel("Share of the sample")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure
