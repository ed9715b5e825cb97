"""Plots of three variables."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.base.graphics.pages import plotting
from pykit.base.graphics.series import numbers, table_of
from pykit.base.styles.colors import colors


def scatter3d(x: Any, y: Any = None, z: Any = None, *, color: Any = 1, **options: Any) -> None:
    """Points in space, from three vectors or from the first three columns of a table."""
    names = (
        [getattr(v, "name", None) for v in (x, y, z)] if y is not None else list(pd.DataFrame(x))
    )
    labels = [name if isinstance(name, str) else "" for name in names]
    places = table_of(x)[:, :3] if y is None else np.column_stack([numbers(v) for v in (x, y, z)])
    known, zlabel = ~np.isnan(places).any(axis=1), options.pop("zlabel", labels[2])
    with plotting(options, projection="3d", xlabel=labels[0], ylabel=labels[1]) as ax:
        ax.scatter(
            places[known, 0],
            places[known, 1],
            zs=places[known, 2],
            c=np.resize(colors(color), len(places))[known],
            depthshade=False,
        )
        ax.set(zlabel=zlabel)
        ax.set_box_aspect(None, zoom=0.85)  # type: ignore[call-arg]
