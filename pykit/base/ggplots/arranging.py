"""Several plots on one page."""

from __future__ import annotations

import copy
import math
from typing import Any

import plotnine as p9
from plotnine.composition import Beside, Compose, Stack, plot_spacer

from pykit.base.ggplots.plot import Shown
from pykit.core.errors import InputError


def _within(item: Any) -> list[Any]:
    if isinstance(item, Compose):
        return [plot for part in item for plot in _within(part)]
    return [] if isinstance(item, plot_spacer) else [item]


class Page(Shown, Stack):
    """Rows of plots. What is added to it goes to the last."""

    heading = ""

    def jittered(self) -> list[Any]:
        return [layer for plot in _within(self) for layer in plot.jittered()]

    def sized(self, size: tuple[float, float]) -> Page:
        return self & p9.theme(figure_size=size)  # type: ignore[return-value]

    def titled(self, *lines: str) -> Page:
        """With these lines of text above the plots."""
        page = copy.copy(self)
        page.heading = "\n".join(lines)
        return page

    def draw(self, *, show: bool = False) -> Any:
        page = copy.deepcopy(self)
        if self.heading:
            room = 0.05 * len(self.heading.splitlines())
            for plot in _within(page[0]):
                plot += p9.theme(plot_margin_top=room)
        figure = Stack.draw(page, show=show)
        figure.text(0.5, 0.99, self.heading, ha="center", va="top", size=13, parse_math=False)
        return figure

    def __add__(self, other: Any) -> Page:
        page = copy.deepcopy(self)
        last = _within(page)[-1]
        last += other
        return page


def arrange_plots(*plots: Any, nrow: int | None = None, ncol: int | None = None) -> Page:
    """A grid of plots, or of such grids, filled by rows. None leaves a cell empty."""
    if ncol is None:
        ncol = math.ceil(len(plots) / nrow if nrow else math.sqrt(len(plots)))
    if not plots or (nrow and nrow * ncol < len(plots)):
        raise InputError(f"{len(plots)} plots do not make a grid of {nrow} by {ncol}")
    padded = [*plots, *[None] * (-len(plots) % int(ncol))]
    cells: list[Any] = [plot_spacer() if cell is None else cell for cell in padded]
    return Page([Beside(cells[at : at + int(ncol)]) for at in range(0, len(cells), int(ncol))])


def show_plots(plots: Any, rng: Any = None) -> None:
    """Draw each plot of a list or a dict in turn.

    >>> show_plots([])
    """
    for plot in plots.values() if isinstance(plots, dict) else plots:
        plot.show(rng)
