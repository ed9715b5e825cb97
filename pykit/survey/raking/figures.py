"""The figure of a raking."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from pykit.report.figures import drawing

_MOST_CATEGORIES = 60
_LABEL_LENGTH = 40


def raking_plot(table: pd.DataFrame, weights: np.ndarray, effective_size: float, ax: Any) -> Any:
    title = "Margins"
    if len(table) > _MOST_CATEGORIES:
        moved = (table["target"] - table["before"]).abs().nlargest(_MOST_CATEGORIES)
        table = table.loc[moved.index.sort_values()]
        title = f"The {_MOST_CATEGORIES} categories furthest from their targets"
    with drawing(ax, 10, max(3.5, 1.4 + 0.24 * len(table)), 1, 2, width_ratios=(3, 2)) as ax:
        shares, spread = ax

        # A gap of half a row separates one variable from the next.
        lines = (
            np.arange(len(table)) + 0.5 * (table["variable"] != table["variable"].shift()).cumsum()
        )
        shares.hlines(lines, table["before"], table["after"], color="0.8", zorder=1)
        shares.scatter(table["before"], lines, facecolor="white", edgecolor="0.4", label="before")
        shares.scatter(table["after"], lines, color="tab:blue", label="after")
        shares.scatter(table["target"], lines, marker="|", s=160, color="black", label="target")
        names = zip(table["variable"], table["category"], strict=True)
        shares.set_yticks(
            lines, [f"{name}: {category}"[:_LABEL_LENGTH] for name, category in names]
        )
        shares.set(title=title, xlabel="Share", xlim=(0, None), ylim=(lines.max() + 0.7, -0.2))
        shares.xaxis.set_major_formatter(PercentFormatter(1))
        shares.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)

        relative = weights / weights.mean()
        spread.hist(relative, bins=40, range=(0, relative.max() * 1.05), color="tab:blue")
        spread.set(
            title=f"Weights\neffective size {effective_size:,.0f} of {len(relative):,}",
            xlabel="Weight / mean weight",
            ylabel="Rows",
        )
        for panel in ax:
            panel.spines[["top", "right"]].set_visible(False)
    return ax
