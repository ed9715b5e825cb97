"""The figure of a raking."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pykit.report.figures import new_figure

if TYPE_CHECKING:
    from pykit.survey.raking.rake import Raking

_MOST_CATEGORIES = 60
_LABEL_LENGTH = 40


def raking_plot(raking: Raking) -> Figure:
    table = raking.margins
    title = "Margins"
    if len(table) > _MOST_CATEGORIES:
        moved = (table["target"] - table["before"]).abs().nlargest(_MOST_CATEGORIES)
        table = table.loc[moved.index.sort_values()]
        title = f"The {_MOST_CATEGORIES} categories furthest from their targets"
    figure = new_figure(10, max(3.5, 1.4 + 0.24 * len(table)))
    shares, spread = figure.subplots(1, 2, width_ratios=(3, 2))

    # Half a line parts the variables.
    lines = np.arange(len(table)) + 0.5 * (table["variable"] != table["variable"].shift()).cumsum()
    shares.hlines(lines, table["before"], table["after"], color="0.8", zorder=1)
    shares.scatter(table["before"], lines, facecolor="white", edgecolor="0.4", label="before")
    shares.scatter(table["after"], lines, color="tab:blue", label="after")
    shares.scatter(table["target"], lines, marker="|", s=160, color="black", label="target")
    names = zip(table["variable"], table["category"], strict=True)
    shares.set_yticks(lines, [f"{name}: {category}"[:_LABEL_LENGTH] for name, category in names])
    shares.set(title=title, xlabel="Share", xlim=(0, None), ylim=(lines.max() + 0.7, -0.2))
    shares.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=3, frameon=False)

    relative = raking.weights / raking.weights.mean()
    spread.hist(relative, bins=40, range=(0, relative.max() * 1.05), color="tab:blue")
    spread.set(
        title=f"Weights\neffective size {raking.effective_size:,.0f} of {len(relative):,}",
        xlabel="Weight / mean weight",
        ylabel="Rows",
    )
    for axes in (shares, spread):
        axes.spines[["top", "right"]].set_visible(False)
    return figure
