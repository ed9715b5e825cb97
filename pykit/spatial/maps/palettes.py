"""The colours of graded maps, shared by every way of drawing them."""

from __future__ import annotations

import numpy as np

from pykit.core.arguments import one_of

INK, LINE = "#1c2430", "#6b7280"
# From the lowest level to the highest.
PALETTES = {
    "purple": ("#f7f4fb", "#d9cdea", "#ac95d1", "#7a52ae", "#3d1273"),
    "orange": ("#fff6ea", "#fdd5a2", "#fba04c", "#de6310", "#832b05"),
    "blue": ("#f4f9fd", "#c5dcef", "#74aed6", "#2c73b2", "#0b3268"),
    "green": ("#f5fbf2", "#c8e7c0", "#7ac27d", "#2b8a49", "#06441f"),
    "grey": ("#f8f8f8", "#d6d6d6", "#9a9a9a", "#565656", "#141414"),
    "orange-purple": ("#a8480a", "#fbae62", "#f7f7f7", "#ac95d1", "#4d2385"),
}


def accent(palette: str) -> str:
    """A colour that stands out against every level."""
    return "#1060c0" if "orange" in palette else "#e8590c"


def level_colours(palette: str, classes: int) -> list[str]:
    """A colour for each level, from level 1, the darkest."""
    stops = PALETTES[one_of("palette", palette, PALETTES)]
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    positions = np.linspace(0, len(stops) - 1, classes)[::-1]
    mixed = np.transpose([np.interp(positions, range(len(stops)), one) for one in channels])
    return ["#" + bytes(colour).hex() for colour in mixed.round().astype(int).tolist()]
