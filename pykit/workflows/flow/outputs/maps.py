"""The report's maps: empty plotly figures, and the packed cells that report.js fills them with."""

from __future__ import annotations

import base64
import zlib
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from pykit.core.quantiles import weighted_quantile
from pykit.spatial.geometry.grid import Grid
from pykit.spatial.maps.interactive import level_scale, outline_trace
from pykit.spatial.maps.levels.grade import grade
from pykit.spatial.maps.palettes import LINE, PALETTES, level_colours
from pykit.spatial.maps.sheet import MapSheet
from pykit.workflows.flow.advice.dispatch import Move
from pykit.workflows.flow.run import Run
from pykit.workflows.flow.trips.events import CHECKIN, CHECKOUT, KIND_PALETTES

# Past these the maps keep what is nearest the busiest cell and period, so the page stays small.
MOST_CELLS_A_SIDE = 400
MOST_SLIDER_PERIODS = 750
MOST_PACKED_BYTES = 4_500_000
MOST_ROUTES = 40

_RATE_STEPS = 4095  # of the square root of a rate's share of its period's peak
_EVENTS_IN_VIEW = 0.998
_OUTLINE_DETAIL, _MOST_VERTICES = 2000, 20_000
_TRUCK = "#00695c"
_WHERE = "<br>lon %{customdata[0]:.4f}, lat %{customdata[1]:.4f}<extra></extra>"
_FIRST, _SECOND = "%{customdata[2]:,.3~r}", "%{customdata[3]:,.3~r}"


class Atlas:
    """The cells and periods that the maps show, and the frame that they share."""

    def __init__(self, run: Run) -> None:
        self.run, site = run, run.site
        events = run.flows.counts.sum(axis=(0, 1))
        at = np.array(np.divmod(site.cells, site.grid.shape[1]))
        shape = np.minimum(site.grid.shape, MOST_CELLS_A_SIDE)
        corner = np.clip(at[:, events.argmax()] - shape // 2, 0, site.grid.shape - shape)
        at -= corner[:, None]
        in_block = np.asarray(((at >= 0) & (at < shape[:, None])).all(axis=0))
        self.cropped = not in_block[site.inside].all()
        self.shown = np.flatnonzero(in_block & site.inside)
        self.at, self.shape = at[:, self.shown], shape
        self.origin = site.grid.x[corner[1]], site.grid.y[corner[0]]
        self.sheet = _sheet(run, events * in_block)
        self.outlines = _outlines(run, self.sheet)
        self.periods, self._packed = self._pack_periods()

    def payload(self) -> dict[str, Any]:
        run, shown, window = self.run, self.shown, self.periods
        net = (run.flows.counts[CHECKIN] - run.flows.counts[CHECKOUT]).sum(axis=0)
        paid = np.bincount(run.payments.cell, run.payments.amount, len(run.site.cells))
        by_cell = np.vstack([self.at, run.site.lonlat[:, shown], paid[shown], net[shown]])
        moves: dict[int, list[Move]] = {}
        for period, move in run.ledger.moves:
            moves.setdefault(period, []).append(move)
        return {
            "shape": self.shape.tolist(),
            "cells": _pack(by_cell.astype("<f4")),
            "packed": self._packed,
            "steps": _RATE_STEPS,
            "peaks": run.flows.rates[:, window].max(axis=2).T.tolist(),
            "breaks": [_brief(breaks[window, ::-1]) for breaks in run.levels.breaks],
            "counts": run.flows.counts[:, window].sum(axis=2).T.tolist(),
            "thin": run.thin[window].tolist(),
            "labels": run.periods.labels()[window.start : window.stop],
            "routes": [self._routes(moves.get(period, [])) for period in window],
            "allRoutes": self._routes([move for _, move in run.ledger.moves]),
            "first": run.busiest - window.start,
        }

    def period_figure(self) -> dict[str, Any]:
        graded = [
            level_scale(level_colours(palette, classes))
            | {
                "showscale": False,
                "hovertemplate": f"<b>{rate}</b> {name}, level %{{z}}{_WHERE}",
            }
            for palette, classes, rate, name in zip(
                KIND_PALETTES,
                self.run.settings.levels,
                (_FIRST, _SECOND),
                ("check-outs", "check-ins"),
                strict=True,
            )
        ]
        both = f"<b>%{{z:+,.3~r}}</b> net<br>{_SECOND} check-ins, {_FIRST} check-outs{_WHERE}"
        titles = "Check-outs", "Check-ins", "Check-ins less check-outs"
        figure = self._panels(titles, [*graded, _diverging() | {"hovertemplate": both}], 400)
        starts = self.run.periods.starts()[self.periods]
        steps = [{"method": "skip", "label": f"{t.day} {t:%b %H:%M}"} for t in starts]
        slider = {
            "steps": steps,
            "active": self.run.busiest - self.periods.start,
            "currentvalue": {"visible": False},
            "pad": {"t": 34},
            "minorticklen": 0,
            "transition": {"duration": 0},
            "bgcolor": "#1f5a94",
        }
        figure["layout"] |= {"sliders": [slider], "height": figure["layout"]["height"] + 70}
        return figure

    def total_figure(self) -> dict[str, Any]:
        paid = {
            "colorscale": _scale(PALETTES["green"][1:]),
            "zmin": 0,
            "colorbar": {"x": 0.445, "thickness": 10, "len": 0.7, "outlinewidth": 0},
            "hovertemplate": f"<b>%{{z:,.3~r}}</b> points paid{_WHERE}",
        }
        net = _diverging() | {"hovertemplate": f"<b>%{{z:+,d}}</b> bicycles{_WHERE}"}
        titles = "Incentives paid, in points", "Bicycles gained or lost, and truck routes"
        return self._panels(titles, [paid, net], 500, gap=0.11)

    def _panels(
        self, titles: tuple[str, ...], fills: list[dict[str, Any]], side: int, gap: float = 0.015
    ) -> dict[str, Any]:
        """The traces are the heatmaps, then the truck routes on the last, then the outlines."""
        width, cell = (1 + gap) / len(titles), self.run.site.grid.dx
        xmin, ymin, xmax, ymax = self.sheet.bounds
        across, up = self.sheet.axes
        clear = np.abs(across.at - (xmin + xmax) / 2) < 0.45 * (xmax - xmin)  # of the next map
        frame: dict[str, Any] = {"showgrid": False, "zeroline": False, "showline": True}
        frame |= {
            "mirror": True,
            "linecolor": LINE,
            "constrain": "domain",
            "tickfont": {"size": 10},
        }
        height = round(side * np.clip(self.sheet.tallness, 0.5, 1.3)) + 40
        layout: dict[str, Any] = {"height": height, "showlegend": False, "annotations": []}
        layout |= {"margin": {"l": 45, "r": 10, "t": 30, "b": 30}, "hovermode": "closest"}
        heatmaps, outlines = [], []
        for index, (title, fill) in enumerate(zip(titles, fills, strict=True)):
            n = str(index + 1) if index else ""
            axes = {"xaxis": f"x{n}", "yaxis": f"y{n}"}
            grid = {"x0": self.origin[0], "y0": self.origin[1], "dx": cell, "dy": cell}
            heatmaps.append({"type": "heatmap", "hoverongaps": False, **grid, **axes, **fill})
            if len(self.outlines):
                outlines.append(outline_trace(self.outlines, **axes))
            layout[f"xaxis{n}"] = frame | {
                "domain": [index * width, min((index + 1) * width - gap, 1)],
                "range": [xmin, xmax],
                "tickvals": across.at[clear],
                "ticktext": [f"{label}°" for label in np.array(across.labels)[clear]],
                "anchor": f"y{n}",
                **({"matches": "x"} if index else {}),
            }
            layout[f"yaxis{n}"] = frame | {
                "range": [ymin, ymax],
                "tickvals": up.at,
                "ticktext": [f"{label}°" for label in up.labels],
                "anchor": f"x{n}",
                **({"matches": "y", "showticklabels": False} if index else {"scaleanchor": "x"}),
            }
            place = {"xref": f"x{n} domain", "yref": f"y{n} domain", "x": 0, "y": 1}
            corner = {"xanchor": "left", "yanchor": "bottom", "showarrow": False}
            layout["annotations"].append({"text": f"<b>{title}</b>", **place, **corner})
        length, label = self.sheet.scale_bar or (0, "")
        x, y = xmin + 0.04 * (xmax - xmin), ymin + 0.04 * (ymax - ymin)
        bar = {"type": "line", "x0": x, "x1": x + length, "y0": y, "y1": y, "line": {"width": 3}}
        layout["shapes"] = [bar | {"label": {"text": label, "yanchor": "bottom"}}]
        routes = {
            "type": "scatter",
            "mode": "lines+markers",
            "line": {"color": _TRUCK, "width": 1.5},
            "marker": {"symbol": "arrow", "angleref": "previous", "color": _TRUCK, "opacity": 1},
            "hoverinfo": "skip",
            **axes,
        }
        return {"data": [*heatmaps, routes, *outlines], "layout": layout}

    def _routes(self, moves: list[Move]) -> list[list[int]]:
        """(x, y) of both ends of the routes that carry the most bicycles."""
        places = self.run.site.places
        return [
            np.rint(places[list(ends)]).astype(int).ravel().tolist()
            for ends in list(busiest_routes(moves))[:MOST_ROUTES]
        ]

    def _pack_periods(self) -> tuple[range, list[str]]:
        run, size = self.run, 0
        packed: dict[int, str] = {}
        by_nearness = np.argsort(np.abs(np.arange(run.periods.count) - run.busiest), kind="stable")
        for period in by_nearness[:MOST_SLIDER_PERIODS].tolist():
            rates = run.flows.rates[:, period]
            peaks = rates.max(axis=1, keepdims=True)
            shares = rates[:, self.shown] / np.where(peaks > 0, peaks, 1)
            steps = np.rint(np.sqrt(shares) * _RATE_STEPS).astype(int)
            levels = run.levels.levels[:, period, self.shown] - 1
            text = _pack(np.stack([steps >> 8, steps & 255, levels]).astype(np.uint8))
            if (size := size + len(text)) > MOST_PACKED_BYTES and packed:
                break
            packed[period] = text
        window = range(min(packed), max(packed) + 1)
        return window, [packed[period] for period in window]


def busiest_routes(moves: list[Move]) -> dict[tuple[int, int], int]:
    """Bicycles by (origin, destination), the most first."""
    totals: dict[tuple[int, int], int] = {}
    for move in moves:
        ends = move.origin, move.destination
        totals[ends] = totals.get(ends, 0) + int(move.bikes)
    return dict(sorted(totals.items(), key=lambda item: -item[1]))


def _sheet(run: Run, events: np.ndarray) -> MapSheet:
    """Ticks and a scale bar for the ground that holds nearly all the events."""
    tails = [(1 - _EVENTS_IN_VIEW) / 2, (1 + _EVENTS_IN_VIEW) / 2]
    ends = np.column_stack([weighted_quantile(axis, tails, events) for axis in run.site.places.T])
    margin = run.settings.radius + run.settings.cell
    view = Grid.over(tuple(ends.ravel() + margin * np.array([-1, -1, 1, 1])), shape=1)
    surface = replace(run.surface(events, "events"), grid=view, values=np.zeros(view.shape))
    return MapSheet.of(surface, grade([0], engine="native"), "grey", None, None, None)


def _outlines(run: Run, sheet: MapSheet) -> np.ndarray:
    if not run.area:
        return np.array([])
    shapes = run.area.in_metres()
    detail = (sheet.bounds[2] - sheet.bounds[0]) / _OUTLINE_DETAIL
    for candidate in (shapes, np.array([run.window.geometry])):
        simple = shapely.simplify(candidate, detail)
        if shapely.get_num_coordinates(simple).sum() <= _MOST_VERTICES:
            return simple
    return np.array([])


def _diverging() -> dict[str, Any]:
    """Purple where check-outs lead and orange where check-ins do, as on their own maps."""
    colours = PALETTES["orange-purple"][::-1]
    bar = {"thickness": 10, "len": 0.7, "outlinewidth": 0, "x": 1.003}
    return {"colorscale": _scale(colours), "zmid": 0, "colorbar": bar}


def _scale(colours: tuple[str, ...]) -> list[list[Any]]:
    return [[index / (len(colours) - 1), colour] for index, colour in enumerate(colours)]


def _brief(values: np.ndarray) -> list[list[float]]:
    return [[float(f"{value:.4g}") for value in row] for row in values]


def _pack(array: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(array.tobytes(), 3)).decode()
