"""What surfaces and districts share: drawing themselves as graded maps."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from pykit.core.spelling import refuse_unknown
from pykit.spatial.maps.interactive import chart_of
from pykit.spatial.maps.levels.classes import Grading
from pykit.spatial.maps.sheet import Layer, graded_sheets

_OPTIONS = ("classes", "style", "palette", "title", "units", "outlines", "engine")


class Mappable(ABC):
    @abstractmethod
    def layer(self) -> Layer:
        """What a map of this fills in."""

    def plot(self, grading: Grading | None = None, *, ax: Any = None, **options: Any) -> Any:
        """Draw the map with matplotlib and return its axes; the options are `choropleth`'s."""
        from pykit.report.figures import save_figure
        from pykit.spatial.maps.figures import draw_maps

        refuse_unknown("plot", options, ("grading", "ax", "path", *_OPTIONS))
        path = options.pop("path", None)
        axes = draw_maps(graded_sheets([self.layer()], grading, **options), ax)
        if path is not None:
            save_figure(axes.figure, path)
        return axes

    def explore(self, grading: Grading | None = None, **options: Any) -> Any:
        """The same map as a plotly figure, to zoom and to hover over.

        Examples
        --------
        >>> import pykit as pk
        >>> surface = pk.kde(pk.Points([2, 3, 8], [2, 3, 6]), sigma=1)
        >>> surface.explore(classes=5).write_html("map.html")
        """
        refuse_unknown("explore", options, ("grading", *_OPTIONS))
        return chart_of(*graded_sheets([self.layer()], grading, **options))
