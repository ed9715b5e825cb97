"""Pictures of a crosscheck."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pykit.report.figures import drawing

_ROUNDING = 1e-17


def draw_surfaces(baseline: str, pairs: list[tuple[str, np.ndarray, np.ndarray]], ax: Any) -> Any:
    with drawing(ax, 12, 3.6 * len(pairs), len(pairs), 3) as ax:
        for row, (engine, ours, theirs) in zip(np.atleast_2d(ax), pairs, strict=True):
            peak = np.nanmax(np.abs(theirs), initial=0) or 1.0
            gap = (ours - theirs) / peak
            reach = np.nanmax(np.abs(gap), initial=0) or _ROUNDING
            panels = [
                (baseline, ours, "viridis", 0, peak),
                (engine, theirs, "viridis", 0, peak),
                (f"({baseline} − {engine}) / peak", gap, "RdBu_r", -reach, reach),
            ]
            for axes, (title, values, colours, low, high) in zip(row, panels, strict=True):
                image = axes.imshow(values, origin="lower", cmap=colours, vmin=low, vmax=high)
                axes.set(title=title, xlabel="column", ylabel="row")
                axes.figure.colorbar(image, ax=axes, shrink=0.8)
    return ax


def draw_errors(table: pd.DataFrame, title: str, ax: Any) -> Any:
    table = table[::-1]
    with drawing(ax, 8, 1.6 + 0.35 * len(table)) as ax:
        names = table["quantity"] + " (" + table["engine"] + "): " + table["verdict"]
        colours = np.where(table["verdict"] == "different", "tab:red", "tab:blue")
        ax.scatter(table["error"].clip(_ROUNDING, 10), names, c=colours, label="error")
        limits = table["tolerance"].where(table["tolerance"] > 0)
        ax.scatter(limits, names, marker="|", s=200, c="black", label="tolerance")
        ax.set(xscale="log", xlim=(_ROUNDING / 3, 30), title=title)
        ax.set_xlabel("relative error (none is at far left)")
        ax.margins(y=0.2)
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return ax
