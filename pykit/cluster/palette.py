"""The colours of clusters, the same in every figure and page."""

from __future__ import annotations

import colorsys
from typing import Any

from pykit.report.colours import COLOURS

NOISE_COLOUR = "#c4c9d0"
MOST_IN_LEGEND = 9


def colour(label: int) -> str:
    """A hex colour for each label from 0, and grey for noise."""
    if label < 0:
        return NOISE_COLOUR
    if label < len(COLOURS):
        return COLOURS[label]
    # Steps of the golden ratio keep neighbouring labels' hues apart.
    channels = colorsys.hls_to_rgb(label * 0.618 % 1, 0.35 + 0.1 * (label % 3), 0.6)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def legend_beside(ax: Any, title: str, **options: Any) -> None:
    ax.legend(title=title, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, **options)
